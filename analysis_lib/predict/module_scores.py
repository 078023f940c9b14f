"""Expression to module scores, by any of the field's methods, as a step of a pipeline."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from types import FunctionType
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._runtime.arguments import check_count
from .._runtime.inputs import as_expression
from .._runtime.shared import Shared
from ..cohort import Cohort
from ..errors import InputError, NotApplicable, unknown
from ..evaluate.follow_up import FollowUp
from ..gene_sets import GeneSets
from ..modules import scores
from ..modules.activity import Sets, module_activity
from ..modules.discretize import Discretizer
from ..modules.scores import ZScores
from .estimator import as_cohorts

# What each method makes of the genes first.
READS = {
    "mean": "z",
    "ssgsea": "ranks",
    "singscore": "ranks",
    "plage": "z",
    "corg": "z",
    "activity": "levels",
}
_LEARNT = ("plage", "corg")
_SCALES: dict[str, Any] = {"z": ZScores, "levels": Discretizer}
# In the ``attrs`` of a table of z-scores in which 0 stands for a gene that is not measured.
ZERO_FILLED = "zero_filled"

Scorer = Callable[[pd.DataFrame, GeneSets], pd.DataFrame]


@dataclass(frozen=True, eq=False)
class Scaled:
    """A cohort's genes relative to a reference cohort, each form worked out once in ``shared``."""

    cohort: Cohort
    reference: Cohort
    shared: Shared = field(default_factory=Shared)

    @property
    def key(self) -> Hashable:
        """Within one benchmark, the samples' names stand for their values."""
        return self.cohort.name, *(tuple(c.clinical.index) for c in (self.cohort, self.reference))

    def genes(self, form: str) -> pd.DataFrame:
        """Samples by genes as "z", "ranks", "levels" or "expression", NaN where unmeasured."""
        expression = self.cohort.expression
        if form == "expression":
            return expression
        return self.shared.get(
            (form, self.key), lambda: _as(form, expression, _scale(form, self.reference.expression))
        )


class ModuleScores(TransformerMixin, BaseEstimator):
    """Log2 expression, samples by genes, to a DataFrame of samples by ``sets``.

    ``method`` is "mean", "ssgsea", "singscore", "plage", "corg", "activity", or a function of the
    expression and the sets that returns such a table. ``sets`` may be a function that finds them in
    the training table. Only "corg" needs outcomes.

    A gene that is absent or NaN takes no part. A set needs ``min_genes`` measured genes, or all of
    a smaller set: with fewer in training it is left out, and with fewer in a sample it is NaN.
    """

    def __init__(
        self,
        sets: Sets | Callable[[pd.DataFrame], Sets],
        method: str | Scorer = "mean",
        min_genes: int = 3,
    ) -> None:
        self.sets = sets
        self.method = method
        self.min_genes = min_genes

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn each gene's usual level, ``sets_``, and PLAGE's or CORG's ``weights_``."""
        expression = _expression(X)
        if self.method != "corg":
            cohort = Cohort("training", expression, expression[[]])
        elif y is None:
            raise InputError("CORG picks genes by outcome. Give fit the outcomes too.")
        else:
            (cohort,) = as_cohorts(expression, y, None, Cohort.horizon)
        self.learn([Scaled(cohort, cohort)], lambda: expression)
        self.scale_ = _scale(self._reads, expression)
        counts = self.sets_.membership(expression.columns) @ expression.notna().any().to_numpy()
        self.scored_ = pd.Index(self.sets_, name="module")[counts >= self._needed()]
        if self.scored_.empty:
            raise NotApplicable(f"No set has {self.min_genes} genes that the table measures.")
        return self

    def transform(self, X: Any) -> pd.DataFrame:
        """Each sample's scores, with z-scores and levels relative to the training samples."""
        check_is_fitted(self, "scored_")
        genes = _as(self._reads, _expression(X), self.scale_)
        return self._scores(genes).reindex(columns=self.scored_)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The names of the sets that are scored."""
        return self.scored_.to_numpy()

    def learn(self, cohorts: Sequence[Scaled], table: Callable[[], pd.DataFrame]) -> None:
        """What ``fit`` learns that holds for any platform. ``table`` gives all training samples."""
        if not callable(self.method) and self.method not in tuple(READS):
            raise unknown("scoring method", self.method, READS)
        check_count("min_genes", self.min_genes)
        sets = self.sets(table()) if callable(self.sets) else self.sets
        self.sets_ = sets if isinstance(sets, GeneSets) else GeneSets(sets)  # it keeps its digest
        if not self.sets_:
            raise NotApplicable("There are no gene sets to score.")
        if self.method in _LEARNT:
            tables = [part.genes("z") for part in cohorts]
            self.genes_ = pd.Index(np.unique(np.concatenate([z.columns for z in tables])))
            key = (self.method, self.sets_.digest, *(part.key for part in cohorts))
            self.weights_ = cohorts[0].shared.get(key, lambda: self._weights(cohorts))

    def of_cohort(self, scaled: Scaled) -> pd.DataFrame:
        """Scores that compare across platforms: z-scores in the reference, or activity as it is."""

        def make() -> pd.DataFrame:
            own = self._scores(scaled.genes(self._reads))
            if self.method == "activity":
                return own.dropna(axis=1, how="all")
            if scaled.reference is scaled.cohort:
                return ZScores.fit(own).transform(own)
            usual = Scaled(scaled.reference, scaled.reference, scaled.shared).genes(self._reads)
            return ZScores.fit(self._scores(usual)).transform(own)

        # A callable object is copied for each fit, so two of them cannot be told to be the same.
        if self.method in _LEARNT or not isinstance(self.method, str | FunctionType):
            return make()
        return scaled.shared.get((self.method, self.min_genes, self.sets_.digest, scaled.key), make)

    @property
    def _reads(self) -> str:
        return "expression" if callable(self.method) else READS[self.method]

    def _needed(self) -> np.ndarray:
        return self.sets_.sizes().to_numpy().clip(1, self.min_genes)

    def _weights(self, cohorts: Sequence[Scaled]) -> sparse.csr_array:
        parts = [part.genes("z").reindex(columns=self.genes_).to_numpy().T for part in cohorts]
        z = np.ascontiguousarray(np.hstack(parts))
        z[np.isnan(z)] = 0
        members = self.sets_.membership(self.genes_)
        if self.method == "plage":
            return scores.plage_weights(z, members)
        outcome = np.concatenate([_residuals(part.cohort) for part in cohorts])
        known = ~np.isnan(outcome)
        if not outcome[known].any():
            raise NotApplicable("CORG needs training patients who differ in outcome.")
        return scores.corg_weights(z.compress(known, axis=1), members, outcome[known])

    def _scores(self, genes: pd.DataFrame) -> pd.DataFrame:
        names = pd.Index(self.sets_, name="module")
        if self.method in _LEARNT:
            genes = genes.reindex(columns=self.genes_)
        values = np.ascontiguousarray(genes.to_numpy(np.float32).T)
        members = self.sets_.membership(genes.columns).astype(np.float32)
        if not members.nnz:
            raise NotApplicable("None of the sets' genes is measured.")
        with np.errstate(divide="ignore", invalid="ignore"):
            if callable(self.method):
                found = _by_function(self.method, genes, self.sets_).T
            elif self.method == "activity":
                found = module_activity(genes, self.sets_).to_numpy(np.float32).T
            elif self.method in _LEARNT:
                found = scores.weighted_sum(values, self.weights_)
            else:
                found = getattr(scores, self.method)(values, members)
        is_known = (scores.measured(values, members) >= self._needed()[:, None]) & np.isfinite(
            found
        )
        return pd.DataFrame(np.where(is_known, found, np.nan).T, genes.index, names)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _expression(X: Any) -> pd.DataFrame:
    table = as_expression(X)
    if not len(table):
        raise InputError("The expression table has no samples.")
    return table.mask(table == 0) if getattr(X, "attrs", {}).get(ZERO_FILLED) else table


def _scale(form: str, reference: pd.DataFrame) -> Any:
    if form in _SCALES and len(reference) < 2:
        raise NotApplicable("One sample is too few to standardise. ssGSEA and singscore need none.")
    return _SCALES[form].fit(reference) if form in _SCALES else None


def _as(form: str, expression: pd.DataFrame, scale: Any) -> pd.DataFrame:
    if form in _SCALES:
        return scale.transform(expression)
    return scores.ranks(expression) if form == "ranks" else expression


def _residuals(cohort: Cohort) -> np.ndarray:
    """How much worse than usual each patient did within their batch, NaN if that is unknown."""
    known = cohort.clinical.filter(["years", "event"]).notna().all(axis=1).to_numpy()
    outcome, residuals = FollowUp.of(cohort.clinical[known]), np.full(len(known), np.nan)
    residuals[known] = outcome.event - outcome.expected_events(cohort.batches.to_numpy()[known])
    return residuals


def _by_function(scorer: Scorer, expression: pd.DataFrame, sets: GeneSets) -> np.ndarray:
    """Other libraries take no NaN: absent genes are dropped, and gaps get the gene's mean."""
    table = expression.dropna(axis=1, how="all")
    table = table.mask(table.isna(), table.mean(), axis=1)
    found = scorer(table, sets.restrict(table.columns))
    if not (
        isinstance(found, pd.DataFrame)
        and found.columns.isin(list(sets)).any()
        and table.index.isin(found.index).any()
    ):
        raise InputError("A scoring function must return a DataFrame of samples by sets, by name.")
    return found.reindex(index=table.index, columns=list(sets)).to_numpy(float)
