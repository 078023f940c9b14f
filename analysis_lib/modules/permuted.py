"""Modules and genes ranked under the true labels, under permuted ones, and in random halves.

Every array here has one row for each labelling: the true one, the shuffles, then pairs of halves.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import stdtr

from ..cohort import Cohort
from ..evaluate.splits import Seed, fold_numbers, shuffled_within
from ..gene_sets import GeneSets
from ._kernels.top_modules import top_modules
from .moments import Tumours
from .psage import log_chi2_tail

BATCH = 20  # labellings whose moments are held at a time
BLOCK = 2**24  # values at a time, so that a large cohort is never copied whole
NEVER = np.iinfo(np.int32).max
REAL, SHUFFLED, HALF = "real", "shuffled", "half"


class SetRanks:
    """The p-SAGE ``log_p`` of each set that has a measured gene. Ranks start at 0."""

    def __init__(self, squared_t: np.ndarray, membership: sparse.csr_array) -> None:
        self.membership = membership[np.diff(membership.indptr) > 0]
        self.sizes, self.covered = np.diff(self.membership.indptr), membership.sum(axis=0) > 0
        members = np.split(self.membership.indices, self.membership.indptr[1:-1])
        copy_of = pd.factorize(np.array([genes.tobytes() for genes in members], object))[0]
        first = np.unique(copy_of, return_index=True)[1]  # a set's copies share one tail
        distinct, sizes = self.membership[first], self.sizes[first]
        self.log_p = np.array([log_chi2_tail(distinct @ t, sizes)[copy_of] for t in squared_t])

    @cached_property
    def of_sets(self) -> np.ndarray:
        """Each set's rank."""
        return _ranks(self.log_p)

    @cached_property
    def of_genes(self) -> np.ndarray:
        """For each gene, the rank of its best set."""
        by_gene = self.membership.tocsc()
        starts = by_gene.indptr[:-1][self.covered]
        ranks = np.full((len(self.log_p), len(self.covered)), NEVER, dtype=np.int32)
        for genes, sets in zip(ranks, self.of_sets, strict=True):
            genes[self.covered] = np.minimum.reduceat(sets[by_gene.indices], starts)
        return ranks


class Pick(NamedTuple):
    """The items whose ``keys`` lie below a cut. The ``cuts`` have a column for each top N."""

    keys: np.ndarray
    cuts: np.ndarray

    def masks(self, among: np.ndarray | slice = slice(None)) -> Iterator[np.ndarray]:
        """For each top N, labellings x items: whether the item is picked."""
        keys = self.keys[:, among]
        return (keys < cut[:, None] for cut in self.cuts.T)

    def counted(self, among: np.ndarray | slice = slice(None)) -> np.ndarray:
        """How many items are picked, as labellings x top N."""
        return np.column_stack([np.count_nonzero(mask, axis=1) for mask in self.masks(among)])


def top_of(ranks: np.ndarray, top: Sequence[int]) -> Pick:
    """The same cuts in every labelling."""
    return Pick(ranks, np.array([top], ranks.dtype))


class Rankings:
    """A cohort's modules and genes, under its labels and under shuffles of them within batches.

    Each of the ``halvings`` adds two rankings, one in each half of the patients.
    """

    def __init__(
        self,
        cohort: Cohort,
        modules: Mapping[str, Iterable[int]],
        permutations: int = 200,
        seed: Seed = 0,
        halvings: int = 0,
    ) -> None:
        expression, labels = cohort.expression, cohort.labels().sort_index()
        random, batches = np.random.default_rng(seed), cohort.batches[labels.index].to_numpy()
        truth = labels.to_numpy() == 1
        poor = [truth, *(truth[shuffled_within(batches, random)] for _ in range(permutations))]
        inside, patients = [np.ones_like(truth)] * len(poor), cohort.patients[labels.index]
        for _ in range(halvings):
            side = fold_numbers(truth, 2, random, pd.factorize(patients)[0])
            poor, inside = [*poor, truth, truth], [*inside, side == 0, side == 1]
        self.labellings = pd.Index([REAL, *[SHUFFLED] * permutations, *[HALF] * 2 * halvings])
        labellings = np.array_split(np.array([inside, poor]), 1 + len(poor) // BATCH, axis=1)
        self.genes, parts = expression.columns, []
        for genes in np.array_split(self.genes.to_numpy(), 1 + expression.size // BLOCK):
            tumours = Tumours(expression[genes].loc[labels.index].to_numpy(float))
            parts.append([tumours.moments(*batch).squared_t() for batch in labellings])
        self.squared_t = np.hstack([np.concatenate(part) for part in parts])
        self._modules = modules

    @cached_property
    def modules(self) -> SetRanks:
        """Every module's rank. ``module_genes`` is quicker where only the top matters."""
        return self.rank_sets(self._modules)

    def rank_sets(self, sets: Mapping[str, Iterable[int]]) -> SetRanks:
        """Another collection, ranked under the same labellings."""
        return SetRanks(self.squared_t, GeneSets(sets).membership(self.genes))

    def module_genes(self, top: Sequence[int]) -> Pick:
        """The genes of the ``top`` modules."""
        ranker = top_modules(self._modules, self.genes)
        columns = self.genes.get_indexer(ranker.genes)
        tiers = np.full(self.squared_t.shape, len(top), np.int16)
        for start in range(0, len(tiers), BATCH):
            rows = slice(start, start + BATCH)
            tiers[rows, columns] = ranker.tiers(self.squared_t[rows].take(columns, axis=1), top)
        return top_of(tiers, range(1, len(top) + 1))

    def t_test_genes(self, other: Pick, in_modules: bool = False) -> Pick:
        """The genes with the largest t, as many as the ``other`` pick holds, less any tied last.

        They come from all genes, or only from those ``in_modules``.
        """
        keys = -self.squared_t
        if in_modules:
            keys[:, ~self.genes.isin(GeneSets(self._modules).genes())] = np.inf
        cuts = [
            np.append(np.sort(k), np.inf)[n] for k, n in zip(keys, other.counted(), strict=True)
        ]
        return Pick(keys, np.array(cuts))

    def table(self, values: np.ndarray, top: Sequence[int]) -> pd.DataFrame:
        """Labellings x ``top``, with each row named "real", "shuffled" or "half"."""
        return pd.DataFrame(values, self.labellings, list(top))


def against_permutations(table: pd.DataFrame) -> pd.DataFrame:
    """From a ``Rankings.table``, the ``real`` value at each ``top`` and its control.

    ``permuted`` is the shuffles' mean, and ``low`` to ``high`` their central 95%. ``p`` is one
    permutation p-value for the whole curve, from its mean.
    """
    values = table[table.index != HALF].to_numpy()
    means, (low, high) = values.mean(axis=1), np.quantile(values[1:], [0.025, 0.975], axis=0)
    curve = {"real": values[0], "permuted": values[1:].mean(axis=0), "low": low, "high": high}
    return pd.DataFrame({"top": table.columns, **curve, "p": np.mean(means >= means[0])})


def grubbs_p(values: np.ndarray) -> np.ndarray:
    """Grubbs' one-sided test that the first row is an outlier in each column."""
    n, spread = len(values), values.std(axis=0, ddof=1)
    g = (values[0] - values.mean(axis=0)) / np.where(spread > 0, spread, np.inf)
    room = np.maximum((n - 1) ** 2 - n * g**2, 1e-300)
    return np.minimum(n * stdtr(n - 2, -g * np.sqrt(n * (n - 2) / room)), 1)


def _ranks(keys: np.ndarray) -> np.ndarray:
    ranks = np.empty(keys.shape, dtype=np.int32)
    for row, values in zip(ranks, keys, strict=True):
        row[np.argsort(values, kind="stable")] = np.arange(len(values))
    return ranks
