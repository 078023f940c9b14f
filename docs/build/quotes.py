"""Figures in the README and the docs, which a run writes.

A page has ``<!--atlas:name-->`` and ``<!--end-->`` around what ``Results.quote`` kept under that
name in a run of that study. Each claim's effect is there under its key, and its verdict under the
key and ``_verdict``. Markdown takes a line that starts with a comment for HTML, so only a table's
marker may start one.
"""

import json
import re
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
_QUOTE = re.compile(r"(<!--(\w+):([\w.-]+)-->).*?(<!--end-->)", re.DOTALL)


def pages() -> list[Path]:
    """The pages that may quote a run."""
    return [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def requoted(text: str, runs: Mapping[str, Path]) -> str:
    """A page with each quote as the run of its study has it."""
    records = {study: json.loads((out / "run.json").read_bytes()) for study, out in runs.items()}
    quotes = {study: record["quotes"] for study, record in records.items()}

    def fresh(found: re.Match[str]) -> str:
        opening, study, name, closing = found.groups()
        return f"{opening}{quotes[study][name]}{closing}"

    return _QUOTE.sub(fresh, text)
