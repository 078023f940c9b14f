"""What Li 2012 reports of the overlap classifier, and of the methods that it is compared with."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from ..evaluate.intervals import Interval
from ..evaluate.result import Benchmark
from ..experiments.li import EIGHTEEN, GENES, PAPER, TEN, spread_ratio
from ..experiments.li import LEAVE_ONE_OUT as LOO
from .claim import ALPHA, OUTCOME, Claim, Claims, Finding, completed

MEASURES = ("AUC", "accuracy", "sensitivity", "specificity")
# Percentages from the paper's text, which contradicts itself on 18 tumours. There we take the
# accuracies given first, read the closing list of "accuracy" as AUCs, and take its other rates.
_REPORTED = (
    (LOO, "OP", "German", 79, 76, 65, 93),
    (LOO, "OP", "Barrier", 79, 74, 72, 84),
    (LOO, "OP", "GSE5206", 70, 68, None, None),
    (LOO, "Lin07", "German", None, 71, 62, 79),
    (LOO, "Garman08", "German", None, 69, 41, 88),
    (LOO, "Garman08", "GSE5206", None, 90, None, None),
    (LOO, "Barrier06", "Barrier", None, 80, 75, 85),
    (LOO, "Wang04", "Barrier", None, 67, None, None),
    ("train on 34", "OP", "German", 80, 78, 80, 76),
    ("train on 34", "OP", "Barrier", None, 81, 78, 86),
    ("train on 34", "OP", "GSE5206", 66, 70, 74, 68),
    ("train on 34", "Barrier06", "Barrier", None, 80, 91, 72),
    ("train on 34", "Wang04", "Barrier", None, 70, None, None),
    ("train on 18", "OP", "German", 73, 72, 71, 73),
    ("train on 18", "OP", "Barrier", 67, 66, 62, 71),
    ("train on 18", "OP", "GSE5206", 75, 66, 63, 67),
    ("train on 18", "Barrier06", "Barrier", None, 74, None, 67),
    ("train on 18", "Wang04", "Barrier", None, 65, None, None),
    ("train on 10", "OP", "German", 68, 69, 67, 71),
    ("train on 10", "OP", "Barrier", 68, 71, 73, 67),
    ("train on 10", "OP", "GSE5206", 63, 74, 66, 69),
    ("train on 10", "Barrier06", "Barrier", None, 66, None, 57),
    ("train on 10", "Wang04", "Barrier", None, 63, None, None),
)

# fmt: off
CLAIMS = Claims(
    Claim("li_consistent", "09", OUTCOME, "OP is more consistent between data sets than signatures",
          reported="accuracy differs by 8 points between cohorts, against 21 for Garman08",
          effect="The range of OP's accuracy between cohorts, over a published signature's",
          null=1, margin=0.38, spec=".2f"),  # 8 / 21
    Claim("li_loo_auc", "09", OUTCOME, "OP predicts recurrence",
          reported="leave-one-out AUC 0.79, 0.79 and 0.70",
          effect="OP's pooled leave-one-out C-index, which for yes-or-no labels is the AUC",
          null=0.5, margin=0.70, spec=".2f", main=True),
    Claim("li_10_auc", "09", OUTCOME, "OP still predicts from ten training tumours",
          reported="AUC 0.68, 0.68 and 0.63",
          effect="OP's pooled C-index, over draws of the ten",
          null=0.5, margin=0.63, spec=".2f", main=True),
    Claim("li_beats_genes", "09", OUTCOME, "OP predicts better than a gene signature",
          reported="accuracy 5 to 7 points higher in the German cohort, and lower in two others",
          effect="OP's pooled leave-one-out C-index, less that of a signature of the same genes",
          margin=0.05),
    Claim("li_less_variable", "09", OUTCOME, "OP varies less between training sets than genes do",
          reported="a range of 13 points of accuracy, against 26 from 18 tumours and 31 from 34",
          effect="The standard deviation of OP's C-index over draws of 18, over the signature's",
          null=1, margin=0.5, spec=".2f"),
)
# fmt: on
CONSISTENCY = CLAIMS["consistent"].untestable(
    "The paper's rival is a published signature, scored in the cohort that it came from and in one "
    "other, and we have neither. Nor can a signature of ours stand in: between a few small "
    "cohorts, chosen for having a signal, a spread is mostly the luck of the patients. Section 8 "
    "of notebook 09 shows OP in each cohort."
)
SITTING_OUT = (
    ", but OP's halves hold n good and n - 1 poor outcomes, so the other training patients sit out "
    "each split, while genes learn from all"
)
BATCHES, CLOSE = 5, 0.2  # more shuffles are run while some, but at most this share, do as well
Refit = Callable[[str, bool, int], Sequence[Benchmark]]
# The design of each claim, and whether it needs the single genes.
_TESTS = {
    "loo_auc": (LOO, False),
    "10_auc": (TEN, False),
    "beats_genes": (LOO, True),
    "less_variable": (EIGHTEEN, True),
}


def reported() -> pd.DataFrame:
    """The paper's figures as fractions, by design, method and cohort."""
    keys = ["design", "method", "cohort"]
    return pd.DataFrame(_REPORTED, columns=[*keys, *MEASURES]).set_index(keys) / 100


def findings(
    trials: Benchmark, fair: Benchmark, op: str, refit: Refit, halves: str = PAPER
) -> list[Finding]:
    """The verdicts on method ``op``, from ``trials`` in cohorts that pass the positive control.

    ``refit(design, with_genes, batch)`` repeats a design on shuffled outcomes. The ``fair``
    design's effect is shown, and decides nothing. ``halves`` are OP's in the ``trials``.
    """
    found = [CONSISTENCY]
    for name, (design, with_genes) in _TESTS.items():
        claim, real, beside = CLAIMS[name], trials.where(design=design), fair.where(design=design)
        if not {op, GENES} <= set(real.methods):
            continue
        effect, details = _effect(name, real, op), [f"In {', '.join(real.sizes.index)}."]
        if with_genes:
            both = f"OP has {real.pooled(op):.2f}, and genes {real.pooled(GENES):.2f}"
            details.append(f"{both}{SITTING_OUT if (design, halves) == (LOO, PAPER) else ''}.")
        if fair is not trials and {op, GENES} <= set(beside.methods):
            details.append(f"In the fair design, {_effect(name, beside, op):{claim.spec}}.")
        shuffled = _shuffled(name, effect, op, refit)
        if 0 < len(shuffled) < 1 / ALPHA - 1:
            details.append(f"{len(shuffled)} shuffles are too few to beat: raise null_runs.")
        found.append(claim.judge(effect, shuffled, real.sizes["events"].sum(), " ".join(details)))
    return completed(CLAIMS, found, "No cohort with a signal has enough patients for this design.")


def _shuffled(name: str, effect: Interval, op: str, refit: Refit) -> list[float]:
    """The effect under as many shuffles as it takes for their luck not to decide the verdict."""
    claim, found = CLAIMS[name], list[float]()
    side = np.sign(claim.margin - claim.null)
    if not min(side * (effect.low - claim.null), side * (effect.high - claim.null)) > 0:
        return found  # refitting is slow, and can only take support away
    for batch in range(BATCHES):
        found += [_effect(name, run, op).estimate for run in refit(*_TESTS[name], batch)]
        if not 0 < np.mean(side * np.array(found) >= side * effect.estimate) <= CLOSE:
            break
    return found


def _effect(name: str, result: Benchmark, op: str) -> Interval:
    if name == "less_variable":
        return spread_ratio(result, op, GENES)
    return result.contrast(op, GENES) if name == "beats_genes" else result.pooled(op)
