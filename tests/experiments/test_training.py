from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib import evaluate
from analysis_lib.experiments import added_value, training
from tests.evaluate.test_splits import with_repeats
from tests.simulated_cohorts import MODULES, in_batches, simulate, study_of

METHODS = ["risk", "van-vliet", "li"]


@pytest.fixture(scope="module")
def cohorts():
    return [simulate(name, seed, 120, effect=1.6) for seed, name in enumerate("abc")]


def validated(method, *cohorts):
    patients = evaluate.Patients(cohorts)
    estimator, design = training.method_of(method, study_of(*cohorts), 5, 0), patients.held_out()
    design = design if method == "risk" else training.from_first_cohort(patients, design)
    return estimator, patients, al.benchmark({"m": estimator}, patients, design, keep_fits=True)


def overall(table, measure):
    return evaluate.interval_of(table[table["measure"] == measure].iloc[-1])


@pytest.mark.parametrize("method", METHODS)
def test_a_held_out_cohort_changes_nothing_that_is_fitted(cohorts, method):
    ours, changed = (
        [(fit.parameters(), fit.modules_) for _, fit in sorted(result.fits.items())]
        for *_, result in (
            validated(method, a, *cohorts[1:]) for a in (cohorts[0], simulate("a", 77))
        )
    )
    assert ours[0] == changed[0]
    assert ours[1] != changed[1]


@pytest.mark.parametrize("across", [False, True])
@pytest.mark.parametrize("by", ["id", "array"])
def test_no_repeat_of_a_tested_patient_helps_to_find_modules(by, across):
    def find(seen, arrays):
        seen.append({name.removesuffix("x") for name in arrays.index})
        return MODULES

    patients = evaluate.Patients(with_repeats(by, across)[: 1 + across])
    for split in training.from_first_cohort(patients, patients.held_out()):
        seen = []
        al.benchmark(
            {"m": al.OverlapClassifier(partial(find, seen), n_splits=1)}, patients, [split]
        )
        assert seen[0].isdisjoint(name.removesuffix("x") for _, name in split.test)


def test_the_papers_methods_learn_from_the_first_cohort_only(cohorts):
    learnt = [training.trained(*validated(m, *cohorts)).about["trained_on"] for m in METHODS]
    assert [[cohort["cohort"] for cohort in each] for each in learnt] == [[*"abc"], ["a"], ["a"]]


@pytest.mark.parametrize("times", [True, False])
def test_one_cohort_finds_a_signal_and_gives_chance_without_one(times):
    cohort = simulate("a", 0, 300, times=times)
    real, null = (
        validated("risk", c)[2].pooled("m", "AUC") for c in (cohort, evaluate.permuted(cohort))
    )
    assert real.low > 0.65
    assert null.low < 0.5 < null.high


@pytest.mark.parametrize("method", METHODS)
def test_a_batch_that_goes_with_shuffled_outcomes_gives_chance_in_every_figure(method):
    cohorts = [in_batches(simulate(name, seed, 300)) for seed, name in enumerate("ab")]
    estimator, patients, result = validated(method, *cohorts)
    about, rows = training.trained(estimator, patients, result).about, result.predictions
    assert all(abs(row["estimate"] - 0.5) < 0.1 for row in about["validation"])
    assert np.ptp([row["estimate"] for row in about["event_rates"]]) < 0.12
    assert evaluate.survival_curves(rows, evaluate.thirds(rows)).p_value > 0.01
    ratio = overall(added_value.hazard_ratios(rows, patients), added_value.ALONE)
    assert ratio.low < 1 < ratio.high


def test_groups_share_each_batch_even_if_scores_follow_it_and_tie():
    rng, batch = np.random.default_rng(0), np.repeat(["x", "y"], 150)
    score = np.where(rng.random(300) < 0.8, 0.5, np.where(batch == "x", 0.1, 0.9))
    rows = pd.DataFrame({"cohort": "a", "batch": batch, "score": score, "probability": score})
    assert (pd.crosstab(evaluate.thirds(rows), batch) == 50).all(axis=None)
    assert pd.crosstab(evaluate.fifths(rows), batch).stack().between(24, 36).all()


def test_a_small_cohort_is_named_and_left_out(cohorts):
    tiny = simulate("tiny", 0, patients=12)
    diseases, too_small = training.by_disease(study_of(cohorts[0], tiny), horizon=4)
    assert (list(diseases["unspecified"].cohorts), list(too_small)) == (["a"], ["tiny"])
    assert training.first_cohort(diseases["unspecified"]).horizon == 4
    with pytest.raises(al.NotApplicable, match="tiny has 12 patients"):
        training.by_disease(study_of(tiny))


def test_a_score_adds_to_age_but_not_to_a_covariate_that_it_restates(cohorts):
    _, patients, result = validated("risk", *cohorts)
    rows = result.predictions
    assert overall(added_value.hazard_ratios(rows, patients), added_value.ADJUSTED).low > 1.5
    marker = rows.set_index("sample")["score"]
    knowing = [
        replace(c, clinical=c.clinical.assign(ki=marker), covariates=("ki",)) for c in cohorts
    ]
    noisy = rows.assign(score=rows["score"] + np.random.default_rng(0).normal(size=len(rows)))
    table = added_value.hazard_ratios(noisy, evaluate.Patients(knowing))
    adjusted = overall(table, added_value.ADJUSTED)
    assert adjusted.low < 1 < adjusted.high < overall(table, added_value.ALONE).low


def test_calibration_follows_the_diagonal_and_the_auc_over_time_meets_the_summary(cohorts):
    result = validated("risk", *cohorts)[2]
    rows = evaluate.comparable(result)
    rates = evaluate.event_rates(rows, rows["cohort"])["estimate"]
    chances = (
        result.fits["m", 0, n].calibration_.chances(part["score"], part["score"], rates[name])
        for (n, name), part in rows.groupby(["split", "cohort"])
    )
    rows = rows.join(pd.concat(chances))
    fifths = evaluate.event_rates(rows, evaluate.fifths(rows))
    assert np.allclose(fifths["predicted"], fifths["estimate"], atol=0.12)
    at_horizon = evaluate.auc_over_time(rows).set_index("years").loc[5]
    assert evaluate.interval_of(at_horizon) == result.pooled("m", evaluate.TIME_DEPENDENT_AUC)
