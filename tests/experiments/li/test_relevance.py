from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analysis_lib.claims import li_relevance
from analysis_lib.claims.claim import CONTRADICTED, INCONCLUSIVE, SUPPORTED, UNTESTABLE
from analysis_lib.evaluate import signal
from analysis_lib.evaluate.splits import fold_numbers
from analysis_lib.experiments import li
from analysis_lib.experiments.li import design, relevance
from analysis_lib.experiments.li.effects import estimate_of, rankings_of, times_shuffled
from analysis_lib.modules import permuted, rank_modules, t_statistics
from analysis_lib.modules.permuted import Rankings, grubbs_p
from analysis_lib.predict.halves import draw_halves
from tests.experiments.li.toy_study import (
    MODULES,
    SETTINGS,
    cohort,
    study_of,
    with_batch_effect,
)

pytestmark = pytest.mark.usefixtures("empty_cache")
TOP = (5, 20)
A = cohort("a", shift=1.2)
SETTINGS = replace(SETTINGS, label_permutations=99)


@pytest.fixture(scope="module")
def rankings():
    return Rankings(A, MODULES, 39)


def top_genes(tumours, n, modules=MODULES):
    best = rank_modules(tumours.expression, tumours.labels(), modules).index[:n]
    return modules.select(best).genes()


def fisher(pick, hits, everything):
    table = [[len(part & hits), len(part - hits)] for part in (pick, everything - pick)]
    return stats.fisher_exact(table, alternative="greater").pvalue


def findings(*cohorts):
    """Notebook 08's steps, on the toy modules."""
    study = study_of(*cohorts)
    with patch.object(design, "modules_of", return_value=MODULES):
        main = li.designs(study, cohorts, SETTINGS.fair)["fair"]
    found = li.relevance_of_modules(study, list(main.cohorts.values()), main.modules, SETTINGS)
    overlaps = li.overlaps_in(main)[0]
    effects = li.relevance_effects(study, main) | li.overlap_effects(main, overlaps)
    pairs = {li.pair_title(*names): overlap.curves for names, overlap in overlaps.items()}
    judged = li_relevance.findings({k: {"fair": e} for k, e in effects.items()}, found, pairs)
    return {finding.claim.key: finding for finding in judged}


def main_verdicts(judged):
    keys = "li_known_follow_outcome", "li_mutated_modules", "li_overlap_vs_permuted"
    return [judged[key].verdict for key in keys]


def test_shares_of_known_genes_equal_a_plain_count(rankings):
    sets, known = MODULES.select(list(MODULES)[::3]), set(range(1, 1_200, 7))
    shares = relevance.known_shares(rankings, rankings.rank_sets(sets), known, TOP)
    strength = t_statistics(A.expression, A.labels()).abs()
    for n in TOP:
        genes = top_genes(A, n)
        pools = strength, strength[sorted(MODULES.genes())]
        by_t = (set(pool.nlargest(len(genes)).index) for pool in pools)
        picks = genes, *by_t, top_genes(A, n, sets)
        expected = [len(pick & known) / len(pick) for pick in picks]
        assert shares["real"][shares["top"] == n].tolist() == expected


def test_mutated_modules_and_their_enrichment_follow_fishers_test(rankings):
    mutated, universe = set(range(1, 16)) | set(range(300, 330)), MODULES.genes()
    hits = {name for name, genes in MODULES.items() if fisher(genes, mutated, universe) < 0.05}
    best = set(rank_modules(A.expression, A.labels(), MODULES).index[:20])
    found = relevance.mutation_ratios(rankings, mutated, [20]).iloc[0]
    assert found["mutated"] == len(hits)
    assert found["real"] == pytest.approx(len(best & hits) / 20 / (len(hits - best) / 580))
    assert found["Fisher p"] == pytest.approx(fisher(best, hits, set(MODULES)))


def test_agreement_is_the_jaccard_index_with_a_hypergeometric_test():
    other = cohort("b", shift=1.2, seed=1)
    found = li.overlap_of_cohorts([A, other], [MODULES] * 2, SETTINGS).curves
    found = found.query("top == 20").iloc[0]
    a, b = top_genes(A, 20), top_genes(other, 20)
    expected = stats.hypergeom.logsf(len(a & b) - 1, len(MODULES.genes()), len(a), len(b))
    assert found["real"] == len(a & b) / len(a | b)
    assert found["hypergeometric log10 p"] == pytest.approx(expected / np.log(10))


def test_genes_outside_the_modules_move_the_papers_measure_but_not_the_verdicts():
    few, pair = MODULES.select(list(MODULES)[:80]), [A, cohort("b", shift=1.2, seed=1)]
    cut = [replace(c, expression=c.expression[sorted(few.genes())]) for c in pair]
    main = li.designs(study_of(*pair), pair, SETTINGS.fair)["fair"]
    wide, narrow = (li.overlap_of_cohorts(each, [few] * 2, SETTINGS) for each in (pair, cut))
    effects = [
        li.overlap_effects(main, {("a", "b"): o})["overlap_vs_genes"] for o in (wide, narrow)
    ]
    assert effects[0].pooled()[0] == pytest.approx(effects[1].pooled()[0])
    assert not np.allclose(wide.gains[li.T_TEST], narrow.gains[li.T_TEST])


def test_the_mutation_effect_is_the_papers_ratio_real_over_shuffled():
    ranks, top = rankings_of(A, MODULES, SETTINGS, halvings=0), SETTINGS.steps()
    marked = relevance.mutated_modules(ranks, study_of(A).gene_lists["mutated"])
    ratios = [
        np.mean([row[:n].mean() / (max(row[n:].sum(), 0.5) / len(row[n:])) for n in top])
        for row in marked[np.argsort(ranks.modules.of_sets)]
    ]
    real, *shuffled = np.maximum(ratios, min(filter(None, ratios)))
    effect = findings(A)["li_mutated_modules"].effect
    assert effect.estimate == pytest.approx(real / stats.gmean(shuffled), rel=0.1)
    assert effect.low * effect.high == pytest.approx(effect.estimate**2)


@pytest.mark.parametrize(
    ("in_go_sets", "seen"),
    [((0.1, 0.1), "seen"), ((0.1, 0.3), "partly seen"), ((0.3, 0.3), "not seen")],
)
def test_the_known_genes_row_first_says_whether_the_enrichment_is_seen(in_go_sets, seen):
    picks = [li.MODULES, li.T_TEST, li.WHOLE_SETS]
    curves = {
        name: pd.DataFrame({"pick": picks, "real": [0.2, 0.05, share], "permuted": 0.2})
        for name, share in zip(li.KNOWN, in_go_sets, strict=True)
    }
    gain = pd.Series([1, 0.9, 1.1, 0.9, 1.1], ["real", "shuffled", "shuffled", "half", "half"])
    effects = {"known_follow_outcome": {"paper": li.Effect({"a": gain}, ["a"], 20, "")}}
    (row,) = li_relevance.findings(effects, {"a": SimpleNamespace(curves=curves)}, {})
    assert row.ours.startswith(f"The enrichment itself is {seen} (omim: 20.0%")
    assert row.verdict == CONTRADICTED and "the margin is ours" in row.claim.rule


def test_half_split_frequencies_equal_a_plain_loop():
    labels = A.labels().sort_index()
    found = relevance.half_split_frequency(A, MODULES, 10, 25, np.random.default_rng(0))
    halves = draw_halves(labels.to_numpy(), np.arange(40), 25, np.random.default_rng(0))
    picks = [top_genes(A.subset(labels.index[half]), 10) for half in halves]
    both = [a & b for a, b in zip(picks[0::2], picks[1::2], strict=True)]
    assert found.tolist() == [sum(gene in genes for genes in both) / 25 for gene in found.index]


def test_grubbs_test_holds_its_level():
    largest_first = -np.sort(-np.random.default_rng(0).normal(size=(10, 20_000)), axis=0)
    assert (grubbs_p(largest_first) < 0.05).mean() == pytest.approx(0.05, abs=0.005)
    assert grubbs_p(np.ones((5, 1))) == 1


def test_genes_taken_in_blocks_get_the_same_statistics(rankings, monkeypatch):
    monkeypatch.setattr(permuted, "BLOCK", 5000)
    assert np.allclose(Rankings(A, MODULES, 39).squared_t, rankings.squared_t)


def test_a_planted_signal_is_supported_and_a_cohort_without_one_changes_nothing():
    pair, noise = [A, cohort("b", shift=1.2, seed=1)], cohort("noise", shift=0, seed=2)
    judged, beside_noise = findings(*pair), findings(noise, *pair)
    assert list(judged) == [claim.key for claim in li_relevance.CLAIMS]
    assert main_verdicts(judged) == [SUPPORTED] * 3
    assert judged == beside_noise


def test_noise_cannot_be_tested_and_is_not_supported_if_let_through(monkeypatch):
    noise = cohort("a", shift=0), cohort("b", shift=0, seed=1)
    assert {finding.verdict for finding in findings(*noise).values()} == {UNTESTABLE}
    monkeypatch.setattr(signal, "ALPHA", 1)
    assert {finding.verdict for finding in findings(*noise).values()} <= {
        CONTRADICTED,
        INCONCLUSIVE,
    }


def test_two_halves_of_a_cohort_are_not_two_cohorts():
    assert main_verdicts(findings(A)) == [SUPPORTED, SUPPORTED, UNTESTABLE]


def test_colorectal_lists_judge_no_other_disease():
    first, second = (cohort(n, shift=1.2, seed=ord(n), disease="glioma") for n in "gh")
    judged = findings(first, second)
    assert main_verdicts(judged) == [UNTESTABLE, UNTESTABLE, SUPPORTED]
    assert "not 'glioma'" in judged["li_known_follow_outcome"].ours
    assert main_verdicts(findings(A, first)) == [SUPPORTED, SUPPORTED, UNTESTABLE]


def test_each_half_is_ranked_on_its_own_patients():
    labels, random = A.labels().sort_index(), np.random.default_rng(0)
    halved = Rankings(A, MODULES, 0, 0, halvings=1)
    side = fold_numbers(labels.to_numpy() == 1, 2, random)
    for half, mask in enumerate(next(halved.module_genes([10]).masks())[1:]):
        assert set(halved.genes[mask]) == top_genes(A.subset(labels.index[side == half]), 10)


@pytest.mark.parametrize("shift", [0, 0.6])
def test_an_effects_interval_covers_its_mean_over_new_cohorts(shift):
    found = []
    for seed in range(40):
        ranks = Rankings(cohort("a", shift=shift, seed=seed), MODULES, 19, seed, halvings=15)
        pick = ranks.module_genes(TOP)
        shares = ranks.table(pick.counted(ranks.genes <= 100), TOP)
        found.append(estimate_of(times_shuffled(shares / pick.counted()), is_ratio=True).interval())
    estimate, low, high = np.transpose(found)
    assert np.mean((low < estimate.mean()) & (estimate.mean() < high)) >= 0.85
    assert np.mean(high - low) < 2 * 2 * 1.96 * estimate.std()


def test_a_batch_that_goes_with_outcome_does_not_beat_the_permutations():
    batched = with_batch_effect("a")
    unaware = replace(batched, clinical=batched.clinical.drop(columns="batch"))
    within, across = (
        li.ranks_against_permutations(c, MODULES, SETTINGS).curve["p"][49]
        for c in (batched, unaware)
    )
    assert across == 0.01 and within > 0.05
