"""Confidence intervals: one at a time, as a table, and as text."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

LEVEL = 0.95
Z = ndtri(0.5 + LEVEL / 2)  # standard errors from an estimate to either end


class Interval(NamedTuple):
    """An estimate and its confidence interval. The ends are NaN when there is too little data."""

    estimate: float
    low: float
    high: float

    @classmethod
    def around(cls, estimate: float, reach: float) -> "Interval":
        """The interval that reaches as far on either side."""
        return cls(float(estimate), float(estimate - reach), float(estimate + reach))

    @classmethod
    def of_mean(cls, values: ArrayLike) -> "Interval":
        """Student's interval for the mean of independent values. NaN is left out."""
        known = pd.Series(np.asarray(values, float)).dropna()
        return cls.around(known.mean(), student(len(known) - 1) * known.sem())

    @classmethod
    def percentile(cls, estimate: float, draws: ArrayLike) -> "Interval":
        """The interval that holds the central 95% of bootstrap ``draws``."""
        low, high = np.quantile(np.asarray(draws, float), [0.5 - LEVEL / 2, 0.5 + LEVEL / 2])
        return cls(float(estimate), float(low), float(high))

    def as_share(self) -> "Interval":
        """The interval cut to 0-1."""
        return Interval(*np.clip(self, 0, 1).tolist())

    def __format__(self, spec: str) -> str:
        estimate = format(self.estimate, spec := spec or "z.2f")
        # An end that is just below zero keeps its sign, or the interval would seem to exclude it.
        low, high = (format(round(end, 9) + 0.0, spec.replace("z", "")) for end in self[1:])
        return (
            f"{estimate} (no interval)" if np.isnan(self.low) else f"{estimate} ({low} to {high})"
        )

    def __str__(self) -> str:
        return format(self)


NO_INTERVAL = Interval(np.nan, np.nan, np.nan)
COLUMNS = list(Interval._fields)


@dataclass(frozen=True, eq=False)
class Estimate:
    """A figure, with all that is needed for the interval of any mean or difference of such figures.

    ``influence`` is each patient's pull on the ``value``, and a patient's pulls add up. ``draws``
    has, for each source of luck within it (a random method, or repeated splits), how far each of
    its draws lay from their mean.
    """

    value: float
    influence: pd.Series
    draws: Mapping[Hashable, np.ndarray] = field(default_factory=dict)

    @classmethod
    def combined(
        cls, parts: Sequence["Estimate"], weights: Iterable[float] | None = None
    ) -> "Estimate":
        """The weighted sum of estimates, by default their mean."""
        if len(parts) == 1 and weights is None:
            return parts[0]
        terms = list(zip(weights or [1 / len(parts)] * len(parts), parts, strict=True))
        draws: dict[Hashable, np.ndarray] = {}
        for weight, part in terms:
            draws |= {name: draws.get(name, 0) + weight * d for name, d in part.draws.items()}
        pulls = np.concatenate([weight * part.influence.to_numpy() for weight, part in terms])
        patient, names = pd.factorize(np.concatenate([part.influence.index for part in parts]))
        influence = pd.Series(np.bincount(patient, pulls, len(names)), names)
        return cls(sum(weight * part.value for weight, part in terms), influence, draws)

    @classmethod
    def of_draws(cls, luck: Hashable, draws: Sequence["Estimate"]) -> "Estimate":
        """The mean over draws. Estimates that name the same ``luck`` were drawn together."""
        if len(draws) == 1:
            return draws[0]
        mean = cls.combined(draws)
        spread = np.array([draw.value - mean.value for draw in draws])
        return cls(mean.value, mean.influence, {**mean.draws, luck: spread})

    @cached_property
    def variance(self) -> float:
        """From patients and from luck. The share of a few draws is widened to Student's reach."""
        patient = pd.factorize(self.influence.index)[0]
        variance = np.square(np.bincount(patient, self.influence.to_numpy())).sum()
        for spread in self.draws.values():
            variance += spread.var(ddof=1) / len(spread) * (student(len(spread) - 1) / Z) ** 2
        return float(variance)

    def interval(self) -> Interval:
        """The 95% interval."""
        return Interval.around(self.value, Z * np.sqrt(self.variance))


def student(degrees: int) -> float:
    """Standard errors from an estimate to either end, if they rest on so few degrees of freedom."""
    return float(stdtrit(degrees, 0.5 + LEVEL / 2))


def interval_table(rows: Mapping[tuple, Interval], names: Sequence[str]) -> pd.DataFrame:
    """Intervals as the columns ``estimate``, ``low`` and ``high``, by keys of these ``names``."""
    index = pd.MultiIndex.from_tuples(list(rows), names=names)
    return pd.DataFrame(list(rows.values()), index, COLUMNS)


def interval_of(row: pd.Series) -> Interval:
    """One row of an ``interval_table``."""
    return Interval(*row[COLUMNS].astype(float))


def interval_texts(table: pd.DataFrame, spec: str = "") -> pd.Series:
    """Each row of an ``interval_table`` as text, such as "0.65 (0.55 to 0.75)"."""
    rows = table[COLUMNS].to_numpy(float)
    return pd.Series([format(Interval(*row), spec) for row in rows], table.index)


def interval_grid(
    table: pd.DataFrame, rows: str = "cohort", columns: str = "measure", spec: str = ""
) -> pd.DataFrame:
    """A tidy table's intervals as text, laid out in the order in which they come."""
    grid = table.assign(text=interval_texts(table, spec)).pivot(
        index=rows, columns=columns, values="text"
    )
    return (
        grid.loc[table[rows].unique(), table[columns].unique()].fillna("").rename_axis(columns=None)
    )
