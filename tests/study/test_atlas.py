from collections import Counter

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.evaluate.clinical import clinical_variables
from analysis_lib.evaluate.splits import Patients
from analysis_lib.experiments.van_vliet import Settings, make_design
from analysis_lib.genes import symbols
from analysis_lib.sources.tables import resolve
from analysis_lib.study.from_file import study_entries
from analysis_lib.study.repeats import ONE_PATIENT, find_duplicates

pytestmark = pytest.mark.full

COHORTS = {  # patients and deaths in the file, then among those who are analysed
    "freije": (85, 59, 81, 55),
    "phillips": (77, 62, 77, 62),
    "nutt": (50, 33, 50, 33),
    "ducray": (52, 43, 52, 43),
    "joo": (55, 46, 44, 36),
    "vital": (40, 24, 40, 24),
    "chop": (181, 105, 181, 105),
    "rchop": (233, 60, 233, 60),
    "emtab386": (129, 73, 129, 73),
    "gse51088": (152, 112, 122, 93),
    "gse8842": (83, 15, 68, 14),
    "gse19829": (42, 23, 42, 23),
    "gse1827": (80, 44, 80, 44),
    "gse5287": (30, 25, 30, 25),
}


@pytest.mark.parametrize("name", COHORTS)
def test_cohort_counts(atlas, name):
    in_file = pd.read_csv(resolve(study_entries("atlas").cohorts[name].clinical.name))["event"]
    cohort = atlas.cohorts[name].with_outcome()
    event = cohort.clinical["event"]
    assert (in_file.count(), in_file.sum(), len(event), event.sum()) == COHORTS[name]
    assert 4 < cohort.clinical["years"].max() < 22
    assert cohort.expression.shape[1] > 1700 and 0.2 < cohort.expression.std().median() < 2


def test_it_adds_four_diseases_to_the_full_study(atlas, full):
    assert list(atlas.cohorts) == [*full.cohorts, *COHORTS] and atlas.roles == full.roles
    assert Counter(cohort.disease for cohort in atlas.cohorts.values()) == {
        "breast": 7, "colorectal": 5, "glioma": 6, "lymphoma": 2, "ovarian": 4, "bladder": 2,
    }  # fmt: skip


@pytest.mark.parametrize("disease", ["glioma", "lymphoma", "ovarian", "bladder"])
def test_the_horizon_is_the_year_with_most_of_the_rarer_label(atlas, disease):
    cohorts = atlas.by_disease()[disease]

    def rarer(years):
        return sum(np.bincount(cohort.labels(years), minlength=2).min() for cohort in cohorts)

    assert {cohort.horizon for cohort in cohorts} == {max(range(1, 11), key=rarer)}


def test_freijes_possible_repeats_stay_on_one_side(atlas):
    freije = atlas.cohorts["freije"]
    groups = freije.clinical["split_group"]
    assert groups.nunique() <= 74
    # Alive at 34 with 60 and with 63 months of follow-up, and each other's most similar array.
    assert groups["GSM99504"] == groups["GSM99498"]
    for seed in range(5):
        halves = Patients([freije]).halves("freije", seed)
        first, second = (set(groups[half.get_level_values("sample")]) for half in halves)
        assert first and second and not first & second


def test_only_primary_tumours_are_analysed_at_every_stage(atlas):
    for name in COHORTS:
        assert set(atlas.cohorts[name].clinical.get("sample_type", ["tumor"])) == {"tumor"}
    assert (atlas.cohorts["emtab386"].clinical["stage"] == 4).sum() == 19


def test_nothing_predicted_from_expression_is_a_clinical_variable(atlas):
    tables = [clinical_variables(atlas.cohorts[name]) for name in COHORTS]
    assert {variable for table in tables for variable, _ in table} == {
        "age", "grade", "stage", "size", "node", "oligodendroglial", "usual_histology",
        "suboptimal_debulking",
    }  # fmt: skip


@pytest.mark.parametrize("name", ["chop", "rchop"])
def test_a_death_at_time_zero_is_a_poor_outcome(atlas, name):
    cohort = atlas.cohorts[name]
    assert cohort.labels()[cohort.clinical.query("years == 0").index].tolist() == [1]


def test_symbols_that_r_mangled_are_read(atlas):
    assert {"HLA-DRA", "NKX2-2"} < set(symbols(atlas.cohorts["freije"].expression))


@pytest.mark.parametrize("name", ["freije", "phillips", "joo", "vital"])
def test_y_genes_match_recorded_sex(atlas, sex_separation, name):
    assert sex_separation(atlas.cohorts[name]) > 0.85


def test_missing_values_stay_missing_and_are_scored(atlas):
    cohort = atlas.cohorts["gse1827"]
    assert cohort.expression.isna().to_numpy().mean() == pytest.approx(0.16, abs=0.01)
    proliferation = al.Signature(sorted(atlas.gene_lists["proliferation"]))
    assert proliferation.decision_function(cohort.expression).notna().all()


def test_no_array_is_in_the_study_twice(atlas):
    tables = {name: atlas.cohorts[name].expression for name in COHORTS} | dict(atlas.compendium)
    pairs = find_duplicates(
        al.Cohort(name, table, pd.DataFrame({"event": np.nan}, table.index))
        for name, table in tables.items()
    )
    assert ONE_PATIENT not in set(pairs.query("cohort != other_cohort")["verdict"])
    assert sum(map(len, atlas.compendium.values())) == 652


@pytest.mark.parametrize("training", ["nki", "emtab386", "gse1827"])
def test_no_cohort_judges_modules_that_it_helped_to_find(atlas, training):
    design = make_design(atlas, Settings(training=training))
    for experiment in (*design.experiments.values(), *design.elsewhere("V").values()):
        if "HCC" not in experiment.compendia:  # So is in it, and so does not judge it
            continue
        parts = experiment.compendia["HCC"].parts.values()
        arrays = [sample for part in parts for sample in part.index if sample.startswith("GSM")]
        assert len(arrays) == len(set(arrays)) > 500
        for cohort in experiment.validation:
            assert set(arrays).isdisjoint(cohort.clinical.index)
