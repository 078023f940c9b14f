"""What the cells of notebooks 00 to 03, 05 and 06 find in simulated studies with a known truth."""

from dataclasses import replace

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.batch.catalogue import notebooks, select
from analysis_lib.claims.van_vliet_modules import CLAIMS, PROCESSES
from analysis_lib.modules import named
from analysis_lib.study.study import Roles
from tests.simulated_cohorts import GENES, MODULES, simulate, study_of

pytestmark = pytest.mark.slow
NUMBERS = ["00", "01", "02", "03", "05", "06"]


def study(first, *others, **changes):
    roles = Roles(first.name, others[0].name if others else None, tuple(c.name for c in others[1:]))
    collections = dict.fromkeys(["gene_sets", "go_sets", "published_modules"], MODULES)
    return replace(study_of(first, *others), roles=roles, collections=collections, **changes)


@pytest.fixture
def run(monkeypatch):
    monkeypatch.setattr(al.Results, "figure", lambda self, figure, *_, **__: plt.close(figure))

    def names_after(number, study, **values):
        monkeypatch.setattr(al, "load_study", lambda *_: study)
        (notebook,), names = select(notebooks(), [number]), {}
        for cell in nbformat.read(notebook.path, as_version=4).cells:
            if cell.cell_type == "code":
                exec(cell.source, names)
                if "parameters" in cell.metadata.get("tags", ()):
                    names.update({"repeats": 3, "themes": "set 0, hypoxia"} | values)
        return names

    return names_after


def with_copies(cohort, of, by):
    """The cohort with 30 more samples that are patients of another, known by id or by array."""
    copies = of.subset(of.clinical.index[:30])
    expression = copies.expression.rename(index="copy of {}".format)
    clinical = copies.clinical.set_axis(expression.index)
    if by == "id":
        expression += np.random.default_rng(0).normal(0, 1.5, expression.shape).astype("float32")
        clinical["patient"] = copies.clinical.index
    parts = (cohort.expression, expression), (cohort.clinical, clinical)
    return al.Cohort(cohort.name, *map(pd.concat, parts))


@pytest.mark.parametrize("by", ["id", "array"])
@pytest.mark.parametrize("number", NUMBERS[1:])
def test_a_copy_of_a_validation_patient_is_never_fitted_on(run, number, by):
    v, w, so = (simulate(name, seed) for seed, name in enumerate(["v", "w", "so"]))
    foreign = {"other": with_copies(simulate("other", 3), w, "array").expression}
    v, so = with_copies(v, w, by), with_copies(so, w, by)
    names = run(number, study(v, w, so, compendium=foreign))
    experiment = names["design"].main
    used = [part for c in experiment.compendia.values() for part in c.parts.values()]
    assert [len(part) for part in [experiment.training.expression, *used]] == [90] * 6
    if number != "01":
        modules = names["fitted"].modules_ if number == "06" else names["modules"]
        assert modules == al.extract_modules(al.discretize(v.expression[:90]), MODULES)


def test_no_patient_who_picked_a_module_tests_it(run):
    v, w, so = (simulate(name, seed, effect=2) for seed, name in enumerate(["v", "w", "so"]))
    tested = run("06", study(v, w, with_copies(so, v, "id")))["tested"]
    assert {cohort.name: len(cohort.clinical) for cohort in tested} == {"w": 90, "so": 90}


def test_a_batch_that_goes_with_shuffled_outcomes_links_and_separates_nothing(run):
    def batched(name, seed):
        cohort, rng = simulate(name, seed, patients=200, effect=0), np.random.default_rng(seed + 9)
        late = rng.random(200) < np.where(cohort.clinical["years"] < 4, 0.85, 0.15)
        shift = 3 * np.outer(late, np.arange(GENES) < 20)
        return al.Cohort(name, cohort.expression + shift, cohort.clinical.assign(batch=late))

    known = [batched("v", 0), batched("w", 1)]
    unknown = [replace(c, clinical=c.clinical.drop(columns="batch")) for c in known]
    for cohorts, is_fooled in ((unknown, True), (known, False)):
        assert bool(len(run("02", study(*cohorts))["linked"])) == is_fooled
        assert (run("06", study(*cohorts))["held_out"][0] < 0.01) == is_fooled


@pytest.mark.parametrize("number", NUMBERS)
def test_one_cohort_with_a_yes_or_no_outcome_reaches_the_last_cell(run, number):
    names = run(number, study(simulate("v", 0, times=False)))
    assert any(key.startswith("headline") for key in names["results"]._items)


def with_the_papers_biology(study, strength, oct1):
    """Outcomes are shuffled. Cell-cycle genes then follow them, and some lone genes more so.

    The targets of OCT1 go the other way, by ``oct1``.
    """
    cohorts, sets = [study.cohorts[name] for name in ("nki", "duke")], study.gene_sets
    shared = set.intersection(*(set(cohort.expression) for cohort in cohorts))
    cycle = sets.select(named("cell cycle", sets)).genes()
    others = shared - sets.select(named(PROCESSES, sets)).genes()
    targets = sorted(others & sets[named("OCT1", sets)[0]])
    markers = sorted(others.difference(targets))[::25]
    planted = {}
    for seed, cohort in enumerate(cohorts):
        planted[cohort.name] = al.evaluate.planted(cohort, cycle, 0.4 * strength, seed)
        for genes, size in (markers, strength), (targets, -oct1):
            marked = al.evaluate.planted(cohort, genes, size, seed)
            planted[cohort.name].expression[genes] = marked.expression[genes]
    return replace(study, cohorts=planted, roles=Roles("nki", "duke"))


@pytest.mark.parametrize(
    ("strength", "oct1", "expected"),
    [
        (1, 0, ["vv_richer_than_genes", "vv_cell_cycle_validation"]),
        (1, 0.4, ["vv_cell_cycle_validation", "vv_oct1_validation"]),  # OCT1 fills the signature
        (0, 0, []),
    ],
)
def test_the_papers_biology_is_supported_only_where_it_is_planted(
    run, bundled, monkeypatch, strength, oct1, expected
):
    monkeypatch.setattr("analysis_lib.evaluate.signal.ALPHA", 1)  # so that noise is judged too
    study, found = with_the_papers_biology(bundled, strength, oct1), []
    monkeypatch.setattr(al.Results, "claims", lambda self, findings: found.extend(findings))
    for number in "05", "06":
        run(number, study, repeats=10, themes="cell cycle, OCT1")
    verdicts = {finding.claim.key: finding.verdict for finding in found}
    assert list(verdicts) == [claim.key for claim in CLAIMS if claim.main]
    assert [key for key in verdicts if verdicts[key] == "supported"] == expected
    assert verdicts["vv_richer_than_genes"] != "cannot be tested"


def test_the_reasons_for_leaving_samples_out_name_none(run):
    left_out = {"x1": "the same patient as v1", "x2": "the same patient as v2"}
    left_out["x3"] = "normal tissue (title is 'x3 normal')"
    counts = run("00", study(replace(simulate("v", 0), left_out=left_out)))["counts"]
    assert counts["v"].to_dict() == {"the same patient": 2, "normal tissue": 1}


def test_the_lessons_measure_their_mistakes(run):
    names = run("01", study(simulate("v", 0), simulate("w", 1)))
    before, after = names["shares"].loc["variance due to cohort"]
    assert before > 0.5 and after == 0

    event, censored = np.random.default_rng(0).exponential(8, (2, 4000))
    clinical = pd.DataFrame({"years": np.minimum(event, censored), "event": 1 * (event < censored)})
    row = names["count_poor"](al.Cohort("a", clinical[[]], clinical))
    assert row["wrongly good"] == pytest.approx(np.sum((censored < event) & (event < 5)), rel=0.1)
    assert row["Kaplan-Meier"] == pytest.approx(np.mean(event < 5), abs=0.02)
    assert row["censored as good"] < row["Kaplan-Meier"] < row["censored left out"]
