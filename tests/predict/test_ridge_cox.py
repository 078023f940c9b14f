import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.nonparametric import nelson_aalen_estimator
from sksurv.util import Surv

import analysis_lib as al
from tests.simulated_cohorts import in_batches, simulate

COHORT = simulate("s", 0, patients=200)
X, Y = COHORT.expression.astype(float), COHORT.clinical[["years", "event"]]


def expected_events(outcome):
    times, hazard = nelson_aalen_estimator(outcome["event"] == 1, outcome["years"])
    return pd.Series(hazard[times.searchsorted(outcome["years"])], outcome.index)


@pytest.mark.parametrize("batches", [1, 3])
def test_equal_to_a_plain_solve(batches):
    batch = np.arange(len(X)) % batches
    centred = X - X.groupby(batch).transform("mean")
    z = (centred / centred.std(ddof=0)).to_numpy()
    expected = pd.concat(expected_events(part) for _, part in Y.groupby(batch))[Y.index].to_numpy()
    curvature, slope = z.T @ (expected[:, None] * z), z.T @ (Y["event"] - expected)
    fits = [np.linalg.solve(curvature + p * 240 * np.eye(240), slope) for p in (1, 8, 64)]
    found = al.RidgeCox().fit(X, Y.assign(batch=batch)).coef_ * centred.std(ddof=0)
    np.testing.assert_allclose(found, np.mean(fits, axis=0), atol=1e-4)
    assert found.abs().max() > 1e-2


@pytest.mark.parametrize("penalty", [1, 8])
def test_ranks_patients_as_a_full_ridge_cox_fit_does(penalty):
    z = ((X - X.mean()) / X.std()).to_numpy()
    full = CoxPHSurvivalAnalysis(alpha=penalty * 240)
    full.fit(z[:150], Surv.from_dataframe("event", "years", Y[:150]))
    ours = al.RidgeCox([penalty]).fit(X[:150], Y[:150]).decision_function(X[150:])
    assert stats.spearmanr(ours, full.predict(z[150:])).statistic > 0.98


def test_units_gaps_and_flat_features_do_not_matter():
    usual = al.RidgeCox().fit(X, Y).decision_function(X)
    other = (X * np.geomspace(1e-3, 1e3, 240) + 5).assign(flat=0.1, empty=np.nan)
    model = al.RidgeCox().fit(other, Y)
    np.testing.assert_allclose(model.decision_function(other), usual, atol=2e-3)
    lacking = model.decision_function(other.drop(columns=1))
    assert lacking.equals(model.decision_function(other.mask(other.eq(other[1], axis=0))))


@pytest.mark.parametrize(
    "method", [al.RidgeCox(), make_pipeline(PCA(20, random_state=0), al.RidgeCox())], ids=str
)
def test_in_a_benchmark_it_learns_nothing_from_batches(method):
    cohorts = [in_batches(simulate(name, 0, patients=200)) for name in "ab"]
    cohorts[1] = in_batches(simulate("b", 1, patients=200), seed=1)
    merged = [al.Cohort(c.name, c.expression, c.clinical.drop(columns="batch")) for c in cohorts]

    def gap(training):
        """Between the batches' mean scores, in the cohort that was learnt from."""
        fit = al.benchmark({"m": method}, training, keep_fits=True).fits["m", 0, 1]
        score = fit.decision_function(cohorts[0].expression.apply(stats.zscore))
        return np.ptp(score.groupby(cohorts[0].batches.to_numpy()).mean())

    assert gap(cohorts) < gap(merged) / 4


@pytest.mark.parametrize(
    ("model", "x", "y", "message"),
    [
        (al.RidgeCox(1.0), X, Y, "list"),
        (al.RidgeCox([0]), X, Y, "above 0"),
        (al.RidgeCox(), X, Y.assign(event=0), "differ in outcome"),
        (al.RidgeCox(), X.assign(site="a"), Y, "numbers only"),
        (al.RidgeCox(), X.assign(big=np.inf), Y, "infinite"),
    ],
)
def test_bad_input(model, x, y, message):
    with pytest.raises((al.InputError, al.NotApplicable), match=message):
        model.fit(x, y)
