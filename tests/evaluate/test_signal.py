import numpy as np

import analysis_lib as al
from analysis_lib.evaluate import permuted, planted, positive_control
from tests.simulated_cohorts import CAUSAL, MODULES, in_batches, simulate


def test_a_prognostic_cohort_passes_whatever_the_order_of_its_samples():
    cohort = simulate("a", 0)
    found = positive_control([cohort, cohort.subset(cohort.clinical.index[::-1], "reversed")])
    assert found["passes"].all() and found["p"].nunique() == 1


def test_one_in_twenty_passes_with_shuffled_outcomes_and_a_batch_effect_earns_nothing():
    cohort = simulate("a", 0)
    shuffled = [permuted(cohort, seed) for seed in range(30)]
    confounded = [in_batches(cohort, seed=seed) for seed in range(30)]
    for cohorts in (shuffled, confounded):
        p = np.array([positive_control([c], MODULES["set 1"])["p"].item() for c in cohorts])
        assert (p <= 0.05).sum() <= 4 and 0.35 < p.mean() < 0.65


def test_only_the_planted_genes_follow_the_outcome():
    cohort = planted(simulate("a", 0, 300), MODULES["set 5"], strength=1)
    sets = {name: al.Signature(sorted(MODULES[name])) for name in (CAUSAL, "set 5")}
    result = al.benchmark(sets, cohort)
    assert result.pooled(CAUSAL).low < 0.5 < result.pooled(CAUSAL).high
    assert result.pooled("set 5").low > 0.7
