"""A trained predictor that can be handed on: a fitted estimator, and how its method fared."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from .._runtime.inputs import as_expression
from ..cohort import Cohort
from ..errors import InputError, NotApplicable
from .reference import Reference, check_coverage, check_platform, choose_reference, row_chunks

GROUPS = ("low", "intermediate", "high")
DRIVERS = 3


@dataclass(frozen=True, eq=False)
class SavedModel:
    """A fitted ``estimator``, and plain data ``about`` its training and validation.

    To ``benchmark`` it is a method whose fit does nothing.
    """

    estimator: Any
    about: dict[str, Any] = field(default_factory=dict, repr=False)
    is_fixed = True

    def __sklearn_clone__(self) -> Self:
        return self

    def fit_cohorts(self, cohorts: Iterable[Cohort]) -> Self:
        """Do nothing."""
        return self

    def predictions(self, cohort: Cohort, reference: Cohort) -> pd.DataFrame:
        """What the estimator gives ``benchmark``, on a cohort that it did not learn from."""
        if any(part["cohort"] == cohort.name for part in self.about.get("trained_on", ())):
            raise NotApplicable(
                f"The model learnt from a cohort called {cohort.name!r}, which cannot judge it. "
                "If these are other patients, give their cohort another name."
            )
        return self._method.predictions(cohort, reference)

    def decision_function(self, X: Any, reference: Any = None) -> pd.Series:
        """Each sample's score, as the estimator gives it."""
        return self._method.decision_function(X, reference)

    def predict(self, expression: Any, reference: Any = None) -> pd.DataFrame:
        """Each patient's risk, its place in the reference cohort, and the modules that drive it.

        Without a ``reference`` the patients are their own, if there are enough of them.
        """
        expression, method = as_expression(expression), self._method
        if not getattr(method, "standardised_", True):
            raise InputError(
                "This model was fitted to values as they were, so no reference can bring other "
                "patients to its scale. Fit it with standardise=True, or call decision_function."
            )
        reference = None if reference is None else as_expression(reference)
        described, measured = self._check(expression, reference)
        cohort = expression if reference is None else reference
        risk = method.decision_function(expression, cohort).rename("risk")
        usual = risk if reference is None else method.decision_function(cohort, cohort)
        percentile = percentiles(risk, usual)
        columns = [risk, risk_groups(percentile).astype(str), percentile]
        if hasattr(method, "probability"):
            columns.append(method.probability(risk))
        if method.modules_:
            # Each call reads the whole reference again, so the chunks grow with it.
            drivers = (
                self._drivers(method.contributions(c, cohort), described.z_scores(c), percentile)
                for c in row_chunks(expression, len(cohort) // 4)
            )
            columns.append(pd.concat(drivers))
        table = pd.concat([*columns, measured.rename("genes_measured")], axis=1)
        return table.rename_axis("sample")

    @property
    def _method(self) -> Any:
        if not hasattr(self.estimator, "fit_cohorts"):
            raise InputError(
                f"This model is a {type(self.estimator).__name__}, which takes features and not "
                "expression. Give them to its .estimator, or make a model with `compendium train`."
            )
        return self.estimator

    def _check(
        self, expression: pd.DataFrame, reference: pd.DataFrame | None
    ) -> tuple[Reference, pd.Series]:
        """Refuse what cannot be scored; else describe the reference and count usable genes."""
        described = Reference.of(choose_reference(expression, reference))
        measured = check_coverage(expression, described, self.estimator.genes_)
        if reference is not None:
            check_platform(expression, described)
        return described, measured

    def _drivers(
        self, contributions: pd.DataFrame, z: pd.DataFrame, percentile: pd.Series
    ) -> pd.DataFrame:
        """The modules that push furthest towards each patient's side of the reference's median.

        A module can raise a risk by being down, so each comes with the direction of its genes.
        """
        values, names = contributions.to_numpy(), contributions.columns
        side = np.where(percentile.loc[z.index] >= 50, 1, -1)
        order = np.argsort(-side[:, None] * values, axis=1, kind="stable")[:, :DRIVERS]
        sums = self.estimator.modules_.select(names).membership(z.columns) @ z.to_numpy().T
        patients, columns = np.arange(len(z)), {}
        for rank, modules in enumerate(order.T, start=1):
            effects = values[patients, modules]
            pushes = effects * side > 0
            direction = np.where(sums[modules, patients] > 0, "up", "down")
            columns[f"driver_{rank}"] = np.where(pushes, names[modules], "")
            columns[f"direction_{rank}"] = np.where(pushes, direction, "")
            columns[f"effect_{rank}"] = np.where(pushes, effects, np.nan)
        return pd.DataFrame(columns, z.index)


def percentiles(risk: pd.Series, reference: pd.Series) -> pd.Series:
    """The percentage of the reference with a lower risk, a tie counting as half."""
    below = sum(np.sort(reference).searchsorted(risk, side) for side in ("left", "right")) / 2
    return pd.Series(100 * below / len(reference), risk.index, name="percentile")


def risk_groups(percentile: pd.Series) -> pd.Series:
    """The third of the reference in which each percentile falls."""
    return pd.cut(percentile, [-1, 100 / 3, 200 / 3, 101], labels=GROUPS).rename("group")
