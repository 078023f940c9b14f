"""Would the benchmark find a module's signal if there were one? Plant it in real expression."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .._runtime.cache import cached
from ..cohort import Cohort
from ..errors import NotApplicable
from ..evaluate.controls import check_comparable
from ..evaluate.intervals import Interval, interval_table
from ..evaluate.loop import benchmark
from ..evaluate.measures import C_INDEX
from ..evaluate.signal import planted
from ..evaluate.splits import Patients
from ..gene_sets import GeneSets
from .comparison import few_patients
from .stability import independent_pair

PLANTED_GENES, CANDIDATES = 30, 100


def largest_pair(patients: Patients, seed: int) -> list[Cohort]:
    """The two cohorts with the most measured values, or the halves of a lone one."""
    by_size = sorted(patients.cohorts.values(), key=lambda c: -c.expression.count().sum())
    return independent_pair(patients.with_cohorts(by_size[:2]), seed)


@cached
def c_indices(
    methods: Mapping[str, Any],
    pair: list[Cohort],
    sets: GeneSets,
    count: int,
    strengths: Sequence[float],
    sizes: Sequence[int],
    seeds: Sequence[int],
) -> pd.DataFrame:
    """Each method's C-index by ``strength``, number of training ``patients`` and ``seed``.

    It learns from the first of the pair, and at the greatest strength also from ``sizes`` of its
    patients, and is tested on the second. A seed has its own ``count`` planted sets, shuffle,
    patients and draw of a control.
    """
    train, test = pair = [cohort.with_outcome() for cohort in pair]
    for cohort in pair:
        check_comparable(cohort)
    shared = sets.restrict(train.expression.columns.intersection(test.expression.columns))
    if not shared:
        raise NotApplicable(f"{train.name} and {test.name} share no gene of any set.")
    candidates = (shared.sizes() - PLANTED_GENES).abs().nsmallest(CANDIDATES).index
    real, found = Patients(pair), {}
    split = real.split(real.of(train.name), real.of(test.name))
    fewer = [size for size in sizes if size < len(split.train)]
    for seed in seeds:
        genes = sets.select(np.random.default_rng(seed).permutation(candidates)[:count]).genes()
        drawn = {n: m[seed % len(m)] if isinstance(m, list) else m for n, m in methods.items()}
        for strength in strengths:
            rng = np.random.default_rng(seed)
            patients = real.with_cohorts([planted(c, genes, strength, rng) for c in pair])
            counts = [*(fewer if strength == max(strengths) else ()), len(split.train)]
            design = {n: few_patients(patients, [split], n, 1, seed)[0] for n in counts}
            result = benchmark(drawn, patients, list(design.values()), progress=False)
            table = result.summary(C_INDEX, by="design")
            table = table.pivot(index="design", columns="method", values="estimate")
            table = table.reindex([few.design for few in design.values()], columns=list(methods))
            found[strength, seed] = table.set_axis(pd.Index(design, name="patients"))
    return pd.concat(found, names=["strength", "seed"])


def over_seeds(values: pd.DataFrame) -> pd.DataFrame:
    """The mean of each column (a ``figure``) and its interval, by strength and patients."""
    rows = {
        (figure, *key): Interval.of_mean(column)
        for key, part in values.groupby(["strength", "patients"])
        for figure, column in part.items()
    }
    return interval_table(rows, ["figure", "strength", "patients"])


def least_found(is_found: pd.Series) -> str:
    """The least value of the index from which on the signal is always found."""
    always = is_found.sort_index(ascending=False).cummin()
    return f"{always.index[always].min():g}" if always.any() else "none of those tried"
