"""The few named processes into which the weights of a score fall."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from ..._runtime.paths import DATA
from ...gene_sets import GeneSets
from ...genes import symbols

OTHER = "other genes"
MOST_PROCESSES = 8
FEWEST_GENES = 5
LEAST_AGREEMENT = 2.0  # standard errors; under random signs, one set in twenty reaches it
HAND_PICKED = 200  # sets; among more, some obscure one would agree best by chance
LEADING = 5
_MOTIF = re.compile(r"^V\$|^[ACGTRYSWKMBDHVN]{6,}_|_(UNKNOWN|Q\d|0\d|[BC]\d?)( \(\d+\))?$")


@dataclass(frozen=True, eq=False)
class Process:
    """The genes of a named set whose weights have its ``direction``, the heaviest first.

    With a direction of 1 the risk rises with their expression, and with -1 it falls.
    """

    name: str
    direction: int
    genes: pd.Index

    @property
    def leading(self) -> str:
        """The symbols of the heaviest genes."""
        return " ".join(symbols(self.genes[:LEADING]))


def find_processes(weights: pd.Series, modules: GeneSets) -> list[Process]:
    """Take the set whose weights agree most in sign, and again among the genes that are left.

    The sets are Hallmark's, and the score's own ``modules`` if those are few and not motifs.
    """
    few = [name for name in modules if not _MOTIF.search(name) and len(modules) <= HAND_PICKED]
    sets = GeneSets({**_hallmark(), **modules.select(few)})
    members, left = sets.membership(weights.index), weights.to_numpy().copy()
    is_open, found = np.ones(len(sets), bool), list[Process]()
    while len(found) < MOST_PROCESSES:
        agreement = members @ left / np.sqrt(members @ left**2).clip(1e-300)
        agreement *= is_open & (members @ (left != 0) >= FEWEST_GENES)
        best = int(abs(agreement).argmax())
        if abs(agreement[best]) < LEAST_AGREEMENT:
            break
        direction, own = int(np.sign(agreement[best])), members[[best]].indices
        taken = own[np.sign(left[own]) == direction]
        taken = taken[np.argsort(-abs(left[taken]), kind="stable")]
        found.append(Process(list(sets)[best], direction, weights.index[taken]))
        # The set's other genes leave too, or a near copy of it would come next with the other sign.
        left[own], is_open[best] = 0, False
    return found


@cache
def _hallmark() -> GeneSets:
    from ...io.gene_sets import read_gene_sets

    return read_gene_sets(DATA / "knowledge" / "hallmark.gmt.gz")
