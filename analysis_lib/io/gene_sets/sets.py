"""Gene sets: a line for each (GMT), a column for each (GMX), or a table of sets and genes."""

import re
from collections.abc import Iterable, Mapping
from itertools import zip_longest
from pathlib import Path

from ...errors import InputError
from ...gene_sets import GeneSets
from ...genes import gene_evidence, known_share
from ...genes.columns import are_numbers, could_be_entrez, is_numeric
from ..cells import some, word
from ..column_names import identifies, plain
from ..delimited import cell_rows
from ..text import FilePath
from .members import genes_of_groups, open_lines

_SET_TITLE = re.compile(
    "(gs|(gene)?set|term|pathway|module|signature|cluster|standard)(name)?|name"
)
_ENOUGH = 200  # cells by which to judge a row or a column


def read_gene_sets(source: FilePath) -> GeneSets:
    """The sets of a GMT or GMX file, under any suffix, with or without their descriptions.

    Sets with the same name make one. Unknown genes are left out, and so are sets without any.
    """
    path = Path(source)
    members: dict[str, list[str]] = {}
    rows = cell_rows(open_lines(path, "gene-set file"), "gene-set file")
    for name, *cells in set_lines(path, list(rows.values())):
        if name and cells:
            members.setdefault(name, []).extend(cells)
    if not members:
        raise InputError(
            f"{path.name} holds no gene sets. In a GMT file each line has a name, a description "
            "and then the genes, separated by tabs."
        )
    sets = zip(members, genes_of_groups(path.name, list(members.values())), strict=True)
    return GeneSets({name: genes for name, genes in sets if genes})


def format_gmt(sets: Mapping[str, Iterable[int]]) -> str:
    """The text of a GMT file: each set's name, its origins, and its Entrez ids in order."""
    sets = GeneSets(sets)
    rows = (
        [name, ", ".join(sets.origins[name]) or "na", *map(str, sorted(genes))]
        for name, genes in sets.items()
    )
    return "".join("\t".join(" ".join(cell.split()) for cell in row) + "\n" for row in rows)


def set_lines(path: Path, rows: list[list[str]]) -> list[list[str]]:
    """Lines of a set's name and its members, whatever the file's layout."""
    titles = next((i for i, row in enumerate(rows) if len(row) > 1), 0)
    rows = _without_numbering(rows[titles:])
    if not rows:
        return []
    if len(rows[0]) > 1 and _is_header(rows[0]):
        return _listed(path, rows[0], rows[1:])
    if _are_in_columns(path, rows):
        rows = _transposed(rows)
    rows = [row for row in rows if len(row) > 1]
    return [[row[0], *row[2:]] for row in rows] if _has_descriptions(rows) else rows


def _without_numbering(rows: list[list[str]]) -> list[list[str]]:
    """R and pandas number the rows or the columns, from an empty corner."""
    if not rows or rows[0][0]:
        return rows
    if all(re.fullmatch(r"[VX]?\d+", cell) for cell in rows[0][1:]):
        return rows[1:]
    return [row[1:] for row in rows if row[1:]] if all(r[0].isdecimal() for r in rows[1:]) else rows


def _is_header(row: list[str]) -> bool:
    """Whether a column is titled as the genes', in a row that lists none."""
    return any(identifies(cell) == "gene" for cell in row[:30]) and gene_evidence(row[1:30]) < 0.2


def _listed(path: Path, header: list[str], rows: list[list[str]]) -> list[list[str]]:
    """From a table with a column of sets and one of genes, which may run on past the header."""
    genes = [i for i, title in enumerate(header) if identifies(title) == "gene"]
    others = [i for i, title in enumerate(header) if title and i not in genes]
    sets = [i for i in others if _SET_TITLE.fullmatch(plain(header[i]))] or others
    if not sets or (sets is others and len(sets) > 1):
        raise InputError(
            f"{path.name}: which of the columns {some(header, 8)} names the sets? Title it 'set'."
        )
    filled = (row for row in rows if len(row) > max(sets[0], genes[0]))
    return [[row[sets[0]], row[genes[0]], *row[len(header) :]] for row in filled]


def _are_in_columns(path: Path, rows: list[list[str]]) -> bool:
    """Names and descriptions are no genes: they are either the first two rows or columns."""
    if max(map(len, rows)) > len(rows[0]):
        return False
    if len(rows[0]) > 2 and not any(word(row[1]) for row in rows if row[1:]):
        return False  # descriptions that are all empty, or "na"
    inner = [cell for row in rows[1:_ENOUGH] for cell in row[1:20] if cell]

    def evidence(cells: list[str]) -> float:
        cells = list(filter(word, cells))
        if are_numbers(inner):
            return 2 * gene_evidence(cells)
        return gene_evidence("" if is_numeric(cell) else cell for cell in cells)

    top, left = ([row[:_ENOUGH] for row in rows[:2]], [row[:2] for row in rows[:_ENOUGH]])
    lead = evidence([row[0] for row in left[1:]]) - evidence(top[0][1:])
    if len(rows) > 2 and len(rows[0]) > 2:
        lead += evidence([row[1] for row in left[2:] if row[1:]]) - evidence(top[1][2:])
    suffixes = {suffix.lower() for suffix in path.suffixes}
    if abs(lead) > 0.4 or len(rows) == 1:
        return lead > 0
    if suffixes & {".gmt", ".gmx"} or evidence(top[0]) < 0.4:
        return ".gmx" in suffixes
    raise InputError(
        f"{path.name}: the sets could be its lines ({some((row[0] for row in left), 3)}) or its "
        f"columns ({some(top[0], 3)}). End the file's name in .gmt for lines, or .gmx for columns."
    )


def _transposed(rows: list[list[str]]) -> list[list[str]]:
    """Each column, with its second cell even if that is an empty description."""
    columns = [list(cells) for cells in zip_longest(*rows[:2], fillvalue="")]
    for row in rows[2:]:
        for column, cell in zip(columns, row, strict=False):
            if cell:
                column.append(cell)
    return columns


def _has_descriptions(rows: list[list[str]]) -> bool:
    """Whether the cell after the name is something else than the first member."""
    rows = rows[:: len(rows) // _ENOUGH + 1]
    seconds = [row[1] for row in rows]
    members = [cell for row in rows for cell in row[2:6] if word(cell)]
    if not members:
        return False
    # A description may be a collection (C2), the gene that a set is named after, or its size.
    is_collection = len(set(seconds)) <= min(len(rows) / 5, 10)
    is_echo = sum(row[1] in (*re.split(r"[\s_]", row[0]), str(len(row) - 2)) for row in rows)
    if is_collection or is_echo * 2 > len(rows):
        return True
    if are_numbers(seconds):
        # Ids are often in order, so that the first ones are small.
        is_first = all(len(row[1]) <= len(row[2]) and row[1].isdecimal() for row in rows if row[2:])
        is_known = is_first and known_share(seconds) > 0.95
        return not (are_numbers(members) and (is_known or could_be_entrez(seconds)))
    return gene_evidence(seconds) <= 0.3 * gene_evidence(members)
