import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines import KaplanMeierFitter, NelsonAalenFitter
from lifelines.utils import concordance_index
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from analysis_lib import InputError, NotApplicable
from analysis_lib._runtime.inputs import labels_at
from analysis_lib.evaluate import AUC, C_INDEX, TIME_DEPENDENT_AUC, FollowUp, event_rates, measure
from analysis_lib.evaluate.intervals import Estimate

seeds = st.integers(0, 10_000)


def sample(seed, n=120, decimals=0):
    rng = np.random.default_rng(seed)
    risk = rng.normal(size=n)
    until_event, followed = rng.exponential(6 * np.exp(-risk)), rng.uniform(0, 14, n)
    years = np.minimum(until_event, followed).round(decimals)
    return FollowUp(years, until_event < followed), risk.round(decimals)


def rows_of(outcome, risk, horizon=5):
    rows = pd.DataFrame({"years": outcome.years, "event": 1.0 * outcome.event, "score": risk})
    return rows.assign(label=labels_at(rows, horizon), horizon=horizon, cohort="a")


@given(seeds)
def test_c_index_equals_lifelines_with_ties(seed):
    outcome, risk = sample(seed, n=600)
    expected = concordance_index(outcome.years, -risk, outcome.event)
    assert measure(C_INDEX, rows_of(outcome, risk)).value == pytest.approx(expected)


@given(seeds, st.sampled_from([C_INDEX, TIME_DEPENDENT_AUC]))
def test_follow_up_is_compared_only_within_a_cohort(seed, name):
    first, second = rows_of(*sample(seed)), rows_of(*sample(seed + 1)).assign(cohort="b")
    rows = pd.concat([first, second.assign(score=second["score"] + 100)], ignore_index=True)
    as_batches = pd.concat([first, second], ignore_index=True).rename(columns={"cohort": "batch"})
    assert measure(name, rows).interval() == pytest.approx(measure(name, as_batches).interval())
    labelled = rows.dropna(subset="label")
    pooled = roc_auc_score(labelled["label"], labelled["score"])
    assert measure(AUC, rows).value == pytest.approx(pooled)


@given(seeds)
def test_expected_events_are_the_nelson_aalen_hazard(seed):
    outcome, _ = sample(seed)
    fit = NelsonAalenFitter(nelson_aalen_smoothing=False).fit(outcome.years, outcome.event)
    assert np.allclose(outcome.expected_events(), fit.cumulative_hazard_at_times(outcome.years))


@given(seeds)
def test_weighted_event_rate_is_kaplan_meier(seed):
    outcome, _ = sample(seed)
    rows = rows_of(outcome, 0)
    rate = event_rates(rows, rows["cohort"]).iloc[0]
    survival = KaplanMeierFitter().fit(outcome.years, outcome.event).predict(4.5)
    assert rate.estimate == pytest.approx(1 - survival)


def test_event_rate_without_censoring_has_wilsons_interval():
    expected = binomtest(7, 30).proportion_ci(method="wilson")
    rows = rows_of(FollowUp(np.where(np.arange(30) < 7, 1, 9), np.arange(30) < 7), 0)
    assert event_rates(rows, rows["cohort"]).iloc[0].tolist() == pytest.approx(
        [7 / 30, *expected, 30]
    )


@given(seeds)
def test_time_dependent_auc_is_an_auc_under_lifelines_censoring_weights(seed):
    outcome, risk = sample(seed, decimals=9)
    followed = KaplanMeierFitter().fit(outcome.years, ~outcome.event)
    weights = 1 / followed.predict(np.minimum(outcome.years, 5)).to_numpy()
    poor = outcome.event & (outcome.years < 5)
    known = poor | (outcome.years >= 5)
    expected = roc_auc_score(poor[known], risk[known], sample_weight=weights[known])
    assert measure(TIME_DEPENDENT_AUC, rows_of(outcome, risk)).value == pytest.approx(expected)


def test_yes_or_no_outcomes_make_the_c_index_the_auc():
    rows = rows_of(*sample(0)).drop(columns="years")
    expected = measure(AUC, rows.assign(label=rows["event"])).interval()
    assert measure(C_INDEX, rows).interval() == pytest.approx(expected, abs=2e-3)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "paired"), [(C_INDEX, 0), (TIME_DEPENDENT_AUC, 0), (C_INDEX, 1)])
def test_intervals_cover_the_truth_about_95_times_in_100(name, paired):
    found = []
    for outcome, risk in (sample(seed, 200, 9) for seed in range(400)):
        parts = [measure(name, rows_of(outcome, scores)) for scores in (risk, np.sign(risk))]
        found.append(Estimate.combined(parts, [1, -paired]).interval())
    estimate, low, high = np.transpose(found)
    assert 0.91 < np.mean((low < estimate.mean()) & (estimate.mean() < high)) < 0.985


def test_refusals():
    outcome, risk = sample(0)
    with pytest.raises(NotApplicable, match="needs an event"):
        measure(C_INDEX, rows_of(outcome, risk).assign(event=0))
    with pytest.raises(NotApplicable, match="before the horizon"):
        measure(TIME_DEPENDENT_AUC, rows_of(outcome, risk, 100))
    with pytest.raises(InputError, match="'event'"):
        FollowUp.of(pd.DataFrame({"event": [0, 2]}))
    with pytest.raises(InputError, match="'years'"):
        FollowUp.of(pd.DataFrame({"event": [0, 1], "years": [1, -1]}))
