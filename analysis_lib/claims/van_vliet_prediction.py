"""Van Vliet's claims about classification."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from scipy.stats import levene

from ..evaluate.measures import AUC
from ..evaluate.result import Benchmark
from ..experiments.van_vliet.ranks import GROUPED, SINGLE, Comparison
from ..predict.double_loop import DoubleLoop
from .old import Claims, Finding, completed

ALPHA = 0.05
EXPERIMENTS = 6
OTHERS = ("BCC", "HCC", "S456", "Genes")
N_OPT_RANGE = (10, 137)
INTER1_SIZES = {"Genes": 21, "BC": 55}
TEST = "The paper's one-sided rank-sum test over the six experiments"
PARTIAL_TEST = f"{TEST}, ranked by partial area,"

_ROWS = (
    (
        "bc_beats_genes",
        "Modules from one data set (BC) rank better than single genes",
        "p < 0.05",
        f"{TEST} gives p < 0.05.",
    ),
    (
        "modules_generalise",
        "Modules predict better than genes on data from other institutions",
        "a higher AUC",
        "Trained on V, the 95% paired interval of BC's mean AUC less that of genes, over all "
        "other cohorts of the disease, lies above 0.",
    ),
    (
        "bc_beats_all",
        "BC ranks better than each other feature type",
        "all p < 0.05",
        f"{TEST} gives p < 0.05 against all four.",
    ),
    (
        "rank_order",
        "BC has the best median rank, then BCC, ahead of HCC, S456 and genes",
        "BC, BCC, then the rest",
        "The median ranks are strictly in that order.",
    ),
    (
        "bcc_not_significant",
        "BCC is not significantly better than HCC, S456 or genes",
        "all p > 0.05",
        f"{TEST} gives p of 0.05 or more against all three.",
    ),
    (
        "specific_beats_general",
        "Modules of the disease (BC, BCC) rank better than cross-cancer ones (HCC, S456)",
        "p = 0.006",
        f"{TEST} gives p < 0.05 for the two groups.",
    ),
    (
        "partial_bc_beats_all",
        "By the area over true positive rates 0.5 to 1, BC ranks better than each other type",
        "all significant",
        f"{PARTIAL_TEST} gives p < 0.05 against all four.",
    ),
    (
        "partial_bcc_beats_hcc",
        "By partial area, BCC ranks better than HCC",
        "p = 0.05",
        f"{PARTIAL_TEST} gives p < 0.05.",
    ),
    (
        "partial_bcc_beats_s456",
        "By partial area, BCC ranks better than S456",
        "p = 0.01",
        f"{PARTIAL_TEST} gives p < 0.05.",
    ),
    (
        "genes_vary_more",
        "Gene classifiers vary more between experiments than BC's",
        "significantly; no test is named",
        "A one-sided Brown-Forsythe test of the ranks gives p < 0.05.",
    ),
    (
        "n_opt",
        "The double loop chooses signatures of tens of features",
        "n_opt from 10 to 137, median 62.5",
        "The middle half of our n_opt lies within the paper's range.",
    ),
    (
        "inter1_sizes",
        "The size of Inter1's signatures",
        "21 genes, 55 modules",
        "Each n_opt is within a factor of 2 of the paper's.",
    ),
)
CLAIMS = Claims("vv", {"04": _ROWS})


def findings(
    result: Benchmark,
    whole: Comparison,
    partial: Comparison,
    elsewhere: Benchmark | None,
    table_one: pd.DataFrame,
    loops: Mapping[str, DoubleLoop],
) -> list[Finding]:
    """Judge every claim. ``elsewhere`` is on cohorts other than V, and ``loops`` are Inter1's."""
    found = [*_sizes(table_one["n_opt"], loops), _generalises(elsewhere)]
    ranked = len(whole.by_experiment("rank"))
    if ranked == EXPERIMENTS:
        found += [*_rank_tests(result, whole, partial), *_rank_shape(whole)]
        why = "Needs an extra cohort of the disease for BCC, and data of another disease for HCC."
    else:
        why = f"Needs two cohorts with enough events; {ranked} of the six experiments ran."
    return completed(CLAIMS, found, why)


def spread_test(wider: pd.Series, narrower: pd.Series) -> float:
    """The one-sided Brown-Forsythe p-value that the first values are the more spread out."""
    reach = [(values - values.median()).abs() for values in (wider, narrower)]
    if all(distances.nunique() == 1 for distances in reach):
        return np.nan
    half = levene(wider, narrower, center="median").pvalue / 2
    return float(half if reach[0].mean() > reach[1].mean() else 1 - half)


def _rank_tests(result: Benchmark, whole: Comparison, partial: Comparison) -> Iterator[Finding]:
    for key, tests, better, others, significant in [
        ("bc_beats_genes", whole.pairwise, "BC", ["Genes"], True),
        ("bc_beats_all", whole.pairwise, "BC", OTHERS, True),
        ("bcc_not_significant", whole.pairwise, "BCC", OTHERS[1:], False),
        ("specific_beats_general", whole.grouped, "BC+BCC", ["HCC+S456"], True),
        ("partial_bc_beats_all", partial.pairwise, "BC", OTHERS, True),
        ("partial_bcc_beats_hcc", partial.pairwise, "BCC", ["HCC"], True),
        ("partial_bcc_beats_s456", partial.pairwise, "BCC", ["S456"], True),
    ]:
        if not {better, *others} <= set(tests):
            continue
        p = tests.loc[better, list(others)]
        ours = "p = " + ", ".join(f"{value:.2g} against {other}" for other, value in p.items())
        if len(others) == 1 and tests is not partial.pairwise:
            kinds = SINGLE | GROUPED
            difference = result.contrast(kinds[better], kinds[others[0]], AUC, "design")
            ours += f"; mean difference in AUC {difference:+z.3f}"
        yield CLAIMS[key].judge(ours, ((p < ALPHA) == significant).all())


def _rank_shape(whole: Comparison) -> Iterator[Finding]:
    ranks, areas = whole.by_experiment("rank"), whole.by_experiment("estimate")
    if set(OTHERS) <= set(ranks):
        medians = ranks.median().sort_values(kind="stable")
        ours = ", ".join(
            f"{kind} {median:g} ({ranks[kind].min():g} to {ranks[kind].max():g})"
            for kind, median in medians.items()
        )
        in_order = medians["BC"] < medians["BCC"] < medians[list(OTHERS[1:])].min()
        yield CLAIMS["rank_order"].judge(f"median (range): {ours}", in_order)
    p = spread_test(ranks["Genes"], ranks["BC"])
    ours = (
        f"SD of ranks {ranks['Genes'].std():.1f} against {ranks['BC'].std():.1f}, p = {p:.2g}; "
        f"SD of AUC {areas['Genes'].std():.3f} against {areas['BC'].std():.3f}"
    )
    claim, why = CLAIMS["genes_vary_more"], "The ranks vary too little to test their spread."
    yield claim.untestable(why) if np.isnan(p) else claim.judge(ours, p < ALPHA)


def _generalises(elsewhere: Benchmark | None) -> Finding:
    claim = CLAIMS["modules_generalise"]
    if elsewhere is None:
        return claim.untestable("Needs a second cohort of the disease, with enough events.")
    difference = elsewhere.contrast("BC", "Genes", AUC)
    if np.isnan(difference.estimate):
        return claim.untestable(elsewhere.notes(AUC)[0])
    judges = elsewhere.contrasts("BC", "Genes", AUC)[:-1].dropna(subset="estimate")["cohort"]
    ours = f"mean difference in AUC {difference:+z.3f} on {', '.join(judges)}"
    return claim.judge(ours, difference.low > 0)


def _sizes(n_opt: pd.Series, loops: Mapping[str, DoubleLoop]) -> Iterator[Finding]:
    # A Cross experiment repeats the signatures of its Intra, and Table 1 lists them once.
    distinct = n_opt.drop(["Cross1", "Cross2"], level="experiment", errors="ignore")
    sizes = distinct if len(distinct) else n_opt
    low, first, median, third, high = np.quantile(sizes, [0, 0.25, 0.5, 0.75, 1])
    ours = f"{low:g} to {high:g}, median {median:g}, middle half {first:g} to {third:g}"
    yield CLAIMS["n_opt"].judge(ours, N_OPT_RANGE[0] <= first and third <= N_OPT_RANGE[1])
    if "Inter1" not in n_opt:
        return
    parts, near = [], []
    for kind, reported in INTER1_SIZES.items():
        near.append(reported / 2 <= n_opt["Inter1", kind] <= reported * 2)
        parts.append(f"{n_opt['Inter1', kind]} {'genes' if kind == 'Genes' else 'modules'}")
        if kind in loops:
            first, third = loops[kind].folds["n_features"].quantile([0.25, 0.75])
            parts[-1] += f" (middle half of the folds {first:.0f} to {third:.0f})"
    yield CLAIMS["inter1_sizes"].judge(", ".join(parts), all(near))
