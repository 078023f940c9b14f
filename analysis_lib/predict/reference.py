"""Expression relative to a reference cohort, which is what lets a score cross platforms."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ..errors import InputError
from ..modules.scores import ZScores

MIN_REFERENCE = 20
ENOUGH_GENES = 500
CLIP = 3.0
# The share of the reference's genes that patients may lack before it is cut to theirs.
MAX_GAPS = 0.1
_CHUNK = 500


def row_chunks(table: pd.DataFrame, at_least: int = 0) -> Iterator[pd.DataFrame]:
    """A few hundred samples at a time, so that no step copies a whole large cohort."""
    size = max(_CHUNK, at_least)
    return (table.iloc[start : start + size] for start in range(0, len(table), size))


@dataclass(frozen=True, eq=False)
class Reference:
    """The mean and the spread of every gene that varies in a cohort.

    With ``unit``, each gene's plain standard deviation, a sample's shift is taken out of z-scores
    and not of logarithms. Then nothing changes if a gene is moved or stretched in all samples
    alike. Only a shift beyond ``brightest``, which the cohort itself never has, means other units.
    ``count`` is how many samples measure each gene, and infinite if that is not known.
    """

    genes: pd.Index
    mean: np.ndarray
    spread: np.ndarray
    unit: np.ndarray | None = None
    brightest: float = np.inf
    count: np.ndarray = field(default_factory=lambda: np.array(np.inf))

    @classmethod
    def of(cls, expression: pd.DataFrame, unit_free: bool = False) -> "Reference":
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
        found = cls(genes, mean, np.ones_like(mean))

        def spread_of(deviations: Callable[[pd.DataFrame], np.ndarray]) -> np.ndarray:
            parts = (np.square(deviations(c)).sum(0, dtype=float) for c in row_chunks(expression))
            return np.sqrt(sum(parts) / (count[varies] - 1)).astype("f4")

        if unit_free:
            unit = spread_of(lambda chunk: found.differences(chunk)[0])
            shifts = (
                _shift(d / unit, gaps) for d, gaps in map(found.differences, row_chunks(expression))
            )
            found = replace(
                found, unit=unit, brightest=1.5 * float(max(abs(s).max() for s in shifts))
            )
        spread = spread_of(found._deviations)
        kept = spread > 0
        units = None if found.unit is None else found.unit[kept]
        return cls(
            genes[kept], mean[kept], spread[kept], units, found.brightest, count[varies][kept]
        )

    @property
    def plain_spread(self) -> pd.Series:
        """Each gene's standard deviation, in the cohort's own units."""
        return pd.Series(self.spread if self.unit is None else self.unit, self.genes)

    @property
    def is_z_scored(self) -> bool:
        """Whether all genes were given one spread: else the wide have 1.5 to 5 times the narrow."""
        return self.plain_spread.quantile(0.9) / self.plain_spread.quantile(0.1) < 1.2

    def z_scores(self, expression: pd.DataFrame) -> pd.DataFrame:
        """Standard deviations from the reference, within ±3, and 0 where unmeasured.

        Each row depends on that sample alone.
        """
        z = self._deviations(expression)
        z /= self.spread
        return pd.DataFrame(np.clip(z, -CLIP, CLIP, out=z), expression.index, self.genes)

    def differences(self, expression: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """Differences from the genes' means, 0 where unmeasured; and where that is."""
        values = expression.reindex(columns=self.genes).to_numpy(np.float32)
        values = np.subtract(values, self.mean, order="C")
        missing = ~np.isfinite(values)
        values[missing] = 0
        return values, missing

    def _deviations(self, expression: pd.DataFrame) -> np.ndarray:
        """The differences, less the shift that a sample has on all genes alike."""
        values, missing = self.differences(expression)
        if self.unit is not None:
            is_rescaled = abs(_shift(values / self.unit, missing)) > self.brightest
            values -= _shift(values, missing) * is_rescaled
            values[missing] = 0
            values /= self.unit
        values -= _shift(values, missing)
        values[missing] = 0
        return values


def own_z_scores(expression: pd.DataFrame) -> pd.DataFrame:
    """The z-scores of a cohort that is its own reference."""
    return Reference.of(expression).z_scores(expression)


def standardised(expression: pd.DataFrame, reference: pd.DataFrame) -> pd.DataFrame:
    """Plain z-scores of the genes that vary in ``reference``, and 0 where unmeasured."""
    return ZScores.fit(reference).transform(expression).fillna(0)


def _shift(values: np.ndarray, missing: np.ndarray) -> np.ndarray:
    """A column with each row's mean over its measured genes."""
    measured = np.maximum(values.shape[1] - missing.sum(axis=1), 1)
    return (values.sum(axis=1, dtype=float) / measured).astype(np.float32)[:, None]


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


def on_shared_genes(expression: pd.DataFrame, reference: pd.DataFrame) -> pd.DataFrame:
    """The reference, cut to the patients' genes if they lack many: or all would look average."""
    shared = reference.columns.isin(expression.columns)
    return reference.loc[:, shared] if 0 < shared.mean() < 1 - MAX_GAPS else reference


def check_coverage(
    expression: pd.DataFrame, reference: Reference, genes: pd.Index, enough: int = ENOUGH_GENES
) -> pd.Series:
    """How many of a model's ``genes`` each sample has. Refuses a sample with too few.

    A model trained across platforms knows more genes than any one of them measures, so it asks for
    half of its genes or ``enough``, whichever is fewer.
    """
    needed = max(1, min(len(genes) // 2, enough))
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
