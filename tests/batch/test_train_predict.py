import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.batch import predict as predict_command
from analysis_lib.batch.cli import main
from tests.small_study import confound, write_small_study


def run(*arguments):
    return main([str(argument) for argument in arguments])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    study = write_small_study(folder, ["nki"], times=False)
    assert run("train", study, "--out", folder / "model.json") == 0
    return folder


@pytest.fixture
def table(folder):
    return pd.read_csv(folder / "nki.csv", index_col=0)


def test_one_cohort_of_yes_or_no_gives_a_validated_model_and_scores(folder, tmp_path, capsys):
    about = json.loads((folder / "model.json").read_text())["about"]
    assert about["validation_design"] == "5 folds"
    assert about["validation"][0]["estimate"] > 0.6
    assert (
        run("predict", folder / "model.json", folder / "nki.csv", "--out", tmp_path / "r.csv") == 0
    )
    scores = pd.read_csv(tmp_path / "r.csv")
    assert list(scores)[:3] == ["sample", "risk", "group"]
    assert scores["group"].value_counts().between(43, 44).all()
    parts = scores.filter(regex="effect_|remainder").sum(axis=1)
    assert np.allclose(parts, scores["risk"], atol=1e-5)
    assert scores["probability"].isna().all()
    assert capsys.readouterr().out.count("research use") == 1
    assert (tmp_path / "r.html").read_text().count("research use") == 1


@pytest.mark.parametrize("method", ["van-vliet", "li"])
def test_the_papers_classifiers_train_and_predict(folder, tmp_path, method):
    model = tmp_path / "model.json"
    assert run("train", folder / "study.toml", "--method", method, "--out", model) == 0
    assert run("predict", model, folder / "nki.csv", "--out", tmp_path / "r.csv") == 0
    assert pd.read_csv(tmp_path / "r.csv")["risk"].nunique() > 1


def test_one_patient_needs_a_reference_and_then_scores_as_in_the_batch(
    folder, table, tmp_path, capsys
):
    model, out = folder / "model.json", tmp_path / "r.csv"
    table.iloc[:, [5]].to_csv(tmp_path / "one.csv")
    assert run("predict", model, folder / "nki.csv", "--out", out) == 0
    batch = out.read_text()
    assert run("predict", model, tmp_path / "one.csv", "--out", out) == 1
    assert "--reference" in capsys.readouterr().err
    assert out.read_text() == batch
    reference = ["--reference", folder / "nki.csv"]
    assert run("predict", model, tmp_path / "one.csv", *reference, "--out", out) == 0
    assert out.read_text().splitlines()[1] == batch.splitlines()[6]


def test_a_sample_unlike_the_reference_is_named_in_a_batch(folder, table, tmp_path, capsys):
    batch, out = table.iloc[:, :5].copy(), tmp_path / "r.csv"
    batch["failed"] = batch.iloc[:, 0].where(batch.reset_index().index % 2 == 0, 12)
    batch.to_csv(tmp_path / "x.csv")
    reference = ["--reference", folder / "nki.csv"]
    assert run("predict", folder / "model.json", tmp_path / "x.csv", *reference, "--out", out) == 0
    assert "Warning: 'failed': Do not rely" in capsys.readouterr().out
    assert out.with_suffix(".html").read_text().count("see warning") == 1
    assert list(pd.read_csv(out)["warning"].str.contains("Do not rely", na=False)) == [0] * 5 + [1]


def test_tables_read_on_different_scales_are_warned_of_in_every_row(folder, table, tmp_path):
    (2**table).iloc[:, :30].to_csv(tmp_path / "x.csv")
    files = [tmp_path / "x.csv", "--reference", folder / "nki.csv", "--out", tmp_path / "r.csv"]
    assert run("predict", folder / "model.json", *files) == 0
    assert pd.read_csv(tmp_path / "r.csv")["warning"].str.contains("one pipeline").all()


def test_a_combined_score_is_described_in_the_users_terms(folder, table, tmp_path, capsys):
    yes = np.random.default_rng(0).choice(["yes", "no"], (3, table.shape[1]))
    clinical = pd.DataFrame({"Relapse": yes[0], "Death": yes[1]}, table.columns.rename("sample"))
    clinical["ER"] = np.where(yes[2] == "yes", "positive", "negative")
    clinical.to_csv(tmp_path / "c.csv")
    out = tmp_path / "r.csv"
    command = [
        "predict",
        "breast",
        folder / "nki.csv",
        "--clinical",
        tmp_path / "c.csv",
        "--out",
        out,
    ]
    assert run(*command) == 0
    printed = capsys.readouterr().out
    assert "as in --event Relapse" in printed and "event = " not in printed
    assert printed.startswith("The model is breast: a risk model for the disease 'breast'.")
    assert run(*command, "--event", "relapse") == 0
    assert set(pd.read_csv(out)["endpoint"]) == {"Relapse"}
    combined, alone = out.with_suffix(".html").read_text().split("<h3>Expression alone")
    assert f"its C-index was {al.load_model('breast').about['clinical'][0]['ours']:.2f}" in combined
    assert "ER-positive, against ER-negative," in combined and "same expression risk" in combined
    assert "Had an event" in alone and "In a new cohort" in alone


def test_names_stay_text(folder, table, tmp_path):
    table.columns = ["<b>bold</b>", "=1+1", *table.columns[2:]]
    table.to_csv(tmp_path / "x.csv")
    assert (
        run("predict", folder / "model.json", tmp_path / "x.csv", "--out", tmp_path / "r.csv") == 0
    )
    page = (tmp_path / "r.html").read_text()
    assert "&lt;b&gt;bold" in page and "<b>" not in page
    assert pd.read_csv(tmp_path / "r.csv")["sample"][1] == "'=1+1"


def test_no_input_is_overwritten(folder, capsys):
    model, expression, study = (folder / n for n in ("model.json", "nki.csv", "study.toml"))
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for out in (model, expression, folder):
        assert run("predict", model, expression, "--out", out) == 1
    for out in (study, expression, folder / "nki_clinical.csv", folder / "gene_sets.gmt"):
        assert run("train", study, "--out", out) == 1
    assert capsys.readouterr().err.count("Give --out") == 7
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_report_that_cannot_be_written_leaves_the_earlier_scores(
    folder, tmp_path, monkeypatch, capsys
):
    def full_disk(*_):
        raise OSError("No space left on device")

    files = [folder / "model.json", folder / "nki.csv", "--out", tmp_path / "r.csv"]
    earlier = "sample,risk,genes_measured"
    (tmp_path / "r.csv").write_text(earlier)
    monkeypatch.setattr(predict_command, "write_text", full_disk)
    assert run("predict", *files) == 1
    assert "No space left" in capsys.readouterr().err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"r.csv": earlier}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--disease: breast, colorectal"),
        (["--disease", "brest"], "Did you mean 'breast'"),
        (["--horizon", "0"], "above 0"),
        (["--max-stage", "7"], "max_stage is 1, 2, 3 or 4"),
    ],
)
def test_train_says_what_to_change(tmp_path, capsys, options, message):
    assert run("train", "bundled", "--out", tmp_path / "m.json", *options) == 1
    assert message in capsys.readouterr().err


@pytest.mark.slow
def test_predict_loads_no_heavy_package(folder, tmp_path):
    script = "import sys, analysis_lib.batch.cli as c; assert not c.main(); print(*sys.modules)"
    files = [folder / "model.json", folder / "nki.csv", "--out", tmp_path / "r.csv"]
    loaded = subprocess.check_output([sys.executable, "-c", script, "predict", *files], text=True)
    assert not {"sklearn.linear_model", "lifelines", "matplotlib", "networkx"} & set(loaded.split())


def test_train_names_everyone_who_is_left_out(tmp_path, capsys):
    study, file = write_small_study(tmp_path, ["duke"]), tmp_path / "duke_clinical.csv"
    clinical = pd.read_csv(file, index_col=0)
    unknown = clinical.index[clinical["stage"] < 3][0]
    clinical.loc[unknown, ["years", "event"]] = np.nan
    clinical.to_csv(file)
    assert run("train", study, "--max-stage", 2, "--out", tmp_path / "m.json") == 0
    printed, late = capsys.readouterr().out, clinical.index[clinical["stage"] == 3]
    assert f"no known outcome: {unknown}" in printed
    (line,) = (line for line in printed.splitlines() if "above max_stage" in line)
    assert set(line.split(": ")[-1].split(" (")[0].split(", ")) == set(late)
    (cohort,) = al.load_model(tmp_path / "m.json").about["trained_on"]
    assert cohort["patients"] == len(clinical) - len(late) - 1


@pytest.mark.parametrize("method", ["risk", "van-vliet", "li"])
def test_a_model_claims_no_figure_where_the_batch_is_the_outcome(tmp_path, capsys, method):
    study, model = write_small_study(tmp_path, ["nki"], times=False), tmp_path / "m.json"
    confound(tmp_path, "nki", share=1)
    assert run("train", study, "--method", method, "--out", model) == 0
    assert "No AUC can be given" in capsys.readouterr().out
    about = al.load_model(model).about
    assert about["validation"] == about["event_rates"] == []
    assert run("predict", model, tmp_path / "nki.csv", "--out", tmp_path / "r.csv") == 0
    assert "No AUC can be given" in capsys.readouterr().out
    assert "No AUC can be given" in (tmp_path / "r.html").read_text()


def test_an_estimator_saved_in_python_is_scored_and_claims_nothing(folder, table, tmp_path):
    al.Signature(list(table.index[:20])).save(tmp_path / "m.json")
    assert run("predict", tmp_path / "m.json", folder / "nki.csv", "--out", tmp_path / "r.csv") == 0
    assert pd.read_csv(tmp_path / "r.csv")["risk"].nunique() == table.shape[1]
    assert "holds no validation" in (tmp_path / "r.html").read_text()


def test_normal_tissue_is_not_scored_and_shifts_nobody(folder, table, tmp_path, capsys):
    kinds = ["11A"] * 8 + ["01A"] * (table.shape[1] - 8)
    table.columns = [f"TCGA-ZZ-{7000 + n}-{kind}" for n, kind in enumerate(kinds)]
    scores = {}
    for name, part, options in [
        ("mixed", table, []),
        ("tumours", table.iloc[:, 8:], []),
        ("kept", table, ["--keep-normal"]),
    ]:
        part.to_csv(path := tmp_path / f"{name}.csv")
        out = tmp_path / f"{name}_risk.csv"
        assert run("predict", folder / "model.json", path, "--out", out, *options) == 0
        scores[name] = pd.read_csv(out)
    pd.testing.assert_frame_equal(scores["mixed"], scores["tumours"])
    assert len(scores["kept"]) == len(kinds)
    assert "TCGA-ZZ-7007-11A (8)" in capsys.readouterr().out


def test_a_trained_model_is_not_judged_on_its_training_cohort(folder, bundled):
    cohorts = [bundled.cohorts["nki"], bundled.cohorts["duke"]]
    result = al.benchmark({"saved": al.load_model(folder / "model.json")}, cohorts)
    assert set(result.predictions["cohort"]) == {"duke"}
    assert "learnt from these patients, as the cohort 'nki'" in result.notes()[0]


@pytest.fixture
def reads(table):
    """Estimated counts, which are seldom whole, and the same samples as TPM."""
    rng = np.random.default_rng(0)
    counts = 2 ** (table.fillna(0) + rng.normal(11, 1.5, (len(table), 1)))
    counts *= rng.uniform(0.4, 2.5, table.shape[1])
    per_base = counts.div(2 ** rng.normal(0, 1, len(table)), axis=0)
    return counts, 1e6 * per_base / per_base.sum()


@pytest.mark.parametrize("count", [1, 30])
def test_tpm_is_refused_against_counts_and_counts_are_not(folder, reads, tmp_path, capsys, count):
    counts, tpm = reads
    tables = {"all": counts, "counts": counts.iloc[:, :count], "tpm": tpm.iloc[:, :count]}
    for name, part in tables.items():
        part.to_csv(tmp_path / f"{name}.csv")
    status = {
        name: run(
            "predict",
            folder / "model.json",
            tmp_path / f"{name}.csv",
            "--reference",
            tmp_path / "all.csv",
            "--out",
            tmp_path / f"{name}_risk.csv",
        )
        for name in tables
    }
    assert status == {"all": 0, "counts": 0, "tpm": 1}
    assert "Their units differ" in capsys.readouterr().err
    whole, part = (pd.read_csv(tmp_path / f"{name}_risk.csv")["risk"] for name in ("all", "counts"))
    assert part.equals(whole[:count])


def test_clinical_files_add_variables_and_anchor_the_chances(folder, bundled, tmp_path, capsys):
    nki, out = bundled.cohorts["nki"].clinical, tmp_path / "r.csv"
    rng = np.random.default_rng(0)
    variables = {"Age": rng.integers(30, 80, len(nki)), "Grade": rng.choice(["G1", "G3"], len(nki))}
    clinical = pd.DataFrame(variables, nki.index)
    clinical = clinical.assign(death=nki["event"], time=12 * nki["years"]).rename_axis("sample")
    clinical.iloc[::2].to_csv(tmp_path / "a.csv")
    clinical.iloc[1::2].to_csv(tmp_path / "b.csv", sep=";")
    command = ["predict", "breast", folder / "nki.csv", "--out", out]
    command += ["--clinical", tmp_path / "a.csv", "--clinical", tmp_path / "b.csv"]
    tables = []
    for options in ([], ["--time-unit", "months"], ["--base-rate", "20%", "--endpoint", "relapse"]):
        assert run(*command, *options) == 0
        tables.append(pd.read_csv(out))
    unread, anchored, given = tables
    assert "No outcome was read" in capsys.readouterr().out
    assert unread["probability"].isna().all() and anchored["endpoint"][0] == "death within 5 years"
    assert given["probability"].mean() == pytest.approx(0.2, abs=1e-4)
    assert given["endpoint"][0] == "relapse within 5 years"
    assert unread["risk"].equals(anchored["risk"])
    assert 0.5 < unread["risk"].corr(unread["expression_risk"]) < 0.999


def test_train_updates_a_model_but_not_on_its_own_patients(folder, tmp_path, capsys):
    study, out = write_small_study(tmp_path, ["duke"]), tmp_path / "m.json"
    assert run("train", study, "--start-from", "breast", "--out", out) == 1
    assert "learnt from the patients of duke" in capsys.readouterr().err
    assert run("train", study, "--start-from", folder / "model.json", "--out", out) == 0
    assert capsys.readouterr().out.count("patients, the update") == 2
    rivals = [row["rival"] for row in al.load_model(out).about["update"]]
    assert rivals == ["the starting model", "own data alone"]
    assert [mark["cohort"] for mark in al.RiskModel.load(out).marks_] == ["nki", "duke"]
    assert run("predict", out, tmp_path / "duke.csv", "--out", tmp_path / "r.csv") == 0
