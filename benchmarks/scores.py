"""Module scores beside GSEApy and decoupler, and a benchmark of RidgeCox beside a Coxnet loop.

Neither peer has singscore, PLAGE or CORG. The tests hold those to plain implementations.
"""

import time
from collections.abc import Callable
from functools import partial

import decoupler
import gseapy
import numpy as np
import pandas as pd
from sksurv.linear_model import CoxnetSurvivalAnalysis

import analysis_lib as al
from analysis_lib._runtime.parallel import cores
from analysis_lib.predict.module_scores import READS

from .rows import Row, result
from .simulated import compendium, describe
from .timing import seconds

SMALL, USUAL = (30, 3_000, 100), (300, 15_000, 3_000)
SSGSEA_ARRAYS = 30  # GSEApy is timed on these, and extrapolated
NOTES = {
    "ssgsea": f"peer timed on 3 and {SSGSEA_ARRAYS} arrays, and extrapolated",
    "mean": "decoupler's nearest fast score; its waggr gives the same one, far more slowly",
}
L1_RATIO = 0.001  # near ridge


def _peers(expression: pd.DataFrame, sets: al.GeneSets) -> dict[str, tuple[str, float]]:
    table = expression.rename(columns="G{}".format)
    named = {key: [f"G{gene}" for gene in genes] for key, genes in sets.items()}
    network = pd.Series(named).explode().rename_axis("source").reset_index(name="target")

    def ssgsea(arrays: int) -> Callable[[], object]:
        return partial(gseapy.ssgsea, table[:arrays].T, named, min_size=1, threads=cores())

    mean = partial(decoupler.mt.zscore, table, network, tmin=1)
    few, more = (seconds(ssgsea(arrays), 1) for arrays in (3, SSGSEA_ARRAYS))
    whole = few + (more - few) * (len(table) - 3) / (SSGSEA_ARRAYS - 3)
    return {"ssgsea": ("GSEApy ssgsea", whole), "mean": ("decoupler zscore", seconds(mean, 1))}


def scorers(size: tuple[int, int, int]) -> list[Row]:
    """A row for each method at this size."""
    expression, sets = compendium(*size)
    labels, peers = (expression.iloc[:, 0] > 0).astype(int), _peers(expression, sets)
    rows = []
    for method in READS:
        ours = seconds(partial(al.ModuleScores(sets, method).fit_transform, expression, labels), 2)
        rows.append(
            result(
                f"{method} scores", describe(*size), ours, NOTES.get(method, ""), peers.get(method)
            )
        )
    return rows


def learner(study: str) -> Row:
    """Each cohort left out in turn, with all genes. Both go through ``al.benchmark``."""
    patients = al.evaluate.Patients(al.load_study(study).cohorts.values())
    coxnet = CoxnetSurvivalAnalysis(l1_ratio=L1_RATIO, n_alphas=10, alpha_min_ratio=0.01)
    times, c_index = [], []
    for model in (al.RidgeCox(), coxnet):
        start = time.perf_counter()
        found = al.benchmark({"model": model}, patients, progress=False)
        times.append(time.perf_counter() - start)
        c_index.append(found.pooled("model").estimate)
    note = "C-index {} against {}".format(*np.round(c_index, 3))
    size = f"{len(patients.cohorts)} cohorts of the {study} study"
    return result("benchmark of RidgeCox", size, times[0], note, ("Coxnet", times[1]))


def run() -> list[Row]:
    """Time every case, after a first pass that lets each package compile."""
    scorers(SMALL)
    return [*scorers(USUAL), learner("atlas")]
