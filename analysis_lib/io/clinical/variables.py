"""The columns beside the outcome: the standard variables, those asked for, and all the others."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from ...errors import InputError
from ..cells import some, word
from ..column_names import plain
from ..numbers import decimal_mark, is_number, to_numbers
from ..table import batches, column_numbers, where
from .covariates import COVARIATES, OLDEST, standard_name
from .names import columns_named, find_column, unit_named
from .rows import SEVERAL
from .sample_column import holds_uuids
from .sizes import UNIT, in_one_unit, names_category
from .times import UNITS_A_YEAR

_OUTCOME = ("years", "event")
_NOT_ASSESSED = re.compile(r"(stage |grade |[pc]?[tng])?x", re.IGNORECASE)
_COUNTS_NODES = re.compile(
    "nodes.*positive|positive.*nodes|(?<!l)n(stage|category|classification)?$"
)


def asked_for(
    table: pd.DataFrame, covariates: Mapping[str, str] | Sequence[str] | None
) -> dict[str, str]:
    """The column of each covariate that was asked for."""
    if not isinstance(covariates, Mapping):
        names = [covariates] if isinstance(covariates, str) else covariates or []
        # A standard variable that is listed may be in the table under any of its names.
        found = {standard_name(column) for column in table.columns} if names else set()
        covariates = {n: n for n in names if n.lower() not in found or columns_named(table, n)}
    return {
        name.lower() if name.lower() in COVARIATES else name: find_column(table, n, "covariates")
        for name, n in covariates.items()
    }


def read_variables(
    table: pd.DataFrame, outcome: Collection[str], asked: Mapping[str, str], decimal: str | None
) -> tuple[dict[str, np.ndarray], dict[str, str], list[str]]:
    """Every column but the outcome's, the column of each standard variable, and the doubts."""
    for name, column in asked.items():
        if column in outcome or name in _OUTCOME:
            raise InputError(
                f"{table.attrs['name']}, covariates: {column if column in outcome else name!r} is "
                "part of the outcome, so it cannot help to predict it. Remove it from covariates."
            )
    kinds = {column: standard_name(column) for column in table.columns if column not in outcome}
    variables, sources, doubts = dict[str, np.ndarray](), dict[str, str](), list[str]()
    for name in COVARIATES:
        columns = [asked[name]] if name in asked else [c for c in kinds if kinds[c] == name]
        for column in [c for c in columns if _is_coded_1_and_2(name, table[c])]:
            problem = f"{where(table, column)} is coded 1 and 2, and either could mean positive"
            if name in asked:
                raise InputError(f"{problem}. Write positive and negative, or 1 and 0.")
            doubts.append(f"{problem}, so it is not used. Write positive and negative, or 1 and 0.")
            columns.remove(column)
        read = {column: _standard(name, table[column]) for column in columns}
        usable = [c for c in columns if name in asked or _is_mostly_read(table[c], *read[c])]
        best = _best(name, table, {c: read[c][0] for c in usable})
        if (shown := best or next((c for c in columns if read[c][1]), None)) and read[shown][1]:
            problem = f"{where(table, shown)}: {some(read[shown][1])} cannot be read as {name}"
            if not best and name in asked:
                raise InputError(f"{problem}. In covariates, give the column another name.")
            result = "is taken as unknown" if best else "so the column is not used for it"
            doubts.append(f"{problem}, and {result}.")
        if best:
            variables[name], sources[name] = read[best][0], best
        if best and name == "size":
            sizes = pd.Series(variables[name], table.index, float)
            sizes, unit = in_one_unit(table[best], sizes, where(table, best))
            variables[name] = sizes.to_numpy()
            if unit:
                variables[UNIT] = pd.Series(unit, sizes.index).where(sizes.notna()).to_numpy()
    for name, column in asked.items():
        if name not in COVARIATES:
            variables[name] = _covariate(table, column, decimal)
    read_as = {*sources.values(), *(c for name, c in asked.items() if name == c in variables)}
    others = [column for column in kinds if column and column not in read_as]
    for column, values in _as_given(table, others, decimal).items():
        is_taken = column in variables or column in COVARIATES or column in _OUTCOME
        variables[f"{column} (as given)" if is_taken else column] = values
    return variables, sources, doubts


def _standard(name: str, cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    """A column as a standard variable, and the cells that cannot be read as one."""
    if name in ("batch", "patient"):
        return _levels(cells) if name == "batch" else _texts(cells), []
    if name == "age" and (unit := _unit_of_age(cells)) != "years":
        years = to_numbers(cells) / UNITS_A_YEAR[unit]
        cells = pd.Series(np.where(np.isnan(years), cells, years.astype(str)))
    meanings = {
        cell: None if SEVERAL in cell else COVARIATES[name].read(cell)
        for cell in _filled(cells)
        if not _NOT_ASSESSED.fullmatch(cell)
    }
    if name == "size" and names_category(str(cells.name)):
        meanings |= {c: None for c in meanings if is_number(c) and meanings[c] not in range(5)}
    values = cells.map({cell: value for cell, value in meanings.items() if value is not None})
    unread = sorted(cell for cell, value in meanings.items() if value is None)
    return values.to_numpy(), unread


def _is_coded_1_and_2(name: str, cells: pd.Series) -> bool:
    """Registries write 1 for positive and 2 for negative, and others the reverse."""
    if name not in ("er", "node") or _COUNTS_NODES.search(plain(str(cells.name))):
        return False
    codes = set(to_numbers(_filled(cells))) - {9, 99}  # for unknown
    return codes == {1, 2} or (name == "er" and codes == {2})


def _unit_of_age(cells: pd.Series) -> str:
    """The GDC gives the age at diagnosis in days, and does not say so."""
    ages = pd.Series(to_numbers(cells)).dropna()
    is_days = ages.median() > OLDEST and ages.max() > OLDEST * 12 and ages.max() - ages.min() > 200
    return unit_named(str(cells.name)) or ("days" if is_days else "years")


def _is_mostly_read(cells: pd.Series, values: np.ndarray, unread: list[str]) -> bool:
    """Whether the content bears out the name."""
    foreign = cells.isin(unread).sum()
    known = values[pd.notna(values)]
    is_group = standard_name(str(cells.name)) == "patient" and len(set(known)) < 3 < len(known) / 2
    return len(known) >= 2 * foreign and not is_group  # such as "case" and "control"


def _best(name: str, table: pd.DataFrame, columns: dict[str, np.ndarray]) -> str | None:
    """Of the well-filled columns the one named as the variable, or else the fullest."""
    known = {column: pd.notna(values).sum() for column, values in columns.items()}

    def rank(column: str) -> tuple[float, ...]:
        is_filled = known[column] >= 0.8 * max(known.values())
        is_clinical = re.search("clinical|^c[tn]|^cstage", plain(column))
        is_second_best = bool(is_clinical) or holds_uuids(table[column])
        is_converted = name == "age" and _unit_of_age(table[column]) != "years"
        # TCGA's patient_id is only the end of the barcode.
        length = len(table[column].iloc[0]) if name == "patient" else 0
        is_exact = plain(column) == name
        return is_filled, is_exact, -is_second_best, -is_converted, known[column], length

    return max((column for column in columns if known[column]), key=rank, default=None)


def _covariate(table: pd.DataFrame, column: str, decimal: str | None) -> np.ndarray:
    """Numbers or levels. A stray word among measurements must not make each a level."""
    cells = table[column]
    kinds = [is_number(cell) for cell in _filled(cells)]
    if not kinds:
        raise InputError(f"{table.attrs['name']}, covariates: the column {column!r} is empty.")
    if not all(kinds) and kinds.count(True) < max(10, 2 * kinds.count(False)):
        return _levels(cells)
    numbers = column_numbers(table, column, decimal)
    return np.where(np.isinf(numbers), np.nan, numbers)


def _as_given(table: pd.DataFrame, names: list[str], decimal: str | None) -> dict[str, np.ndarray]:
    """Each of these columns as numbers if it holds nothing else, or else as text."""
    cells, positions = table.to_numpy().T, table.columns.get_indexer(names)
    found = dict(zip(names, map(cells.__getitem__, positions), strict=True))
    numeric = {}
    for batch in batches([n for n in names if is_number(found[n][0]) is not False], len(table)):
        codes, distinct = pd.factorize(np.concatenate([found[name] for name in batch]))
        numbers, has_commas = to_numbers(distinct, decimal or "."), "," in "".join(distinct)
        for name, own in zip(batch, codes.reshape(len(batch), -1), strict=True):
            values = numbers[own]
            if has_commas and not decimal:
                values = to_numbers(found[name], decimal_mark(pd.unique(found[name]), None, ""))
            if not any(map(word, set(found[name][np.isnan(values)]))):
                numeric[name] = values
    return {name: numeric[name] if name in numeric else _texts(found[name]) for name in names}


def _filled(cells: pd.Series) -> list[str]:
    """The distinct cells that are not missing. Beside "+", "-" means negative."""
    distinct = pd.unique(cells)
    return [cell for cell in distinct if word(cell) or (cell == "-" and "+" in distinct)]


def _texts(cells: pd.Series) -> np.ndarray:
    codes, distinct = pd.factorize(np.asarray(cells))
    filled = set(_filled(distinct))
    return np.array([cell if cell in filled else np.nan for cell in distinct], object)[codes]


def _levels(cells: pd.Series) -> np.ndarray:
    """Spellings that differ only by case or spaces become the first of them."""
    first: dict[str, str] = {}
    levels = {c: first.setdefault(c.casefold().replace(" ", ""), c) for c in _filled(cells)}
    return cells.map(levels).to_numpy(object)
