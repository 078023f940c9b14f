"""What every estimator of the library does alike."""

import pickle
from dataclasses import replace

import anndata
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import KFold, cross_val_score
from sksurv.metrics import concordance_index_censored
from sksurv.util import Surv

import analysis_lib as al
from analysis_lib.genes import gene_table
from analysis_lib.predict.frozen_json import ESTIMATORS
from tests.simulated_cohorts import CAUSAL, GENES, MODULES, simulate

SYMBOLS = gene_table()["symbol"].iloc[100 : 100 + GENES]
IDS = dict(enumerate(SYMBOLS.index, start=1))
SETS = al.GeneSets({name: [IDS[gene] for gene in genes] for name, genes in MODULES.items()})
# Li's classifier needs many small modules to rank.
DRAWN = np.random.default_rng(0).choice(SYMBOLS.index, (300, 3))
SETS = al.GeneSets({**SETS, **{f"drawn {n}": genes for n, genes in enumerate(DRAWN.tolist())}})
MAKERS = {
    "risk": al.RiskModel,
    "ridge-cox": lambda sets: al.RidgeCox(),
    "signature": lambda sets: al.Signature(sorted(sets[CAUSAL])),
    "van-vliet": lambda sets: al.VanVliet(sets).set_params(bayes__repeats=3),
    "simple-bayes": lambda sets: al.SimpleBayes(20),
    "li": lambda sets: al.OverlapClassifier(sets, (30, 60, 90), n_splits=4),
    "top-genes": lambda sets: al.TopGenesClassifier(10, among=sorted(sets[CAUSAL])),
}


def cohort_of(seed):
    """Samples are named, and genes have real ids. Both cohorts are of one platform."""
    whole = simulate("s", 0, patients=300, effect=2)
    part = whole.subset(whole.clinical.index[seed::2], "ab"[seed])
    return replace(part, expression=part.expression.rename(columns=IDS))


TRAIN, TEST = cohort_of(0), cohort_of(1)
Y = TRAIN.clinical[["years", "event"]]


@pytest.fixture(scope="module", params=MAKERS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def tables(name):
    """Simple Bayes alone takes levels, and not expression."""
    return [
        al.discretize(c.expression) if name == "simple-bayes" else c.expression
        for c in (TRAIN, TEST)
    ]


@pytest.fixture
def fresh(name):
    return MAKERS[name](SETS)


@pytest.fixture(scope="module")
def fitted(name, tables):
    return MAKERS[name](SETS).fit(tables[0], Y)


@pytest.fixture(scope="module")
def scores(fitted, tables):
    return fitted.decision_function(tables[1])


def test_every_estimator_that_a_file_can_hold_is_tested():
    assert {name: type(make(SETS)).__name__ for name, make in MAKERS.items()} == ESTIMATORS


def test_return_types(fresh, tables, scores):
    assert fresh.fit(tables[0], Y) is fresh
    assert isinstance(scores, pd.Series) and (scores.name, scores.dtype) == ("score", float)
    assert scores.index.equals(tables[1].index)
    called = fresh.predict(tables[1])
    assert isinstance(called, np.ndarray) and called.shape == scores.shape
    assert set(called) == set(fresh.classes_) == {0, 1}
    assert scores[called == 1].min() > scores[called == 0].max()


def test_score_is_the_c_index_and_higher_is_worse(fitted, tables, scores):
    event, years = TEST.clinical["event"] == 1, TEST.clinical["years"]
    expected = concordance_index_censored(event, years, scores, tied_tol=0)[0]
    assert fitted.score(tables[1], TEST.clinical) == pytest.approx(expected)
    assert expected > 0.65


def test_a_clone_fits_to_the_same_scores(fitted, tables, scores):
    assert clone(fitted).fit(tables[0], Y).decision_function(tables[1]).equals(scores)


def test_pickled(fitted, tables, scores):
    assert pickle.loads(pickle.dumps(fitted)).decision_function(tables[1]).equals(scores)


def test_saved_and_loaded(fitted, tables, scores, tmp_path):
    fitted.save(first := tmp_path / "first.json")
    loaded = type(fitted).load(first)
    assert loaded.decision_function(tables[1]).equals(scores)
    assert np.array_equal(loaded.predict(tables[1]), fitted.predict(tables[1]))
    al.load_model(first).estimator.save(second := tmp_path / "second.json")
    assert second.read_text() == first.read_text()
    other = al.Signature if type(fitted) is not al.Signature else al.RiskModel
    with pytest.raises(al.InputError, match=f"holds a {type(fitted).__name__}"):
        other.load(first)


@pytest.mark.parametrize(
    "form",
    [
        lambda x: x.rename(columns=SYMBOLS),
        lambda x: anndata.AnnData(x.rename(columns=SYMBOLS)),
        lambda x: x.to_dict("series"),
    ],
    ids=["symbols", "AnnData", "dict"],
)
def test_expression_in_any_form(fresh, tables, scores, form):
    train, test = map(form, tables)
    assert np.allclose(fresh.fit(train, Y).decision_function(test), scores, atol=1e-4)


def test_gene_sets_as_a_dict_of_symbols(name, tables, scores):
    sets = {key: list(SYMBOLS[sorted(genes)]) for key, genes in SETS.items()}
    assert np.allclose(MAKERS[name](sets).fit(tables[0], Y).decision_function(tables[1]), scores)


@pytest.mark.parametrize(
    "outcome",
    [
        Surv.from_arrays(Y["event"], Y["years"]),
        Surv.from_arrays(Y["event"], Y["years"] * 12, "relapse", "months"),
        Y.to_dict("list"),
    ],
    ids=["scikit-survival", "in months", "dict"],
)
def test_outcomes_in_any_form(fresh, tables, scores, outcome):
    assert np.allclose(fresh.fit(tables[0], outcome).decision_function(tables[1]), scores)


def test_labels_in_any_form(fresh, tables):
    labels = TRAIN.labels()
    x = tables[0].loc[labels.index]
    forms = (labels, labels.to_numpy(), labels.tolist(), labels.to_dict(), labels == 1)
    first, *others = (clone(fresh).fit(x, y).decision_function(tables[1]) for y in forms)
    assert all(first.equals(other) for other in others)


def test_arrays_are_right_or_refused(name, fresh, fitted, tables, scores):
    train, test = (table.to_numpy() for table in tables)
    if name in ("simple-bayes", "ridge-cox"):
        assert np.array_equal(fresh.fit(train, Y).decision_function(test), scores)
        return
    for call in (lambda x: fresh.fit(x, Y), fitted.decision_function):
        for positions in (train, pd.DataFrame(train)):
            with pytest.raises(al.InputError, match="symbol"):
                call(positions)


@pytest.mark.parametrize(
    "y",
    [Y, Y.reset_index(drop=True), Surv.from_dataframe("event", "years", Y)],
    ids=["table", "numbered rows", "Surv"],
)
def test_cross_val_score_gives_a_c_index(fresh, tables, y):
    # scikit-learn would stratify a classifier's folds by the array's every time.
    folds = KFold(3) if is_classifier(fresh) and isinstance(y, np.ndarray) else 3
    x, found = tables[0], cross_val_score(fresh, tables[0], y, cv=folds, error_score="raise")
    train, test = next(KFold(3).split(x))
    risk, outcome = (
        fresh.fit(x.iloc[train], Y.iloc[train]).decision_function(x.iloc[test]),
        Y.iloc[test],
    )
    expected = concordance_index_censored(outcome["event"] == 1, outcome["years"], risk, tied_tol=0)
    assert found[0] == pytest.approx(expected[0])
    assert found.mean() > 0.55


def test_the_risk_model_takes_scikit_survivals_outcomes_with_default_folds():
    y = Surv.from_dataframe("event", "years", Y)
    assert cross_val_score(al.RiskModel(SETS), TRAIN.expression, y).mean() > 0.65


def test_cross_val_score_gives_an_auc_of_labels(fresh, tables):
    labels = TRAIN.labels()
    found = cross_val_score(fresh, tables[0].loc[labels.index], labels, cv=3, scoring="roc_auc")
    assert found.mean() > 0.65


@pytest.mark.parametrize("unfitted", sorted(MAKERS.keys() - {"signature"}))
def test_before_a_fit_it_says_so(unfitted, tmp_path):
    fresh, x = MAKERS[unfitted](SETS), TEST.expression
    for call in (fresh.decision_function, fresh.predict, fresh.contributions):
        with pytest.raises(NotFittedError):
            call(x)
    with pytest.raises(NotFittedError):
        fresh.save(tmp_path / "m.json")


def test_through_benchmark(name, fresh):
    if name == "simple-bayes":
        fresh = al.VanVliet().set_params(bayes=fresh)
    result = al.benchmark({name: fresh}, [TRAIN, TEST])
    assert len(result.predictions) == 300
    assert result.pooled(name).low > 0.5
