"""Values as Markdown and HTML, with users' text kept as text."""

import re
import string
from collections.abc import Container

import pandas as pd

from ..io.write import has_row_labels

_MARKUP = re.compile(r"[\\`*\[\]|$~&#{}!]|<(?! )|^>|(?<![^\W_])_|_(?![^\W_])")


def escape(text: str) -> str:
    """Text that neither Markdown, HTML nor MathJax will interpret."""
    # MathJax reads the rendered page, where only a span stops a pair of dollars.
    return _MARKUP.sub(
        lambda sign: "<span>&#36;</span>" if sign[0] == "$" else f"&#{ord(sign[0])};",
        " ".join(text.splitlines()),
    )


class _Escaping(string.Formatter):
    def format_field(self, value: object, format_spec: str) -> str:
        return escape(format(value, format_spec))


def fill(template: str, **values: object) -> str:
    """Format a Markdown template. The template may hold markup; the values stay text."""
    return _Escaping().format(template, **values)


def number(value: float | None) -> str:
    """A number rounded for reading."""
    if value is None or pd.isna(value):
        return "–"
    if abs(value) >= 1000 or float(value).is_integer():
        return f"{value:,.0f}"
    return f"{value:.1e}" if abs(value) < 0.001 else f"{value:.3g}"


def rounded(table: pd.DataFrame) -> pd.DataFrame:
    """The table with every cell as the text that a reader should see."""
    return table.astype(object).map(
        lambda cell: number(cell) if isinstance(cell, float) or cell is None else str(cell)
    )


def html_table(table: pd.DataFrame) -> str:
    """A rounded, escaped table."""
    with pd.option_context("display.max_colwidth", None):
        return rounded(table).to_html(
            index=has_row_labels(table), border=0, classes="tex2jax_ignore mathjax_ignore"
        )


def markdown_table(table: pd.DataFrame, bold: Container[str] = ()) -> str:
    """A rounded, escaped table in Markdown. A cell whose text is one of ``bold`` stands out."""
    table = rounded(table.reset_index() if has_row_labels(table) else table)
    header = [escape(name[:1].upper() + name[1:]) for name in map(str, table.columns)]
    body = [
        [f"**{cell}**" if cell in bold else escape(cell) for cell in row]
        for row in table.itertuples(index=False)
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *body])


def quoted(value: str | pd.DataFrame) -> str:
    """Text or a table as Markdown, to stand between two comments of a page."""
    return f"\n\n{markdown_table(value)}\n\n" if isinstance(value, pd.DataFrame) else escape(value)
