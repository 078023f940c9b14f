import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter

import analysis_lib as al
from analysis_lib.evaluate import cox, cox_coefficients
from tests.simulated_cohorts import simulate

COHORT = simulate("a", 0, 120, effect=2)
RNG = np.random.default_rng(0)
ROWS = COHORT.clinical[["years", "event"]].assign(batch=RNG.choice(list("abc"), 120))
SCORES = COHORT.expression[[1, 2, 50]].astype(float).add_prefix("gene")
SCORES = SCORES.assign(skewed=np.exp(SCORES["gene1"] / 2), rare=1.0 * (RNG.random(120) < 0.1))
OTHERS = pd.DataFrame({"age": COHORT.clinical["age"], "alike": COHORT.expression[3]})
OUTCOMES = {
    "no ties": ROWS,
    "ties": ROWS.assign(years=ROWS["years"].round()),
    "one batch": ROWS.drop(columns="batch"),
    "a batch without events": ROWS.assign(event=ROWS["event"] * (ROWS["batch"] != "a")),
    "yes or no": ROWS.drop(columns="years"),
}


@pytest.mark.filterwarnings("ignore::lifelines.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("others", [None, OTHERS], ids=["alone", "adjusted"])
@pytest.mark.parametrize("rows", OUTCOMES.values(), ids=OUTCOMES)
def test_equal_to_lifelines(rows, others):
    found = np.transpose(cox_coefficients(SCORES, rows, others))
    rows = rows if "years" in rows else rows.assign(years=2 - rows["event"])
    for name, ours in zip(SCORES, found, strict=True):
        table = pd.concat([rows, SCORES[name], others], axis=1)
        options = {"strata": "batch" if "batch" in rows else None}
        options["fit_options"] = {"precision": 1e-10, "r_precision": 1e-14, "step_size": 0.5}
        fit = CoxPHFitter().fit(table, "years", "event", **options)
        assert ours == pytest.approx([fit.params_[name], fit.standard_errors_[name]], abs=2e-5)


def test_a_score_without_a_coefficient_is_nan_and_spoils_no_other():
    useless = {
        "flat": 0.1,
        "gap": SCORES["gene1"].shift(),
        "the batch": 1.0 * (ROWS["batch"] == "a"),
        "a covariate": 2 * OTHERS["age"],
        "separating": ROWS["event"],
        "perfect": -ROWS["years"].rank(),
    }
    found = np.array(cox_coefficients(SCORES.assign(**useless), ROWS, OTHERS))
    assert np.isnan(found[:, 5:]).all()
    np.testing.assert_allclose(found[:, :5], cox_coefficients(SCORES, ROWS, OTHERS))
    assert np.isnan(cox_coefficients(SCORES, ROWS.assign(event=0))).all()
    assert np.isnan(cox_coefficients(SCORES * 0, ROWS)).all()


def test_covariates_may_be_flat_repeated_or_separating():
    usual = cox_coefficients(SCORES, ROWS, OTHERS)
    found = cox_coefficients(SCORES, ROWS, OTHERS.assign(flat=1, again=OTHERS["age"]))
    np.testing.assert_allclose(found, usual, atol=1e-5)
    spared = (ROWS["event"] == 0) & (RNG.random(120) < 0.3)
    found = cox_coefficients(SCORES, ROWS, spared)
    np.testing.assert_allclose(found, cox_coefficients(SCORES[~spared], ROWS[~spared]), atol=1e-3)


def test_blocks_change_nothing(monkeypatch):
    usual = cox_coefficients(SCORES, ROWS, OTHERS)
    monkeypatch.setattr(cox, "_BLOCK", 100)
    np.testing.assert_allclose(cox_coefficients(SCORES, ROWS, OTHERS), usual)


def test_a_missing_covariate_is_refused():
    with pytest.raises(al.InputError, match="every covariate"):
        cox_coefficients(SCORES, ROWS, OTHERS.shift())
