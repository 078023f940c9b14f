"""Samples that are one patient's, or very alike, within a cohort or across cohorts.

A patient in both the training and the validation data makes any predictor look better than it is.
"""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from .._runtime.cache import cached
from .._runtime.parallel import map_threads
from ..cohort import Cohort
from ..io.samples import patient_of

COLUMNS = ["cohort", "sample", "other_cohort", "other_sample", "by", "correlation", "verdict"]
ONE_PATIENT, SIMILAR, NAMESAKES = "one patient", "similar", "namesakes"
MIN_GENES = 50
# The same array, perhaps normalised anew; unless a batch effect makes a whole crowd so alike.
SAME_ARRAY, COPY, _NEAR, _CROWD = 0.98, 0.9995, 0.95, 6
# Perhaps one tumour measured again: alike, and far more so than either is to its next neighbours.
ALIKE, LEAD = 0.6, 0.45
# Two cohorts may both have an S1, so across them an id needs support.
_SUPPORTS_AN_ID = 0.3
_PUBLIC_ID = re.compile(r"tcga\.|target\.|gsm\d|[sed]rr\d")
_FEWEST_VALUES = 10  # with fewer distinct ones, two samples may be equal by chance
_NEIGHBOUR = 3
_NEARER = 3  # times, than the third sample after it
_ROWS_AT_ONCE = 500


def identities(cohorts: Sequence[Cohort]) -> pd.DataFrame:
    """By cohort and sample: its ``person``, that person's ``patient`` id, and its ``group``.

    Only the same id or the same array makes one person. A group holds similar samples too, and
    those of one cohort that share a value of the clinical column ``split_group``.
    """
    names = [cohort.name for cohort in cohorts]
    ids = pd.concat([cohort.patients for cohort in cohorts], keys=names, names=["cohort", "sample"])
    keys, pairs = np.array([f"{c}/{s}" for c, s in ids.index], object), _known_pairs(list(cohorts))
    person = _first_linked(ids.index, pairs[pairs["verdict"] == ONE_PATIENT])
    related = [pairs[pairs["verdict"] != NAMESAKES], *map(_declared_pairs, cohorts)]
    group = _first_linked(ids.index, pd.concat(found[COLUMNS[:4]] for found in related))
    columns = {"patient": ids.to_numpy()[person], "person": keys[person], "group": keys[group]}
    return pd.DataFrame(columns, ids.index)


def _declared_pairs(cohort: Cohort) -> pd.DataFrame:
    groups = cohort.clinical.get("split_group", pd.Series()).dropna()
    firsts = groups.index.to_series().groupby(groups).transform("first")
    pairs = [(cohort.name, first, cohort.name, sample) for sample, first in firsts.items()]
    return pd.DataFrame(pairs, columns=COLUMNS[:4])


def _first_linked(samples: pd.Index, pairs: pd.DataFrame) -> np.ndarray:
    """For each sample, the position of the first one that a chain of pairs leads to."""
    ends = [
        samples.get_indexer(pd.MultiIndex.from_frame(pairs[end]))
        for end in (COLUMNS[:2], COLUMNS[2:4])
    ]
    links = sparse.coo_array((np.ones(len(pairs)), tuple(ends)), (len(samples),) * 2)
    component = connected_components(links, directed=False)[1]
    return np.unique(component, return_index=True)[1][component]


@cached
def _known_pairs(cohorts: list[Cohort]) -> pd.DataFrame:
    return find_duplicates(cohorts)


@dataclass(frozen=True)
class _Measured:
    cohort: Cohort
    spread: pd.Series


def find_duplicates(cohorts: Iterable[Cohort]) -> pd.DataFrame:
    """A row for each pair of samples with the same id, or very alike expression.

    ``by`` is "expression", "id", or "id and expression". ``correlation`` is over the most variable
    shared genes, each standardised within its cohort. The ``verdict`` is "one patient", "similar",
    or "namesakes" for an id that two cohorts share by chance.
    """
    measured = [_Measured(cohort, _spread(cohort.expression)) for cohort in cohorts]
    pairs = [row for a, b in combinations_with_replacement(measured, 2) for row in _pairs(a, b)]
    return pd.DataFrame(pairs, columns=COLUMNS)


def _spread(expression: pd.DataFrame) -> pd.Series:
    """The rank of each gene's variance, among genes that vary and are nearly always measured."""
    some = expression.iloc[:: len(expression) // 500 + 1]
    variance = some.var().where(some.isna().mean() < 0.2)
    return variance[variance > 0].rank(pct=True)


def _pairs(a: _Measured, b: _Measured) -> Iterator[tuple[object, ...]]:
    first, second = a.cohort, b.cohort
    by_id = set(_same_ids(first, second))
    many = len(first.expression) * len(second.expression) > 25_000_000
    genes = (a.spread + b.spread).dropna().nlargest(300 if many else 1000).index
    left = first.expression[genes]
    right = left if a is b else second.expression[genes]
    x = _standardised(left)
    y = x if a is b else _standardised(right)
    comparable = len(genes) >= MIN_GENES
    copies = set(_copies(left, right))
    by_expression = copies | (set(_alike(x, y)) if comparable else set())
    if comparable and a is not b:
        by_expression |= set(_near_copies(left, right))
    # One pair of namesakes may be alike by chance, but not most of them.
    ids_agree = (
        comparable and by_id and np.median([x[i] @ y[j] for i, j in by_id]) > _SUPPORTS_AN_ID
    )
    for i, j in sorted(by_id | by_expression):
        found = {"id": by_id, "expression": by_expression}
        by = " and ".join(kind for kind, pairs in found.items() if (i, j) in pairs)
        r = float(x[i] @ y[j]) if comparable else np.nan
        is_one = (i, j) in by_id and (
            a is b or ids_agree or (i, j) in by_expression or _is_same_person(first, i, second, j)
        )
        if is_one or (i, j) in copies or ((i, j) in by_expression and r >= SAME_ARRAY):
            verdict = ONE_PATIENT
        else:
            verdict = SIMILAR if (i, j) in by_expression else NAMESAKES
        ends = first.name, first.clinical.index[i], second.name, second.clinical.index[j]
        yield *ends, by, r, verdict


def _is_same_person(first: Cohort, i: int, second: Cohort, j: int) -> bool:
    """Whether a shared id is one that is given only once, or comes with the same follow-up."""
    one, other = first.clinical.iloc[i], second.clinical.iloc[j]
    name = one.get("patient") if pd.notna(one.get("patient")) else one.name
    is_same_time = abs(one.get("years", np.nan) - other.get("years", np.nan)) < 0.005
    return bool(_PUBLIC_ID.match(patient_of(str(name))) or is_same_time)


def _same_ids(first: Cohort, second: Cohort) -> Iterator[tuple[int, int]]:
    return _equal(first.patients.map(patient_of), second.patients.map(patient_of), first is second)


def _copies(x: pd.DataFrame, y: pd.DataFrame) -> Iterator[tuple[int, int]]:
    """Samples with the very same values, which standardising each cohort could hide."""
    keys = _value_keys(x)
    return _equal(keys, keys if x is y else _value_keys(y), x is y)


def _value_keys(table: pd.DataFrame) -> list[bytes | None]:
    rows = table.to_numpy(np.float32)
    return [row.tobytes() if len(np.unique(row)) > _FEWEST_VALUES else None for row in rows]


def _near_copies(x: pd.DataFrame, y: pd.DataFrame) -> Iterator[tuple[int, int]]:
    """Samples of two cohorts with nearly the same values, such as a rounded copy."""
    if len(x) < 10:
        return
    centred = ((table - x.mean()).to_numpy(float) for table in (x, y))
    first, second = (np.nan_to_num(values, posinf=0, neginf=0) for values in centred)
    lengths = np.square(first).sum(1)
    for start in range(0, len(second), _ROWS_AT_ONCE):
        block = second[start : start + _ROWS_AT_ONCE]
        squares = np.square(block).sum(1)[:, None] + lengths - 2 * block @ first.T
        nearest = np.partition(squares, [0, _NEIGHBOUR], axis=1)
        for j in np.flatnonzero(nearest[:, 0] < nearest[:, _NEIGHBOUR] / _NEARER**2):
            yield int(squares[j].argmin()), int(start + j)


def _equal(
    first: Iterable[Hashable], second: Iterable[Hashable], is_one_cohort: bool
) -> Iterator[tuple[int, int]]:
    """Each position of the second keys, with the first position that has the same key."""
    seen: dict[Hashable, int] = {}
    for i, key in enumerate(first):
        seen.setdefault(key, i)
    for j, key in enumerate(second):
        if key and key in seen and not (is_one_cohort and seen[key] == j):
            yield seen[key], j


def _standardised(expression: pd.DataFrame) -> np.ndarray:
    """Rows whose dot products are the correlations of the samples' z-scores."""
    z = ((expression - expression.mean()) / expression.std()).to_numpy(np.float32)
    z = np.nan_to_num(z, posinf=0, neginf=0)
    z -= z.sum(1, keepdims=True) / max(z.shape[1], 1)
    return z / np.fmax(np.linalg.norm(z, axis=1, keepdims=True), 1e-12)


def _alike(x: np.ndarray, y: np.ndarray) -> Iterator[tuple[int, int]]:
    """Each sample of ``y`` with its best match in ``x``, if that is close enough."""
    blocks = map_threads(partial(_best_matches, x, y), range(0, len(y), _ROWS_AT_ONCE))
    for i, j, r in (match for block in blocks for match in block):
        to_each = x @ y[j], y @ x[i]
        if r >= SAME_ARRAY:
            crowd = max(np.count_nonzero(others > _NEAR) for others in to_each)
            is_close = r >= COPY or crowd <= min(_CROWD, len(x) // 3, len(y) // 3)
        else:
            rivals = max(_neighbour(others, x is y) for others in to_each)
            is_close = np.arctanh(r) - np.arctanh(min(rivals, r)) >= LEAD
        if is_close:
            yield i, j


def _best_matches(x: np.ndarray, y: np.ndarray, start: int) -> list[tuple[int, int, float]]:
    block = y[start : start + _ROWS_AT_ONCE]
    if x is y:  # only earlier samples, so that each pair is met once
        correlations = block @ x[: start + len(block)].T
        correlations[:, start:][np.triu_indices(len(block))] = -1
    else:
        correlations = block @ x.T
    best = correlations.argmax(1)
    r = correlations[np.arange(len(block)), best]
    # Most close pairs are only of one subtype, and have a crowd of others as close.
    close = np.flatnonzero(r >= ALIKE)
    crowd_from = np.tanh(np.arctanh(np.fmin(r[close], SAME_ARRAY)) - LEAD)
    crowds = (correlations[close] > crowd_from[:, None]).sum(1)
    close = close[(crowds < _NEIGHBOUR) | (r[close] >= SAME_ARRAY)]
    return [(int(best[j]), int(start + j), float(r[j])) for j in close]


def _neighbour(correlations: np.ndarray, includes_itself: bool) -> float:
    """The correlation with the third most similar sample, or 1 if there are too few to tell."""
    if len(correlations) < 10:
        return 1.0
    return float(
        np.partition(correlations, -_NEIGHBOUR - includes_itself)[-_NEIGHBOUR - includes_itself]
    )
