"""Thousands of Cox regressions at once, each of one score beside the same covariates."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse

from .._runtime.parallel import map_threads
from ..errors import InputError
from .follow_up import FollowUp

MAX_STEPS, TOLERANCE = 50, 1e-5
LARGEST_ERROR = 5  # for a standard deviation of the score; a coefficient past it has diverged
# Too slight to move a sound fit. A covariate that repeats another, or separates outcomes, needs it.
_PENALTY = 1e-4
_BLOCK = 200_000  # values at a time


def cox_coefficients(
    scores: ArrayLike, rows: pd.DataFrame, covariates: ArrayLike | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The log hazard ratio of each column of ``scores``, and its standard error.

    ``rows`` has ``event``, and perhaps ``years`` and ``batch``, for the same patients in the same
    order. Batches are strata, and ties are Efron's. Both figures are NaN for a score that has a
    gap, is flat, repeats the ``covariates`` or has no finite coefficient.
    """
    values = np.asarray(scores, float)
    others = np.empty((len(rows), 0)) if covariates is None else np.asarray(covariates, float)
    values, others = np.c_[values], np.c_[others]
    if not len(values) == len(others) == len(rows) or not np.isfinite(others).all():
        raise InputError("Cox regression needs scores and every covariate for each patient.")
    found = np.full((2, values.shape[1]), np.nan)
    outcome = FollowUp.of(rows)
    if not outcome.event.any():
        return found[0], found[1]
    batch = pd.factorize(rows.reindex(columns=["batch"])["batch"], use_na_sentinel=False)[0]
    strata = [_Stratum.of(outcome, own) for own in pd.Series(batch).groupby(batch).indices.values()]
    strata = [stratum for stratum in strata if stratum.event.any()]
    usable = np.flatnonzero(np.isfinite(values).all(axis=0) & (values != values[0]).any(axis=0))
    values, others = values.T[usable], others.T[np.ptp(others, axis=0) > 0]
    count = 1 + values.size * (1 + len(others)) // _BLOCK
    fit = partial(_fit, strata, _standard(others))
    parts = map_threads(fit, np.array_split(_standard(values), count))
    found[:, usable] = np.hstack(parts) / values.std(axis=1)
    return found[0], found[1]


@dataclass(frozen=True, eq=False)
class _Stratum:
    """Its ``patients``, latest first, so that a running sum is a sum over those at risk.

    Each event's row of ``efron`` mixes the running sums before and after the events tied with it.
    """

    patients: np.ndarray
    event: np.ndarray
    efron: sparse.csr_array

    @classmethod
    def of(cls, outcome: FollowUp, members: np.ndarray) -> "_Stratum":
        patients = members[np.lexsort([outcome.event[members], -outcome.years[members]])]
        at = np.flatnonzero(outcome.event[patients])
        times = -outcome.years[patients[at]]
        first, last = at[times.searchsorted(times)], at[times.searchsorted(times, "right") - 1]
        gone = (at - first) / (last - first + 1)
        shares = np.r_[1 - gone, gone * (first > 0)]
        where = np.tile(np.arange(len(at)), 2), np.r_[last, np.maximum(first - 1, 0)]
        efron = sparse.csr_array((shares, where), (len(at), len(patients)))
        return cls(patients, outcome.event[patients], efron)

    def terms(self, x: np.ndarray, beta: np.ndarray) -> tuple[np.ndarray, ...]:
        """The log likelihood, its slope and its curvature; ``x`` is fits by terms by patients."""
        log_risk = (beta[:, None] @ x)[:, 0]
        log_risk -= log_risk.max(axis=1, keepdims=True)
        risk = np.exp(log_risk)
        total = self._at_risk(risk)
        means = self._at_risk(risk[:, None] * x) / total[:, None]
        expected = risk * (self.efron.T @ (1 / total.T))[::-1].cumsum(axis=0)[::-1].T
        likelihood = log_risk @ self.event - np.log(total).sum(axis=1)
        slope = (x @ (self.event - expected)[..., None])[..., 0]
        return likelihood, slope, (x * expected[:, None]) @ x.mT - means @ means.mT

    def _at_risk(self, values: np.ndarray) -> np.ndarray:
        running = values.reshape(-1, values.shape[-1]).cumsum(axis=1)
        return (self.efron @ running.T).T.reshape(*values.shape[:-1], -1)


def _fit(strata: list[_Stratum], others: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Newton's method, with a step halved if it lowers the likelihood."""
    shared = np.broadcast_to(others, (len(scores), *others.shape))
    x = np.concatenate([scores[:, None], shared], axis=1)
    parts = [x.take(stratum.patients, axis=2) for stratum in strata]
    penalty = np.r_[_PENALTY**2, np.full(len(others), _PENALTY)]
    beta, step = np.zeros((2, *x.shape[:2]))
    best, error = np.full(len(x), -np.inf), np.full(len(x), np.nan)
    open_ = np.arange(len(x))
    for _ in range(MAX_STEPS):
        if not open_.size:
            break
        trial = beta[open_] + step[open_]
        with np.errstate(all="ignore"):
            each = [s.terms(part[open_], trial) for s, part in zip(strata, parts, strict=True)]
            likelihood, slope, curvature = (np.sum(t, axis=0) for t in zip(*each, strict=True))
            likelihood -= trial**2 @ penalty / 2
            rose = (likelihood > best[open_] - 1e-9) & np.isfinite(curvature).all(axis=(1, 2))
        step[open_[~rose]] /= 2
        moved, covariance = open_[rose], np.linalg.inv(curvature[rose] + np.diag(penalty))
        beta[moved], best[moved] = trial[rose], likelihood[rose]
        step[moved] = (covariance @ (slope - penalty * trial)[rose, :, None])[..., 0]
        error[moved] = np.sqrt(abs(covariance[:, 0, 0]))
        open_ = open_[abs(step[open_]).max(axis=1) > TOLERANCE]
    error[open_] = np.inf
    return np.where(error < LARGEST_ERROR, [(beta + step)[:, 0], error], np.nan)


def _standard(rows: np.ndarray) -> np.ndarray:
    return (rows - rows.mean(axis=1, keepdims=True)) / rows.std(axis=1, keepdims=True)
