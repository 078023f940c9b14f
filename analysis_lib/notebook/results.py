"""What a notebook shows, and keeps for the run's folder and report."""

import io
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure
from PIL import Image

from .._runtime.ledger import Ledger
from ..claims.claim import Finding
from ..errors import NotApplicable
from ..io.write import has_row_labels, write_csv
from ..plots.style import DPI, use_style
from .markup import escape, fill, html_table, quoted, rounded

MOST_COLUMNS = 14


class Results:
    """Show a notebook's text, figures and tables, and save them if ``output_dir`` is given."""

    def __init__(self, notebook: str, output_dir: str = "") -> None:
        self.notebook = notebook
        self._ledger = Ledger(Path(output_dir)) if output_dir else None
        self._items: dict[str, dict[str, Any]] = {}
        self.section = ""  # the heading over what is shown next, in a validation's report
        use_style()

    def say(self, template: str, /, **values: object) -> None:
        """Show Markdown with computed ``values``, which stay text, in its ``{fields}``."""
        text = fill(template, **values)
        display({"text/markdown": text, "text/plain": text}, raw=True)
        self._keep(text, kind="text", markdown=text)

    def figure(self, figure: Figure, name: str, caption: str) -> None:
        """Show a figure, and save it as PNG and PDF."""
        png = io.BytesIO()
        figure.savefig(png, format="png", dpi=DPI, pil_kwargs={"compress_level": 3})
        stem = f"{self.notebook}_{name}"
        if self._ledger:
            with self._ledger.writing(f"figures/{stem}.png") as scratch:
                scratch.write_bytes(png.getvalue())
            figure.set_layout_engine("none")  # laid out already, which is half the cost
            with self._ledger.writing(f"figures/{stem}.pdf") as scratch:
                figure.savefig(scratch, dpi=DPI, metadata={"CreationDate": None})
        plt.close(figure)
        display(
            {"image/png": _with_palette(png), "text/plain": caption},
            metadata={"image/png": {"width": round(figure.get_figwidth() * 100), "alt": caption}},
            raw=True,
        )
        _show_caption(caption)
        self._keep(f"figure {stem}", kind="figure", name=stem, caption=caption)

    def table(
        self, table: pd.DataFrame | pd.Series, name: str, caption: str, rows: int = 30
    ) -> None:
        """Show the first ``rows`` rows of a table, rounded, and save all of it as CSV."""
        stem = f"{self.notebook}_{name}"
        caption, html = self._shown(pd.DataFrame(table), f"tables/{stem}.csv", caption, rows)
        self._keep(f"table {stem}", kind="table", name=stem, caption=caption, html=html)

    def patients(
        self, table: pd.DataFrame | pd.Series, name: str, caption: str, rows: int = 5
    ) -> None:
        """As ``table``, for one with a row for each patient: it stays out of the report."""
        stem = f"{self.notebook}_{name}"
        self._shown(pd.DataFrame(table), f"patients/{stem}.csv", caption, rows)
        self._keep(f"patients {stem}", kind="patients", name=stem, caption=caption)

    def _shown(self, table: pd.DataFrame, file: str, caption: str, rows: int) -> tuple[str, str]:
        if self._ledger:
            with self._ledger.writing(file) as scratch:
                write_csv(table, scratch)
        if len(table) > rows:
            caption += f" The first {rows} of {len(table):,} rows."
        if table.shape[1] > MOST_COLUMNS:
            caption += f" The first {MOST_COLUMNS} of {table.shape[1]:,} columns."
        _show_caption(caption)
        return caption, _show_table(table.iloc[:rows, :MOST_COLUMNS])

    def file(self, text: str, filename: str, caption: str) -> None:
        """Save another product, such as a GMT file or a model, beside the tables."""
        name = f"{self.notebook}_{filename}"
        if self._ledger:
            self._ledger.write_text(text, f"tables/{name}")
        _show_caption(f"{caption} A run saves it as tables/{name}.")
        self._keep(f"file {name}", kind="file", name=name, caption=caption)

    def headline(self, **values: float) -> None:
        """Record the figures by which a sweep compares its runs."""
        for measure, value in values.items():
            self._keep(f"headline {measure}", kind="headline", measure=measure, value=float(value))

    def quote(self, **values: str | pd.DataFrame) -> None:
        """Record text or tables, by name, for the docs to quote."""
        for name, value in values.items():
            self._keep(f"quote {name}", kind="quote", name=name, markdown=quoted(value))

    def claims(self, findings: Iterable[Finding]) -> None:
        """Show what was found beside what the paper reported, and enter it in the scorecard."""
        findings = list(findings)
        rows = [finding.row() for finding in findings]
        table = pd.DataFrame(rows, columns=["claim", "reported", "ours", "verdict", "rule"])
        _show_table(table.rename(columns={"reported": "paper"}))
        for finding, row in zip(findings, rows, strict=True):
            key, effect = finding.claim.key, format(finding.effect, finding.claim.spec)
            self._keep(f"finding {key}", kind="finding", finding=row)
            self.quote(**{key: effect, f"{key}_verdict": finding.verdict})

    @contextmanager
    def optional(self) -> Iterator[None]:
        """Let the notebook go on, saying why, if the study lacks what this block needs."""
        try:
            yield
        except NotApplicable as need:
            self.say("**Not possible on this study.** {need}", need=str(need))

    def _keep(self, key: str, /, **item: Any) -> None:
        self._items[key] = item | {"section": self.section}
        if self._ledger:
            manifest = json.dumps(list(self._items.values()), indent=1)
            self._ledger.write_text(manifest, f"notebooks/{self.notebook}.json")


def _show_caption(caption: str) -> None:
    display({"text/markdown": f"*{escape(caption.strip())}*", "text/plain": caption}, raw=True)


def _show_table(table: pd.DataFrame) -> str:
    html = html_table(table)
    text = rounded(table).to_csv(index=has_row_labels(table))
    display({"text/html": html, "text/plain": text}, raw=True)
    return html


def _with_palette(png: io.BytesIO) -> bytes:
    """A 256-colour copy: a quarter of the size, so that notebooks still render on GitHub."""
    small = io.BytesIO()
    Image.open(png).convert("RGB").quantize(256, Image.Quantize.FASTOCTREE).save(small, "png")
    return small.getvalue()
