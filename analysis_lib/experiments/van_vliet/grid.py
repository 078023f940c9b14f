"""Van Vliet's steps 5 to 7: every feature type in every experiment, through ``benchmark``."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

import pandas as pd
from sklearn.dummy import DummyClassifier

from ..._runtime.cache import cached
from ..._runtime.parallel import map_tasks
from ...errors import NotApplicable
from ...evaluate.loop import benchmark
from ...evaluate.result import Benchmark
from .design import Design, Experiment
from .signatures import method_of, signature_of


@cached
def run_experiments(design: Design) -> Benchmark:
    """Table 1, by feature type (``method``), experiment (``design``) and halving (``repeat``)."""
    return scored(design, design.halvings())


@cached
def on_other_cohorts(design: Design, passing: Collection[str], role: str = "V") -> Benchmark:
    """Genes and BC in ``design.independent``."""
    experiments = design.independent(passing, role)
    return scored(design, (replace(e, feature_types=("Genes", "BC")) for e in experiments))


def scored(design: Design, experiments: Iterable[Experiment]) -> Benchmark:
    """Each feature type of some experiments."""
    return Benchmark.joined(_benchmark(design, alike) for alike in sharing_a_fit(experiments))


def sharing_a_fit(experiments: Iterable[Experiment]) -> Iterator[list[Experiment]]:
    """Runs of experiments that learn from the same patients and genes, as Intra and Cross do."""
    runs = groupby(experiments, lambda e: (e.patients, e.split.train.tolist()))
    return (list(alike) for _, alike in runs)


def _benchmark(design: Design, alike: Sequence[Experiment]) -> Benchmark:
    kinds = alike[0].feature_types
    methods = dict(zip(kinds, map_tasks(partial(_method, design, alike[0]), kinds), strict=True))
    return benchmark(methods, alike[0].patients, [e.split for e in alike], progress=False)


def _method(design: Design, experiment: Experiment, feature_type: str) -> Any:
    """With no module to use, everyone gets the same score: that loses, and is not left out."""
    method = method_of(design, experiment, feature_type)
    modules, measured = method["features"].modules, set(experiment.training.expression.columns)
    is_blind = modules is not None and all(map(measured.isdisjoint, modules.values()))
    return DummyClassifier() if is_blind else method


@cached
def table_one(design: Design) -> pd.DataFrame:
    """Each signature's data, its features on offer and in use, and the double loop's error."""
    rows = {}
    for name, experiment in design.usable.items():
        for kind in experiment.feature_types:
            compendium = experiment.compendia.get(kind)
            rows[name, kind] = {
                "modules from": compendium.name if compendium else "–",
                "training": experiment.training.name,
                "validation": " + ".join(cohort.name for cohort in experiment.validation),
                **_sizes(design, experiment, kind),
            }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(["experiment", "features"])


def _sizes(design: Design, experiment: Experiment, feature_type: str) -> dict[str, float]:
    try:
        bayes = signature_of(design, experiment, feature_type)[-1]
    except NotApplicable:
        return {"n": 0, "n_opt": 0, "double-loop error": float("nan")}
    loop = bayes.loop_
    return {"n": bayes.n_features_in_, "n_opt": loop.n_opt, "double-loop error": loop.error}
