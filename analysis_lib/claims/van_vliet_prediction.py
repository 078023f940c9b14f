"""Van Vliet's claims about classification, each a paired difference in C-index."""

from functools import partial

import pandas as pd

from ..evaluate.measures import AUC, C_INDEX
from ..evaluate.pooling import POOLED
from ..evaluate.result import Benchmark
from ..experiments.van_vliet.ranks import CONTRASTS, KINDS
from .claim import ALPHA, OUTCOME, Claim, Claims, Finding

# The paper's text gives ranks and no sizes, so this is the least gain that would matter.
MARGIN = 0.02
_SIX = "mean of Table 1's experiments over all halvings"
_claim = partial(Claim, notebook="04", kind=OUTCOME, margin=MARGIN)

CLAIMS = Claims(
    _claim(
        "vv_bc_beats_genes",
        statement="Modules from one data set (BC) predict better than single genes",
        reported="better ranks by AUC, p < 0.05",
        effect=f"C-index of BC less that of genes, {_SIX}",
        main=True,
    ),
    _claim(
        "vv_modules_generalise",
        statement="Modules predict better than genes on data from other institutions",
        reported="a better performance; no size is given",
        effect="C-index of BC less that of genes, trained on V, pooled over the other cohorts",
    ),
    _claim(
        "vv_specific_beats_general",
        statement="Modules of the disease (BC, BCC) predict better than cross-cancer ones "
        "(HCC, S456)",
        reported="better ranks by AUC, p = 0.006",
        effect=f"C-index of BC and BCC less that of HCC and S456, {_SIX}",
        main=True,
    ),
    _claim(
        "vv_bc_beats_bcc",
        statement="Modules from one data set (BC) predict better than those from several (BCC)",
        reported="better ranks by AUC, p < 0.05",
        effect=f"C-index of BC less that of BCC, {_SIX}",
    ),
)
_ARMS = dict(
    zip(("bc_beats_genes", "specific_beats_general", "bc_beats_bcc"), CONTRASTS, strict=True)
)
_LACKING = {
    "BCC": "Needs a second cohort of the disease, for BCC.",
    "HCC": "Needs data of another disease, for HCC.",
}


def findings(table_one: Benchmark, elsewhere: Benchmark, rank_tests: pd.DataFrame) -> list[Finding]:
    """Judge every claim, on results that hold only cohorts which pass the positive control.

    ``elsewhere`` is on cohorts other than V, and ``rank_tests`` is by halving.
    """
    found = {"modules_generalise": _judged("modules_generalise", elsewhere, CONTRASTS[0], "cohort")}
    for name, arms in _ARMS.items():
        theirs = "" if "Genes" in arms else "The modules come from different numbers of arrays. "
        if arms in rank_tests:
            p = rank_tests[arms].dropna()
            theirs += f"The paper's test gives p < 0.05 in {sum(p < ALPHA)} of {len(p)} halvings."
        found[name] = _judged(name, table_one, arms, "design", theirs)
    return sorted(found.values(), key=lambda finding: list(CLAIMS).index(finding.claim))


def _judged(
    name: str, result: Benchmark, arms: tuple[str, str], by: str, theirs: str = ""
) -> Finding:
    claim, (a, b) = CLAIMS[name], (KINDS[arm] for arm in arms)
    if not result.methods:
        cohorts = "V and another cohort" if by == "cohort" else "V or W"
        return claim.untestable(
            f"Needs {cohorts} to have enough events and pass the positive control."
        )
    if lacking := [kind for kind in (*a, *b) if kind not in result.methods]:
        return claim.untestable(" ".join(_LACKING.get(k, f"{k} gave no scores.") for k in lacking))
    result = result.where(method=[*a, *b])
    effect, each = result.contrast(a, b, C_INDEX, by), result.contrasts(a, b, C_INDEX, by).dropna()
    if each.empty:
        return claim.untestable(" ".join(result.notes(C_INDEX, by)[:1]))
    # Shuffling is most of the cost, and bears only on an interval that is on the paper's side.
    shuffles = result.shuffles if effect.low > claim.null else []
    units = ", ".join(unit for unit in each[by] if unit != POOLED)
    detail = f"On {units}. By AUC, {result.contrast(a, b, AUC, by):+z.3f}. {theirs}"
    shuffled = [shuffle.contrast(a, b, C_INDEX, by).estimate for shuffle in shuffles]
    return claim.judge(effect, shuffled, result.sizes["events"].sum(), detail.strip())
