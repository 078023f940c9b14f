"""Do van Vliet's conclusions survive other halves and other choices?"""

from dataclasses import replace
from typing import Any

import pandas as pd

from ..._runtime.cache import cached
from ...modules.activity import FAMILIES
from ...modules.discretize import RULES
from .design import Design
from .grid import run_experiments, scored
from .ranks import KEYS, MEAN, areas, conclusions


@cached
def over_splits(design: Design) -> pd.DataFrame:
    """The ``AUC`` of each experiment on halves, redone from the modules on, seed after seed."""
    rows, first = [], design.settings.seed
    for seed in range(first, first + design.settings.splits):
        anew = _with(design, seed=seed)
        on_halves = [e for e in anew.experiments.values() if e.on_halves and e.has_enough_outcomes]
        if on_halves:
            found = areas(scored(anew, on_halves))["estimate"].drop(MEAN, level=0, errors="ignore")
            rows += [(seed, *key, auc) for key, auc in found.items()]
    return pd.DataFrame(rows, columns=["seed", *KEYS, "AUC"])


@cached
def under_other_choices(design: Design) -> pd.DataFrame:
    """The conclusions as they stand, then with each of our four choices made the other way.

    Last, gene signatures may use genes that the validation platform lacks, as modules do.
    """
    settings = design.settings
    other_ways = {
        "discretization": next(rule for rule in RULES if rule != settings.discretization),
        "fdr_family": next(family for family in FAMILIES if family != settings.fdr_family),
        "common_genes": not settings.common_genes,
        "single_sets": not settings.single_sets,
        "merge_duplicates": not settings.merge_duplicates,
    }
    found = {"as above": run_experiments(design)}
    for name, value in other_ways.items():
        anew = _with(design, **{name: value})
        found[f"{name} = {value}"] = scored(anew, anew.usable.values())
    return pd.concat(map(conclusions, found.values()), keys=found, names=["choice"])


def _with(design: Design, **changes: Any) -> Design:
    return replace(design, settings=replace(design.settings, **changes))
