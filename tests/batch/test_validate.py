"""``compendium validate`` on users' files of real patients."""

import re

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from lifelines.utils import concordance_index

import analysis_lib as al
from analysis_lib.batch.cli import main
from analysis_lib.experiments import added_value
from tests.small_study import confound, write_small_study


def validate(*arguments):
    return main(["validate", *map(str, arguments)])


def heaviest(study, count=12):
    """Genes that every cohort measures, the most variable first."""
    tables = [cohort.expression for cohort in al.load_study(study).cohorts.values()]
    return pd.concat(tables, join="inner").dropna(axis=1).std().nlargest(count).index


def figures(out):
    table = pd.read_csv(out / "summary.csv")
    assert list(table) == ["method", "cohort", "measure", "estimate", "low", "high"]
    return table[table["method"] == "score"].set_index(["cohort", "measure"]).iloc[:, 1:]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ESR1"], "--disease: breast, colorectal"),
        (["ESR1", "bundled", "--disease", "brest"], "Did you mean 'breast'"),
        (["ESR1", "--cohorts", "duek"], "Did you mean 'duke'"),
        (["lost.txt", "--disease", "breast"], "is no file"),
        (["70-gene", "--base-rate", "30"], "between 0 and 1"),
        (["70-gene", "--seed", "x"], "whole number"),
        ([" "], "empty"),
    ],
)
def test_a_mistake_is_named_before_any_work(arguments, message, tmp_path, capsys):
    assert validate(*arguments, "--out", tmp_path / "out") == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_neither_a_users_file_nor_a_run_is_overwritten(tmp_path, capsys):
    for name, text in {"summary.csv": "mine", "run.json": '{"library_sha256": ""}'}.items():
        (out := tmp_path / name).mkdir()
        (out / name).write_text(text)
        assert validate("70-gene", "--cohorts", "duke", "--out", out) == 1
        assert "--out" in capsys.readouterr().err
        assert (out / name).read_text() == text


@pytest.mark.slow
def test_the_figures_are_lifelines_and_no_sample_is_named(tmp_path, bundled):
    study, out = write_small_study(tmp_path, ["nki", "duke"]), tmp_path / "out"
    weights = pd.Series(np.linspace(-1, 2, 12), heaviest(study), name="weight")
    score = tmp_path / "<b>{x} $1 'a' \"b\" *c*.csv"
    weights.rename_axis("entrez").to_csv(score)
    assert validate(score, study, "--out", out) == 0
    found, report = figures(out), (out / "report.html").read_text(encoding="utf-8")
    kept = pd.read_csv(out / "patients" / "12_scores.csv", dtype={"sample": str})
    for name, cohort in al.load_study(study).cohorts.items():
        z = ((cohort.expression - cohort.expression.mean()) / cohort.expression.std()).fillna(0)
        own = z[weights.index] @ weights / weights.abs().sum()
        listed = kept[kept["cohort"] == name].set_index("sample")["score"]
        assert np.allclose(listed[own.index], own, atol=1e-5)
        table = cohort.clinical[["years", "event"]].assign(score=own / own.std())
        c_index = concordance_index(table["years"], -own, table["event"])
        assert found["estimate"][name, "C-index"] == pytest.approx(c_index)
        growth = {"growth": z.filter(list(bundled.gene_lists["proliferation"])).mean(axis=1)}
        clinical = cohort.clinical.filter(["age", "stage", "grade", "size", "er", "node"])
        clinical = dict(clinical.fillna(clinical.mean()))
        for measure, held in {
            added_value.ALONE: {},
            added_value.PROLIFERATION: growth,
            added_value.BOTH: growth | clinical,
        }.items():
            cox = CoxPHFitter().fit(table.assign(**held), "years", "event")
            expected = np.exp([cox.params_["score"], *cox.confidence_intervals_.loc["score"]])
            assert found.loc[name, measure].tolist() == pytest.approx(expected, rel=2e-3)
    shared = re.sub('base64,[^"]*', "", report) + "".join(
        file.read_text(encoding="utf-8") for file in out.glob("tables/*")
    )
    assert not [sample for sample in kept["sample"] if sample in shared]
    assert "<b>{x}" not in report and "<em>c</em>" not in report and "&lt;b&gt;{x}" in report
    assert "Scorecard" not in report and not (out / "scorecard.md").exists()
    assert report.index("hazard ratio for one") < report.index("<img") < report.index("<h2")


@pytest.mark.slow
def test_a_rerun_resumes_only_if_the_score_is_the_same(tmp_path, capsys):
    study, out = write_small_study(tmp_path, ["nki"], times=False), tmp_path / "out"
    confound(tmp_path, "nki")
    score, ratios = tmp_path / "score.csv", []
    for weight, resumes in ((1, False), (1, True), (-1, False)):
        pd.DataFrame({"entrez": heaviest(study), "weight": weight}).to_csv(score, index=False)
        assert validate(score, study, "--out", out) == 0
        assert ("Finished earlier" in capsys.readouterr().out) == resumes
        ratios.append(figures(out).loc["pooled", "hazard ratio"])
    assert ratios[0]["estimate"] * ratios[2]["estimate"] == pytest.approx(1)
    assert ratios[0]["low"] < 1 < ratios[0]["high"]  # the batches alone go with outcome
    assert validate("70-gene", study, "--out", out) == 1
    assert re.search("No cohort is left.*nki.*unchanged", capsys.readouterr().err)
    assert figures(out).loc["pooled", "hazard ratio"].equals(ratios[2])


@pytest.mark.slow
def test_a_model_is_judged_with_its_probabilities_on_the_cohorts_that_it_never_saw(tmp_path):
    study, out = write_small_study(tmp_path, ["nki", "duke"]), tmp_path / "out"
    (tmp_path / "first").mkdir()
    first, model = write_small_study(tmp_path / "first", ["nki"]), tmp_path / "model.json"
    assert main(["train", str(first), "--out", str(model)]) == 0
    assert validate(model, study, "--base-rate", 0.3, "--out", out) == 0
    assert set(figures(out).index.unique("cohort")) == {"duke", "pooled"}
    assert "Not tested in nki" in (out / "report.html").read_text(encoding="utf-8")
    errors = pd.read_csv(out / "tables" / "12_brier_score.csv")
    assert errors["predicted"].item() == pytest.approx(0.3)


@pytest.mark.slow
def test_a_shipped_model_is_not_judged_on_its_own_cohorts(tmp_path, capsys):
    assert validate("breast", "--out", tmp_path) == 1
    assert re.search(r"nki, duke, sorlie, unc: .*learnt.*docs/models.md", capsys.readouterr().err)
    assert not (tmp_path / "report.html").exists()
