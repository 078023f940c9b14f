"""Expression relative to a reference cohort, which is what lets a score cross platforms."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError
from ..modules.scores import ZScores

MIN_REFERENCE = 20
ENOUGH_GENES = 500
CLIP = 3.0
MAX_OUTSIDE = 0.2
_CHUNK = 500


def row_chunks(table: pd.DataFrame, at_least: int = 0) -> Iterator[pd.DataFrame]:
    """A few hundred samples at a time, so that no step copies a whole large cohort."""
    size = max(_CHUNK, at_least)
    return (table.iloc[start : start + size] for start in range(0, len(table), size))


@dataclass(frozen=True, eq=False)
class Reference:
    """The mean and the spread of every gene that varies in a cohort."""

    genes: pd.Index
    mean: np.ndarray
    spread: np.ndarray

    @classmethod
    def of(cls, expression: pd.DataFrame) -> "Reference":
        """Describe a cohort: samples by genes, on a log scale, NaN where unmeasured."""
        total, count = np.zeros((2, expression.shape[1]))
        low, high = np.full((2, expression.shape[1]), np.nan)
        for chunk in row_chunks(expression):
            values = chunk.to_numpy(np.float32)
            if np.isinf(values).any():
                raise InputError("Expression holds an infinite value. Set it to NaN, or log(x+1).")
            total += np.nansum(values, axis=0, dtype=float)
            count += (~np.isnan(values)).sum(axis=0)
            low, high = np.fmin(low, np.fmin.reduce(values)), np.fmax(high, np.fmax.reduce(values))
        varies = (high > low) & (count >= 3)
        genes, mean = expression.columns[varies], (total[varies] / count[varies]).astype("f4")
        squares = np.zeros(len(genes))
        for chunk in row_chunks(expression):
            squares += np.square(_deviations(chunk, genes, mean)).sum(axis=0, dtype=float)
        spread = np.sqrt(squares / (count[varies] - 1)).astype("f4")
        return cls(genes[spread > 0], mean[spread > 0], spread[spread > 0])

    def z_scores(self, expression: pd.DataFrame) -> pd.DataFrame:
        """Standard deviations from the reference, within ±3, and 0 where unmeasured.

        Each row depends on that sample alone.
        """
        z = _deviations(expression, self.genes, self.mean)
        z /= self.spread
        return pd.DataFrame(np.clip(z, -CLIP, CLIP, out=z), expression.index, self.genes)


def own_z_scores(expression: pd.DataFrame) -> pd.DataFrame:
    """The z-scores of a cohort that is its own reference."""
    return Reference.of(expression).z_scores(expression)


def standardised(expression: pd.DataFrame, reference: pd.DataFrame) -> pd.DataFrame:
    """Plain z-scores of the genes that vary in ``reference``, and 0 where unmeasured."""
    return ZScores.fit(reference).transform(expression).fillna(0)


def _deviations(expression: pd.DataFrame, genes: pd.Index, mean: np.ndarray) -> np.ndarray:
    """Differences from the genes' means, less the shift that a sample has on all genes alike."""
    values = np.subtract(expression.reindex(columns=genes).to_numpy(np.float32), mean, order="C")
    missing = ~np.isfinite(values)
    values[missing] = 0
    measured = np.maximum(len(genes) - missing.sum(axis=1), 1)
    values -= (values.sum(axis=1, dtype=float) / measured).astype(np.float32)[:, None]
    values[missing] = 0
    return values


def choose_reference(expression: pd.DataFrame, reference: pd.DataFrame | None) -> pd.DataFrame:
    """The reference that was given, or else the patients themselves if they are enough."""
    if reference is None and len(expression) < MIN_REFERENCE:
        raise InputError(
            f"Scores are relative to a reference cohort, and {len(expression)} sample(s) cannot be "
            f"their own: that takes {MIN_REFERENCE} or more. Give a reference (--reference) "
            "measured on the same platform."
        )
    if reference is not None and len(reference) < MIN_REFERENCE:
        raise InputError(
            f"The reference has {len(reference)} sample(s), too few to say what is typical. "
            f"Give one of {MIN_REFERENCE} or more from the same platform."
        )
    return expression if reference is None else reference


def check_coverage(expression: pd.DataFrame, reference: Reference, genes: pd.Index) -> pd.Series:
    """How many of a model's ``genes`` each sample has. Refuses a sample with too few.

    A model trained across platforms knows more genes than any one of them measures, so it asks for
    half of its genes or 500, whichever is fewer.
    """
    needed = max(1, min(len(genes) // 2, ENOUGH_GENES))
    usable = genes.intersection(reference.genes)
    if len(usable) < needed:
        raise InputError(
            f"Too few of the model's genes: {len(usable):,} of {len(genes):,} are measured and "
            f"vary in the reference cohort, and {needed:,} are needed. Give the whole expression "
            "table, and check that its identifiers are human genes."
        )
    # A sample that lacks most of what the reference has would look average whatever it is.
    needed = max(needed, len(usable) // 4)
    counts = expression.notna().reindex(columns=usable, fill_value=False).sum(axis=1)
    if (short := counts[counts < needed]).size:
        raise InputError(
            f"Too few of the model's genes in {len(short)} sample(s): {short.index[0]!r} has "
            f"{short.iloc[0]:,} of the {len(usable):,} that the reference measures, and {needed:,} "
            "are needed. Remove such samples, or give a reference from their own platform."
        )
    return counts


def share_outside(expression: pd.DataFrame, reference: Reference) -> pd.Series:
    """For each sample, the share of its genes that lie far outside the reference."""
    distances = (reference.z_scores(chunk).abs() for chunk in row_chunks(expression))
    return pd.concat((z >= CLIP).sum(axis=1) / (z > 0).sum(axis=1).clip(lower=1) for z in distances)


def check_platform(expression: pd.DataFrame, reference: Reference) -> None:
    """Refuse samples that, as a rule, lie far outside the reference."""
    outside = share_outside(expression, reference).median()
    if outside > MAX_OUTSIDE:
        raise InputError(
            f"The samples do not resemble the reference: {outside:.0%} of a typical sample's genes "
            f"are {CLIP:g} or more standard deviations from it. Give a reference from the same "
            "platform, normalised in the same way and on the same scale."
        )
