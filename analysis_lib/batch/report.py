"""A run's report: one HTML file that needs no network and no other file."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from markdown_it import MarkdownIt

from ..study.study import Study
from .job import Job
from .pages import render
from .scorecard import MEANINGS, sections, tally


def render_report(
    study: Study, jobs: Sequence[Job], card: pd.DataFrame, record: Mapping[str, Any]
) -> str:
    """The scorecard, then what each notebook showed, then the record of the run."""
    return render(
        "report.html",
        study=study,
        jobs=jobs,
        sections=sections(card),
        meanings=MEANINGS,
        tally=tally(card),
        record=record,
        **_SHOWING,
    )


def render_validation(title: str, job: Job, record: Mapping[str, Any]) -> str:
    """What notebook 12 showed, by section, with the answer first."""
    parts: dict[str, list[dict[str, Any]]] = {}
    for item in job.items():
        parts.setdefault(item["section"], []).append(item)
    opening = sorted(parts.pop(""), key=lambda item: item["kind"] != "text")
    return render(
        "validation.html",
        title=title,
        job=job,
        opening=opening,
        parts=parts,
        record=record,
        **_SHOWING,
    )


def _png(job: Job, name: str) -> str:
    return base64.b64encode((job.folder / "figures" / f"{name}.png").read_bytes()).decode()


_SHOWING = {"png": _png, "markdown": MarkdownIt("commonmark").enable("table").render}
