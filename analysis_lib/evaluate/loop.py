"""The one loop: fit each method on the training side of each split, and score the other side."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd
from sklearn.base import clone
from tqdm import tqdm  # tqdm.auto ignores TQDM_DISABLE in a notebook

from .._runtime.parallel import map_tasks
from .._runtime.shared import Shared
from ..cohort import OUTCOME, Cohort
from ..errors import InputError, NotApplicable
from ..predict.standardised import Standardised, can_score
from .result import Benchmark
from .splits import Patients, Split

_FIRST = ["method", "cohort", "sample", "patient", "score", "years", "event", "label"]


def benchmark(
    methods: Mapping[str, Any],
    cohorts: Cohort | Iterable[Cohort] | Patients,
    design: Sequence[Split] | None = None,
    *,
    seed: int = 0,
    keep_fits: bool = False,
    progress: bool = True,
) -> Benchmark:
    """Score every patient with every method, fitted without that patient.

    A method is an estimator or pipeline of this library, scikit-learn or scikit-survival. A list of
    them is one method drawn several times, as a random control is. Without a ``design``, each
    cohort is left out in turn within its disease, and a lone cohort is cut into folds by ``seed``.
    ``keep_fits`` keeps the fitted estimators in the result.
    """
    if not isinstance(methods, Mapping) or not methods:
        raise InputError('Give the methods as a dict, such as {"logistic": LogisticRegression()}.')
    patients = cohorts if isinstance(cohorts, Patients) else Patients(cohorts)
    splits = patients.held_out(seed) if design is None else _checked(design, patients)
    jobs = [
        _Job(name, draw, estimator, shared)
        for name, draws in methods.items()
        for draw, estimator in enumerate(_estimators(name, draws))
        for shared in _sharing_a_fit(
            patients.whole() if design is None and _is_fixed(estimator) else splits,
            hasattr(estimator, "leave_patients_out"),
        )
    ]
    hidden: dict[str, Any] = {} if progress else {"disable": True}
    with tqdm(total=len(jobs), unit="fit", delay=1, leave=False, **hidden) as bar:
        done = map_tasks(partial(_run, patients, Shared(), keep_fits), jobs, on_done=bar.update)
    return _gathered(patients, jobs, done)


@dataclass(frozen=True, eq=False)
class _Job:
    """One fit, and the splits, by their number in the design, that it scores."""

    method: str
    draw: int
    estimator: Any
    splits: dict[int, Split]


class _Side(list[Cohort]):
    """The cohorts on one side of a split, which all its fits share."""

    @property
    def size(self) -> int:
        return sum(cohort.expression.size for cohort in self)


def _estimators(name: str, method: Any) -> Sequence[Any]:
    if not isinstance(name, str):
        raise InputError(f"Name each method by text, not {name!r}.")
    draws = method if isinstance(method, list | tuple) and method else [method]
    for draw in draws:
        if isinstance(draw, type):
            raise InputError(f"Method {name!r} is a class. Make one: {draw.__name__}(...).")
        if not (hasattr(draw, "fit_cohorts") or can_score(draw)):
            raise InputError(
                f"Method {name!r} needs fit, and predict, predict_proba or decision_function. "
                "For a fixed list of genes, use al.Signature."
            )
    return draws


def _is_fixed(estimator: Any) -> bool:
    """Whether its fit does nothing, so that it needs no patients to learn from."""
    return getattr(estimator, "is_fixed", False)


def _checked(design: Sequence[Split], patients: Patients) -> list[Split]:
    group = dict(zip(patients.table.index, patients.table["group"], strict=True))
    splits = list(design) if isinstance(design, Iterable) else []
    if not splits or not all(isinstance(split, Split) for split in splits):
        raise InputError("A design is a list of splits, such as evaluate.Patients makes.")
    for split in splits:
        if not all(key in group for key in (*split.train, *split.test)):
            raise InputError("The design names samples that are not in these cohorts.")
        if not {group[key] for key in split.test}.isdisjoint(group[key] for key in split.train):
            raise InputError("A split has one patient on both sides. Make it with Patients.split.")
    return splits


def _sharing_a_fit(splits: list[Split], is_fused: bool) -> Iterable[dict[int, Split]]:
    shared: dict[object, dict[int, Split]] = {}
    for number, split in enumerate(splits):
        at_once = is_fused and split.one_out
        key = (split.design, split.repeat, split.test[0][0]) if at_once else tuple(split.train)
        # With nothing to fit, a cohort that is refused must not take the others with it.
        shared.setdefault(key or number, {})[number] = split
    return shared.values()


def _run(
    patients: Patients, shared: Shared, keep_fit: bool, job: _Job
) -> tuple[pd.DataFrame, Any] | str:
    """The job's scores and its fitted estimator, or why it cannot be done."""
    estimator = clone(job.estimator, safe=False)  # one without get_params is copied
    method = estimator if hasattr(estimator, "fit_cohorts") else Standardised(estimator, shared)
    first = next(iter(job.splits.values()))

    def select(samples: pd.MultiIndex) -> list[Cohort]:
        return shared.get(id(samples), lambda: _Side(patients.select(samples)))

    try:
        if first.one_out and hasattr(method, "leave_patients_out"):
            return _all_at_once(method, patients, job.splits), None
        if first.train.empty and not _is_fixed(method):
            raise NotApplicable("Every patient to learn from is also among those tested.")
        training = {cohort.name: cohort for cohort in select(first.train)}
        method.fit_cohorts(list(training.values()))
        scores, known = [], {}
        for number, split in job.splits.items():
            for test in select(split.test):
                reference = test if split.stands_alone else training.get(test.name, test)
                key = (test.name, reference is test, *test.clinical.index)
                if key not in known:  # two designs may test the same patients
                    known[key] = _scored(method, test, reference)
                scores.append(known[key].assign(split=number))
    except NotApplicable as why:
        return str(why)
    except Exception as error:
        error.add_note(
            f"In method {job.method!r}, learning from {len(first.train)} samples of "
            f"{', '.join(map(str, first.train.unique('cohort')))}."
        )
        raise
    return pd.concat(scores), estimator if keep_fit else None


def _scored(method: Any, test: Cohort, reference: Cohort) -> pd.DataFrame:
    blind, scaled_to = (
        replace(cohort, clinical=cohort.clinical.drop(columns=OUTCOME, errors="ignore"))
        for cohort in (test, reference)
    )
    scores = method.predictions(blind, blind if reference is test else scaled_to)
    return scores.rename_axis("sample").reset_index().assign(cohort=test.name)


def _all_at_once(method: Any, patients: Patients, splits: dict[int, Split]) -> pd.DataFrame:
    number = {key: n for n, split in splits.items() for key in split.test}
    (cohort,) = patients.select(pd.MultiIndex.from_tuples(number, names=["cohort", "sample"]))
    scores = method.leave_patients_out(cohort).rename_axis("sample").reset_index()
    numbers = [number[cohort.name, sample] for sample in scores["sample"]]
    return scores.assign(cohort=cohort.name, split=numbers)


def _gathered(
    patients: Patients, jobs: list[_Job], done: list[tuple[pd.DataFrame, Any] | str]
) -> Benchmark:
    # A method that fails in one fold would be judged on fewer patients than the others.
    skipped = {
        (job.method, split.design, cohort): why
        for job, why in zip(jobs, done, strict=True)
        if isinstance(why, str)
        for split in job.splits.values()
        for cohort in split.test.unique("cohort")
    }
    tables, fits = [], dict[tuple[str, int, int], Any]()
    for job, outcome in zip(jobs, done, strict=True):
        if not isinstance(outcome, str):
            scores, fit = outcome
            tables.append(_described(scores, job, skipped))
            fits |= {(job.method, job.draw, n): fit for n in job.splits if fit is not None}
    if not sum(map(len, tables)):
        (method, _, cohort), why = next(iter(skipped.items()))
        raise NotApplicable(f"{method} cannot be tested on {cohort}. {why}")
    table = pd.concat(tables).join(patients.table.drop(columns="person"), on=["cohort", "sample"])
    table = table.dropna(subset="event").reset_index(drop=True)
    if len(unscored := table[table["score"].isna()]):
        raise InputError(f"{unscored['method'].iloc[0]!r} gave a patient NaN for a score.")
    return Benchmark(table[_FIRST + list(table.columns.drop(_FIRST))], skipped, fits)


def _described(scores: pd.DataFrame, job: _Job, skipped: Mapping[Any, str]) -> pd.DataFrame:
    """One fit may give several variants of its method, and each gets its own name."""
    splits = [job.splits[number] for number in scores["split"]]
    train = next(iter(job.splits.values())).train
    learnt_from = [] if _is_fixed(job.estimator) else train.unique("cohort")
    table = scores.assign(
        method=job.method + (" " + scores["variant"] if "variant" in scores else ""),
        design=[split.design for split in splits],
        repeat=[split.repeat for split in splits],
        draw=job.draw,
        also_trains=scores["cohort"].isin(learnt_from),
    )
    keys = zip(table["design"], table["cohort"], strict=True)
    is_whole = [(job.method, *key) not in skipped for key in keys]
    return table[is_whole].drop(columns="variant", errors="ignore")
