"""Expression and outcomes as people hold them in Python, turned into the library's one form."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..genes import average_repeats, to_entrez
from .units import UNITS_A_YEAR

_SAMPLE_COLUMN = re.compile(r"(sample|array)([ ._]?(id|name))?|id|barcode", re.IGNORECASE)
_FOLLOW_UP = re.compile(
    r"((os|dfs|rfs|pfs|pfi|dss|dmfs|efs|fu|follow.?up|surv(ival)?|event)[ ._-]?)?"
    r"(time|duration|days|weeks|months|years)([ ._-]\(?(days|weeks|months|years|to.event)\)?)?"
    r"|follow.?up",
    re.IGNORECASE,
)


def as_table(values: Any) -> pd.DataFrame:
    """A DataFrame, an AnnData's ``X`` or a dict of columns, as a DataFrame."""
    if hasattr(values, "obs_names"):
        return values.to_df()
    if isinstance(values, Mapping):
        return pd.DataFrame(values)
    if not isinstance(values, pd.DataFrame):
        raise InputError(
            "Give a DataFrame or an AnnData, since an array does not say which column is which "
            'gene. In a Pipeline, name the genes by symbol and call set_output(transform="pandas").'
        )
    return values


def as_expression(values: Any) -> pd.DataFrame:
    """Samples by Entrez ids, from a table whose columns name genes in any way. Values are kept."""
    table = as_table(values)
    names = table.columns
    is_numbered = names.dtype.kind in "iu"
    # scikit-learn calls the columns of an array x0, x1, ...
    if len(names) and (names.min() < 1 if is_numbered else list(names[:2]) == ["x0", "x1"]):
        raise InputError(
            "The columns are positions, not genes. Name them by symbol or Entrez id; in a "
            'Pipeline, use symbols and call set_output(transform="pandas").'
        )
    if is_numbered or not len(names):
        return table if names.is_unique else average_repeats(table)
    entrez = to_entrez(names)
    known = entrez.notna().to_numpy()
    if known.sum() < min(len(names) / 4, 2000):
        raise InputError(
            f"Only {known.sum():,} of {len(names):,} columns name a human gene; "
            f"{names[~known][0]!r} does not. Put samples in rows, or use read_expression."
        )
    ids = pd.Index(entrez[known].to_numpy(np.int64), name="entrez")
    return average_repeats(table.loc[:, known].set_axis(ids, axis=1))


def as_outcome(outcome: Any) -> pd.DataFrame:
    """The column ``event`` and, if times are known, ``years``.

    It takes labels, such a table or dict, and scikit-survival's array of event and time. That
    time is in years, unless its field's name says days, weeks or months.
    """
    if isinstance(outcome, np.ndarray) and outcome.dtype.names:
        event, time = sorted(outcome.dtype.names[:2], key=lambda n: outcome[n].dtype.kind != "b")
        unit = re.search("day|week|month", time.lower())
        years = outcome[time] / UNITS_A_YEAR[f"{unit[0]}s" if unit else "years"]
        batch = {"batch": outcome["batch"]} if "batch" in outcome.dtype.names else {}
        return pd.DataFrame({"years": years, "event": outcome[event].astype(float)} | batch)
    if isinstance(outcome, Mapping):
        outcome = pd.DataFrame(outcome) if "event" in outcome else pd.Series(outcome)
    if not isinstance(outcome, pd.DataFrame):
        return pd.Series(outcome).to_frame("event")
    if "event" not in outcome:
        raise InputError(
            "A table of outcomes needs the column 'event' and, for follow-up times, 'years'. It "
            f"has {', '.join(map(str, outcome.columns[:8]))}. read_clinical makes one from a table."
        )
    return plain_outcome(outcome)


def plain_outcome(table: pd.DataFrame, covariates: Iterable[str] = ()) -> pd.DataFrame:
    """The table with NumPy's numbers in ``event`` and ``years``, and no follow-up overlooked."""
    if unread := unread_times(table, covariates):
        raise InputError(
            f"Follow-up is read from a column 'years', and the outcome has {unread[0]!r}. Convert "
            "it to years under that name, or drop it to use only yes or no."
        )
    for name, column in table.filter(["years", "event"]).items():
        if column.dtype == object or not isinstance(column.dtype, np.dtype):
            with suppress(ValueError, TypeError):  # words are refused where numbers are needed
                table = table.assign(**{name: column.astype("Float64").astype(float)})
    return table


def unread_times(table: pd.DataFrame, covariates: Iterable[str] = ()) -> list[str]:
    """The columns that look like follow-up, if the outcome would be taken as only yes or no."""
    if "years" in table or "event" not in table:
        return []
    return [name for name in table if _FOLLOW_UP.fullmatch(str(name)) and name not in covariates]


def labelled(features: Any, outcome: Any) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows of ``features`` that ``outcome`` lists, in its order, and the outcome beside them.

    Two pandas objects are matched by sample; arrays and unnamed rows, by position.
    """
    has_names = not isinstance(features, np.ndarray | list)
    table = as_table(features) if has_names else pd.DataFrame(features)
    outcome = as_outcome(outcome)
    if has_names:
        outcome = by_sample(outcome, table.index)
    elif len(table) == len(outcome):
        outcome = outcome.set_axis(table.index)
    if table.index.equals(outcome.index):
        return table, outcome
    if not (has_names and outcome.index.isin(table.index).all() and table.index.is_unique):
        raise InputError(
            f"There are {len(table)} samples and {len(outcome)} labels: give one each, under "
            "the same name, with samples in rows."
        )
    return table.loc[outcome.index], outcome


def by_sample(table: pd.DataFrame, samples: pd.Index) -> pd.DataFrame:
    """A table whose rows are only numbered, named by its column of ``samples`` or by position."""
    rows = table.index
    if rows.equals(samples) or rows.dtype.kind not in "iu" or rows.name is not None:
        return table
    spelt = dict(zip(samples.map(str), samples, strict=True))
    named = [name for name in table if _SAMPLE_COLUMN.fullmatch(str(name))]
    for name in [*named, *table.select_dtypes(["object", "string"])]:
        if table[name].is_unique and table[name].map(str).isin(spelt).mean() > 0.5:
            names = pd.Index([spelt.get(str(v), v) for v in table[name]], name=samples.name)
            return table.drop(columns=[] if name == "patient" else name).set_axis(names)
    if named:  # it names other samples, so their order means nothing
        return table
    # A fold of numbered rows keeps its numbers, which are then no range.
    is_numbered = isinstance(rows, pd.RangeIndex) or not rows.map(str).isin(spelt).any()
    return table.set_axis(samples) if is_numbered and len(rows) == len(samples) else table


def labels_at(outcome: pd.DataFrame, horizon: float) -> pd.Series:
    """1 for an event before the horizon, 0 for none by then, NaN if either may be true."""
    event = outcome["event"]
    if "years" not in outcome:
        return event.rename("poor")
    poor = (event == 1) & (outcome["years"] < horizon)
    good = event.notna() & (outcome["years"] >= horizon)
    return poor.astype(float).where(poor | good).rename("poor")
