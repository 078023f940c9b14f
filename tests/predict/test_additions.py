"""Clinical variables beside the score, an update of a public model, and the cost of a panel."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib import evaluate
from analysis_lib.experiments import gains
from analysis_lib.predict.frozen import SavedModel
from analysis_lib.predict.frozen_json import from_json, to_json
from tests.simulated_cohorts import MODULES, simulate


def with_variables(name, seed, patients=200):
    """Stage, size and a category each shorten the time, whatever the expression."""
    cohort, rng = simulate(name, seed, patients), np.random.default_rng(seed + 99)
    stage, size = rng.integers(1, 5, patients), rng.uniform(1, 4, patients)
    kind = rng.choice(["usual", "Rare"], patients)
    pace = np.exp(0.8 * (stage - 2.5) + 0.4 * (size - 2.5) + 0.8 * (kind == "Rare"))
    years = cohort.clinical["years"] / pace
    clinical = cohort.clinical.assign(stage=stage, size=size, kind=kind, years=years.clip(upper=99))
    return replace(cohort, clinical=clinical, covariates=("kind",))


@pytest.fixture(scope="module")
def patients():
    return evaluate.Patients([with_variables(name, seed) for seed, name in enumerate("abc")])


@pytest.fixture(scope="module")
def result(patients):
    return al.benchmark({"m": al.RiskModel(MODULES, clinical=True)}, patients, keep_fits=True)


@pytest.fixture(scope="module")
def saved(result):
    return from_json(to_json(SavedModel(result.fits["m", 0, 0])))


def test_the_combination_beats_each_part_on_held_out_cohorts(result, patients):
    arms = gains.with_clinical(result, patients, patients.held_out())
    leads = gains.against(arms, gains.COMBINED)
    assert list(leads["rival"]) == [gains.EXPRESSION, gains.CLINICAL]
    assert (leads["low"] > 0.02).all()


def test_predict_gives_the_combination_that_was_validated(saved, result, patients):
    cohort = patients.cohorts["a"]
    table = saved.predict(cohort.expression, clinical=cohort.clinical)
    rows = result.where(cohort="a").predictions
    assert np.allclose(table["risk"], rows["combined"] / rows["combined"].std(ddof=0))
    assert np.allclose(table["expression_risk"], rows["score"])
    assert np.allclose(table.filter(regex="effect_|remainder").sum(axis=1), table["risk"])
    staged = table[table["driver_1"] == "stage"]
    assert ((staged["direction_1"] == "up") == (cohort.clinical["stage"][staged.index] > 2.5)).all()
    rates = evaluate.event_rates(rows, evaluate.thirds(rows.assign(score=rows["combined"])))
    assert np.allclose(
        table.groupby("group")["probability"].mean()[rates.index], rates["estimate"], atol=0.12
    )


def test_the_unit_of_size_the_case_of_a_level_and_the_outcome_change_no_risk(saved, patients):
    x, given = patients.cohorts["a"].expression, patients.cohorts["a"].clinical
    other = given.assign(size=10 * given["size"], kind=given["kind"].str.upper()).iloc[::-1, 2:]
    ours, theirs = (saved.predict(x, clinical=table)["risk"] for table in (given, other))
    assert np.allclose(ours, theirs)
    assert np.isclose(saved.predict(x.iloc[[3]], x, given)["risk"].item(), ours.iloc[3])


def test_variables_need_the_references_too(saved, patients):
    x, given = patients.cohorts["a"].expression, patients.cohorts["a"].clinical
    with pytest.raises(al.InputError, match="Add their rows"):
        saved.predict(x.head(30), x.tail(100), given.head(30))
    with pytest.raises(al.InputError, match="cannot be told apart"):
        saved.predict(x.head(30).set_axis(x.index[-30:]), x.tail(100), given)
    table = saved.predict(x, clinical=pd.DataFrame({"height": 1.7}, x.index))
    assert table["risk"].equals(saved.predict(x)["risk"])
    assert "expression alone" in table.attrs["notes"][0]


@pytest.mark.parametrize("basis", ["genes", "modules"])
def test_an_update_keeps_what_was_known_and_learns_what_is_new(basis):
    def with_second_cause(seed, patients):
        cohort = simulate("own", seed, patients)
        second = cohort.expression.filter(MODULES["set 5"]).mean(axis=1)
        years = cohort.clinical["years"] * np.exp(-(second - second.mean()) / second.std())
        return replace(cohort, clinical=cohort.clinical.assign(years=years.clip(upper=99)))

    public = [simulate(name, seed, 300) for seed, name in enumerate("ab")]
    start = SavedModel(al.RiskModel(MODULES, basis=basis).fit_cohorts(public))
    own, new = with_second_cause(7, 80), with_second_cause(8, 1500)
    unseen = al.GeneSets({name: genes for name, genes in MODULES.items() if name != "set 0"})
    updated = al.RiskModel(unseen, basis=basis, start=start).fit_cohorts([own])
    reloaded, alone = (
        from_json(to_json(SavedModel(updated))),
        al.RiskModel(unseen).fit_cohorts([own]),
    )
    ours, *rivals = (
        m.score(new.expression, new.clinical) for m in (reloaded.estimator, start.estimator, alone)
    )
    assert ours > max(rivals) + 0.01
    assert [reloaded.learnt_from(c) for c in (public[0], own, new)] == ["a", "own", None]


def test_a_panel_is_scored_with_its_cost_or_refused(bundled):
    patients = evaluate.Patients([bundled.cohorts[name] for name in ("nki", "duke")])
    method = al.RiskModel(bundled.collection("Hallmark"), basis="genes")
    result = al.benchmark({"m": method}, patients, keep_fits=True)
    costs = gains.panel_costs(result, patients, patients.held_out(), 0)
    assert costs["estimate"].iloc[0] < min(0, costs["estimate"].iloc[-1])
    model = SavedModel(
        result.fits["m", 0, 0],
        {"panels": costs.assign(is_useful=costs["genes"] > 100).to_dict("records")},
    )
    x = bundled.cohorts["unc"].expression.filter(model.estimator.genes_).dropna(axis=1)
    assert model.predict(x.iloc[:, :250])["warning"].str.contains("panels of 200 changed").all()
    assert set(model.predict(x)["warning"]) == {""}
    with pytest.raises(al.InputError, match="200 are needed"):
        model.predict(x.iloc[:, :150])
