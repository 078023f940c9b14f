import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.check import check_study
from analysis_lib.study.repeats import identities
from analysis_lib.study.tissue import normal_samples
from tests.simulated_cohorts import simulate


@pytest.fixture
def study_file(tmp_path):
    """Writes a simulated cohort with further clinical columns, and a study file with these keys."""

    def write(keys="", top="", change=lambda expression: expression, **columns):
        cohort = simulate("s", 0, patients=40)
        change(cohort.expression).T.rename_axis("entrez").to_csv(tmp_path / "e.csv")
        padded = {n: [*v, *[v[-1]] * (40 - len(v))] for n, v in columns.items()}
        cohort.clinical.assign(**padded).to_csv(tmp_path / "c.csv")
        entry = f'[cohorts.mine]\nexpression = "e.csv"\nclinical = "c.csv"\nscale = "log"\n{keys}'
        (tmp_path / "study.toml").write_text(f"{top}\n{entry}")
        return tmp_path / "study.toml"

    return write


def left_out(path, **options):
    return dict(al.load_study(path, **options).cohorts["mine"].left_out)


@pytest.mark.parametrize(
    ("column", "cells", "normal"),
    [
        ("sample_type", ["Primary Tumor", "Solid Tissue Normal", "Metastatic"], [1]),
        ("shortLetterCode", ["TP", "NT", "TM"], [1]),
        ("tissue", ["colon", "normal colon mucosa of a cancer patient", "colon"], [1]),
        ("group", ["HCC tumor", "adjacent non-tumor", "HCC tumor"], [1]),
        ("title", ["Tumor_1", "Normal_1", "tumor-adjacent 2"], [1, 2]),
        ("type", ["T", "N", "T"], [1]),
        ("PAM50 subtype", ["LumA", "Normal", "Basal"], []),
        ("type", ["LumA", "Normal", "Basal"], []),
        ("tissue", ["breast cancer", "normal-like breast cancer", "breast cancer"], []),
        ("diagnosis", ["leukemia", "leukemia, normal karyotype", "leukemia"], []),
        ("CEA status", ["raised", "normal", "raised"], []),
        ("cancer_status", ["WITH TUMOR", "TUMOR FREE", "no tumor"], []),
        ("treatment group", ["control", "drug", "control"], []),
        ("sample group", ["control", "tamoxifen", "control"], []),
        ("sample_type", ["tumor", "control", "control"], [1, 2]),
        ("tissue", ["HCC", "control", "HCC"], [1]),
        ("source_name", ["AML, normal cytogenetics", "cytogenetically normal AML", "AML"], []),
        ("tissue", ["lung cancer", "lung cancer, matched normal", "tumor, normal tissue"], [1, 2]),
    ],
)
def test_normal_tissue_by_its_description(column, cells, normal):
    found = normal_samples(pd.DataFrame({column: cells}, list("abc")))
    assert list(found) == ["abc"[i] for i in normal]


def test_normal_tissue_by_its_name():
    names = ["TCGA-ZZ-7000-01A-11R", "TCGA.ZZ.7000.11A", "TCGA-ZZ-7001-06", "TCGA-ZZ-7002"]
    described = pd.DataFrame({"sample_type": "Primary Tumor"}, names)
    assert normal_samples(described) == {names[1]: "normal tissue (sample type 11)"}
    assert list(normal_samples(pd.DataFrame(index=["p1_tumor", "p1_normal"]))) == ["p1_normal"]


def test_n_is_normal_beside_the_same_name_with_t():
    names = ["P01N", "P01T", "N7", "T7", "8-n", "8-t", "N9", "LN1", "LT1"]
    assert list(normal_samples(pd.DataFrame(index=names))) == ["P01N", "N7", "8-n"]


def test_the_reference_of_a_two_colour_array_is_not_the_sample():
    one = pd.DataFrame({"source_name_ch1": "normal colon, pooled"}, list("abc"))
    assert list(normal_samples(one)) == list("abc")
    assert list(normal_samples(one.assign(source_name_ch2=["tumor", "normal", "tumor"]))) == ["b"]


def test_the_primary_tumour_of_a_patient_is_kept(study_file):
    kinds = ["Metastatic", "Primary Tumor", "Solid Tissue Normal", "Metastatic", "Primary Tumor"]
    path = study_file(patient=["p", "p", "p", *range(37)], sample_type=kinds)
    assert left_out(path) == {
        "s2": "normal tissue (sample_type is 'Solid Tissue Normal')",
        "s0": "the same patient as s1",
    }
    assert "s2" not in left_out(study_file("keep_normal = true", sample_type=kinds))


def test_a_copy_of_an_array_is_left_out_and_a_similar_one_is_kept(study_file):
    def with_twins(expression):
        expression = expression.copy()
        expression.loc["s1"] = expression.loc["s0"]
        expression.loc["s3"] = 0.75 * expression.loc["s2"] + 0.25 * expression.loc["s3"]
        return expression

    report = check_study(study_file(change=with_twins))
    assert report.sections["Left out of mine"] == {"the same array as s0": "s1 (1)"}
    assert report.duplicates[["sample", "other_sample", "verdict"]].to_numpy().tolist() == [
        ["s2", "s3", "similar"]
    ]


def test_every_stage_is_kept_unless_a_limit_is_set(study_file):
    stages = ["IV", "III", "", "I"]
    assert not left_out(study_file(stage=stages))
    limited = study_file("max_stage = 3", stage=stages)
    assert left_out(limited) == {"s0": "stage 4, above max_stage"}
    assert not left_out(limited, max_stage=4) and list(left_out(limited, max_stage=2)) == [
        "s0",
        "s1",
    ]


@pytest.mark.parametrize(("disease", "applies"), [("Colon cancer", True), ("glioma", False)])
def test_a_gene_list_judges_only_its_disease(study_file, tmp_path, disease, applies):
    (tmp_path / "mine.txt").write_text("TP53\nEGFR\n")
    study = al.load_study(study_file(top='[gene_lists]\nmutated = "mine.txt"'))
    assert study.has_gene_list("omim", disease) == applies
    assert study.gene_list("mutated", disease) == {7157, 1956}
    assert study.gene_list("proliferation", disease)
    with pytest.raises(al.NotApplicable, match="colorectal"):
        study.gene_list("chemokine", "unspecified")


def test_a_source_that_is_a_cohort_leaves_the_compendium():
    full, atlas = al.load_study("full"), al.load_study("atlas")
    moved = {name.partition("_")[2] for name in set(full.compendium) - set(atlas.compendium)}
    assert moved == {"gse1827", "gse5287", "gse8842", "gse19829", "gse51088"} < set(atlas.cohorts)


def test_a_split_group_is_kept_whole_and_on_one_side(study_file):
    (cohort,) = al.load_study(study_file()).cohorts.values()
    families = [f"family {row // 3}" for row in range(len(cohort.clinical))]
    (related,) = al.load_study(study_file(split_group=families)).cohorts.values()
    assert related.clinical.index.equals(cohort.clinical.index)
    groups = identities([related])["group"]
    assert groups.factorize()[0].tolist() == [row // 3 for row in range(len(families))]


def test_a_study_extends_a_shipped_one(study_file, bundled):
    top = 'extends = "bundled"\n[roles]\nvalidation = "mine"'
    study = al.load_study(study_file('disease = "Breast"', top))
    assert list(study.cohorts) == [*bundled.cohorts, "mine"]
    assert study.cohorts["mine"].disease == "breast"
    assert (study.roles.training, study.roles.validation) == ("nki", "mine")
    assert study.roles.network == bundled.roles.network and study.stand_ins == bundled.stand_ins
    full = al.load_study(study_file(top='extends = "full"'))
    assert {"wang", "mine"} <= set(full.cohorts) and "literature" in full.gene_lists
    with pytest.raises(al.InputError, match="Did you mean 'full'"):
        al.load_study(study_file(top='extends = "ful"'))
