"""Cohorts pooled by random effects, after DerSimonian and Laird."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .intervals import COLUMNS, Estimate, Interval, Z, student

POOLED, ALL = "pooled", "all"
LEAST_VARIANCE = 0.25  # as a share of what is usual for a cohort's number of events


def between_cohorts(values: ArrayLike, variances: ArrayLike) -> tuple[np.ndarray, ...]:
    """Each cohort's weight, the variance of the true effect between cohorts, and I-squared.

    Cohorts are the first axis, so that many effects are pooled at once. NaN has no weight.
    """
    values, variances = np.asarray(values, float), np.asarray(variances, float)
    known = np.isfinite(values) & (variances > 0)
    values, variances = np.where(known, values, 0), np.where(known, variances, np.inf)
    with np.errstate(invalid="ignore", divide="ignore"):
        precision, degrees = 1 / variances, known.sum(axis=0) - 1
        total = precision.sum(axis=0)
        q = (precision * (values - (precision * values).sum(axis=0) / total) ** 2).sum(axis=0)
        excess = np.where(degrees > 0, np.fmax(q - degrees, 0), 0)
        spread = np.where(excess > 0, excess / (total - (precision**2).sum(axis=0) / total), 0)
        weights = 1 / (variances + spread)
        i_squared = np.where(degrees > 0, excess / (excess + degrees), np.nan)
        return weights / weights.sum(axis=0), spread, i_squared


@dataclass(frozen=True, eq=False)
class RandomEffects:
    """The ``mean`` effect of cohorts like these, and the range of the true one in a ``new`` one."""

    mean: Interval
    new: Interval
    i_squared: float
    weights: np.ndarray

    @classmethod
    def of(cls, cohorts: Sequence[Estimate], events: ArrayLike | None = None) -> "RandomEffects":
        """Pool estimates. Give the cohorts' ``events`` for a share of pairs, such as an AUC.

        A small cohort that happens to be ordered perfectly has no variance, and would otherwise
        take all the weight.
        """
        own = np.array([cohort.variance for cohort in cohorts])
        variances = own
        if events is not None and (own > 0).any():
            counts = np.fmax(np.asarray(events, float), 1)
            usual = np.median((own * counts)[own > 0]) / counts
            variances = np.maximum(own, LEAST_VARIANCE * usual)
        weights, spread, i_squared = between_cohorts([c.value for c in cohorts], variances)
        if np.isnan(weights).any():  # no cohort has a variance to weigh it by
            weights = np.full(len(cohorts), 1 / len(cohorts))
        used = np.flatnonzero(weights).tolist()
        mean = Estimate.combined([cohorts[n] for n in used], weights[used].tolist())
        variance = mean.variance + weights[used] ** 2 @ (spread + variances - own)[used]
        reach = student(len(used) - 2) * np.sqrt(variance + spread)  # NaN for fewer than three
        pooled = Interval.around(mean.value, Z * np.sqrt(variance))
        return cls(pooled, Interval.around(mean.value, reach), float(i_squared), weights)


def meta_table(
    estimates: Mapping[str, Estimate], sizes: pd.DataFrame, floored: bool = False
) -> pd.DataFrame:
    """Each cohort's interval and weight, then each disease ``pooled`` if it has several cohorts.

    ``sizes`` is as ``Benchmark.sizes``. With several diseases, the last row pools ``all``. A pooled
    row has its number of ``cohorts``, ``i_squared``, and ``new_low`` to ``new_high`` for a new one.
    """
    sizes, rows = sizes.loc[list(estimates)], []

    def pooled(part: pd.DataFrame) -> RandomEffects:
        events = part["events"] if floored else None
        return RandomEffects.of([estimates[name] for name in part.index], events)

    def summed(disease: str, part: pd.DataFrame) -> list:
        found, counts = pooled(part), part[["patients", "events"]].sum()
        spread = len(part), found.i_squared, found.new.low, found.new.high
        return [disease, POOLED, *counts, *found.mean, np.nan, *spread]

    weights = pd.Series(pooled(sizes).weights if len(sizes) else [], sizes.index)
    for disease, part in sizes.groupby("disease", sort=False):
        for name, counts in part[["patients", "events"]].iterrows():
            rows.append([disease, name, *counts, *estimates[name].interval(), weights[name], 1])
        if len(part) > 1:
            rows.append(summed(disease, part))
    if sizes["disease"].nunique() > 1:
        rows.append(summed(ALL, sizes))
    columns = ["disease", "cohort", "patients", "events", *COLUMNS, "weight", "cohorts"]
    columns += ["i_squared", "new_low", "new_high"]
    table = pd.DataFrame([dict(zip(columns, row, strict=False)) for row in rows], columns=columns)
    return table.astype(dict.fromkeys(["patients", "events", "cohorts"], int))
