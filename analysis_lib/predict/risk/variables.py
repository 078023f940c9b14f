"""A model's clinical variables in a user's table, which must be coded as the model learnt them."""

from functools import reduce

import pandas as pd

from ...errors import InputError
from ...evaluate.clinical import STANDARD
from ...io.cells import some, word
from ...io.clinical.covariates import yes_or_no
from ...io.clinical.sizes import CATEGORY, UNIT
from ...io.column_names import plain

YES_OR_NO = ("suboptimal_debulking", "usual_histology", "oligodendroglial")  # of shipped models
_BOUNDED = ("stage", "grade", "er", "node")
_TIMES_APART = 4  # well under the 10 between mm and cm, and the 12 between months and years


def as_learnt(clinical: pd.DataFrame, weights: pd.Series) -> tuple[pd.DataFrame, dict[str, str]]:
    """The columns of the variables that have ``weights``, and why any other is not among them."""
    columns, unused = clinical.filter([UNIT]), {}
    titles = clinical.columns.astype(str).map(plain)
    for name in weights.index.unique("variable"):
        # A column such as "ER" that is still so named is one that the reader turned down.
        is_it = clinical.columns == name if name in STANDARD else titles == plain(name)
        if not is_it.any():
            unused[name] = "no column was read as it"
            continue
        # Each file may spell the name in its own way.
        spellings = (cells for _, cells in clinical.loc[:, is_it].items())
        cells = reduce(lambda a, b: a.where(a.notna(), b), (c.astype(object) for c in spellings))
        levels = weights[name].index
        answers = cells.map(lambda cell: yes_or_no(str(cell)), "ignore").astype(float)
        if "" not in levels:
            meaning = {yes_or_no(level): level for level in levels}
            columns[name] = answers.map(meaning) if set(meaning) == {0, 1} else cells
            continue
        numbers = pd.to_numeric(cells, errors="coerce").astype(float).fillna(answers)
        unread = cells[(answers if name in YES_OR_NO else numbers).isna()].dropna()
        unread = [cell for cell in unread.unique() if word(str(cell))]
        if unread and name not in STANDARD:
            expected = "yes or no, or 1 or 0" if name in YES_OR_NO else "numbers"
            unused[name] = f"it takes {expected}, and not {some(unread)}"
        else:
            columns[name] = numbers
    return columns, unused


def why_unused(name: str, own: pd.DataFrame, typical: pd.DataFrame) -> str:
    """Why a variable that the table has adds nothing to the risk."""
    if not own[name].count():
        return "it is known for none of the patients"
    if typical[name].count() < len(typical) / 2:
        return "it is known for under half of the reference"
    if typical[name].nunique() == 1:
        return "it does not vary in the reference"
    return "the reference has too few of the levels that the model knows"


def size_kinds(rows: pd.DataFrame) -> set[str]:
    """Whether the sizes are "T categories", "measurements" or both, as far as that shows."""
    units = _units(rows)
    kinds = {"T categories" if unit == CATEGORY else "measurements" for unit in units.dropna()}
    bare = rows["size"][units.index[units.isna()]]
    if not bare.isin(range(5)).all():
        return kinds | {"measurements"}
    return kinds | {"T categories"} if len(bare) >= 10 else kinds


def check_scales(own: pd.DataFrame, typical: pd.DataFrame) -> None:
    """Refuse a variable on which the patients and the reference are plainly on different scales."""
    for name in own.select_dtypes("number").columns.difference([*_BOUNDED, UNIT]):
        ours, theirs = own[name].dropna(), typical[name].dropna()
        if ours.empty or theirs.empty:
            continue
        if name == "size":
            kinds = size_kinds(own), size_kinds(typical)
            if len(kinds[0] | kinds[1]) > 1:
                said = [" and ".join(sorted(kind)) or "whole numbers" for kind in kinds]
                raise InputError(
                    f"The patients' sizes are {said[0]}, and the reference's are {said[1]}. One "
                    "cannot be compared with the other: give one kind for all."
                )
            units = pd.concat([_units(own), _units(typical)])
            if units.notna().all() and units.nunique() == 1:
                continue
            if own.index.equals(typical.index) and _units(own).count():  # of several files
                ours, theirs = ours[_units(own).isna()], ours[_units(own).notna()]
        # One or two patients can be extreme, and most so in a variable of unknown shape.
        if _are_apart(ours, theirs, 1 if len(ours) > 2 or name == "size" else _TIMES_APART):
            raise InputError(
                f"The patients' {name} is typically {ours.median():g}, against {theirs.median():g} "
                "in the reference, so they are on different scales. Give both in one unit"
                + (", and state it, as in 'Size (mm)'." if name == "size" else ".")
            )


def _units(rows: pd.DataFrame) -> pd.Series:
    return rows.reindex(columns=[UNIT])[UNIT][rows["size"].notna()]


def _are_apart(ours: pd.Series, theirs: pd.Series, margin: float) -> bool:
    tail = 0.025 if len(ours) > 2 else 0
    low, middle, high = theirs.abs().quantile([tail, 0.5, 1 - tail])
    typical = ours.abs().median()
    is_below = theirs.min() > 0 and typical < min(low / margin, middle / _TIMES_APART)
    return bool(is_below or 0 < middle * _TIMES_APART < typical > high * margin)
