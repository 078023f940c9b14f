"""Whole runs as a user starts them: from a cold cache, then from a warm one into a new folder."""

import json
import sys
import tempfile
from pathlib import Path

from analysis_lib.sources.download import at_hand

from .rows import Row, result
from .timing import watch

COMMAND = [sys.executable, "-m", "analysis_lib.batch.cli"]


def time_study(study: str, size: str) -> list[Row]:
    """The whole run, cold and warm, and each notebook's part in it."""
    rows, notebooks = [], {}
    with tempfile.TemporaryDirectory() as scratch:
        for state in ("cold", "warm"):
            out = Path(scratch) / state
            command = [*COMMAND, "run", study, "--out", str(out)]
            seconds, peak = watch(command, COMPENDIUM_CACHE=f"{scratch}/cache")
            rows.append(result(f"`run`, {state} cache", size, seconds, f"{peak / 1e9:.1f} GB"))
            notebooks[state] = json.loads((out / "run.json").read_bytes())["notebooks"]
    for name, cold in notebooks["cold"].items():
        warm = notebooks["warm"][name]["seconds"]
        rows.append(result(name, size, cold["seconds"], f"{warm:.0f} s warm"))
    return rows


def run() -> list[Row]:
    rows = time_study("bundled", "bundled study")
    return rows + time_study("atlas", "atlas") if at_hand() else rows
