"""Intervals cover the truth about as often as they say, whatever the design."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines.utils import concordance_index

import analysis_lib as al
from analysis_lib.evaluate import Benchmark, Pairs, Patients
from tests.simulated_cohorts import CAUSAL, MODULES, simulate


@given(st.integers(0, 10_000))
def test_the_c_index_of_many_scores_is_that_of_lifelines_whatever_the_ties(seed):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame({"years": rng.integers(0, 6, 30), "event": np.arange(30) % 2})
    scores = rng.integers(0, 5, (30, 4))
    expected = [concordance_index(rows["years"], -score, rows["event"]) for score in scores.T]
    assert Pairs("C-index", rows).values(scores) == pytest.approx(expected)


def centroid_scores(seed, design):
    """Predictions of the nearest centroid on noise, for pairs of who trains and who is tested."""
    rng, label = np.random.default_rng(seed), np.arange(80) % 2
    x, parts = rng.normal(size=(80, 200)), []
    for repeat, train, test in design(rng):
        score = x[test] @ x[train].T @ (2 * label[train] - 1)
        parts.append(pd.DataFrame({"score": score, "sample": test, "repeat": repeat}))
    rows = pd.concat(parts).assign(method="m", cohort="c", design="", draw=0, also_trains=True)
    outcome = label[rows["sample"]]
    return Benchmark(rows.assign(group=rows["sample"], label=outcome, event=outcome))


def folds(rng):
    fold = al.evaluate.fold_numbers(np.arange(80) % 2, 10, rng)
    return [(0, np.flatnonzero(fold != n), np.flatnonzero(fold == n)) for n in range(10)]


def ten_tumours(rng):
    drawn = [
        np.r_[2 * rng.choice(40, 5, False), 2 * rng.choice(40, 5, False) + 1] for _ in range(20)
    ]
    return [(n, train, np.setdiff1d(range(80), train)) for n, train in enumerate(drawn)]


@pytest.mark.parametrize("design", [folds, ten_tumours])
def test_chance_is_covered_where_patients_score_each_other(design):
    found = [centroid_scores(seed, design).pooled("m", "AUC") for seed in range(150)]
    covered = np.mean([interval.low < 0.5 < interval.high for interval in found])
    errors = [(interval.high - interval.low) / 3.92 for interval in found]
    assert covered >= 0.9
    assert np.mean(errors) < 1.5 * np.std([interval.estimate for interval in found])


def test_only_training_on_the_tested_cohort_widens_an_interval():
    cohorts = [simulate(name, seed) for seed, name in enumerate("ab")]
    methods = {"fitted": al.RiskModel(MODULES), "fixed": al.Signature(sorted(MODULES[CAUSAL]))}
    assert not al.benchmark(methods, cohorts).predictions["also_trains"].any()
    alone = al.benchmark(methods, cohorts[0]).predictions.groupby("method")["also_trains"].mean()
    assert alone.to_dict() == {"fitted": 1, "fixed": 0}
    patients = Patients(cohorts[0])
    halved = al.benchmark(methods, patients, [patients.split(*patients.halves("a"))])
    assert halved.predictions.groupby("method")["also_trains"].mean().equals(alone)


def test_the_luck_of_a_repeat_widens_an_interval_and_cancels_in_a_contrast():
    rows = centroid_scores(0, ten_tumours).predictions.query("repeat < 4")
    lucky = rows.assign(score=rows["score"] + 400 * rows["label"] * (rows["repeat"] % 2))
    steady, varied = (Benchmark(r).pooled("m", "AUC") for r in (rows, lucky))
    assert varied.estimate - varied.low > 1.5 * (steady.estimate - steady.low)
    twins = Benchmark(pd.concat([lucky, lucky.assign(method="twin")]))
    assert twins.contrast("m", "twin", "AUC") == pytest.approx((0, 0, 0))


def test_a_shuffle_gives_each_patient_one_outcome_and_takes_the_signal_away():
    patients = Patients(simulate("a", 0))
    design = patients.draws(patients.of(), 5, 5, repeats=3)
    result = al.benchmark({"true": al.Signature(sorted(MODULES[CAUSAL]))}, patients, design)
    assert result.shuffles[0].predictions.groupby("sample")["years"].nunique().max() == 1
    shuffled = [shuffle.pooled("true").estimate for shuffle in result.shuffles]
    assert np.mean(shuffled) == pytest.approx(0.5, abs=0.03)
    assert max(shuffled) < result.pooled("true").low


def test_a_part_keeps_the_figures_that_it_would_work_out():
    cohorts = [simulate(name, seed) for seed, name in enumerate("abc")]
    result = al.benchmark({name: al.Signature(sorted(MODULES[name])) for name in MODULES}, cohorts)
    result.summary()
    part = result.where(cohort=["a", "c"], method=["set 0", "set 3"])
    pd.testing.assert_frame_equal(part.summary(), Benchmark(part.predictions).summary())
