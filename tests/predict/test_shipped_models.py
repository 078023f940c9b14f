import gzip
import json

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib._runtime.paths import DATA
from analysis_lib.batch.cli import main
from analysis_lib.predict.frozen_json import shipped_models
from docs.build import models
from tests.small_study import confound, write_small_study

DISEASES = ["bladder", "breast", "colorectal", "glioma", "lymphoma", "ovarian"]


def test_each_disease_has_a_model_and_the_data_stay_small():
    assert list(shipped_models()) == DISEASES
    assert sum(path.stat().st_size for path in DATA.rglob("*") if path.is_file()) <= 30e6
    with pytest.raises(al.InputError, match="nor a shipped model: bladder, breast"):
        al.load_model("brest")


@pytest.mark.parametrize("disease", DISEASES)
def test_a_model_holds_only_bundled_sets_and_has_its_card(disease, bundled):
    model = al.load_model(disease.title())
    assert all(genes <= bundled.gene_sets[name] for name, genes in model.estimator.modules_.items())
    assert set(model.estimator.genes_) <= bundled.gene_sets.genes()
    parameters = json.loads(gzip.decompress(shipped_models()[disease].read_bytes()))["parameters"]
    assert "training" not in parameters
    assert models.card(model) in models.PAGE.read_text(encoding="utf-8")


def test_the_models_know_their_patients_and_no_others(bundled):
    loaded = {disease: al.load_model(disease) for disease in DISEASES}
    for name, cohort in bundled.cohorts.items():
        known = {d: found for d, model in loaded.items() if (found := model.learnt_from(cohort))}
        assert known == {cohort.disease: name}


def test_only_a_weak_model_says_so_and_it_does_everywhere(tmp_path, capsys):
    study, weak = write_small_study(tmp_path, ["nki"]), str(tmp_path / "weak.json")
    confound(tmp_path, "nki")
    assert main(["train", str(study), "--out", weak]) == 0
    assert "not shown to beat chance" in capsys.readouterr().out
    for model, says in ((weak, True), ("breast", False)):
        out = tmp_path / f"{says}.csv"
        assert main(["predict", model, str(tmp_path / "nki.csv"), "--out", str(out)]) == 0
        texts = capsys.readouterr().out, out.with_suffix(".html").read_text(encoding="utf-8")
        texts += tuple(pd.read_csv(out)["warning"].fillna(""))
        assert {"not shown to beat chance" in text for text in texts} == {says}


@pytest.mark.full
def test_the_committed_models_and_cards_are_what_make_models_builds(atlas):
    built = models.build_all()
    assert sorted(built) == DISEASES
    assert models.page(built) == models.PAGE.read_text(encoding="utf-8")
    for disease, each in built.items():
        ours, committed = each.model.estimator, al.load_model(disease).estimator
        assert ours.marks_ == committed.marks_ and list(ours.modules_) == list(committed.modules_)
        assert np.allclose(ours.weights, committed.weights, atol=0.01 * ours.weights.abs().max())
        slopes = ours.calibration_.slope, committed.calibration_.slope
        assert np.isclose(*slopes, atol=1e-3)
