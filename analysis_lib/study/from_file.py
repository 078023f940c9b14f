"""From a study file to a ``Study`` whose tables are read on first use."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from .._runtime.cache import cached
from .._runtime.fingerprint import file_sha256
from .._runtime.paths import DATA
from ..cohort import Cohort
from ..errors import InputError, unknown
from ..gene_sets import GeneSets
from ..io.gene_sets import read_gene_list, read_gene_sets
from ..io.proteins import names_beside
from .entries import SHIPPED, CohortEntry, Location, StudyEntries, read_study_file
from .loading import load_cohort, load_expression, local_path, platform_path
from .study import OnDemand, Roles, Study

if TYPE_CHECKING:
    import networkx as nx


def load_study(study: str | os.PathLike[str] = "bundled", max_stage: int = 0) -> Study:
    """The study "bundled", "full" or "atlas", or the one that a TOML file describes.

    ``max_stage`` leaves out patients at a later stage. With 0, each cohort keeps its own limit.
    """
    if max_stage not in range(5):
        raise InputError(f"max_stage is 1, 2, 3 or 4, or 0 for the study's own, not {max_stage!r}.")
    entries = study_entries(study)
    if max_stage:
        limited = {n: replace(entry, max_stage=max_stage) for n, entry in entries.cohorts.items()}
        entries = replace(entries, cohorts=limited)
    assert entries.network is not None
    return Study(
        name=entries.name,
        cohorts=OnDemand({n: partial(_cohort, entries, n) for n in entries.cohorts}),
        roles=_roles(entries),
        collections=OnDemand({n: partial(_collection, f) for n, f in entries.collections.items()}),
        load_network=partial(_network, entries.network),
        compendium=OnDemand({n: partial(_compendium, entries, n) for n in entries.compendium}),
        gene_lists=OnDemand({n: partial(_gene_list, f) for n, f in entries.gene_lists.items()}),
        list_diseases=entries.list_diseases,
        stand_ins=entries.stand_ins,
        inputs=OnDemand(_checksums(study_path(study), entries)),
    )


def study_path(study: str | os.PathLike[str]) -> Path:
    """The TOML file of a study."""
    path = DATA / f"{study}.toml" if study in SHIPPED else Path(study).expanduser().absolute()
    if not path.is_file():
        raise InputError(
            f"There is no study file {os.fspath(study)!r}. Give the path of a .toml file, or "
            "'bundled', 'full' or 'atlas'."
        )
    return path


def study_entries(study: str | os.PathLike[str]) -> StudyEntries:
    """What a study file says, with the study that it extends, or the bundled study's knowledge."""
    own = read_study_file(path := study_path(study))
    if own.extends:
        own = _with_cohorts_of(study_entries(own.extends), own, path)
    if study != "bundled":
        own = _with_knowledge_of(study_entries(own.extends or "bundled"), own)
    for name in (name for names in own.roles.values() for name in names):
        if name not in own.cohorts:
            raise InputError(f"{path.name}, [roles]: {unknown('cohort', name, own.cohorts)}")
    # "Breast" and "breast" validate each other.
    spelling = {e.disease.casefold(): e.disease for e in reversed(own.cohorts.values())}
    cohorts = {
        n: replace(e, disease=spelling[e.disease.casefold()]) for n, e in own.cohorts.items()
    }
    # Arrays that are a cohort's must not also find, unrecognised, the modules that they judge.
    judges = [entry.expression for entry in cohorts.values() if entry.expression.kind == "source"]
    compendium = {n: entry for n, entry in own.compendium.items() if entry.expression not in judges}
    return replace(own, cohorts=cohorts, compendium=compendium)


def _with_cohorts_of(base: StudyEntries, own: StudyEntries, path: Path) -> StudyEntries:
    if taken := {*own.cohorts, *own.compendium} & {*base.cohorts, *base.compendium}:
        raise InputError(f"{path.name}: {base.name} has a {min(taken)!r} too. Rename yours.")
    recast = {name for role, names in own.roles.items() if role != "network" for name in names}
    roles = {
        role: kept
        for role, names in base.roles.items()
        if (kept := tuple(name for name in names if role == "network" or name not in recast))
    }
    return replace(
        own,
        cohorts=base.cohorts | own.cohorts,
        compendium=base.compendium | own.compendium,
        roles=roles | own.roles,
        stand_ins=base.stand_ins | own.stand_ins,
    )


def _with_knowledge_of(base: StudyEntries, own: StudyEntries) -> StudyEntries:
    def borrowed(file: Location) -> Location:
        return replace(file, name=f"{base.name}/{file.name}") if file.kind == "file" else file

    assert base.network is not None
    collections = {
        name: {database: borrowed(file) for database, file in files.items()}
        for name, files in base.collections.items()
    }
    diseases = {n: d for n, d in base.list_diseases.items() if n not in own.gene_lists}
    return replace(
        own,
        collections=collections | own.collections,
        network=own.network or borrowed(base.network),
        gene_lists={n: borrowed(file) for n, file in base.gene_lists.items()} | own.gene_lists,
        list_diseases=diseases | own.list_diseases,
    )


def _roles(entries: StudyEntries) -> Roles:
    """Parts that the file leaves open go to cohorts of the training cohort's disease, in order."""
    given = entries.roles
    taken = {name for role in ("training", "validation", "extra") for name in given.get(role, ())}
    free = [name for name in entries.cohorts if name not in taken]
    if not (given.get("training") or free):
        raise InputError(f"Study {entries.name!r}, [roles]: no cohort is left for training.")
    training = (given.get("training") or free)[0]
    disease = entries.cohorts[training].disease
    free = [name for name in free if name != training and entries.cohorts[name].disease == disease]
    validation = next(iter(given.get("validation", free)), None)
    extra = given.get("extra", tuple(name for name in free if name != validation))
    return Roles(training, validation, extra, given.get("network") or tuple(entries.cohorts))


def _cohort(entries: StudyEntries, name: str) -> Cohort:
    return load_cohort(name, entries.cohorts[name]).cohort


def _compendium(entries: StudyEntries, name: str) -> pd.DataFrame:
    return load_expression(entries.compendium[name]).values


def _collection(files: Mapping[str, Location]) -> GeneSets:
    return _gene_sets({database: local_path(file) for database, file in files.items()})


@cached
def _gene_sets(files: Mapping[str, Path]) -> GeneSets:
    sets: dict[str, frozenset[int]] = {}
    origins: dict[str, list[str]] = {}
    for database, path in files.items():
        for name, genes in read_gene_sets(path).items():
            # Two databases may give one name to different sets.
            key = name if sets.get(name, genes) == genes else f"{name} ({database})"
            sets[key] = genes
            origins.setdefault(key, []).append(database)
    return GeneSets(sets, origins)


def _gene_list(file: Location) -> frozenset[int]:
    return read_gene_list(local_path(file))


def _network(file: Location) -> "nx.Graph":
    path = local_path(file)
    return _interactions(path, names_beside(path))


@cached
def _interactions(path: Path, names: Path | None) -> "nx.Graph":
    from ..io.network import read_network

    return read_network(path, names=names)


def _locations(entries: StudyEntries) -> Iterator[Location | None]:
    for entry in (*entries.cohorts.values(), *entries.compendium.values()):
        yield from (entry.expression, entry.clinical, entry.sample_table, entry.probe_map)
    for files in entries.collections.values():
        yield from files.values()
    yield entries.network
    yield from entries.gene_lists.values()


def _checksums(study_file: Path, entries: StudyEntries) -> dict[str, Callable[[], str]]:
    checksums: dict[str, Callable[[], str]] = {study_file.name: partial(file_sha256, study_file)}
    if entries.network and (names := names_beside(entries.network.path)):
        checksums[names.name] = partial(file_sha256, names)
    if entries.extends:
        checksums[f"{entries.extends} (shipped)"] = partial(
            file_sha256, study_path(entries.extends)
        )
    for location in dict.fromkeys(filter(None, _locations(entries))):
        if location.kind == "source":
            from ..sources.tables import checksums as pinned

            checksums |= {file: partial(str, sha) for file, sha in pinned(location.name).items()}
        else:
            repeated = location.name in checksums
            name = f"{location.name} ({len(checksums)})" if repeated else location.name
            checksums[name] = partial(_checksum, location)
    for entry in (*entries.cohorts.values(), *entries.compendium.values()):
        if entry.expression.kind == "geo" and not entry.probe_map:
            checksums[f"platform of {entry.expression.name}"] = partial(_platform_checksum, entry)
    return checksums


def _platform_checksum(entry: CohortEntry) -> str:
    return file_sha256(platform_path(entry.expression))


def _checksum(location: Location) -> str:
    return file_sha256(local_path(location))
