"""The positive control: is there any prognostic signal to find? And a signal planted on purpose."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from .._runtime.cache import cached
from ..cohort import Cohort
from ..errors import NotApplicable
from ..predict.reference import own_z_scores
from .controls import check_comparable
from .follow_up import FollowUp
from .splits import Seed, permuted, shuffled_within

ALPHA, PERMUTATIONS = 0.05, 1999
_AT_ONCE = 250  # permutations


def positive_control(cohorts: Iterable[Cohort], proliferation: Iterable[int] = ()) -> pd.DataFrame:
    """By cohort: its ``events``, the ``p`` of "expression says nothing of outcome", and ``passes``.

    A cohort that does not pass cannot contradict a claim, since no method could do well in it.
    """
    rows = {}
    for cohort in cohorts:
        known = cohort.with_outcome()
        p = signal_p(known, frozenset(proliferation))
        rows[cohort.name] = int(known.clinical["event"].sum()), p, p <= ALPHA
    columns = ["events", "p", "passes"]
    return pd.DataFrame(list(rows.values()), pd.Index(rows, name="cohort"), columns)


@cached
def signal_p(cohort: Cohort, proliferation: frozenset[int]) -> float:
    """The best of three permutation tests within batches, corrected for having picked it.

    They look for many weak genes (the global test, which is ridge Cox's score test), for a few
    strong ones, and for proliferation. No setting moves the result, not even the seed.
    """
    try:
        check_comparable(cohort)
    except NotApplicable:
        return np.nan
    cohort = cohort.subset(cohort.clinical.index[~cohort.patients.duplicated()].sort_values())
    z, batch = own_z_scores(cohort.expression), cohort.batches.to_numpy()
    z -= z.groupby(batch).transform("mean")
    outcome, rng = FollowUp.of(cohort.clinical), np.random.default_rng(0)
    residuals = (outcome.event - outcome.expected_events(batch)).astype(np.float32)
    orders = [np.arange(len(z)), *(shuffled_within(batch, rng) for _ in range(PERMUTATIONS))]
    statistics = []
    for start in range(0, len(orders), _AT_ONCE):
        trends = residuals[np.array(orders[start : start + _AT_ONCE])] @ z.to_numpy(np.float32)
        proliferating = abs(trends[:, z.columns.isin(proliferation)].sum(axis=1))
        squares = np.square(trends, out=trends)
        statistics.append(np.c_[squares.sum(axis=1), squares.max(axis=1, initial=0), proliferating])
    best = pd.DataFrame(np.vstack(statistics)).rank(ascending=False, method="max").min(axis=1)
    return float((best <= best[0]).mean())


def planted(
    cohort: Cohort, genes: Iterable[int], strength: float, seed: Seed = 0, share: float = 1.0
) -> Cohort:
    """Real expression with outcomes shuffled, in which only ``genes`` then follow the outcome.

    They rise by ``strength`` of their standard deviation for each one of the martingale residual.
    With a ``share`` below 1, each tumour shows the signal in its own random part of them.
    """
    rng = np.random.default_rng(seed)
    cohort = permuted(cohort.with_outcome(), rng)
    outcome, expression = FollowUp.of(cohort.clinical), cohort.expression
    risk = outcome.event - outcome.expected_events(cohort.batches.to_numpy())
    values, is_planted = expression.to_numpy(copy=True), expression.columns.isin(list(genes))
    spread = expression.loc[:, is_planted].std().fillna(0)
    shift = strength * np.outer(risk / (risk.std() or 1), spread)
    shift *= rng.random(shift.shape) < share
    values[:, is_planted] += shift.astype(np.float32)
    return replace(cohort, expression=pd.DataFrame(values, expression.index, expression.columns))
