"""Opening a user's file: what kind it is, and its text, up to a limit."""

import bz2
import gzip
import io
import lzma
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from charset_normalizer import from_bytes

from ..errors import InputError

FilePath = str | os.PathLike[str]


class Limit(NamedTuple):
    """The most text, unpacked, that a file may hold."""

    megabytes: int
    lines: int


LIMITS = {
    "study file": Limit(10, 100_000),
    "gene list": Limit(50, 1_000_000),
    "clinical table": Limit(300, 2_000_000),
    "gene-set file": Limit(500, 2_000_000),
    "probe map": Limit(1_500, 10_000_000),
    "network": Limit(1_500, 30_000_000),
    "expression table": Limit(25_000, 10_000_000),
}
MAX_VALUES = 1_000_000_000
# Real tables shrink up to about fifty times, so a far tighter file can be refused early.
_TIGHTEST, _ALWAYS_UNPACKED = 200, 300_000_000
_START, _BLOCK = 1 << 16, 1 << 23
_LONGEST_LINE = 60_000_000
_ROOM_FOR_ERROR = 1.5  # in judging a whole file by its start
# A few accents cannot tell one code page from another, and two files of a study must agree.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]

# A file's first bytes are more reliable than its suffix: browsers unpack a .gz and keep the name.
_SIGNATURES = {
    b"\x1f\x8b": "gzip",
    b"BZh91AY": "bzip2",
    b"\xfd7zXZ": "xz",
    b"PAR1\x15": "parquet",
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"\x89HDF": "h5ad",
}
_OPENERS: dict[str, Callable[..., Any]] = {
    "text": nullcontext, "gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open,
}  # fmt: skip


def file_kind(path: Path) -> str:
    """ "parquet", "workbook", "h5ad", "text", or the compression of a text."""
    try:
        with path.open("rb") as file:
            start = file.read(8)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    return next((kind for magic, kind in _SIGNATURES.items() if start.startswith(magic)), "text")


def read_text(path: Path, kind: str) -> str:
    """The whole text of a file of one of the kinds in ``LIMITS``, with its own line ends."""
    return read_utf8(path, kind).decode()


def read_utf8(path: Path, kind: str) -> bytes:
    """As ``read_text``, encoded as UTF-8. A table in ASCII is held only once."""
    content = _within_limits(path, kind)
    if not content.isascii() or b"\0" in content[:200]:
        content = _decoded(content).encode()
    if content[:200].count(b"\0") > 10:
        raise _not_text(path)
    return content


def read_start(path: Path, size: int = _START) -> str:
    """The first lines of a file, by which to know its format; nothing if it is not text."""
    return _decoded(next(_blocks(path, size), (b"", 0))[0]) if file_kind(path) in _OPENERS else ""


def refuse_if_too_many(name: str, values: float) -> None:
    """Stop before a table fills the memory."""
    if values > MAX_VALUES:
        raise InputError(
            f"{name} holds about {values:,.0f} values, and the limit is {MAX_VALUES:,} (such as "
            "50,000 samples by 20,000 genes). Split it, or keep only what is needed."
        )


def too_many(name: str, limit: str, kind: str) -> InputError:
    """The error for a file that is past a limit, such as "100 lines"."""
    return InputError(
        f"{name} has more than {limit}, the limit for any {kind}. Check that it is the "
        "right file, and keep only the rows and columns that are needed."
    )


def too_large(path: Path, kind: str, limit: float) -> InputError:
    """The error for a file that holds more than ``limit`` bytes."""
    return too_many(path.name, f"{limit / 1e6:,.0f} MB unpacked", kind)


def _decoded(content: bytes) -> str:
    found = from_bytes(content, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    # Valid UTF-8 is no accident, though a table of true minus signs looks tidier as cp1252.
    return str(max(found, key=lambda match: match.encoding == "utf_8", default=""))


def _within_limits(path: Path, kind: str) -> bytes:
    """The unpacked bytes. What is read so far tells how much the whole file holds."""
    limit, content, lines = LIMITS[kind].megabytes * 10**6, io.BytesIO(), 0
    for block, packed in _blocks(path, _BLOCK):
        content.write(block)
        lines += block.count(b"\n") or block.count(b"\r")
        whole = max(path.stat().st_size / packed, 1)
        expected = max(whole / _ROOM_FOR_ERROR, 1)
        if content.tell() * expected > limit:
            raise too_large(path, kind, limit)
        if content.tell() > max(_ALWAYS_UNPACKED, _TIGHTEST * packed):
            raise InputError(
                f"{path.name} unpacks to more than {_ALWAYS_UNPACKED / 1e6:,.0f} MB, and is packed "
                f"far more tightly than any real {kind}. If it is the right file, unpack it first."
            )
        if lines > LIMITS[kind].lines:
            raise too_many(path.name, f"{LIMITS[kind].lines:,} lines", kind)
        if content.tell() > (lines + 1) * _LONGEST_LINE:
            raise InputError(
                f"{path.name} has lines of over 60 MB. Check that it is the right file."
            )
        if content.tell() == len(block) and len(block) * expected > MAX_VALUES:
            values = max(map(block.count, b"\t;,|")) * whole
            refuse_if_too_many(path.name, values if values > _ROOM_FOR_ERROR * MAX_VALUES else 0)
    return content.getvalue()


def _blocks(path: Path, size: int) -> Iterator[tuple[bytes, int]]:
    """Each unpacked block, and how many of the file's own bytes have been read by then."""
    if (kind := file_kind(path)) not in _OPENERS:
        raise _not_text(path)
    try:
        with path.open("rb") as packed, _OPENERS[kind](packed) as file:
            while block := file.read(size):
                yield block, packed.tell()
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(
            f"{path.name} is damaged or cut short ({error}). Download or copy it again."
        ) from None


def _not_text(path: Path) -> InputError:
    return InputError(f"{path.name} is not a text file. Save it as tab-separated text or CSV.")
