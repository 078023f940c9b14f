import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.meta_analysis import combine_effects

from analysis_lib import plots
from analysis_lib.evaluate import Estimate, Interval, RandomEffects, between_cohorts, meta_table


def estimates(values, errors):
    return [
        Estimate(v, pd.Series([e], [n]))
        for n, (v, e) in enumerate(zip(values, errors, strict=True))
    ]


@given(st.integers(0, 10_000), st.integers(3, 12))
def test_it_is_dersimonian_and_lairds(seed, count):
    rng = np.random.default_rng(seed)
    errors = rng.uniform(0.05, 0.3, count)
    values = rng.normal(0.2, errors) + rng.normal(0, 0.4, count)
    found, outside = (
        RandomEffects.of(estimates(values, errors)),
        combine_effects(values, errors**2, "dl"),
    )
    # statsmodels lets the variance between cohorts fall below zero.
    mean, error = (
        (outside.mean_effect_re, outside.sd_eff_w_re)
        if outside.tau2 > 0
        else (outside.mean_effect_fe, outside.sd_eff_w_fe)
    )
    assert found.mean == pytest.approx((mean, *stats.norm.interval(0.95, mean, error)))
    assert found.i_squared == pytest.approx(max(outside.i2, 0))
    spread = np.sqrt(error**2 + max(outside.tau2, 0))
    assert found.new[1:] == pytest.approx(stats.t.interval(0.95, count - 2, mean, spread))


def test_many_effects_are_pooled_as_each_alone_and_a_gap_has_no_weight():
    rng = np.random.default_rng(0)
    values, variances = rng.normal(size=(5, 3)), rng.uniform(0.05, 0.3, (5, 3))
    values[0, 1] = np.nan
    weights, spread, _ = between_cohorts(values, variances)
    alone = between_cohorts(values[1:, 1], variances[1:, 1])
    assert weights[:, 1] == pytest.approx([0, *alone[0]]) and spread[1] == pytest.approx(alone[1])


def test_a_tiny_cohort_that_is_ordered_perfectly_does_not_take_over():
    cohorts = estimates([0.6, 0.62, 0.58, 1.0], [0.03, 0.03, 0.03, 1e-9])
    found = RandomEffects.of(cohorts, events=[100, 100, 100, 2])
    assert found.weights.argmin() == 3 and found.mean.estimate < 0.7


def test_one_cohort_is_its_own_mean_and_says_nothing_of_a_new_one():
    (cohort,) = estimates([0.6], [0.03])
    found = RandomEffects.of([cohort], events=[10])
    assert found.mean == pytest.approx(cohort.interval())
    assert np.isnan(found.new.low) and np.isnan(found.i_squared)


def test_the_table_and_its_figure_pool_each_disease_and_then_all():
    each = dict(zip("abcd", estimates([0.6, 0.7, 0.65, 0.5], [0.02] * 4), strict=True))
    sizes = pd.DataFrame({"disease": list("xxxy"), "patients": 50, "events": 20}, list(each))
    table = meta_table(each, sizes)
    assert table[["disease", "cohort", "patients"]].to_numpy().tolist()[3:] == [
        ["x", "pooled", 150],
        ["y", "d", 50],
        ["all", "pooled", 200],
    ]
    assert table["estimate"].iloc[[3, 5]].tolist() == pytest.approx([0.65, 0.6125])
    figure = plots.pooled_forest(table, "C-index", 0.5)
    printed = {text.get_text() for axes in figure.axes for text in axes.texts}
    assert {"0.70 (0.66 to 0.74)", "25.0%", "I² 84%", "200"} <= printed


def test_an_end_just_below_zero_keeps_its_sign():
    assert f"{Interval(-0.001, -0.002, 1e-17):+z.2f}" == "+0.00 (-0.00 to +0.00)"
