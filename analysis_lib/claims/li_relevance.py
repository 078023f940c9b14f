"""What Li 2012 claims of its top modules: known genes, mutations, chemokines and agreement.

Where the paper reports a range of the effect, the margin is its low end.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import pandas as pd

from ..experiments.li import LISTS, MODULES, T_TEST, WHOLE_SETS
from .claim import OUTCOME, Claim, Claims, Finding
from .li_modules import judged

if TYPE_CHECKING:
    from ..experiments.li import Effect, Relevance

CLAIMS = Claims(
    Claim(
        "li_known_follow_outcome",
        "08",
        OUTCOME,
        "The top modules' enrichment in known cancer genes reflects outcome",
        reported="1.7 to 4.7 times the share in t-test genes or GO sets; labels were not permuted",
        effect="Share of known genes in the top modules, over that with shuffled outcomes (the "
        "paper has no such ratio, so the margin is ours)",
        null=1,
        margin=1.7,
        spec=".2f",
    ),
    Claim(
        "li_mutated_modules",
        "08",
        OUTCOME,
        "Ranking by outcome enriches the top modules in somatic mutations",
        reported="ratio 3 to 4, and 1.3 with permuted labels",
        effect="The paper's ratio of mutated modules, top to rest, real over shuffled",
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
        effect="What outcome adds to the modules' overlap, less what it adds to that of t-test "
        "genes picked among the modules' genes",
        margin=0.11,  # the margin above, less all of the genes' 3.3%
    ),
)


def findings(
    effects: Mapping[str, Mapping[str, "Effect"]],
    found: Mapping[str, "Relevance"],
    pairs: Mapping[str, pd.DataFrame],
) -> list[Finding]:
    """From each claim's effect by design. The rest gives the paper's measures, as a description."""
    results = []
    for key, by_design in effects.items():
        names = next(iter(by_design.values())).judged
        each = [found[n].curves if key in LISTS else {"overlap": pairs[n]} for n in names]
        means = {
            name: pd.concat(curves).groupby("pick")[["real", "permuted"]].mean()
            for name in LISTS.get(key, ["overlap"])
            if (curves := [by_list[name] for by_list in each if name in by_list])
        }
        measures = " ".join(_papers_measure(*item) for item in means.items())
        finding = judged(CLAIMS[key], by_design, measures)
        if key == "known_follow_outcome" and means:
            finding = replace(finding, ours=f"{_enrichment_itself(means)} {finding.ours}")
        results.append(finding)
    return results


def _enrichment_itself(means: Mapping[str, pd.DataFrame]) -> str:
    """The paper's own comparison, which holds for a list if the modules lead both its controls."""
    real = pd.DataFrame({name: table["real"] for name, table in means.items()})
    leads = real.loc[MODULES] > real.loc[[T_TEST, WHOLE_SETS]].max()
    seen = "seen" if leads.all() else "partly seen" if leads.any() else "not seen"
    shares = "; ".join(
        f"{name}: {share[MODULES]:.1%} of the top modules' genes, {share[T_TEST]:.1%} of t-test "
        f"genes, {share[WHOLE_SETS]:.1%} in GO sets"
        for name, share in real.items()
    )
    return f"The enrichment itself is {seen} ({shares}). Real over shuffled outcomes:"


def _papers_measure(name: str, means: pd.DataFrame) -> str:
    spec = ".2f" if name == "mutated" else ".1%"
    modules, genes = (
        "{:{spec}} ({:{spec}} shuffled)".format(*means.loc[pick], spec=spec)
        for pick in (MODULES, T_TEST)
    )
    return (
        f"The paper's measure, {name}: {modules} for modules, {genes} for t-test genes, which "
        "also come from outside the modules."
    )
