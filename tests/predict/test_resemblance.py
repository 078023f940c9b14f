"""Right input is scored and a wrong scale is refused, on every bundled cohort."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.predict.reference import Reference
from analysis_lib.predict.resemblance import check_centring, check_platform

LN = np.log(2)


def z_scored(x):
    return (x - x.mean()) / x.std()


def is_refused(patients, cohort, described, widths):
    try:
        check_platform(patients, described, widths)
        check_centring(patients, cohort)
    except al.InputError:
        return True
    return False


def trials(name, x, seed, splits, genes):
    """Whether each kind of input is refused: for the highest risks, and for random patients."""
    rng, model = (
        np.random.default_rng(seed),
        al.load_model("colorectal" if "tcga" in name else "breast"),
    )
    orders = [model.decision_function(x).sort_values(ascending=False).index]
    orders += [rng.permutation(x.index) for _ in range(splits)]
    x = x.iloc[:, rng.permutation(x.shape[1])[:genes]]
    z, widths = z_scored(x), model.estimator.score_.damping
    for (split, order), size in product(enumerate(orders), (20, len(x))):
        rest = rng.permutation(order[30:])[:size]
        tables = x.loc[rest], z.loc[rest], z_scored(x.loc[rest])
        log, part_of_z, own_z = ((table, Reference.of(table, unit_free=True)) for table in tables)
        for count in (1, 5, 10, 30):
            ours, ours_z = x.loc[order[:count]], z.loc[order[:count]]
            kinds = {
                "right": (ours, log),
                "right, z-scored together": (ours_z, part_of_z),
                "z-scores against logs": (ours_z, log),
                "logs against z-scores": (ours, own_z),
                "ln against log2": (ours * LN, log),
                "log2 against ln": (ours / LN, log),
                "log10 against log2": (ours * np.log10(2), log),
            }
            if count > 1:
                kinds["each z-scored alone"] = (z_scored(ours), own_z)
            for kind, (patients, reference) in kinds.items():
                refused = is_refused(patients, *reference, widths)
                yield {
                    "cohort": name,
                    "kind": kind,
                    "count": count,
                    "top": not split,
                    "small": size == 20,
                    "refused": refused,
                }


@pytest.fixture(scope="module")
def breast():
    return al.load_model("breast")


@pytest.fixture(scope="module")
def nki(bundled):
    return bundled.cohorts["nki"].expression


def test_right_input_is_seldom_refused_and_a_wrong_scale_seldom_passes(bundled):
    cohorts = bundled.cohorts.items()
    table = pd.DataFrame(row for n, c in cohorts for row in trials(n, c.expression, 0, 1, 2000))
    is_right, is_base = (table["kind"].str.contains(word) for word in ("right", "log2"))
    assert table["refused"][is_right].mean() < 0.02
    assert table["refused"][~is_right & ~is_base].mean() > 0.99
    assert table["refused"][is_base & (table["count"] > 1)].mean() > 0.93
    assert table["refused"][is_base & table["cohort"].str.contains("duke|tcga")].all()


@pytest.mark.parametrize("name", ["nki", "unc", "sorlie", "duke"])
def test_the_highest_risks_are_scored_against_the_rest(breast, bundled, name):
    x = bundled.cohorts[name].expression
    top = breast.decision_function(x).nlargest(30).index
    assert set(breast.predict(x.loc[top], x.drop(top))["group"]) == {"high"}


@pytest.mark.parametrize("centre", [z_scored, lambda x: x - x.mean(), lambda x: x - x.median()])
def test_patients_centred_on_themselves_are_refused_unless_they_are_the_reference(
    breast, nki, centre
):
    top = breast.decision_function(nki).nlargest(30).index
    patients = centre(nki.loc[top]).round(2)
    for call in (breast.predict, breast.decision_function):
        with pytest.raises(al.InputError, match="among these samples alone"):
            call(patients, centre(nki.drop(top)))
    renamed = patients.rename(index="copy of {}".format)
    assert np.allclose(breast.predict(patients, renamed)["risk"], breast.predict(patients)["risk"])
    assert len(breast.predict(centre(nki), centre(nki).head(100))) == len(nki)


@pytest.mark.parametrize("count", [1, 5, 9])
def test_a_few_z_scores_are_told_from_ratios(breast, nki, count):
    x = nki.sample(frac=1, random_state=0)
    with pytest.raises(al.InputError, match="they are z-scores"):
        breast.predict(z_scored(x).head(count), x.tail(90))
    with pytest.raises(al.InputError, match="it holds z-scores"):
        breast.predict(x.head(count), z_scored(x.tail(90)))


@pytest.mark.parametrize("size", [20, 25])
def test_a_small_part_of_a_z_scored_cohort_with_gaps_is_a_reference(breast, bundled, size):
    z = z_scored(bundled.cohorts["sorlie"].expression).sample(frac=1, random_state=0)
    assert (breast.predict(z.head(30), z.iloc[30 : 30 + size])["warning"] == "").all()


def test_a_warning_is_on_the_rows_that_it_concerns(breast, nki):
    patients = nki.head(12).copy()
    patients.iloc[3, ::2] = 12
    warned = breast.predict(patients, nki.tail(200))["warning"]
    assert list(warned[warned != ""].index) == [patients.index[3]]
    assert warned.iloc[3].startswith("Do not rely")
    few = breast.predict(nki.iloc[[0, -1]], nki.tail(200))["warning"]
    assert "too few to show" in few.iloc[0] and few.iloc[1] == ""
