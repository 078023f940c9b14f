import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter

import analysis_lib as al
from analysis_lib.experiments.van_vliet import hazard_ratios, refitted
from analysis_lib.predict.van_vliet import VanVliet
from tests.simulated_cohorts import CAUSAL, MODULES, in_batches, simulate


def refits(cohort, modules=MODULES):
    method = VanVliet(modules=modules).set_params(bayes__repeats=3, bayes__max_features=4)
    return method.fit_cohorts([cohort]), refitted(method, cohort)


@pytest.mark.parametrize("modules", [MODULES, None])
def test_the_real_signatures_are_the_top_of_the_classifiers_ranking(modules):
    method, chosen = refits(simulate("a", 0), modules)
    for _, row in chosen.loc["real"].iterrows():
        assert set(row.index[row]) == set(method[-1].information_.index[: row.sum()])
    sizes = chosen.sum(axis=1).unstack("patients")
    assert (sizes.nunique(axis=1) == 1).all()
    assert sizes["real"].mean() == pytest.approx(len(method.features_), abs=1)


def test_a_causal_module_survives_resampling_and_not_shuffling():
    share = refits(simulate("a", 0, patients=200))[1][CAUSAL].groupby("patients").mean()
    assert share["resampled"] > 0.95 and share["shuffled"] < 0.4


def activity(cohort):
    return al.module_activity(al.discretize(cohort.expression), MODULES)[CAUSAL]


def test_hazard_ratios_are_lifelines_and_a_silent_module_is_left_out():
    cohorts = [simulate(name, seed) for seed, name in enumerate("abc")]
    levels = {c.name: activity(c) * (c.name != "c") for c in cohorts}
    table, shuffled = hazard_ratios(cohorts, levels)
    assert table["cohort"].tolist() == ["a", "b", "pooled"]
    data = cohorts[0].clinical[["years", "event"]].assign(level=levels["a"])
    expected = CoxPHFitter().fit(data, "years", "event").summary.filter(like="exp(coef)")
    assert table.loc[0, ["estimate", "low", "high"]].tolist() == pytest.approx(
        expected.iloc[0], 1e-3
    )
    assert shuffled.max() < table["estimate"].iloc[-1]
    assert np.log(shuffled).mean() == pytest.approx(0, abs=0.1)
    assert hazard_ratios([], {})[0].empty


def test_a_batch_that_goes_with_outcome_gives_no_hazard_ratio():
    cohort = in_batches(simulate("a", 0, patients=300))
    level = pd.Series(np.random.default_rng(0).integers(2, size=300), cohort.clinical.index)
    level -= 1 * (cohort.batches == "early")
    (row,) = hazard_ratios([cohort], {"a": level})[0].itertuples()
    assert row.low < 1 < row.high
