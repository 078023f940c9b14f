"""What a risk model gains from clinical variables or from a public model, and loses on a panel.

``result`` is the benchmark of one risk model on ``design``, with its fits kept.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from ..errors import NotApplicable
from ..evaluate.clinical import ClinicalScore
from ..evaluate.intervals import COLUMNS, interval_table
from ..evaluate.loop import benchmark
from ..evaluate.result import Benchmark
from ..evaluate.splits import Patients, Split

EXPRESSION, CLINICAL, COMBINED = "expression alone", "clinical variables", "combined"
UPDATED, START, OWN = "updated", "the starting model", "own data alone"
PANELS = (100, 200, 400, 800)
PANEL_DRAWS = 5


def with_clinical(
    result: Benchmark, patients: Patients, design: Sequence[Split]
) -> Benchmark | None:
    """Expression, clinical variables and both, in the cohorts that have such variables."""
    rows = result.predictions
    if "combined" not in rows:
        return None
    rows = rows[rows["combined"].notna().groupby(rows["cohort"]).transform("all")]
    with suppress(NotApplicable):
        alone = benchmark({CLINICAL: ClinicalScore()}, patients, design, progress=False)
        arms = [
            rows.assign(method=EXPRESSION),
            rows.assign(method=COMBINED, score=rows["combined"]),
        ]
        return Benchmark.joined([*map(Benchmark, arms), alone]) if len(rows) else None
    return None


def rivals_of_update(method: Any) -> dict[str, Any]:
    """What an update of ``method.start`` must beat: that model, and a fit without it."""
    return {START: method.start, OWN: clone(method).set_params(start=None, clinical=False)}


def against(result: Benchmark, ours: str) -> pd.DataFrame:
    """By ``rival``: on the ``cohorts`` that both scored, each one's C-index, and our lead.

    Each of the three is pooled with its own weights, so the lead need not be the others' gap.
    """
    scored, rows = result.predictions.groupby("method")["cohort"].unique(), []
    for rival in (method for method in result.methods if method != ours):
        shared = np.intersect1d(scored[ours], scored[rival]).tolist()
        both = result.where(cohort=shared)
        if shared and not np.isnan((lead := both.contrast(ours, rival)).estimate):
            each = (both.pooled(method).estimate for method in (rival, ours))
            rows.append([rival, len(shared), *each, *lead])
    return pd.DataFrame(rows, columns=["rival", "cohorts", "theirs", "ours", *COLUMNS])


def panel_costs(
    result: Benchmark, patients: Patients, design: Sequence[Split], seed: int
) -> pd.DataFrame:
    """By number of ``genes``: how the held-out C-index changes if only a random panel is measured.

    A panel ``is_useful`` if it keeps half of the lead over chance, or if no lead is shown at all.
    """
    (method,), rng, parts = result.methods, np.random.default_rng(seed), [result.predictions]
    for number, rows in result.predictions.groupby("split"):
        score, (test,) = result.fits[method, 0, number].score_, patients.select(design[number].test)
        own = {cohort.name: cohort for cohort in patients.select(design[number].train)}
        reference = own.get(test.name, test).expression
        genes = score.genes.intersection(reference.columns)
        for size in (size for size in PANELS if 2 * size <= len(genes)):
            for draw in range(PANEL_DRAWS):
                panel = rng.choice(genes, size, replace=False)
                risk = score.risk(test.expression[panel], score.scale(reference[panel]))
                parts.append(
                    rows.assign(method=str(size), draw=draw, score=risk[rows["sample"]].array)
                )
    table = pd.concat(parts, ignore_index=True)
    # A size that some fold of a cohort cannot give would be judged on other patients.
    folds = table.groupby(["method", "cohort"])["split"].transform("nunique")
    panels = Benchmark(table[folds == table.groupby("cohort")["split"].transform("nunique")])
    costs = {(int(size),): panels.contrast(size, method) for size in panels.methods[1:]}
    table, whole = interval_table(costs, ["genes"]).sort_index(), result.pooled(method)
    keeps_half = table["estimate"] > (0.5 - whole.estimate) / 2
    table = table.assign(is_useful=keeps_half | (not whole.low > 0.5))
    return table.dropna(subset="estimate").reset_index()
