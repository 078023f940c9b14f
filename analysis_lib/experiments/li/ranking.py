"""Li's Table S1: the top p-SAGE modules of a cohort, beside what permuted outcomes give."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..._runtime.cache import cached
from ...cohort import Cohort
from ...gene_sets import GeneSets
from ...modules.permuted import HALF, SHUFFLED
from ...modules.psage import TOP, usable_top
from .effects import rankings_of
from .keys import CUT_OFF
from .settings import Settings


class Ranked(NamedTuple):
    """``curve`` has the ``real`` p at each ``top`` rank, the median (``permuted``) and central 95%
    of the shuffles, and the share ``p`` of all labellings that do as well.

    ``passing`` counts the modules under the cut-off, with the true labels and then in each shuffle.
    ``gain`` is by how many powers of ten the p at rank ``last`` lies below that of the shuffles.
    """

    curve: pd.DataFrame
    passing: np.ndarray
    last: int
    gain: pd.Series


@cached
def ranks_against_permutations(cohort: Cohort, modules: GeneSets, settings: Settings) -> Ranked:
    """The p-SAGE p-values of the paper's 500 top modules, and their control."""
    within = replace(cohort, expression=cohort.expression.filter(sorted(modules.genes())))
    rankings = rankings_of(within, modules, settings)
    log_p, whole = np.sort(rankings.modules.log_p, axis=1), rankings.labellings != HALF
    last = usable_top(TOP, log_p.shape[1])[-1]
    powers = pd.Series(-log_p[:, last - 1] / np.log(10), rankings.labellings)
    ordered = log_p[whole, : TOP[-1]]
    low, median, high = np.exp(np.percentile(ordered[1:], [2.5, 50, 97.5], axis=0))
    curve = {
        "top": np.arange(1, len(low) + 1),
        "real": np.exp(ordered[0]),
        "permuted": median,
        "low": low,
        "high": high,
        "p": (ordered <= ordered[0]).mean(axis=0),
    }
    passing = (log_p[whole] <= np.log(CUT_OFF)).sum(axis=1)
    return Ranked(pd.DataFrame(curve), passing, last, powers - powers[SHUFFLED].mean())
