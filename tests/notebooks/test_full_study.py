"""What is committed is what the shipped studies give, and no verdict rests on luck."""

import io
import json
import os
import re
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from PIL import Image, ImageFilter

import analysis_lib as al
from analysis_lib._runtime.paths import DATA
from analysis_lib.batch.cli import main
from analysis_lib.batch.scorecard import all_claims
from docs.build.figures import figures, numbers
from docs.build.quotes import pages, requoted

ROOT = Path(__file__).parents[2]
# Machines may smooth and place glyphs differently. After this blur, other font hinting changes a
# colour by about 25 of 255, and a curve that moves by a hundredth of its axis by about 65.
BLUR_PIXELS, TOLERANCE = 3, 45


def look_alike(first, second):
    """Whether two PNG files show the same, but for how their pixels were rendered."""
    images = [Image.open(file).convert("RGB") for file in (first, second)]
    if not np.allclose(images[0].size, images[1].size, rtol=0, atol=2):
        return False
    blur = ImageFilter.GaussianBlur(BLUR_PIXELS)
    a, b = (np.asarray(image.resize(images[0].size).filter(blur), int) for image in images)
    return np.abs(a - b).max() <= TOLERANCE


def drawn(middle=0.6, colour="tab:blue", label="Genes", style=None):
    with matplotlib.rc_context(style):
        figure, png = Figure(), io.BytesIO()
        axes = figure.subplots()
        axes.plot([0, 0.3, 1], [0, middle, 1], color=colour, label=label)
        axes.legend()
        figure.savefig(png, dpi=150)
    return png


@pytest.mark.parametrize("change", [{"middle": 0.62}, {"colour": "tab:red"}, {"label": "Modules"}])
def test_a_change_of_content_is_noticed(change):
    assert not look_alike(drawn(), drawn(**change))


@pytest.mark.parametrize("style", [{"text.hinting": "none"}, {"text.antialiased": False}])
def test_a_change_of_rendering_is_not(style):
    assert drawn().getvalue() != drawn(style=style).getvalue()
    assert look_alike(drawn(), drawn(style=style))


def test_a_quote_is_rewritten_and_an_unknown_one_is_an_error(tmp_path):
    (tmp_path / "run.json").write_text(json.dumps({"quotes": {"gain": "0.2"}}))
    page = "It is <!--full:gain-->0.1<!--end-->."
    assert requoted(page, {"full": tmp_path}) == page.replace("0.1", "0.2")
    for wrong in (page.replace("gain", "loss"), page.replace("full", "ful")):
        with pytest.raises(KeyError):
            requoted(wrong, {"full": tmp_path})


def run(study, folder, only, *options):
    assert main(["run", str(study), "--out", str(folder), "--only", ",".join(only), *options]) == 0
    return pd.read_csv(folder / "scorecard.csv", index_col="key")


@pytest.fixture(scope="module")
def runs(full, tmp_path_factory):
    folders = {study: tmp_path_factory.mktemp(study) for study in ("full", "atlas")}
    for study, folder in folders.items():
        run(study, folder, numbers(study))
    return folders


@pytest.mark.full
def test_the_committed_scorecard_is_that_of_the_full_study(runs):
    computed = (runs["full"] / "scorecard.md").read_text(encoding="utf-8")
    committed = (ROOT / "docs" / "reproduction.md").read_text(encoding="utf-8")
    assert computed.splitlines() == committed.splitlines(), "run `make figures` and commit"


@pytest.mark.full
def test_the_committed_figures_are_those_of_the_runs(runs):
    new, kept = figures(runs), ROOT / "figures"
    assert {file.name for file in new} == {file.name for file in kept.iterdir()}
    stale = [f.name for f in new if f.suffix == ".png" and not look_alike(f, kept / f.name)]
    assert stale == [], "run `make figures` and commit"


@pytest.mark.full
@pytest.mark.parametrize("page", pages(), ids=lambda page: page.name)
def test_a_page_quotes_what_the_runs_found(runs, page):
    text = page.read_text(encoding="utf-8")
    assert requoted(text, runs).splitlines() == text.splitlines(), "run `make figures` and commit"


WITH_CLAIMS = sorted({claim.notebook for claim in all_claims() if claim.kind != "input"})
EVERY_COHORT_PASSES = "from analysis_lib.evaluate import signal\nsignal.ALPHA = 1\n"


@pytest.mark.full
def test_another_seed_gives_the_same_verdicts(runs, tmp_path):
    first = pd.read_csv(runs["full"] / "scorecard.csv", index_col="key").query("kind != 'input'")
    second = run("full", tmp_path, WITH_CLAIMS, "-p", "seed", "1").loc[first.index]
    assert (first["estimate"] - second["estimate"]).abs().max() > 0
    assert (first["verdict"] != "cannot be tested").mean() > 0.75
    pairs = list(zip(first["verdict"], second["verdict"], strict=True))
    assert {"supported", "contradicted"} not in map(set, pairs)
    assert np.mean([a == b for a, b in pairs]) >= 0.9


@pytest.mark.slow
@pytest.mark.parametrize("control", ["as it is", "passed by all"])
def test_shuffled_outcomes_support_at_most_two_claims_about_outcome(
    bundled, tmp_path, monkeypatch, control
):
    if control == "passed by all":  # or it alone could keep a weak rule from being found out
        (tmp_path / "sitecustomize.py").write_text(EVERY_COHORT_PASSES)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    text = (DATA / "bundled.toml").read_text(encoding="utf-8")
    text = re.sub(r'"(\w+/\w+\.(?!csv")[\w.]+)"', lambda f: f'"{(DATA / f[1]).as_posix()}"', text)
    for seed, (name, cohort) in enumerate(bundled.cohorts.items()):
        file = tmp_path / cohort.disease / f"{name}_clinical.csv"
        file.parent.mkdir(exist_ok=True)
        al.evaluate.permuted(cohort, seed).clinical.rename_axis("sample").to_csv(file)
    (tmp_path / "shuffled.toml").write_text(text, encoding="utf-8")
    card = run(tmp_path / "shuffled.toml", tmp_path / "out", WITH_CLAIMS)
    verdicts = card.query("kind == 'outcome'")["verdict"]
    assert (verdicts == "supported").sum() <= 2
    assert control == "as it is" or (verdicts != "cannot be tested").mean() > 0.6
