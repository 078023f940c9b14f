"""An experiment's classifier, and what its signature would be on other patients and outcomes."""

from collections.abc import Iterable, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd

from ...cohort import Cohort
from ...errors import unknown
from ...evaluate.cox import cox_coefficients
from ...evaluate.intervals import Estimate
from ...evaluate.pooling import between_cohorts, meta_table
from ...evaluate.result import SHUFFLES
from ...evaluate.splits import shuffled_within
from ...predict.information import count_levels, information, level_codes
from ...predict.van_vliet import VanVliet
from ..training import fitted
from .compendium import modules_of
from .design import Design, Experiment

REFITS = 199


def method_of(design: Design, experiment: Experiment, feature_type: str) -> VanVliet:
    """The unfitted pipeline of one row of Table 1, with that row's modules or genes."""
    if feature_type not in experiment.feature_types:
        raise unknown(f"feature type of {experiment.name}", feature_type, experiment.feature_types)
    settings = design.settings
    method = _Remembered().set_params(
        levels__rule=settings.discretization,
        bayes__max_features=settings.max_features,
        bayes__repeats=settings.repeats,
        bayes__seed=experiment.seed,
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


def refitted(method: VanVliet, training: Cohort, seed: int = 0) -> pd.DataFrame:
    """Whether each feature is in the signature, by ``patients`` and ``draw``.

    The patients are the ``real`` ones, a bootstrap sample (``resampled``), or have their outcomes
    ``shuffled`` within batches. One seed gives every method the same. Each draw's size is a mean
    of the double loop's resampled choices, so that it holds the luck of that loop's seed.
    """
    labels = training.labels()
    features = method[1].transform(method[0].fit_transform(training.expression)).loc[labels.index]
    codes, poor = level_codes(features), labels.to_numpy() == 1
    batches = training.batches[labels.index].to_numpy()
    choices = method[-1].loop_.folds["n_features"].to_numpy()
    real, rows = information(count_levels(codes, poor)), {}
    for draw in range(REFITS):
        rng = np.random.default_rng([seed, draw])
        drawn, order = rng.integers(len(poor), size=len(poor)), shuffled_within(batches, rng)
        size = int(rng.choice(choices, len(choices)).mean() + 0.5)
        for patients, gain in {
            "real": real,
            "resampled": information(count_levels(codes[drawn], poor[drawn])),
            "shuffled": information(count_levels(codes, poor[order])),
        }.items():
            rows[patients, draw] = np.zeros(len(gain), bool)
            rows[patients, draw][np.argsort(-gain, kind="stable")[:size]] = True
    index = pd.MultiIndex.from_tuples(rows, names=["patients", "draw"])
    return pd.DataFrame(np.array(list(rows.values())), index, features.columns).sort_index()


def hazard_ratios(
    cohorts: Iterable[Cohort], activity: Mapping[str, pd.Series]
) -> tuple[pd.DataFrame, np.ndarray]:
    """A ``meta_table`` of the hazard ratio for each level of a module's ``activity``, by cohort.

    With it comes the pooled ratio of each shuffle of the patients within their batches. A cohort
    with no finite ratio, such as one in which the module is never active, is left out.
    """
    estimates, sizes, shuffled = {}, {}, []
    for cohort in map(Cohort.with_outcome, cohorts):
        name, rows = cohort.name, cohort.clinical.assign(batch=cohort.batches)
        orders = [shuffled_within(cohort.batches, seed) for seed in range(SHUFFLES)]
        levels = activity[name][rows.index].to_numpy()
        logs, errors = cox_coefficients(np.c_[levels, levels[np.transpose(orders)]], rows)
        if np.isfinite(logs[0]):
            estimates[name] = Estimate(logs[0], pd.Series(errors[0], [name]))
            sizes[name] = cohort.disease.casefold(), len(rows), rows["event"].sum()
            shuffled.append((logs[1:], errors[1:] ** 2))
    counts = pd.DataFrame(sizes.values(), list(sizes), ["disease", "patients", "events"])
    table, ratios = (
        meta_table(estimates, counts),
        ["estimate", "low", "high", "new_low", "new_high"],
    )
    table[ratios] = np.exp(table[ratios].astype(float))
    logs, variances = np.reshape(shuffled, (-1, 2, SHUFFLES)).swapaxes(0, 1)
    return table, np.exp((between_cohorts(logs, variances)[0] * np.nan_to_num(logs)).sum(axis=0))


class _Remembered(VanVliet):
    """Many rows of the grids, and several notebooks, need the same fit."""

    steps: list[tuple[str, Any]]

    def fit_cohorts(self, cohorts: Iterable[Cohort]) -> Self:
        self.steps = fitted(VanVliet(steps=self.steps), list(cohorts)).steps
        return self
