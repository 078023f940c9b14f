"""A predictor to hand on: validate its method on held-out patients, then fit it to everyone."""

import json
from collections.abc import Mapping, Sequence
from copy import copy
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from .._runtime.cache import cached
from ..cohort import Cohort
from ..errors import NotApplicable
from ..evaluate.calibration import comparable, event_rates, thirds
from ..evaluate.loop import benchmark
from ..evaluate.measures import AUC
from ..evaluate.result import POOLED, Benchmark
from ..evaluate.splits import FOLDS, Patients, Split
from ..gene_sets import GeneSets
from ..predict.frozen import SavedModel
from ..predict.marks import marks_of
from ..predict.reference import MIN_REFERENCE
from ..study.study import Study
from . import gains

MIN_PER_OUTCOME = 5
SIZE_REPEATS = 25  # of the double loop, which here only sets the signature's size


def by_disease(
    study: Study, names: Sequence[str] = (), horizon: float = 0
) -> tuple[dict[str, Patients], dict[str, str]]:
    """The patients of each disease of the named cohorts (default: all), and who is too small.

    The papers' training cohort comes first. A horizon of 0 means that of the disease's first.
    """
    roles = study.roles
    preferred = [roles.training, roles.validation, *roles.network, *study.cohorts]
    chosen = [study.cohort(name) for name in dict.fromkeys(names or study.cohorts)]
    horizons, too_small, groups = dict[str, float](), {}, dict[str, list[Cohort]]()
    for whole in sorted(chosen, key=lambda cohort: preferred.index(cohort.name)):
        years = horizons.setdefault(whole.disease, float(whole.at_horizon(horizon).horizon))
        cohort = whole.at_horizon(years)
        known, labels = len(cohort.with_outcome().clinical), cohort.labels()
        poor, good = labels.sum(), (1 - labels).sum()
        if known >= MIN_REFERENCE and min(poor, good) >= MIN_PER_OUTCOME:
            groups.setdefault(cohort.disease, []).append(cohort)
        else:
            too_small[cohort.name] = f"{known} patients, {poor} poor and {good} good"
    if not groups:
        raise NotApplicable(
            f"A validated predictor needs a cohort of {MIN_REFERENCE} patients or more, with "
            f"{MIN_PER_OUTCOME} of each outcome: "
            f"{'; '.join(f'{name} has {why}' for name, why in too_small.items())}."
        )
    return {disease: Patients(cohorts) for disease, cohorts in groups.items()}, too_small


def first_cohort(patients: Patients) -> Cohort:
    """The cohort from which the papers' methods learn, and whose horizon all share."""
    return next(iter(patients.cohorts.values()))


def from_first_cohort(patients: Patients, design: Sequence[Split]) -> list[Split]:
    """The same tests, trained only on the first cohort of each training side."""
    firsts = [split.train.unique("cohort")[:1] for split in design]
    return [
        patients.split(split.train[split.train.isin(first, level="cohort")], split.test)
        for split, first in zip(design, firsts, strict=True)
    ]


@cached
def segal_modules(gene_sets: GeneSets, levels: pd.DataFrame) -> GeneSets:
    """``extract_modules``, kept for all the arms that train on the same arrays."""
    from ..modules.segal.extraction import extract_modules

    return extract_modules(levels, gene_sets)


def van_vliet(modules: Any, horizon: float, seed: int) -> Any:
    """Van Vliet's classifier of single genes, or of the modules that a function finds."""
    from ..predict.van_vliet import VanVliet

    model = VanVliet(modules=modules, horizon=horizon)
    return model.set_params(bayes__repeats=SIZE_REPEATS, bayes__seed=seed)


def method_of(name: str, study: Study, horizon: float, seed: int) -> Any:
    """The estimator that ``compendium train --method`` names."""
    if name == "risk":
        from ..predict.risk.model import RiskModel

        return RiskModel(study.gene_sets, horizon, seed=seed)
    if name == "van-vliet":
        return van_vliet(partial(segal_modules, study.gene_sets), horizon, seed)
    from ..modules.network import discover_modules, interactions
    from ..predict.overlap import OverlapClassifier

    find = partial(discover_modules, go_sets=study.go_sets, network=interactions(study.network))
    return OverlapClassifier(find, seed=seed, standardise=True)


@cached
def cached_benchmark(
    methods: Mapping[str, Any],
    cohorts: Cohort | Patients,
    design: Sequence[Split] | None = None,
    measures: str | None = None,
    **options: Any,
) -> Benchmark:
    """``benchmark`` of this library's or scikit-learn's methods, kept on disk with its figures."""
    result = benchmark(methods, cohorts, design, **options)
    result.notes(measures)  # a result keeps the figures that it has worked out
    return result


@cached
def fitted(method: Any, cohorts: list[Cohort]) -> Any:
    """A copy of ``method``, fitted to the cohorts and kept on disk."""
    return clone(method).fit_cohorts(cohorts)


def trained(method: Any, patients: Patients, validation: Benchmark, **about: Any) -> SavedModel:
    """``method`` fitted to each patient once, with the figures of its ``validation``."""
    everyone = patients.split(patients.of(), patients.of()[:0])
    if method.method != "risk":
        (everyone,) = from_first_cohort(patients, [everyone])
    cohorts, rows = patients.select(everyone.train), comparable(validation)
    has_survival = any(cohort.has_survival for cohort in patients.cohorts.values())
    rates = event_rates(rows, thirds(rows)).reset_index() if len(rows) else pd.DataFrame()
    about |= {
        "disease": cohorts[0].disease,
        "horizon_years": cohorts[0].horizon if has_survival else None,
        "trained_on": [
            {"cohort": c.name, "endpoint": c.endpoint, "patients": len(c.with_outcome().clinical)}
            for c in cohorts
        ],
        "validation_design": design_in_words(patients),
        "validation": records(discrimination(validation)),
        "event_rates": records(rates),
        "notes": validation.notes(),
    }
    if len(rows):
        pooled = validation.meta_analysis(validation.methods[0]).tail(1)
        about["new_cohort"] = records(pooled[["new_low", "new_high", "i_squared"]])[0]
    estimator = copy(fitted(method, cohorts))
    earlier = getattr(estimator, "marks_", [])[: -len(cohorts)]  # of a model that it started from
    estimator.marks_ = [*earlier, *(marks_of(patients.cohorts[c.name]) for c in cohorts)]
    return SavedModel(estimator, about)


def gains_and_costs(validation: Benchmark, patients: Patients, seed: int) -> dict[str, Any]:
    """For a risk model's ``about``: what clinical variables gain, and what panels cost."""
    design = patients.held_out(seed)
    arms = gains.with_clinical(validation, patients, design)
    return {
        "clinical": records(gains.against(arms, gains.COMBINED)) if arms else [],
        "panels": records(gains.panel_costs(validation, patients, design, seed)),
    }


def design_in_words(patients: Patients) -> str:
    """How ``Patients.held_out`` holds these patients out."""
    return "each cohort left out in turn" if len(patients.cohorts) > 1 else f"{FOLDS} folds"


def discrimination(result: Benchmark) -> pd.DataFrame:
    """One method's intervals by cohort and measure, without those that cannot be had."""
    has_times = result.predictions["years"].notna().any()
    return with_mean(result.summary(None if has_times else AUC).drop(columns="method"))


def with_mean(table: pd.DataFrame) -> pd.DataFrame:
    """Intervals for a reader: the random-effects mean is last, and only for several cohorts."""
    table = table.dropna(subset="estimate")
    each, pooled = table[table["cohort"] != POOLED], table[table["cohort"] == POOLED]
    each = each.iloc[np.argsort(pd.factorize(each["cohort"])[0], kind="stable")]
    parts = [each, pooled] if each["cohort"].nunique() > 1 else [each]
    return pd.concat(parts, ignore_index=True)


def records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """A table as plain data, for a model's file."""
    return json.loads(table.to_json(orient="records", double_precision=4))
