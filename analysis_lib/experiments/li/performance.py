"""Li's measures of a classifier: how it ranks patients, and how it calls them at a threshold."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..._runtime.cache import cached
from ...errors import NotApplicable
from ...evaluate.measures import AUC, C_INDEX, within_batches
from ...evaluate.result import POOLED, Benchmark
from ...predict.overlap import corner_threshold
from .keys import GAIN, GENES, ON_TEST, RATES

KEYS = ["cohort", "design", "method"]


def rates(rows: pd.DataFrame, called_poor: ArrayLike) -> pd.Series:
    """The accuracy, sensitivity and specificity of calls on labelled predictions.

    Each batch weighs the same in both classes, so that calling a batch earns nothing.
    """
    label = rows["label"].astype(int)
    weights = (label - label.groupby(rows["batch"]).transform("mean")).abs()
    is_right = np.asarray(called_poor) == label.to_numpy()
    right, total = (np.bincount(label, weights * counted, 2) for counted in (is_right, 1))
    specificity, sensitivity = right / np.where(total > 0, total, np.nan)
    accuracy = label.mean() * sensitivity + (1 - label.mean()) * specificity
    return pd.Series([accuracy, sensitivity, specificity], RATES)


@cached
def performance_table(result: Benchmark) -> pd.DataFrame:
    """A row for each cohort, design, method and ``measure``, with its mean as ``estimate``.

    The C-index, its ``GAIN`` on single genes and the AUC have a 95% interval from ``low`` to
    ``high``. For a rate, these are its range over the training sets. The rates ``ON_TEST`` use the
    paper's threshold, read from the test ROC curve. A test that can give no AUC has no rows.
    """
    by = KEYS[:2]
    ranked = result.summary([C_INDEX, AUC], by).query(f"design != {POOLED!r}")
    has_auc = ranked[ranked["measure"] == AUC].dropna(subset="estimate")[KEYS]
    if has_auc.empty:
        raise NotApplicable(" ".join(result.notes(AUC, by)))
    gains = [
        result.contrasts(method, GENES, C_INDEX, by).assign(method=method, measure=GAIN)
        for method in result.methods
        if GENES in result.methods and method != GENES
    ]
    labelled = result.predictions.dropna(subset="label").query("draw == 0").merge(has_auc)
    repeats = labelled.groupby([*KEYS, "repeat"], sort=False)
    values = pd.DataFrame([_rates(rows) for _, rows in repeats], repeats.size().index)
    by_test = values.rename_axis(columns="measure").stack().groupby([*KEYS, "measure"], sort=False)
    called = by_test.agg(estimate="mean", low="min", high="max").reset_index()
    sizes = repeats.size().groupby(KEYS, sort=False).agg(labelled="first", repeats="size")
    table = sizes.reset_index().merge(pd.concat([ranked, *gains, called]), on=KEYS)
    return table.dropna(subset="estimate")


def _rates(rows: pd.DataFrame) -> dict[str, float]:
    scores = within_batches(rows)
    flattered = rates(rows, scores >= corner_threshold(rows["label"], scores))
    found = dict(zip(ON_TEST, flattered, strict=True))
    if "threshold" in rows and rows["threshold"].notna().all():
        found |= rates(rows, rows["score"] >= rows["threshold"]).to_dict()
    return found
