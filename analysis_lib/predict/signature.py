"""A fixed signature: a method that has nothing to learn."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import Tags

from .._runtime.inputs import as_expression
from .._runtime.options import as_list
from ..cohort import Cohort
from ..errors import InputError, NotApplicable
from ..gene_sets import GeneSets
from ..genes import to_entrez
from .estimator import Method
from .reference import choose_reference, standardised


class Signature(Method):
    """The weighted mean of some genes' z-scores. ``genes`` is a list, or a dict of weights.

    ``learnt_from`` names the cohorts that gave the genes or weights, which ``benchmark`` skips.
    """

    method = "signature"
    is_fixed = True

    def __init__(
        self, genes: Mapping[Any, float] | Iterable[Any], learnt_from: Iterable[str] = ()
    ) -> None:
        self.genes = genes
        self.learnt_from = learnt_from

    @property
    def weights(self) -> pd.Series:
        """Each gene's weight, by Entrez id. A name that is no gene is left out."""
        weights, _ = self._matched
        if isinstance(self.genes, str) or not weights.any() or not np.isfinite(weights).all():
            raise InputError("A signature is a list of human genes, or a dict of their weights.")
        return weights.copy()

    @property
    def unrecognised(self) -> tuple[str, ...]:
        """The names that ``weights`` leaves out, as they mean no gene, or several."""
        return self._matched[1]

    @property
    def _matched(self) -> tuple[pd.Series, tuple[str, ...]]:
        genes = self.genes
        given = dict(genes) if isinstance(genes, Mapping | pd.Series) else dict.fromkeys(genes, 1)
        return _match(tuple(given), tuple(given.values()))

    @property
    def genes_(self) -> pd.Index:
        """The genes that the score reads."""
        return self.weights.index

    def fit_cohorts(self, cohorts: Iterable[Cohort]) -> Self:
        """Do nothing."""
        return self

    def decision_function(self, X: Any, reference: Any = None) -> pd.Series:
        """Each sample's score, against a reference cohort or else against ``X`` itself."""
        expression, weights = as_expression(X), self.weights
        scaled_to = choose_reference(expression, None) if reference is None else reference
        z = standardised(expression, as_expression(scaled_to).filter(weights.index))
        used = weights[z.columns].to_numpy()
        if not used.any():
            raise NotApplicable("None of the signature's genes is measured.")
        return pd.Series((z.to_numpy() * used).sum(axis=1) / abs(used).sum(), z.index, name="score")

    def predictions(self, cohort: Cohort, reference: Cohort) -> pd.DataFrame:
        """Each sample's ``score``, in a cohort that the signature was not learnt from."""
        if cohort.name.casefold() in map(str.casefold, as_list(self.learnt_from)):
            raise NotApplicable(
                f"The signature was learnt from a cohort called {cohort.name!r}, which cannot "
                "judge it. If these are other patients, give their cohort another name."
            )
        return super().predictions(cohort, reference)

    def parameters(self) -> dict[str, Any]:
        """The weights and their origin, as plain data."""
        weights = self.weights.rename(index=str).to_dict()
        return {"weights": weights, "learnt_from": as_list(self.learnt_from)}

    @classmethod
    def restore(cls, modules: GeneSets, parameters: dict[str, Any]) -> Self:
        """The inverse of ``parameters``."""
        return cls(parameters["weights"], tuple(parameters.get("learnt_from", ())))

    modules_ = GeneSets({})
    classes_ = np.array([0, 1])

    def __sklearn_tags__(self) -> Tags:
        return replace(super().__sklearn_tags__(), estimator_type=None)  # as the risk model

    def __sklearn_is_fitted__(self) -> bool:
        return True


@lru_cache(maxsize=64)
def _match(names: tuple[Any, ...], values: tuple[float, ...]) -> tuple[pd.Series, tuple[str, ...]]:
    genes = to_entrez(names)
    weights = pd.Series(values, genes.array, float, "weight").groupby(level=0).mean()
    return weights.rename(index=int).rename_axis("entrez"), tuple(
        map(str, genes.index[genes.isna()])
    )


def read_signature(path: str | PathLike[str]) -> Signature:
    """The signature in a gene list, a table of genes and weights, or up and down sets."""
    from ..io.gene_sets.weights import read_weights

    return Signature(read_weights(path))
