import pytest
from sklearn.base import clone

import analysis_lib as al
from analysis_lib.genes import to_entrez

# A gene that each paper reports as higher with a poor outcome, and one as lower.
KNOWN = {
    ("breast", "70-gene"): ("CCNE2", "SCUBE2"),
    ("breast", "76-gene"): ("PLK1", "CD44"),
    ("breast", "genomic grade"): ("AURKA", "CX3CR1"),
    ("breast", "21-gene"): ("MKI67", "PGR"),
    ("breast", "Naderi"): ("BUB1", "DCN"),
    ("colorectal", "7-gene"): ("FAP", "MKI67"),
    ("glioma", "mesenchymal-proneural"): ("CHI3L1", "OLIG2"),
    ("lymphoma", "Shipp"): ("PDE4B", "NR4A3"),
    ("ovarian", "Bonome"): ("RECK", "BOP1"),
}


@pytest.mark.parametrize(("disease", "name"), KNOWN)
def test_a_higher_score_is_a_higher_risk(disease, name):
    signature = al.published_signatures(disease)[f"{name} (approximated)"]
    poor, good = signature.weights[to_entrez(KNOWN[disease, name]).tolist()]
    assert poor > 0 > good and not signature.unrecognised


def test_a_disease_goes_by_its_usual_words():
    assert list(al.published_signatures("Colon cancer")) == ["7-gene (approximated)"]
    assert al.published_signatures("bladder") == al.published_signatures("unspecified") == {}


def test_a_benchmark_skips_the_cohort_that_a_signature_was_learnt_from(bundled):
    result = al.benchmark(al.published_signatures("breast"), bundled.by_disease()["breast"][:2])
    judges = result.predictions.groupby("method")["cohort"].agg(set)
    assert judges["70-gene (approximated)"] == {"duke"}
    assert judges["genomic grade (approximated)"] == {"nki", "duke"}


def test_the_origin_survives_cloning_and_saving(bundled, tmp_path):
    clone(al.Signature(["MKI67"], learnt_from="NKI")).save(tmp_path / "s.json")
    with pytest.raises(al.NotApplicable, match="learnt from"):
        al.load_model(tmp_path / "s.json").predictions(*[bundled.cohorts["nki"]] * 2)


def test_weights_follow_the_genes_and_cannot_be_changed_from_outside():
    signature = al.Signature({"MKI67": 2})
    weights = signature.weights
    weights[:] = 0
    assert signature.weights.to_dict() == {4288: 2}
    assert signature.set_params(genes=["ESR1"]).weights.to_dict() == {2099: 1}
