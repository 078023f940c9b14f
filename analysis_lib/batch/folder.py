"""A run's folder. Notebooks work in a hidden part of it, so that a failure spoils nothing."""

import json
import os
import platform
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from .._runtime.cache import NUMERIC_PACKAGES, library_digest
from .._runtime.ledger import Ledger
from .._runtime.lock import locked
from ..errors import InputError
from ..io.write import write_csv
from ..notebook.markup import quoted
from ..study.study import Study
from .job import FAILED, Job, discard, read_outcome
from .report import render_report, render_validation
from .scorecard import main_claims, scorecard, scorecard_page

REPORT, RECORD, WORK = "report.html", "run.json", ".work"
RUN, VALIDATE, SUMMARY = "run", "validate", "summary.csv"
_SHARED = (REPORT, RECORD, "notebooks", "figures", "tables", "patients")
_OURS = {
    RUN: (*_SHARED, "scorecard.md", "scorecard.csv", "sweep.csv", "sweep.png", "sweep.pdf"),
    VALIDATE: (*_SHARED, SUMMARY),
}
_CLAIM = f"{WORK}/README.txt"


@contextmanager
def claim(out: Path, command: str = RUN) -> Iterator[Path]:
    """Hold ``out`` for one run, and yield its hidden work folder."""
    ledger, work = Ledger(out), out / WORK
    taken = [name for name in _OURS[command] if os.path.lexists(out / name)]
    if taken and not (ledger.wrote(_CLAIM) or _record(out) or _holds_sweep(out, taken)):
        raise InputError(
            f"{out / taken[0]} exists and is not from a run. Choose another folder with --out."
        )
    if (record := _record(out)) and (other := record.get("command", RUN)) != command:
        raise InputError(f"{out} holds results of `compendium {other}`. Choose another --out.")
    busy = InputError(f"Another run is writing to {out}. Wait, or use another --out.")
    with locked(work / "compendium.lock", busy):
        ledger.write_text("compendium run resumes from the notebooks finished here.\n", _CLAIM)
        yield work


def holds_complete_run(out: Path) -> bool:
    """Whether ``out`` has the results of a run in which nothing failed."""
    return bool(_record(out).get("succeeded"))


def publish(out: Path, study: Study, jobs: Sequence[Job], score: str = "") -> None:
    """Copy the notebooks' files into ``out``, with the scorecard, the report and the record.

    The validation of a ``score``, which is its name, has a summary in place of the scorecard.
    """
    sources = {name: job.folder / name for job in jobs for name in _products(job)}
    if score:
        sources[SUMMARY] = sources[f"tables/{jobs[0].notebook.number}_{SUMMARY}"]
    ledger = Ledger(out)
    # A folder of version 0.1 has no ledger, but its work has checksums. A sweep's lies above it.
    for folder in _job_folders(out / WORK, *{job.folder.parent for job in jobs}):
        if outcome := read_outcome(folder):
            ledger.trust(outcome.files)
    _set_aside(ledger, keep=set(sources))
    for name, source in sources.items():
        with ledger.writing(name) as scratch:
            shutil.copyfile(source, scratch)
    record: dict[str, Any] = {
        "command": VALIDATE if score else RUN,
        **_describe(study, jobs),
        "files": sorted(sources),
    }
    if score:
        ledger.write_text(render_validation(score, jobs[0], record), REPORT)
    else:
        card = scorecard(jobs)
        record["quotes"]["main_claims"] = quoted(main_claims(card))
        with ledger.writing("scorecard.csv") as scratch:
            write_csv(card, scratch)
        ledger.write_text(scorecard_page(card, study), "scorecard.md")
        ledger.write_text(render_report(study, jobs, card, record), REPORT)
    ledger.write_text(json.dumps(record, indent=1), RECORD)


def prune(work: Path, jobs: Sequence[Job]) -> None:
    """Delete work that was done for other inputs."""
    for stale in _job_folders(work) - {job.folder for job in jobs}:
        discard(stale)


def _job_folders(*works: Path) -> set[Path]:
    return {
        path
        for work in works
        for path in work.glob("*")
        if re.fullmatch(r"\d\d-[0-9a-f]{16}", path.name) and not path.is_symlink()
    }


def _holds_sweep(out: Path, taken: Sequence[str]) -> bool:
    """Whether the files in the way are a sweep's, whose records are in its runs' folders."""
    runs = out.glob("[0-9][0-9][0-9]*")
    return all(name.startswith("sweep.") for name in taken) and any(map(_record, runs))


def _products(job: Job) -> list[str]:
    files = job.outcome.files if job.outcome else {}
    return [name for name in files if name != f"notebooks/{job.notebook.number}.json"]


def _set_aside(ledger: Ledger, keep: set[str]) -> None:
    """Move what only an earlier run made, so that it is neither lost nor taken for this run's."""
    out = ledger.root
    earlier = set(_record(out).get("files", ())) - keep
    earlier.add("tables/scorecard.csv")  # where version 0.1 put it
    old = earlier & {path.relative_to(out).as_posix() for path in out.glob("*/*")}
    for name in old:
        ledger.set_aside(name)
    if old:
        print(f"Moved {len(old)} files of an earlier run to {ledger.aside}.")


def _record(out: Path) -> dict[str, Any]:
    try:
        record = json.loads((out / RECORD).read_bytes())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) and "library_sha256" in record else {}


def _describe(study: Study, jobs: Sequence[Job]) -> dict[str, Any]:
    notebooks = {
        job.notebook.path.stem: {
            "status": job.outcome.status,
            "reason": job.outcome.reason,
            "seconds": job.outcome.seconds,
            "parameters": job.parameters,
        }
        for job in jobs
        if job.outcome
    }
    packages = (*NUMERIC_PACKAGES, "matplotlib", "papermill")
    return {
        "study": study.name,
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "succeeded": all(notebook["status"] != FAILED for notebook in notebooks.values()),
        "notebooks": notebooks,
        "library_sha256": library_digest(),
        "versions": {"python": platform.python_version()} | {p: version(p) for p in packages},
        "input_sha256": {name: sha for job in jobs for name, sha in job.inputs.items()},
        "quotes": {item["name"]: item["markdown"] for job in jobs for item in job.items("quote")},
    }
