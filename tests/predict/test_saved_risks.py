"""What a saved risk model says of real patients, and what it refuses to say."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.evaluate import FollowUp
from analysis_lib.predict.frozen import SavedModel
from analysis_lib.predict.frozen_json import from_json, to_json
from analysis_lib.predict.risk.probability import Calibration
from tests.simulated_cohorts import MODULES, simulate


@pytest.fixture(scope="module")
def saved(bundled):
    sets = al.GeneSets({**bundled.collection("Hallmark"), **bundled.collection("TF targets")})
    model = al.RiskModel(sets, basis="genes")
    return SavedModel(model.fit_cohorts([bundled.cohorts["nki"], bundled.cohorts["unc"]]))


@pytest.fixture(scope="module")
def duke(bundled):
    return bundled.cohorts["duke"].expression


def z_scored(x):
    return (x - x.mean()) / x.std()


@pytest.mark.parametrize("name", ["duke", "sorlie", "nki"])
def test_patients_and_a_reference_of_which_one_is_z_scored_are_refused(saved, bundled, name):
    x = bundled.cohorts[name].expression.sample(frac=1, random_state=0)
    patients, reference = x.head(30), x.iloc[30:]
    assert saved.predict(patients, reference)["group"].nunique() == 3
    for pair in ((patients, z_scored(reference)), (z_scored(x).head(30), reference)):
        for call in (saved.predict, saved.decision_function):
            with pytest.raises(al.InputError, match="do not resemble"):
                call(*pair)


@pytest.mark.parametrize("count", [1, 30])
def test_another_base_of_logarithms_is_refused(saved, duke, count):
    with pytest.raises(al.InputError, match="do not resemble"):
        saved.predict(duke.head(count) * np.log10(2), duke.iloc[30:])


def test_a_batch_of_only_high_risks_is_scored(saved, duke):
    high = saved.predict(duke)["risk"].nlargest(20).index
    assert set(saved.predict(duke.loc[high], duke)["group"]) == {"high"}


@pytest.mark.parametrize("as_gaps", [False, True])
def test_patients_with_a_third_of_the_genes_keep_their_groups(saved, duke, as_gaps):
    third = duke.iloc[:, ::3].reindex(columns=duke.columns) if as_gaps else duke.iloc[:, ::3]
    whole, table = saved.predict(duke), saved.predict(third, duke)
    assert table["risk"].std() == pytest.approx(1, abs=0.1)
    assert (table["group"] == whole["group"]).mean() > 0.8
    assert saved.predict(third.iloc[[4]], duke)["risk"].item() == table["risk"].iloc[4]


def test_each_driver_has_one_direction_and_the_parts_add_up(saved, duke):
    table = saved.predict(duke)
    assert np.allclose(table.filter(regex="effect_|remainder").sum(axis=1), table["risk"])
    columns = ["driver", "direction", "effect", "genes"]
    named = pd.wide_to_long(table.reset_index(), columns, "sample", "rank", sep="_")
    named = named[named["driver"] != ""]
    raises = (named["direction"] == "up") == (named["effect"] > 0)
    assert (raises.groupby(named["driver"]).nunique() == 1).all()
    assert named["driver"].str.startswith("HALLMARK_").all() and named["driver"].nunique() <= 8
    assert raises[named["driver"] == "HALLMARK_E2F_TARGETS"].sum() > 10
    for process in saved.estimator.score_.processes[:3]:
        rows = named[named["driver"] == process.name].reset_index()
        level = z_scored(duke.filter(process.genes)).mean(axis=1)[rows["sample"]].to_numpy()
        assert ((level > 0) == (rows["direction"] == "up")).mean() > 0.9
        assert len(al.Signature(rows["genes"][0].split()).genes_.intersection(process.genes)) == 5


def test_a_probability_needs_an_anchor(saved, duke):
    assert saved.predict(duke).filter(like="probability").isna().all(axis=None)
    table = saved.predict(duke, base_rate=0.1, endpoint="relapse")
    assert table["probability"].mean() == pytest.approx(0.1)
    assert table["probability"].between(table["probability_low"], table["probability_high"]).all()
    assert set(table["endpoint"]) == {"relapse within 5 years"}
    assert saved.probability(table["risk"], 0.1).equals(table.filter(like="probability"))
    with pytest.raises(al.InputError, match="between 0 and 1"):
        saved.predict(duke, base_rate=25)


def test_the_references_outcomes_anchor_it_and_the_patients_own_do_not(saved, bundled, duke):
    outcome = bundled.cohorts["duke"].clinical[["years", "event"]]
    patients, reference, known = duke.head(30), duke.iloc[30:], FollowUp.of(outcome.iloc[30:])
    rate = np.average(known.until(5).event, weights=known.weights(5))
    table, given = (
        saved.predict(patients, reference, outcome),
        saved.predict(patients, reference, base_rate=rate),
    )
    assert np.allclose(table["probability"], given["probability"])
    assert (table["probability_low"] < given["probability_low"]).all()
    assert saved.predict(patients, reference, outcome.head(30))["probability"].isna().all()


def test_the_slopes_error_covers_the_truth():
    rng, covered = np.random.default_rng(0), []
    for _ in range(100):
        x, cohort = rng.normal(size=400), np.arange(400) % 2
        poor = rng.logistic(size=400) < 0.7 * x - 2 * cohort
        line = Calibration.fit(x, poor, np.ones(400), cohort)
        covered.append(abs(line.slope - 0.7) < 1.96 * line.error)
    assert np.mean(covered) >= 0.88 and line.error < 0.5


@pytest.mark.parametrize(
    "disguise",
    [
        z_scored,
        lambda x: x.iloc[::7].round(3),
        lambda x: x.iloc[::-1] * 0.3 + 5,
        lambda x: z_scored(x.iloc[60:, ::4]),
    ],
    ids=["z-scored", "some, rounded", "other units", "fewer of both, z-scored"],
)
def test_training_patients_are_known_under_any_name(saved, bundled, disguise):
    nki, reloaded = bundled.cohorts["nki"], from_json(to_json(saved))
    x = disguise(nki.expression)
    names = [f"P{n}" for n in range(len(x))]
    mine = al.Cohort("mine", x.set_axis(names), nki.clinical.loc[x.index].set_axis(names))
    assert reloaded.learnt_from(mine) == "nki"
    with pytest.raises(al.NotApplicable, match="learnt from these patients"):
        al.benchmark({"saved": reloaded}, [mine])


def test_other_patients_may_have_a_training_cohorts_name(saved, bundled):
    for name in ("duke", "sorlie"):
        assert saved.learnt_from(replace(bundled.cohorts[name], name="nki")) is None
    assert not any(name in to_json(saved) for name in bundled.cohorts["unc"].clinical.index)


def test_a_public_accession_is_known_whatever_the_values():
    first, second = simulate("GSM10", 0), simulate("GSM10", 1)
    saved = SavedModel(al.RiskModel(MODULES).fit_cohorts([first]))
    assert saved.learnt_from(second) and not saved.learnt_from(simulate("S", 1))


@pytest.mark.parametrize(("low", "warns"), [(0.49, True), (None, True), (0.51, False)])
def test_a_model_that_may_be_chance_says_so(saved, duke, low, warns):
    row = {"measure": "C-index", "estimate": 0.55, "low": low, "high": 0.6}
    model = replace(saved, about={"validation": [row]})
    assert set(model.predict(duke)["warning"].str.contains("not shown to beat chance")) == {warns}
    if warns:
        with pytest.warns(UserWarning, match="beat chance"):
            model.decision_function(duke)
