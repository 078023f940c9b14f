"""The shipped models' clinical variables, as users code them."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.predict.risk.variables import as_learnt
from docs.build import models

RNG = np.random.default_rng(0)
MM = RNG.lognormal(np.log(22), 0.5, 60).round()
T = np.digitize(MM, [20, 50], right=True) + 1
AGE, YES = RNG.integers(35, 80, 60), RNG.integers(0, 2, 60)
load = cache(al.load_model)


@pytest.fixture(scope="module")
def x(bundled):
    return bundled.cohorts["unc"].expression.dropna(axis=1).iloc[:60, ::8]


def predict(x, own, typical=None, model="breast", count=5):
    """The first patients against the others, each with their rows of a table of their own."""
    own, typical = (
        al.read_clinical(pd.DataFrame({"sample": x.index, **columns})[rows], event="none")
        for columns, rows in ((own, slice(count)), (typical or own, slice(count, None)))
    )
    return load(model).predict(x[:count], x[count:], pd.concat([own, typical]))


def test_stated_units_give_the_same_risks_and_categories_similar_ones(x):
    mm = predict(x, {"Size (mm)": MM}, count=20)["risk"]
    assert np.allclose(predict(x, {"Size (cm)": MM / 10}, {"Size (mm)": MM}, count=20)["risk"], mm)
    assert np.allclose(predict(x, {"Size": MM / 10}, count=20)["risk"], mm)
    assert abs((predict(x, {"pT": T}, count=20)["risk"] - mm).mean()) < 0.2


@pytest.mark.parametrize("count", [1, 5])
@pytest.mark.parametrize(
    ("own", "typical", "cause"),
    [
        ({"Tumor size (mm)": MM}, {"T stage": T}, "are measurements, and the reference's are T"),
        ({"T stage": T}, {"Size": MM / 10}, "are T categories, and the reference's are meas"),
        ({"Size (cm)": T}, {"Size": T}, "are measurements"),
        ({"Size": MM}, {"Size": MM / 10}, "different scales"),
        ({"Size": MM / 10}, {"Size (cm)": MM / 10}, "different scales"),
    ],
)
def test_sizes_of_another_kind_than_the_references_are_refused(x, own, typical, cause, count):
    with pytest.raises(al.InputError, match=cause):
        predict(x, own, typical, count=count)


def test_patients_of_two_files_who_are_their_own_reference_need_one_unit(x):
    sizes = {"size": np.r_[MM[:20] / 10, MM[20:]], "size_unit": [None] * 20 + ["mm"] * 40}
    with pytest.raises(al.InputError, match="different scales"):
        load("breast").predict(x, clinical=pd.DataFrame(sizes, x.index))


def test_days_against_years_are_refused_and_an_unusual_patient_is_not(x):
    for factors in ((365, 1), (1, 365)):
        ages = pd.DataFrame({"age": AGE * np.repeat(factors, [5, 55])}, x.index)
        with pytest.raises(al.InputError, match="age is typically"):
            load("breast").predict(x[:5], x[5:], ages)
    unusual = predict(x, {"Age": 12, "Size (mm)": 2}, {"Age": AGE, "Size (mm)": MM}, count=1)
    assert "with age, size" in unusual.attrs["notes"][0]


def test_yes_and_no_are_1_and_0(x):
    digits = {"suboptimal_debulking": YES}
    words = {"Suboptimal debulking": np.array(["No", "yes"])[YES]}
    ours, theirs = (predict(x, given, digits, "ovarian") for given in (words, digits))
    assert ours["risk"].equals(theirs["risk"]) and "expression_risk" in ours
    levels = pd.Series(1.0, pd.MultiIndex.from_product([["smokes"], ["no", "yes"]]))
    found, _ = as_learnt(pd.DataFrame({"Smokes": [1, 0]}), levels.rename_axis(["variable", ""]))
    assert list(found["smokes"]) == ["yes", "no"]


def test_each_unused_variable_is_named_with_its_reason(x):
    own = {"Age": AGE, "Grade": 2, "Nodes": YES, "Size (mm)": MM, "usual_histology": YES + 1}
    notes = predict(x, own, own | {"Nodes": ""}, "bladder").attrs["notes"]
    assert notes == [
        "The risk combines expression with age.",
        "Not used: grade, as it does not vary in the reference.",
        "Not used: size, as it takes a T category, not a diameter.",
        "Not used: node, as it is known for under half of the reference.",
        "Not used: usual_histology, as it takes yes or no, or 1 or 0, and not '2.0'.",
    ]
    assert "Not used: er, as no column was read as it." in predict(x, {"Age": AGE}).attrs["notes"]
    assert load("breast").predict(x).attrs["notes"] == [
        "Not used: age, grade, size, er, node, as no clinical table was given."
    ]


def test_a_column_that_the_reader_turned_down_is_not_used(x):
    table = predict(x, {"ER": np.arange(60) % 2 + 1, "Grade": 5 + T})
    assert table.attrs["notes"][0] == "The risk is from expression alone."


def test_cards_give_the_coding_and_the_terms():
    glioma, ovarian = (models.card(load(disease)) for disease in ("glioma", "ovarian"))
    assert "oligodendroglioma or a mixed" in glioma and "non-commercial" in glioma
    assert "surgery was suboptimal" in ovarian and "non-commercial" not in ovarian
