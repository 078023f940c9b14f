from collections import Counter

import numpy as np
import pytest

import analysis_lib as al
from analysis_lib._runtime.paths import DATA
from analysis_lib.genes import symbols

ESR1, GATA3 = 2099, 2625
COHORTS = {  # patients, genes, events, poor, good
    "nki": (295, 2722, 79, 48, 232),
    "duke": (158, 8646, 50, 42, 60),
    "sorlie": (115, 12759, 38, 38, 16),
    "unc": (119, 15501, 30, 30, 9),
    "tcga_colon": (291, 17392, 82, 76, 59),
    "tcga_rectum": (89, 17392, 19, 16, 21),
}


def test_the_data_folder_is_under_30_mb():
    assert sum(path.stat().st_size for path in DATA.rglob("*") if path.is_file()) < 30e6


@pytest.mark.parametrize("name", COHORTS)
def test_cohort_counts(name):
    cohort = al.load_study("bundled", max_stage=4).cohorts[name]
    labels = cohort.labels()
    events = cohort.clinical["event"].sum()
    assert (*cohort.expression.shape, events, labels.sum(), (labels == 0).sum()) == COHORTS[name]


@pytest.mark.parametrize("name", COHORTS)
def test_expression_is_log2_and_time_is_in_years(bundled, name):
    cohort = bundled.cohorts[name]
    assert 0.35 < cohort.expression.std().median() < 1
    assert np.nanmax(cohort.expression) < 25
    assert 5 < cohort.clinical["years"].max() < 20


def test_only_metastases_and_colorectal_patients_at_stage_iv_are_left_out(bundled):
    found = {n: Counter(c.left_out.values()) for n, c in bundled.cohorts.items() if c.left_out}
    assert found.pop("unc") == {"not in keep: sample_type is metastasis or recurrence": 5}
    why = "stage 4, above max_stage"
    assert found == {"tcga_colon": {why: 39}, "tcga_rectum": {why: 13}}


def test_sorlies_imputed_values_are_unmeasured(bundled):
    expression = bundled.cohorts["sorlie"].expression
    narrow = expression[expression.isna().mean(axis=1) > 0.45]
    assert len(narrow) == 68
    assert 6500 < narrow.isna().all().sum() < 6700
    commonest = expression.apply(lambda array: array.value_counts(normalize=True).max(), axis=1)
    assert commonest.max() < 0.03


def test_tcga_keeps_its_gaps_and_has_no_negative_counts(bundled):
    expression = bundled.cohorts["tcga_colon"].expression
    assert np.nanmin(expression) == 0
    assert expression.isna().any(axis=1).sum() == 16


@pytest.mark.parametrize("name", ["duke", "sorlie", "unc"])
def test_oestrogen_genes_match_recorded_er_status(bundled, separation, name):
    cohort = bundled.cohorts[name]
    assert separation(cohort, [ESR1, GATA3], cohort.clinical["er"]) > 0.75


@pytest.mark.parametrize("name", ["tcga_colon", "tcga_rectum"])
def test_y_genes_match_recorded_sex(bundled, sex_separation, name):
    assert sex_separation(bundled.cohorts[name]) > 0.95


def test_nkis_probes_are_named_rightly(bundled, separation):
    nki = bundled.cohorts["nki"]
    assert nki.expression[ESR1].corr(nki.expression[GATA3]) > 0.7
    assert separation(nki, bundled.gene_lists["proliferation"], nki.labels()) > 0.7


def test_gene_set_counts(bundled):
    databases = Counter(
        name for found_in in bundled.gene_sets.origins.values() for name in found_in
    )
    assert databases == {
        "GO": 870, "Reactome": 859, "WikiPathways": 419, "TF targets": 546, "Hallmark": 50,
    }  # fmt: skip
    assert bundled.gene_sets.sizes().between(20, 300).all()
    assert {"OCT1_01", "E2F_Q6"} < set(bundled.gene_sets)
    assert len(bundled.go_sets) == 1477
    assert len(bundled.published_modules) == 431


def test_no_set_with_extra_terms_is_committed(bundled):
    names = [name for sets in bundled.collections.values() for name in sets]
    assert not [name for name in names if name.startswith(("KEGG_", "BIOCARTA_", "ST_"))]


def test_network_counts(bundled):
    assert (bundled.network.number_of_edges(), len(bundled.network)) == (44754, 10812)
    assert bundled.network.has_edge(7157, 4193)  # TP53 and MDM2


@pytest.mark.parametrize(
    ("name", "size", "member"),
    [
        ("omim", 28, "APC"),
        ("mutated", 20, "KRAS"),
        ("chemokine", 165, "CXCR3"),
        ("proliferation", 327, "MKI67"),
    ],
)
def test_gene_lists(bundled, name, size, member):
    assert len(bundled.gene_lists[name]) == size
    assert member in symbols(bundled.gene_lists[name])
