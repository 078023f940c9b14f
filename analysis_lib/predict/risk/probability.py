"""From a risk to the chance of an event, once it is known how common the event is."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtri

from ...errors import InputError
from ...evaluate.intervals import NO_INTERVAL, Interval, Z
from ...evaluate.pooling import between_cohorts

COLUMNS = ["probability", "probability_low", "probability_high"]
BELL = ndtri((np.arange(200) + 0.5) / 200)  # the risks of a typical reference


@dataclass(frozen=True)
class Calibration:
    """The ``slope`` of the log odds on a score, and its standard ``error`` in a new cohort.

    ``rate`` is the share of the training patients who had an event by the horizon.
    """

    rate: float
    slope: float
    error: float

    @classmethod
    def fit(
        cls, scores: np.ndarray, poor: np.ndarray, weights: np.ndarray, cohort: np.ndarray
    ) -> "Calibration":
        """Fit held-out scores within each cohort, and pool the slopes by random effects."""
        from sklearn.linear_model import LogisticRegression  # scoring does not wait for it

        slopes, variances = [], []
        for number in np.unique(cohort):
            rows = (cohort == number) & (weights > 0)
            x, y, w = scores[rows, None], poor[rows], weights[rows]
            if 0 < y.sum() < len(y):
                line = LogisticRegression().fit(x, y, sample_weight=w)
                chance = line.predict_proba(x)[:, 1]
                doubt = w * chance * (1 - chance)
                squares = np.square(x[:, 0] - np.average(x[:, 0], weights=doubt)) * doubt
                slopes.append(line.coef_.item())
                variances.append((squares @ w + 1) / (squares.sum() + 1) ** 2)
        rate = round(float(np.average(poor, weights=weights)), 4)
        if not slopes:
            return cls(rate, 0.0, 1.0)
        shares, between, _ = between_cohorts(slopes, variances)
        error = np.sqrt(shares**2 @ (variances + between) + between)
        # A slope below 0 is no evidence that the score works: everyone then gets the base rate.
        return cls(rate, round(max(float(shares @ slopes), 0.0), 4), round(float(error), 4))

    def per(self, unit: float) -> "Calibration":
        """For the score counted in so large a unit."""
        return Calibration(self.rate, self.slope * unit, self.error * unit)

    def per_hazard(self) -> "Calibration":
        """With the slope as a log hazard ratio, at the training patients' rate."""
        return self.per(self.rate / -np.log1p(-self.rate))

    def chances(self, risk: pd.Series, usual: ArrayLike, rate: float | Interval) -> pd.DataFrame:
        """Chances with 95% intervals, whose mean at the ``usual`` risks is the ``rate``."""
        rate = rate if isinstance(rate, Interval) else Interval(rate, rate, rate)
        if not 0 < rate.estimate < 1:
            raise InputError(
                f"The base rate is between 0 and 1, such as 0.25 for 25%; not {rate.estimate:g}."
            )
        typical = np.asarray(usual, float)

        def log_odds(slope: float) -> np.ndarray:
            level = brentq(lambda b: expit(b + slope * typical).mean() - rate.estimate, -99, 99)
            return level + slope * risk.to_numpy()

        flat, middle, steep = (log_odds(self.slope + side * Z * self.error) for side in (-1, 0, 1))
        reach = np.hypot(steep - flat, logit(rate.high) - logit(rate.low)) / 2
        return pd.DataFrame(
            expit(np.c_[middle, middle - reach, middle + reach]), risk.index, COLUMNS
        )


def weighted_rate(event: ArrayLike, weights: ArrayLike) -> Interval:
    """Wilson's 95% interval. Unequal weights count as fewer patients (Kish's effective size)."""
    weights = np.asarray(weights, float)
    if not weights.any():
        return NO_INTERVAL
    rate = float(np.average(np.asarray(event), weights=weights))
    slack = Z**2 * (weights @ weights) / weights.sum() ** 2
    reach = np.sqrt(slack * rate * (1 - rate) + slack**2 / 4)
    return Interval(rate, *((rate + slack / 2 + np.array([-reach, reach])) / (1 + slack)).tolist())
