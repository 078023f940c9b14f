from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib.claims import li_modules
from analysis_lib.claims.claim import CONTRADICTED, SUPPORTED
from analysis_lib.evaluate import Patients
from analysis_lib.experiments import li
from analysis_lib.modules import knn_impute
from tests.experiments.li.toy_study import SETTINGS, cohort, study_of

pytestmark = pytest.mark.usefixtures("empty_cache")
A = cohort("a")
STUDY = study_of(A)


def ranked_pairs(shift):
    """600 modules of two genes, of which the first 550 differ by ``shift``."""
    values = A.expression * 0 + np.random.default_rng(1).normal(size=A.expression.shape)
    values.loc[A.labels() == 1, :1100] += shift
    modules = al.GeneSets({f"m{i}": (2 * i + 1, 2 * i + 2) for i in range(600)})
    return li.ranks_against_permutations(replace(A, expression=values), modules, SETTINGS)


def test_a_cohorts_modules_are_those_of_the_imputed_table():
    gaps = A.expression.mask(np.random.default_rng(0).random(A.expression.shape) < 0.05)
    expected = al.network_modules(knn_impute(gaps, 3), STUDY.go_sets, STUDY.network, 6, False)
    settings = replace(SETTINGS, neighbours=3)
    assert li.modules_of(STUDY, replace(A, expression=gaps), settings) == expected


def test_sizes_are_what_networkx_counts():
    edges = li.edges_of(STUDY, A, SETTINGS)
    graphs = [STUDY.network.subgraph(genes) for genes in STUDY.go_sets.values()]
    sizes, _ = li.network_sizes(edges, STUDY.go_sets, 6)
    assert sizes["interactions"].tolist() == [graph.number_of_edges() for graph in graphs]
    joined = {gene for graph in graphs for edge in graph.edges for gene in edge}
    assert li.networked_genes(edges, STUDY.go_sets) == len(joined)


def test_an_empty_network_is_not_applicable():
    bare = replace(STUDY, load_network=nx.Graph)
    assert li.network_sizes(li.edges_of(bare, A, SETTINGS), bare.go_sets, 6)[0].empty
    with pytest.raises(al.NotApplicable, match="interacting genes"):
        li.modules_of(bare, A, SETTINGS)


@pytest.mark.parametrize(("limit", "message"), [("1e-9", "would take"), ("soon", "is a number")])
def test_the_time_limit_comes_from_the_environment(monkeypatch, limit, message):
    monkeypatch.setenv("COMPENDIUM_MAX_MINUTES", limit)
    with pytest.raises(al.InputError, match=message):
        li.modules_of(STUDY, A, SETTINGS)


def test_borrowed_modules_do_not_depend_on_the_cohorts_tumours():
    b, c = cohort("b", seed=1), cohort("c", seed=2)
    own = {x.name: li.modules_of(STUDY, x, SETTINGS) for x in (A, c)}
    assert own["a"] != own["c"]
    assert li.borrowed_modules(STUDY, Patients([A, c]), own, "a", SETTINGS) == (own["c"], "c")
    first, second = (
        li.borrowed_modules(STUDY, Patients(x), {x.name: own["a"]}, x.name, SETTINGS)
        for x in (A, b)
    )
    assert first == second and first[1] == "the unweighted network"


def test_neighbours_beat_the_mean_on_correlated_genes():
    random = np.random.default_rng(0)
    values = np.repeat(random.normal(size=(40, 6)), 20, axis=1) + random.normal(0, 0.5, (40, 120))
    errors = li.imputation_errors(pd.DataFrame(values), neighbours=5)
    assert 0.45 < errors["nearest genes"] < 0.7 < errors["the gene's mean"]


def test_a_signal_beats_the_permutations_and_meets_the_claim_but_noise_does_not():
    signal, noise = ranked_pairs(2), ranked_pairs(0)
    assert (signal.curve["p"] == 1 / 201).all() and noise.curve["p"].median() > 0.05
    np.testing.assert_allclose(noise.curve["permuted"], noise.curve["top"] / 600, atol=0.03)
    for found, verdict in ((signal, SUPPORTED), (noise, CONTRADICTED)):
        effects = {"paper": li.Effect({"a": found.gain}, ["a"], 20, "")}
        assert li_modules.findings({}, effects, {"a": found})[0].verdict == verdict


def test_the_paper_keeps_duplicate_modules_and_the_fair_design_merges_them():
    sets = al.GeneSets({"a": range(1, 71), "b": range(1, 71)})
    twice = replace(STUDY, collections={"go_sets": sets})
    kept, merged = (li.modules_of(twice, A, settings) for settings in (SETTINGS, SETTINGS.fair))
    assert list(kept.values()) == 2 * list(merged.values())
    assert li.modules_of(twice, A, replace(SETTINGS, merge_duplicates=True)) == merged


def test_a_demonstration_is_marked_and_never_judged():
    noise = cohort("noise", shift=0)
    for design in li.designs(study_of(noise, cohort("b", shift=2)), [noise], SETTINGS).values():
        assert design.table["role"].to_dict() == {"noise": "no signal", "b (demo)": "demonstration"}
        assert design.effect(dict.fromkeys(design.cohorts)).judged == []


@pytest.mark.parametrize(
    "bad",
    [
        {"op_splits": 0},
        {"design": "own"},
        {"label_permutations": 1},
        {"horizon": -1},
        {"merge_duplicates": "n"},
    ],
)
def test_bad_settings_are_refused(bad):
    with pytest.raises(al.InputError, match=next(iter(bad))):
        li.Settings(**bad)


def test_too_few_events_are_not_applicable():
    with pytest.raises(al.NotApplicable, match="a has 3"):
        li.rankable([cohort("a", 6)])
