"""Do two separate sets of patients choose the same signature, at equal size?"""

from contextlib import suppress

import numpy as np
import pandas as pd
from scipy import sparse

from .._runtime.arguments import check_count
from .._runtime.cache import cached
from ..cohort import Cohort
from ..errors import NotApplicable
from ..evaluate.controls import check_comparable, outcome_z
from ..evaluate.intervals import Interval, interval_table
from ..evaluate.splits import Patients
from ..gene_sets import GeneSets
from ..modules.discretize import discretize
from ..modules.network import discover_modules
from ..predict.reference import own_z_scores
from .training import segal_modules

SUBSAMPLES, SUBSAMPLE_SHARE = 40, 0.8
GENES = "single genes"


def independent_pair(patients: Patients, seed: int = 0) -> list[Cohort]:
    """Two sets of patients with none in common: the first two cohorts, or the halves of one."""
    first, *others = patients.cohorts
    rest = patients.unrelated(patients.of(*others), patients.of(first)) if others else []
    if len(rest):
        return patients.select(patients.of(first).append(rest))[:2]
    halves = (patients.select(half)[0] for half in patients.halves(first, seed))
    return [half.subset(half.clinical.index, f"{first}/{n}") for n, half in enumerate(halves, 1)]


@cached
def overlaps(
    pair: list[Cohort],
    gene_sets: GeneSets,
    go_sets: GeneSets,
    pairs: np.ndarray,
    size: int,
    seed: int,
) -> pd.DataFrame:
    """How far a pair's signatures of ``size`` genes agree, by kind of unit, real and random.

    Each side finds its own modules. A size above a quarter of the shared genes is cut to that.
    """
    check_count("stability_genes", size, 2)
    for cohort in pair:
        check_comparable(cohort)
    units = {"gene sets": [gene_sets, gene_sets]}
    units["van Vliet's modules"] = [
        segal_modules(gene_sets, discretize(c.expression)) for c in pair
    ]
    with suppress(NotApplicable):
        units["Li's modules"] = [discover_modules(c.expression, go_sets, pairs) for c in pair]
    pair = [cohort.with_outcome() for cohort in pair]
    z = [own_z_scores(cohort.expression) for cohort in pair]
    genes = z[0].columns.intersection(z[1].columns).sort_values()
    if (size := min(size, len(genes) // 4)) < 2:
        raise NotApplicable(f"{pair[0].name} and {pair[1].name} share only {len(genes)} genes.")
    values = [np.ascontiguousarray(side[genes].to_numpy().T) for side in z]
    units = {GENES: [GeneSets({str(gene): [gene] for gene in genes})] * 2} | units
    members = {kind: [sets.membership(genes) for sets in sides] for kind, sides in units.items()}
    rng = np.random.default_rng(seed)
    found: dict[tuple[str, str], list[float]] = {
        (kind, version): [] for kind in units for version in ("real", "random")
    }
    del found[GENES, "random"]
    for _ in range(SUBSAMPLES):
        rows = [_subsample(cohort, rng) for cohort in pair]
        outcomes = [cohort.clinical.iloc[r] for cohort, r in zip(pair, rows, strict=True)]
        # Both sides shuffle the genes' names alike, so they share random modules as they do real.
        orders = {"real": np.arange(len(genes)), "random": rng.permutation(len(genes))}
        data = {
            version: [v[order][:, r] for v, r in zip(values, rows, strict=True)]
            for version, order in orders.items()
        }
        for (kind, version), jaccards in found.items():
            a, b = map(_signature, members[kind], data[version], outcomes, [size] * 2)
            jaccards.append(len(a & b) / len(a | b) if a and b else np.nan)
    # A kind of module that cannot always fill a signature is left out, real and random alike.
    short = {kind for (kind, _), jaccards in found.items() if np.isnan(jaccards).any()}
    intervals = {
        key: Interval.percentile(float(np.mean(jaccards)), jaccards)
        for key, jaccards in found.items()
        if key[0] not in short
    }
    table = interval_table(intervals, ["unit", "version"])
    return table.assign(genes=size, chance=size / (2 * len(genes) - size))


def _subsample(cohort: Cohort, rng: np.random.Generator) -> np.ndarray:
    """The positions of all the samples of a random share of the patients."""
    patient, names = pd.factorize(cohort.patients)
    drawn = rng.permutation(len(names))[: round(SUBSAMPLE_SHARE * len(names))]
    return np.flatnonzero(np.isin(patient, drawn))


def _signature(
    membership: sparse.csr_array, by_gene: np.ndarray, clinical: pd.DataFrame, size: int
) -> set[int]:
    """The first ``size`` genes of the best modules; none if the modules do not have that many.

    A module larger than the signature cannot be part of it.
    """
    sizes = np.diff(membership.indptr)
    fitting = membership[(sizes > 0) & (sizes <= size)].astype(np.float32)
    strength = np.abs(outcome_z((fitting @ by_gene).T, clinical))
    genes = pd.unique(fitting[np.argsort(-strength, kind="stable")].indices)
    return set(genes[:size]) if len(genes) >= size else set()
