"""Many ridge regressions at once, on cohorts that measure different features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..._runtime.parallel import map_threads
from ...errors import InputError

PENALTIES = (1.0, 8.0, 64.0)
TOLERANCE = 1e-3
MAX_STEPS = 300


@dataclass(frozen=True, eq=False)
class Design:
    """A matrix in blocks of rows. Each block has some of the columns, and is 0 in the others."""

    blocks: list[np.ndarray]
    columns: list[np.ndarray]
    width: int

    def times(self, weights: np.ndarray) -> np.ndarray:
        """``X @ weights``."""
        pairs = zip(self.blocks, self.columns, strict=True)
        return np.vstack(map_threads(lambda pair: pair[0] @ weights[pair[1]], pairs))

    def transposed_times(self, values: np.ndarray) -> np.ndarray:
        """``X.T @ values``, summed in the same order on any number of cores."""
        rows = np.split(values, np.cumsum([len(block) for block in self.blocks])[:-1])
        pairs = zip(self.blocks, rows, strict=True)
        total = np.zeros((self.width, values.shape[1]), np.float32)
        parts = map_threads(lambda pair: pair[0].T @ pair[1], pairs)
        for columns, part in zip(self.columns, parts, strict=True):
            total[columns] += part
        return total

    def row_squares(self) -> np.ndarray:
        """Each row's sum of squares."""
        return np.concatenate([np.einsum("ij,ij->i", block, block) for block in self.blocks])


def ridge_step(
    design: Design, residuals: np.ndarray, expected: np.ndarray, penalties: np.ndarray
) -> np.ndarray:
    """Solve ``(X' diag(expected) X + penalty) w = X' residuals`` for each column of the arguments.

    With martingale residuals and expected events this is a Newton step from zero of ridge Cox
    regression in its Poisson form. A sample whose entries are 0 takes no part, so each column can
    be another fold. Conjugate gradients keep time and memory linear in the size of ``X``.
    """
    expected, penalties = expected.astype(np.float32), penalties.astype(np.float32)
    remainder = design.transposed_times(residuals.astype(np.float32))
    weights, direction = np.zeros_like(remainder), remainder.copy()
    size = _dot(remainder, remainder)
    goal = size * TOLERANCE**2
    for _ in range(MAX_STEPS):
        if not (open_ := np.flatnonzero(size > goal)).size:
            break
        along = direction[:, open_]
        image = design.transposed_times(expected[:, open_] * design.times(along))
        image += penalties[open_] * along
        step = size[open_] / _dot(along, image)
        weights[:, open_] += step * along
        remainder[:, open_] = left = remainder[:, open_] - step * image
        new_size = _dot(left, left)
        direction[:, open_] = left + new_size / size[open_] * along
        size[open_] = new_size
    return weights


def check_penalties(penalties: Sequence[float]) -> None:
    """Refuse anything but a list of numbers above 0."""
    if np.ndim(penalties) != 1 or not len(penalties) or not all(0 < p < np.inf for p in penalties):
        raise InputError(f"penalties are a list of one or more numbers above 0, not {penalties!r}.")


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", a, b)
