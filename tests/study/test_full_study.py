from collections import Counter

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.genes import symbols
from analysis_lib.sources import breast, recipes
from analysis_lib.sources.download import fetch
from analysis_lib.sources.r_files import matrix, read_objects
from analysis_lib.sources.registry import FILES
from analysis_lib.sources.tables import resolve

pytestmark = pytest.mark.full

ESR1, GATA3, AURKA = 2099, 2625, 6790
COHORTS = {  # patients, genes, events, unknown outcomes, poor, good
    "nki": (295, 2722, 101, 0, 78, 207),
    "wang": (92, 4654, 31, 0, 27, 65),
    "hatzis": (614, 1258, 134, 0, 132, 75),
    "scanb": (400, 10000, 48, 0, 44, 134),
    "gse17536": (177, 16688, 36, 32, 31, 77),
    "gse33113": (85, 4657, 16, 1, 16, 46),
    "gse24549": (83, 9885, 43, 0, 35, 48),
}


@pytest.fixture(scope="module")
def survcomp(full):
    return read_objects(fetch(FILES[recipes.SURVCOMP]))


@pytest.mark.parametrize("name", COHORTS)
def test_cohort_counts(full, name):
    cohort = al.load_study("full", max_stage=4).cohorts[name]
    event, labels = cohort.clinical["event"], cohort.labels()
    outcomes = (event.sum(), event.isna().sum(), labels.sum(), (labels == 0).sum())
    assert (*cohort.expression.shape, *outcomes) == COHORTS[name]
    assert 5 < cohort.clinical["years"].max() < 20


def test_only_metastases_and_colorectal_patients_at_stage_iv_are_left_out(full):
    found = {n: Counter(c.left_out.values()) for n, c in full.cohorts.items() if c.left_out}
    assert found.pop("unc") == {"not in keep: sample_type is metastasis or recurrence": 5}
    why = "stage 4, above max_stage"
    assert found == {"gse17536": {why: 39}, "tcga_colon": {why: 39}, "tcga_rectum": {why: 13}}


def test_the_bundled_cohorts_are_part_of_it(full, bundled):
    assert set(full.cohorts) == {*bundled.cohorts, *COHORTS}
    for name in set(bundled.cohorts) - {"nki"}:
        assert full.cohorts[name].clinical.equals(bundled.cohorts[name].clinical)


def test_every_nki_array_is_joined_to_its_own_patient(full, survcomp):
    nki = full.cohorts["nki"]
    theirs = matrix(survcomp["nki7g"].assayData.frame["exprs"]).loc["NM_000125"] * np.log2(10)
    theirs = theirs[[f"NKI_{patient}" for patient in nki.clinical["patient"]]].to_numpy()
    assert np.abs(nki.expression[ESR1] - theirs).max() < 0.02


def test_every_wang_array_has_one_clear_name(full):
    files = [fetch(FILES[file]) for file in recipes.WANG]
    correlations = breast.wang_correlations(*files)
    runner_up, best = np.sort(correlations, axis=1)[:, -2:].T
    assert correlations.shape == (92, 286) and correlations.idxmax(axis=1).is_unique
    assert best.min() > 0.79 and runner_up.max() < 0.7


def test_wangs_arrays_agree_with_the_table_of_their_outcome(full, survcomp):
    vdx = survcomp["vdx7g"]
    theirs = matrix(vdx.assayData.frame["exprs"]).loc["208079_s_at"]
    theirs.index = vdx.phenoData.data["filename"].str.removesuffix(".CEL.gz").astype(str)
    assert full.cohorts["wang"].expression[AURKA].corr(theirs) > 0.9


def test_all_of_wangs_patients_have_an_outcome(full):
    clinical = pd.read_csv(resolve("gse2034_clinical"), index_col="sample")
    assert (len(clinical), clinical["event"].sum(), clinical["years"].count()) == (286, 107, 286)
    assert clinical.index.is_unique and clinical.index.str.fullmatch(r"GSM\d+").all()


@pytest.mark.parametrize("name", ["nki", "wang"])
def test_proliferation_is_prognostic(full, separation, name):
    cohort = full.cohorts[name]
    assert separation(cohort, full.gene_lists["proliferation"], cohort.labels()) > 0.6


@pytest.mark.parametrize("name", ["nki", "wang", "scanb"])
def test_oestrogen_genes_match_recorded_er_status(full, separation, name):
    cohort = full.cohorts[name]
    assert separation(cohort, [ESR1, GATA3], cohort.clinical["er"]) > 0.85


def test_hatzis_tells_its_two_studies_apart(full):
    clinical = full.cohorts["hatzis"].clinical
    assert clinical["batch"].value_counts().to_dict() == {"GSE25066": 507, "GSE16446": 107}


@pytest.mark.parametrize("name", ["gse17536", "gse33113"])
def test_y_genes_match_recorded_sex(full, sex_separation, name):
    assert sex_separation(full.cohorts[name]) > 0.9


@pytest.mark.parametrize("name", ["gse17536", "gse24549"])
def test_stage_three_recurs_more_than_stage_two(full, name):
    rate = full.cohorts[name].clinical.groupby("stage")["event"].mean()
    assert rate[3] > rate[2]


def test_the_compendium_is_1059_arrays_on_a_log2_scale(full):
    assert sum(map(len, full.compendium.values())) == 1059
    for expression in full.compendium.values():
        assert expression.shape[1] > 5000
        assert 0.25 < expression.std().median() < 1.2


def test_gene_set_counts(full):
    databases = Counter(name for found_in in full.gene_sets.origins.values() for name in found_in)
    assert databases == {
        "GO": 1454, "KEGG": 200, "BioCarta": 248, "GenMAPP and others": 191, "Reactome": 430,
        "TF targets": 615, "Tissue": 35,
    }  # fmt: skip
    assert {"V$OCT1_01", "V$E2F_01"} < set(full.gene_sets)
    assert (len(full.go_sets), len(full.published_modules)) == (1454, 454)


def test_no_signature_learned_on_these_patients_is_a_gene_set(full):
    assert not [name for name in full.gene_sets if name.startswith(("VANTVEER", "WANG_"))]


def test_joined_symbols_and_dates_are_read_as_genes(full):
    assert {"ADH1A", "ADH1C"} < set(
        symbols(full.gene_sets["1_AND_2_METHYLNAPHTHALENE_DEGRADATION"])
    )
    assert {"SEPTIN5", "SEPTIN6"} < set(symbols(full.published_modules.genes()))


def test_the_network_is_near_the_papers(full):
    within_go = full.network.subgraph(full.go_sets.genes())
    connected = sum(degree > 0 for _, degree in within_go.degree)
    assert connected == pytest.approx(6090, rel=0.02)
    assert within_go.number_of_edges() == pytest.approx(31000, rel=0.03)


@pytest.mark.parametrize(
    ("name", "size", "member"),
    [("literature", 614, "KRAS"), ("mutated", 755, "APC"), ("chemokine", 190, "CXCR3")],
)
def test_gene_lists(full, name, size, member):
    assert len(full.gene_lists[name]) == size
    assert member in symbols(full.gene_lists[name])
