"""Van Vliet's step 8: areas, ranks and rank tests, and the paired intervals that it lacks."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from ..._runtime.cache import cached
from ...errors import NotApplicable
from ...evaluate.intervals import COLUMNS
from ...evaluate.measures import AUC
from ...evaluate.partial_area import partial_area
from ...evaluate.result import POOLED, Benchmark
from .design import FEATURE_TYPES

SINGLE = {kind: [kind] for kind in FEATURE_TYPES}
GROUPED = {"Genes": ["Genes"], "BC+BCC": ["BC", "BCC"], "HCC+S456": ["HCC", "S456"]}
KINDS = SINGLE | GROUPED
CONTRASTS = (("BC", "Genes"), ("BC+BCC", "HCC+S456"), ("BC", "BCC"))  # the paper's: better, than
KEYS = ["experiment", "features"]
MEAN = "Mean"


@dataclass(frozen=True, eq=False)
class Comparison:
    """The feature types compared by one measure, as the paper does it."""

    areas: pd.DataFrame  # by experiment and feature type: estimate, low, high, rank
    pairwise: pd.DataFrame  # p-values that the row's ranks are better than the column's
    grouped: pd.DataFrame

    def by_experiment(self, column: str) -> pd.DataFrame:
        """One column of ``areas``, as experiments by feature types."""
        cells = self.areas[column].dropna()
        return cells.unstack().loc[cells.index.unique(0), cells.index.unique(1)]

    def tests(self) -> pd.Series:
        """Every rank test's p-value."""
        tables = pd.concat([self.pairwise.stack(), self.grouped.stack()])
        return tables.dropna().rename_axis(["better", "than"]).rename("p")


def areas(result: Benchmark, less: str | None = None, measure: str = AUC) -> pd.DataFrame:
    """By experiment and feature type, and then as means: a measure, perhaps ``less`` another's."""
    if less is None:
        table = result.summary(measure, "design")
    else:
        kinds = [kind for kind in result.methods if kind != less]
        table = pd.concat(
            result.contrasts(k, less, measure, "design").assign(method=k) for k in kinds
        )
    names = result.predictions["design"].unique().tolist()
    order = pd.MultiIndex.from_product([names + [POOLED] * (len(names) > 1), FEATURE_TYPES])
    table = table.set_index(["design", "method"])[COLUMNS].reindex(order)
    return table.dropna(subset="estimate").rename(index={POOLED: MEAN}).rename_axis(KEYS)


def compare(result: Benchmark, min_tpr: float | None = None, seed: int = 0) -> Comparison:
    """Rank the feature types by AUC or, with ``min_tpr``, by the partial area above it."""
    table = areas(result).drop(MEAN, level="experiment", errors="ignore")
    if table.empty:
        raise NotApplicable(result.notes(AUC, "design")[0])
    if min_tpr is not None:
        scores = result.predictions[["design", "method", "label", "score", "batch"]].dropna()
        table = _partial_areas(scores, table.index, min_tpr, seed)
    # Ranks compare across experiments only if each ranks the same feature types.
    is_everywhere = table.groupby("features").transform("size") == len(table.index.unique(0))
    # Equal areas can differ in their last bits; they share the mean rank.
    ranks = table["estimate"][is_everywhere].round(12).groupby("experiment").rank(ascending=False)
    tests = (rank_tests(ranks.droplevel("experiment"), groups) for groups in (SINGLE, GROUPED))
    return Comparison(table.assign(rank=ranks), *tests)


@cached
def _partial_areas(scores: pd.DataFrame, keys: pd.Index, min_tpr: float, seed: int) -> pd.DataFrame:
    parts = map(scores.groupby(["design", "method"]).get_group, keys)
    return pd.DataFrame([partial_area(rows, min_tpr, seed) for rows in parts], keys)


def rank_tests(ranks: pd.Series, groups: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """One-sided Wilcoxon rank-sum p-values, for ranks indexed by feature type.

    A group that lacks one of its feature types is left out.
    """
    pools = {name: ranks[kinds] for name, kinds in groups.items() if set(kinds) <= set(ranks.index)}
    table = pd.DataFrame(np.nan, pd.Index(pools, name="better"), list(pools))
    for a, b in permutations(pools, 2):
        test = mannwhitneyu(pools[a], pools[b], alternative="less", method="asymptotic")
        table.loc[a, b] = np.nan_to_num(test.pvalue, nan=1.0)  # when all ranks are equal
    return table


def rank_tests_by_halving(result: Benchmark) -> pd.DataFrame:
    """The p-values of ``CONTRASTS`` that the paper would have reported with each halving."""
    rows, found = result.predictions, {}
    is_whole = rows.groupby("design")["repeat"].transform("max") == 0
    for repeat in rows["repeat"].unique():
        with suppress(NotApplicable):
            tests = compare(Benchmark(rows[is_whole | (rows["repeat"] == repeat)])).tests()
            found[repeat] = tests.reindex(CONTRASTS)
    return pd.DataFrame(found).T.dropna(axis=1, how="all").rename_axis("halving")


def differences(result: Benchmark, by: Sequence[str]) -> pd.DataFrame:
    """Those of ``CONTRASTS`` that the result allows, as paired differences in C-index."""
    tables = {
        f"{a} less {b}": result.contrasts(KINDS[a], KINDS[b], by=by)
        for a, b in CONTRASTS
        if {*KINDS[a], *KINDS[b]} <= set(result.methods)
    }
    return pd.concat(tables, names=["contrast"]).reset_index(0).replace({"design": {POOLED: MEAN}})
