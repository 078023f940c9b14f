from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines.utils import concordance_index
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sksurv.ensemble import ComponentwiseGradientBoostingSurvivalAnalysis, RandomSurvivalForest
from sksurv.linear_model import CoxPHSurvivalAnalysis, IPCRidge
from sksurv.metrics import as_concordance_index_ipcw_scorer
from sksurv.svm import FastSurvivalSVM, NaiveSurvivalSVM
from statsmodels.stats.meta_analysis import combine_effects

import analysis_lib as al
from analysis_lib.evaluate import Benchmark, Patients, Split
from tests.simulated_cohorts import CAUSAL, MODULES, simulate

TRUE = al.Signature(sorted(MODULES[CAUSAL]))


class HomeMadeCox:
    def fit(self, X, y):
        self.model = CoxPHSurvivalAnalysis(alpha=100).fit(X, y)

    def predict(self, X):
        return self.model.predict(X)


class HomeMadeClassifier:
    def fit(self, X, y):
        self.difference = X[y == 1].mean() - X[y == 0].mean()

    def decision_function(self, X):
        return X @ self.difference


def by_event(X, y):
    return f_classif(X, y["event"])


OUTSIDE = {
    "home-made, of follow-up": HomeMadeCox(),
    "home-made, of labels": HomeMadeClassifier(),
    "a time, in a wrapper": as_concordance_index_ipcw_scorer(IPCRidge(1000)),
    "survival, tagged as a classifier": make_pipeline(PCA(12), NaiveSurvivalSVM(random_state=0)),
    "logarithms of times": ComponentwiseGradientBoostingSurvivalAnalysis(loss="ipcwls"),
    "selection": make_pipeline(SelectKBest(by_event), CoxPHSurvivalAnalysis(alpha=1)),
    "logistic": LogisticRegression(C=0.01),
    "probabilities only": GaussianNB(),
    "regressor": Ridge(1000),
    "Cox pipeline": make_pipeline(PCA(12, random_state=0), CoxPHSurvivalAnalysis(alpha=1)),
    "forest": RandomSurvivalForest(20, random_state=0),
    "predicts a time": make_pipeline(PCA(12), FastSurvivalSVM(rank_ratio=0, random_state=0)),
    "search": GridSearchCV(LogisticRegression(), {"C": [0.01, 1]}, cv=2),
}


@pytest.fixture(scope="module")
def cohorts():
    return [simulate("a", 1), simulate("b", 2, measured=0.8), simulate("c", 3, times=False)]


@pytest.fixture(scope="module")
def result(cohorts):
    return al.benchmark({"logistic": OUTSIDE["logistic"], "true": TRUE}, cohorts)


class Spy(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.seen_ = X
        return self

    def decision_function(self, X):
        return X.iloc[:, 0]


class Failing(Spy):
    def fit(self, X, y):
        if "a0" not in X.index:
            raise al.NotApplicable("It needs a0.")
        return self


@pytest.mark.parametrize("name", OUTSIDE)
def test_any_estimator_finds_a_planted_signal(cohorts, name):
    assert al.benchmark({name: OUTSIDE[name]}, cohorts).pooled(name).low > 0.55


def test_the_loop_equals_a_plain_one(cohorts, result):
    a, b, c = cohorts
    z = {k.name: (k.expression - k.expression.mean()) / k.expression.std() for k in cohorts}
    labels = pd.concat([b.labels(), c.labels()])
    train = pd.concat([z["b"], z["c"]]).sort_index(axis=1).fillna(0).loc[labels.index]
    expected = LogisticRegression(C=0.01).fit(train, labels).decision_function(z[a.name])
    found = result.where(method="logistic", cohort="a").predictions["score"]
    assert np.allclose(found, expected, atol=2e-3)


def test_the_summary_equals_outside_libraries(result):
    summary = result.summary().set_index(["method", "cohort", "measure"])["estimate"]
    rows = result.where(method="true", cohort="a").predictions
    labelled = rows.dropna(subset="label")
    c_index = concordance_index(rows["years"], -rows["score"], rows["event"])
    assert summary["true", "a", "C-index"] == pytest.approx(c_index)
    assert summary["true", "a", "AUC"] == pytest.approx(
        roc_auc_score(labelled["label"], labelled["score"])
    )
    each = result.summary("C-index").query("method == 'true' and cohort != 'pooled'")
    errors = (each["high"] - each["low"]).to_numpy() / 3.919928
    outside = combine_effects(each["estimate"].to_numpy(), errors**2, "dl")
    weights = 1 / (outside.var_eff + max(outside.tau2, 0))
    expected = np.average(each["estimate"], weights=weights)
    assert summary["true", "pooled", "C-index"] == pytest.approx(expected)
    assert summary["true", "c", "C-index"] == pytest.approx(summary["true", "c", "AUC"])
    assert np.isnan(summary["true", "c", "time-dependent AUC"])
    assert [note[:30] for note in result.notes()] == ["c: The time-dependent AUC need"]


@pytest.mark.parametrize("measure", ["AUC", "time-dependent AUC", "C-index"])
def test_a_paired_interval_is_as_wide_as_the_bootstrap_s(result, measure):
    rows, rng = result.where(cohort="a").predictions, np.random.default_rng(0)
    pairs = np.arange(len(rows)).reshape(2, -1)
    resampled = (rows.iloc[pairs[:, rng.integers(90, size=90)].ravel()] for _ in range(120))
    draws = [Benchmark(r).contrast("true", "logistic", measure).estimate for r in resampled]
    found = Benchmark(rows).contrast("true", "logistic", measure)
    assert found.high - found.low == pytest.approx(3.92 * np.std(draws), rel=0.25)


def test_testing_a_patient_again_buys_no_precision(result):
    again = Benchmark(result.predictions.assign(repeat=1))
    assert Benchmark.joined([result, again]).pooled("true") == pytest.approx(result.pooled("true"))


def test_draws_that_disagree_widen_the_interval(cohorts):
    draws = [al.Signature(sorted(MODULES[name])) for name in (CAUSAL, "set 1", "set 2")]
    found = al.benchmark({"drawn": draws, **dict(zip("xyz", draws, strict=True))}, cohorts)
    found = found.where(cohort="a")
    drawn, fixed = found.pooled("drawn"), found.pooled(list("xyz"))
    assert drawn.estimate == pytest.approx(fixed.estimate)
    assert drawn.high - drawn.low > 3 * (fixed.high - fixed.low)


def test_an_estimator_sees_each_cohort_standardised_and_only_its_disease(cohorts):
    other = replace(simulate("d", 4), disease="another")
    found = al.benchmark({"spy": Spy()}, [*cohorts, other], keep_fits=True)
    seen = found.fits["spy", 0, 0].seen_
    assert {sample[0] for sample in seen.index} == {"b", "c"} and not seen.isna().any(axis=None)
    of_c = seen[seen.index.str.startswith("c")]
    assert np.allclose(of_c.mean(), 0, atol=1e-4) and np.allclose(of_c.std(), 1, atol=1e-4)
    folds = found.where(cohort="d").predictions
    assert folds["split"].nunique() == 5 and folds["sample"].is_unique and len(folds) == 90


def test_a_method_that_fails_in_one_fold_is_not_judged_on_the_rest(cohorts):
    other = replace(cohorts[1], disease="another")
    found = al.benchmark({"failing": Failing(), "true": TRUE}, [cohorts[0], other])
    assert found.methods == ["true"] and "failing, a: It needs a0." in found.notes()
    with pytest.raises(al.NotApplicable, match="needs a0"):
        al.benchmark({"failing": Failing()}, other)


def test_a_leaking_design_is_refused(cohorts):
    everyone = Patients(cohorts).of("a")
    with pytest.raises(al.InputError, match="both sides"):
        al.benchmark({"true": TRUE}, cohorts, [Split(everyone, everyone[:5])])


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (LogisticRegression, "is a class"),
        (["MKI67"], "al.Signature"),
        ([], "needs fit"),
        (PCA(), "needs fit"),
        (make_pipeline(SelectKBest(), CoxPHSurvivalAnalysis()), "f_classif cannot"),
    ],
)
def test_what_is_no_method_is_refused(cohorts, method, message):
    with pytest.raises(al.InputError, match=message):
        al.benchmark({"mine": method}, cohorts)


def test_an_estimator_s_own_error_names_the_method(cohorts):
    with pytest.raises(ValueError, match="In method 'wide', learning from 180 samples of b, c"):
        al.benchmark({"wide": make_pipeline(PCA(999), Ridge())}, cohorts)


def test_mistaken_designs_and_columns_are_named(cohorts, result):
    for design in (5, Patients(cohorts).held_out()):
        with pytest.raises(al.InputError, match="design"):
            al.benchmark({"true": TRUE}, cohorts[0], design)
    for call in (lambda: result.summary(by="cohrt"), lambda: result.where(cohrt="a")):
        with pytest.raises(al.InputError, match="Did you mean 'cohort'"):
            call()


def test_a_cohort_called_pooled_is_not_taken_for_the_mean(cohorts, result):
    renamed = [replace(cohorts[0], name="pooled", disease="Unspecified"), *cohorts[1:]]
    found = al.benchmark({"logistic": OUTSIDE["logistic"]}, {c.name: c for c in renamed})
    assert found.pooled("logistic") == pytest.approx(result.pooled("logistic"))
    assert found.summary("AUC")["cohort"].tolist() == ["pooled (cohort)", "b", "c", "pooled"]


def test_cohorts_without_samples_events_or_years(cohorts):
    a, b, _ = cohorts
    cox = {"Cox": OUTSIDE["Cox pipeline"]}
    with pytest.raises(al.InputError, match="no samples"):
        al.benchmark(cox, [a, b.subset([])])
    with pytest.raises(al.InputError, match="days or months"):
        al.benchmark(cox, replace(a, clinical=a.clinical.assign(years=a.clinical["years"] * 365)))
    censored = replace(b, clinical=b.clinical.assign(event=0))
    assert "Cox, a: No training patient had an event." in al.benchmark(cox, [a, censored]).notes()


def test_clinical_columns_of_any_type(cohorts):
    a = cohorts[0]
    clinical = a.clinical.assign(band=pd.cut(a.clinical["age"], 3), unknown=pd.NA)
    found = al.benchmark({"true": TRUE}, replace(a, clinical=clinical))
    assert found.pooled("true") == al.benchmark({"true": TRUE}, a).pooled("true")


def confounded(share, seed=0):
    """Outcomes that depend on nothing but the batch, which shifts the expression."""
    cohort, rng = simulate("a", seed, patients=200), np.random.default_rng(seed)
    batch = np.arange(200) % 2
    shifted = cohort.expression + np.outer(batch, rng.normal(0, 2, 240))
    event = np.where(rng.random(200) < share, batch, 1 - batch)
    clinical = pd.DataFrame({"event": event, "batch": batch}, shifted.index)
    return replace(cohort, expression=shifted, clinical=clinical)


def test_a_batch_that_goes_with_outcome_gives_chance():
    method = {"logistic": OUTSIDE["logistic"]}
    cohorts = [confounded(0.9, seed) for seed in range(6)]
    found = [al.benchmark(method, cohort).pooled("logistic", "AUC").estimate for cohort in cohorts]
    assert abs(np.mean(found) - 0.5) < 0.08
    unknown = replace(cohorts[0], clinical=cohorts[0].clinical[["event"]])
    assert al.benchmark(method, unknown).pooled("logistic", "AUC").estimate > 0.8


def test_a_batch_that_is_the_outcome_gives_no_figure():
    found = al.benchmark({"logistic": OUTSIDE["logistic"]}, confounded(1))
    assert found.summary()["estimate"].isna().all()
    assert all("batch" in note for note in found.notes()) and len(found.notes()) == 2
