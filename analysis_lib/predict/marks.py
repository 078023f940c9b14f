"""One-way digests by which a model knows its training patients again, under any name.

Each is of an order, and not of values, so none gives a measurement away.
"""

import hashlib
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from ..cohort import Cohort

_BLOCKS, _BLOCK = 3, 20  # twenty genes of like means can stand in 2e18 orders
_SEARCHED = 2000  # genes
_HIGHEST = 12  # samples
_PUBLIC_ID = re.compile(r"tcga[-._]\w\w[-._]\w{4}|gsm\d+", re.IGNORECASE)


def marks_of(cohort: Cohort) -> dict[str, Any]:
    """The cohort's name, the genes that mark it, and its digests, as plain data."""
    some = cohort.expression.iloc[:, :: cohort.expression.shape[1] // _SEARCHED + 1].dropna(axis=1)
    varied = some.loc[:, some.var().nlargest(5 * _BLOCKS * _BLOCK).index]
    by_mean = varied.mean().sort_values(kind="stable").index
    genes = by_mean[max(len(by_mean) - _BLOCKS * _BLOCK, 0) // 2 :][: _BLOCKS * _BLOCK].tolist()
    return {
        "cohort": cohort.name,
        "genes": genes,
        "digests": " ".join(sorted(_digests(cohort, genes))),
    }


def marked_as(cohort: Cohort, marks: Iterable[dict[str, Any]]) -> str | None:
    """The first marked cohort that shares a patient with this one. Format 1 has only names."""
    for mark in marks:
        if "digests" not in mark:
            if mark["cohort"] == cohort.name:
                return mark["cohort"]
        elif not _digests(cohort, mark["genes"]).isdisjoint(mark["digests"].split()):
            return mark["cohort"]
    return None


def _digests(cohort: Cohort, genes: list[int]) -> set[str]:
    values = cohort.expression.reindex(columns=genes).to_numpy(np.float32)
    # A sample's order of genes outlasts a subset of the patients, and any change of units.
    blocks = (values[:, start : start + _BLOCK] for start in range(0, len(genes), _BLOCK))
    texts = [
        f"{n} {_order(row)}" for n, b in enumerate(blocks) for row in b if _is_telling(row, 18)
    ]
    # The order of a gene's highest samples in the next two genes outlasts z-scoring the cohort.
    for gene in range(0, len(genes) - 2, 3):
        top = values[np.argsort(-values[:, gene], kind="stable")[:_HIGHEST], gene : gene + 3]
        if all(_is_telling(column, _HIGHEST) for column in top.T):
            texts.append(f"{gene} {_order(top[:, 1])} {_order(top[:, 2])}")
    # A public accession outlasts normalising the arrays anew.
    public = pd.Series([*cohort.clinical.index, *cohort.patients], dtype=str).map(_PUBLIC_ID.match)
    texts += (re.sub(r"[._]", "-", found[0].upper()) for found in public.dropna())
    return {hashlib.sha256(text.encode()).hexdigest()[:12] for text in texts}


def _is_telling(values: np.ndarray, distinct: int) -> bool:
    return bool(np.isfinite(values).all()) and len(set(values.tolist())) >= distinct


def _order(values: np.ndarray) -> list[int]:
    return np.argsort(values, kind="stable").tolist()
