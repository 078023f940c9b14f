"""How well scores order patients. Each measure is a share of pairs that are ranked rightly.

Only patients of one batch make a pair, so a batch that goes with outcome earns a score nothing.
Measures of follow-up also keep within a cohort, which has its own endpoint and perhaps no times.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..errors import NotApplicable, unknown
from .follow_up import FollowUp
from .intervals import Estimate

AUC, TIME_DEPENDENT_AUC, C_INDEX = "AUC", "time-dependent AUC", "C-index"
MIN_COMPARED = 10  # patients, once batches have parted the others
_NEEDS = {
    AUC: "patients of both outcomes",
    TIME_DEPENDENT_AUC: "follow-up times, an event before the horizon, and a patient without",
    C_INDEX: "an event that some other patient outlived",
}


class Pairs:
    """The pairs of patients in ``rows`` that a measure compares, to judge any number of scores.

    The AUC compares labels at the horizon, and its variance is DeLong's. The time-dependent AUC
    weights events by the inverse of the chance of being followed that long, and takes those weights
    as known. The C-index is Harrell's. Their variance is the infinitesimal jackknife's.
    """

    def __init__(self, name: str, rows: pd.DataFrame) -> None:
        if name not in _NEEDS:
            raise unknown("measure", name, _NEEDS)
        cohorts = [] if name == AUC else ["cohort"]
        wholes, batches = _parts(rows, cohorts), _parts(rows, [*cohorts, "batch"])
        self._batches = [_Batch(name, rows, members) for members in batches]
        self._pairs = _pairs_of_each(self._batches, len(rows))
        if len(batches) > len(wholes):
            across = _pairs_of_each([_Batch(name, rows, members) for members in wholes], len(rows))
            if _too_few_within_batches(self._pairs, across, rows["event"]):
                raise NotApplicable(
                    f"No {name} can be given: the batches so part the outcomes that too few "
                    "patients can be compared within one, and a score could not be told from a "
                    "batch effect."
                )
        if not self._pairs.any():
            raise NotApplicable(f"The {name} needs {_NEEDS[name]}.")
        self._groups = pd.Index(rows.get("group", np.arange(len(rows))))
        self._scale = np.full(len(rows), 2 / self._pairs.sum())
        if name == AUC:
            label = rows["label"].to_numpy(float, na_value=np.nan)
            for peers in (label == 0, label == 1):
                count = peers.sum()
                self._scale[peers] *= np.sqrt(count / (count - 1)) if count > 1 else np.nan

    def values(self, scores: ArrayLike) -> np.ndarray:
        """The measure of each column of a table of patients by scores."""
        return _right(self._batches, np.asarray(scores, float).T).sum(axis=1) / self._pairs.sum()

    def estimate(self, score: ArrayLike, widening: ArrayLike = 1.0) -> Estimate:
        """The measure of one score, with the influence of each ``group`` on it."""
        right = _right(self._batches, np.asarray(score, float)[None])[0]
        value = right.sum() / self._pairs.sum()
        influence = (right - value * self._pairs) * self._scale * widening
        return Estimate(float(value), pd.Series(influence, self._groups))


class _Batch:
    """Some ``members`` of the rows, in the order in which they had an event or were last seen."""

    def __init__(self, name: str, rows: pd.DataFrame, members: np.ndarray) -> None:
        rows = rows if len(members) == len(rows) else rows.iloc[members]
        if name == C_INDEX:
            outcome = FollowUp.of(rows)
            event, weight = outcome.event, np.ones(len(rows))
            # An event at the time of a censoring came first.
            stage = 2 * np.unique(outcome.years, return_inverse=True)[1] + ~event
        else:
            label = rows["label"].to_numpy(float, na_value=np.nan)
            event, weight = label == 1, np.isfinite(label).astype(float)
            stage = (~event).astype(np.int64)
        if name == TIME_DEPENDENT_AUC:
            has_times = rows["years"].notna().all()
            weight *= FollowUp.of(rows).weights(rows["horizon"].iloc[0]) if has_times else 0
        order = stage.argsort()
        self.members, self._outcome = members[order], (stage[order], event[order], weight[order])

    def right(self, scores: np.ndarray) -> np.ndarray:
        from ._kernels.pairs import ordered_rightly  # scoring new patients does not wait for Numba

        return ordered_rightly(np.ascontiguousarray(scores[:, self.members]), *self._outcome)


def measure(name: str, rows: pd.DataFrame) -> Estimate:
    """A measure of rows of predictions, with the influence of each ``group`` on it."""
    return Pairs(name, rows).estimate(rows["score"])


def within_batches(rows: pd.DataFrame) -> pd.Series:
    """The scores, or with several batches each one's percentile in its own batch."""
    if rows["batch"].nunique() < 2:
        return rows["score"]
    by_batch = rows.groupby("batch")["score"]
    return (by_batch.rank() - 0.5) / by_batch.transform("size")


def roc_curve(rows: pd.DataFrame) -> pd.DataFrame:
    """``fpr`` and ``tpr`` of labelled predictions: each point, or the mean of several repeats."""
    from sklearn import metrics

    curves = [
        metrics.roc_curve(part["label"], within_batches(part))[:2]
        for _, part in rows.groupby(["design", "repeat", "draw"])
        if part["label"].nunique() == 2
    ]
    if len(curves) > 1:
        fpr = np.linspace(0, 1, 101)
        tpr = np.mean([np.interp(fpr, *curve) for curve in curves], axis=0)
        curves = [(np.r_[0, fpr], np.r_[0, tpr])]
    return pd.DataFrame(np.transpose(curves[0]) if curves else None, columns=["fpr", "tpr"])


def _parts(rows: pd.DataFrame, columns: list[str]) -> list[np.ndarray]:
    """The positions of the rows that agree in those of the columns that there are."""
    part = np.zeros(len(rows), int)
    for column in rows.columns.intersection(columns):
        part = part * (len(rows) + 1) + pd.factorize(rows[column])[0] + 1
    return [np.flatnonzero(part == number) for number in np.unique(part)]


def _right(batches: list[_Batch], scores: np.ndarray) -> np.ndarray:
    right = np.zeros(scores.shape)
    for batch in batches:
        right[:, batch.members] = batch.right(scores)
    return right


def _pairs_of_each(batches: list[_Batch], patients: int) -> np.ndarray:
    return 2 * _right(batches, np.zeros((1, patients)))[0]  # a tie is half right


def _too_few_within_batches(within: np.ndarray, across: np.ndarray, event: pd.Series) -> bool:
    with_event = event.to_numpy() == 1
    compared, possible = (int(np.count_nonzero(pairs)) for pairs in (within, across))
    events, all_events = (int(np.count_nonzero(pairs[with_event])) for pairs in (within, across))
    return compared < min(MIN_COMPARED, possible) or events < min(3, all_events)
