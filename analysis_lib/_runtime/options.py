"""Notebook parameters as papermill delivers them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def as_list(value: str | float | Iterable[object] | None) -> list[str]:
    """A list parameter's items. ``papermill -p`` passes "a, b" or "[a, b]" as one string."""
    if value is None:
        return []
    if isinstance(value, str | int | float):
        items = (item.strip(" '\"") for item in re.split("[,;]", str(value).strip(" []()")))
        return [item for item in items if item]
    return [str(item) for item in value]


def as_file(value: object) -> Path | None:
    """The file that a parameter names, if it names one."""
    with suppress(OSError, RuntimeError):  # too long for a path, or nobody's home
        if (path := Path(str(value)).expanduser()).is_file():
            return path
    return None
