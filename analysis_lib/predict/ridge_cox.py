"""The risk model's learner, on any features."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._runtime.inputs import as_table, labelled
from ..cohort import OUTCOME
from ..errors import InputError, NotApplicable
from ..evaluate.follow_up import FollowUp
from ..gene_sets import GeneSets
from ..modules.discretize import numeric_values
from .estimator import Estimator
from .risk.ridge import PENALTIES, Design, check_penalties, ridge_step


class RidgeCox(Estimator):
    """One Newton step from zero of ridge Cox regression, averaged over ``penalties``.

    Features are standardised, and a penalty is multiplied by their number. If the outcome has a
    column ``batch``, patients are compared only within one. NaN, or a column that new data lacks,
    counts as the training mean. After ``fit``, ``coef_`` is in each feature's own units.
    """

    method = "ridge-cox"
    modules_ = GeneSets({})
    classes_ = np.array([0, 1])

    def __init__(self, penalties: Sequence[float] = PENALTIES) -> None:
        self.penalties = penalties

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from follow-up or labels, on the samples whose outcome is known."""
        check_penalties(self.penalties)
        table, clinical = labelled(X, y)
        known = np.flatnonzero(clinical.filter(OUTCOME).notna().all(axis=1))
        batch = pd.factorize(clinical.reindex(columns=["batch"])["batch"], use_na_sentinel=False)[0]
        outcome = FollowUp.of(clinical.iloc[known])
        expected = outcome.expected_events(batch[known])
        if not (residuals := outcome.event - expected).any():
            raise NotApplicable("Ridge Cox needs training patients who differ in outcome.")
        strata = [np.flatnonzero(batch[known] == number) for number in np.unique(batch[known])]
        values, order = _numbers(table), np.concatenate(strata)
        blocks = [values[known[rows]].astype(np.float32, copy=False) for rows in strata]
        mean, scale = _standardise(blocks)
        design = Design(blocks, [np.arange(len(mean))] * len(blocks), len(mean))
        each = np.ones(len(self.penalties))
        weights = ridge_step(
            design,
            np.outer(residuals[order], each),
            np.outer(expected[order], each),
            np.multiply(self.penalties, design.row_squares().mean(dtype=float) or 1.0),
        )
        self.coef_ = pd.Series(weights.mean(axis=1) * scale, table.columns, float, "coefficient")
        self.mean_ = pd.Series(mean, table.columns, float, "mean")
        return self

    def contributions(self, X: Any) -> pd.DataFrame:
        """Samples by features: what each adds to each score."""
        check_is_fitted(self)
        features = self.coef_.index
        if isinstance(X, np.ndarray | list):
            if np.shape(X)[1:] != features.shape:
                raise InputError(f"An array needs the {len(features)} columns of training.")
            X = pd.DataFrame(X, columns=features)
        if not features.isin((table := as_table(X)).columns).any():
            raise InputError(f"The table has none of the model's features, such as {features[0]}.")
        table = table.reindex(columns=features)
        added = np.subtract(_numbers(table), self.mean_.to_numpy(), order="C")
        added *= self.coef_.to_numpy()
        added[np.isnan(added)] = 0
        return pd.DataFrame(added, table.index, features)

    def decision_function(self, X: Any) -> pd.Series:
        """Each sample's log hazard ratio against the mean training patient, shrunk towards 0."""
        added = self.contributions(X)
        return pd.Series(added.to_numpy().sum(axis=1), added.index, name="score")

    def parameters(self) -> dict[str, Any]:
        """The features, their means and their coefficients, as plain data."""
        learnt = {"mean": self.mean_.tolist(), "coefficients": self.coef_.tolist()}
        return {"features": self.coef_.index.tolist()} | learnt

    @classmethod
    def restore(cls, modules: GeneSets, parameters: dict[str, Any]) -> Self:
        """The inverse of ``parameters``."""
        model, features = cls(), parameters["features"]
        model.coef_ = pd.Series(parameters["coefficients"], features, float, "coefficient")
        model.mean_ = pd.Series(parameters["mean"], features, float, "mean")
        return model

    def __sklearn_tags__(self) -> Tags:
        return replace(super().__sklearn_tags__(), estimator_type=None)  # as the risk model


def _numbers(table: pd.DataFrame) -> np.ndarray:
    values = numeric_values(table, "features")
    if np.isinf(values).any():
        raise InputError("A feature is infinite. Set it to NaN, unmeasured.")
    return values


def _standardise(blocks: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Centre each stratum and scale them all, in place. Gives the means and one over the spreads.

    A spread is taken over the strata in which the feature varies, or a gene that most cohorts lack
    would be blown up in the others.
    """
    total, count, squares, varying = np.zeros((4, blocks[0].shape[1]))
    for block in blocks:
        varies = np.fmax.reduce(block) > np.fmin.reduce(block)
        missing = np.isnan(block)
        block[missing] = 0
        sums, measured = block.sum(axis=0, dtype=float), len(block) - missing.sum(axis=0)
        block -= (sums / np.maximum(measured, 1)).astype(np.float32)
        block[missing | ~varies] = 0
        total += sums
        count += measured
        squares += np.einsum("ij,ij->j", block, block)
        varying += measured * varies
    scale = np.sqrt(np.divide(varying, squares, out=np.zeros_like(squares), where=squares > 0))
    for block in blocks:
        block *= scale.astype(np.float32)
    return total / np.maximum(count, 1), scale
