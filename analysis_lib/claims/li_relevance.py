"""What Li 2012 claims of its top modules: known genes, mutations, chemokines and agreement."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from ..experiments.li import KNOWN, MODULES, T_TEST, WHOLE_SETS
from .old import Claims, Finding

if TYPE_CHECKING:
    from ..experiments.li import Relevance

Verdict = tuple[str, bool]  # what was found, and whether it meets the rule

TITLES = {"omim": "OMIM", "literature": "literature"}
CHEMOKINES = {4283: "CXCL9", 3627: "CXCL10", 6373: "CXCL11"}
RECEPTOR = 2833  # CXCR3
RICHER = "In every cohort, the share averaged over N is at least 1.5 times the control's."

_ROWS = (
    ("omim_vs_genes", "Top modules hold more OMIM genes than t-test genes do",
     "1.9 to 3.5 times", RICHER),
    ("omim_vs_go", "Top modules hold more OMIM genes than top GO sets do",
     "2.6 to 4.7 times", RICHER),
    ("literature_vs_genes", "Top modules hold more literature genes than t-test genes do",
     "2 to 2.7 times", RICHER),
    ("literature_vs_go", "Top modules hold more literature genes than top GO sets do",
     "1.7 to 2.1 times", RICHER),
    ("known_follow_outcome", "The known genes in top modules show an association with outcome",
     "inferred; labels were not permuted",
     "In every cohort, some list's share beats permuted labels at p < 0.05 (Bonferroni)."),
    ("mutated_modules", "Top modules are enriched in mutated modules",
     "ratio 3 to 4, p < 0.002",
     "In every cohort, the ratio averaged over N is at least 2, and Fisher's median p < 0.05."),
    ("mutated_t_test", "t-test genes are not enriched in the genes of mutated modules",
     "p > 0.25", "In every cohort, Fisher's median p over N is above 0.05."),
    ("mutated_permuted", "The enrichment in mutated modules goes when labels are permuted",
     "ratio about 1.3", "In every cohort, the true labels beat permuted ones at p < 0.05."),
    ("cxcr3_top_ten", "CXCL9, CXCL10, CXCL11 and CXCR3 are in the top 10 modules",
     "all four, in one cohort of two", "All four are, in some cohort."),
    ("chemokines_stable", "CXCL9, CXCL10 and CXCL11 are the most stable genes over half splits",
     "30.5% to 44.1% of splits, in one cohort",
     "In some cohort, all three are in both halves' top modules in 20% of splits or more."),
    ("chemokines_absent", "In another cohort the three chemokines are never picked",
     "0 of 1,000 splits", "In some cohort, none is in both halves' top modules in 1% of splits."),
    ("chemokine_pathway", "The top 100 modules reproducibly hold a tenth of the chemokine pathway",
     "19 and 18 of 190 genes, 9 shared",
     "The first two cohorts each hold 5% of the pathway or more, and share a third of the fewer."),
    ("overlap_size", "Two cohorts' top 100 to 1,000 modules share many genes",
     "25.3% to 54.9%", "In the first pair of cohorts, the overlap is 20% or more at every N."),
    ("overlap_hypergeometric", "That overlap is significant by the hypergeometric test",
     "p < 1.75e-74", "In the first pair, p < 0.05 at every N."),
    ("overlap_vs_genes", "Modules overlap far more than t-test genes",
     "over 7 times (3.3% to 6.6%)", "In the first pair, at least 3.5 times, averaged over N."),
    ("overlap_vs_permuted", "Modules overlap more than under permuted labels",
     "about 2 times", "In the first pair, at least 1.5 times, averaged over N, with p < 0.05."),
    ("overlap_grubbs", "The true overlap is an outlier among the permutations",
     "Grubbs p < 0.006", "In the first pair, Grubbs' p < 0.05 at every N."),
)  # fmt: skip
CLAIMS = Claims("li", {"08": _ROWS})


def findings(found: Mapping[str, "Relevance"], pairs: Mapping[str, pd.DataFrame]) -> list[Finding]:
    """The verdict on each claim of notebook 08."""
    return [*_known(found), *_mutated(found), *_chemokines(found), *_overlap(pairs)]


def _each(
    key: str,
    results: Mapping[str, Any],
    test: Callable[[Any], Verdict],
    combine: Callable[..., bool] = all,
) -> Finding:
    """Judge by the cohorts that have a result. Each other one has a sentence that says why not."""
    tested = {name: test(r) for name, r in results.items() if not isinstance(r, str)}
    ours = _listed({name: tested[name][0] if name in tested else r for name, r in results.items()})
    if not tested:
        return CLAIMS[key].untestable(ours)
    return CLAIMS[key].judge(ours, combine(holds for _, holds in tested.values()))


def _listed(texts: Mapping[str, str]) -> str:
    """Each text once, after the cohorts that it is about."""
    cohorts: dict[str, list[str]] = {}
    for name, text in texts.items():
        cohorts.setdefault(text, []).append(name)
    return "; ".join(f"{', '.join(names)}: {text}" for text, names in cohorts.items())


def _why(result: "Relevance", name: str) -> str:
    return f"not applicable. {result.lacking[name].removesuffix('.')}"


def _curves(found: Mapping[str, "Relevance"], name: str) -> dict[str, pd.DataFrame | str]:
    return {n: r.curves[name] if name in r.curves else _why(r, name) for n, r in found.items()}


def _of(curves: pd.DataFrame, pick: str = MODULES) -> pd.DataFrame:
    return curves[curves["pick"] == pick]


def _span(values: pd.Series, spec: str) -> str:
    return " to ".join(dict.fromkeys(format(end, spec) for end in (values.min(), values.max())))


def _times(curves: pd.DataFrame, control: str, needed: float = 1.5) -> Verdict:
    ours, theirs = _of(curves)["real"], _of(curves, control)["real"]
    ratio = f"{ours.mean() / theirs.mean():.1f} times" if theirs.any() else "the control has none"
    text = f"{ratio} ({_span(ours, '.1%')} against {_span(theirs, '.1%')})"
    return text, bool(ours.any() and ours.mean() >= needed * theirs.mean())


def _known(found: Mapping[str, "Relevance"]) -> list[Finding]:
    def follows_outcome(result: "Relevance") -> Verdict:
        p = {TITLES[n]: _of(result.curves[n])["p"].max() for n in KNOWN if n in result.curves}
        text = ", ".join(f"{title} p = {value:.2g}" for title, value in p.items())
        return text, min(p.values()) * len(p) < 0.05

    verdicts = [
        _each(f"{name}_vs_{suffix}", _curves(found, name), partial(_times, control=control))
        for name in KNOWN
        for suffix, control in (("genes", T_TEST), ("go", WHOLE_SETS))
    ]
    lists = {n: r if r.curves.keys() & KNOWN else _why(r, KNOWN[0]) for n, r in found.items()}
    return [*verdicts, _each("known_follow_outcome", lists, follows_outcome)]


def _mutated(found: Mapping[str, "Relevance"]) -> list[Finding]:
    def modules(curves: pd.DataFrame) -> Verdict:
        ratio, p = _of(curves)["real"], _of(curves)["Fisher p"].median()
        return f"{_span(ratio, '.1f')}, median p = {p:.2g}", ratio.mean() >= 2 and p < 0.05

    def t_test(curves: pd.DataFrame) -> Verdict:
        p = _of(curves, T_TEST)["Fisher p, genes of mutated modules"]
        return f"median p = {p.median():.2g} ({_span(p, '.2g')})", p.median() > 0.05

    def permuted(curves: pd.DataFrame) -> Verdict:
        real, null, p = _of(curves)[["real", "permuted", "p"]].mean()
        return f"{null:.1f} against a true {real:.1f}, p = {p:.2g}", p < 0.05

    results = _curves(found, "mutated")
    return [_each(f"mutated_{t.__name__}", results, t) for t in (modules, t_test, permuted)]


def _chemokines(found: Mapping[str, "Relevance"]) -> list[Finding]:
    def three(result: "Relevance") -> pd.DataFrame | str:
        if "chemokine" in result.lacking:
            return _why(result, "chemokine")
        is_any = result.genes.index.isin(CHEMOKINES).any()
        return result.genes if is_any else "none of the three chemokines is in a module"

    def top_ten(genes: pd.DataFrame) -> Verdict:
        ranks = genes["rank"].reindex([*CHEMOKINES, RECEPTOR])
        return f"{(ranks <= 10).sum()} of 4, best rank {ranks.min():,.0f}", (ranks <= 10).all()

    def stable(genes: pd.DataFrame) -> Verdict:
        shares = genes["both"].reindex(CHEMOKINES)
        return _span(shares, ".1%"), (shares >= 0.2).all()

    def absent(genes: pd.DataFrame) -> Verdict:
        most = genes["both"].reindex(CHEMOKINES).max()
        return f"at most {most:.1%}", most < 0.01

    genes = {name: three(result) for name, result in found.items()}
    tests = {"cxcr3_top_ten": top_ten, "chemokines_stable": stable, "chemokines_absent": absent}
    return [*(_each(key, genes, test, any) for key, test in tests.items()), _pathway(found)]


def _pathway(found: Mapping[str, "Relevance"]) -> Finding:
    claim, pair = CLAIMS["chemokine_pathway"], dict(list(found.items())[:2])
    if why := {n: _why(r, "chemokine") for n, r in pair.items() if "chemokine" in r.lacking}:
        return claim.untestable(_listed(why))
    if len(pair) < 2 or not all(r.genes.index.isin(r.pathway).any() for r in pair.values()):
        return claim.untestable("needs two cohorts with genes of the pathway in their modules")
    first, second = (r.pathway.intersection(r.top_ranks.index) for r in pair.values())
    size, fewer = len(next(iter(pair.values())).pathway), min(len(first), len(second))
    ours = f"{len(first)} and {len(second)} of {size} genes, {len(first & second)} shared"
    return claim.judge(ours, fewer >= 0.05 * size and 3 * len(first & second) >= fewer)


def _overlap(pairs: Mapping[str, pd.DataFrame]) -> list[Finding]:
    def size(curves: pd.DataFrame) -> Verdict:
        real, fewest = _of(curves)["real"], curves["fewest modules"].min()
        among = f"top {_span(curves['top'], ',')} of as few as {fewest:,} modules"
        return f"{_span(real, '.1%')} ({among})", real.min() >= 0.2

    def hypergeometric(curves: pd.DataFrame) -> Verdict:
        log_p = curves["hypergeometric log10 p"]
        return f"log10 p = {_span(log_p, 'z.1f')}", 10 ** log_p.max() < 0.05

    def vs_genes(curves: pd.DataFrame) -> Verdict:
        return _times(curves, T_TEST, 3.5)

    def vs_permuted(curves: pd.DataFrame) -> Verdict:
        real, null, p = _of(curves)[["real", "permuted", "p"]].mean()
        return f"{real:.1%} against {null:.1%}, p = {p:.2g}", real >= 1.5 * null and p < 0.05

    def grubbs(curves: pd.DataFrame) -> Verdict:
        return f"p = {_span(curves['Grubbs p'], '.2g')}", curves["Grubbs p"].max() < 0.05

    first = dict(list(pairs.items())[:1]) or {"no pair": "needs two cohorts, or two halves of one"}
    tests = (size, hypergeometric, vs_genes, vs_permuted, grubbs)
    return [_each(f"overlap_{test.__name__}", first, test) for test in tests]
