"""The designs on which the overlap classifier is tested: Li's, and one cohort against another."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from ..._runtime.cache import cached
from ..._runtime.parallel import map_tasks
from ...cohort import Cohort
from ...errors import NotApplicable
from ...evaluate.loop import benchmark
from ...evaluate.measures import C_INDEX
from ...evaluate.result import Benchmark
from ...evaluate.splits import Patients
from ...gene_sets import GeneSets
from ...modules.network import merged
from ...modules.psage import MIN_PER_CLASS, usable_top
from ...predict.from_labels import need_outcomes
from ...predict.overlap import MIN_LEAVE_ONE_OUT, OverlapClassifier
from ...predict.top_genes import TopGenesClassifier
from ...study.study import Study
from ..training import cached_benchmark
from .discovery import apart_from, borrowed_modules, cut_to, modules_of
from .keys import EIGHTEEN, GENES, LEAVE_ONE_OUT, TEN, TRAINING_SIZES
from .patients import labelled_cohort
from .settings import PAPER, Settings

# In a cohort this small, the luck of the halves moves a leave-one-out, so it is repeated.
SMALL_COHORT, REPEATS = 60, 5
SHUFFLES_OF_DRAWS = 20  # in a batch, at most: each costs several leave-one-outs


@dataclass(frozen=True, eq=False)
class Setup:
    """Labelled ``patients``, and by cohort the ``modules`` with which they are tested."""

    patients: Patients
    modules: Mapping[str, GeneSets]
    settings: Settings

    def only(self, names: Iterable[str]) -> "Setup":
        """The same, for some of the cohorts."""
        return replace(self, modules={name: self.modules[name] for name in names})


def set_up(study: Study, cohorts: Sequence[Cohort], settings: Settings) -> tuple[Setup, pd.Series]:
    """The cohorts in the settings' design, with modules that never saw them, and their lenders."""
    kept = replace(settings, design=PAPER, merge_duplicates=False)  # so that both have one lender
    whole, own = Patients(cohorts), {c.name: modules_of(study, c, kept) for c in cohorts}
    modules, sources = {}, {}
    for cohort in cohorts:
        alike = {c.name: own[c.name] for c in cohorts if c.disease == cohort.disease}
        found, sources[cohort.name] = borrowed_modules(study, whole, alike, cohort.name, kept)
        modules[cohort.name] = merged(found) if settings.merges else found
    patients = Patients(labelled_cohort(cohort, settings) for cohort in cohorts)
    return Setup(patients, modules, settings), pd.Series(sources)


def op_names(settings: Settings) -> tuple[str, str]:
    """The names of the overlap classifier with the ``top`` modules, and with twice as many."""
    return f"OP top {settings.top}", f"OP top {2 * settings.top}"


def overlap_classifier(modules: GeneSets, settings: Settings) -> OverlapClassifier:
    """The first of them, which the verdicts are about."""
    top = usable_top(settings.steps(2), len(modules))
    first = modules, top[: (len(top) + 1) // 2], settings.op_splits, settings.seed
    return OverlapClassifier(*first, halves=settings.halves, standardise=False)


def repeated(model: OverlapClassifier, patients: int) -> list[OverlapClassifier]:
    """The model and, for a small cohort, copies with other halves and no thresholds."""
    seeds = model.seed + 1000 * np.arange(1, REPEATS if patients <= SMALL_COHORT else 1)
    return [model, *(clone(model).set_params(seed=int(seed), thresholds=False) for seed in seeds)]


def tested(patients: Patients, name: str, settings: Settings) -> pd.MultiIndex:
    """A cohort's samples with an outcome, or a random share of each label if they are too many."""
    rows = patients.table.loc[patients.of(name)].dropna(subset="event").sort_index()
    if len(rows) <= settings.max_patients:
        return rows.index
    share, by_label = settings.max_patients / len(rows), rows.groupby(rows["label"].fillna(-1))
    return by_label.sample(frac=share, random_state=settings.seed).index.sort_values()


def draws_of(settings: Settings, for_verdicts: bool) -> dict[str, int]:
    """How many training sets of each size to draw. Verdicts on 18 and ten need more than Li's."""
    draws = dict.fromkeys(TRAINING_SIZES, settings.training_draws)
    more = (10 if for_verdicts else 2) * settings.training_draws
    return draws | {EIGHTEEN: more, TEN: more}


@cached
def within_cohorts(
    setup: Setup, draws: Mapping[str, int], *, genes: bool = True, in_full: bool = False
) -> Benchmark:
    """Leave-one-out in each cohort, and so many ``draws`` of each small training set.

    ``in_full`` adds the second overlap classifier, and thresholds from training tumours.
    """
    jobs = {}
    for name, modules in setup.modules.items():
        methods = _methods(modules, setup.settings, genes, in_full)
        samples = tested(setup.patients, name, setup.settings)
        each_half = methods | {"OP": repeated(methods["OP"], len(samples))}
        jobs[name, LEAVE_ONE_OUT] = partial(_test, setup, each_half, samples, 1)
        for design, count in draws.items():
            jobs[name, design] = partial(_test, setup, methods, samples, count)
    return _joined(jobs)


@cached
def on_shuffled_outcomes(setup: Setup, design: str, genes: bool, batch: int = 0) -> list[Benchmark]:
    """One design, fitted and tested anew on a ``batch`` of ``null_runs`` shuffles of the outcomes.

    Each has fewer repeats than the real one, which makes the shuffles a little harder to beat.
    """
    runs = setup.settings.null_runs
    runs = runs if design == LEAVE_ONE_OUT else min(runs, SHUFFLES_OF_DRAWS)
    numbers = range(batch * runs, (batch + 1) * runs)
    return map_tasks(partial(_shuffled, setup, design, genes), numbers)


def across_cohorts(study: Study, patients: Patients, settings: Settings) -> Benchmark:
    """Find modules and train in each cohort, and predict each other one of its disease."""
    jobs = {
        (test.name, f"train on {train.name}"): partial(
            _transfer, study, patients, train.name, test.name, settings
        )
        for train, test in permutations(patients.cohorts.values(), 2)
        if train.disease == test.disease
    }
    if not jobs:
        raise NotApplicable("Predicting one cohort from another needs two of the same disease.")
    # In turn, since each may have to read the study's files.
    return _joined(jobs, spread=map)


def _methods(
    modules: GeneSets, settings: Settings, genes: bool, in_full: bool, standardise: bool = False
) -> dict[str, Any]:
    """One or both overlap classifiers from one fit, and a signature among the same genes."""
    variants = {f"top {n}": n for n in (settings.top, 2 * settings.top)[: 1 + in_full]}
    overlap = overlap_classifier(modules, settings)
    overlap.set_params(variants=variants, standardise=standardise)
    if in_full:
        overlap.set_params(top=settings.steps(2), thresholds=True)
    if not genes:
        return {"OP": overlap}
    among = np.array(sorted(modules.genes()))
    rival = TopGenesClassifier(settings.signature_genes, among=among, standardise=standardise)
    return {"OP": overlap, GENES: rival}


def _test(setup: Setup, methods: Any, samples: pd.MultiIndex, draws: int, design: str) -> Benchmark:
    patients, labels = setup.patients, setup.patients.table["label"].loc[samples]
    if design == LEAVE_ONE_OUT:
        need_outcomes(labels, MIN_LEAVE_ONE_OUT, MIN_LEAVE_ONE_OUT)
        splits = patients.leave_one_out(samples, design)
    else:
        poor = TRAINING_SIZES[design] // 2 - 1  # each half has n good and n - 1 poor
        need_outcomes(labels, poor + MIN_PER_CLASS, poor + 2 + MIN_PER_CLASS)
        splits = patients.draws(samples, poor, poor + 2, draws, setup.settings.seed, design)
    return benchmark(methods, patients, splits, progress=False)


def _shuffled(setup: Setup, design: str, genes: bool, run: int) -> Benchmark:
    jobs, settings, random = {}, setup.settings, np.random.default_rng([setup.settings.seed, run])
    for name, modules in setup.modules.items():
        samples = tested(setup.patients, name, settings)
        shuffled = replace(setup, patients=setup.patients.shuffled(samples, random))
        methods, draws = _methods(modules, settings, genes, False), draws_of(settings, False)
        jobs[name, design] = partial(_test, shuffled, methods, samples, draws.get(design, 1))
    return _joined(jobs, spread=map)


def _transfer(
    study: Study, patients: Patients, train: str, test: str, settings: Settings, design: str
) -> Benchmark:
    modules = modules_of(study, apart_from(patients, train, test), settings)
    sides = []
    for name in (train, test):
        samples, rows = tested(patients, name, settings), patients.table.loc[patients.of(name)]
        need_outcomes(rows["label"].loc[samples], MIN_PER_CLASS, MIN_PER_CLASS)
        # Tumours without an outcome help to standardise their cohort.
        sides.append(samples.union(rows.index[rows["event"].isna()]))
    split = patients.split(sides[0], sides[1], design)
    modules = cut_to(modules, patients.cohorts[test].expression.columns)
    methods = _methods(modules, settings, genes=True, in_full=False, standardise=True)
    return cached_benchmark(methods, patients, [split], C_INDEX, progress=False)


def _joined(
    jobs: Mapping[tuple[str, str], Callable[[str], Benchmark]], spread: Callable = map_tasks
) -> Benchmark:
    """The results of all jobs, by cohort and design, with a note on each that was not possible."""
    done = dict(zip(jobs, spread(_attempt, jobs.items()), strict=True))
    skipped = {("", design, name): why for (name, design), why in done.items() if type(why) is str}
    if len(skipped) == len(jobs):
        (_, design, name), why = next(iter(skipped.items()))
        raise NotApplicable(f"{name}, {design}: {why}")
    result = Benchmark.joined(part for part in done.values() if isinstance(part, Benchmark))
    return Benchmark(result.predictions, {**result.skipped, **skipped})


def _attempt(job: tuple[tuple[str, str], Callable[[str], Benchmark]]) -> Benchmark | str:
    (_, design), run = job
    try:
        return run(design)
    except NotApplicable as need:
        return str(need)
