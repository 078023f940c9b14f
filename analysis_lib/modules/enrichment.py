"""The enrichment of signatures for gene sets, and the groups that the enrichments fall into."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy

from .._runtime.arguments import check_count, check_rate
from ..errors import InputError, NotApplicable
from ..gene_sets import GeneSets
from ._kernels.hypergeometric import log_upper_tail
from .activity import Sets

_SETS_AT_ONCE = 500  # the test's working arrays are several times its result


@dataclass(frozen=True, eq=False)
class Enrichment:
    """Gene sets by lists of genes: the genes that they share, and -log10 of its p-value."""

    overlap: pd.DataFrame
    scores: pd.DataFrame
    threshold: float  # the score above which Bonferroni's correction leaves a set significant

    def enriched(self, lists: Iterable[str] | None = None) -> pd.Index:
        """The sets that are significant in at least one of the lists, by default of all."""
        scores = self.scores if lists is None else self.scores[list(lists)]
        return scores.index[(scores.to_numpy() > self.threshold).any(axis=1)]

    def closest(self) -> pd.Series:
        """What each list is about: the set that it overlaps most significantly, if any passes."""
        return self.scores.round(6).idxmax()[self.scores.max() > self.threshold]

    def top(self, name: str, count: int = 10) -> pd.DataFrame:
        """The sets that overlap one list most significantly."""
        scores = self.scores[name].sort_values(ascending=False, kind="stable").head(count)
        columns = {
            "shared genes": self.overlap[name][scores.index],
            "-log10 p": scores,
            "significant": scores > self.threshold,
        }
        return pd.DataFrame(columns)


def enrichment(
    lists: Sets, gene_sets: Sets, universe: Iterable[int | str], alpha: float = 0.05
) -> Enrichment:
    """Test each list of genes against each set, among the measured genes ``universe``.

    Bonferroni's correction is for the sets with a measured gene, so every list meets the same bar.
    """
    check_rate("alpha", alpha)
    genes = sorted(GeneSets({"universe": universe}).genes())
    sets = GeneSets(gene_sets).restrict(genes)
    if not sets:
        raise InputError("No gene set has a gene in the universe.")
    in_sets, in_lists = sets.membership(genes), GeneSets(lists).membership(genes)
    shared = (in_sets @ in_lists.T).toarray()
    marked, drawn = in_sets.sum(axis=1)[:, None], in_lists.sum(axis=1)
    scores = np.empty(shared.shape)
    for first in range(0, len(sets), _SETS_AT_ONCE):
        rows = slice(first, first + _SETS_AT_ONCE)
        log_p = log_upper_tail(shared[rows], len(genes), marked[rows], drawn)
        scores[rows] = np.abs(log_p) / np.log(10)
    labels = (pd.Index(sets, name="gene set"), list(lists))
    return Enrichment(
        pd.DataFrame(shared, *labels),
        pd.DataFrame(scores, *labels),
        float(np.log10(len(sets) / alpha)),
    )


def p_text(score: float) -> str:
    """The p-value of a score as text, even one too small for a float."""
    return f"{10**-score:.2g}" if score < 3 else f"{10 ** Decimal(-score):.0e}"


@dataclass(frozen=True, eq=False)
class Grouping:
    """A dendrogram cut into groups. ``groups`` is in the leaves' order, numbered from 1."""

    linkage: np.ndarray  # SciPy's format
    groups: pd.Series


def complete_linkage(profiles: pd.DataFrame, groups: int, cap: float = np.inf) -> Grouping:
    """Cluster the rows by Euclidean distance, into ``groups`` or as many as there are rows.

    Values count up to ``cap``, so that one huge score cannot make a group alone.
    """
    check_count("groups", groups)
    if not (isinstance(cap, Real) and cap > 0):
        raise InputError(f"cap is the highest -log10 p that counts, above 0, not {cap!r}.")
    if len(profiles) < 2:
        raise NotApplicable("Clustering needs at least two modules and two enriched gene sets.")
    # Rounded, so that the last digits of a logarithm cannot decide a tie.
    linkage = hierarchy.linkage(
        profiles.clip(upper=cap).round(6).to_numpy(), "complete", "euclidean"
    )
    order = hierarchy.leaves_list(linkage)
    cut = hierarchy.fcluster(linkage, groups, "maxclust")[order]
    return Grouping(linkage, pd.Series(pd.factorize(cut)[0] + 1, profiles.index[order]))


def median_p_values(scores: pd.DataFrame, rows: pd.Series, columns: pd.Series) -> pd.DataFrame:
    """The median p-value over all pairs in each block of ``scores``, given each side's groups."""
    p_values = 10.0 ** -scores.loc[rows.index, columns.index]
    blocks = {
        group: {g: np.median(block[names.index]) for g, names in columns.groupby(columns)}
        for group, block in p_values.groupby(rows)
    }
    return pd.DataFrame(blocks).T
