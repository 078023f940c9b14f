"""Work that the fits of one benchmark have in common, done once and kept in memory."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar

from .parallel import ready_for_threads

T = TypeVar("T")

MAX_VALUES = 200_000_000  # 800 MB in single precision


class Shared:
    """Tables and arrays by key. Past ``MAX_VALUES`` in all, the longest unused are forgotten."""

    def __init__(self) -> None:
        self._kept = OrderedDict[Hashable, Any]()
        self._making: dict[Hashable, Lock] = {}
        self._size, self._lock = 0, Lock()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Shared, ()  # a worker on another machine starts its own

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        """What ``make`` gives, which nobody may change. A second thread waits for the first."""
        with self._lock:
            making = self._making.setdefault(key, Lock())
        with making:
            with self._lock:
                if key in self._kept:
                    self._kept.move_to_end(key)
                    return self._kept[key]
            value: Any = make()
            ready_for_threads(value)
            with self._lock:
                self._kept[key] = value
                self._size += value.size
                while self._size > MAX_VALUES:
                    self._size -= self._kept.popitem(last=False)[1].size
            return value
