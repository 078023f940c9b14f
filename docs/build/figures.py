"""``make figures``: rewrite figures/, the scorecard and what the docs quote, from two runs."""

import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from analysis_lib.batch.catalogue import notebooks
from analysis_lib.batch.run import run
from analysis_lib.io.write import write_text

from .quotes import ROOT, pages, requoted

FIRST_ON_THE_ATLAS = "10"  # the papers need only their own diseases


def numbers(study: str) -> list[str]:
    """The notebooks whose committed figures are from this study."""
    every = [notebook.number for notebook in notebooks()]
    return [number for number in every if (number >= FIRST_ON_THE_ATLAS) == (study == "atlas")]


def figures(runs: Mapping[str, Path]) -> list[Path]:
    """The files of these runs that are committed."""
    return [
        file
        for study, out in runs.items()
        for number in numbers(study)
        for file in (out / "figures").glob(f"{number}_*")
    ]


def main() -> int:
    runs = {study: Path("results") / study for study in ("full", "atlas")}
    if not all(run(study, out, numbers(study), given={}).succeeded for study, out in runs.items()):
        return 1
    shutil.rmtree(ROOT / "figures", ignore_errors=True)
    (ROOT / "figures").mkdir()
    for file in figures(runs):
        shutil.copyfile(file, ROOT / "figures" / file.name)
    shutil.copyfile(runs["full"] / "scorecard.md", ROOT / "docs" / "reproduction.md")
    for page in pages():
        write_text(requoted(page.read_text(encoding="utf-8"), runs), page)
    print("Rewrote figures/, docs/reproduction.md, and what the README and docs quote")
    return 0


if __name__ == "__main__":
    sys.exit(main())
