"""The study file: its keys, their types, and where its paths lead."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from .._runtime.options import as_list
from ..errors import InputError, unknown
from ..io.text import read_text

FORMAT = 1
COLLECTIONS = ("gene_sets", "go_sets", "published_modules")
GENE_LISTS = ("omim", "literature", "mutated", "chemokine", "proliferation")
SHIPPED = ("bundled", "full", "atlas")
_TOP_KEYS = (
    "format", "name", "extends", "cohorts", "compendium", "roles", "knowledge", "gene_lists",
    "stand_ins",
)  # fmt: skip
_STAGES = {"1": 1, "2": 2, "3": 3, "4": 4, "i": 1, "ii": 2, "iii": 3, "iv": 4}
_ACCESSION = re.compile(
    r"(?:geo:)?(GSE\d+(?:-GPL\d+)?|GPL\d+)(?: +sha256:(\w{64}))?", re.IGNORECASE
)


@dataclass(frozen=True)
class Location:
    """Where a table is: a ``file``, a pinned ``source`` or a ``geo`` accession.

    ``name`` is how a run's record lists it, and holds no folder of this machine.
    """

    kind: str
    name: str
    path: Path = field(default_factory=Path)
    sha256: str | None = None


@dataclass(frozen=True)
class CohortEntry:
    """One ``[cohorts.NAME]`` or ``[compendium.NAME]`` table. Each field is a key."""

    expression: Location
    clinical: Location | None = None
    sample_table: Location | None = None
    probe_map: Location | None = None
    scale: str | None = None
    genes_in: str | None = None
    gene_column: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    clinical_sheet: str | None = None
    sample_column: str | None = None
    time: str | None = None
    time_unit: str | None = None
    event: str | None = None
    event_values: tuple[str, ...] | None = None
    covariates: Mapping[str, str] | tuple[str, ...] | None = None
    keep: Mapping[str, tuple[str, ...]] | None = None
    max_stage: int = 0
    keep_normal: bool = False
    disease: str = "unspecified"
    endpoint: str = "event"
    horizon: float = 5.0
    description: str = ""


@dataclass(frozen=True)
class StudyEntries:
    """All that a study file says. ``collections`` maps each to its files, by database.

    ``list_diseases`` has the diseases of those gene lists that name any.
    """

    name: str
    extends: str | None
    cohorts: dict[str, CohortEntry]
    compendium: dict[str, CohortEntry]
    roles: dict[str, tuple[str, ...]]
    collections: dict[str, dict[str, Location]]
    network: Location | None
    gene_lists: dict[str, Location]
    list_diseases: dict[str, tuple[str, ...]]
    stand_ins: dict[str, str]


def read_study_file(path: Path) -> StudyEntries:
    """Read and check a study file, but none of the tables that it names."""
    try:
        text = read_text(path, "study file").replace("\N{NO-BREAK SPACE}", " ")
        document = tomllib.loads(re.sub("\r\n?", "\n", text))
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'{path.name} is not valid TOML: {error}. Put text in straight quotes, as in time = "OS'
            ' months", and write paths with forward slashes.'
        ) from None
    top = _Section(path, "", document).allowing(*_TOP_KEYS)
    if str(document.get("format", FORMAT)) != str(FORMAT):
        raise top.error(f"this version reads format = {FORMAT}, not {document['format']!r}.")
    cohorts = _cohorts(top.section("cohorts"))
    extends = top.text("extends").lower() if "extends" in document else None
    if extends not in (None, *SHIPPED):
        raise top.error(unknown("shipped study to extend", extends, SHIPPED))
    if not (cohorts or extends):
        raise top.error('there is no cohort. Add [cohorts.NAME] with expression = "FILE".')
    knowledge = top.section("knowledge").allowing(*COLLECTIONS, "network")
    lists = top.section("gene_lists").allowing(*GENE_LISTS)
    described = {
        key: lists.section(key).allowing("file", "disease")
        for key in lists.keys
        if isinstance(lists.keys[key], dict)
    }
    stand_ins = top.section("stand_ins")
    return StudyEntries(
        name=top.text("name") if "name" in document else path.stem,
        extends=extends,
        cohorts=cohorts,
        compendium=_cohorts(top.section("compendium")),
        roles=_roles(top.section("roles")),
        collections={key: knowledge.locations(key) for key in COLLECTIONS if key in knowledge.keys},
        network=knowledge.location("network") if "network" in knowledge.keys else None,
        gene_lists={
            key: described[key].location("file") if key in described else lists.location(key)
            for key in lists.keys
        },
        list_diseases={n: s.texts("disease") for n, s in described.items() if "disease" in s.keys},
        stand_ins={key: stand_ins.text(key) for key in stand_ins.keys},
    )


@dataclass(frozen=True)
class _Section:
    """A TOML table that knows its place, for the sake of error messages."""

    file: Path
    title: str
    keys: dict[str, Any]

    def error(self, problem: object) -> InputError:
        place = f", [{self.title}]" if self.title else ""
        return InputError(f"{self.file.name}{place}: {problem}")

    def allowing(self, *known: str) -> "_Section":
        for key in self.keys:
            if key not in known:
                raise self.error(unknown("key", key, known))
        return self

    def section(self, key: str) -> "_Section":
        title, value = f"{self.title}.{key}".lstrip("."), self.keys.get(key, {})
        if not isinstance(value, dict):
            raise self.error(f"{key} must be a table of its own, such as [{title}].")
        return _Section(self.file, title, value)

    def text(self, key: str) -> str:
        if (value := self.keys.get(key)) is None:
            raise self.error(f"{key} is missing.")
        if isinstance(value, dict | list | bool):
            raise self.error(f"{key} must be text in quotes, not {value!r}.")
        return str(value).strip()

    def texts(self, key: str) -> tuple[str, ...]:
        value = self.keys[key]
        return tuple(map(str, value)) if isinstance(value, list) else (self.text(key),)

    def years(self, key: str) -> float:
        text = self.text(key)
        if not re.fullmatch(r"\d+\.?\d*", text) or not 0 < float(text) <= 30:
            raise self.error(f"{key} is a number of years, above 0 and at most 30, not {text}.")
        return float(text)

    def stage(self, key: str) -> int:
        if (text := self.text(key).lower()) not in _STAGES:
            raise self.error(f"{key} is 1, 2, 3 or 4, not {self.text(key)}.")
        return _STAGES[text]

    def switch(self, key: str) -> bool:
        if (text := str(self.keys[key]).lower()) not in ("true", "false"):
            raise self.error(f"{key} is true or false, not {self.keys[key]!r}.")
        return text == "true"

    def location(self, key: str) -> Location:
        text = self.text(key)
        if text.startswith("source:"):
            return Location("source", text.removeprefix("source:"))
        written = Path(text.replace("\\", "/")).expanduser()
        path = self.file.parent / written
        if path.is_file():
            return Location(
                "file", path.name if written.is_absolute() else written.as_posix(), path
            )
        if accession := _ACCESSION.fullmatch(text):
            return Location("geo", accession[1].upper(), sha256=accession[2])
        beside = [file.name for file in path.parent.glob("*") if file.is_file()]
        nearest = f" {unknown('file', path.name, beside)}" if beside else ""
        raise self.error(
            f"{key} = {text!r} is not a file. Paths start from the study file's folder.{nearest}"
        )

    def locations(self, key: str) -> dict[str, Location]:
        if isinstance(self.keys[key], dict):
            files = self.section(key)
            return {database: files.location(database) for database in files.keys}
        location = self.location(key)
        return {Path(location.name).name.partition(".gmt")[0]: location}


def _cohorts(section: _Section) -> dict[str, CohortEntry]:
    return {name: _cohort(section.section(name)) for name in section.keys}


def _cohort(section: _Section) -> CohortEntry:
    section.allowing(*(key.name for key in fields(CohortEntry)))
    if "expression" not in section.keys:
        raise section.error('expression = "FILE" is missing.')
    values: dict[str, Any] = {}
    for key in section.keys:
        if key in {"expression", "clinical", "sample_table", "probe_map"}:
            values[key] = section.location(key)
        elif key == "keep" or (key == "covariates" and isinstance(section.keys[key], dict)):
            table = section.section(key)
            read = table.text if key == "covariates" else table.texts
            values[key] = {column: read(column) for column in table.keys}
        elif key in {"event_values", "covariates"}:
            values[key] = section.texts(key)
        else:
            typed = {"horizon": section.years, "max_stage": section.stage}
            values[key] = (typed | {"keep_normal": section.switch}).get(key, section.text)(key)
    return CohortEntry(**values)


def _roles(section: _Section) -> dict[str, tuple[str, ...]]:
    section.allowing("training", "validation", "extra", "network")
    roles = {role: tuple(as_list(names)) for role, names in section.keys.items()}
    for role, names in roles.items():
        if len(names) > 1 and role in {"training", "validation"}:
            raise section.error(f"{role} is one cohort. List further ones under extra.")
    parts = [name for role, names in roles.items() if role != "network" for name in names]
    if repeated := [name for name in parts if parts.count(name) > 1]:
        raise section.error(
            f"{repeated[0]!r} has two roles, so it would be validated on its own training data. "
            "Give it one; a cohort alone is split into halves."
        )
    return roles
