from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from statsmodels.stats.meta_analysis import combine_effects
from statsmodels.stats.multitest import multipletests

import analysis_lib as al
from analysis_lib.evaluate import permuted
from analysis_lib.experiments import processes
from analysis_lib.experiments.processes import ALONE, CLINICAL, PROLIFERATION
from analysis_lib.genes import symbols
from tests.simulated_cohorts import CAUSAL, MODULES, in_batches, simulate, study_of

COHORTS = [simulate(name, n, 150, effect=0.5 + n / 2) for n, name in enumerate("abc")]
SETS = al.GeneSets(
    {**MODULES, "twin": range(3, 19), "diluted": [1, 2, 3, 4, 5, 50, 70, 90], "absent": [9001]}
)


def survey(cohorts=COHORTS, sets=SETS, proliferation=MODULES["set 1"], **options):
    return processes.survey.__wrapped__(cohorts, sets, proliferation, random_sets=39, **options)


@pytest.fixture(scope="module")
def found():
    return survey()


def score(cohort, genes):
    table = cohort.expression[list(genes)].astype(float)
    mean = ((table - table.mean()) / table.std()).mean(axis=1)
    return mean / mean.std()


@pytest.mark.parametrize(
    ("model", "held"), [(ALONE, []), (PROLIFERATION, ["growth"]), (CLINICAL, ["age"])]
)
def test_equal_to_lifelines_and_statsmodels(found, model, held):
    fits = []
    for c in COHORTS:
        rows = c.clinical.assign(x=score(c, SETS[CAUSAL]), growth=score(c, SETS["set 1"]))
        cox = CoxPHFitter().fit(rows[["years", "event", "x", *held]], "years", "event")
        fits.append([cox.params_["x"], cox.standard_errors_["x"] ** 2])
    theirs = combine_effects(*np.transpose(fits), method_re="dl")
    assert theirs.tau2 > 0
    table = found.table.loc[model]
    row = table.loc[CAUSAL]
    assert np.log(row["hazard ratio"]) == pytest.approx(theirs.mean_effect_re, abs=1e-3)
    assert row["z"] == pytest.approx(theirs.mean_effect_re / theirs.sd_eff_w_re, rel=1e-3)
    np.testing.assert_allclose(table["FDR"], multipletests(table["p"], method="fdr_bh")[1])


def test_the_causal_sets_are_found_grouped_and_explained():
    found = survey([simulate(name, n, 150) for n, name in enumerate("abc")])
    table = found.table.loc[ALONE]
    assert set(table.index[table["significant"]]) == {CAUSAL, "twin", "diluted"}
    assert table.loc[CAUSAL, "beats random"] and "absent" not in table.index
    assert found.leaders(ALONE)["sets"].tolist() == [3] + [1] * 11
    assert set(table.loc["diluted", "leading genes"].split(", ")) == set(symbols(range(1, 6)))
    assert found.counts().loc[ALONE, ["significant", "significant groups"]].tolist() == [3, 1]


def test_an_echo_of_proliferation_is_not_found_beside_it():
    found = survey(proliferation=SETS[CAUSAL])
    assert found.table.loc[(ALONE, "twin"), "significant"]
    assert not found.table.loc[PROLIFERATION, "significant"].any()
    assert CAUSAL not in found.table.loc[PROLIFERATION].index


def many_genes(effects):
    """A survey of random sets, where each gene differs by its effect in patients with an event."""
    cohort, rng = simulate("a", 0, 200), np.random.default_rng(0)
    values = rng.normal(size=(200, 2000)) + effects * cohort.clinical[["event"]].to_numpy()
    cohort = replace(cohort, expression=pd.DataFrame(values, cohort.clinical.index, range(1, 2001)))
    sets = al.GeneSets({str(n): rng.choice(2000, 8 + n % 30, False) + 1 for n in range(300)})
    return processes.survey.__wrapped__([cohort], sets).table.loc[ALONE]


def test_where_most_genes_follow_outcome_few_sets_beat_random():
    table = many_genes(np.random.default_rng(1).normal(size=2000))
    assert table["significant"].mean() > 0.4
    assert 0.01 < table["beats random"].mean() < 0.1


def test_a_shift_of_whole_samples_is_no_process():
    assert not many_genes(0.5)["significant"].any()


def test_shuffled_outcomes_on_real_expression_give_next_to_nothing(monkeypatch):
    monkeypatch.setattr(processes, "SHUFFLES", 40)
    study = al.load_study("bundled")
    sets = study.gene_sets.select(list(study.gene_sets)[::10])
    cohorts = [study.cohort(name).with_outcome() for name in ("nki", "duke")]
    found = processes.survey.__wrapped__(cohorts, sets, random_sets=19)
    assert found.table.loc[ALONE, "significant"].sum() > 5
    assert found.shuffled.groupby("shuffle")["significant"].any().sum() <= 5


def test_neither_batches_nor_adjustment_make_findings():
    for cohorts in ([in_batches(c) for c in COHORTS], [permuted(c) for c in COHORTS]):
        assert not survey(cohorts).table["significant"].any()


def test_models_that_a_study_cannot_have_are_left_out():
    cohort = simulate("a", 0, times=False)
    bare = replace(cohort, clinical=cohort.clinical[["event"]])
    assert survey([bare], proliferation=()).table.index.unique("model").tolist() == [ALONE]
    with pytest.raises(al.NotApplicable, match="No gene set"):
        survey(sets=SETS.select(["absent"]))


def test_each_patient_counts_once_and_small_cohorts_are_named():
    first, small = COHORTS[0], simulate("small", 5, 12)
    twice = replace(first, clinical=first.clinical.assign(patient=np.arange(150) // 2))
    groups, left_out = processes.by_disease(study_of(twice, small))
    assert [len(cohort.clinical) for cohort in groups["unspecified"]] == [75]
    assert left_out == ["small"]
    with pytest.raises(al.NotApplicable, match="10 events"):
        processes.by_disease(study_of(small))
