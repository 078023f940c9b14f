"""Held-out patients in groups, and how many of each group had an event by the horizon.

``rows`` are one method's, from ``comparable``. Every group has the same share of each batch, so a
batch that goes with outcome cannot set the groups apart.
"""

import numpy as np
import pandas as pd

from .._runtime.inputs import labels_at
from ..predict.frozen import risk_groups
from ..predict.risk.probability import weighted_rate
from .follow_up import FollowUp
from .intervals import interval_table
from .measures import AUC, C_INDEX, TIME_DEPENDENT_AUC
from .result import Benchmark


def comparable(result: Benchmark) -> pd.DataFrame:
    """The predictions in the cohorts whose batches leave patients to be compared."""
    summary, rows = result.summary([AUC, C_INDEX]), result.predictions
    return rows[~rows["cohort"].isin(summary["cohort"][summary["estimate"].isna()])]


def auc_over_time(rows: pd.DataFrame) -> pd.DataFrame:
    """The mean time-dependent AUC at the ``years``, up to twice the horizon, that all allow."""
    rows, found = rows.dropna(subset="years"), {}
    for years in np.outer(rows["horizon"].head(1), np.arange(2, 11) / 5).ravel():
        then = rows.assign(horizon=years, label=labels_at(rows, years))
        counts = then.groupby("cohort")["label"].agg(["sum", "count"])
        if min(counts["sum"].min(), (counts["count"] - counts["sum"]).min()) >= 2:
            found[(years,)] = Benchmark(then).pooled(rows["method"].iloc[0], TIME_DEPENDENT_AUC)
    return interval_table(found, ["years"]).dropna(subset="estimate").reset_index()


def thirds(rows: pd.DataFrame) -> pd.Series:
    """Low, intermediate or high: each patient's third of the scores of their cohort and batch."""
    return risk_groups(100 * _place(rows, "score"))


def fifths(rows: pd.DataFrame) -> pd.Series:
    """1 to 5: each patient's fifth of the predicted ``probability``, over all the cohorts."""
    level, place = rows["probability"].copy(), _place(rows, "probability")
    for _, cohort in rows[_has_batches(rows)].groupby("cohort"):
        level[cohort.index] = np.quantile(cohort["probability"], place[cohort.index])
    keys = pd.DataFrame({"level": level, "place": place}).sample(frac=1, random_state=0)
    order = pd.Series(np.arange(len(rows)), keys.sort_values(["level", "place"]).index)[rows.index]
    return (pd.qcut(order, 5, labels=False) + 1).rename("fifth")


def event_rates(rows: pd.DataFrame, groups: pd.Series) -> pd.DataFrame:
    """For each group: the share with an event by the horizon, corrected for censoring.

    Beside it are its number of ``patients`` and, from probabilities, the ``predicted`` share.
    """
    weights = pd.concat(
        pd.Series(FollowUp.of(cohort).weights(cohort["horizon"].iloc[0]), cohort.index)
        for _, cohort in rows.groupby("cohort")
    )
    weighted = rows.assign(weight=weights)
    is_ordered = not pd.api.types.is_string_dtype(groups.dtype)
    members = weighted.groupby(groups.rename("group"), observed=True, sort=is_ordered)
    rates = {name: weighted_rate(part["label"] == 1, part["weight"]) for name, part in members}
    table = pd.DataFrame(rates.values(), members.size().index).assign(patients=members.size())
    return table.assign(predicted=members["probability"].mean()) if "probability" in rows else table


def _has_batches(rows: pd.DataFrame) -> pd.Series:
    return rows.groupby("cohort")["batch"].transform("nunique") > 1


def _place(rows: pd.DataFrame, column: str) -> pd.Series:
    """The share of one's cohort and batch that is lower, a tie counting as half.

    Among batches a tie is broken at random, or a batch of equal scores would fill one group.
    """
    peers = rows.sample(frac=1, random_state=0).groupby(["cohort", "batch"])[column]
    rank = peers.rank(method="first").where(_has_batches(rows), peers.rank())
    return ((rank - 0.5) / peers.transform("size"))[rows.index]
