"""The one way that work is spread: over this machine's cores, or over a Dask cluster.

joblib's backends do not serve here. Its threads are polled every 10 ms, which is longer than a
step of the ridge solver, and on Dask it scatters arguments, which are lost with their worker.
"""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import is_dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, TypeVar

import joblib
import pandas as pd

from ..errors import InputError

if TYPE_CHECKING:
    from distributed import Client

Item = TypeVar("Item")
T = TypeVar("T")

LARGE = 150_000_000  # values; tasks copy their tables, so with more than this they take turns


def cores() -> int:
    """How many threads to use: ``COMPENDIUM_JOBS``, or all that this process may run on."""
    if jobs := os.environ.get("COMPENDIUM_JOBS"):
        if not jobs.isdecimal() or int(jobs) < 1:
            raise InputError(f"COMPENDIUM_JOBS is a number of cores, 1 or more, not {jobs!r}.")
        return int(jobs)
    return joblib.cpu_count()


def map_threads(task: Callable[[Item], T], items: Iterable[Item]) -> list[T]:
    """Apply ``task`` to each item in threads, for work that shares arrays and frees the GIL.

    Pass pandas objects in the items or through ``partial``, never through a closure.
    """
    return list(_in_threads(task, list(items)))


def _in_threads(task: Callable[[Item], T], items: list[Item]) -> Generator[T, None, None]:
    threads = min(cores(), len(items))
    if threads <= 1:
        yield from (task(item) for item in items)
        return
    ready_for_threads((task, items))
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(task, items)


def ready_for_threads(value: object) -> None:
    """Build each index's hash table now, or another thread could read it half built."""
    for held in _pandas_within(value):
        if isinstance(held, pd.Index):
            held.get_indexer_for(held[:1])


def _pandas_within(value: object) -> Iterator[pd.Index | pd.DataFrame]:
    """Every table and index that a task or an item holds."""
    if isinstance(value, pd.Index | pd.DataFrame):
        yield value
    inner: Iterable[object] = ()
    if isinstance(value, pd.DataFrame | pd.Series):
        inner = value.axes
    elif isinstance(value, partial):
        inner = (value.args, value.keywords)
    elif isinstance(value, dict):
        inner = value.values()
    elif isinstance(value, list | tuple):
        inner = value
    elif is_dataclass(value):
        inner = vars(value).values()
    for part in inner:
        yield from _pandas_within(part)


def map_tasks(
    task: Callable[[Item], T],
    items: Iterable[Item],
    *,
    on_done: Callable[[], object] | None = None,
) -> list[T]:
    """As ``map_threads``, but on the cluster at ``COMPENDIUM_SCHEDULER`` if that is set.

    A task must be pure and picklable: it runs again elsewhere if its worker dies.
    ``on_done`` is called in the caller's thread, once for each result, in the order of the items.
    """
    results = []
    with closing(_spread(task, list(items))) as finished:
        for result in finished:
            results.append(result)
            if on_done:
                on_done()
    return results


def _spread(task: Callable[[Item], T], items: list[Item]) -> Generator[T, None, None]:
    address = os.environ.get("COMPENDIUM_SCHEDULER")
    if address and not _on_worker():
        futures = [connect(address).submit(task, item, pure=False) for item in items]
        yield from (future.result() for future in futures)
    elif sum({id(table): table.size for table in _pandas_within((task, items))}.values()) > LARGE:
        yield from (task(item) for item in items)
    else:
        yield from _in_threads(task, items)


def _on_worker() -> bool:
    from distributed.worker import Worker

    return bool(Worker._instances)


@cache
def connect(address: str) -> "Client":
    """A client of the Dask scheduler at ``address``."""
    from distributed import Client

    return Client(address, set_as_default=False, timeout=10)
