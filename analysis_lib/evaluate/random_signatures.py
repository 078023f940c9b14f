"""The specificity test: does a score rank patients better than random genes with its weights?"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from .._runtime.arguments import check_count
from ..cohort import OUTCOME, Cohort
from ..predict.reference import standardised
from .measures import C_INDEX, Pairs
from .pooling import POOLED

_AT_ONCE = 250  # signatures


def random_c_indices(
    weights: pd.Series, cohorts: Sequence[Cohort], draws: int = 1000, seed: int = 0
) -> pd.DataFrame:
    """Draws by cohorts: the C-index of ``weights``, by Entrez id, when put on random genes.

    A draw is one signature for all cohorts, as the real one is. A gene is only swapped for one that
    the same cohorts measure, so each cohort sees as many genes, with the same weights.
    """
    check_count("random_signatures", draws, 19)
    check_count("seed", seed, 0)
    tables = [standardised(cohort.expression, cohort.expression) for cohort in cohorts]
    genes = pd.Index(np.unique(np.concatenate([z.columns for z in tables])))
    platforms = np.unique([genes.isin(z.columns) for z in tables], axis=1, return_inverse=True)[1]
    own, rng = weights.reindex(genes, fill_value=0).to_numpy("f4"), np.random.default_rng(seed)
    pools = [np.flatnonzero(platforms == kind) for kind in np.unique(platforms[own != 0])]
    outcomes = [c.with_outcome().clinical.filter(OUTCOME).assign(batch=c.batches) for c in cohorts]
    pairs = [Pairs(C_INDEX, rows) for rows in outcomes]
    tables = [z.loc[rows.index] for z, rows in zip(tables, outcomes, strict=True)]
    found = np.empty((draws, len(cohorts)))
    for start in range(0, draws, _AT_ONCE):
        drawn = np.zeros((min(_AT_ONCE, draws - start), len(genes)), "f4")
        for pool in pools:
            drawn[:, pool] = rng.permuted(np.tile(own[pool], (len(drawn), 1)), axis=1)
        for column, z in enumerate(tables):
            scores = z.to_numpy() @ drawn[:, genes.get_indexer(z.columns)].T
            found[start : start + _AT_ONCE, column] = pairs[column].values(scores)
    return pd.DataFrame(found, columns=[cohort.name for cohort in cohorts]).rename_axis("draw")


def with_pooled(c_indices: pd.DataFrame, events: pd.Series) -> pd.DataFrame:
    """Several cohorts' columns and their mean. Its weights, the events, favour no signature."""
    if c_indices.shape[1] == 1:
        return c_indices
    shares = events[c_indices.columns] / events[c_indices.columns].sum()
    return c_indices.assign(**{POOLED: c_indices @ shares})


def specificity(own: pd.Series, random: pd.DataFrame, events: pd.Series) -> pd.DataFrame:
    """By cohort, and pooled: the ``rank`` of a score's ``own`` C-index among the random ones.

    The test is two-sided: a C-index is as strong as it is far from 0.5. Ties count against the
    score, and the score counts among the draws, so that ``p`` is never 0.
    """
    own = with_pooled(own[random.columns].to_frame().T, events).iloc[0]
    random = with_pooled(random, events)
    rank = 1 + (random - 0.5).abs().ge((own - 0.5).abs() - 1e-9).sum()
    columns = {C_INDEX: own, "median of random": random.median(), "rank": rank}
    return pd.DataFrame(columns).assign(p=rank / (len(random) + 1)).rename_axis("cohort")
