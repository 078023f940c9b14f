"""Notebooks 10 and 11 on a cohort whose batches go with outcome, which is shuffled within each."""

import json

import pandas as pd
import pytest

from analysis_lib.batch.cli import main
from tests.small_study import confound, write_small_study

pytestmark = pytest.mark.slow


def run(folder, benchmark="done", **options):
    study = write_small_study(folder, ["nki"], times=options.pop("times"))
    confound(folder, "nki", **options)
    assert main(["run", str(study), "--only", "10", "11", "--out", str(folder / "out")]) == 0
    ran = json.loads((folder / "out" / "run.json").read_text())["notebooks"]
    assert [ran[name]["status"] for name in sorted(ran)] == [benchmark, "done"]
    return folder / "out" / "tables"


def test_every_figure_is_chance(tmp_path):
    tables = run(tmp_path, times=True, share=0.85)
    found = pd.read_csv(tables / "10_leaderboard_numbers.csv").query("figure == 'C-index'")
    assert len(found) > 10 and abs(found["estimate"].mean() - 0.5) < 0.08
    assert (found["low"] > 0.5).sum() <= 1
    assert pd.read_csv(tables / "10_random_signatures.csv")["random"].item() < 0.2
    about = json.loads((tables / "11_model_1.json").read_text())["about"]
    assert [row["low"] < 0.5 for row in about["validation"]] == [True] * 3
    low, _, high = about["event_rates"]
    assert high["low"] < low["high"]
    ratio = pd.read_csv(tables / "11_added_value.csv")["hazard ratio"].str.extract(r"\((\S+) to")
    assert float(ratio.iloc[0, 0]) < 1


def test_a_batch_that_is_the_outcome_gives_a_sentence_and_no_figure(tmp_path):
    tables = run(tmp_path, "not applicable", times=False, share=1)
    figures = {path.stem for path in (tables.parent / "figures").iterdir()}
    assert figures == {"11_drivers"}
    assert not json.loads((tables / "11_model_1.json").read_text())["about"]["validation"]
    executed = list((tables.parent / "notebooks").glob("*.ipynb"))
    assert ["can be given: the batches" in path.read_text() for path in executed] == [True, True]
