"""Li 2012 on its networks and top modules."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from .claim import INPUT, OUTCOME, Claim, Claims, Finding

if TYPE_CHECKING:
    from ..experiments.li import Effect, Ranked

CLAIMS = Claims(
    Claim(
        "li_go_genes",
        "07",
        INPUT,
        "The GO sets cover about 8,300 genes",
        reported="8,299 genes in 1,454 sets",
        effect="Genes in the GO sets",
        margin=8299,
        spec=",.0f",
    ),
    Claim(
        "li_interactome",
        "07",
        INPUT,
        "About 30,000 interactions join the GO genes",
        reported="29,694 among 6,511 genes",
        effect="Interactions among the genes of the GO sets",
        margin=29694,
        spec=",.0f",
    ),
    Claim(
        "li_network_genes",
        "07",
        INPUT,
        "A cohort's GO networks hold about 4,400 genes",
        reported="4,428 genes",
        effect="Genes in the first cohort's networks",
        margin=4428,
        spec=",.0f",
    ),
    Claim(
        "li_top_modules_p",
        "07",
        OUTCOME,
        "The top 500 modules are all differentially expressed",
        reported="p ≤ 0.005; labels were not permuted",
        effect="Powers of ten by which the 500th module's p lies below that of shuffled outcomes",
        margin=1,
        spec="+z.2f",
    ),
)


def judged(claim: Claim, effects: Mapping[str, "Effect"], papers_test: str = "") -> Finding:
    """The verdict from the first design's effect. The other's, and the paper's test, are shown."""
    (_, effect), *others = effects.items()
    beside = [
        f"The {design} design gives {other.pooled()[0]:{claim.spec}}."
        for design, other in others
        if other.judged
    ]
    if not effect.judged:
        return claim.untestable(" ".join([effect.why, *beside]))
    detail = " ".join([f"In {', '.join(effect.judged)}.", *beside, papers_test]).strip()
    return claim.judge(*effect.pooled(), events=effect.events, detail=detail)


def findings(
    counts: Mapping[str, int], effects: Mapping[str, "Effect"], ranked: Mapping[str, "Ranked"]
) -> list[Finding]:
    """From the ``counts`` of inputs by claim, the effect by design, and the first's rankings."""
    shown = [ranked[name] for name in next(iter(effects.values())).judged]
    values = ", ".join(f"{r.curve['real'][r.last - 1]:.2g} at rank {r.last}" for r in shown)
    top = judged(CLAIMS["top_modules_p"], effects, f"The paper's measure: p = {values}.")
    return [*(CLAIMS[name].check(count) for name, count in counts.items()), top]
