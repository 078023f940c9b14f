"""What van Vliet et al. claim of their modules, apart from how well they classify."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..cohort import Cohort
from ..evaluate.intervals import Interval, Z, interval_of
from ..modules.themes import IN_SIGNATURE, words
from ..predict.published import usual_name
from ..study.study import Study
from .claim import INPUT, OUTCOME, Claim, Claims, Finding

PAPER_COUNTS = {
    "V1": 747,
    "V": 896,
    "W1": 576,
    "W": 704,
    "V1+W1+So": 911,
    "V+So": 934,
    "W+So": 762,
    "cross-cancer": 1163,
}
_INPUTS = ("NKI", "Wang", "Sorlie", "compendium", "Vliet", "Segal")
PROCESSES = ("cell cycle", "E2F", "DNA damage", "proteasome", "glycolysis")  # the abstract's
# The paper gives no size for these effects, so each margin is the least that would matter.
SHARE_MARGIN, LOG_RATIO_MARGIN = 0.1, float(np.log(1.2))
_RATIO = "Log hazard ratio for each level of the module's activity, pooled over the other cohorts"

CLAIMS = Claims(
    Claim(
        "vv_module_counts",
        "02",
        INPUT,
        "One data set yields hundreds of modules",
        reported="896 from V; 576 to 1,163 in all compendia",
        effect="Modules from the training data",
        margin=PAPER_COUNTS["V"],
        spec=",.0f",
    ),
    Claim(
        "vv_fewer_features",
        "03",
        INPUT,
        "Modules are far fewer than genes",
        reported="896 modules for 10,962 genes",
        effect="Modules from the training data, as a share of its genes",
        margin=PAPER_COUNTS["V"] / 10_962,
        spec=".1%",
    ),
    Claim(
        "vv_richer_than_genes",
        "05",
        OUTCOME,
        "The module signature says more about the biology of outcome than the gene signature: it "
        "points to the cell cycle, E2F, DNA damage, the proteasome and glycolysis",
        reported="319 enriched sets in 55 modules, and none in 21 genes; 5 of 7 groups of modules",
        effect="Share of the signature that points to those five processes, beyond that with "
        "shuffled outcomes: modules less genes, or modules alone if that is less",
        margin=SHARE_MARGIN,
        spec="+z.2f",
        main=True,
    ),
    Claim(
        "vv_cell_cycle_validation",
        "06",
        OUTCOME,
        "Patients of other cohorts fare worse when a cell-cycle module is induced",
        reported="a module of the signature; log-rank p = 0.0127 in W",
        effect=_RATIO,
        margin=LOG_RATIO_MARGIN,
        spec="+z.2f",
        main=True,
    ),
    Claim(
        "vv_oct1_validation",
        "06",
        OUTCOME,
        "Patients of other cohorts fare worse when a module of OCT1 targets is repressed",
        reported="a module of the signature; log-rank p = 0.0098 in W",
        effect=_RATIO,
        margin=-LOG_RATIO_MARGIN,
        spec="+z.2f",
        main=True,
    ),
)
_PAPERS_V = re.compile(r"(?i)(?<![a-z])nki|vijver")
_THEMES = {"cell cycle": "cell_cycle_validation", "oct1": "oct1_validation"}


def stand_ins(study: Study) -> pd.Series:
    """The study's stand-ins for this paper's inputs."""
    ours = study.stand_ins_for(*_INPUTS)
    return pd.Series(ours, name="what stands in", dtype=str).rename_axis("the paper's input")


def paper_count(compendium: str) -> int:
    """The paper's number of modules for a compendium, or for the BCC that it stands in for."""
    return PAPER_COUNTS.get(compendium) or PAPER_COUNTS["V1+W1+So"]


def beyond_shuffled(shares: pd.Series) -> Interval:
    """From a figure of each row of ``refitted``: real less shuffled, with the bootstrap's reach."""
    chance = shares["shuffled"]
    error = np.hypot(shares["resampled"].std(), chance.sem())
    return Interval.around(shares["real"].mean() - chance.mean(), Z * error)


def signature_finding(
    shares: pd.DataFrame,
    carriers: pd.Series,
    control: pd.Series,
    disease: str,
    on_halves: bool,
    counted: str = "",
) -> Finding:
    """Judge the ``shares`` of ``modules`` and ``genes`` that point to the processes, by refit.

    ``carriers`` counts the signature's modules by process, ``control`` is V's positive control, and
    ``counted`` is the paper's own count, in words.
    """
    claim = CLAIMS["richer_than_genes"]
    lacks = {
        f"{control.name} does not pass the positive control.": not control["passes"],
        "With one cohort, the signature hangs on a random half of it.": on_halves,
        "No gene set is named after one of the processes.": not shares.any(axis=None),
    }
    if why := " ".join(reason for reason, applies in lacks.items() if applies):
        return _untestable(claim, disease, why)
    told = []
    if _PAPERS_V.search(str(control.name)):
        told.append(
            f"The paper found the five processes in these same patients ({control.name}), so this "
            "repeats its analysis and is no independent confirmation."
        )
    for arm, (real, chance) in shares.groupby("patients").mean().loc[["real", "shuffled"]].items():
        told.append(
            f"{real:.0%} of the {arm} point there, and {chance:.0%} with shuffled outcomes."
        )
    each = ", ".join(f"{process} {count}" for process, count in carriers.items())
    detail = " ".join([*told, f"Modules by process: {each}.", counted]).strip()
    # Both must hold, or genes that point away would pass for modules that point there.
    gains = shares[["modules"]].assign(over_genes=shares["modules"] - shares["genes"])
    effect = Interval(*np.min([beyond_shuffled(gains[arm]) for arm in gains], axis=0).tolist())
    shuffled = (gains.loc["shuffled"] - gains.loc["shuffled"].mean()).min(axis=1)
    return _judged(claim, disease, effect, shuffled, control["events"], detail)


def survival_findings(
    tests: Iterable[tuple[pd.Series, pd.DataFrame, np.ndarray, str]], disease: str
) -> list[Finding]:
    """Judge the paper's themes, each from its pick, its ``hazard_ratios`` and a description."""
    by_theme = {" ".join(words(str(test[0].name))): test for test in tests}
    found = []
    for theme, name in _THEMES.items():
        claim = CLAIMS[name]
        if theme not in by_theme:
            found.append(
                _untestable(claim, disease, "No module is about it, or it is not in themes.")
            )
            continue
        pick, table, shuffled, described = by_theme[theme]
        where = "The module is in the signature."
        if pick["status"] != IN_SIGNATURE:
            where = f"The signature has no {pick.name} module; this is the best one outside it."
        if table.empty:
            need = "Needs another cohort that passes the positive control, with the module active."
            found.append(_untestable(claim, disease, f"{need} {where}"))
            continue
        pooled, cohorts = table.iloc[-1], ", ".join(table.query("cohorts == 1")["cohort"])
        ratio = interval_of(pooled)
        detail = f"{where} The hazard ratio is {ratio}, on {cohorts}. {described}".strip()
        effect = Interval(*np.log(ratio).tolist())
        found.append(_judged(claim, disease, effect, np.log(shuffled), pooled["events"], detail))
    return found


def _judged(
    claim: Claim, disease: str, effect: Interval, shuffled: ArrayLike, events: float, detail: str
) -> Finding:
    """The paper's biology is that of breast cancer, so another disease only describes."""
    if usual_name(disease) == "breast":
        return claim.judge(effect, shuffled, events, detail)
    return _untestable(claim, disease, f"As a description: {effect:{claim.spec}}. {detail}")


def _untestable(claim: Claim, disease: str, why: str) -> Finding:
    if usual_name(disease) == "breast":
        return claim.untestable(why)
    other = f"and the training cohort's disease is {disease}."
    if usual_name(disease) == Cohort.disease:
        other += ' If it is breast cancer, setting disease = "breast" makes the claim testable.'
    return claim.untestable(f"The claim is about breast cancer, {other} {why}")
