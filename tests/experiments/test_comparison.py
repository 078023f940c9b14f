import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

import analysis_lib as al
from analysis_lib import evaluate, plots
from analysis_lib.experiments import comparison, planting, specificity, stability
from analysis_lib.modules import interactions
from tests.evaluate.test_splits import with_repeats
from tests.simulated_cohorts import CAUSAL, MODULES, in_batches, simulate, study_of

RANDOM = comparison.RANDOM.format("sets")


def arms(sets, patients):
    real, *random = (
        make_pipeline(al.ModuleScores(drawn), al.RidgeCox())
        for drawn in [sets, *comparison.random_sets(sets, patients, 4, 0)]
    )
    return {"genes": al.RidgeCox(), "sets": real, RANDOM: random}


@pytest.fixture(scope="module")
def cohorts():
    return [simulate(name, seed, 120, effect=1.6) for seed, name in enumerate("abc")]


@pytest.fixture(scope="module")
def patients(cohorts):
    return evaluate.Patients(cohorts)


@pytest.fixture(scope="module")
def compared(patients):
    others = {"published": al.Signature(sorted(MODULES[CAUSAL]), ["a"])}
    parts = arms(MODULES, patients), others, {"absent": al.Signature([9001])}
    return evaluate.Benchmark.joined(
        comparison.run(methods, patients, [split])
        for methods in parts
        for split in patients.held_out()
    )


@pytest.fixture(scope="module")
def board(compared):
    against = dict.fromkeys(["published", "genes", "sets", "absent"], "genes")
    return comparison.ranked({"all": comparison.leaderboard(compared, against)})


def test_the_leaderboard_holds_the_paired_figures_as_worked_out_afresh(compared, board):
    afresh, rows = evaluate.Benchmark(compared.predictions), board.set_index(["method", "figure"])
    for key, expected in {
        ("sets", "C-index"): afresh.pooled("sets"),
        ("sets", "random sets"): afresh.pooled(RANDOM),
        ("sets", "less genes"): afresh.contrast("sets", "genes"),
        ("sets", "less random sets"): afresh.contrast("sets", RANDOM),
        ("published", "less genes"): afresh.where(cohort=["b", "c"]).contrast("published", "genes"),
    }.items():
        assert evaluate.interval_of(rows.loc[key]) == pytest.approx(expected)
    assert rows.loc[("sets", "less random sets"), "low"] > 0


def test_a_method_that_scored_fewer_cohorts_is_not_ranked_however_good(compared, board):
    assert compared.pooled("published").estimate > compared.pooled("genes").estimate
    text = comparison.as_text(board).loc["all"]
    assert text.index[-1] == "published"
    assert text.loc["published", ["cohorts", "C-index"]].tolist() == [2, ""]
    assert len(comparison.reasons([compared])) == len(set(compared.skipped.values())) > 0


def test_the_figure_draws_the_tables_numbers(board):
    panels = plots.leaderboard(board, {}).axes
    for axes, figure in zip(panels, ["C-index", "less genes", "less random sets"], strict=True):
        drawn = np.ma.compressed(axes.collections[1].get_offsets()[:, 0])
        assert drawn.tolist() == board.loc[board["figure"] == figure, "estimate"].tolist()


def test_genes_and_random_sets_get_just_the_genes_of_the_sets(patients):
    sets = comparison.some_sets(MODULES, 3, 0)
    cut = comparison.on_genes(patients, sets.genes())
    assert len(sets) == 3 and cut.table.equals(patients.table)
    assert {frozenset(c.expression) for c in cut.cohorts.values()} == {sets.genes()}
    for drawn in comparison.random_sets(sets, cut, 2, 0):
        assert drawn.genes() == sets.genes() and drawn != sets


@pytest.mark.parametrize("count", [1, 3])
def test_no_tested_patient_helps_to_find_modules(cohorts, count):
    patients = evaluate.Patients(cohorts[:count])
    groups = comparison.by_first_cohort(patients, 0)
    assert sum(len(split.test) for _, splits in groups for split in splits) == len(patients.table)
    for first, splits in groups:
        assert not any(s.test.isin(first.clinical.index, "sample").any() for s in splits)


def test_folds_that_were_run_apart_get_the_interval_of_folds_run_together(cohorts):
    patients, methods = evaluate.Patients(cohorts[0]), {"genes": al.RidgeCox()}
    groups = comparison.by_first_cohort(patients, 0)
    apart = comparison.reunited([comparison.run(methods, patients, s) for _, s in groups], patients)
    assert apart.pooled("genes") == pytest.approx(al.benchmark(methods, patients).pooled("genes"))


def test_few_patients_are_drawn_from_one_training_cohort_with_its_share_of_events(patients):
    design = comparison.few_patients(patients, patients.held_out(), 20, 2, 0)
    assert [split.train.unique("cohort").item() for split in design] == list("bbaaaa")
    assert not design[0].train.equals(design[1].train)
    events = patients.table["event"]
    assert events[design[0].train].sum() == pytest.approx(20 * events["b"].mean(), abs=1)
    assert comparison.few_patients(patients, patients.held_out(), 121, 2, 0) == []


def test_a_planted_signal_is_found_and_the_real_one_is_gone(patients):
    pair = planting.largest_pair(patients, 0)
    c = planting.c_indices(arms(MODULES, patients), pair, MODULES, 1, (0, 1), (40, 500), range(4))
    assert c.index.droplevel("seed").unique().tolist() == [(0, 120), (1, 40), (1, 120)]
    found = planting.over_seeds(c.assign(gain=c["sets"] - c[RANDOM]))
    assert found.loc[("sets", 0, 120), "estimate"] == pytest.approx(0.5, abs=0.06)
    assert found.loc[("gain", 0, 120), "low"] < 0 < found.loc[("gain", 1, 120), "low"]


def test_a_lone_success_below_a_failure_is_not_where_the_signal_is_found_from():
    assert planting.least_found(pd.Series([True, False, True, True], [1, 2, 3, 4])) == "3"
    assert "none" in planting.least_found(pd.Series([True, False], [1, 2]))


def test_planted_modules_are_more_stable_than_random_ones(cohorts):
    pair, network = cohorts[:2], interactions(study_of(*cohorts).network)
    overlap = stability.overlaps(pair, MODULES, MODULES, network, 20, 0)["estimate"]
    assert overlap["gene sets", "real"] > 0.9 > overlap["gene sets", "random"]


@pytest.mark.parametrize("across", [False, True])
@pytest.mark.parametrize("by", ["id", "array"])
def test_the_pair_that_is_compared_shares_no_patient(by, across):
    pair = stability.independent_pair(evaluate.Patients(with_repeats(by, across)[: 1 + across]))
    first, second = ({name.removesuffix("x") for name in c.clinical.index} for c in pair)
    assert first and second and first.isdisjoint(second)


def significant(cohort, sets, proliferation=frozenset()):
    tests = specificity.signature_tests(cohort, sets, proliferation, 0)
    return (tests["z"] > 1.96).groupby(tests["kind"]).mean()


def test_random_signatures_are_prognostic_in_nki_largely_through_proliferation(bundled):
    proliferation = bundled.gene_list("proliferation", "breast")
    share = significant(bundled.cohorts["nki"], bundled.gene_sets, proliferation)
    assert share[specificity.RANDOM] > 0.5 > share[specificity.WITHOUT_PROLIFERATION]
    assert 0.02 < share[specificity.NO_OUTCOME] < 0.08


def test_a_batch_makes_no_signature_significant():
    assert significant(in_batches(simulate("a", 0, 300)), MODULES)[specificity.RANDOM] < 0.15
    with pytest.raises(al.NotApplicable, match="batches"):
        significant(in_batches(simulate("a", 0, times=False), share=1), MODULES)
