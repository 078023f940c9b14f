"""A list of genes: typed freely, or one column of a table."""

import re
from collections import Counter
from itertools import chain, islice, zip_longest
from pathlib import Path

import pandas as pd

from ...errors import InputError
from ...genes import gene_evidence, known_share, match_genes
from ...genes.columns import (
    are_numbers,
    best_names,
    could_be_entrez,
    gene_columns,
    is_numeric,
    spread,
    untitled_entrez,
)
from ..cells import some
from ..column_names import identifies
from ..delimited import Delimited, cell_rows
from ..numbers import is_number
from ..table import make_table
from ..text import FilePath
from .members import genes_of_groups, open_lines

_COMMENT = re.compile(rb' #[^"\t\r\n]*(?=[\r\n]|\Z)')
_BETWEEN = re.compile("[,;]")
_WIDEST_TABLE = 2_000


def read_gene_list(source: FilePath) -> frozenset[int]:
    """The genes of a file that lists them one a line, with commas between, or in a table."""
    lines = without_comments(open_lines(Path(source), "gene list"))
    return genes_of_groups(lines.name, [listed_names(lines.name, list_rows(lines))])[0]


def without_comments(lines: Delimited) -> Delimited:
    """Without what follows a space and a hash."""
    return lines._replace(data=_COMMENT.sub(b"", lines.data))


def list_rows(lines: Delimited) -> list[list[str]]:
    """The cells of each line."""
    rows = list(cell_rows(lines, "gene list").values())
    # The spaces may be those of a title, of "TP53 (7157)" or of "A /// B".
    if lines.separator == " " and known_share(map(" ".join, rows[:200])) >= 0.5:
        rows = [[" ".join(row)] for row in rows]
    return rows


def listed_names(name: str, rows: list[list[str]]) -> list[str]:
    """The cells that may name the list's genes."""
    table = as_table(name, rows)
    return _typed(rows) if table is None else _tabled(table)


def _typed(rows: list[list[str]]) -> list[str]:
    """Every name, also where spaces divide them, but not the words of a remark."""
    if len(rows) > 1 and len(rows[0]) == 1 and _is_header(rows[0], rows[1:]):
        rows = rows[1:]
    names: list[str] = []
    for cell in set(chain.from_iterable(rows)):
        for part in [cell] if is_number(cell) else _BETWEEN.split(cell):
            words = part.split()
            is_several = len(words) > 1 and part.isupper() and "(" not in part
            names += words if is_several else [part.strip()]
    return [name for name in names if not identifies(name)]


def as_table(name: str, rows: list[list[str]]) -> pd.DataFrame | None:
    """The rows as a table, unless they hold nothing but genes."""
    wide = [row for row in rows if len(row) > 1]
    if len(wide) < 2 or len(wide) * 2 < len(rows) or max(map(len, wide)) > _WIDEST_TABLE:
        return None
    usual = Counter(map(len, wide)).most_common(1)[0][0]
    titled = (i for i, row in enumerate(rows[:10]) if len(row) > 1 and any(map(_is_title, row)))
    start = next(titled, next(i for i, row in enumerate(rows) if len(row) >= usual))
    first, below = rows[start], rows[start + 1 :]
    if _is_header(first, below):
        header = [""] * (usual == len(first) + 1) + first  # R writes no title for the row names
    elif _are_all_genes([cell for row in wide[:200] for cell in row if cell], usual):
        return None
    else:
        header, below = [], rows
    columns = list(islice(zip_longest(*below, fillvalue=""), max(len(header), usual)))
    titles = [*header, *[""] * len(columns)][: len(columns)]
    return make_table(name, titles, columns, range(len(below)))


def _is_header(row: list[str], below: list[list[str]]) -> bool:
    """Many words are also genes' aliases: up, rank, p. Among capitals, they are titles."""
    if any(map(_is_title, row)):
        return True
    has_capitals = any(cell.isupper() for other in below[:5] for cell in other)
    is_words = all(cell.isalpha() and not cell.isupper() for cell in row if cell)
    if is_words and has_capitals:
        return "symbol" not in set(match_genes(row)["how"])
    return len(row) > 1 and not any(map(is_numeric, row)) and gene_evidence(row) <= 0.1


def _is_title(cell: str) -> bool:
    return identifies(cell) == "gene"


def _are_all_genes(cells: list[str], width: int) -> bool:
    if all(map(str.isdecimal, cells)):
        return width > 3 and could_be_entrez(cells)
    return known_share("" if is_numeric(cell) else cell for cell in cells) > 0.75


def _tabled(table: pd.DataFrame) -> list[str]:
    """The names in the columns that are titled as genes, or else in all that hold genes."""
    columns = gene_columns(table)
    if any(map(_is_title, columns)):
        return list(best_names(table[columns]))
    if not columns:
        columns = untitled_entrez(table)
        if len(columns) != 1:
            raise InputError(
                f"{table.attrs['name']}: no column is clearly one of human genes; the first row "
                f"has {some(table.iloc[:1].to_numpy().ravel(), 6)}. Title the column of genes "
                "'gene', or keep only that."
            )
    is_symbols = not are_numbers(spread(table[columns[0]]))
    return [
        cell for cell in table[columns].to_numpy().ravel() if not (is_symbols and is_numeric(cell))
    ]
