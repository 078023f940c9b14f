"""Claims that are still judged by a rule of their own, until each has an effect and a margin."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..evaluate.intervals import NO_INTERVAL
from . import claim
from .claim import CONTRADICTED, STRUCTURE, SUPPORTED, Finding, completed

__all__ = ["Claim", "Claims", "Finding", "Row", "completed"]
Row = tuple[str, str, str, str]


class Claim(claim.Claim):
    def judge(self, ours: Any, holds: Any) -> Finding:  # type: ignore[override]
        return Finding(self, SUPPORTED if holds else CONTRADICTED, NO_INTERVAL, ours)


def Claims(paper: str, notebooks: Mapping[str, Iterable[Row]]) -> Any:
    return claim.Claims(
        *(
            Claim(f"{paper}_{name}", n, STRUCTURE, says, reported=value, effect=rule, margin=1)
            for n, rows in notebooks.items()
            for name, says, value, rule in rows
        )
    )
