"""A signature's file: a gene list, up and down sets, or a table of genes and weights."""

import re
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from ...errors import InputError
from ...genes import known_share
from ...genes.columns import are_numbers, best_names, gene_columns, spread, untitled_entrez
from ..cells import SUMMARIES, some, word, words
from ..column_names import identifies, is_annotation, plain
from ..delimited import Delimited
from ..numbers import is_number
from ..table import column_numbers, place, read_table, where
from ..text import FilePath
from .lists import as_table, list_rows, listed_names, without_comments
from .members import genes_of_groups, open_lines
from .sets import set_lines

Weights = list[tuple[str, float]]

_SIGNS = {
    **dict.fromkeys(["up", "upregulated", "overexpressed", "increased", "poor", "risk"], 1),
    **dict.fromkeys(["down", "dn", "downregulated", "underexpressed", "decreased"], -1),
    **dict.fromkeys(["good", "protective"], -1),
}
# Elsewhere than in a column of directions, these may be anything, such as a receptor's status.
_MARKS = {
    **dict.fromkeys(["+", "↑", "1", "+1", "pos", "positive", "high"], 1),
    **dict.fromkeys(["-", "−", "–", "↓", "-1", "neg", "negative", "low"], -1),
}
_MAY_BE_DIRECTION = re.compile(r"column\d+|.*(level|expression|change|effect|association|corr).*")
_PROSE = re.compile("[a-z]{2} [a-z]{2}")
_HASHED_HEADING = re.compile(rb"(?im)^#+ *(?=(up|down)\W?(regulated)?( genes)?\W*$)")
_DIRECTION = re.compile("direction.*|sign|regulation|updown")
_TITLE = "(gene|cox|lasso|regression|risk|(uni|multi)varia(te|ble)|adjusted)*({})s?(95)?(ci)?"
_RATIOS = "hr|hazardratio|expcoef|expb(eta)?|or|oddsratio|fc|foldchange"
_RATIO = re.compile(_TITLE.format(_RATIOS))
# Of several such columns, the first kind is used.
_WEIGHTS = (
    re.compile(_TITLE.format("weight|coef+(icient)?|beta|β|estimate|loading")),
    re.compile(_TITLE.format(f"(log|ln)(2|10)?({_RATIOS})")),
    _RATIO,
)
_NO_WEIGHT = re.compile(
    r"(adj)?[pq](val(ue)?|adj|z)?|prz|se(coef)?|std?err(or)?|rank|order|n|.*(lower|upper|95).*|ci.*"
)


def read_weights(source: FilePath) -> dict[str, float]:
    """The weight of each name in the file, be it a known gene's or not. Repeats are averaged."""
    path = Path(source)
    lines = open_lines(path, "gene list")
    lines = without_comments(lines._replace(data=_HASHED_HEADING.sub(b"", lines.data)))
    rows = list_rows(lines)
    if ".gmt" in path.name.lower() or _are_sets(rows):
        found = _sets(path, rows)
    else:
        found = _columns(lines, rows) or (_table(lines) if _is_table(rows) else _list(lines, rows))
    weights = pd.DataFrame(sorted(found), columns=["name", "weight"]).groupby("name")["weight"]
    named = {str(name): weight for name, weight in weights.mean().items() if word(str(name))}
    genes_of_groups(lines.name, [named])  # refuses a file of mostly other things
    return named


def _sign(cell: str) -> int:
    """1 or -1 if the cell ends, or else starts, with a word for up or for down. Otherwise 0."""
    parts = () if re.fullmatch(r"[A-Za-z]+\d\w*(?<!_UP)(?<!_DN)", cell) else words(cell)
    return next((_SIGNS[part] for part in (*parts[-1:], *parts[:1]) if part in _SIGNS), 0)


def _are_sets(rows: list[list[str]]) -> bool:
    names = [row[0] for row in rows if len(row) > 1][:3]
    is_gmt = any(name.upper().endswith(("_UP", "_DN", "_DOWN")) for name in names)
    return is_gmt and not any(_sign(cell) for cell in rows[0][1:2] if " " not in cell)


def _sets(path: Path, rows: list[list[str]]) -> Weights:
    sets = set_lines(path, rows)
    signs = [_sign(name) for name, *_ in sets]
    if len(sets) > 1 and sorted(signs) != [-1, 1]:
        raise InputError(
            f"{path.name} has the sets {some(name for name, *_ in sets)}. A signature is one set, "
            "or two whose names end in _UP and _DN."
        )
    return [(gene, sign or 1) for sign, row in zip(signs, sets, strict=True) for gene in row[1:]]


def _columns(lines: Delimited, rows: list[list[str]]) -> Weights:
    """The genes of two columns that are headed up and down, if there are such."""
    for start, header in enumerate(rows[:10], 1):
        signs = {column: sign for column, title in enumerate(header) if (sign := _sign(title))}
        below = rows[start:]
        if sorted(signs.values()) == [-1, 1] and not any(map(_sign, chain(*below[:1]))):
            if lines.separator == " " and any(len(row) < len(header) for row in below):
                raise InputError(
                    f"{lines.name}: spaces do not show which of the two columns is the longer. "
                    "Divide them with commas or tabs."
                )
            return [(row[i], sign) for row in below for i, sign in signs.items() if row[i:]]
    return []


def _is_table(rows: list[list[str]]) -> bool:
    """Whether the rows say more than names. "Up" is also an alias of a gene."""
    wide = [row for row in rows[:20] if len(row) > 1]
    if sorted(_sign(row[0].partition(":")[0]) for row in wide) in ([-1, 1], [-1]):
        return False  # a line for each direction
    has_directions = sum(any(map(_sign, row)) for row in wide) > 1
    has_titles = any(sum(map(_is_familiar, row)) * 2 > len(row) > 1 for row in rows[:1])
    return has_directions or has_titles or as_table("", rows) is not None


def _list(lines: Delimited, rows: list[list[str]]) -> Weights:
    """Genes that count as up, unless they stand below or behind a heading that says down."""
    parts: dict[int, list[list[str]]] = {1: [], -1: []}
    # A lone "Good prognosis genes" is a title, and no heading.
    has_both = {_sign(row[0].partition(":")[0]) for row in rows} >= {1, -1}
    sign = 1
    for first, *others in rows:
        heading, _, behind = first.partition(":")
        if _sign(heading) and (has_both or plain(heading) in _SIGNS):
            sign, first = _sign(heading), behind.strip()
        if cells := [cell for cell in (first, *others) if cell]:
            parts[sign].append(cells)
    found = [(name, sign) for sign, part in parts.items() for name in listed_names("", part)]
    if numbers := [name for name, _ in found if is_number(name) and re.search(r"^-|^\d[.,]", name)]:
        raise InputError(
            f"{lines.name}: whose weight is {numbers[0]!r}? Give each gene a line of its own, "
            "below the titles 'gene' and 'weight'."
        )
    return [(name, sign) for name, sign in found if not _PROSE.search(name)]


def _is_familiar(title: str) -> bool:
    patterns = (*_WEIGHTS, _DIRECTION)
    return bool(plain(title) and identifies(title)) or any(
        kind.fullmatch(plain(title)) for kind in patterns
    )


def _table(lines: Delimited) -> Weights:
    table = read_table(lines, "gene list", _is_familiar, header_optional=True)
    last = table.iloc[:3, -1].tolist()
    if list(map(is_number, last)) == [False, True] and known_share(last[:1]):
        raise InputError(f"{lines.name} has its genes side by side. Give each a line of its own.")
    direction = next((title for title in table if _is_direction(table[title])), None)
    undirected = table[[title for title in table if title != direction]]
    genes = gene_columns(undirected) or untitled_entrez(undirected)[:1]
    if not genes:
        raise InputError(f"{lines.name}: no column is clearly one of human genes. Title it 'gene'.")
    names = best_names(table[genes])
    is_gene = ~pd.Index(names).str.lower().isin(["", "(intercept)", "intercept", *SUMMARIES])
    table = table[is_gene]
    signs = None if direction is None else _directions(table, direction)
    weights = _weights(undirected[is_gene].drop(columns=genes), is_signed=signs is not None)
    if signs is not None and (weights >= 0).all():
        weights = weights * signs
    elif signs is not None and (wrong := np.flatnonzero(weights * signs < 0)).size:
        raise InputError(
            f"{place(table, wrong[0], str(direction))} contradicts the sign of the gene's weight. "
            "Keep only the column that says how the gene goes with a poor outcome."
        )
    return list(zip(names[is_gene], weights, strict=True))


def _is_direction(column: pd.Series) -> bool:
    title, cells = plain(str(column.name)), set(column) - {""}
    is_plain = title != "strand" and not cells.isdisjoint("+↑")
    marks = {_MARKS.get(cell.lower()) for cell in cells if not is_number(cell)}
    are_marks = marks == {1, -1} and bool(is_plain or _MAY_BE_DIRECTION.fullmatch(title))
    are_words = sum(abs(_sign(cell)) for cell in column[:200]) * 2 > len(column[:200])
    return bool(_DIRECTION.fullmatch(title)) or are_marks or are_words


def _directions(table: pd.DataFrame, title: str) -> np.ndarray:
    signs = np.array([_MARKS.get(cell.lower()) or _sign(cell) for cell in table[title]])
    for row in np.flatnonzero(signs == 0)[:1]:
        raise InputError(f"{place(table, row, title)}: write 'up' or 'down', for a poor outcome.")
    return signs


def _weights(table: pd.DataFrame, is_signed: bool) -> np.ndarray:
    """The numbers of the column of weights, with ratios as their logarithms, or else ones."""
    titled = ([t for t in table if kind.fullmatch(plain(t))] for kind in _WEIGHTS)
    known = next(filter(None, titled), [])
    titles = known or [t for t in table if _could_be_weights(table[t], is_signed)]
    if not titles:
        return np.ones(len(table))
    if len(titles) > 1:
        raise InputError(
            f"{table.attrs['name']}: the weights could be any of {some(titles)}. Title one column "
            "'weight', and no other like it."
        )
    (title,) = titles
    cells = table[title].str.replace(r"(?<=\d) *[(\[].*", "", regex=True)  # without an interval
    values, is_ratio = (
        column_numbers(table, title, None, cells.to_numpy()),
        _RATIO.fullmatch(plain(title)),
    )
    for row in np.flatnonzero(~np.isfinite(values) | (bool(is_ratio) & (values <= 0)))[:1]:
        needed = "a ratio above 0; title logarithms 'weight'" if is_ratio else "a weight"
        raise InputError(f"{place(table, row, title)}: each gene needs {needed}.")
    if not known and values.min() >= 0 and set(values) != {1}:
        raise InputError(
            f"{where(table, title)}: none of its numbers is negative, so they could be weights, "
            "hazard ratios or p-values. Title the column 'weight', 'HR' or 'p'."
        )
    return np.log(values) if is_ratio else values


def _could_be_weights(column: pd.Series, is_signed: bool) -> bool:
    """Beside a column of directions, only numbers without a title could be."""
    title, cells = str(column.name), spread(column)
    is_other = _NO_WEIGHT.fullmatch(plain(title)) or is_annotation(title) or identifies(title)
    is_count = column.tolist() in ([str(first + n) for n in range(len(column))] for first in (0, 1))
    is_untitled = not title or title.startswith("column ")
    return are_numbers(cells) and not is_count and (is_untitled or not (is_other or is_signed))
