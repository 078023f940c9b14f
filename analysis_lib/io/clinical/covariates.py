"""The standard clinical variables, under the names and in the spellings that they come in."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from ..cells import word
from ..column_names import plain
from ..numbers import to_numbers
from .names import bare

OLDEST = 125
_ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4}
_DUKES = {"a": 1, "b": 2, "c": 3, "d": 4}
_GRADES = {
    "well": 1, "low": 1, "moderate": 2, "intermediate": 2, "poor": 3, "high": 3, "undiff": 4,
}  # fmt: skip
_SEXES = {"female": ("f", "female", "woman"), "male": ("m", "male", "man")}
_POSITIVE = re.compile(r"(er|ln|node|p?n(?=\+))? ?(\+|p|pos|positi?ve|yes|y|true)")
_NEGATIVE = re.compile(r"(er|ln|node)? ?(-|n|neg|negative|no|none|false)")


@dataclass(frozen=True)
class Covariate:
    """``names`` matches a column's plain name; ``read`` gives None for what it cannot read."""

    names: str
    read: Callable[[str], float | str | None]


def _number(cell: str) -> float | None:
    value = to_numbers([re.sub(r"(?<=\d) ?(years?|yrs?|y|mm|cm)$", "", word(cell))])[0]
    return value if 0 <= value < math.inf else None


def _age(cell: str) -> float | None:
    years = _number(cell)
    return years if years is not None and years <= OLDEST else None


def _level(name: str) -> float | None:
    """2, II, IIb or 2 - moderate, as 2."""
    found = re.match(r"(iv|i{1,3}|[0-4])(\.0)?([a-c]\d?)?(?![\w.,/])", name)
    return float(_ROMAN.get(found[1], found[1])) if found else None


def _stage(cell: str) -> float | None:
    name = re.sub(r"^(ajcc |uicc |figo )?(p?stage|dukes'?)? ?", "", word(cell))
    return _DUKES[name[0]] if re.fullmatch(r"[a-d]\d?", name) else _level(name)


def _grade(cell: str) -> float | None:
    name = re.sub(r"^(who |sbr ?)?(grade|g)? ?", "", word(cell))
    return _level(name) or next((n for start, n in _GRADES.items() if name.startswith(start)), None)


def t_category(cell: str) -> float | None:
    """T2, ypT2b or 2b, as 2. A bare number could be a measurement."""
    found = re.match(r"y?[pc]?t ?([0-4])|([1-4])([a-d]|mic?)$", word(cell).replace("tis", "t0"))
    return float(found[1] or found[2]) if found else None


def _size(cell: str) -> float | None:
    return _number(cell) if (category := t_category(cell)) is None else category


def yes_or_no(cell: str) -> float | None:
    """1 or 0, from those digits or a word such as yes or negative."""
    name = cell.strip().lower().rstrip(".").removesuffix(".0")
    if name == "1" or _POSITIVE.fullmatch(name):
        return 1.0
    return 0.0 if name == "0" or _NEGATIVE.fullmatch(name) else None


def _status(cell: str) -> float | None:
    if (answer := yes_or_no(cell)) is not None:
        return answer
    category = re.match(r"y?[pc]?n([0-3])|([1-3])([a-c]|mic?)$", cell.lower())
    count = float(category[1] or category[2]) if category else _number(cell)
    return None if count is None else float(count > 0)


def _sex(cell: str) -> str | None:
    return next((sex for sex, names in _SEXES.items() if word(cell) in names), None)


_SYSTEM = r"(ajcc|uicc|figo)(\d{1,4}(th)?(edition)?)?"
_TUMOUR = (
    f"({_SYSTEM}|tnm|dukes|clin(ical)?|path(ologic(al)?)?|histo(logic(al)?)?|tumou?r|neoplasm)*"
)
_GRADING = r"(who(\d{4})?|nottingham|m?sbr|elston|ellis|scarff|bloom|richardson|modified)*"
_CATEGORY = "(stage|category|classification)"
_AT = "diag(nosis)?|dx|surgery|op|index|initialpathologicdiagnosis"
COVARIATES = {
    "age": Covariate(
        f"(patient|diagnosis)?age(at)?({_AT})?(in)?(years?|yrs?|y|months|days)?", _age
    ),
    "sex": Covariate("(patient)?(sex|gender)(atbirth)?", _sex),
    "stage": Covariate(
        f"{_TUMOUR}(disease|overall|y?p|c)?(stage|staging|dukes|{_SYSTEM})"
        "(group|pathologic(al)?|atdiagnosis|americanjoint.*)?",
        _stage,
    ),
    "grade": Covariate(f"{_TUMOUR}{_GRADING}{_TUMOUR}grad(e|ing){_GRADING}|nhg|sbr", _grade),
    "size": Covariate(
        f"{_TUMOUR}((size|diameter)(in)?(mm|cm)?|y?[pc]?t{_CATEGORY}|y?[pc]t|tnmt|"
        "(pathologic|clinical)[pc]?t)",
        _size,
    ),
    "er": Covariate("(breastcarcinoma)?(er|o?estrogenreceptor)(status)?(by)?(ihc)?", _status),
    "node": Covariate(
        "(positive)?((lymph)?nod(es?|al)|ln)(status|(examined)?positive)?|"
        f"{_TUMOUR}(y?[pc]?n{_CATEGORY}|y?[pc]n|tnmn|(nodes)?(pathologic|clinical)[pc]?n)",
        _status,
    ),
    "batch": Covariate("batch(id|number)?", str),
    "patient": Covariate(
        "(bcr|x)?(patient|subject|case|donor)(submitter)?(id|identifier|barcode)?|submitterid", str
    ),
}
_NOT_TNM = ("Pt", "Ct", "CT", "CN")  # a patient, a PCR cycle, a scan and a copy number
_NAMES = re.compile("|".join(f"(?P<{name}>{kind.names})" for name, kind in COVARIATES.items()))


def standard_name(name: str) -> str | None:
    """The standard variable that a column of this name may hold, if any."""
    found = _NAMES.fullmatch(plain(bare(name))[:100])
    return found.lastgroup if found and name.strip(" .#") not in _NOT_TNM else None
