"""One notebook of a run: executed into a folder of its own, and never twice for the same inputs."""

import json
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from .._runtime.cache import PRESENTATION, library_digest
from .._runtime.fingerprint import file_sha256, fingerprint
from .._runtime.ledger import SUPERSEDED, Ledger
from .._runtime.options import as_file
from .._runtime.paths import DATA, PACKAGE
from ..errors import InputError, NotApplicable
from .catalogue import Notebook, Value
from .kernel import execute

DONE, NOT_APPLICABLE, FAILED = "done", "not applicable", "failed"
_OUTCOME = "outcome.json"


@dataclass(frozen=True)
class Outcome:
    """How a notebook ended, and the SHA-256 of each file that it wrote."""

    status: str
    reason: str = ""
    seconds: float = 0.0
    files: Mapping[str, str] = field(default_factory=dict)


class Job:
    """A notebook with its study and parameters."""

    def __init__(
        self,
        notebook: Notebook,
        study: str,
        inputs: Mapping[str, str],
        given: Mapping[str, Value],
        work: Path,
    ) -> None:
        self.notebook = notebook
        self.study = study
        self.parameters = notebook.values(given)
        self.inputs = {**inputs, **self._named_files()}
        key = fingerprint((_code_digest(), notebook.path, study, self.inputs, self.parameters))
        self.folder = work / f"{notebook.number}-{key[:16]}"
        self.executed = self.folder / "notebooks" / notebook.path.name
        self.outcome = self._earlier_outcome()

    def run(self, on_cell: Callable[[], object]) -> Outcome:
        """Execute the notebook."""
        discard(self.folder)
        start = time.perf_counter()
        parameters = {"study": self.study, "output_dir": str(self.folder), **self.parameters}
        status, reason = _explain(execute(self.notebook.path, self.executed, parameters, on_cell))
        files = {
            path.relative_to(self.folder).as_posix(): file_sha256(path)
            for path in sorted(self.folder.glob("*/*"))
        }
        self.outcome = Outcome(status, reason, round(time.perf_counter() - start, 1), files)
        ledger = Ledger(self.folder)
        name = self.executed.relative_to(self.folder).as_posix()
        ledger.record(name, files[name])
        if status != FAILED:
            ledger.write_text(json.dumps(asdict(self.outcome)), _OUTCOME)
        return self.outcome

    def items(self, kind: str | None = None) -> list[dict[str, Any]]:
        """What the notebook showed, in order: its text, figures, tables and findings."""
        manifest = self.folder / "notebooks" / f"{self.notebook.number}.json"
        if not self.outcome or self.outcome.status == FAILED or not manifest.exists():
            return []
        return [item for item in json.loads(manifest.read_bytes()) if kind in (None, item["kind"])]

    def has_read(self, inputs: Mapping[str, str]) -> bool:
        """Whether the study's ``inputs``, and the files that parameters name, are as they were."""
        return self.inputs == {**inputs, **self._named_files()}

    def _named_files(self) -> dict[str, str]:
        paths = {name: as_file(value) for name, value in self.parameters.items()}
        return {name: file_sha256(path) for name, path in paths.items() if path}

    def _earlier_outcome(self) -> Outcome | None:
        outcome = read_outcome(self.folder)
        with suppress(OSError):
            if outcome and all(file_sha256(self.folder / f) == s for f, s in outcome.files.items()):
                return outcome
        return None


def read_outcome(folder: Path) -> Outcome | None:
    """How the notebook that worked in ``folder`` ended, if it finished."""
    try:
        return Outcome(**json.loads((folder / _OUTCOME).read_bytes()))
    except (OSError, ValueError, TypeError):
        return None


def discard(folder: Path) -> None:
    """Empty a notebook's work folder. What a user put or changed there goes to the run's folder."""
    ledger = Ledger(folder, aside=folder.parents[1] / SUPERSEDED / folder.name)
    if outcome := read_outcome(folder):
        ledger.trust({**outcome.files, _OUTCOME: file_sha256(folder / _OUTCOME)})
    ledger.discard()


def _explain(error: tuple[str, str] | None) -> tuple[str, str]:
    if error is None:
        return DONE, ""
    name, message = error
    if name == NotApplicable.__name__:
        return NOT_APPLICABLE, message
    if name == InputError.__name__:
        return FAILED, message
    return FAILED, f"{name}: {' '.join(message.strip().splitlines()[:2])}"


@cache
def _code_digest() -> str:
    shown_by = [sorted((PACKAGE / folder).rglob("*.py")) for folder in PRESENTATION]
    scores = sorted([*DATA.glob("models/*"), *DATA.glob("knowledge/signatures*")])  # in no study
    return fingerprint((library_digest(), shown_by, scores))
