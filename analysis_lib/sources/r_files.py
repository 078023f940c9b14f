"""The objects in R's ``.rda``, ``.RData`` and ``.Rds`` files, as pandas tables."""

import warnings
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .plain import by_gene


@lru_cache(maxsize=2)  # a file often holds both a cohort's outcomes and its expression
def read_objects(path: Path) -> dict[str, Any]:
    """Every object of the file, by name."""
    import rdata  # slow to import, and not needed once the tables are converted

    with warnings.catch_warnings():
        # Bioconductor's classes come back as plain namespaces, which is all that is needed.
        warnings.filterwarnings("ignore", "Missing constructor for R class")
        if path.suffix == ".Rds":  # one named list
            return rdata.read_rds(path, default_encoding="latin1")
        return rdata.read_rda(path, default_encoding="latin1")


def read_object(path: Path) -> Any:
    """The file's only object."""
    (only,) = read_objects(path).values()
    return only


def matrix(values: Any) -> pd.DataFrame:
    """An R matrix, with rows that have no names numbered."""
    return values.to_pandas().rename_axis(index=None, columns=None)


def expression_set(path: Path) -> pd.DataFrame:
    """The features by samples of the file's ExpressionSet."""
    return matrix(read_object(path).assayData["exprs"])


def numbers(column: pd.Series) -> pd.Series:
    """A column of any type as floats, with NaN for what is not a number."""
    return pd.to_numeric(column.astype(str), errors="coerce").astype(np.float64)


def by_probe(values: pd.DataFrame, jetset_scores: Path) -> pd.DataFrame:
    """Rows that are named by Affymetrix probe, averaged by Entrez id."""
    return by_gene(values, numbers(read_object(jetset_scores)["EntrezID"]).reindex(values.index))
