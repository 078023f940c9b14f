"""The field's ways to turn a set's genes into one number for each sample.

``values`` are genes by samples, NaN where unmeasured, ``members`` is sets by genes, and scores are
sets by samples.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import linalg, sparse

from ..errors import InputError
from .discretize import numeric_values

SSGSEA_WEIGHT = 0.25


@dataclass(frozen=True, eq=False)
class ZScores:
    """The mean and the spread of each column that varies in a reference."""

    columns: pd.Index
    mean: np.ndarray
    spread: np.ndarray

    @classmethod
    def fit(cls, reference: pd.DataFrame) -> "ZScores":
        """Describe a table with samples in rows."""
        values = _finite(reference).astype(np.float32, copy=False)
        varies = np.fmax.reduce(values) > np.fmin.reduce(values)
        values = values[:, varies]
        return cls(reference.columns[varies], np.nanmean(values, 0), np.nanstd(values, 0, ddof=1))

    def transform(self, table: pd.DataFrame) -> pd.DataFrame:
        """The z-scores of any samples, NaN where unmeasured."""
        z = table.reindex(columns=self.columns).to_numpy(np.float32) - self.mean
        z /= self.spread
        z[np.isinf(z)] = np.nan
        return pd.DataFrame(z, table.index, self.columns)


def ranks(expression: pd.DataFrame) -> pd.DataFrame:
    """Each sample's measured genes, ranked from 1 for the lowest. Ties share their mean rank."""
    ranked = np.full(expression.shape, np.nan, np.float32)
    for values, row in zip(np.ascontiguousarray(_finite(expression)), ranked, strict=True):
        # SciPy's and pandas' ranks sort stably, which takes five times as long.
        order = values.argsort()[: np.count_nonzero(values == values)]
        ends = np.flatnonzero(np.diff(values[order], append=np.inf)) + 1
        tied = np.diff(ends, prepend=0)
        row[order] = np.repeat(ends - (tied - 1) / 2, tied)
    return pd.DataFrame(ranked, expression.index, expression.columns)


def measured(values: np.ndarray, members: sparse.csr_array) -> np.ndarray:
    """How many of each set's genes each sample has; one column if the samples agree."""
    known = ~np.isnan(values)
    return members @ (known[:, :1] if known.all() else known).astype(np.float32)


def weighted_sum(values: np.ndarray, weights: sparse.csr_array) -> np.ndarray:
    """The sum over each set's measured genes."""
    return weights @ np.where(np.isnan(values), 0, values)


def mean(values: np.ndarray, members: sparse.csr_array) -> np.ndarray:
    """The mean of each set's measured genes."""
    return weighted_sum(values, members) / measured(values, members)


def singscore(ranked: np.ndarray, members: sparse.csr_array) -> np.ndarray:
    """Foroutan 2018: the mean rank, from -0.5 if it is the least possible to 0.5."""
    size, genes = measured(ranked, members), np.count_nonzero(ranked > 0, axis=0)
    return (mean(ranked, members) - (size + 1) / 2) / (genes - size) - 0.5


def ssgsea(ranked: np.ndarray, members: sparse.csr_array) -> np.ndarray:
    """Barbie 2009: the area under the running sum, in which a gene of rank r takes part r times."""
    size, genes = measured(ranked, members), np.count_nonzero(ranked > 0, axis=0)
    rank = np.fmax(ranked, 0, dtype=float)
    weight = rank**SSGSEA_WEIGHT
    inside = (members @ (weight * rank)) / (members @ weight)
    outside = (genes * (genes + 1) / 2 - members @ rank) / (genes - size)
    return inside - outside


def plage_weights(z: np.ndarray, members: sparse.csr_array) -> sparse.csr_array:
    """Tomfohr 2005: each set's first singular vector, signed to rise with the set's mean."""
    weights = members.astype(np.float32)
    for start, end in zip(members.indptr, members.indptr[1:], strict=False):
        if end > start:
            block = z[members.indices[start:end]]
            is_wide = block.shape[0] <= block.shape[1]
            square = block @ block.T if is_wide else block.T @ block
            top = [len(square) - 1] * 2
            vector = linalg.eigh(square, subset_by_index=top, check_finite=False)[1][:, 0]
            vector = vector if is_wide else block @ vector
            weights.data[start:end] = vector / np.copysign(linalg.norm(vector), vector.sum())
    return weights


def corg_weights(z: np.ndarray, members: sparse.csr_array, outcome: np.ndarray) -> sparse.csr_array:
    """Lee 2008: add a set's genes, best first, while their sum separates the outcomes better.

    Separation is the correlation with ``outcome``, which for labels orders as the t statistic does.
    "Best" is in the direction of the set's mean t statistic.
    """
    z, outcome = z - z.mean(axis=1, keepdims=True), outcome - outcome.mean()
    outcome = (outcome / linalg.norm(outcome)).astype(np.float32)

    def correlation(rows: np.ndarray) -> np.ndarray:
        return rows @ outcome / np.sqrt(np.einsum("ij,ij->i", rows, rows)).clip(1e-9)

    r, sizes = correlation(z), np.diff(members.indptr)
    side = np.where(members @ (r / np.sqrt((1 - r**2).clip(1e-9))) < 0, -1, 1)
    owner = np.repeat(np.arange(len(sizes)), sizes)
    queue = members.indices[np.lexsort((-side[owner] * r[members.indices], owner))]
    taken, best = np.zeros_like(sizes), np.full(len(sizes), -np.inf)
    sums, growing = np.zeros((len(sizes), z.shape[1]), np.float32), np.flatnonzero(sizes)
    while growing.size:
        sums[growing] += z[queue[members.indptr[growing] + taken[growing]]]
        reached = side[growing] * correlation(sums[growing])
        better = growing[reached > best[growing]]
        best[growing] = reached
        taken[better] += 1
        growing = better[taken[better] < sizes[better]]
    kept = np.arange(len(queue)) - members.indptr[owner] < taken[owner]
    weights = 1 / np.sqrt(taken[owner[kept]], dtype=np.float32)
    return sparse.csr_array((weights, (owner[kept], queue[kept])), members.shape)


def _finite(table: pd.DataFrame) -> np.ndarray:
    values = numeric_values(table, "expression values")
    if np.isinf(values).any():
        raise InputError("Expression holds an infinite value. Set it to NaN, or log(x+1).")
    return values
