from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from scipy.linalg import block_diag
from sklearn.base import clone
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import analysis_lib as al
from analysis_lib.evaluate.follow_up import FollowUp
from analysis_lib.predict.reference import Reference
from analysis_lib.predict.risk.ridge import Design, ridge_step
from analysis_lib.predict.risk.search import Search, stratified_residuals
from analysis_lib.predict.risk.weights import Features
from tests.simulated_cohorts import CAUSAL, MODULES, in_batches, simulate


@pytest.fixture(scope="module")
def training():
    return [simulate(name, seed, measured=0.7) for seed, name in enumerate("abc")]


@pytest.fixture(scope="module")
def model(training):
    return al.RiskModel(MODULES).fit_cohorts(training)


@pytest.fixture(scope="module")
def new():
    return simulate("new", 9, patients=600, measured=0.7)


def test_ridge_step_equals_the_closed_form():
    rng = np.random.default_rng(0)
    blocks = [rng.normal(size=shape).astype("f4") for shape in [(30, 50), (20, 70)]]
    columns = [rng.permutation(80)[: block.shape[1]] for block in blocks]
    x = block_diag(*blocks) @ np.eye(80)[np.concatenate(columns)]
    residuals, expected = rng.normal(size=(50, 3)), rng.random((50, 3))
    found = ridge_step(Design(blocks, columns, 80), residuals, expected, np.array([5, 50, 500]))
    for w, r, e, penalty in zip(found.T, residuals.T, expected.T, [5, 50, 500], strict=True):
        exact = np.linalg.solve(x.T @ (e[:, None] * x) + penalty * np.eye(80), x.T @ r)
        assert np.linalg.norm(w - exact) < 0.01 * np.linalg.norm(exact)


def test_one_step_is_close_to_stratified_cox_for_modest_effects():
    rng = np.random.default_rng(0)
    x, cohort = rng.normal(size=(1500, 2)).astype("f4"), np.arange(1500) % 2
    years = rng.exponential(np.exp(cohort - x @ [0.3, -0.2]))
    outcome = FollowUp(np.minimum(years, 1), years < 1)
    table = pd.DataFrame(x).assign(years=outcome.years, event=outcome.event, cohort=cohort)
    cox = CoxPHFitter().fit(table.rename(columns=str), "years", "event", strata="cohort").params_
    residuals, expected = stratified_residuals(outcome, cohort, np.arange(1500))[..., None]
    step = ridge_step(Design([x], [np.arange(2)], 2), residuals, expected, np.array([1e-3]))
    assert np.allclose(step.ravel(), cox, atol=0.03)


def test_planted_module_is_found_on_a_new_platform_and_named(model, new):
    risk = model.decision_function(new.expression)
    assert roc_auc_score(new.labels(), risk[new.labels().index]) > 0.75
    shares = model.contributions(new.expression)
    assert shares.std().idxmax() == CAUSAL
    assert np.allclose(shares.sum(axis=1), model.decision_function(new.expression))


def test_risk_is_the_standardised_sum_of_weighted_features(training, new):
    model = al.RiskModel(MODULES, basis="both").fit_cohorts(training)
    score, x = model.score_, new.expression.astype(float)
    deviations = ((x - x.mean()) / x.std()).apply(lambda row: row - row.mean(), axis=1)
    damping = pd.concat([c.expression.std().rank(pct=True) for c in training], axis=1).mean(axis=1)
    z = ((deviations / deviations.std()).clip(-3, 3) * damping.round(3)).dropna(axis=1)
    sums = pd.DataFrame({name: z.filter(g).sum(axis=1) for name, g in score.modules.items()})
    total = z @ score.gene_weights[z.columns] + sums / sums.std(ddof=0) @ score.module_weights
    expected = (total - total.mean()) / total.std(ddof=0)
    assert np.allclose(model.decision_function(new.expression), expected, atol=1e-3)


def test_a_module_with_two_measured_genes_is_silent(new):
    genes = new.expression.columns
    sets, damping = al.GeneSets({"m": [*genes[:2], 9001, 9002]}), pd.Series(1.0, genes)
    features = Features(new.expression, Reference.of(new.expression), sets, damping)
    assert not features.cohort_modules.any()


def test_probabilities_match_the_rate_of_events(model, new):
    outcome = FollowUp.of(new.clinical)
    observed = np.average(outcome.until(5).event, weights=outcome.weights(5))
    assert model.predict_proba(new.expression)[:, 1].mean() == pytest.approx(observed, abs=0.08)


@pytest.mark.parametrize("basis", ["genes", "modules"])
def test_moving_or_stretching_any_gene_changes_no_risk(training, new, basis):
    model = al.RiskModel(MODULES, basis=basis).fit_cohorts(training)
    rng, x = np.random.default_rng(0), new.expression
    risk, against = model.decision_function(x), model.decision_function(x.head(40), x.tail(500))
    stretched = x * rng.uniform(0.1, 10, x.shape[1]) + rng.normal(0, 5, x.shape[1])
    for y in (stretched, (x - x.mean()) / x.std()):
        assert np.allclose(model.decision_function(y), risk, atol=1e-4)
        assert np.allclose(model.decision_function(y.head(40), y.tail(500)), against, atol=1e-4)


def test_a_samples_brightness_hardly_matters(model, new):
    x, risk = new.expression, model.decision_function(new.expression)
    uneven = x + np.random.default_rng(0).normal(size=(len(x), 1))
    assert model.decision_function(uneven).corr(risk) > 0.99
    assert model.decision_function(x + 10, x).corr(risk) > 0.99
    assert abs(model.decision_function(x + 10, x).mean()) < 0.02


def test_a_lone_training_cohort_scores_the_same_once_z_scored(training):
    fitted, x = al.RiskModel(MODULES).fit_cohorts(training[:1]), training[0].expression
    z = (x - x.mean()) / x.std()
    assert np.allclose(fitted.decision_function(z), fitted.decision_function(x), atol=1e-4)


def test_groups_give_the_same_model_as_cohorts(model, training):
    x = pd.concat([cohort.expression for cohort in training])
    y = pd.concat([cohort.clinical for cohort in training])
    pooled = clone(model).fit(x, y, groups=x.index.str[0])
    assert np.allclose(pooled.candidates_, model.candidates_, atol=2e-3)
    assert np.allclose(pooled.score_.gene_weights, model.score_.gene_weights, atol=1e-4)


def test_same_weights_on_one_core_or_two(training, monkeypatch):
    fits = []
    for jobs in "12":
        monkeypatch.setenv("COMPENDIUM_JOBS", jobs)
        fits.append(al.RiskModel(MODULES).fit_cohorts(training).parameters())
    assert fits[0] == fits[1]


def test_works_in_scikit_learn_on_yes_or_no_with_small_folds():
    cohort = simulate("a", 0, times=False, effect=2)
    pipeline = make_pipeline(al.RiskModel(MODULES))
    scores = cross_val_score(pipeline, cohort.expression, cohort.labels(), cv=6, scoring="roc_auc")
    assert scores.mean() > 0.75


def test_gaps_and_constant_genes_give_finite_scores(training):
    x = training[0].expression.mask(
        np.random.default_rng(0).random(training[0].expression.shape) < 0.1
    )
    x.iloc[:, 0], x.iloc[:, 1] = 7.0, np.nan
    fitted = al.RiskModel(MODULES).fit(x, training[0].clinical)
    assert np.isfinite(fitted.decision_function(x)).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"basis": "gene"}, "Did you mean 'genes'"),
        ({"penalties": [0]}, "above 0"),
        ({"horizon": -1}, "horizon"),
        ({"folds": 1}, "folds"),
        ({"modules": {"foreign": [9001]}}, "Entrez"),
    ],
)
def test_bad_parameters_are_refused(training, options, message):
    with pytest.raises(al.InputError, match=message):
        al.RiskModel(MODULES).set_params(**options).fit_cohorts(training)


def test_one_class_is_refused(training):
    with pytest.raises(al.NotApplicable, match="there are 0"):
        al.RiskModel(MODULES).fit(training[0].expression, np.zeros(90))


def test_a_lone_training_cohort_stays_the_reference_once_saved(training, tmp_path):
    fitted, x = al.RiskModel(MODULES, horizon=3).fit_cohorts(training[:1]), training[0].expression
    fitted.save(tmp_path / "m.json")
    loaded = al.RiskModel.load(tmp_path / "m.json")
    assert loaded.horizon == 3
    assert loaded.decision_function(x.head(2)).equals(fitted.decision_function(x.head(2), x))
    assert np.array_equal(loaded.predict_proba(x), fitted.predict_proba(x))


@pytest.mark.parametrize("count", [1, 3])
def test_inner_splits_keep_patients_together(training, count):
    who = [np.arange(90) % 60 + 30 * number for number in range(count)]
    pairs = zip(training, who, strict=False)
    cohorts = [replace(c, clinical=c.clinical.assign(patient=ids)) for c, ids in pairs]
    splits, patient = Search(cohorts, MODULES, 5, 5, 0).splits, np.concatenate(who)
    assert len(splits) == (5 if count == 1 else 3)
    assert all(set(patient[train]).isdisjoint(patient[test]) for train, test in splits)


def test_a_batch_that_goes_with_outcome_is_not_learnt():
    cohort = in_batches(simulate("a", 0, 300))
    unaware = replace(cohort, clinical=cohort.clinical.drop(columns="batch"))
    aware, fooled = (al.RiskModel(MODULES).fit_cohorts([c]) for c in (cohort, unaware))
    assert aware.candidates_.max() < 0.58 < 0.65 < fooled.candidates_.max()
    batch, x = cohort.batches == "late", cohort.expression
    assert roc_auc_score(batch, fooled.decision_function(x)) > 0.99
    assert np.ptp(aware.predict_proba(x)[:, 1]) < np.ptp(fooled.predict_proba(x)[:, 1]) / 2


def test_after_a_scaler_it_is_right_or_refused(bundled):
    duke = bundled.cohorts["duke"].with_outcome()
    x, sets = duke.expression, bundled.gene_sets.select(list(bundled.gene_sets)[:50])
    for output in ("default", "pandas"):
        scaler = StandardScaler().set_output(transform=output)
        with pytest.raises(al.InputError, match="set_output"):
            make_pipeline(scaler, al.RiskModel(sets)).fit(x, duke.clinical)
    named = x.rename(columns=str)
    scaled = pd.DataFrame(StandardScaler().fit_transform(x), x.index, x.columns)
    piped = make_pipeline(scaler, al.RiskModel(sets)).fit(named, duke.clinical)
    plain = al.RiskModel(sets).fit(scaled, duke.clinical)
    assert np.allclose(piped.decision_function(named), plain.decision_function(scaled), atol=1e-4)
