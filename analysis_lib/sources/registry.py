"""The files that the full study and the atlas download."""

import tomllib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

GITHUB = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Remote:
    """A file on the web. ``name`` is its path within the cache's downloads, or within a mirror."""

    name: str
    url: str
    sha256: str | None = None


def _pinned() -> dict[str, Remote]:
    registry = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    files = {}
    for origin in registry["origin"]:
        folder = PurePosixPath(origin["repository"], origin["commit"], origin["folder"])
        for name, sha256 in origin["files"].items():
            files[name] = Remote(name, f"{GITHUB}/{folder / PurePosixPath(name).name}", sha256)
    return files


FILES = _pinned()
