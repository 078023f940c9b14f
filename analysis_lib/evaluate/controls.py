"""What a claim for modules must stand beside: look-alikes that hold no biology."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from ..cohort import OUTCOME, Cohort
from ..gene_sets import GeneSets
from .follow_up import FollowUp
from .measures import C_INDEX, measure

Seed = int | Sequence[int] | np.random.Generator


def random_modules(
    modules: Mapping[str, Iterable[int]], platforms: Sequence[Iterable[int]], seed: Seed = 0
) -> GeneSets:
    """The modules with their genes' names shuffled: the same sizes and overlaps, at random.

    A gene is only swapped for one that the same ``platforms`` measure, so sizes match on each.
    """
    rng, sets = np.random.default_rng(seed), GeneSets(modules)
    measured = [pd.Index(platform) for platform in platforms]
    genes = np.unique(np.concatenate(measured))
    on = np.array([platform.get_indexer(genes) >= 0 for platform in measured])
    drawn = np.empty_like(genes)
    drawn[np.lexsort(on)] = genes[np.lexsort([rng.random(len(genes)), *on])]
    return sets.renamed(pd.Series(drawn, genes))


def outcome_z(scores: np.ndarray, clinical: pd.DataFrame) -> np.ndarray:
    """For each column, the log-rank trend statistic within batches, by its permutation variance."""
    outcome, (trend, variance) = FollowUp.of(clinical), np.zeros((2, scores.shape[1]))
    batch = pd.factorize(clinical["batch"])[0] if "batch" in clinical else np.zeros(len(clinical))
    residuals = outcome.event - outcome.expected_events(batch)
    for members in (batch == number for number in np.unique(batch)):
        centred, own = scores[members] - scores[members].mean(axis=0), residuals[members]
        trend += own @ centred
        variance += np.einsum("ij,ij->j", centred, centred) * (own @ own) / max(len(own) - 1, 1)
    return np.divide(trend, np.sqrt(variance), out=np.zeros(len(trend)), where=variance > 1e-12)


def check_comparable(cohort: Cohort) -> None:
    """Refuse, as the measures do, a cohort whose batches leave no patients to compare."""
    measure(C_INDEX, cohort.clinical.filter(OUTCOME).dropna().assign(batch=cohort.batches, score=0))
