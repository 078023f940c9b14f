"""Li's second premise: cohorts of different patients agree on their top modules (Figure 4)."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._runtime.cache import cached
from ...cohort import Cohort
from ...errors import NotApplicable
from ...evaluate.splits import Patients
from ...gene_sets import GeneSets
from ...modules._kernels.hypergeometric import log_upper_tail
from ...modules.permuted import HALF, Pick, against_permutations, grubbs_p
from ...modules.psage import usable_top
from .design import DEMONSTRATION, Design
from .discovery import apart_from, cut_to, rankable
from .effects import Effect, beyond_shuffled, rankings_of
from .keys import MODULES, T_TEST_WITHIN
from .relevance import by_pick, gene_picks
from .settings import Settings


class Overlap(NamedTuple):
    """``against_permutations`` of each ``pick`` with the paper's two tests, and each one's gain."""

    curves: pd.DataFrame
    gains: dict[str, pd.Series]


def compared_pair(patients: Patients, first: str, other: str, seed: int = 0) -> list[Cohort]:
    """Two cohorts, the second without the first's patients; or two halves of one."""
    if other != first:
        pair = [patients.select(patients.of(first))[0], apart_from(patients, other, first)]
    else:
        halves = patients.parts(patients.of(first, labelled=True).sort_values(), 2, seed)
        parts = (part for half in halves for part in patients.select(half))
        pair = [replace(part, name=f"{first}/{n}") for n, part in enumerate(parts, start=1)]
    return [rankable([cohort])[0] for cohort in pair]


def paired_names(design: Design) -> list[tuple[str, str]]:
    """Each disease's first cohort, a judged one if there is any, with each other or with itself."""
    groups: dict[tuple[str, bool], list[str]] = {}
    for name in dict.fromkeys([*design.judged, *design.cohorts]):
        is_shown = design.table.loc[name, "role"] == DEMONSTRATION
        groups.setdefault((design.cohorts[name].disease.casefold(), is_shown), []).append(name)
    return [(first, other) for first, *rest in groups.values() for other in rest or [first]]


def overlaps_in(design: Design) -> tuple[dict[tuple[str, str], Overlap], list[str]]:
    """The overlap of each of ``paired_names``, and why any of them could not be had."""
    found, lacking = {}, []
    for names in paired_names(design):
        try:
            pair = compared_pair(design.patients, *names, design.settings.seed)
            modules = [design.modules[name] for name in names]
            found[names] = overlap_of_cohorts(pair, modules, design.settings)
        except NotApplicable as why:
            lacking.append(str(why))
    return found, lacking


def pair_title(first: str, other: str) -> str:
    """A pair in words."""
    return f"halves of {first}" if first == other else f"{first} and {other}"


def overlap_effects(design: Design, found: Mapping[tuple[str, str], Overlap]) -> dict[str, Effect]:
    """What outcome adds to the modules' overlap, and how much more than to their single genes'."""
    judged = [pair for pair in found if len(set(pair) & set(design.judged)) == 2]
    events = int(design.table.loc[list({name for pair in judged for name in pair}), "poor"].sum())
    passing = ", ".join(design.judged) or "none"
    why = f"This needs two cohorts of one disease that pass the positive control (here: {passing})."
    gains = {pair_title(*pair): overlap.gains for pair, overlap in found.items()}
    measures = {
        "overlap_vs_permuted": {title: gain[MODULES] for title, gain in gains.items()},
        "overlap_vs_genes": {title: g[MODULES] - g[T_TEST_WITHIN] for title, g in gains.items()},
    }
    titles = [pair_title(*pair) for pair in judged]
    return {key: Effect(each, titles, events, why, True) for key, each in measures.items()}


@cached
def overlap_of_cohorts(
    pair: Sequence[Cohort], modules: Sequence[GeneSets], settings: Settings
) -> Overlap:
    """The Jaccard index of two cohorts' top genes, on the genes that both measure.

    The hypergeometric universe is the genes in a module of both cohorts.
    """
    genes = pair[0].expression.columns.intersection(pair[1].expression.columns).sort_values()
    modules = [cut_to(found, genes) for found in modules]
    top = usable_top(settings.steps(2), fewest := min(map(len, modules)))
    first, second = (
        rankings_of(replace(cohort, expression=cohort.expression[genes]), found, settings)
        for cohort, found in zip(pair, modules, strict=True)
    )
    picks = gene_picks(first, top), gene_picks(second, top)
    jaccard = {n: first.table(_jaccard(picks[0][n], picks[1][n]), top) for n in picks[0]}
    universe = genes.isin(modules[0].genes() & modules[1].genes())
    a, b = (np.array([mask[0] for mask in each[MODULES].masks(universe)]) for each in picks)
    log_p = log_upper_tail((a & b).sum(axis=1), universe.sum(), a.sum(axis=1), b.sum(axis=1))
    curves = {name: against_permutations(table) for name, table in jaccard.items()}
    curves[MODULES]["hypergeometric log10 p"] = log_p / np.log(10)
    curves[MODULES]["Grubbs p"] = grubbs_p(jaccard[MODULES].drop(HALF).to_numpy())
    table = by_pick(curves).assign(**{"shared genes": len(genes), "fewest modules": fewest})
    return Overlap(table, {name: beyond_shuffled(values) for name, values in jaccard.items()})


def _jaccard(first: Pick, second: Pick) -> np.ndarray:
    masks = zip(first.masks(), second.masks(), strict=True)
    return np.transpose([np.count_nonzero(a & b, 1) / np.count_nonzero(a | b, 1) for a, b in masks])
