"""The overlap classifier's leave-one-out C-index, under each way to read the paper."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import product

import numpy as np
import pandas as pd

from ..._runtime.cache import cached
from ..._runtime.parallel import map_tasks
from ...evaluate.intervals import Interval, interval_table
from ...evaluate.result import Benchmark
from ...evaluate.splits import Patients
from ...gene_sets import GeneSets
from ...modules.network import merged
from .prediction import Setup, overlap_classifier, repeated, tested
from .settings import Settings

# The new overlap is "normalized against" the old. Each is tumours x splits x numbers of modules.
NORMALISED: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "mean of ratios": lambda old, new: (new / old).mean(axis=1),
    "ratio of means": lambda old, new: new.mean(axis=1) / old.mean(axis=1),
    "difference": lambda old, new: (new - old).mean(axis=1),
}


@cached
def specifications_of_op(
    patients: Mapping[str, Patients],
    modules: Mapping[str, Mapping[str, GeneSets]],
    settings: Settings,
) -> pd.DataFrame:
    """The pooled C-index for each choice of ``patients`` and ``modules``, crossed with four more.

    The modules, by cohort, keep their duplicates. One leave-one-out serves both numbers of top
    modules and every way to normalise.
    """
    versions = {}
    for weights, kept in modules.items():
        versions[weights, "kept"] = kept
        versions[weights, "merged"] = {name: merged(kept[name]) for name in kept}
    runs = {
        (who, *version, halves): (Setup(patients[who], versions[version], settings), halves)
        for who, version, halves in product(patients, versions, ("paper", "all"))
    }
    found = dict(zip(runs, map_tasks(_scored, runs.values()), strict=True))
    rows = {(*run, *rest): effect for run in found for rest, effect in found[run].items()}
    names = ["patients", "weights", "duplicates", "halves", "top", "normalised"]
    return interval_table(rows, names).reset_index()


def _scored(run: tuple[Setup, str]) -> dict[tuple[int, str], Interval]:
    (setup, halves), parts = run, defaultdict(list)
    patients, settings = setup.patients, setup.settings
    for name, modules in setup.modules.items():
        samples, model = tested(patients, name, settings), overlap_classifier(modules, settings)
        rows = patients.table.loc[samples].reset_index()
        rows = rows.assign(method="OP", design="", repeat=0, also_trains=True)
        cuts = {settings.top: len(model.top), 2 * settings.top: None}
        model.set_params(top=settings.steps(2), halves=halves)
        for draw, copy in enumerate(repeated(model, len(samples))):
            old, new = copy.overlaps_left_out(*patients.select(samples))
            for top, way in product(cuts, NORMALISED):
                scores = NORMALISED[way](old, new)[:, : cuts[top]].mean(axis=1)
                parts[top, way].append(rows.assign(score=scores, draw=draw))
    return {key: Benchmark(pd.concat(tables)).pooled("OP") for key, tables in parts.items()}
