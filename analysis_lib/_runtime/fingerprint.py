"""Digests of values by their content, the same in every process."""

import hashlib
import sys
from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from functools import partial
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd

from ..gene_sets import GeneSets


def file_sha256(path: Path) -> str:
    """The SHA-256 of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def fingerprint(value: object) -> str:
    """A SHA-256 that changes whenever the content of ``value`` does. A path counts as its bytes."""
    digest = hashlib.sha256()
    for part in _parts(value):
        digest.update(len(part).to_bytes(8) + b":")
        digest.update(part)
    return digest.hexdigest()


def _parts(value: Any) -> Iterator[bytes | memoryview]:
    yield type(value).__qualname__.encode()
    networkx = sys.modules.get("networkx")
    if isinstance(value, range | np.generic) or pd.api.types.is_scalar(value):
        yield repr(value).encode()
    elif isinstance(value, Path):
        yield f"{value.name}:{file_sha256(value)}".encode()
    elif isinstance(value, np.ndarray):
        yield from _array_parts(value)
    elif isinstance(value, pd.MultiIndex):
        yield from _parts([value.get_level_values(level) for level in range(value.nlevels)])
    elif isinstance(value, pd.Index):
        yield from _parts((list(value.names), value.to_numpy()))
    elif isinstance(value, pd.Series):
        yield from _parts((value.name, value.index, str(value.dtype), value.to_numpy()))
    elif isinstance(value, pd.DataFrame):
        uniform = value.dtypes.nunique() == 1
        cells = value.to_numpy() if uniform else [column for _, column in value.items()]
        yield from _parts((value.index, value.columns, cells))
    elif isinstance(value, GeneSets):
        yield value.digest
    elif networkx and isinstance(value, networkx.Graph):
        yield repr((list(value.nodes), list(value.edges(data=True)))).encode()
    elif isinstance(value, Mapping):
        yield from _parts(list(value.items()))
    elif isinstance(value, set | frozenset):
        yield repr(sorted(value)).encode()
    elif isinstance(value, list | tuple):
        yield str(len(value)).encode()
        for item in value:
            yield from _parts(item)
    elif isinstance(value, partial):
        yield from _parts((value.func, value.args, value.keywords))
    elif isinstance(value, FunctionType | type):
        yield _library_name(value).encode()
    elif is_dataclass(value):  # its fields, and not what it has since worked out from them
        yield from _parts((type(value), [getattr(value, f.name) for f in fields(value) if f.init]))
    else:
        yield from _parts((type(value), vars(value)))


def _array_parts(array: np.ndarray) -> Iterator[bytes | memoryview]:
    yield f"{array.dtype}{array.shape}".encode()
    if array.dtype.hasobject and pd.api.types.infer_dtype(array, skipna=False) == "string":
        yield repr(array.tolist()).encode()
    elif array.dtype.hasobject:
        for item in array.ravel():
            yield from _parts(item)
    else:
        # pandas keeps tables column by column: hash them as they lie, without a copy.
        by_column = array.flags.f_contiguous and not array.flags.c_contiguous
        yield b"F" if by_column else b"C"
        yield np.ascontiguousarray(array.T if by_column else array).reshape(-1).view(np.uint8).data


def _library_name(code: FunctionType | type) -> str:
    """Only code whose source or version is part of every cache key may be known by name."""
    name = f"{code.__module__}.{code.__qualname__}"
    package = name.partition(".")[0]
    if package not in {"analysis_lib", "builtins", "numpy", "scipy", "sklearn"} or "<" in name:
        raise TypeError(f"{name} is not library code, so a result of it cannot be cached")
    return name
