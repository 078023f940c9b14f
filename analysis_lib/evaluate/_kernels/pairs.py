"""Which pairs of patients a score orders rightly, in n log n steps."""

import numpy as np
from numba import njit


@njit(cache=True, nogil=True)
def ordered_rightly(
    scores: np.ndarray, stage: np.ndarray, event: np.ndarray, weight: np.ndarray
) -> np.ndarray:
    """For each row of scores and each patient, the weight of their pairs that it orders rightly.

    Patients come in the order of ``stage``. A pair is an ``event`` and anyone of a later stage,
    who should score lower. A tie counts as half.
    """
    right, size = np.zeros(scores.shape), scores.shape[1]
    everyone, forwards = np.ones(size, np.bool_), np.arange(size)
    backwards = forwards[::-1].copy()
    for row in range(len(scores)):
        rank = np.searchsorted(np.sort(scores[row]), scores[row])
        _add_lower(right[row], backwards, stage, rank, weight, event, everyone)
        _add_lower(right[row], forwards, stage, size - 1 - rank, weight, everyone, event)
    return right * weight


@njit(cache=True, nogil=True)
def _add_lower(
    totals: np.ndarray,
    order: np.ndarray,
    stage: np.ndarray,
    rank: np.ndarray,
    weight: np.ndarray,
    asks: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Give each who ``asks`` the weight of lower rank in the stages so far, by a Fenwick tree."""
    below, tied, entered = np.zeros(len(order) + 1), np.zeros(len(order)), 0
    for patient in order:
        while stage[order[entered]] != stage[patient]:
            other, entered = order[entered], entered + 1
            if counts[other]:
                tied[rank[other]] += weight[other]
                node = rank[other] + 1
                while node < len(below):
                    below[node] += weight[other]
                    node += node & -node
        if asks[patient]:
            totals[patient] += tied[rank[patient]] / 2
            node = rank[patient]
            while node > 0:
                totals[patient] += below[node]
                node -= node & -node
