"""What Li 2012 claims of its top modules: known genes, mutations, chemokines and agreement.

Where the paper reports a range, the margin is its low end.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd

from ..experiments.li import KNOWN, MODULES, T_TEST
from .claim import OUTCOME, Claim, Claims, Finding
from .li_modules import judged

if TYPE_CHECKING:
    from ..experiments.li import Effect, Overlap, Relevance

CLAIMS = Claims(
    Claim(
        "li_known_follow_outcome",
        "08",
        OUTCOME,
        "The top modules are enriched in known cancer genes",
        reported="1.7 to 4.7 times the share in t-test genes or GO sets; labels were not permuted",
        effect="Share of known genes in the top modules, over that with shuffled outcomes",
        null=1,
        margin=1.7,
        spec=".2f",
        main=True,
    ),
    Claim(
        "li_mutated_modules",
        "08",
        OUTCOME,
        "The top modules are enriched in somatic mutations",
        reported="ratio 3 to 4, and 1.3 with permuted labels",
        effect="Share of mutated modules among the top ones, over that with shuffled outcomes",
        null=1,
        margin=2.3,  # 3 / 1.3
        spec=".2f",
        main=True,
    ),
    Claim(
        "li_chemokine_pathway",
        "08",
        OUTCOME,
        "The top 100 modules capture the chemokine pathway",
        reported="19 and 18 of its 190 genes; labels were not permuted",
        effect="Share of the pathway's genes in those modules, over that with shuffled outcomes",
        null=1,
        margin=1.5,  # the least that would matter
        spec=".2f",
    ),
    Claim(
        "li_overlap_vs_permuted",
        "08",
        OUTCOME,
        "The top modules are reproducible between cohorts",
        reported="25.3% to 54.9% of genes overlap, about twice as many as with permuted labels",
        effect="How far the overlap has come from that of shuffled outcomes (0) to complete (1)",
        margin=0.14,  # from half of 25.3% to 25.3%
        main=True,
    ),
    Claim(
        "li_overlap_vs_genes",
        "08",
        OUTCOME,
        "The top modules are more reproducible than t-test genes",
        reported="over 7 times their overlap of 3.3% to 6.6%",
        effect="What outcome adds to the modules' overlap, less what it adds to the t-test genes'",
        margin=0.11,  # the margin above, less all of the genes' 3.3%
    ),
)
NAMES = {
    "known": "known_follow_outcome",
    "mutated": "mutated_modules",
    "chemokine": "chemokine_pathway",
    "overlap": "overlap_vs_permuted",
    "more": "overlap_vs_genes",
}


def findings(
    effects: Mapping[str, Mapping[str, "Effect"]],
    found: Mapping[str, "Relevance"],
    overlaps: Mapping[str, "Overlap"],
) -> list[Finding]:
    """From each effect by design. The rest gives the paper's own measures, as a description."""
    results = []
    for key, by_design in effects.items():
        names = next(iter(by_design.values())).judged
        if key in ("overlap", "more"):
            curves = [overlaps[name].curves for name in names]
        else:
            lists = KNOWN if key == "known" else [key]
            curves = [c for name in names for k, c in found[name].curves.items() if k in lists]
        test = _papers_measure(curves, ".2f" if key == "mutated" else ".1%") if curves else ""
        results.append(judged(CLAIMS[NAMES[key]], by_design, test))
    return results


def _papers_measure(curves: list[pd.DataFrame], spec: str) -> str:
    means = pd.concat(curves).groupby("pick")[["real", "permuted"]].mean()
    modules, genes = (
        "{:{spec}} ({:{spec}} shuffled)".format(*means.loc[pick], spec=spec)
        for pick in (MODULES, T_TEST)
    )
    return f"The paper's measure averages {modules} for modules, and {genes} for t-test genes."
