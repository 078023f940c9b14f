from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter

import analysis_lib as al
from analysis_lib.evaluate import ClinicalScore, clinical_variables
from analysis_lib.evaluate.clinical import log_hazard_ratio
from tests.simulated_cohorts import in_batches, simulate


def cohort_of(covariates=(), **columns):
    clinical = pd.DataFrame(columns).assign(event=0)
    return al.Cohort("a", clinical[[]], clinical, covariates=covariates)


def test_only_standard_variables_and_covariates_count_if_mostly_known():
    columns = {"age": [40, 60, None], "grade": [None, None, 2], "stage": 2, "years": [1, 2, 3]}
    columns |= {"dose": [1, 2, 3], "died_of": [1, 0, 1]}
    table = clinical_variables(cohort_of(("dose", "years"), **columns))
    assert table.to_dict("list") == {("age", ""): [-10, 10, 0], ("dose", ""): [-1, 0, 1]}


def test_levels_are_centred_on_the_reference_and_an_unknown_one_is_the_mean():
    reference = cohort_of(("arm",), arm=["A"] * 3 + ["B"] * 6 + ["C"] * 3)
    table = clinical_variables(cohort_of(("arm",), arm=["a ", None]), reference)
    assert table.to_numpy().tolist() == [[0.75, -0.5, -0.25], [0, 0, 0]]


def test_categories_line_up_across_cohorts_whatever_their_order_and_case():
    cohorts = []
    for seed, (name, bad, good) in enumerate([("a", "None", "chemo"), ("b", "none", "Tamoxifen")]):
        cohort = simulate(name, seed, 200, times=False)
        agrees = np.random.default_rng(seed).random(200) < 0.85
        arm = np.where((cohort.clinical["event"] == 1) == agrees, bad, good)
        clinical = cohort.clinical.assign(arm=pd.Categorical(arm, [bad, good][:: 1 - 2 * seed]))
        cohorts.append(replace(cohort, clinical=clinical))
    named = [replace(cohort, covariates=("arm",)) for cohort in cohorts]
    with_arm, without = (
        al.benchmark({"c": ClinicalScore()}, c).pooled("c") for c in (named, cohorts)
    )
    assert without.low < 0.5 < without.high < with_arm.low and with_arm.estimate > 0.8


def test_the_hazard_ratio_is_that_of_cox_within_batches():
    clinical = in_batches(simulate("a", 0, 300)).clinical
    score = np.random.default_rng(0).normal(size=300) + 2 * (clinical["batch"] == "late")
    rows = clinical.assign(score=score)
    cox = CoxPHFitter().fit(rows, "years", "event", strata="batch")
    found = log_hazard_ratio(rows.assign(cohort="a"), rows[["age"]]).interval()
    expected = cox.params_["score"], *cox.confidence_intervals_.loc["score"]
    assert found == pytest.approx(expected, abs=1e-3)
    assert found.low < 0 < found.high < log_hazard_ratio(rows.assign(cohort="a", batch="")).value
