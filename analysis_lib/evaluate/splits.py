"""The one splitter. A design is a list of its splits, and none of them parts a patient."""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .._runtime.arguments import check_count
from ..cohort import OUTCOME, Cohort
from ..errors import InputError, NotApplicable, unknown

Seed = int | np.random.Generator
FOLDS = 5
LONGEST_YEARS = 130


def fold_numbers(
    labels: ArrayLike, folds: int, seed: Seed = 0, groups: ArrayLike | None = None
) -> np.ndarray:
    """A fold for each sample: each class is shuffled, then dealt out like cards.

    Samples of one of ``groups``, such as a patient's, all go where the first of them went.
    """
    classes = np.asarray(labels)
    check_count("folds", folds, 2)
    shuffled = np.random.default_rng(seed).permutation(len(classes))
    numbers = np.empty(len(classes), int)
    numbers[shuffled[classes[shuffled].argsort(kind="stable")]] = np.arange(len(classes)) % folds
    if groups is None:
        return numbers
    _, first, group = np.unique(np.asarray(groups), return_index=True, return_inverse=True)
    return numbers[first[group]]


def shuffled_within(batches: ArrayLike, seed: Seed = 0) -> np.ndarray:
    """A random order of the samples, in which each takes the place of one of its own batch."""
    rng, (batch, names) = np.random.default_rng(seed), pd.factorize(np.asarray(batches))
    order = np.arange(len(batch))
    for number in range(len(names)):
        order[batch == number] = rng.permutation(order[batch == number])
    return order


def permuted(cohort: Cohort, seed: Seed = 0) -> Cohort:
    """The cohort with each known outcome given to another patient of the same batch."""
    clinical, outcome = cohort.clinical.copy(), cohort.clinical.filter(OUTCOME).dropna()
    order = shuffled_within(cohort.batches[outcome.index], np.random.default_rng(seed))
    clinical.loc[outcome.index, outcome.columns] = outcome.to_numpy()[order]
    return replace(cohort, clinical=clinical)


@dataclass(frozen=True, eq=False)
class Split:
    """Who trains and who is tested, each by cohort and sample.

    The splits of one ``design`` and ``repeat`` are judged together. A tested cohort is scaled to
    its own samples if none of them trains, and otherwise to those that do, unless ``stands_alone``.
    ``one_out`` marks the splits of a leave-one-out, which a method may do all at once.
    """

    train: pd.MultiIndex
    test: pd.MultiIndex
    design: str = ""
    repeat: int = 0
    stands_alone: bool = False
    one_out: bool = False


@dataclass(init=False, eq=False, repr=False)  # so that its tables are made ready for threads
class Patients:
    """The samples of some cohorts, and the ways to split them.

    ``table`` is indexed by cohort and sample. It has the ``patient``, the ``group`` of samples that
    are so alike that they stay on one side, the ``batch``, the outcome and the ``label``.
    """

    cohorts: dict[str, Cohort]
    table: pd.DataFrame

    def __init__(self, cohorts: Cohort | Iterable[Cohort]) -> None:
        from ..study.repeats import identities

        given: Any = cohorts.values() if isinstance(cohorts, Mapping) else cohorts
        listed = list(given) if isinstance(given, Iterable) else [given]
        if not listed or not all(isinstance(cohort, Cohort) for cohort in listed):
            raise InputError("Give one or more cohorts, such as study.cohorts.values().")
        self.cohorts = {cohort.name: cohort for cohort in listed}
        if len(self.cohorts) < len(listed):
            raise InputError("Two cohorts have the same name. Give each its own.")
        outcomes = pd.concat(map(_outcomes, listed), keys=self.cohorts, names=["cohort", "sample"])
        self.table = pd.concat([identities(listed), outcomes], axis=1)

    def of(self, *cohorts: str, labelled: bool = False) -> pd.MultiIndex:
        """The samples of these cohorts, by default of all; perhaps only those with a label."""
        for name in cohorts:
            if name not in self.cohorts:
                raise unknown("cohort", name, self.cohorts)
        rows = self.table.dropna(subset="label") if labelled else self.table
        return rows.index[rows.index.isin(cohorts or list(self.cohorts), level="cohort")]

    def select(self, samples: pd.MultiIndex) -> list[Cohort]:
        """These samples as cohorts, in which a whole group counts as one ``patient``."""
        parts = []
        for name, groups in self.table["group"].loc[samples].groupby("cohort", sort=False):
            part = self.cohorts[name].subset(groups.index.get_level_values("sample"))
            parts.append(replace(part, clinical=part.clinical.assign(patient=groups.to_numpy())))
        return parts

    def shuffled(self, samples: pd.MultiIndex, seed: Seed = 0) -> "Patients":
        """Only these samples, each with the outcome of one of the same cohort and batch."""
        rng = np.random.default_rng(seed)
        shuffled = self.with_cohorts([permuted(part, rng) for part in self.select(samples)])
        shuffled.table = shuffled.table.loc[samples]
        return shuffled

    def with_cohorts(self, cohorts: Iterable[Cohort]) -> "Patients":
        """The same people and groups, in changed copies or parts of the cohorts."""
        changed = copy(self)
        changed.cohorts = {cohort.name: cohort for cohort in cohorts}
        outcomes = pd.concat({name: _outcomes(part) for name, part in changed.cohorts.items()})
        outcomes.index.names = self.table.index.names
        changed.table = self.table.loc[outcomes.index].assign(**outcomes)
        return changed

    def unrelated(self, samples: pd.MultiIndex, others: pd.MultiIndex) -> pd.MultiIndex:
        """Those of ``samples`` that share no group with any of ``others``."""
        group = self.table["group"]
        return samples[~group.loc[samples].isin(group.loc[others]).to_numpy()]

    def split(
        self,
        train: pd.MultiIndex,
        test: pd.MultiIndex,
        design: str = "",
        repeat: int = 0,
        stands_alone: bool = False,
    ) -> Split:
        """Test on ``test``, and train once on each patient of ``train`` who is unrelated to it."""
        train = self.unrelated(train, test)
        train = train[~self.table["person"].loc[train].duplicated().to_numpy()]
        return Split(train, test, design, repeat, stands_alone)

    def held_out(self, seed: int = 0) -> list[Split]:
        """Each cohort left out in turn within its disease, and a disease's lone cohort in folds."""
        splits = []
        for name, cohort in self.cohorts.items():
            disease = cohort.disease.casefold()
            alike = [n for n, other in self.cohorts.items() if other.disease.casefold() == disease]
            if len(alike) > 1:
                splits.append(self.split(self.of(*alike), self.of(name)))
            else:
                splits += self.folds(self.of(name), seed=seed)
        return splits

    def whole(self) -> list[Split]:
        """Each cohort tested with nobody to learn from, for a method whose fit does nothing."""
        return [Split(self.of()[:0], self.of(name)) for name in self.cohorts]

    def folds(
        self, samples: pd.MultiIndex, folds: int = FOLDS, seed: Seed = 0, design: str = ""
    ) -> list[Split]:
        """Cross-validation, with equal shares of poor, good and unlabelled patients."""
        return [self.split(samples, part, design) for part in self.parts(samples, folds, seed)]

    def halves(self, cohort: str, seed: int = 0) -> list[pd.MultiIndex]:
        """Two random halves of a cohort, which do not depend on the order of its samples."""
        if len(samples := self.of(cohort).sort_values()) < 4:
            raise NotApplicable(f"Halving {cohort} needs 4 patients; it has {len(samples)}.")
        return self.parts(samples, 2, seed)

    def parts(self, samples: pd.MultiIndex, count: int, seed: Seed = 0) -> list[pd.MultiIndex]:
        """The samples, dealt into so many parts of whole groups."""
        if not isinstance(seed, np.random.Generator):
            check_count("seed", seed, 0)
        rows = self.table.loc[samples]
        # Were a batch's outcomes dealt unevenly, each fit would be biased against its own fold.
        kinds = rows["label"].fillna(-1) + 3 * pd.factorize(rows["batch"], sort=True)[0]
        part = fold_numbers(kinds, count, seed, rows["group"])
        return [samples[part == number] for number in np.unique(part)]

    def leave_one_out(self, samples: pd.MultiIndex, design: str = "") -> list[Split]:
        """A split for each group, which is nearly always one sample."""
        group = pd.factorize(self.table["group"].loc[samples])[0]
        return [
            Split(samples[group != number], samples[group == number], design, one_out=True)
            for number in range(group.max() + 1)
        ]

    def draws(
        self,
        samples: pd.MultiIndex,
        poor: int,
        good: int,
        repeats: int,
        seed: Seed = 0,
        design: str = "",
    ) -> list[Split]:
        """Train on so many ``poor`` and ``good`` outcomes, and test on everyone unrelated."""
        rows, rng = self.table.loc[samples], np.random.default_rng(seed)
        label = rows["label"].where(~rows["group"].duplicated()).to_numpy()
        pools = np.flatnonzero(label == 1), np.flatnonzero(label == 0)
        if len(pools[0]) <= poor or len(pools[1]) <= good:
            raise NotApplicable(
                f"Training on {poor} poor and {good} good outcomes needs more of each, to test on; "
                f"there are {len(pools[0])} and {len(pools[1])}."
            )
        splits = []
        for repeat in range(repeats):
            drawn = np.r_[rng.choice(pools[0], poor, False), rng.choice(pools[1], good, False)]
            train = samples[np.sort(drawn)]
            splits.append(Split(train, self.unrelated(samples, train), design, repeat))
        return splits


def _outcomes(cohort: Cohort) -> pd.DataFrame:
    if "event" not in cohort.clinical or not cohort.clinical["event"].dropna().isin((0, 1)).all():
        raise InputError(f"Cohort {cohort.name!r} needs a clinical column 'event' of 1 or 0.")
    if not cohort.clinical.index.is_unique:
        raise InputError(f"Cohort {cohort.name!r} has two samples of one name. Rename one.")
    if cohort.clinical.empty:
        raise InputError(f"Cohort {cohort.name!r} has no samples.")
    if cohort.has_survival and cohort.clinical["years"].dtype.kind not in "fiu":
        raise InputError(f"Cohort {cohort.name!r}: the column 'years' must hold only numbers.")
    table = cohort.clinical.reindex(columns=["years", "event"]).astype(float)
    if (table["years"] > LONGEST_YEARS).mean() > 0.1:
        raise InputError(
            f"Cohort {cohort.name!r} is followed for up to {table['years'].max():,.0f} years. If "
            "those are days or months, convert them to years."
        )
    if cohort.has_survival:  # an event at an unknown time is no outcome
        table["event"] = table["event"].where(table["years"].notna())
    about = {"horizon": cohort.horizon, "batch": cohort.batches, "disease": cohort.disease}
    return table.assign(label=cohort.labels(), **about)
