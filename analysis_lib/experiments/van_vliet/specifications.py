"""Modules against genes, under every combination of the choices that van Vliet leaves open.

The choices are made at different steps, so combinations share all that comes before: one
extraction serves four sets of modules, one double loop both sizes, and one score both measures.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from itertools import product
from typing import Any, Self

import pandas as pd

from ..._runtime.cache import cached
from ...cohort import Cohort
from ...evaluate.loop import benchmark
from ...evaluate.measures import AUC, C_INDEX
from ...evaluate.result import Benchmark
from ...gene_sets import GeneSets
from ...modules.activity import FAMILIES, module_activity
from ...modules.discretize import RULES, discretize
from ...modules.segal.extraction import Extraction, trace_extraction
from ...predict.double_loop import double_loop
from ...predict.simple_bayes import SimpleBayes
from .design import Design, Experiment
from .grid import sharing_a_fit
from .settings import Settings

EITHER = (True, False)
SIZES = ("mean of the best", "best on average")
MEASURES = (C_INDEX, AUC)


def default_choices(settings: Settings) -> dict[str, Any]:
    """Each choice, as the rest of the analysis makes it."""
    names = "common_genes", "discretization", "fdr_family", "single_sets", "merge_duplicates"
    return {name: asdict(settings)[name] for name in names} | {"size": SIZES[0], "measure": C_INDEX}


@cached
def under_every_choice(design: Design, passing: Collection[str]) -> pd.DataFrame:
    """BC less genes in ``design.independent``, pooled over cohorts: a row for each combination."""
    rows, settings = [], design.settings
    has_one_platform = next(design.independent(passing)).on_halves
    for common, rule in product([settings.common_genes] if has_one_platform else EITHER, RULES):
        anew = replace(design, settings=replace(settings, common_genes=common, discretization=rule))
        runs = sharing_a_fit(anew.independent(passing))
        result = Benchmark.joined(_every_way(anew, alike) for alike in runs)
        for *way, size, measure in product(FAMILIES, EITHER, EITHER, SIZES, MEASURES):
            effect = result.contrast(f" {(*way, size)}", f" {(size,)}", measure)
            rows.append((common, rule, *way, size, measure, *effect))
    return pd.DataFrame(rows, columns=[*default_choices(settings), *effect._fields])


def _every_way(design: Design, alike: list[Experiment]) -> Benchmark:
    method = _EveryWay(replace(design.settings, seed=alike[0].seed), design.gene_sets)
    return benchmark({"": method}, alike[0].patients, [e.split for e in alike], progress=False)


def modules_if(extraction: Extraction, single_sets: bool, merge_duplicates: bool) -> GeneSets:
    """The modules that these switches would give, from an extraction that had both on."""
    kept = extraction.clusters.dropna(subset="module")
    kept = kept[kept["sets"].map(len) > (not single_sets)]
    names = kept.sort_values("genes", ascending=False, kind="stable")["module"]
    names = names.drop_duplicates() if merge_duplicates else names
    return GeneSets({str(node): extraction.modules[name] for node, name in names.items()})


@dataclass
class _EveryWay:
    """A method whose variants are the genes and each way to the modules, at either size."""

    settings: Settings
    gene_sets: GeneSets
    modules: dict[tuple, GeneSets] = field(default_factory=dict)
    models: dict[tuple, dict[str, SimpleBayes]] = field(default_factory=dict)

    def fit_cohorts(self, cohorts: Iterable[Cohort]) -> Self:
        (cohort,), settings = cohorts, self.settings
        levels, labels = discretize(cohort.expression, settings.discretization), cohort.labels()
        for family in FAMILIES:
            extraction = trace_extraction(levels, self.gene_sets, settings.fdr, family=family)
            for switches in product(EITHER, EITHER):
                self.modules[family, *switches] = modules_if(extraction, *switches)
        options = settings.max_features, settings.repeats, settings.seed
        for way, features in self._features(levels):
            loop = double_loop(features, labels, *options, groups=cohort.patients)
            sizes = zip(SIZES, (loop.n_opt, int(loop.curve["inner"].idxmin())), strict=True)
            self.models[way] = {size: SimpleBayes(n).fit(features, labels) for size, n in sizes}
        return self

    def predictions(self, cohort: Cohort, reference: Cohort) -> pd.DataFrame:
        levels, scores = discretize(cohort.expression, self.settings.discretization), {}
        for way, features in self._features(levels):
            for size, model in self.models[way].items():
                chosen = features.reindex(columns=model.features_)
                scores[str((*way, size))] = model.decision_function(chosen)
        return pd.concat(scores, names=["variant"]).reset_index("variant")

    def _features(self, levels: pd.DataFrame) -> Iterator[tuple[tuple, pd.DataFrame]]:
        yield (), levels.sort_index(axis=1)
        measured = set(levels.columns)
        for way, modules in self.modules.items():
            if all(map(measured.isdisjoint, modules.values())):  # everyone gets the same score
                yield way, pd.DataFrame({"none": 0}, levels.index)
            else:
                yield way, module_activity(levels, modules, self.settings.fdr, way[0])
