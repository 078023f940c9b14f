import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from analysis_lib.batch import folder
from analysis_lib.batch import run as runner
from analysis_lib.batch.cli import main

pytestmark = pytest.mark.usefixtures("toy_notebooks")
OUT = Path("out {of} a run")


def run(*arguments):
    return main(["run", "--out", str(OUT), *arguments])


def contents(root):
    files = (f for f in root.rglob("*") if f.is_file() and folder.WORK not in f.parts)
    return {file: file.read_bytes() for file in files}


@pytest.mark.slow
def test_a_run_writes_one_folder_and_resumes_from_it(toy_notebooks, capsys):
    shipped = contents(toy_notebooks)
    Path("pandas.py").write_text("raise SystemError('a user file shadowed a library')")
    assert run("-p", "horizon", "3") == 0
    assert {file.relative_to(OUT).as_posix() for file in contents(OUT)} == {
        ".compendium-written",
        "report.html",
        "run.json",
        "scorecard.md",
        "notebooks/01_show.ipynb",
        "notebooks/02_draw.ipynb",
        "figures/02_empty.png",
        "figures/02_empty.pdf",
        "tables/01_values.csv",
        "scorecard.csv",
    }
    record = json.loads((OUT / "run.json").read_text())
    assert record["notebooks"]["01_show"]["parameters"] == {"horizon": 3, "note": "plain"}
    assert record["versions"]["numpy"] and record["input_sha256"]
    assert contents(toy_notebooks) == shipped

    table = (OUT / "tables/01_values.csv").read_bytes()
    next(OUT.glob(".work/01-*/tables/*.csv")).write_text("damaged")
    capsys.readouterr()
    assert run("-p", "horizon", "3") == 0
    printed = capsys.readouterr().out
    assert "01_show" in printed and "02_draw" not in printed
    assert (OUT / "tables/01_values.csv").read_bytes() == table


@pytest.mark.slow
def test_a_failure_names_its_cause_and_leaves_earlier_results_whole(capsys):
    assert run("--only", "1") == 0
    earlier = contents(OUT)
    assert run("--only", "1", "-p", "horizon", "13") == 1
    errors = capsys.readouterr().err
    assert "No patient was followed for that long." in errors
    assert len(errors.splitlines()) == 2
    assert contents(OUT) == earlier


@pytest.mark.slow
def test_a_kernel_that_dies_fails_its_notebook_and_no_other(capsys):
    assert run("-p", "horizon", "99") == 1
    assert "may have run out of memory" in capsys.readouterr().err
    assert (OUT / "figures/02_empty.png").exists()


@pytest.mark.slow
def test_what_is_not_applicable_is_reported_and_earlier_files_are_set_aside():
    assert run("--only", "02") == 0
    assert run("--only", "02", "-p", "draw", "False") == 0
    assert "It needs two cohorts." in (OUT / "report.html").read_text()
    assert not (OUT / "figures/02_empty.png").exists()
    assert (OUT / "superseded/figures/02_empty.png").exists()


@pytest.mark.slow
def test_a_changed_input_is_never_served_an_earlier_result(small_study, monkeypatch, capsys):
    study = shutil.copytree(small_study.parent, Path("study")) / small_study.name

    def edit():
        with (study.parent / "nki_clinical.csv").open("a") as file:
            file.write("\n")

    assert run(str(study), "--only", "01") == 0
    edit()
    capsys.readouterr()
    monkeypatch.setattr(runner, "_read_every_file", lambda study: edit())
    assert run(str(study), "--only", "01") == 1
    printed = capsys.readouterr()
    assert "01_show" in printed.out and "changed during the run" in printed.err


@pytest.mark.slow
def test_users_text_stays_text():
    note = '=1+1"; import os # <script>alert(1)</script> [a](b) {study} é'
    assert run("--only", "01", "-p", "note", note) == 0
    assert pd.read_csv(OUT / "tables/01_values.csv")["note"][0] == f"'{note}"
    report = (OUT / "report.html").read_text()
    assert "<script>" not in report and 'href="b"' not in report
    assert "&lt;script&gt;alert(1)&lt;/script&gt; [a](b) {study} é</strong>" in report


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-p", "horizn", "3"], "Did you mean 'horizon'?"),
        (["-p", "horizon", "three"], "takes a number, not 'three'"),
        (["-p", "horizon", "nan"], "takes a number"),
        (["-p", "draw", "perhaps"], "takes true or false"),
        (["-p", "output_dir", "x"], "use --out"),
        (["--only", "02", "-p", "horizon", "3"], "only notebooks 01 have it"),
        (["--only", "77"], "Unknown notebook '77'"),
        (["missing.toml"], "missing.toml"),
    ],
)
def test_mistakes_stop_the_run_before_it_starts(arguments, message, capsys):
    assert run(*arguments) == 1
    assert message in capsys.readouterr().err
    assert not OUT.exists()


def test_a_folder_with_other_peoples_files_is_refused(capsys):
    (OUT / "notebooks").mkdir(parents=True)
    assert run() == 1
    assert "is not from a run" in capsys.readouterr().err


def test_two_runs_cannot_write_one_folder(capsys):
    with folder.claim(OUT):
        assert run() == 1
    assert "Another run is writing" in capsys.readouterr().err
