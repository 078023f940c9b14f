"""Nothing of the user's is deleted or replaced. A stand-in for the kernel keeps these quick."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib._runtime import cache
from analysis_lib._runtime.fingerprint import file_sha256
from analysis_lib._runtime.ledger import LEDGER, Ledger, files_under
from analysis_lib.batch import cache_command, job, student, sweep
from analysis_lib.batch import run as runner
from analysis_lib.batch.cli import main
from analysis_lib.io.write import write_text
from analysis_lib.sources import geo
from analysis_lib.sources.registry import Remote
from analysis_lib.sources.seal import seal
from tests.small_study import write_small_study

pytestmark = pytest.mark.usefixtures("toy_notebooks")
OUT, MINE = Path("out"), "my own work"


@pytest.fixture(autouse=True)
def without_kernels(monkeypatch):
    def execute(source, target, parameters, on_cell):
        horizon = parameters.get("horizon", 0)
        results = al.Results(source.name[:2], parameters["output_dir"])
        results.table(pd.DataFrame({"horizon": [horizon]}), "values", "The values.")
        if horizon == 1:
            results.file("extra", "extra.txt", "Only at this horizon.")
        write_text(f"executed at {horizon}", target)
        return ("InputError", "Too long.") if horizon == 13 else None

    monkeypatch.setattr(job, "execute", execute)
    monkeypatch.setattr(runner, "_read_every_file", lambda study: None)
    figure = SimpleNamespace(savefig=lambda path, dpi: path.write_text("figure"))
    monkeypatch.setattr("analysis_lib.plots.sweep.sweep_comparison", lambda *_: figure)


def run(horizon):
    return main(["run", "--out", str(OUT), "--only", "01", "-p", "horizon", str(horizon)])


def run_sweep(note):
    Path("grid.toml").write_text("[grid]\nhorizon = [2, 3]")
    return sweep.sweep(Path("grid.toml"), "bundled", OUT, ["01"], {"note": note})


def put(path, text=MINE):
    write_text(text, Path(path))
    return Path(path)


def texts(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files_under(folder)}


def set_aside():
    return texts(OUT / "superseded")


def forget():
    """Leave the folder as version 0.1 would have."""
    for ledger in list(OUT.rglob(LEDGER)):
        ledger.unlink()


def test_a_rerun_replaces_its_own_files_and_prunes_its_own_work():
    assert run(2) == run(13) - 1 == run(3) == 0
    assert (OUT / "notebooks/01_show.ipynb").read_text() == "executed at 3.0"
    assert not set_aside() and len(list(OUT.glob(".work/01-*"))) == 1


@pytest.mark.parametrize(
    "name",
    ["notebooks/01_show.ipynb", "scorecard.csv", "report.html", "scorecard.md", "run.json"],
)
def test_each_edit_survives_the_reruns(name, capsys):
    assert run(2) == 0
    for edit in ("first", "second"):
        put(OUT / name, edit)
        assert run(2) == 0
        assert f"Kept {OUT / name} as" in capsys.readouterr().out
    assert sorted(set_aside().values()) == ["first", "second"]


def test_a_new_result_takes_the_place_of_no_file_or_link_of_the_users():
    assert run(2) == 0
    put(OUT / "tables/01_extra.txt")
    elsewhere = shutil.move(OUT / "report.html", Path("kept.html").resolve())
    (OUT / "report.html").symlink_to(elsewhere)
    before = elsewhere.read_text()
    assert run(1) == run(2) == 0
    assert set_aside() == {
        "tables/01_extra.txt": MINE,
        "tables/01_extra.2.txt": "extra",
        "report.html": before,
    }
    assert (OUT / "superseded/report.html").is_symlink()


@pytest.mark.parametrize("horizon", [13, 3])
def test_work_is_pruned_or_redone_around_the_users_files(horizon):
    notes = put(OUT / ".work/01-notes/notes.txt")
    assert run(13) == 1
    (failed,) = OUT.glob(".work/01-*/notebooks/01_show.ipynb")
    put(failed)
    (failed.parent / "link").symlink_to(notes.parent.resolve())
    run(horizon)
    (kept,) = OUT.glob("superseded/01-*/notebooks")
    assert (kept / failed.name).read_text() == notes.read_text() == MINE
    assert (kept / "link").is_symlink()


@pytest.mark.parametrize("name", ["report.html", "run.json", "tables/a.csv", "sweep.png"])
def test_neither_a_work_folder_nor_a_ledger_makes_a_folder_a_runs(name, capsys):
    put(OUT / name)
    put(OUT / ".work/lock")
    Ledger(OUT).write_text("scores", "risk.csv")
    before = texts(OUT)
    assert run(2) == 1
    assert "is not from a run" in capsys.readouterr().err
    assert texts(OUT) == before


def test_a_folder_without_a_ledger_loses_nothing_that_lacks_a_checksum():
    assert run(2) == 0
    forget()
    put(OUT / "notebooks/01_show.ipynb")
    assert run(3) == 0
    assert set(set_aside()) == {"notebooks/01_show.ipynb", "report.html", "run.json"}
    assert len(list(OUT.glob(".work/01-*"))) == 1


@pytest.mark.parametrize("ledgers", [lambda: None, forget])
def test_a_sweep_keeps_edits_at_both_levels(ledgers):
    assert run_sweep("a")
    ledgers()
    edited = ["sweep.csv", "001_horizon=2.0/tables/01_values.csv"]
    for name in edited:
        put(OUT / name)
    assert run_sweep("b")
    assert set_aside() == {"sweep.csv": MINE}
    assert (OUT / "001_horizon=2.0/superseded/tables/01_values.csv").read_text() == MINE


def test_a_sweep_refuses_a_subfolder_of_the_users():
    report = put(OUT / "001_horizon=2.0/report.html")
    assert not run_sweep("a")
    assert report.read_text() == MINE and (OUT / "002_horizon=3.0/report.html").exists()


def test_a_notebook_on_its_own_replaces_only_its_own_files():
    put(OUT / "tables/01_a.txt")
    for text in ("first", "second"):
        al.Results("01", str(OUT)).file(text, "a.txt", "A file.")
    assert (OUT / "tables/01_a.txt").read_text() == "second"
    assert set_aside() == {"tables/01_a.txt": MINE}


def test_student_notebooks_are_renewed_unless_edited(monkeypatch, capsys):
    command = ["student", "--out", str(OUT)]
    with monkeypatch.context() as older:
        older.setattr(student.nbformat, "writes", lambda notebook: "an older version")
        assert main(command) == 0
    assert main(command) == 0
    assert json.loads((OUT / "01_show.ipynb").read_text())["cells"]
    (OUT / "01_show.ipynb").write_bytes(b"\xe9")
    assert main(command) == 1
    assert "may hold answers" in capsys.readouterr().err


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    study = write_small_study(folder, ["nki"], times=False)
    assert main(["train", str(study), "--out", str(folder / "model.json")]) == 0
    return folder


def predict(trained):
    files = [trained / "model.json", trained / "nki.csv", "--out", OUT / "r.csv"]
    return main(["predict", *map(str, files)])


def train(trained, *options):
    return main(["train", str(trained / "study.toml"), "--out", str(OUT / "m.json"), *options])


@pytest.mark.parametrize("link", [False, True])
@pytest.mark.parametrize(
    ("command", "name"), [(predict, "r.csv"), (predict, "r.html"), (train, "m.json")]
)
def test_an_unrelated_file_or_a_link_is_refused(trained, command, name, link, capsys):
    path = put(OUT / name, "sample,risk,group\n")
    if link:
        path.unlink()
        path.symlink_to("nowhere")
    assert command(trained) == 1
    assert "Give --out another name" in capsys.readouterr().err
    assert files_under(OUT) == [path]
    assert path.is_symlink() if link else path.read_text() == "sample,risk,group\n"


def test_predict_and_train_replace_their_own_output_and_keep_an_edit(trained):
    assert predict(trained) == predict(trained) == 0
    assert train(trained) == train(trained, "--seed", "1") == 0
    assert not set_aside()
    edits = {name: (OUT / name).read_text() + MINE for name in ("r.csv", "r.html", "m.json")}
    for name, text in edits.items():
        put(OUT / name, text)
    assert predict(trained) == train(trained) == 0
    assert set_aside() == edits


def test_clearing_the_cache_deletes_only_what_a_checksum_vouches_for(
    empty_cache, monkeypatch, capsys
):
    key = "0" * 20
    names = ["steps/a/notes.entry", "steps/a/poetry.lock", "tables/a.csv", "downloads/a.csv"]
    names += [f"tables/{key}/edited.csv", "downloads/pinned/edited.rda"]
    for name in names:
        seal(put(empty_cache / name))
    for name in names[-2:]:
        put(empty_cache / name, "edited")
    (empty_cache / "tables/empty").mkdir()
    before = texts(empty_cache)

    cache._write(empty_cache / "steps/b" / f"{'0' * 64}.entry", b"result")
    put(empty_cache / "steps/b" / f"{'0' * 64}.lock", "")
    put(empty_cache / "steps/b" / f".partial-{'0' * 32}.entry")
    for name in (f"tables/{key}/a.csv", f"downloads/{geo.FOLDER}/a.txt.gz"):
        seal(put(empty_cache / name))
        put(empty_cache / f"{name}.lock", "")
    pinned = Remote("", "", file_sha256(put(empty_cache / "downloads/pinned/a.rda")))
    monkeypatch.setattr(
        cache_command, "FILES", {"pinned/a.rda": pinned, "pinned/edited.rda": pinned}
    )

    assert main(["cache", "clear"]) == 0
    assert (empty_cache / "downloads/pinned/a.rda").exists()
    assert main(["cache", "clear", "--downloads"]) == 0
    assert texts(empty_cache) == before
    assert (empty_cache / "tables/empty").exists() and not (empty_cache / "steps/b").exists()
    assert f"{len(before)} file(s)" in capsys.readouterr().out
