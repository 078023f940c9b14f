"""How much a method's C-index depends on which tumours it was trained on."""

import numpy as np
import pandas as pd

from ...errors import NotApplicable
from ...evaluate.intervals import NO_INTERVAL, Estimate, Interval
from ...evaluate.measures import C_INDEX, measure
from ...evaluate.pooling import RandomEffects
from ...evaluate.result import Benchmark

FEWEST_DRAWS = 3


def spread_ratio(result: Benchmark, a: str, b: str) -> Interval:
    """The standard deviation of ``a``'s C-index over the repeats, over ``b``'s, pooled as logs."""
    logs = []
    for _, rows in result.predictions.groupby("cohort"):
        try:
            both = [_log_spread(rows[rows["method"] == method]) for method in (a, b)]
        except NotApplicable:
            continue
        logs.append(Estimate.combined(both, [1, -1]))
    return Interval(*np.exp(RandomEffects.of(logs).mean).tolist()) if logs else NO_INTERVAL


def _log_spread(rows: pd.DataFrame) -> Estimate:
    """With the pull of each patient and of each repeat on it, by the delta method."""
    repeats = [measure(C_INDEX, part) for _, part in rows.groupby("repeat")]
    values = np.array([repeat.value for repeat in repeats])
    if len(values) < FEWEST_DRAWS or not np.ptp(values):
        raise NotApplicable("A spread needs three training sets, which do not all score alike.")
    z = (values - values.mean()) / values.std()
    pulls = Estimate.combined(repeats, (z / len(z) / values.std()).tolist()).influence
    return Estimate(np.log(values.std()), pulls, {len(z): (z**2 - 1) / 2})
