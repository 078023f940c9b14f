"""Li's modules: a co-expression-weighted interaction network for each GO set, cut into pieces."""

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from .._runtime.cache import cached
from .._runtime.inputs import as_expression
from ..errors import InputError, NotApplicable
from ..gene_sets import GeneSets
from ..genes import to_entrez
from .girvan_newman import MAX_MINUTES, split_networks
from .impute import knn_impute

if TYPE_CHECKING:
    import networkx as nx

ENDS = ["gene_a", "gene_b"]
CHUNK = 2**19  # values of each end that are correlated at a time


def interactions(network: "nx.Graph | np.ndarray") -> np.ndarray:
    """The distinct gene pairs of a graph or an array of pairs: sorted, lower gene first."""
    pairs = np.asarray(list(network.edges()) if hasattr(network, "edges") else network)
    is_pairs = pairs.shape[1:] == (2,)
    if is_pairs and pairs.dtype.kind in "OU":
        names, places = np.unique(pairs.astype(str), return_inverse=True)
        ids = to_entrez(names.tolist()).fillna(0).to_numpy(np.int64)[places].reshape(-1, 2)
        pairs = ids[ids.all(axis=1)] if ids.any() else pairs
    if pairs.size and not (is_pairs and pairs.dtype.kind in "iu"):
        raise InputError(
            "The network must join pairs of human genes, by symbol or Entrez id. "
            "read_network makes one from a file."
        )
    pairs = np.sort(pairs.astype(np.int64).reshape(-1, 2), axis=1)
    distinct = pd.DataFrame(pairs[pairs[:, 0] != pairs[:, 1]]).drop_duplicates()
    return np.ascontiguousarray(distinct.sort_values([0, 1]))


def pairs_among(pairs: np.ndarray, genes: Iterable[int]) -> np.ndarray:
    """The pairs with both ends among ``genes``."""
    return pairs[np.isin(pairs, list(genes)).all(axis=1)]


def weighted_edges(expression: pd.DataFrame, network: "nx.Graph | np.ndarray") -> pd.DataFrame:
    """The interactions between measured genes, with the absolute Pearson correlation as ``weight``.

    It is taken over the samples that have both genes, and is 0 if either is constant on them or
    there are fewer than three.
    """
    expression = as_expression(expression)
    if len(expression) < 3:
        raise InputError(f"Correlations need 3 samples or more, and there are {len(expression)}.")
    pairs = interactions(network)
    by_gene = expression.to_numpy().T
    columns = expression.columns.get_indexer(pairs.ravel()).reshape(-1, 2)
    measured = np.append(np.isfinite(by_gene).any(axis=1), False)[columns].all(axis=1)
    chunks = np.array_split(columns[measured], 1 + measured.sum() * len(expression) // CHUNK)
    weights = [_absolute_correlation(by_gene[chunk.T].astype(np.float64)) for chunk in chunks]
    return pd.DataFrame(pairs[measured], columns=ENDS).assign(weight=np.concatenate(weights))


def _absolute_correlation(values: np.ndarray) -> np.ndarray:
    """``values`` is two ends by edges by samples, and is overwritten."""
    both = np.isfinite(values).all(axis=0)
    samples = both.sum(axis=1)
    # Subtracting one of its own values leaves a constant gene exactly 0, as its mean might not.
    values[:, ~both] = 0
    values -= values[:, np.arange(len(both)), both.argmax(axis=1), None]
    values *= both
    values -= values.sum(axis=2, keepdims=True) / np.maximum(samples, 1)[:, None]
    values *= both
    spread = np.sqrt(np.einsum("ges,ges->ge", values, values)).prod(axis=0)
    product = np.abs(np.einsum("es,es->e", *values))
    defined = (spread > 0) & (samples >= 3)
    return np.divide(product, spread, out=np.zeros(len(both)), where=defined).clip(max=1)


def set_networks(
    edges: pd.DataFrame, go_sets: Mapping[str, Iterable[int]]
) -> dict[str, np.ndarray]:
    """For each set, the positions in ``edges`` of the interactions among its genes."""
    go_sets = GeneSets(go_sets)
    genes, ends = np.unique(edges[ENDS].to_numpy(), return_inverse=True)
    membership = go_sets.membership(genes).tocsc()
    first, second = ends.reshape(-1, 2).T
    within = membership[:, first].multiply(membership[:, second]).tocsr()
    within.sort_indices()
    return dict(zip(go_sets, np.split(within.indices, within.indptr[1:-1]), strict=False))


def edge_modules(
    edges: pd.DataFrame,
    go_sets: Mapping[str, Iterable[int]],
    max_size: int = 20,
    merge_duplicates: bool = True,
    max_minutes: float = MAX_MINUTES,
) -> GeneSets:
    """As ``network_modules``, from the result of ``weighted_edges``."""
    pairs, weights = edges[ENDS].to_numpy(), edges["weight"].to_numpy()
    found = split_networks(pairs, weights, set_networks(edges, go_sets), max_size, max_minutes)
    modules, origins = {}, {}
    for go_set, pieces in found.items():
        for number, genes in enumerate(pieces, start=1):
            modules[f"{go_set}.{number}"], origins[f"{go_set}.{number}"] = genes, [go_set]
    every = GeneSets(modules, origins)
    return merged(every) if merge_duplicates else every


def merged(modules: GeneSets) -> GeneSets:
    """Each distinct module once, under its first name and with the origins of all its copies."""
    first_name: dict[frozenset[int], str] = {}
    origins: dict[str, list[str]] = {}
    for name, genes in modules.items():
        origins.setdefault(first_name.setdefault(genes, name), []).extend(modules.origins[name])
    return GeneSets({name: modules[name] for name in origins}, origins)


def network_modules(
    expression: pd.DataFrame,
    go_sets: Mapping[str, Iterable[int]],
    network: "nx.Graph | np.ndarray",
    max_size: int = 20,
    merge_duplicates: bool = True,
    max_minutes: float = MAX_MINUTES,
) -> GeneSets:
    """Modules of 2 to ``max_size`` interacting genes, found within each GO set. Outcome is unused.

    A module is named ``SET.N`` after the first set that gave it, and its ``origins`` are all the
    sets that did. Without any interaction inside a set, there are no modules. Work estimated at
    more than ``max_minutes`` of processor time is refused before it starts.
    """
    edges = weighted_edges(expression, network)
    return edge_modules(edges, go_sets, max_size, merge_duplicates, max_minutes)


def discover_modules(
    expression: pd.DataFrame,
    go_sets: Mapping[str, Iterable[int]],
    network: "nx.Graph | np.ndarray",
    max_size: int = 20,
    merge_duplicates: bool = True,
    neighbours: int = 10,
) -> GeneSets:
    """``network_modules`` after gaps are imputed, cached. Finding none is NotApplicable."""
    edges = go_edges(expression, go_sets, network, neighbours)
    return cut_edges(edges, GeneSets(go_sets), max_size, merge_duplicates)


def go_edges(
    expression: pd.DataFrame,
    go_sets: Mapping[str, Iterable[int]],
    network: "nx.Graph | np.ndarray",
    neighbours: int = 10,
) -> pd.DataFrame:
    """The weighted interactions among genes of the GO sets, after imputing those genes."""
    pairs = pairs_among(interactions(network), GeneSets(go_sets).genes())
    return _imputed_edges(as_expression(expression), pairs, neighbours)


@cached
def _imputed_edges(expression: pd.DataFrame, pairs: np.ndarray, neighbours: int) -> pd.DataFrame:
    return weighted_edges(knn_impute(expression, neighbours, np.unique(pairs)), pairs)


def cut_edges(
    edges: pd.DataFrame, go_sets: GeneSets, max_size: int, merge_duplicates: bool
) -> GeneSets:
    """``edge_modules``, cut once whether merged or not. Finding none is NotApplicable."""
    every = _every_module(edges, go_sets, max_size)
    return merged(every) if merge_duplicates else every


@cached
def _every_module(edges: pd.DataFrame, go_sets: GeneSets, max_size: int) -> GeneSets:
    if not (modules := edge_modules(edges, go_sets, max_size, False, allowed_minutes())):
        raise NotApplicable(
            "Network modules need interacting genes within a GO set, and no such pair is measured."
        )
    return modules


def allowed_minutes() -> float:
    """The limit on Girvan-Newman's estimate. It changes no result, so no cache key holds it."""
    minutes = os.environ.get("COMPENDIUM_MAX_MINUTES")
    try:
        return float(minutes) if minutes else MAX_MINUTES
    except ValueError:
        raise InputError(f"COMPENDIUM_MAX_MINUTES is a number, not {minutes!r}.") from None
