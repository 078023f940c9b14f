"""What the library's estimators share: their inputs, their outputs, their score and their file."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from .._runtime.inputs import as_expression, as_outcome, as_table, labelled
from ..cohort import OUTCOME, Cohort
from ..errors import InputError
from ..evaluate.measures import C_INDEX, measure
from ..gene_sets import GeneSets


class Estimator(ClassifierMixin, BaseEstimator):
    """``decision_function`` gives a Series that is higher for a higher risk, ``predict`` an array.

    A subclass has a ``method``, its name in a model file. It is stored as its ``modules_`` and its
    ``parameters()``, and ``restore`` makes it again from them.
    """

    method: ClassVar[str]
    modules_: GeneSets
    classes_: np.ndarray
    marks_: list[dict[str, Any]]  # of its training patients, if it has kept any

    def decision_function(self, X: Any, *args: Any, **kwargs: Any) -> pd.Series:
        """Each sample's risk."""
        raise NotImplementedError

    def parameters(self) -> dict[str, Any]:
        """All that was learnt but the modules, as plain data."""
        raise NotImplementedError

    @classmethod
    def restore(cls, modules: GeneSets, parameters: dict[str, Any]) -> Self:
        """The fitted estimator that has these ``modules_`` and ``parameters``."""
        raise NotImplementedError

    def predict(self, X: Any, *args: Any, **kwargs: Any) -> np.ndarray:
        """The poor class where the risk is above 0, else the good one."""
        poor = self.decision_function(X, *args, **kwargs).to_numpy() > 0
        return self.classes_[poor.astype(int)]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The C-index if ``y`` has follow-up times, and else the accuracy."""
        features, outcome = labelled(X, y)
        known = outcome.filter(OUTCOME).notna().all(axis=1).to_numpy()
        features = X if isinstance(X, np.ndarray) else features
        if "years" not in outcome:
            right = self.predict(features) == outcome["event"].to_numpy()
            weights = None if sample_weight is None else np.asarray(sample_weight)[known]
            return float(np.average(right[known], weights=weights))
        risk = self.decision_function(features).to_numpy()
        return measure(C_INDEX, outcome.filter([*OUTCOME, "batch"]).assign(score=risk)[known]).value

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted estimator to a model file."""
        from .frozen_json import write_model

        check_is_fitted(self)
        write_model(self, Path(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """The estimator in a model file, which must be of this kind."""
        from .frozen_json import load_model

        estimator = load_model(path).estimator
        if not isinstance(estimator, cls):
            raise InputError(f"{path} holds a {type(estimator).__name__}, not a {cls.__name__}.")
        return estimator

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = False
        return tags


class Method(Estimator):
    """An estimator that takes log2 expression as it is, and scales each cohort in its own way.

    ``benchmark`` calls ``fit_cohorts`` and then ``predictions``. A method that can do a whole
    leave-one-out at once also has ``leave_patients_out(cohort)``, which returns as ``predictions``.
    """

    horizon: float = 5.0

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Learn from expression and an outcome, with ``groups`` naming each sample's cohort.

        A sample that ``y`` does not list has an unknown outcome.
        """
        return self.fit_cohorts(as_cohorts(X, y, groups, self.horizon))

    def fit_cohorts(self, cohorts: Iterable[Cohort]) -> Self:
        """Learn from cohorts that may differ in platform, genes and endpoint."""
        raise NotImplementedError

    def predictions(self, cohort: Cohort, reference: Cohort) -> pd.DataFrame:
        """By sample, its ``score`` and any further columns, such as a ``threshold``.

        A column ``variant`` tells apart several scores that come from one fit.
        """
        risk = self.decision_function(cohort.expression, reference.expression)
        return risk.to_frame("score")


def as_cohorts(X: Any, y: Any, groups: Any, horizon: float) -> list[Cohort]:
    """scikit-learn's arguments as cohorts."""
    expression = as_expression(X)
    listed, clinical = labelled(expression, y)
    if len(listed) < len(expression):
        clinical = clinical.reindex(expression.index)
    else:
        expression = listed
    if not clinical["event"].dropna().isin((0, 1)).all():
        raise InputError("Labels and events are 1 (poor) or 0 (good). Use cohort.labels().")
    if groups is None:
        return [Cohort("training", expression, clinical, horizon=horizon)]
    names = labelled(as_table(X), as_outcome(groups))[1]["event"]
    names = names if names.index.equals(expression.index) else names.reindex(expression.index)
    if names.isna().any():
        raise InputError("groups needs the name of a cohort for every sample.")
    parts = ((name, (names == name).to_numpy()) for name in names.unique())
    return [Cohort(str(n), expression[rows], clinical[rows], horizon=horizon) for n, rows in parts]
