"""Li's first premise: the top modules hold known genes, mutated genes and stable genes."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._runtime.cache import cached
from ..._runtime.parallel import map_tasks
from ...cohort import Cohort
from ...errors import NotApplicable
from ...gene_sets import GeneSets
from ...modules._kernels.hypergeometric import upper_tail
from ...modules._kernels.top_modules import top_modules
from ...modules.moments import Tumours
from ...modules.permuted import BATCH, Pick, Rankings, SetRanks, against_permutations, top_of
from ...modules.psage import usable_top
from ...predict.halves import draw_halves
from ...study.study import Study
from .design import Design
from .effects import Effect, log_times_shuffled, rankings_of, times_shuffled
from .keys import KNOWN, LISTS, MODULES, T_TEST, T_TEST_WITHIN, WHOLE_SETS
from .settings import Settings

Lists = dict[str, frozenset[int]]


class Relevance(NamedTuple):
    """What one cohort's top modules hold.

    ``curves`` has ``against_permutations`` of each ``pick``, for each list that could be used: the
    share of known genes, or the enrichment ratio of "mutated" ones. ``lacking`` says why each other
    list could not. ``genes`` has the ``rank`` of each module gene's best module, and the share of
    half splits with it in the top ``stable_top`` modules of ``both`` halves.
    """

    curves: dict[str, pd.DataFrame]
    lacking: dict[str, str]
    genes: pd.DataFrame
    top: tuple[int, ...]
    stable_top: int
    pathway: frozenset[int]

    @property
    def top_ranks(self) -> pd.Series:
        """The ``rank`` of the genes of the top ``stable_top`` modules."""
        return self.genes["rank"][self.genes["rank"] <= self.stable_top]


def relevance_of_modules(
    study: Study, cohorts: Sequence[Cohort], modules: Mapping[str, GeneSets], settings: Settings
) -> dict[str, Relevance]:
    """Figures 2 and 3 and the half splits, for each cohort, with the lists of its disease."""
    cases = [(cohort, modules[cohort.name], *_lists(study, cohort)) for cohort in cohorts]
    found = map_tasks(partial(_relevance, study.go_sets, settings), cases)
    return {cohort.name: result for cohort, result in zip(cohorts, found, strict=True)}


def relevance_effects(study: Study, design: Design) -> dict[str, Effect]:
    """What outcome adds to the top modules' enrichment in each of the ``LISTS``."""
    gains: dict[str, dict[str, pd.Series]] = {key: {} for key in LISTS}
    why: dict[str, str] = {}
    for name, cohort in design.cohorts.items():
        lists, lacking = _lists(study, cohort)
        if name in design.judged:
            why = lacking | why
        if lists.keys() - {"proliferation"}:
            for key, gain in _gains(cohort, design.modules[name], lists, design.settings).items():
                gains[key][name] = gain
    unfound = "No module holds enough genes of the list."
    effects = {key: design.effect(gains[key], why.get(LISTS[key][0], unfound)) for key in LISTS}
    return {
        key: replace(effect, in_logs=(logs := key == "mutated_modules"), is_ratio=not logs)
        for key, effect in effects.items()
    }


def _lists(study: Study, cohort: Cohort) -> tuple[Lists, dict[str, str]]:
    """Without known genes for its disease, a cohort is shown with proliferation genes."""
    lists: Lists = {}
    lacking = {}
    for name in (*KNOWN, "mutated", "chemokine", "proliferation"):
        try:
            if name != "proliferation" or lists.keys().isdisjoint(KNOWN):
                lists[name] = study.gene_list(name, cohort.disease)
        except NotApplicable as why:
            lacking[name] = str(why)
    return lists, lacking


@cached
def _gains(
    cohort: Cohort, modules: GeneSets, lists: Lists, settings: Settings
) -> dict[str, pd.Series]:
    within = replace(cohort, expression=cohort.expression.filter(sorted(modules.genes())))
    rankings, top = (
        rankings_of(within, modules, settings),
        usable_top(settings.steps(), len(modules)),
    )
    gains = {}
    for key, numbers in (("known_follow_outcome", top), ("chemokine_pathway", [_stable_top(top)])):
        listed = rankings.genes.isin([g for name in LISTS[key] for g in lists.get(name, ())])
        pick = rankings.module_genes(numbers)
        gains[key] = times_shuffled(rankings.table(pick.counted(listed) / pick.counted(), numbers))
    with suppress(NotApplicable):
        marked = mutated_modules(rankings, lists.get("mutated", ()))
        ratios = _top_over_rest(top_of(rankings.modules.of_sets, top), marked)
        gains["mutated_modules"] = log_times_shuffled(rankings.table(ratios, top))
    return {key: gain for key, gain in gains.items() if np.isfinite(gain).all()}


def _stable_top(top: Sequence[int]) -> int:
    return max(top[-1] // 5, 1)


@cached
def _relevance(
    go_sets: GeneSets, settings: Settings, case: tuple[Cohort, GeneSets, Lists, dict[str, str]]
) -> Relevance:
    cohort, modules, lists, lacking = case
    top, curves = usable_top(settings.steps(), len(modules)), {}
    rankings = rankings_of(cohort, modules, settings, halvings=0)
    shares = partial(known_shares, rankings, rankings.rank_sets(go_sets))
    analyses = dict.fromkeys([*KNOWN, "proliferation"], shares)
    analyses["mutated"] = partial(mutation_ratios, rankings)
    for name in (name for name in analyses if name in lists):
        try:
            curves[name] = analyses[name](lists[name], top)
        except NotApplicable as why:
            lacking = lacking | {name: str(why)}
    stable_top, random = _stable_top(top), np.random.default_rng(settings.seed)
    both = half_split_frequency(cohort, modules, stable_top, settings.half_splits, random)
    ranks = pd.Series(rankings.modules.of_genes[0], rankings.genes)[both.index] + 1
    genes = pd.DataFrame({"rank": ranks, "both": both}).rename_axis("entrez")
    return Relevance(curves, lacking, genes, top, stable_top, lists.get("chemokine", frozenset()))


def gene_picks(rankings: Rankings, top: Sequence[int]) -> dict[str, Pick]:
    """The top modules' genes, and as many by t: from all genes, and from those in any module."""
    return {
        MODULES: (pick := rankings.module_genes(top)),
        T_TEST: rankings.t_test_genes(pick),
        T_TEST_WITHIN: rankings.t_test_genes(pick, in_modules=True),
    }


def known_shares(
    rankings: Rankings, whole_sets: SetRanks, known: Iterable[int], top: Sequence[int]
) -> pd.DataFrame:
    """The share of ``known`` genes in the top modules, in t-test genes and in whole sets."""
    if not (is_known := rankings.genes.isin(known)).any():
        raise NotApplicable("No gene of the list is measured.")
    picks = gene_picks(rankings, top) | {WHOLE_SETS: top_of(whole_sets.of_genes, top)}
    shares = {
        name: rankings.table(p.counted(is_known) / p.counted(), top) for name, p in picks.items()
    }
    return by_pick({name: against_permutations(table) for name, table in shares.items()})


def mutated_modules(rankings: Rankings, mutated: Iterable[int]) -> np.ndarray:
    """A mask of the modules in which Fisher's test finds more mutated genes than chance gives."""
    is_mutated, ranks = rankings.genes.isin(mutated), rankings.modules
    hits, in_all = ranks.membership @ is_mutated.astype(int), (is_mutated & ranks.covered).sum()
    if not (marked := upper_tail(hits, ranks.covered.sum(), in_all, ranks.sizes) < 0.05).any():
        raise NotApplicable("No module holds enough genes of the mutated list.")
    return marked


def mutation_ratios(rankings: Rankings, mutated: Iterable[int], top: Sequence[int]) -> pd.DataFrame:
    """The top modules' enrichment in mutated modules, and t-test genes' in mutated genes."""
    marked = mutated_modules(rankings, mutated)
    t_test = rankings.t_test_genes(rankings.module_genes(top))
    modules = _enrichment(rankings, top_of(rankings.modules.of_sets, top), marked, top)
    genes = _enrichment(rankings, t_test, rankings.genes.isin(mutated), top)
    members = _enrichment(
        rankings, t_test, rankings.modules.membership[marked].sum(axis=0) > 0, top
    )
    genes["Fisher p, genes of mutated modules"] = members["Fisher p"]
    return by_pick({MODULES: modules, T_TEST: genes})


def half_split_frequency(
    cohort: Cohort, modules: GeneSets, n: int, splits: int, random: np.random.Generator
) -> pd.Series:
    """For each module gene, the share of splits with it in the top ``n`` modules of both halves."""
    labels, ranker = cohort.labels().sort_index(), top_modules(modules, cohort.expression.columns)
    poor, patients = labels.to_numpy() == 1, pd.factorize(cohort.patients[labels.index])[0]
    halves = draw_halves(poor, patients, splits, random)
    tumours = Tumours(cohort.expression.loc[labels.index, ranker.genes].to_numpy(float))
    both = np.zeros(len(ranker.genes))
    for start in range(0, len(halves), 2 * BATCH):
        moments = tumours.moments(halves[start : start + 2 * BATCH], poor)
        inside = ranker.tiers(moments.squared_t(), [n]) == 0
        both += (inside[0::2] & inside[1::2]).sum(axis=0)
    return pd.Series(both / splits, ranker.genes)


def by_pick(curves: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The curves one under another, with their keys in the column ``pick``."""
    return pd.concat(curves, names=["pick"]).reset_index("pick").reset_index(drop=True)


def _enrichment(
    rankings: Rankings, pick: Pick, marked: np.ndarray, top: Sequence[int]
) -> pd.DataFrame:
    """The paper's enrichment ratio beside its permutations, and Fisher's p."""
    fisher = upper_tail(pick.counted(marked)[0], len(marked), marked.sum(), pick.counted()[0])
    curve = against_permutations(rankings.table(_top_over_rest(pick, marked), top))
    return curve.assign(**{"Fisher p": fisher, "mutated": marked.sum()})


def _top_over_rest(pick: Pick, marked: np.ndarray) -> np.ndarray:
    """The marked share of the pick over that of the rest, in which none counts as half of one."""
    hits, drawn = pick.counted(marked), pick.counted()
    rest = np.maximum(marked.sum() - hits, 0.5) / np.maximum(len(marked) - drawn, 1)
    return hits / drawn / rest
