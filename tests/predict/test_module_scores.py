from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union

import analysis_lib as al
from analysis_lib._runtime import shared
from analysis_lib.genes import gene_table
from analysis_lib.modules import scores
from analysis_lib.predict.module_scores import READS
from tests.modules import plain_scores
from tests.simulated_cohorts import CAUSAL, MODULES, simulate

WHOLE = simulate("s", 0, patients=110, times=False)
TRAIN, TEST = WHOLE.expression.iloc[:80], WHOLE.expression.iloc[80:]
LABELS = WHOLE.labels().iloc[:80]
RNG = np.random.default_rng(0)
SETS = {**MODULES, **{f"drawn {n}": RNG.choice(240, n, False) + 1 for n in (5, 30, 100)}}
COHORTS = [simulate(name, seed, measured=0.85) for seed, name in enumerate("abc")]


def scored(method, test=TEST, sets=SETS):
    return al.ModuleScores(sets, method).fit(TRAIN, LABELS).transform(test)


@pytest.mark.parametrize("method", READS)
@pytest.mark.parametrize("gaps", [0, 0.2])
def test_equal_to_the_plain_method(method, gaps):
    test = TEST.mask(np.random.default_rng(1).random(TEST.shape) < gaps)
    if gaps:
        test = test.iloc[:, 7:]
    found = scored(method, test)
    assert list(found) == list(SETS) and found.index.equals(TEST.index)
    for name, genes in SETS.items():
        expected = getattr(plain_scores, method)(TRAIN, LABELS, test, sorted(genes), SETS, name)
        expected = expected.where(test.reindex(columns=list(genes)).count(axis=1) >= 3)
        np.testing.assert_allclose(found[name], expected, atol=2e-4)


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([0.0, 1.0, 2.5, -3.0, np.nan]), min_size=1, max_size=12))
def test_ranks_with_ties_and_gaps(row):
    table = pd.DataFrame([row])
    np.testing.assert_array_equal(scores.ranks(table), table.rank(axis=1))


@pytest.mark.slow
def test_ssgsea_equals_gseapy():
    import gseapy

    sets = {name: [f"G{gene}" for gene in genes] for name, genes in SETS.items()}
    table = TEST.add_prefix("G").T
    theirs = gseapy.ssgsea(table, sets, outdir=None, min_size=3, threads=1).res2d
    theirs = theirs.pivot(index="Name", columns="Term", values="ES").astype(float)
    np.testing.assert_allclose(scored("ssgsea"), theirs.loc[TEST.index, list(SETS)], atol=1e-6)


@pytest.mark.slow
def test_mean_equals_decoupler():
    import decoupler as dc

    net = pd.Series(SETS).map(list).explode().astype(str).rename_axis("source")
    z = ((TEST - TRAIN.mean()) / TRAIN.std()).rename(columns=str)
    theirs = dc.mt.waggr(z, net.reset_index(name="target"), fun="wmean", times=0, tmin=3)[0]
    np.testing.assert_allclose(scored("mean"), theirs[list(SETS)], atol=1e-5)


@pytest.mark.parametrize("method", READS)
def test_a_patients_score_does_not_depend_on_the_others_tested(method):
    np.testing.assert_allclose(scored(method, TEST.iloc[:1]), scored(method).iloc[:1], atol=1e-6)


@pytest.mark.parametrize("method", READS)
def test_symbols(method):
    symbols = dict(enumerate(gene_table()["symbol"].iloc[100:340], start=1))
    sets = {name: [symbols[gene] for gene in genes] for name, genes in SETS.items()}
    model = al.ModuleScores(sets, method).fit(TRAIN.rename(columns=symbols), LABELS)
    found = model.transform(TEST.rename(columns=symbols))
    np.testing.assert_allclose(found, scored(method), atol=1e-4)
    assert list(model.get_feature_names_out()) == list(sets)


@pytest.mark.parametrize("method", READS)
def test_sets_with_too_few_genes(method):
    sets = {"pair": [1, 2], "thin": [1, 2, 9001], "none": [], "lost": [3, 4, 5, 6]}
    found = scored(method, TEST.drop(columns=[3, 4]), sets)
    assert found.notna().all().to_dict() == {"pair": True, "lost": False}


def test_a_readers_function_and_sets_from_the_training_table():
    def medians(expression, sets):
        assert expression.notna().all(axis=None)
        return pd.DataFrame({name: expression[list(g)].median(axis=1) for name, g in sets.items()})

    def most_variable(table):
        assert table.index.equals(TRAIN.index)
        return {"variable": table.std().nlargest(5).index}

    genes = TRAIN.std().nlargest(5).index
    test = TEST.copy()
    test[genes[0]] = np.nan
    found = scored(medians, test, most_variable)
    np.testing.assert_allclose(found["variable"], TEST[genes[1:]].median(axis=1))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: scored("gsea"), "ssgsea"),
        (lambda: scored(lambda x, sets: x.to_numpy()), "DataFrame of samples by sets"),
        (lambda: al.ModuleScores(SETS, "corg").fit(TRAIN), "outcomes"),
        (lambda: al.ModuleScores(SETS, "corg").fit(TRAIN, LABELS * 0), "differ in outcome"),
        (lambda: scored("mean", sets={"other": [9001, 9002, 9003]}), "No set"),
        (lambda: scored("ssgsea", TEST.add(np.inf)), "infinite"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises((al.InputError, al.NotApplicable), match=message):
        call()


def test_before_a_fit_it_says_so():
    with pytest.raises(NotFittedError):
        al.ModuleScores(SETS).transform(TEST)


def pipelines(learner=al.RidgeCox):
    return {method: make_pipeline(al.ModuleScores(SETS, method), learner()) for method in READS}


@pytest.mark.parametrize("learner", [al.RidgeCox, al.SimpleBayes, LogisticRegression])
def test_every_method_finds_the_signal_with_every_learner(learner):
    result = al.benchmark(pipelines(learner), COHORTS)
    assert all(result.pooled(method).estimate > 0.62 for method in READS)


class Spy(BaseEstimator):
    def fit(self, X, y):
        self.seen_ = [X]
        return self

    def predict(self, X):
        self.seen_.append(X)
        return X.iloc[:, 0]

    def __sklearn_is_fitted__(self):
        return True


@pytest.mark.parametrize("method", ["mean", "ssgsea", "singscore"])
def test_a_learner_sees_each_cohorts_own_scores_standardised(method):
    pipeline = make_pipeline(al.ModuleScores(MODULES, method), Spy())
    fit = al.benchmark({"spy": pipeline}, COHORTS, keep_fits=True).fits["spy", 0, 0]
    seen = pd.concat(fit[-1].seen_)
    for cohort in COHORTS:
        own = al.ModuleScores(MODULES, method).fit_transform(cohort.expression)
        expected = stats.zscore(own, ddof=1)
        np.testing.assert_allclose(seen.loc[own.index, list(own)], expected, atol=1e-4)


def test_a_fold_is_scaled_to_its_training_patients():
    pipeline = make_pipeline(al.ModuleScores(MODULES, "ssgsea"), Spy())
    fit = al.benchmark({"spy": pipeline}, COHORTS[0], keep_fits=True).fits["spy", 0, 0]
    train, test = fit[-1].seen_
    own = al.ModuleScores(MODULES, "ssgsea").fit_transform(COHORTS[0].expression)[train.columns]
    usual = own.loc[train.index]
    np.testing.assert_allclose(test, (own.loc[test.index] - usual.mean()) / usual.std(), atol=1e-4)


def test_deeper_in_a_method_unmeasured_genes_are_still_not_ranked():
    union = make_union(al.ModuleScores(MODULES, "singscore")).set_output(transform="pandas")
    result = al.benchmark({"spy": make_pipeline(union, Spy())}, COHORTS, keep_fits=True)
    seen, table = result.fits["spy", 0, 0][-1].seen_[0], COHORTS[1].expression
    expected = al.ModuleScores(MODULES, "singscore").fit_transform(table.apply(stats.zscore))
    np.testing.assert_allclose(seen.loc[table.index], expected, atol=1e-3)


def test_inside_a_search():
    search = GridSearchCV(pipelines()["mean"], {"modulescores__method": ["corg", "ssgsea"]}, cv=2)
    assert al.benchmark({"search": search}, COHORTS).pooled("search").estimate > 0.65


@pytest.mark.parametrize("cohorts", [COHORTS, COHORTS[:1]], ids=["cohorts", "folds"])
def test_sharing_work_changes_no_score(cohorts, monkeypatch):
    methods = pipelines() | {
        "genes": al.RidgeCox(),
        "other sets": make_pipeline(al.ModuleScores({CAUSAL: SETS["set 3"]}), al.RidgeCox()),
        "other plage": make_pipeline(al.ModuleScores(MODULES, "plage"), al.RidgeCox()),
    }
    monkeypatch.setenv("COMPENDIUM_JOBS", "3")
    together = al.benchmark(methods, cohorts).predictions
    monkeypatch.setenv("COMPENDIUM_JOBS", "1")
    monkeypatch.setattr(shared, "MAX_VALUES", 0)
    pd.testing.assert_frame_equal(
        al.benchmark(methods, cohorts).predictions, together, rtol=0, atol=0
    )


def test_each_cohort_is_scored_once_while_there_is_room(monkeypatch):
    calls = []

    def counted(expression, sets):
        calls.append(len(expression))
        return al.ModuleScores(sets).fit_transform(expression)

    step = al.ModuleScores(SETS, counted)
    methods = {"a": make_pipeline(step, al.RidgeCox()), "b": make_pipeline(step, al.SimpleBayes())}
    al.benchmark(methods, COHORTS)
    assert len(calls) == 3
    monkeypatch.setattr(shared, "MAX_VALUES", 100)
    al.benchmark(methods, COHORTS)
    assert len(calls) == 3 + 2 * 3 * 3


@pytest.mark.parametrize("method", ["plage", "corg"])
def test_nothing_is_learnt_from_the_tested_cohort(method):
    changed = replace(simulate("a", 9), clinical=simulate("a", 8).clinical)
    first, second = (
        al.benchmark({"m": pipelines()[method]}, [tested, *COHORTS[1:]], keep_fits=True)
        for tested in (COHORTS[0], changed)
    )
    assert first.fits["m", 0, 0][-1].coef_.equals(second.fits["m", 0, 0][-1].coef_)
