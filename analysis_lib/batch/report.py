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

    def png(job: Job, name: str) -> str:
        return base64.b64encode((job.folder / "figures" / f"{name}.png").read_bytes()).decode()

    return render(
        "report.html",
        study=study,
        jobs=jobs,
        sections=sections(card),
        meanings=MEANINGS,
        tally=tally(card),
        record=record,
        png=png,
        markdown=MarkdownIt("commonmark").enable("table").render,
    )
