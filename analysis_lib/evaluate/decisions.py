"""What probabilities are worth: their Brier score, and the net benefit of acting on them.

``rows`` are one cohort's predictions. A patient who was censored before the horizon counts for
nothing, and the others for more, by ``FollowUp.weights``.
"""

import numpy as np
import pandas as pd

from .follow_up import FollowUp
from .intervals import Interval

THRESHOLDS = np.arange(1, 100) / 100


def event_rate(rows: pd.DataFrame) -> float:
    """The share with an event by the horizon: one less the Kaplan-Meier curve there."""
    poor, weight = _outcomes(rows)
    return float(np.mean(weight * poor))


def brier(rows: pd.DataFrame) -> pd.Series:
    """The mean squared error of ``probability``, and that of giving everyone the cohort's rate.

    ``gain`` is the second less the first, from ``low`` to ``high`` if the weights are known.
    """
    (poor, weight), rate = _outcomes(rows), event_rate(rows)
    own, flat = (weight * (poor - chance) ** 2 for chance in (rows["probability"], rate))
    gain = Interval.of_mean(flat - own)
    rates = {"predicted": rows["probability"].mean(), "observed": rate}
    errors = {"Brier score": own.mean(), "without the score": flat.mean()}
    return pd.Series(rates | errors | {"gain": gain.estimate, "low": gain.low, "high": gain.high})


def net_benefit(rows: pd.DataFrame) -> pd.DataFrame:
    """By ``threshold``: the benefit of treating those whom the ``score`` puts at or above it.

    It is the share treated rightly, less the share treated needlessly times the threshold's odds
    (Vickers and Elkin 2006). Beside it is that of treating ``everyone``; treating nobody has 0.
    """
    poor, weight = _outcomes(rows)
    odds = (THRESHOLDS / (1 - THRESHOLDS))[:, None]
    worth = weight * np.where(poor, 1, -odds)
    treated = rows["probability"].to_numpy() >= THRESHOLDS[:, None]
    columns = {"score": (worth * treated).mean(axis=1), "everyone": worth.mean(axis=1)}
    return pd.DataFrame(columns, pd.Index(THRESHOLDS, name="threshold"))


def _outcomes(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    return (rows["label"] == 1).to_numpy(), FollowUp.of(rows).weights(rows["horizon"].iloc[0])
