"""The design of van Vliet's Table 1: which data gives the modules, trains and validates.

Cohorts are halved before anything is fitted, each part is discretised on its own, and nobody
related to a tested patient trains or is in a compendium of that experiment. All data of an
experiment are first cut to the same genes, so that no feature type knows more than another.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce

import numpy as np
import pandas as pd

from ...cohort import Cohort
from ...errors import InputError, NotApplicable
from ...evaluate.splits import Patients, Split
from ...gene_sets import GeneSets
from ...study.study import Study
from .compendium import Compendium
from .settings import Settings

FEATURE_TYPES = ("Genes", "BC", "BCC", "HCC", "S456")
MIN_OF_EACH_OUTCOME = 3  # one for each outer fold; fewer give no interval worth having either


@dataclass(frozen=True, eq=False)
class Experiment:
    """One block of Table 1: a ``split``, with its two sides as cohorts.

    ``compendia`` holds whichever of BC, BCC and HCC the study allows. They, both sides and
    ``patients``, of which the split is made, hold no other genes than ``genes``. ``seed`` is that
    of the halving, and deals the double loop's folds too.
    """

    name: str
    patients: Patients
    split: Split
    training: Cohort
    validation: tuple[Cohort, ...]
    compendia: Mapping[str, Compendium]
    genes: pd.Index
    feature_types: tuple[str, ...]
    seed: int

    @property
    def has_enough_outcomes(self) -> bool:
        """Whether both sides have a few patients of each outcome."""
        trained = self.training.labels().groupby(self.training.patients).first()
        sides = trained, pd.concat(cohort.labels() for cohort in self.validation)
        return all(np.bincount(side, minlength=2).min() >= MIN_OF_EACH_OUTCOME for side in sides)

    @property
    def cohorts(self) -> set[str]:
        """The names of the cohorts that train or are tested."""
        return {*self.split.train.unique("cohort"), *self.split.test.unique("cohort")}

    @property
    def on_halves(self) -> bool:
        """Whether a tested cohort also trains, as in Intra and Cross."""
        return self.split.train[0][0] in self.split.test.unique("cohort")


@dataclass(frozen=True, eq=False, repr=False)
class Design:
    """The experiments that a study allows. ``replace(design, settings=...)`` lays them out anew.

    ``patients`` holds every array of the study. ``pair`` names the cohorts V and W, ``so`` the
    extra cohorts of their disease, and ``foreign`` the data sets of other diseases.
    """

    settings: Settings
    patients: Patients
    pair: Mapping[str, str]
    so: tuple[str, ...]
    foreign: tuple[str, ...]
    gene_sets: GeneSets
    published: GeneSets

    def __repr__(self) -> str:
        return f"Design({dict(self.pair)}, {list(self.experiments)})"

    @cached_property
    def samples(self) -> dict[str, pd.MultiIndex]:
        """The samples of each role: V and W, and their halves V1, V2, W1 and W2."""
        samples = {role: self.patients.of(name) for role, name in self.pair.items()}
        for role, name in self.pair.items():
            halves = self.patients.halves(name, self.settings.seed)
            if len(halves) < 2:
                raise NotApplicable(f"{name} has too few unrelated patients to be halved.")
            samples[f"{role}1"], samples[f"{role}2"] = halves
        return samples

    @cached_property
    def cohorts(self) -> dict[str, Cohort]:
        """``samples`` as cohorts. A half is named as in ``nki/1``."""
        return {role: _cohort(self.patients, part, role) for role, part in self.samples.items()}

    @property
    def extra(self) -> tuple[Cohort, ...]:
        """The cohorts that play So."""
        return tuple(self.patients.cohorts[name] for name in self.so)

    @cached_property
    def common(self) -> Patients:
        """``patients`` on the genes that V and W both measure, as in the paper's Table 1."""
        return self._on_common_genes(self.pair.values(), self.patients.cohorts)

    @cached_property
    def experiments(self) -> dict[str, Experiment]:
        """Intra, Cross and Inter, trained on V (1) and on W (2). One cohort allows only Intra1."""
        firsts, seconds = ([f"{role}{half}" for role in self.pair] for half in (1, 2))
        # One HCC serves all six experiments, so it shuns all of V and W.
        across = self._across(self.patients.of(*self.pair.values()))
        halves = {role: self.samples[role] for role in seconds}
        # Intra shuns all who are tested in Cross, since the two share their signatures.
        held_out, found = _joined(halves.values()), []
        experiment = partial(self._experiment, self.common, across=across)
        for number, role in enumerate(self.pair, 1):
            first, second = f"{role}1", {f"{role}2": halves[f"{role}2"]}
            found.append(experiment(f"Intra{number}", first, firsts, second, held_out))
            for other in set(self.pair) - {role}:
                whole = self.samples[other]
                found.append(experiment(f"Cross{number}", first, firsts, halves, held_out))
                found.append(experiment(f"Inter{number}", role, [role], {other: whole}, whole))
        if not any(found):
            raise NotApplicable("Every patient to learn from is also among those tested.")
        return {experiment.name: experiment for experiment in found if experiment}

    @cached_property
    def usable(self) -> dict[str, Experiment]:
        """The experiments that have enough outcomes to fit a classifier and to judge it."""
        if usable := {name: e for name, e in self.experiments.items() if e.has_enough_outcomes}:
            return usable
        raise NotApplicable(
            f"Classification needs {MIN_OF_EACH_OUTCOME} poor and {MIN_OF_EACH_OUTCOME} good "
            "outcomes or more, both to train on and to validate on. Try another horizon."
        )

    def halvings(self) -> Iterator[Experiment]:
        """The usable experiments, then those on halves for each further ``repeat`` of ``splits``.

        The further halvings are drawn from the seed, so two seeds have none in common.
        """
        yield from self.usable.values()
        seeds = np.random.default_rng(self.settings.seed).integers(2**31, size=self.settings.splits)
        for repeat, seed in enumerate(seeds.tolist()[1:], 1):
            anew = replace(self, settings=replace(self.settings, seed=seed), patients=self.common)
            for name, e in anew.experiments.items():
                if name in self.usable and e.on_halves and e.has_enough_outcomes:
                    yield replace(e, split=replace(e.split, repeat=repeat))

    @property
    def main(self) -> Experiment:
        """The experiment that the paper interprets, Inter1, or with one cohort Intra1."""
        return self.experiments.get("Inter1") or next(iter(self.experiments.values()))

    @property
    def compendia(self) -> dict[str, Compendium]:
        """Each distinct compendium by name: the BCs, then the BCCs, then the HCC."""
        found = (e.compendia.get(kind) for kind in FEATURE_TYPES for e in self.experiments.values())
        return {compendium.name: compendium for compendium in found if compendium}

    @property
    def of_disease(self) -> list[Cohort]:
        """V, W and every other cohort of their disease."""
        return [c for name, c in self.patients.cohorts.items() if name not in self.foreign]

    def elsewhere(self, role: str) -> dict[str, Experiment]:
        """Genes and BC, trained on all of V or W, and tested on each other cohort of its disease.

        Both arms learn anew from the genes that the two cohorts share.
        """
        trained, found = self.cohorts[role], {}
        alike = [cohort for cohort in self.of_disease if cohort.disease == trained.disease]
        for cohort in alike:
            is_measured = cohort.expression.columns.isin(trained.expression.columns)
            if cohort.name == trained.name or not is_measured.any():
                continue
            names, tested = (trained.name, cohort.name), self.patients.of(cohort.name)
            patients = self._on_common_genes(names, names)
            if e := self._experiment(patients, cohort.name, role, [role], {"": tested}, tested, {}):
                own = {"BC": e.compendia["BC"]}
                found[cohort.name] = replace(e, compendia=own, feature_types=("Genes", "BC"))
        return found

    def independent(self, passing: Collection[str], role: str = "V") -> Iterator[Experiment]:
        """The most independent test that the study allows of what V or W teaches.

        That is each other cohort that is ``passing`` the positive control; failing any, each other
        cohort; and failing those, the first experiment over all halvings.
        """
        others = [e for e in self.elsewhere(role).values() if e.has_enough_outcomes]
        if others:
            return iter([e for e in others if e.name in passing] or others)
        return (e for e in self.halvings() if e.name == next(iter(self.usable)))

    def _on_common_genes(self, platforms: Iterable[str], wanted: Iterable[str]) -> Patients:
        """Only the platforms' lists of genes are looked at, and no measurement."""
        if not self.settings.common_genes:
            return self.patients
        cohorts, patients = self.patients.cohorts, copy(self.patients)
        genes = reduce(np.intersect1d, (cohorts[name].expression.columns for name in platforms))
        if not len(genes):
            raise NotApplicable(f"{' and '.join(platforms)} share no gene. Name another pair.")
        patients.cohorts = {}
        for name in wanted:
            table = cohorts[name].expression
            if (shared := table.columns.isin(genes)).any():
                cut = table if shared.all() else table.loc[:, shared]
                patients.cohorts[name] = replace(cohorts[name], expression=cut)
        return patients

    def _experiment(
        self,
        patients: Patients,
        name: str,
        trains: str,
        pooled: list[str],
        tested: dict[str, pd.MultiIndex],
        shunned: pd.MultiIndex,
        across: dict[str, Compendium],
    ) -> Experiment | None:
        """The role ``trains`` gives BC, and the roles ``pooled``, with So, give BCC."""
        parts = {role: patients.split(self.samples[role], shunned).train for role in pooled}
        if len(parts[trains]) < 2:
            return None
        split = patients.split(parts[trains], _joined(tested.values()), name, stands_alone=True)
        cohorts = {role: _cohort(patients, p, role) for role, p in parts.items() if len(p) > 1}
        tables = {cohort.name: cohort.expression for cohort in cohorts.values()}
        training, extra = cohorts[trains], _tables(patients, self.so, shunned)
        compendia = {"BC": Compendium(trains, {training.name: training.expression})}
        if len(tables | extra) > 1:
            compendia["BCC"] = Compendium(
                "+".join([*cohorts, *["So"] * bool(extra)]), tables | extra
            )
        compendia |= across
        validation = tuple(_cohort(patients, samples, role) for role, samples in tested.items())
        genes, kinds = training.expression.columns.sort_values(), ("Genes", *compendia, "S456")
        return Experiment(
            name, patients, split, training, validation, compendia, genes, kinds, self.settings.seed
        )

    def _across(self, shunned: pd.MultiIndex) -> dict[str, Compendium]:
        """The HCC, if there is one: the other diseases and, as in Segal's compendium, So."""
        if not (foreign := _tables(self.common, self.foreign, shunned)):
            return {}
        return {"HCC": Compendium("cross-cancer", _tables(self.common, self.so, shunned) | foreign)}


def _tables(
    patients: Patients, names: Iterable[str], shunned: pd.MultiIndex
) -> dict[str, pd.DataFrame]:
    parts = {n: patients.unrelated(patients.of(n), shunned) for n in names if n in patients.cohorts}
    return {n: _cohort(patients, part).expression for n, part in parts.items() if len(part) > 1}


def _cohort(patients: Patients, samples: pd.MultiIndex, role: str = "") -> Cohort:
    (cohort,) = patients.select(samples)
    return replace(cohort, name=f"{cohort.name}/{role[1:]}") if role[1:] else cohort


def _joined(parts: Iterable[pd.MultiIndex]) -> pd.MultiIndex:
    first, *others = parts
    return first.append(others)


def make_design(study: Study, settings: Settings) -> Design:
    """Table 1 for a study. Every cohort of V's disease but So is free to validate on."""
    pair = _pair(study, settings.training, settings.validation)
    disease, *_ = (study.cohort(name).disease for name in pair.values())
    cohorts = {name: cohort.at_horizon(settings.horizon) for name, cohort in study.cohorts.items()}
    others = {name: c.disease for name, c in cohorts.items() if name not in pair.values()}
    so = tuple(name for name in study.roles.extra if others.get(name) == disease)
    foreign = [name for name in others if others[name] != disease]
    for name, table in study.compendium.items():
        if name not in (*pair.values(), *so, *foreign):
            foreign.append(name)
            cohorts[name] = Cohort(name, table, pd.DataFrame({"event": np.nan}, table.index))
    knowledge = study.collection(settings.gene_sets), study.published_modules
    return Design(settings, Patients(cohorts.values()), pair, so, tuple(foreign), *knowledge)


def _pair(study: Study, training: str, validation: str) -> dict[str, str]:
    roles = study.roles
    if not training:
        swapped = validation == roles.training and roles.validation
        training = swapped or roles.training
    if training == validation:
        raise InputError(f"training and validation are both {training!r}. Name two cohorts.")
    if not validation and training == roles.training:
        validation = roles.validation or ""
    elif not validation:
        disease = study.cohort(training).disease
        preferred = (roles.validation, roles.training, *study.cohorts)
        others = (name for name in preferred if name and name != training)
        validation = next((name for name in others if study.cohorts[name].disease == disease), "")
    return {"V": training, "W": validation} if validation else {"V": training}
