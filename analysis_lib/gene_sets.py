"""The one representation of a collection of gene sets or modules."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .errors import InputError
from .genes import to_entrez


class GeneSets(Mapping[str, frozenset[int]]):
    """Named sets of Entrez ids, in a fixed order. Symbols are converted, and unknown ones dropped.

    ``origins`` says where each came from: a gene set's database, or a module's gene sets.
    """

    def __init__(
        self,
        sets: Mapping[str, Iterable[int | str]],
        origins: Mapping[str, Iterable[str]] | None = None,
    ) -> None:
        if isinstance(sets, GeneSets) and origins is None:
            self.__dict__ = vars(sets)  # neither changes, so they share all that is worked out
            return
        self._sets = _as_entrez(sets)
        self.origins: dict[str, tuple[str, ...]] = {
            name: tuple((origins or {}).get(name, ())) for name in self._sets
        }

    def __getitem__(self, name: str) -> frozenset[int]:
        return self._sets[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.origins)

    def __len__(self) -> int:
        return len(self.origins)

    def __deepcopy__(self, memo: object) -> "GeneSets":
        return self  # it never changes, and scikit-learn copies it for every fold

    def __repr__(self) -> str:
        return f"GeneSets({len(self):,} sets, {len(self.genes()):,} genes)"

    @cached_property
    def digest(self) -> bytes:
        """A checksum of the content, for cache keys. Many methods share one collection."""
        genes, matrix = self._matrix
        content = np.concatenate([matrix.indptr, genes[matrix.indices]])
        return hashlib.sha256(repr(self.origins).encode() + content.tobytes()).digest()

    @cached_property
    def _matrix(self) -> tuple[np.ndarray, sparse.csr_array]:
        """All the genes in order, and the sets' membership among them."""
        ends = np.cumsum([0, *map(len, self._sets.values())], dtype=np.int32)
        members = np.fromiter(chain.from_iterable(self._sets.values()), np.int64, ends[-1])
        columns, genes = pd.factorize(members, sort=True)
        cells = np.ones(len(members), np.int32), columns.astype(np.int32), ends
        return genes, sparse.csr_array(cells, (len(self), len(genes))).sorted_indices()

    @cached_property
    def _sets(self) -> dict[str, frozenset[int]]:
        """Sets that were ``renamed`` are spelt out only if someone reads one."""
        genes, matrix = self._matrix
        members = np.split(genes[matrix.indices], matrix.indptr[1:-1])
        return {name: frozenset(ids.tolist()) for name, ids in zip(self, members, strict=False)}

    def renamed(self, new: pd.Series) -> "GeneSets":
        """The sets with the genes of the index swapped for ``new``, which is a shuffle of them."""
        (genes, matrix), twin = self._matrix, GeneSets.__new__(GeneSets)
        genes = np.where(np.isin(genes, new.index), new.reindex(genes, fill_value=0), genes)
        twin.origins = dict.fromkeys(self, ())
        twin._matrix = np.sort(genes), matrix[:, genes.argsort()].sorted_indices()
        return twin

    def genes(self) -> frozenset[int]:
        """Every gene that is in some set."""
        return frozenset(self._matrix[0].tolist())

    def sizes(self) -> pd.Series:
        """The number of genes in each set."""
        return pd.Series(np.diff(self._matrix[1].indptr), list(self), int, "genes")

    def select(self, names: Iterable[str]) -> "GeneSets":
        """The named sets, in the order given."""
        return GeneSets({name: self._sets[name] for name in names}, self.origins)

    def restrict(self, genes: Iterable[int], min_size: int = 1) -> "GeneSets":
        """Each set cut down to ``genes``, without those left smaller than ``min_size``."""
        universe = frozenset(map(int, genes))
        cut = {name: members & universe for name, members in self._sets.items()}
        return GeneSets({n: m for n, m in cut.items() if len(m) >= min_size}, self.origins)

    def membership(self, genes: Iterable[int]) -> sparse.csr_array:
        """A 0/1 matrix of sets by ``genes``, with sorted indices. Other genes are left out."""
        index, (own, matrix) = pd.Index(genes), self._matrix
        columns = index.get_indexer(own).astype(np.int32)[matrix.indices]
        found = np.flatnonzero(columns >= 0)
        ends = found.searchsorted(matrix.indptr).astype(np.int32)
        among = sparse.csr_array(
            (matrix.data[found], columns[found], ends), (len(self), len(index))
        )
        among.sort_indices()
        return among


def _as_entrez(sets: Mapping[str, Iterable[Any]]) -> dict[str, frozenset[int]]:
    if not isinstance(sets, Mapping) or any(isinstance(genes, str) for genes in sets.values()):
        raise InputError('Give gene sets as a dict of lists, such as {"mine": ["MKI67", "TOP2A"]}.')
    members = {name: frozenset(genes) for name, genes in sets.items()}
    kinds = set(map(type, chain.from_iterable(members.values())))
    if kinds <= {int}:
        return members
    if not any(issubclass(kind, str) for kind in kinds):
        return {name: frozenset(map(int, genes)) for name, genes in members.items()}
    given = frozenset().union(*members.values())
    ids = {name: int(gene) for name, gene in to_entrez(given).dropna().items()}
    if not ids:
        raise InputError(f"The gene sets name no human gene: {min(map(str, given))!r} is none.")
    return {name: frozenset(ids[g] for g in genes if g in ids) for name, genes in members.items()}
