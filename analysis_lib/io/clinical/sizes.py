"""A tumour's size: a T category, or a measurement in one unit."""

import re

import pandas as pd

from ...errors import InputError
from ..cells import some, word, words
from ..column_names import plain
from .covariates import t_category

UNIT, CATEGORY = "size_unit", "T category"
_MM = {"mm": 1, "cm": 10}


def in_one_unit(cells: pd.Series, sizes: pd.Series, place: str) -> tuple[pd.Series, str | None]:
    """The ``sizes`` that these cells were read as, and their unit if that is stated.

    Measurements with a unit become millimetres. Kinds that cannot be reconciled are refused.
    """
    cells, name = cells[sizes.notna()], str(cells.name)
    units = cells.map({cell: _unit(cell, name) for cell in cells.unique()})
    if (stated := units.dropna()).empty:
        return sizes, None
    if (is_category := units == CATEGORY).all():
        return sizes, CATEGORY
    if is_category.any():
        raise InputError(
            f"{place} mixes T categories ({some(cells[is_category].unique())}) with measurements "
            f"({some(cells[~is_category].unique())}). Give one kind for all."
        )
    if len(bare := units.index[units.isna()]):
        ours, theirs = sizes[bare].median(), sizes[stated.index].median()
        if stated.nunique() > 1 or max(ours, theirs) > 3 * min(ours, theirs):
            raise InputError(
                f"{place}: {some(cells[bare].unique())} could be mm or cm, beside "
                f"{some(cells[stated.index].unique())}. Put the unit in the column's name."
            )
    return (sizes * units.fillna(stated.iloc[0]).map(_MM)).round(6), "mm"


def names_category(name: str) -> bool:
    """Whether a column of sizes is named as one of T categories."""
    return bool(re.search("t(stage|category|classification)?$", plain(name)))


def _unit(cell: str, name: str) -> str | None:
    if word(cell).endswith(tuple(_MM)):
        return word(cell)[-2:]
    if t_category(cell) is not None or names_category(name):
        return CATEGORY
    return next((unit for unit in _MM if unit in words(name) or plain(name).endswith(unit)), None)
