"""Reading a clinical table: its rows, then the outcome, then the other variables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from inspect import signature
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..cells import choice, some
from ..table import without
from ..text import FilePath
from .cls import is_cls, read_cls
from .covariates import COVARIATES, standard_name
from .events import read_events
from .names import endpoint, find_column, names_last_contact
from .outcome import check_without_time, choose_event, choose_time
from .rows import open_clinical, refuse_if_several, sample_rows
from .sample_column import find_sample_column
from .sample_table import join_samples
from .times import NO_TIME, read_years, time_columns, time_to_other_death
from .variables import asked_for, read_variables


@dataclass(frozen=True, eq=False)
class Clinical:
    """A clinical table, with ``notes`` on how it was read and ``doubts`` that deserve a look.

    ``covariates`` are the columns that were asked for beyond the standard ones. ``left_out`` has
    the reason for each sample that was dropped, or whose outcome cannot be used.
    """

    table: pd.DataFrame
    name: str
    notes: dict[str, str]
    doubts: list[str]
    covariates: tuple[str, ...] = ()
    left_out: dict[str, str] = field(default_factory=dict)
    event_column: str = ""


def parse_clinical(
    source: FilePath | pd.DataFrame,
    *,
    samples: Sequence[str] | None = None,
    event: str | None = None,
    time: str | None = None,
    time_unit: str | None = None,
    event_values: Sequence[object] | None = None,
    sample_column: str | None = None,
    covariates: Mapping[str, str] | Sequence[str] | None = None,
    keep: Mapping[str, Sequence[object]] | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    sample_table: FilePath | pd.DataFrame | None = None,
) -> Clinical:
    """As ``read_clinical``, with an account of the reading."""
    samples = None if samples is None else list(map(str, samples))
    event_values = None if event_values is None else _listed(event_values)
    keep = {name: _listed(values) for name, values in (keep or {}).items()}
    decimal = choice("decimal", decimal, (".", ","))
    doubts: list[str] = []
    if isinstance(source, str | PathLike) and is_cls(Path(source)):
        table, event_values, doubts = read_cls(Path(source), samples, event_values)
        event, time = "event", NO_TIME
    else:
        table = open_clinical(source, sheet, (event, time, sample_column))
    if sample_table is None:
        ids = find_sample_column(table, sample_column, samples)
        table, left_out = sample_rows(table, ids, samples or [], keep)
    else:
        listed = open_clinical(sample_table, None, [sample_column])
        ids = find_sample_column(listed, sample_column, samples)
        table, left_out = join_samples(table, listed, ids, samples or [], keep)
    index = pd.Index(table[ids].to_numpy(), dtype=object, name="sample")
    asked = asked_for(table, covariates)
    # Without its submitter id, a patient of the GDC would be known only by a UUID.
    if ids not in asked.values() and not (
        standard_name(ids) == "patient" and "submitter" in ids.lower()
    ):
        table = without(table, [], [table.columns.get_loc(ids)])

    found = Clinical(pd.DataFrame(index=index), table.attrs["name"], {}, doubts, (), left_out)
    if time:
        time = NO_TIME if time.lower() == NO_TIME else find_column(table, time, "time")
    outcome: list[str] = []
    if event != NO_TIME and (event := choose_event(table, event, time)):
        refuse_if_several(table, index, event)
        events, meaning = read_events(table, event, event_values)
        found.notes["event"] = f"{event!r} ({meaning})"
        found = replace(found, event_column=event)
        found.table["event"] = events
        outcome = [event]
        if not (time := time or choose_time(table, event, events)):
            doubts += check_without_time(table, event, time_unit, asked.values())
        elif time != NO_TIME:
            split = time_columns(table, time, event, events)
            times = [*split, *time_to_other_death(table, event, split)]
            _add_years(found, table, times, time_unit, decimal)
            outcome += times
    return _with_variables(found, table, outcome, asked, decimal)


def read_clinical(source: FilePath | pd.DataFrame, **options: Any) -> pd.DataFrame:
    """A row for each sample: ``years``, ``event``, the standard variables, then the other columns.

    ``source`` is a delimited text, a workbook, a Parquet or CLS file, a GEO series matrix, a
    DataFrame or an AnnData. ``event``, ``time`` and ``sample_column`` name columns, or keys of
    GEO's characteristics, where their names leave doubt; ``time="none"`` keeps only yes or no, and
    ``event="none"`` reads no outcome.
    ``time_unit`` is needed unless the column's name states it. ``event_values`` lists the values
    that mean an event. ``covariates`` lists columns, or maps names to columns, and ``keep`` maps a
    column to the values of the rows to keep. ``sample_table`` gives each sample's patient, if
    ``source`` lists patients. ``samples`` are the expression table's, which a CLS file lacks.
    """
    return parse_clinical(source, **options).table


read_clinical.__signature__ = signature(parse_clinical).replace(  # type: ignore[attr-defined]
    return_annotation=pd.DataFrame
)


def _add_years(
    found: Clinical,
    table: pd.DataFrame,
    columns: list[str],
    time_unit: str | None,
    decimal: str | None,
) -> None:
    """Times from the column for each patient's event. An impossible one voids the outcome."""
    samples, events = found.table.index, found.table["event"].to_numpy()
    years, units = {}, {}
    for column in dict.fromkeys(columns):
        refuse_if_several(table, samples, column)
        years[column], units[column] = read_years(table, column, time_unit, decimal)
    found.notes["time"] = ", and ".join(f"{name!r}, in {unit}" for name, unit in units.items())
    to_event, *to_end = (years[column] for column in columns)
    if len(years) > 1 and (at_odds := (events == 0) & (to_event > 0)).any():
        found.doubts.append(
            f"{found.name}: {some(samples[at_odds])} had no event, but a time in {columns[0]!r}. "
            f"The event's column is believed, with the time in {columns[1]!r}."
        )
    times = np.where(events == 1, to_event, np.fmax.reduce(to_end))
    reasons = {
        "no follow-up time": np.isnan(times) & ~np.isnan(events),
        "an infinite time": np.isinf(times),
        "a negative time": times < 0,
    }
    for reason, rows in reasons.items():
        found.left_out.update(dict.fromkeys(samples[rows], reason))
    is_impossible = np.isinf(times) | (times < 0)
    found.table.insert(0, "years", np.where(is_impossible, np.nan, times))
    found.table.loc[is_impossible, "event"] = np.nan


def _with_variables(
    found: Clinical,
    table: pd.DataFrame,
    outcome: list[str],
    asked: dict[str, str],
    decimal: str | None,
) -> Clinical:
    variables, sources, doubts = read_variables(table, outcome, asked, decimal)
    if renamed := [f"{name} from {c!r}" for name, c in sources.items() if c.lower() != name]:
        found.notes["columns"] = ", ".join(renamed)
    if late := [
        column for column in asked.values() if endpoint(column) or names_last_contact(column)
    ]:
        doubts.append(
            f"{found.name}, covariates: by its name, {some(late)} is known only after follow-up. "
            "If so it gives the outcome away; remove it."
        )
    whole = pd.DataFrame(dict(found.table.items()) | variables, found.table.index)
    others = tuple(name for name in asked if name not in COVARIATES)
    return replace(found, table=whole, doubts=found.doubts + doubts, covariates=others)


def _listed(values: Any) -> list[object]:
    return list(values) if pd.api.types.is_list_like(values) else [values]
