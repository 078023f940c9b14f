"""The benchmark's primary contrast. It is neither paper's claim, so the scorecard leaves it out."""

from .claim import CONTRADICTED, INCONCLUSIVE, OUTCOME, SUPPORTED, UNTESTABLE, Claim

MODULES_HELP = Claim(
    "modules_help",
    "10",
    OUTCOME,
    "Gene sets predict outcome better than their genes do",
    reported="",
    effect="C-index of ridge Cox on the sets' mean scores, less that on their genes",
    margin=0.02,
)
ANSWERS = {
    SUPPORTED: "Gene sets predict outcome better than their genes",
    CONTRADICTED: "Gene sets predict outcome no better than their genes",
    INCONCLUSIVE: "This study cannot tell whether gene sets predict better than their genes",
    UNTESTABLE: "This study has too little signal to compare gene sets with their genes",
}
