"""Everything that a reader may choose in Li's analyses."""

from dataclasses import dataclass, replace

from ..._runtime.arguments import check_count
from ...errors import InputError
from ..settings import SharedSettings

PAPER, FAIR = "paper", "fair"
_AT_LEAST = {
    "max_stage": 0,
    "max_size": 2,
    "neighbours": 1,
    "top": 10,
    "label_permutations": 2,
    "half_splits": 1,
    "op_splits": 1,
    "training_draws": 1,
    "signature_genes": 1,
    "null_runs": 2,
    "max_patients": 20,
}


@dataclass(frozen=True, kw_only=True)
class Settings(SharedSettings):
    """The parameters of notebooks 07 to 09. Vary one with ``dataclasses.replace``.

    No ``cohorts`` takes the study's network cohorts, and a horizon of 0 each cohort's own. ``top``
    is the paper's 500: its other numbers of modules are in proportion to it.

    The ``design`` "paper" takes the paper's patients, labels and halves; a ``horizon`` or a
    ``max_stage`` replaces its five years or its stage II. "fair" takes every patient that the study
    loads, labels them at the horizon, halves them all, and always merges duplicate modules.
    """

    cohorts: str = ""
    design: str = PAPER
    max_stage: int = 0
    merge_duplicates: bool = False
    max_size: int = 20
    neighbours: int = 10
    top: int = 500
    label_permutations: int = 200
    half_splits: int = 1000
    op_splits: int = 10
    training_draws: int = 5
    signature_genes: int = 30
    null_runs: int = 40
    max_patients: int = 300

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, least in _AT_LEAST.items():
            check_count(name, getattr(self, name), least)
        if self.design not in (PAPER, FAIR):
            raise InputError(f"design is {PAPER!r} or {FAIR!r}, not {self.design!r}.")

    @property
    def fair(self) -> "Settings":
        """The same choices under the fair design."""
        return replace(self, design=FAIR)

    @property
    def halves(self) -> str:
        """The design's ``halves`` for the overlap classifier."""
        return "all" if self.design == FAIR else PAPER

    @property
    def merges(self) -> bool:
        """Whether a module that several GO sets give counts once."""
        return self.merge_duplicates or self.design == FAIR

    def steps(self, multiple: int = 1) -> list[int]:
        """Ten even numbers of modules, up to ``multiple`` times ``top``."""
        return [self.top * multiple * step // 10 for step in range(1, 11)]
