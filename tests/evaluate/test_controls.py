import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lifelines.statistics import logrank_test

from analysis_lib import GeneSets
from analysis_lib.evaluate import outcome_z, permuted, random_modules
from tests.simulated_cohorts import in_batches, simulate


@given(st.integers(0, 1000))
def test_random_modules_keep_overlaps_and_their_size_on_each_platform(seed):
    modules = {"a": set(range(30)), "b": set(range(20, 70)), "c": {5, 999}}
    platforms = [range(0, 200, 2), range(150)]
    drawn = random_modules(modules, platforms, seed)
    assert drawn["a"] != modules["a"]
    assert len(drawn["a"] & drawn["b"]) == 10
    for platform in platforms:
        assert all(
            len(drawn[m] & set(platform)) == len(modules[m] & set(platform)) for m in modules
        )


def test_permuting_keeps_each_time_with_its_event_and_its_batch():
    cohort = in_batches(simulate("a", 0))
    before, after = (c.clinical[["batch", "years", "event"]] for c in (cohort, permuted(cohort)))
    assert not after.equals(before)
    assert np.array_equal(after.sort_values("years"), before.sort_values("years"))


def test_outcome_z_agrees_with_the_log_rank_test():
    clinical = simulate("a", 0, patients=800).clinical
    group = (np.random.default_rng(0).random(800) < 0.45 + 0.1 * clinical["event"]).to_numpy()
    a, b = clinical[group], clinical[~group]
    expected = logrank_test(a["years"], b["years"], a["event"], b["event"]).test_statistic ** 0.5
    z = outcome_z(np.c_[group, np.ones(800)], clinical)
    assert z == pytest.approx([expected, 0], rel=0.03)


def test_outcome_z_is_standard_normal_for_scores_that_follow_only_the_batch():
    clinical = in_batches(simulate("a", 0, patients=200)).clinical
    scores = (
        np.random.default_rng(0).normal(size=(200, 2000))
        + 3 * clinical[["batch"]].eq("late").to_numpy()
    )
    z = outcome_z(scores, clinical)
    assert (z.mean(), z.std()) == pytest.approx((0, 1), abs=0.06)
    assert outcome_z(scores, clinical.drop(columns="batch")).mean() > 4


@given(st.lists(st.frozensets(st.integers(1, 30)), max_size=5), st.permutations(range(1, 21)))
def test_renamed_sets_equal_those_renamed_gene_by_gene(members, order):
    sets, new = dict(zip("abcde", members, strict=False)), pd.Series(order, range(1, 21))
    plain = GeneSets({name: [int(new.get(g, g)) for g in genes] for name, genes in sets.items()})
    renamed = GeneSets(sets).renamed(new)
    assert renamed.digest == plain.digest and renamed == plain
    expected = [[gene in genes for gene in order] for genes in plain.values()]
    assert renamed.membership(order).toarray().tolist() == expected
