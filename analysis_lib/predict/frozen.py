"""A trained predictor that can be handed on: a fitted estimator, and how its method fared."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from .._runtime.inputs import as_expression
from ..cohort import Cohort
from ..errors import InputError, NotApplicable
from ..evaluate.intervals import Interval
from . import drivers
from .marks import marked_as
from .reference import ENOUGH_GENES, Reference, check_coverage, choose_reference, on_shared_genes
from .resemblance import check_centring, check_platform, doubts
from .risk.assessment import Assessment, assess, known_rate
from .risk.probability import COLUMNS

GROUPS = ("low", "intermediate", "high")
LARGEST_PANEL = 1000  # genes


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

    def learnt_from(self, cohort: Cohort) -> str | None:
        """The training cohort with which this one shares patients, whatever it is called."""
        return marked_as(cohort, getattr(self.estimator, "marks_", ()))

    def predictions(self, cohort: Cohort, reference: Cohort) -> pd.DataFrame:
        """What the estimator gives ``benchmark``, on a cohort that it did not learn from."""
        if name := self.learnt_from(cohort):
            raise NotApplicable(f"The model learnt from these patients, as the cohort {name!r}.")
        return self._method.predictions(cohort, reference)

    def decision_function(self, X: Any, reference: Any = None) -> pd.Series:
        """Each sample's score, as the estimator gives it."""
        if self.warning:
            warnings.warn(self.warning, stacklevel=2)
        return self._method.decision_function(X, reference)

    def held_out(self, measure: str = "C-index") -> Interval | None:
        """The figure on held-out patients, pooled over the training cohorts."""
        rows = [row for row in self.about.get("validation", ()) if row["measure"] == measure]
        return _interval(rows[-1]) if rows else None

    @property
    def warning(self) -> str:
        """A sentence if the validation does not show that the model beats chance."""
        measure = "C-index" if self.held_out() else "AUC"
        found = self.held_out(measure)
        if "validation" not in self.about or (found and found.low > 0.5):
            return ""
        figure = f"its held-out {measure} is {found}" if found else "it could not be tested"
        return f"This model is not shown to beat chance: {figure}."

    def probability(self, risk: pd.Series, base_rate: float, reference: Any = None) -> pd.DataFrame:
        """``probability``, ``probability_low`` and ``probability_high`` of an event by the horizon.

        ``base_rate`` is the share with an event among the patients whose risks are the
        ``reference``, by default these same ones.
        """
        if not hasattr(self.estimator, "calibration_"):
            raise InputError("Only a risk model gives probabilities, so leave the base rate out.")
        usual = risk if reference is None else reference
        return self.estimator.calibration_.chances(risk, usual, base_rate)

    def predict(
        self,
        expression: Any,
        reference: Any = None,
        clinical: pd.DataFrame | None = None,
        base_rate: float | None = None,
        endpoint: str = "",
    ) -> pd.DataFrame:
        """Each patient's risk, its place in the reference cohort, and what drives it.

        Without a ``reference`` the patients are their own, if there are enough of them.
        ``clinical`` is as from ``read_clinical``, with rows for the patients and the reference: a
        risk model adds its variables. ``probability`` is empty unless a ``base_rate`` or the
        reference's outcomes there anchor it; ``endpoint`` names the event that they count.
        The table's ``attrs`` hold ``notes``, the ``parts`` that can be drivers, and by sample the
        ``doubts`` that begin its ``warning``.
        """
        expression, method = as_expression(expression), self._method
        reference = None if reference is None else as_expression(reference)
        cohort = on_shared_genes(expression, choose_reference(expression, reference))
        measured, doubted = self._check(expression, cohort, reference is not None)
        if method.method == "risk":
            found = assess(method, expression, cohort, clinical, self.about)
        elif clinical is not None or base_rate is not None:
            raise InputError("Only a risk model takes clinical variables or a base rate.")
        else:
            risk = method.decision_function(expression, cohort)
            usual = risk if reference is None else method.decision_function(cohort, cohort)
            found = Assessment(risk, usual)
        percentile = percentiles(found.risk, found.usual)
        columns = [found.risk.rename("risk"), risk_groups(percentile).astype(str), percentile]
        columns.append(self._chances(found, clinical, base_rate, endpoint))
        if len(found.shares):
            columns.append(drivers.of_processes(found.shares, found.parts, found.risk, percentile))
        elif method.modules_:
            columns.append(drivers.of_modules(method, expression, cohort, percentile))
        table = pd.concat([*columns, found.alone, measured.rename("genes_measured")], axis=1)
        said = {n: f"{self.warning} {self.panel_cost(n)}".strip() for n in measured.unique()}
        warning = (doubted + " " + measured.map(said)).str.strip()
        table = table.assign(warning=warning).rename_axis("sample")
        table.attrs = {
            "notes": found.notes,
            "parts": found.parts.to_dict("index"),
            "doubts": doubted[doubted != ""].to_dict(),
        }
        return table

    @property
    def _method(self) -> Any:
        if not hasattr(self.estimator, "fit_cohorts"):
            raise InputError(
                f"This model is a {type(self.estimator).__name__}, which takes features and not "
                "expression. Give them to its .estimator, or make a model with `compendium train`."
            )
        return self.estimator

    def _check(
        self, expression: pd.DataFrame, cohort: pd.DataFrame, is_other: bool
    ) -> tuple[pd.Series, pd.Series]:
        """Refuse what cannot be scored, and else give each sample's usable genes and doubts."""
        if not getattr(self.estimator, "standardised_", True):
            raise InputError(
                "This model was fitted to values as they were, so no reference can bring other "
                "patients to its scale. Fit it with standardise=True, or call decision_function."
            )
        described = Reference.of(cohort, unit_free=True)
        measured = check_coverage(expression, described, self.estimator.genes_, self.smallest_panel)
        if is_other:
            check_centring(expression, cohort)
            score = getattr(self.estimator, "score_", None)
            check_platform(expression, described, getattr(score, "damping", None))
        return measured, doubts(expression, described, cohort)

    @property
    def smallest_panel(self) -> int:
        """The fewest genes with which the model is of use."""
        useful = [row["genes"] for row in self.about.get("panels", ()) if row["is_useful"]]
        return min(useful, default=ENOUGH_GENES)

    def panel_cost(self, genes: int) -> str:
        """A sentence on what is lost with so few genes, if that was measured."""
        panels = self.about.get("panels")
        if not panels or genes > min(LARGEST_PANEL, len(self.estimator.genes_) / 2):
            return ""
        nearest = min(panels, key=lambda row: abs(np.log(row["genes"] / genes)))
        return (
            f"Only {genes} of the model's genes are measured. On held-out patients, random panels "
            f"of {nearest['genes']} changed the C-index by {_interval(nearest):+.3f}."
        )

    def _chances(
        self, found: Assessment, clinical: pd.DataFrame | None, rate: Any, endpoint: str
    ) -> pd.DataFrame:
        usual, horizon = found.usual, self.about.get("horizon_years", True)
        if rate is None and clinical is not None and "event" in clinical:
            rate, usual = known_rate(found, clinical, self.estimator.horizon)
            endpoint, horizon = endpoint or "the clinical table's event", "years" in clinical
        if rate is None or found.calibration is None:
            return pd.DataFrame(np.nan, found.risk.index, COLUMNS).assign(endpoint="")
        learnt = ", ".join(dict.fromkeys(c["endpoint"] for c in self.about.get("trained_on", ())))
        endpoint = endpoint or "the base rate's event" + (learnt and f" (learnt from {learnt})")
        years = self.estimator.horizon
        when = f" within {years:g} year{'s' * (years != 1)}" if horizon else ""
        return found.calibration.chances(found.risk, usual, rate).assign(endpoint=endpoint + when)


def _interval(row: dict[str, Any]) -> Interval:
    return Interval(*(np.nan if row[end] is None else row[end] for end in Interval._fields))


def percentiles(risk: pd.Series, reference: pd.Series) -> pd.Series:
    """The percentage of the reference with a lower risk, a tie counting as half."""
    below = sum(np.sort(reference).searchsorted(risk, side) for side in ("left", "right")) / 2
    return pd.Series(100 * below / len(reference), risk.index, name="percentile")


def risk_groups(percentile: pd.Series) -> pd.Series:
    """The third of the reference in which each percentile falls."""
    return pd.cut(percentile, [-1, 100 / 3, 200 / 3, 101], labels=GROUPS).rename("group")
