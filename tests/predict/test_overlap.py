import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import roc_auc_score as auc
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from analysis_lib import Cohort, GeneSets, InputError, NotApplicable, OverlapClassifier, benchmark
from analysis_lib.evaluate import Patients
from analysis_lib.modules.psage import usable_top
from analysis_lib.predict.halves import Training
from analysis_lib.predict.overlap import corner_threshold
from tests.predict.plain_overlap import plain_score
from tests.simulated_tables import simulate

TOP = (10, 20, 40)


@pytest.fixture(scope="module")
def planted():
    return simulate(60, 2_000, 1_000, shift=1.0)


@pytest.fixture(scope="module")
def fitted(planted):
    expression, labels, modules = planted
    return OverlapClassifier(modules, TOP).fit(expression[:40], labels[:40])


def assert_plain(expression, labels, modules, top, tested=3, halves="paper"):
    training, known = expression[tested:], labels[tested:]
    model = OverlapClassifier(modules, top, n_splits=2, halves=halves).fit(training, known)
    plain = [
        plain_score(training, known, tumour, modules, model.halves_, top)
        for _, tumour in expression[:tested].iterrows()
    ]
    np.testing.assert_allclose(model.decision_function(expression[:tested]), plain, rtol=1e-12)


@pytest.mark.parametrize(("tumours", "shift"), [(13, 0.0), (24, 0.5), (41, 2.0)])
@pytest.mark.parametrize("halves", ["paper", "all"])
def test_scores_equal_the_papers_words(tumours, shift, halves):
    assert_plain(*simulate(tumours, 300, 200, shift, seed=tumours), TOP, halves=halves)


def test_scores_equal_the_papers_words_at_the_papers_size():
    assert_plain(*simulate(50, 4_700, 5_500), (100, 200, 300, 400, 500), tested=1)


def test_missing_values_are_left_out_of_each_t_statistic():
    expression, labels, modules = simulate(40, 80, 60)
    gaps = np.random.default_rng(0).random(expression.shape) < 0.05
    assert_plain(expression.mask(gaps), labels, modules, (5, 15), tested=2)


@pytest.mark.filterwarnings("ignore:Precision loss")
def test_constant_genes_and_repeated_modules_tie_in_the_order_given():
    expression, labels, modules = simulate(30, 300, 100)
    expression.loc[:, 60:] = 7.0
    twice = {**modules, **{name * 2: genes for name, genes in modules.items()}}
    assert_plain(expression, labels, twice, (5, 15, 151))


def test_halves_that_share_no_gene_count_as_sharing_one():
    expression, labels, _ = simulate(30, 300, 1, shift=0)
    assert_plain(expression, labels, {str(g): {g} for g in expression}, (1, 2))


def test_nothing_but_constant_genes_gives_a_score_of_one(planted):
    expression, labels, modules = planted
    flat = expression * 0 + 0.1
    assert (OverlapClassifier(modules).fit(flat, labels).decision_function(flat) == 1).all()


def test_a_planted_signal_is_found(planted, fitted):
    expression, labels, _ = planted
    assert auc(labels[40:], fitted.decision_function(expression[40:])) > 0.95
    assert fitted.score(expression[40:], labels[40:]) >= 0.85


def test_a_signal_that_no_one_tumour_can_disturb_is_missed():
    expression, labels, modules = simulate(60, 2_000, 1_000, shift=3)
    model = OverlapClassifier(modules, TOP).fit(expression[:40], labels[:40])
    assert auc(labels[40:], model.decision_function(expression[40:])) < 0.8


def test_permuted_labels_give_chance(planted):
    expression, labels, modules = planted
    model, random = OverlapClassifier(modules, TOP, n_splits=3), np.random.default_rng(0)
    shuffles = [random.permutation(labels) for _ in range(20)]
    areas = [auc(y, model.leave_one_out(expression, y).mean(axis=1)) for y in shuffles]
    assert np.mean(areas) == pytest.approx(0.5, abs=0.06)


def test_a_score_is_the_same_alone_or_among_others(planted, fitted):
    test = planted[0][40:]
    alone = pd.concat(fitted.decision_function(test.loc[[name]]) for name in test.index)
    pd.testing.assert_series_equal(alone, fitted.decision_function(test), check_exact=True)


def with_repeats(planted):
    """Thirty tumours, of which five are of patients who have another, and two have no outcome."""
    expression, labels = planted[0][:30], planted[1][:30]
    clinical = pd.DataFrame({"event": labels, "patient": [f"p{n % 25}" for n in range(30)]})
    clinical.loc[["s3", "s9"], "event"] = np.nan
    return Cohort("c", expression, clinical)


@pytest.mark.parametrize("halves", [4, "all"])
def test_leave_one_out_equals_refitting_without_the_patient(planted, halves):
    cohort = with_repeats(planted)
    model = OverlapClassifier(planted[2], TOP, n_splits=3, halves=halves, standardise=False)
    quick = model.leave_patients_out(cohort)["score"]
    for sample, patient in cohort.patients[cohort.labels().index].items():
        others = cohort.subset(cohort.patients.index[cohort.patients != patient])
        refitted = clone(model).fit_cohorts([others])
        score = refitted.decision_function(cohort.expression.loc[[sample]]).item()
        assert quick[sample] == pytest.approx(score, rel=1e-12)


def test_halves_keep_a_patient_whole(planted):
    cohort = with_repeats(planted)
    halves = OverlapClassifier(planted[2], TOP).fit_cohorts([cohort]).halves_
    assert (halves.where(halves >= 0).groupby(cohort.patients).nunique() <= 1).all(axis=None)


def test_every_fold_has_halves_of_one_size_and_splits_of_its_own(planted, monkeypatch):
    expression, labels, modules = planted
    known = labels.groupby(labels).head(12).drop(labels.index[labels == 1][:2])  # 10 poor, 12 good
    cohort, seen = Cohort("c", expression[:40], known.reindex(labels.index[:40])), []
    plain = Training.halves
    monkeypatch.setenv("COMPENDIUM_JOBS", "1")
    monkeypatch.setattr(Training, "halves", lambda *a: seen.append(plain(*a)) or seen[-1])
    OverlapClassifier(modules, TOP, 3, standardise=False).leave_patients_out(cohort)
    assert np.unique(np.sum(seen, axis=2)).tolist() == [5 + 4]
    assert len({masks.tobytes() for masks in seen}) == 40


@pytest.mark.parametrize("one_out", [True, False])
def test_one_fit_gives_each_variant_and_a_threshold_set_without_the_tumour(planted, one_out):
    expression, labels, modules = planted
    patients = Patients(Cohort("c", expression, labels))
    everyone = patients.of("c")
    design = patients.leave_one_out(everyone) if one_out else patients.draws(everyone, 9, 9, 1)
    both = OverlapClassifier(modules, TOP, 2, standardise=False, thresholds=True)
    methods = {
        "OP": clone(both).set_params(variants={"few": 20, "all": 40}),
        "alone": clone(both).set_params(top=TOP[:2]),
    }
    rows = benchmark(methods, patients, design).predictions.set_index(["method", "sample"])
    few, every, alone = (rows.loc[m, ["score", "threshold"]] for m in ("OP few", "OP all", "alone"))
    assert few.equals(alone) and not few.equals(every)
    assert few["threshold"].nunique() == (5 if one_out else 1)


def test_modules_are_found_in_the_training_tumours_of_each_fold(planted):
    expression, labels, modules = planted
    seen = []
    model = OverlapClassifier(lambda table: seen.append(set(table.index)) or modules, TOP, 1)
    patients = Patients(Cohort("c", expression[:12], labels[:12]))
    benchmark({"OP": model}, patients, patients.leave_one_out(patients.of("c")))
    assert sorted((set(labels.index[:12]) - s).pop() for s in seen) == sorted(labels.index[:12])


def test_cohorts_are_standardised_by_default(planted):
    expression, labels, modules = planted
    first = Cohort("a", expression[:30], labels[:30])
    other_platform = Cohort("b", expression[30:] * 4 + np.arange(2_000) % 7, labels[30:])
    result = benchmark({"OP": OverlapClassifier(modules, TOP)}, [first, other_platform])
    assert result.pooled("OP", "AUC").estimate > 0.9


def test_a_model_of_format_1_is_read_and_written_exactly():
    saved = json.loads((Path(__file__).parent / "format_1" / "li.json").read_text())
    model = OverlapClassifier.restore(GeneSets(saved["modules"]), saved["parameters"])
    assert json.dumps(model.parameters()) == json.dumps(saved["parameters"])


@pytest.mark.parametrize("standardise", [False, True])
def test_a_saved_model_gives_the_same_scores_and_calls(planted, standardise, tmp_path):
    expression, labels, modules = planted
    expression = expression.mask(np.random.default_rng(0).random(expression.shape) < 0.05)
    model = OverlapClassifier(modules, TOP, 2, standardise=standardise).fit(expression, labels[:30])
    model.save(tmp_path / "model.json")
    loaded = OverlapClassifier.load(tmp_path / "model.json")
    assert loaded.decision_function(expression).equals(model.decision_function(expression))
    assert loaded.threshold_ == model.threshold_
    assert (list(model.parameters()) == ["top", "genes", "centre", "halves"]) == standardise


def test_a_left_out_tumours_label_does_not_reach_its_score(planted):
    expression, labels, modules = planted
    model, flipped = OverlapClassifier(modules, TOP, n_splits=2, halves=10), labels.copy()
    flipped["s7"] = 1 - flipped["s7"]
    before, after = (model.leave_one_out(expression, y) for y in (labels, flipped))
    assert before.loc["s7"].equals(after.loc["s7"])
    assert not before.loc["s8"].equals(after.loc["s8"])


def test_scores_do_not_depend_on_order_or_cores_but_do_on_the_seed(planted, monkeypatch):
    expression, labels, modules = planted
    model = OverlapClassifier(modules, TOP, n_splits=2)
    monkeypatch.setenv("COMPENDIUM_JOBS", "1")
    first = model.leave_one_out(expression, labels)
    monkeypatch.setenv("COMPENDIUM_JOBS", "2")
    assert first.equals(model.leave_one_out(expression.iloc[::-1, ::-1], labels[::-1])[::-1])
    assert not first.equals(model.set_params(seed=1).leave_one_out(expression, labels))


@pytest.mark.parametrize(
    ("halves", "poor", "good", "in_a_half"),
    [
        ("paper", 4, 6, [3, 2]),
        ("paper", 7, 30, [4, 3]),
        ("paper", 20, 11, [5, 4]),
        ("paper", 4, 4, [2, 1]),
        (3, 20, 20, [3, 2]),
        ("all", 8, 30, [15, 4]),
    ],
)
def test_a_half_has_n_good_and_one_poor_fewer(planted, halves, poor, good, in_a_half):
    expression, labels, modules = planted
    known = pd.Series([1] * poor + [0] * good, labels.index[: poor + good])
    sides = OverlapClassifier(modules, TOP, 40, halves=halves).fit(expression, known).halves_
    for half in (0, 1):
        assert (in_a_half == (sides == half).groupby(known).sum().T).all(axis=None)
    assert (sides >= 0).any(axis=1).all()  # nobody always sits out


def test_the_threshold_comes_from_the_training_tumours_and_is_renewed(planted):
    expression, labels, modules = planted
    model = OverlapClassifier(modules, TOP, n_splits=2)
    for known in (labels[:30], labels[30:]):
        scores = model.leave_one_out(expression, known).mean(axis=1)
        assert model.fit(expression, known).threshold_ == corner_threshold(known, scores)


def test_the_corner_threshold_lies_between_the_classes():
    assert corner_threshold([0, 0, 1, 0, 1, 1], [1, 2, 2.5, 3, 5, 6]) in (2.25, 4)
    assert corner_threshold([0, 0, 1, 1], [1, 2, 4, 8]) == 3
    assert corner_threshold([0, 1], [1, 1]) == 1


def test_it_is_a_scikit_learn_estimator(planted, fitted):
    expression, labels, _ = planted
    pipeline = make_pipeline(FunctionTransformer(np.negative), clone(fitted))
    assert cross_val_score(pipeline, expression, labels, cv=3, scoring="roc_auc").min() > 0.9
    with pytest.raises(NotFittedError):
        clone(fitted).decision_function(expression)
    restored = pickle.loads(pickle.dumps(fitted))
    assert restored.decision_function(expression).equals(fitted.decision_function(expression))


def test_an_absent_gene_is_an_unmeasured_one(planted, fitted):
    test = planted[0][40:]
    absent = fitted.decision_function(test.drop(columns=range(1, 10)))
    assert absent.equals(fitted.decision_function(test.loc[:, 10:].reindex(columns=test.columns)))


def test_fewer_modules_than_n_shrinks_n_in_proportion(planted):
    assert usable_top((100, 200, 300, 400, 500), 501) == (100, 200, 300, 400, 500)
    assert usable_top((100, 200, 300, 400, 500), 2) == (1,)
    expression, labels, modules = planted
    few = modules.select(list(modules)[:300])
    assert OverlapClassifier(few).fit(expression, labels).top_ == (30, 60, 90, 120, 150)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (lambda x, y: (x.to_numpy(), y), InputError, "DataFrame"),
        (lambda x, y: (x.rename(columns=lambda g: g + 9000), y), NotApplicable, "there are 0"),
        (lambda x, y: (x.mask(x > 3, np.inf), y), InputError, "infinite"),
        (lambda x, y: (x, y + 1), InputError, "1 .poor. or 0"),
        (lambda x, y: (x, y * 0), NotApplicable, "0 poor"),
        (lambda x, y: (x, y[:7]), NotApplicable, "4 poor and 3 good"),
    ],
)
def test_bad_training_data_is_refused(planted, change, error, message):
    expression, labels, modules = planted
    with pytest.raises(error, match=message):
        OverlapClassifier(modules).fit(*change(expression, labels))


@pytest.mark.parametrize(
    "setting", [{"top": ()}, {"top": (0.5,)}, {"n_splits": 0}, {"seed": -1}, {"halves": "even"}]
)
def test_bad_settings_are_refused(planted, setting):
    expression, labels, modules = planted
    with pytest.raises(InputError, match=next(iter(setting))):
        OverlapClassifier(modules, **setting).fit(expression, labels)


def test_tumours_without_the_genes_are_refused(planted, fitted):
    with pytest.raises(InputError, match="Only"):
        fitted.decision_function(planted[0].iloc[:, :50])
    with pytest.raises(InputError, match="'s0' has no value"):
        fitted.decision_function(planted[0] * np.nan)
