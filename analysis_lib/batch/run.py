"""``compendium run``: execute notebooks side by side, then publish one folder."""

import re
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from tqdm import tqdm

from .._runtime.parallel import cores
from ..errors import InputError
from ..study.from_file import load_study
from ..study.study import Study
from . import catalogue, folder
from .job import FAILED, Job, discard

# Each kernel holds its own copy of the data; beyond this, further cores serve its threads.
MOST_KERNELS = 4


@dataclass(frozen=True)
class Run:
    """The notebooks of a run that have an outcome."""

    jobs: Sequence[Job]

    @property
    def failures(self) -> list[str]:
        """One line for each notebook that failed."""
        return [
            f"{job.notebook.path.stem}: {job.outcome.reason}"
            for job in self.jobs
            if job.outcome and job.outcome.status == FAILED
        ]

    @property
    def succeeded(self) -> bool:
        """Whether no notebook failed."""
        return not self.failures


def run(
    study: str,
    out: Path | None,
    only: Sequence[str],
    given: Mapping[str, object],
    shared_work: Path | None = None,
) -> Run:
    """Run the chosen notebooks. Runs with one ``shared_work`` folder share finished notebooks."""
    available = catalogue.notebooks()
    chosen = catalogue.select(available, only)
    parameters = catalogue.convert_parameters(given, chosen)
    data = load_study(study)
    out = out or Path("results") / folder_name(data.name, parameters)
    with folder.claim(out) as own_work:
        work = shared_work or own_work
        jobs = [Job(notebook, study, data.inputs, parameters, work) for notebook in available]
        pending = [job for job in jobs if job.notebook in chosen and not job.outcome]
        if finished := len(chosen) - len(pending):
            print(f"Finished earlier with the same inputs: {finished} of {len(chosen)} notebooks.")
        if pending:
            _read_every_file(load_study(study))
            execute(pending, study)
        result = Run([job for job in jobs if job.outcome])
        if result.succeeded or not folder.holds_complete_run(out):
            folder.publish(out, data, result.jobs)
            print(f"Results: {out}\nReport:  {out / folder.REPORT}")
        else:
            print(f"The earlier results in {out} are unchanged.")
        if result.succeeded and not shared_work:
            folder.prune(work, jobs)
    for job in result.jobs:
        if job.outcome and job.outcome.status == FAILED:
            print(f"Failed: {job.outcome.reason}\n  in {job.executed}", file=sys.stderr)
    return result


def folder_name(stem: str, parameters: Mapping[str, object]) -> str:
    """A readable, harmless name that differs when the parameters do."""
    name = "_".join([stem, *(f"{name}={value}" for name, value in sorted(parameters.items()))])
    return re.sub(r"[^\w.=-]+", "-", name).strip(".-")[:120] or "study"


def _read_every_file(study: Study) -> None:
    """Download and read here, where progress shows and a bad file is one error and not many."""
    for tables in (study.cohorts, study.collections, study.compendium, study.gene_lists):
        for name in tables:
            tables[name]
    study.load_network()


def execute(jobs: Sequence[Job], study: str, quiet: bool = False) -> None:
    """Run the jobs side by side. Their work is kept only if their files stayed the same."""
    _side_by_side(jobs, quiet)
    inputs = load_study(study).inputs
    if not all(job.has_read(inputs) for job in jobs):
        for job in jobs:
            discard(job.folder)
        raise InputError("A file of the study changed during the run. Run it again.")


def _side_by_side(jobs: Sequence[Job], quiet: bool) -> None:
    cells = sum(job.notebook.code_cells + 1 for job in jobs)  # papermill adds one
    layout = "{percentage:3.0f}% |{bar}| {n}/{total} cells, {elapsed}"
    interrupted = Event()

    def work(job: Job) -> None:
        def on_cell() -> None:
            if interrupted.is_set():
                raise InterruptedError
            bar.update()

        outcome = job.run(on_cell)
        if quiet:
            return
        why = f": {outcome.reason}" if outcome.reason and outcome.status != FAILED else ""
        bar.write(f"{job.notebook.path.stem:<26}{outcome.seconds:6.1f} s  {outcome.status}{why}")
        sys.stdout.flush()

    with (
        tqdm(total=cells, bar_format=layout, disable=None, leave=False) as bar,
        ThreadPoolExecutor(min(cores(), MOST_KERNELS)) as pool,
    ):
        try:
            list(pool.map(work, jobs))
        finally:
            interrupted.set()
