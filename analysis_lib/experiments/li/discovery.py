"""Which cohorts are analysed, and whose expression each set of modules comes from."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from ..._runtime.cache import cached
from ..._runtime.options import as_list
from ...cohort import Cohort
from ...errors import NotApplicable
from ...evaluate.splits import Patients
from ...gene_sets import GeneSets
from ...modules.girvan_newman import estimated_seconds
from ...modules.network import ENDS, cut_edges, go_edges, set_networks
from ...modules.psage import MIN_PER_CLASS
from ...study.study import Study
from .settings import Settings

UNWEIGHTED = "the unweighted network"


def chosen_cohorts(study: Study, settings: Settings) -> list[Cohort]:
    """The named cohorts, or else the study's ``network`` role, with all their patients.

    Modules are found in these, so that every design shares them. ``labelled_cohort`` comes next.
    """
    names = as_list(settings.cohorts) or study.roles.network or [study.roles.training]
    return [study.cohort(name).at_horizon(settings.horizon) for name in dict.fromkeys(names)]


def rarer_outcome(cohort: Cohort) -> int:
    """How many patients have the rarer label."""
    return int(np.bincount(cohort.labels(), minlength=2).min())


def rankable(cohorts: Iterable[Cohort], at_least: int = MIN_PER_CLASS) -> list[Cohort]:
    """The cohorts with so many patients of each outcome: by default, enough to rank two halves."""
    rarer = {cohort: rarer_outcome(cohort) for cohort in cohorts}
    if not (enough := [cohort for cohort in rarer if rarer[cohort] >= at_least]):
        counts = ", ".join(f"{cohort.name} has {count}" for cohort, count in rarer.items())
        raise NotApplicable(
            f"Ranking modules needs {at_least} patients of the rarer outcome; {counts}."
        )
    return enough


def edges_of(study: Study, cohort: Cohort, settings: Settings) -> pd.DataFrame:
    """The interactions among GO genes, weighted by correlation over all the cohort's tumours."""
    return go_edges(cohort.expression, study.go_sets, study.network, settings.neighbours)


def modules_of(study: Study, cohort: Cohort, settings: Settings, weighted: bool = True) -> GeneSets:
    """The cohort's network modules, found without outcome. Unweighted, no value is used either."""
    edges = edges_of(study, cohort, settings)
    edges = edges if weighted else edges.assign(weight=1.0)
    return cut_edges(edges, study.go_sets, settings.max_size, settings.merges)


def apart_from(patients: Patients, name: str, other: str) -> Cohort:
    """A cohort without the patients that it shares with the other."""
    samples = patients.unrelated(patients.of(name), patients.of(other))
    if len(samples) < 2 * MIN_PER_CLASS:
        raise NotApplicable(f"{name} has only {len(samples)} patients who are not in {other}.")
    return patients.select(samples)[0]


def cut_to(modules: GeneSets, genes: Iterable[int]) -> GeneSets:
    """The modules on these genes, less any that the cut leaves one gene or makes a copy."""
    cut = modules.restrict(genes, min_size=2)
    first: dict[frozenset[int], frozenset[int]] = {}
    return cut.select(m for m in cut if first.setdefault(cut[m], modules[m]) == modules[m])


def borrowed_modules(
    study: Study, patients: Patients, own: Mapping[str, GeneSets], name: str, settings: Settings
) -> tuple[GeneSets, str]:
    """Modules that none of a cohort's patients has touched, and where they come from.

    They are those of the other cohort that leaves it the most. If none leaves it half of its
    ``own`` number, they come from the interaction network with all weights equal.
    """
    cohort, offers = patients.cohorts[name], {}
    for other in (other for other in own if other != name):
        try:
            found = modules_of(study, apart_from(patients, other, name), settings)
        except NotApplicable:
            continue
        offers[other] = cut_to(found, cohort.expression.columns)
    best = max(offers, key=lambda other: len(offers[other]), default=None)
    if best is not None and 2 * len(offers[best]) >= len(own[name]):
        return offers[best], best
    return modules_of(study, cohort, settings, weighted=False), UNWEIGHTED


@cached
def network_sizes(
    edges: pd.DataFrame, go_sets: GeneSets, max_size: int
) -> tuple[pd.DataFrame, float]:
    """The ``genes`` and ``interactions`` of each set's network, and the seconds to cut them all."""
    pairs, networks = edges[ENDS].to_numpy(), set_networks(edges, go_sets)
    sizes = {name: (len(np.unique(pairs[rows])), len(rows)) for name, rows in networks.items()}
    table = pd.DataFrame(list(sizes.values()), list(sizes), ["genes", "interactions"])
    return table[table["interactions"] > 0], estimated_seconds(pairs, networks, max_size)


def networked_genes(edges: pd.DataFrame, go_sets: GeneSets) -> int:
    """How many genes have an interaction within some set."""
    rows = np.concatenate(list(set_networks(edges, go_sets).values()))
    return len(np.unique(edges[ENDS].to_numpy()[np.unique(rows)]))
