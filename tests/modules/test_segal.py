import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import analysis_lib as al
from analysis_lib.genes import gene_table, symbols
from analysis_lib.modules.segal.conditions import conditions_of, relate_conditions
from analysis_lib.modules.segal.extraction import trace_extraction
from analysis_lib.modules.segal.members import bernoulli_sum_tail
from analysis_lib.modules.segal.tree import correlation_tree
from tests.modules import plain_segal as plain


@pytest.fixture(scope="module")
def example():
    expression, sets, truth = plain.planted(3, arrays=150, genes=1500, programmes=5, decoys=200)
    return al.discretize(expression), sets, truth


@given(st.integers(0, 10_000), st.integers(2, 30))
def test_the_tree_equals_a_plain_loop(seed, rows):
    entries = np.random.default_rng(seed).uniform(-1, 1, (rows, 8))
    tree = correlation_tree(entries)
    found = {tuple(sorted(v)): tree.labels[n] for n, v in tree.clusters(-3, True).items()}
    expected = {leaves: label for leaves, (label, _) in plain.tree(entries).items()}
    assert found == pytest.approx(expected, abs=1e-4)


def test_constant_and_opposite_rows_give_a_whole_tree():
    tree = correlation_tree(np.array([[0.3, 0.3, 0.3], [1, 0, 0], [-1, 0, 0], [0.5, 0, 0]]))
    assert sorted(tree.order()) == [0, 1, 2, 3]
    assert tree.labels[4:] == pytest.approx([1, 0, -1])


@pytest.mark.parametrize(("seed", "missing", "fdr"), [(0, 0, 0.05), (1, 0.2, 0.05), (2, 0.4, 0.2)])
def test_steps_1_to_6_equal_plain_loops(seed, missing, fdr):
    expression, sets, _ = plain.planted(seed, programmes=3, decoys=5, missing=missing)
    levels = al.discretize(expression)
    expected = plain.clusters(levels, sets, fdr)
    found = trace_extraction(levels, sets, fdr, consistency=1)
    assert set(map(frozenset, found.clusters["sets"])) == set(expected)
    for row in found.clusters.itertuples():
        genes, verdict = expected[frozenset(row.sets)]
        assert found.modules.get(row.module, frozenset()) == genes
        assert (row.confirmed, row.expected, row.p) == pytest.approx(verdict, rel=1e-9, abs=0)
    consistent = {genes for genes, verdict in expected.values() if genes and verdict[2] < 0.01}
    assert set(al.extract_modules(levels, sets, fdr).values()) == consistent != set()


def test_the_exact_tail_of_equal_chances_is_binomial():
    for hits in (0, 1, 60, 200):
        expected = stats.binom.sf(hits - 1, 200, 0.2)
        assert bernoulli_sum_tail(np.full(200, 0.2), hits) == pytest.approx(expected, 1e-9, 0)


def test_planted_modules_are_recovered_and_remember_their_sets(example):
    levels, sets, truth = example
    modules = al.extract_modules(levels, sets)
    for i, genes in enumerate(truth):
        best = max(modules, key=lambda m: len(modules[m] & genes) / len(modules[m] | genes))
        assert genes <= modules[best] and len(modules[best]) <= 26
        assert {f"a{i}", f"b{i}"} <= set(modules.origins[best])
    assert all(any(len(module & genes) >= 18 for genes in truth) for module in modules.values())


def test_a_module_is_named_after_a_set_only_if_it_resembles_it():
    expression, _, (genes,) = plain.planted(0, genes=3000, programmes=1, decoys=0)
    ids = gene_table().index[:3000]
    levels, genes = al.discretize(expression.set_axis(ids, axis=1)), set(ids[list(genes)])
    unmeasured = set(gene_table().index[3000:3500])
    (name,) = al.extract_modules(levels, {"close": genes | unmeasured})
    assert name == "M001_close"
    ((name, module),) = al.extract_modules(levels, {"broad": genes | set(ids[100:250])}).items()
    assert len(module) < 35
    leading = name.removeprefix("M001_").split("+")
    assert len(leading) == 3 and set(leading) <= set(symbols(genes))


@pytest.mark.parametrize("seed", range(3))
def test_noise_gives_next_to_no_modules(seed):
    expression, sets, _ = plain.planted(seed, 200, 3000, programmes=0, decoys=1000, missing=0.05)
    assert len(al.extract_modules(al.discretize(expression), sets)) <= 1


def test_order_of_input_and_cores_do_not_matter(example, monkeypatch):
    levels, sets, _ = example
    monkeypatch.setenv("COMPENDIUM_JOBS", "1")
    modules = al.extract_modules(levels, sets)
    monkeypatch.setenv("COMPENDIUM_JOBS", "2")
    monkeypatch.setattr("analysis_lib.modules.segal.extraction._CHUNK", 3)
    monkeypatch.setattr("analysis_lib.modules.segal.tree._ROWS", 4)
    again = al.extract_modules(levels.iloc[::-1, ::-1], dict(reversed(sets.items())))
    assert list(again.items()) == list(modules.items()) and again.origins == modules.origins


def test_single_sets_and_duplicates_are_choices(example):
    levels, sets, _ = example
    lone = trace_extraction(levels, sets, single_sets=False).clusters["sets"].map(len)
    assert lone.min() > 1
    assert trace_extraction(levels, sets).clusters["sets"].map(len).min() == 1
    merged = al.extract_modules(levels, sets)
    repeated = al.extract_modules(levels, sets, merge_duplicates=False)
    assert len(repeated) > len(set(repeated.values())) == len(merged)


def test_nothing_active_gives_no_modules(example):
    levels, sets, _ = example
    assert trace_extraction(levels * 0, sets).funnel().sum() == 0
    assert not al.extract_modules(levels, {})


@pytest.mark.parametrize("option", [{"gap": 0}, {"consistency": 2}, {"single_sets": "no"}])
def test_bad_options_are_refused(example, option):
    with pytest.raises(al.InputError, match=next(iter(option))):
        al.extract_modules(*example[:2], **option)


def test_conditions_equal_fishers_test_on_the_known_arrays():
    activity = pd.DataFrame({"m": [1] * 8 + [0] * 8 + [-1] * 4})
    conditions = pd.DataFrame({"ill": [1] * 7 + [np.nan, 1] + [0] * 10 + [np.nan]})
    table = relate_conditions(activity, conditions).loc["m"].loc["ill"]
    expected = stats.fisher_exact([[7, 0], [1, 10]], alternative="greater").pvalue
    assert table["p"].tolist() == pytest.approx([expected, 1])
    assert table["significant"].tolist() == [True, False]
    with pytest.raises(al.InputError, match="each level"):
        relate_conditions(activity, conditions * 3)


def test_conditions_are_unknown_where_the_clinical_table_is(bundled):
    cohort = bundled.cohorts["sorlie"]
    conditions = conditions_of(cohort)
    assert conditions["poor outcome"].count() == len(cohort.labels())
    assert conditions["grade 3"].sum() == (cohort.clinical["grade"] == 3).sum()
    assert conditions["ER positive"].equals(cohort.clinical["er"].astype(float))


def test_a_batch_that_goes_with_a_condition_links_no_module_to_it():
    rng = np.random.default_rng(0)
    batch = pd.Series(np.repeat([0, 1], 150))
    ill = 1 * (rng.random(300) < 0.15 + 0.7 * batch)
    activity = pd.DataFrame(1 * (rng.random((300, 50)) < 0.05 + 0.6 * batch.to_numpy()[:, None]))
    activity[50] = ill * (rng.random(300) < 0.9)

    def linked(batches):
        links = relate_conditions(activity, ill.to_frame("ill"), batches=batches)
        return links.query("significant").index.unique("module").tolist()

    assert len(linked(None)) == 51
    assert linked(batch) == [50]


@given(st.integers(0, 10_000))
def test_the_test_within_batches_is_never_bolder_than_the_exact_one(seed):
    rng = np.random.default_rng(seed)
    batch = pd.Series(np.repeat([0, 1, 2], 12))
    ill = pd.Series(1 * (rng.random(36) < rng.random(3)[batch]))
    induced = pd.Series(1 * (rng.random(36) < 0.2 + 0.6 * ill))
    exact = [1.0]
    for marked, drawn in zip(ill.groupby(batch).sum(), induced.groupby(batch).sum(), strict=True):
        exact = np.convolve(exact, stats.hypergeom.pmf(range(13), 12, marked, drawn))
    link = relate_conditions(induced.to_frame(), ill.to_frame(), batches=batch).iloc[0]
    assert link["expected"] == pytest.approx(exact @ np.arange(len(exact)))
    assert link["p"] >= exact[link["hits"] :].sum() - 1e-12
