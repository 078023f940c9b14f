"""What van Vliet et al. claim of their modules, apart from how well they classify."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from ..modules.discretize import LEVEL_NAMES
from ..modules.enrichment import p_text
from ..modules.themes import IN_SIGNATURE, NEAREST, named
from ..study.study import Study
from .old import Claim, Claims, Finding, Row, completed

if TYPE_CHECKING:
    from ..evaluate.kaplan_meier import SurvivalCurves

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
PROCESSES = {
    "cell cycle": ("cell cycle", "mitotic", "mitosis"),
    "DNA damage": ("dna damage", "dna repair"),
    "E2F": ("e2f", "e2f1", "e2f4"),
    "proteasome": ("proteasome", "proteasomal"),
    "glycolysis": ("glycolysis", "glycolytic"),
}


_EXTRACTION = (
    (
        "module_counts",
        "Each compendium yields hundreds of modules",
        "576 to 1,163",
        "every count is within a factor of two of the paper's for that compendium",
    ),
    (
        "broader_more_modules",
        "A broader compendium yields more modules",
        "BC < BCC < HCC in all 4 blocks of Table 1",
        "the counts rise in every block",
    ),
)
_ACTIVITY = (
    (
        "fewer_features",
        "Modules greatly reduce the number of features",
        "at most 1,163 modules for 14,143 genes",
        "every compendium has modules, and at most a quarter as many as genes",
    ),
)
_ENRICHMENT = (
    (
        "module_signature_enriched",
        "The module signature is enriched for many gene sets",
        "319 of 2,682 sets, in 55 modules",
        "at least half the paper's share of sets, 6%",
    ),
    (
        "gene_signature_not_enriched",
        "The gene signature is enriched for no gene set",
        "0 sets, in 21 genes",
        "no set passes Bonferroni's correction",
    ),
    (
        "five_of_seven_groups",
        "Most groups of modules are linked to processes of cancer progression",
        "5 of 7 groups",
        "5 in 7 or more have a median p below 0.05 with a group of sets of which a tenth or more "
        "are named after the cell cycle, DNA damage, E2F, the proteasome or glycolysis",
    ),
    (
        "signature_processes",
        "The signature points to the cell cycle, DNA damage, E2F, the proteasome and glycolysis",
        "all five",
        "each is in the name of a set that is enriched in a module of the signature",
    ),
)
# By theme: the name of its claims, and the activity of the patients who fare worst.
THEMES = {"cell cycle": ("cell_cycle", 1), "oct1": ("oct1", -1)}
_PARTS = ("module", "training", "validation", "direction")


def _module_rows(theme: str, found: str, validation: str) -> list[Row]:
    """The four claims about one module."""
    name, worst = THEMES[theme.lower()]
    module, log_rank = f"The {theme} module", "log-rank p < 0.05"
    rows = (
        (
            f"The signature has a module of {theme} genes",
            found,
            "a module of the signature is enriched for a set of that name, and its top ten sets "
            "all pass Bonferroni's correction",
        ),
        (f"{module} separates survival in training", "p < 0.0001", log_rank),
        (f"{module} separates survival in validation", validation, log_rank),
        (
            f"Patients fare worst with the {theme} module {LEVEL_NAMES[worst]}, and best with it "
            + LEVEL_NAMES[-worst],
            f"{LEVEL_NAMES[worst]} worst, {LEVEL_NAMES[-worst]} best",
            "the groups rank so by observed over expected events, in training and in validation",
        ),
    )
    return [(f"{name}_{part}", *row) for part, row in zip(_PARTS, rows, strict=True)]


_SURVIVAL = (
    *_module_rows("cell cycle", "55 genes; top ten p from 1e-51 to 1e-25", "p = 0.0127"),
    *_module_rows("OCT1", "47 genes; top ten p from 1e-13 to 1e-7", "p = 0.0098"),
)
CLAIMS = Claims("vv", {"02": _EXTRACTION, "03": _ACTIVITY, "05": _ENRICHMENT, "06": _SURVIVAL})


def stand_ins(study: Study) -> pd.Series:
    """The study's stand-ins for this paper's inputs."""
    ours = study.stand_ins_for(*_INPUTS)
    return pd.Series(ours, name="what stands in", dtype=str).rename_axis("the paper's input")


def paper_count(compendium: str) -> int:
    """The paper's number of modules for a compendium, or for the BCC that it stands in for."""
    return PAPER_COUNTS.get(compendium) or PAPER_COUNTS["V1+W1+So"]


def extraction_findings(counts: pd.Series, blocks: Iterable[Sequence[str]]) -> list[Finding]:
    """Judge the modules of each compendium. A block names an experiment's, from narrow to broad."""
    ratios = counts / counts.index.map(paper_count)
    ours = (
        f"{counts.min():,} to {counts.max():,}; "
        f"{ratios.min():.2f} to {ratios.max():.2f} times the paper's"
    )
    hundreds = CLAIMS["module_counts"].judge(ours, ratios.between(0.5, 2).all())
    broader = CLAIMS["broader_more_modules"]
    rising = [
        (counts[list(b)].diff().dropna() > 0).all() for b in set(map(tuple, blocks)) if len(b) > 1
    ]
    if not rising:
        return [hundreds, broader.untestable("needs a second cohort to pool")]
    return [hundreds, broader.judge(f"in {sum(rising)} of {len(rising)} blocks", all(rising))]


def reduction_findings(modules: pd.Series, genes: pd.Series) -> list[Finding]:
    """Judge each compendium's number of modules against its number of genes."""
    shares = modules / genes
    ours = f"modules are {shares.min():.1%} to {shares.max():.1%} of genes"
    return [CLAIMS["fewer_features"].judge(ours, shares.between(0, 0.25, inclusive="right").all())]


def enrichment_findings(
    counts: pd.DataFrame, in_modules: Sequence[str], set_groups: pd.Series, medians: pd.DataFrame
) -> list[Finding]:
    """Judge the signatures' ``counts``, and the sets that are enriched ``in_modules``.

    ``medians`` has the p-values of the ``set_groups`` in each group of modules, if there are any.
    """
    modules, genes = counts.loc["modules"], counts.loc["genes"]
    share = modules["enriched sets"] / modules["sets tested"]
    found = [process for process in PROCESSES if _about(in_modules, [process])]
    text = "{enriched sets:,} of {sets tested:,} sets, in {features} "
    of_modules, of_genes = text.format(**modules) + "modules", text.format(**genes) + "genes"
    processes = ", ".join(found) or "none"
    return [
        CLAIMS["module_signature_enriched"].judge(of_modules, share >= 319 / 2682 / 2),
        CLAIMS["gene_signature_not_enriched"].judge(of_genes, genes["enriched sets"] == 0),
        _linked_groups(set_groups, medians),
        CLAIMS["signature_processes"].judge(processes, len(found) == len(PROCESSES)),
    ]


def _about(names: Sequence[str], processes: Sequence[str]) -> set[str]:
    return {n for process in processes for word in PROCESSES[process] for n in named(word, names)}


def _linked_groups(set_groups: pd.Series, medians: pd.DataFrame) -> Finding:
    claim = CLAIMS["five_of_seven_groups"]
    if medians.empty:
        return claim.untestable("nothing to cluster")
    names = set_groups.index.to_series()
    of_cancer = names.isin(_about(names, list(PROCESSES))).groupby(set_groups).mean() >= 0.1
    linked = (medians[of_cancer] < 0.05).any()
    return claim.judge(f"{linked.sum()} of {len(linked)} groups", linked.mean() >= 5 / 7)


def module_findings(
    picks: pd.DataFrame,
    top_sets: Mapping[str, pd.DataFrame],
    curves: Mapping[str, Mapping[str, "SurvivalCurves"]],
) -> list[Finding]:
    """Judge the cell-cycle and the OCT1 module. All is by theme, and ``curves`` then by role."""
    picked = {theme.lower(): theme for theme in picks.index}
    findings = []
    for phrase, (name, worst) in THEMES.items():
        exists, *of_survival = (CLAIMS[f"{name}_{part}"] for part in _PARTS)
        if (theme := picked.get(phrase)) is None:
            findings += completed([exists, *of_survival], [], "no module was picked for it")
        elif (pick := picks.loc[theme])["status"] == NEAREST:
            none = exists.judge(f"none; the nearest has p = {p_text(pick['-log10 p'])}", False)
            findings += [none, *completed(of_survival, [], "there is no such module")]
        else:
            findings.append(_is_in_signature(exists, pick, top_sets[theme]))
            why = "needs follow-up times, events and two levels of activity"
            findings += completed(of_survival, _survival(of_survival, curves[theme], worst), why)
    return findings


def _is_in_signature(claim: Claim, pick: pd.Series, top: pd.DataFrame) -> Finding:
    best, tenth = top["-log10 p"].iloc[[0, -1]]
    ours = (
        f"{pick['genes']} genes, {pick['status']}; top ten p from {p_text(best)} to "
        f"{p_text(tenth)}; the first set of that name ranks {pick['rank']}"
    )
    return claim.judge(ours, pick["status"] == IN_SIGNATURE and top["significant"].all())


def _survival(
    claims: Sequence[Claim], curves: Mapping[str, "SurvivalCurves"], worst: int
) -> Iterator[Finding]:
    training, validation, direction = claims
    trends = {}
    for role, claim in {"training": training, "validation": validation}.items():
        if role in curves and pd.notna(p := curves[role].p_value):
            groups = curves[role].groups
            events, patients = groups[["events", "patients"]].sum()
            shown = format(p, ".1e" if p < 0.001 else ".3g")
            yield claim.judge(f"p = {shown} ({events} events in {patients} patients)", p < 0.05)
            ratio = groups["events"] / groups["expected"]
            trends[role] = ratio.idxmax(), ratio.idxmin()
    if len(trends) == 2:
        ours = "; ".join(
            f"{role}: {LEVEL_NAMES[bad]} worst, {LEVEL_NAMES[good]} best"
            for role, (bad, good) in trends.items()
        )
        yield direction.judge(ours, set(trends.values()) == {(worst, -worst)})
