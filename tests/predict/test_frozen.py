import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.experiments import training
from analysis_lib.predict.frozen import SavedModel
from analysis_lib.predict.frozen_json import from_json, to_json
from tests.simulated_cohorts import CAUSAL, MODULES, simulate, study_of

FIXTURES = Path(__file__).parent / "format_1"
METHODS = ["risk", "van-vliet", "li"]


@pytest.fixture(scope="module")
def study():
    return study_of(simulate("a", 0, patients=160, effect=2), simulate("b", 1, effect=2))


@pytest.fixture(scope="module", params=METHODS)
def predictor(request, study):
    method = training.method_of(request.param, study, 5, 0)
    return SavedModel(method.fit_cohorts([study.cohorts["a"]]))


@pytest.fixture(scope="module")
def new():
    return simulate("new", 5, effect=2, measured=0.9).expression


def test_reloads_to_identical_scores_and_text(predictor, new):
    text = to_json(predictor)
    assert from_json(text).predict(new).equals(predictor.predict(new))
    assert to_json(from_json(text.replace("\n", "\r\n"))) == text


def test_with_a_reference_a_patient_scores_the_same_alone_or_in_any_batch(predictor, new):
    reference, batch = new.iloc[:60], new.iloc[60:]
    together = predictor.predict(batch, reference).drop(columns="warning")
    for rows in ([0], [7], [20, 3, 11]):
        apart = predictor.predict(batch.iloc[rows, ::-1], reference).drop(columns="warning")
        pd.testing.assert_frame_equal(apart, together.iloc[rows], check_exact=True)


def test_groups_rise_with_risk_and_the_causal_module_drives_the_extremes(predictor, new):
    table = predictor.predict(new)
    spans = table.groupby("group")["risk"].agg(["min", "max"])
    assert spans.loc["low", "max"] < spans.loc["high", "min"]
    causal = new.filter(MODULES[CAUSAL]).mean(axis=1)
    marked = table[(table["percentile"] > 50) & (causal > causal.quantile(0.85))]
    assert marked["driver_1"].str.contains(CAUSAL).mean() >= 0.7
    assert set(marked["direction_1"][marked["driver_1"].str.contains(CAUSAL)]) == {"up"}


def test_refusals(predictor, new):
    with pytest.raises(al.InputError, match=r"1 sample.*--reference"):
        predictor.predict(new.head(1))
    with pytest.raises(al.InputError, match="reference has 5"):
        predictor.predict(new.head(1), new.tail(5))
    with pytest.raises(al.InputError, match="Too few of the model's genes"):
        predictor.predict(new.iloc[:, :5])
    with pytest.raises(al.InputError, match=r"Too few.*'new0' has"):
        predictor.predict(new.iloc[:1, :5].reindex(columns=new.columns), new)
    with pytest.raises(al.InputError, match="do not resemble"):
        predictor.predict(2 ** new.head(3), new)


def test_a_saved_model_is_benchmarked_without_being_fitted_again(predictor, tmp_path):
    predictor.estimator.save(tmp_path / "m.json")
    cohorts = [simulate(name, seed) for seed, name in enumerate("xy", 7)]
    result = al.benchmark({"saved": al.load_model(tmp_path / "m.json")}, cohorts)
    expected = pd.concat(predictor.predict(cohort.expression)["risk"] for cohort in cohorts)
    assert np.array_equal(result.predictions["score"], expected)


def test_models_that_cannot_take_a_reference_give_no_table(study, new):
    x, labels = study.cohorts["a"].expression, study.cohorts["a"].labels()
    with pytest.raises(al.InputError, match="takes features"):
        SavedModel(al.SimpleBayes().fit(al.discretize(x), labels)).predict(new)
    with pytest.raises(al.InputError, match="standardise=True"):
        SavedModel(al.OverlapClassifier(MODULES).fit(x, labels)).predict(new)


@pytest.mark.parametrize("method", METHODS)
def test_format_1_files_still_give_the_scores_that_they_gave(method):
    expression = pd.read_csv(FIXTURES / "expression.csv", index_col=0).rename(columns=int)
    expected = pd.read_csv(FIXTURES / "risks.csv", index_col=0)[method]
    table = from_json((FIXTURES / f"{method}.json").read_bytes()).predict(expression)
    assert expected.nunique() > 1
    assert np.allclose(table["risk"], expected, atol=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_a_format_1_file_is_saved_as_format_2_and_loses_nothing(method):
    expression = pd.read_csv(FIXTURES / "expression.csv", index_col=0).rename(columns=int)
    old = from_json((FIXTURES / f"{method}.json").read_bytes())
    assert json.loads(to_json(old))["format"] == 2
    new, rate = from_json(to_json(old)), 0.3 if method == "risk" else None
    assert new.predict(expression, base_rate=rate).equals(old.predict(expression, base_rate=rate))
    assert new.about == old.about
    assert new.learnt_from(simulate(old.about["trained_on"][0]["cohort"], 0))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[: len(text) // 2], "not JSON"),
        (lambda text: "", "not JSON"),
        (lambda text: pickle.dumps(dict(MODULES)), "not JSON"),
        (lambda text: "[1, 2]", "not a model of this project"),
        (lambda text: json.dumps({"format": 1}), "not a model of this project"),
        (lambda text: text.replace('"format": 1', '"format": 3'), "format 3, newer"),
        (lambda text: text.replace('"slope": ', '"slope": -'), "checksum"),
        (lambda text: text.replace('"gene_weights"', '"weights"'), "damaged"),
    ],
)
def test_a_spoilt_file_is_named_with_what_is_wrong(spoil, message):
    with pytest.raises(al.InputError, match=f"^m.json .*{message}"):
        from_json(spoil((FIXTURES / "risk.json").read_text()), "m.json")
