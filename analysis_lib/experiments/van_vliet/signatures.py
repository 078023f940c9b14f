"""The classifier of an experiment and a feature type, before and after it is fitted."""

from collections.abc import Iterable
from typing import Any, Self

from ...cohort import Cohort
from ...errors import unknown
from ...predict.van_vliet import VanVliet
from ..training import fitted
from .compendium import modules_of
from .design import Design, Experiment


def method_of(design: Design, experiment: Experiment, feature_type: str) -> VanVliet:
    """The unfitted pipeline of one row of Table 1, with that row's modules or genes."""
    if feature_type not in experiment.feature_types:
        raise unknown(f"feature type of {experiment.name}", feature_type, experiment.feature_types)
    settings = design.settings
    method = _Remembered().set_params(
        levels__rule=settings.discretization,
        bayes__max_features=settings.max_features,
        bayes__repeats=settings.repeats,
        bayes__seed=settings.seed,
    )
    if feature_type == "Genes":
        return method.set_params(features__genes=experiment.genes)
    compendium = experiment.compendia.get(feature_type)
    modules = modules_of(compendium, design.gene_sets, settings) if compendium else design.published
    return method.set_params(
        features__modules=modules, features__fdr=settings.fdr, features__family=settings.fdr_family
    )


def signature_of(design: Design, experiment: Experiment, feature_type: str) -> VanVliet:
    """``method_of``, fitted on the training side. With no modules, that is not applicable.

    ``features_`` is the signature, best first, ``modules_`` all modules on offer, and
    ``[-1].loop_`` the double loop.
    """
    training = experiment.patients.select(experiment.split.train)
    return method_of(design, experiment, feature_type).fit_cohorts(training)


class _Remembered(VanVliet):
    """Many rows of the grids, and several notebooks, need the same fit."""

    steps: list[tuple[str, Any]]

    def fit_cohorts(self, cohorts: Iterable[Cohort]) -> Self:
        self.steps = fitted(VanVliet(steps=self.steps), list(cohorts)).steps
        return self
