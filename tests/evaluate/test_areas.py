import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk

from analysis_lib.errors import InputError, NotApplicable
from analysis_lib.evaluate import Benchmark, Interval
from analysis_lib.evaluate.partial_area import partial_area
from analysis_lib.predict.metrics import auc_interval


def tied_scores(seed, samples=40):
    rng = np.random.default_rng(seed)
    labels = (np.arange(samples) % 3 == 0).astype(int)
    return labels, np.round(labels + rng.normal(size=samples), seed % 3)


def rows_of(labels, scores, method="a"):
    rows = pd.DataFrame({"label": labels, "score": scores, "group": range(len(labels))})
    rows = rows.assign(sample=rows["group"], event=rows["label"])
    return rows.assign(method=method, cohort="c", batch="", design="", repeat=0, draw=0)


@given(st.integers(0, 1000))
def test_areas_equal_scikit_learn(seed):
    labels, scores = tied_scores(seed)
    assert auc_interval(labels, scores).estimate == pytest.approx(sk.roc_auc_score(labels, scores))
    curve = Benchmark(rows_of(labels, scores)).roc()
    assert sk.auc(curve["fpr"], curve["tpr"]) == pytest.approx(sk.roc_auc_score(labels, scores))

    # With the classes swapped, TPR above 0.5 is FPR below 0.5, which scikit-learn standardises.
    standardised = sk.roc_auc_score(1 - labels, -scores, max_fpr=0.5)
    expected = 0.125 + (2 * standardised - 1) * 0.375
    assert partial_area(rows_of(labels, scores)).estimate == pytest.approx(expected)


def test_paired_interval_equals_delongs_formula_over_all_pairs():
    labels, a = tied_scores(1)
    b = a + tied_scores(4)[1]
    poor, good = labels == 1, labels == 0
    wins = np.array([(np.sign(s[poor, None] - s[None, good]) + 1) / 2 for s in (a, b)])
    covariance = np.cov(wins.mean(2)) / poor.sum() + np.cov(wins.mean(1)) / good.sum()
    both = Benchmark(pd.concat([rows_of(labels, a), rows_of(labels, b, "b")]))
    for contrast, interval in [
        (np.array([1, 0]), auc_interval(labels, a)),
        (np.array([1, -1]), both.contrast("a", "b", "AUC")),
    ]:
        centre = contrast @ wins.mean((1, 2))
        reach = 1.959964 * np.sqrt(contrast @ covariance @ contrast)
        assert interval == pytest.approx((centre, centre - reach, centre + reach))


def test_intervals_cover_the_truth_about_as_often_as_they_say():
    rng, labels = np.random.default_rng(0), np.repeat([1, 0], [40, 80])
    covered = []
    for _ in range(200):
        noise = rng.normal(size=120)
        whole = auc_interval(labels, noise)
        partial = partial_area(rows_of(labels, noise))
        covered.append([whole.low < 0.5 < whole.high, partial.low < 0.125 < partial.high])
    assert np.mean(covered, axis=0) == pytest.approx([0.95, 0.95], abs=0.04)


def test_series_are_matched_by_sample():
    labels = pd.Series({"a": 1, "b": 0})
    assert auc_interval(labels, pd.Series({"censored": 9.0, "b": 0.0, "a": 1.0})).estimate == 1


def test_an_interval_reads_as_text_and_admits_too_little_data():
    assert str(Interval(0.651, 0.549, 0.75)) == "0.65 (0.55 to 0.75)"
    assert str(auc_interval([1, 0, 0], [3, 1, 2])) == "1.00 (no interval)"


@pytest.mark.parametrize(
    ("labels", "scores", "error", "message"),
    [
        ([1, 1], [0.1, 0.2], NotApplicable, "both outcomes"),
        ([1, 2], [0.1, 0.2], InputError, "1 .poor. or 0"),
        ([1, 0], [0.1, np.nan], InputError, "no score"),
        ([1, 0], [0.1], InputError, "1 samples and 2 labels"),
    ],
)
def test_what_cannot_be_judged_is_refused(labels, scores, error, message):
    with pytest.raises(error, match=message):
        auc_interval(labels, scores)
