"""One-way digests by which a model knows its training patients again, under any name.

Each is of an order or of ratios, and not of values, so none gives a measurement away.
"""

import hashlib
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..cohort import Cohort

_SEARCHED = 2000  # genes, of which the more variable half mark the cohort
_BLOCKS, _BLOCK = 3, 20  # twenty genes of like means can stand in 2e18 orders
_HIGHEST = 5  # values of a gene
_ENOUGH = 6  # genes; among coarsely rounded values, one or two may agree by chance
_PUBLIC_ID = re.compile(r"tcga[-._]\w\w[-._]\w{4}|gsm\d+", re.IGNORECASE)


def marks_of(cohort: Cohort) -> dict[str, Any]:
    """The cohort's name, the genes that mark it, and its digests, as plain data."""
    some = cohort.expression.sample(
        min(_SEARCHED, cohort.expression.shape[1]), axis=1, random_state=0
    )
    varied = some.loc[:, some.var().nlargest(_SEARCHED // 2).index]
    whole = varied.dropna(axis=1).iloc[:, : 5 * _BLOCKS * _BLOCK]
    by_mean = whole.mean().sort_values(kind="stable").index
    ordered = by_mean[max(len(by_mean) - _BLOCKS * _BLOCK, 0) // 2 :][: _BLOCKS * _BLOCK].tolist()
    genes = sorted(varied.columns.tolist())
    return {
        "cohort": cohort.name,
        "ordered": ordered,
        "of_samples": " ".join(sorted(_of_samples(cohort, ordered))),
        "genes": genes,
        "of_genes": " ".join(sorted(_of_genes(cohort, genes))),
    }


def marked_as(cohort: Cohort, marks: Iterable[dict[str, Any]]) -> str | None:
    """The first marked cohort that shares patients with this one. Format 1 has only names."""
    return next((mark["cohort"] for mark in marks if _matches(cohort, mark)), None)


def _matches(cohort: Cohort, mark: dict[str, Any]) -> bool:
    if "genes" not in mark:
        return bool(mark["cohort"] == cohort.name)
    samples = _of_samples(cohort, mark["ordered"]).intersection(mark["of_samples"].split())
    genes = _of_genes(cohort, mark["genes"]).intersection(mark["of_genes"].split())
    return bool(samples) or len(genes) >= _ENOUGH


def _of_samples(cohort: Cohort, genes: list[int]) -> set[str]:
    """A sample's order of genes outlasts any subset of patients, and its accession any pipeline."""
    values = cohort.expression.reindex(columns=genes).to_numpy(np.float32)
    texts = [
        f"{start} {np.argsort(row, kind='stable').tolist()}"
        for start in range(0, len(genes), _BLOCK)
        for row in values[:, start : start + _BLOCK]
        if np.isfinite(row).all() and len(set(row.tolist())) >= _BLOCK - 2
    ]
    public = map(_PUBLIC_ID.match, map(str, [*cohort.clinical.index, *cohort.patients]))
    return _digests([*texts, *(re.sub(r"[._]", "-", m[0].upper()) for m in public if m)])


def _of_genes(cohort: Cohort, genes: list[int]) -> set[str]:
    """The spacing of a gene's highest values outlasts z-scoring, and any subset of genes."""
    values = cohort.expression.reindex(columns=genes).to_numpy(float)
    gaps = np.diff(np.sort(-values, axis=0)[:_HIGHEST], axis=0).T
    telling = pd.DataFrame(gaps, genes)[(gaps > 0).sum(axis=1) == _HIGHEST - 1]
    shares = (1000 * telling.div(telling.sum(axis=1), axis=0)).round().astype(int)
    return _digests(map(str, shares.reset_index().to_numpy().tolist()))


def _digests(texts: Iterable[str]) -> set[str]:
    return {hashlib.sha256(text.encode()).hexdigest()[:12] for text in texts}
