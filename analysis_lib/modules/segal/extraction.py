"""Module extraction after Segal et al. 2004, Nature Genetics 36:1090, steps 1 to 6."""

from dataclasses import dataclass
from functools import partial
from inspect import signature
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..._runtime.parallel import map_threads
from ...errors import InputError
from ...gene_sets import GeneSets
from ...genes import symbols
from .._kernels.counting import count_flags
from ..activity import FAMILY, FDR, Sets, call_sets, matched
from ..discretize import numeric_values
from .members import GeneScorer, Verdict
from .tree import Tree, correlation_tree

RESEMBLES = 0.2  # the Jaccard index, on measured genes, at which a set lends a module its name
_CHUNK = 128  # clusters in a task


@dataclass(frozen=True, eq=False)
class Extraction:
    """The modules, and each step on the way to them."""

    entries: pd.DataFrame  # step 1: the sets that are significant somewhere, by arrays
    tree: Tree  # step 2: its leaves are the rows of ``entries``
    clusters: pd.DataFrame  # steps 3 to 6, by node; ``module`` is None for one that was dropped
    scores: dict[int, tuple[np.ndarray, np.ndarray]]  # each node's candidate genes and their z
    modules: GeneSets

    def gene_scores(self, node: int) -> pd.Series:
        """Step 5's z score of each gene in a cluster's sets."""
        genes, z = self.scores[node]
        return pd.Series(z, pd.Index(genes, name="gene"), name="z")

    def funnel(self) -> pd.Series:
        """How much is left after each step."""
        counts = {
            "active sets": len(self.entries),
            "clusters": len(self.clusters),
            "with genes": (self.clusters["genes"] > 0).sum(),
            "consistent": self.clusters["module"].notna().sum(),
            "modules": len(self.modules),
        }
        return pd.Series(counts, dtype=int)


def extract_modules(
    levels: Any,
    gene_sets: Sets,
    fdr: float = FDR,
    single_sets: bool = True,
    merge_duplicates: bool = True,
    family: str = FAMILY,
    gap: float = 0.05,
    consistency: float = 0.01,
) -> GeneSets:
    """The groups of genes that move together, seeded by gene sets. NaN levels are unmeasured.

    A node of the tree is a cluster if its correlation exceeds its parent's by more than ``gap``;
    with ``single_sets`` one set can be. A module is kept if its leave-one-out p-value is below
    ``consistency``; 1 keeps all. Its ``origins`` are its gene sets, the most alike first.
    Genes may be named by symbol, and ``levels`` may be an AnnData.
    """
    options = (fdr, single_sets, merge_duplicates, family, gap, consistency)
    return _extract(levels, gene_sets, *options).modules


def trace_extraction(*arguments: Any, **options: Any) -> Extraction:
    """As ``extract_modules``, whose arguments it takes, but with every step's result."""
    call = signature(extract_modules).bind(*arguments, **options)
    call.apply_defaults()
    return _extract(**call.arguments)


def _extract(
    levels: Any,
    gene_sets: Sets,
    fdr: float,
    single_sets: bool,
    merge_duplicates: bool,
    family: str,
    gap: float,
    consistency: float,
) -> Extraction:
    for name, share in {"gap": gap, "consistency": consistency}.items():
        if not (isinstance(share, Real) and 0 < float(share) <= 1):
            raise InputError(f"{name} is a number above 0 and at most 1, not {share!r}.")
    for name, switch in {"single_sets": single_sets, "merge_duplicates": merge_duplicates}.items():
        if switch not in (True, False):
            raise InputError(f"{name} is True or False, not {switch!r}.")
    # In order of name, so that ties do not depend on the order of the input.
    sets = GeneSets(gene_sets).select(sorted(gene_sets))
    levels, membership = matched(levels, sets)
    calls = call_sets(levels, membership, fdr, family, fractions=True)
    active = np.flatnonzero(calls.activity.any(axis=0))
    names = pd.Index(sets, name="gene set")[active]
    entries = calls.fraction.T[active]

    tree = correlation_tree(entries)
    clusters = tree.clusters(gap, single_sets)
    leaves = GeneSets({str(node): under for node, under in clusters.items()})
    cluster_sets = leaves.membership(range(len(active)))
    candidates = cluster_sets @ membership[active]
    candidates.sort_indices()

    most_genes = np.diff(candidates.indptr).max(initial=0)
    scorer = GeneScorer(numeric_values(levels, "levels"), calls, fdr, most_genes)
    judge = partial(_judge, scorer, entries > 0, entries < 0, cluster_sets, candidates)
    chunks = map_threads(judge, range(0, len(clusters), _CHUNK))
    verdicts = [verdict for chunk in chunks for verdict in chunk]

    ids = levels.columns.to_numpy()
    table = pd.DataFrame(
        [(len(v.z), v.arrays, len(v.genes), v.confirmed, v.expected, v.p_value) for v in verdicts],
        pd.Index(clusters, name="node", dtype=int),
        ["candidates", "arrays", "genes", "confirmed", "expected", "p"],
    )
    table.insert(0, "sets", [tuple(names[under]) for under in clusters.values()])
    table.insert(1, "correlation", tree.labels[table.index])
    kept = {
        node: (frozenset(ids[verdict.genes].tolist()), origins)
        for node, verdict, origins in zip(clusters, verdicts, table["sets"], strict=True)
        if len(verdict.genes) and (verdict.p_value < consistency or consistency == 1)
    }
    genes = np.split(ids[candidates.indices], candidates.indptr[1:-1])
    scores = {node: (genes[i], verdicts[i].z) for i, node in enumerate(clusters)}
    measured = sets.restrict(levels.columns[levels.notna().any()])
    modules, name_of = _name_modules(kept, measured, scores, merge_duplicates)
    table["module"] = [name_of.get(node) for node in clusters]
    return Extraction(pd.DataFrame(entries, names, levels.index), tree, table, scores, modules)


def _judge(
    scorer: GeneScorer,
    induced: np.ndarray,
    repressed: np.ndarray,
    cluster_sets: sparse.csr_array,
    candidates: sparse.csr_array,
    first: int,
) -> list[Verdict]:
    chunk = cluster_sets[first : first + _CHUNK]
    used = np.unique(chunk.indices)
    up, down = np.split(count_flags(chunk[:, used], induced[used], repressed[used]) > 0, 2)
    directions = up.T.astype(np.int8, order="C") - down.T  # both ways is neither
    bounds = candidates.indptr[first:]
    return [
        scorer.judge(candidates.indices[bounds[i] : bounds[i + 1]], direction)
        for i, direction in enumerate(directions)
    ]


def _name_modules(
    kept: dict[int, tuple[frozenset[int], tuple[str, ...]]],
    sets: GeneSets,
    scores: dict[int, tuple[np.ndarray, np.ndarray]],
    merge: bool,
) -> tuple[GeneSets, dict[int, str]]:
    """Number the modules from the largest down, and name each after a set or its leading genes."""
    groups: dict[object, list[int]] = {}
    for node in sorted(kept, key=lambda node: -len(kept[node][0])):
        groups.setdefault(kept[node][0] if merge else node, []).append(node)
    modules, origins = {}, {}
    name_of: dict[int, str] = {}
    for number, nodes in enumerate(groups.values(), 1):
        genes = kept[nodes[0]][0]
        shared = {s: len(genes & sets[s]) for node in nodes for s in kept[node][1]}
        ranked = sorted((-n / (len(genes) + len(sets[s]) - n), s) for s, n in shared.items())
        unlikeness, label = ranked[0]
        if -unlikeness < RESEMBLES:
            candidates, z = scores[nodes[0]]
            best_first = candidates[np.lexsort([candidates, -z.round(6)])].tolist()
            label = "+".join(symbols([gene for gene in best_first if gene in genes][:3]))
        name = f"M{number:03d}_{label}"
        modules[name], origins[name] = genes, [s for _, s in ranked]
        name_of |= dict.fromkeys(nodes, name)
    return GeneSets(modules, origins), name_of
