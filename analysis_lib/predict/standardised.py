"""Any estimator of scikit-learn or scikit-survival, as a method that learns from cohorts."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from .._runtime.shared import Shared
from .._runtime.units import UNITS_A_YEAR
from ..cohort import Cohort
from ..errors import InputError, NotApplicable
from ..evaluate.follow_up import FollowUp
from .module_scores import ZERO_FILLED, ModuleScores, Scaled
from .ridge_cox import RidgeCox
from .simple_bayes import SimpleBayes

LABELS, FOLLOW_UP, RESIDUALS = "labels", "follow-up", "residuals"
_OF_CLASSES = ("decision_function", "predict_proba")
_WRAPPERS = ("sklearn.", "sksurv.metrics", "sksurv.meta.stacking")
_HELD_AS = ("best_estimator_", "estimator_", "final_estimator_", "estimator", "meta_estimator")


def can_score(estimator: Any) -> bool:
    """Whether this has a ``fit`` and a way to give scores. A stack shows one only once fitted."""
    model = _last_step(estimator)
    has_way = any(hasattr(type(model), way) for way in ("predict", *_OF_CLASSES))
    return hasattr(estimator, "fit") and (has_way or hasattr(estimator, "predict"))


class Standardised:
    """Gives ``estimator`` z-scores of each cohort, with 0 where a gene is not measured.

    A classifier learns the labels at the horizon, a survival model the follow-up, and any other
    regressor how much worse than usual each patient did (the martingale residual).

    ``ModuleScores`` at the head of a pipeline scores each cohort's own expression, and the rest of
    the pipeline gets the z-scores of those scores. ``shared`` keeps what other fits can use again.
    """

    def __init__(self, estimator: Any, shared: Shared | None = None) -> None:
        self.learns, self.shared = _learns(estimator), shared or Shared()
        if self.learns == FOLLOW_UP:
            _refuse_selection_by_classes(estimator)
        has_scorer = isinstance(estimator, Pipeline) and isinstance(estimator[0], ModuleScores)
        self.scorer = estimator[0] if has_scorer else None
        self.estimator = estimator[1:] if has_scorer else estimator

    def fit_cohorts(self, cohorts: Sequence[Cohort]) -> Self:
        """Fit on all the cohorts together, and on every feature that one of them measures."""
        targets = [self._target(cohort) for cohort in cohorts]
        y = pd.concat(targets)
        if self.learns == LABELS and y.nunique() < 2:
            raise NotApplicable("A classifier needs training patients of both outcomes.")
        if self.learns != LABELS and not any((c.clinical["event"] == 1).any() for c in cohorts):
            raise NotApplicable("No training patient had an event.")
        parts = [self._scaled(cohort, cohort) for cohort in cohorts]
        if self.scorer:
            self.scorer.learn(parts, lambda: pd.concat(part.genes("z") for part in parts))
        tables = [self._table(part) for part in parts]
        listed = tables if self.scorer else [cohort.expression for cohort in cohorts]
        self.features_ = listed[0].columns.append([t.columns for t in listed[1:]]).unique()
        self.features_ = self.features_.rename(None).sort_values()
        if self.features_.empty:
            raise NotApplicable("No set has enough genes that the training cohorts measure.")
        if self.learns == FOLLOW_UP:
            y = self._records(cohorts, targets)
        self.estimator.fit(self._stacked(tables, [target.index for target in targets]), y)
        return self

    def predictions(self, cohort: Cohort, reference: Cohort) -> pd.DataFrame:
        """Each sample's ``score``, which is higher for a higher risk."""
        table = self._table(self._scaled(cohort, reference))
        if not table.columns.isin(self.features_).any():
            raise NotApplicable(f"{cohort.name} shares no gene with the training cohorts.")
        features, estimator = self._stacked([table], [table.index]), self.estimator
        if _is_of_scikit_survival(model := _last_step(estimator)):
            is_risk = getattr(model, "_predict_risk_score", True)  # some predict a time
            score = np.asarray(estimator.predict(features)) * (1 if is_risk else -1)
        elif hasattr(estimator, "decision_function"):
            score = estimator.decision_function(features)
        elif hasattr(estimator, "predict_proba"):
            score = np.asarray(estimator.predict_proba(features))[:, 1]
        else:
            score = estimator.predict(features)
        return pd.DataFrame({"score": np.asarray(score, float).ravel()}, features.index)

    def _scaled(self, cohort: Cohort, reference: Cohort) -> Scaled:
        if len(reference.expression) < 2:
            raise NotApplicable(f"One sample of {cohort.name} is too few to standardise.")
        return Scaled(cohort, reference, self.shared)

    def _table(self, scaled: Scaled) -> pd.DataFrame:
        return self.scorer.of_cohort(scaled) if self.scorer else scaled.genes("z")

    def _stacked(self, tables: list[pd.DataFrame], samples: list[pd.Index]) -> pd.DataFrame:
        """A new table of these samples of each, on the features of training."""
        rows = samples[0].append(samples[1:])
        values = np.full((len(self.features_), len(rows)), np.nan, np.float32)
        blocks = np.split(values, np.cumsum([len(part) for part in samples])[:-1], axis=1)
        for table, part, block in zip(tables, samples, blocks, strict=True):
            columns = self.features_.get_indexer(table.columns)
            known = table if part.equals(table.index) else table.loc[part]
            block[columns[columns >= 0]] = known.to_numpy().T[columns >= 0]
        if self._takes_levels:
            values = np.sign(values) * (np.abs(values) >= 1)
        else:
            values[np.isnan(values)] = 0
        stacked = pd.DataFrame(values.T, rows, self.features_, copy=False)
        stacked.attrs[ZERO_FILLED] = True
        return stacked

    @property
    def _takes_levels(self) -> bool:
        """Van Vliet cuts at the root mean square, which for z-scores is 1."""
        steps = getattr(self.estimator, "steps", ())
        return len(steps) <= 1 and isinstance(_last_step(self.estimator), SimpleBayes)

    def _records(self, cohorts: Sequence[Cohort], targets: list[pd.DataFrame]) -> np.ndarray:
        """scikit-survival's array. Ours has the strata too, which so pass through any wrapper."""
        y = pd.concat(targets)
        if isinstance(_last_step(self.estimator), RidgeCox):
            pairs = zip(cohorts, targets, strict=True)
            batches = pd.concat({c.name: c.batches[target.index] for c, target in pairs})
            y["batch"] = batches.groupby([batches.index.codes[0], batches]).ngroup().to_numpy()
        return np.array(y.to_records(index=False).tolist(), list(y.dtypes.items()))

    def _target(self, cohort: Cohort) -> pd.Series | pd.DataFrame:
        if self.learns == LABELS:
            return cohort.labels()
        clinical = cohort.clinical.filter(["years", "event"]).dropna()
        outcome = FollowUp.of(clinical)
        if self.learns == RESIDUALS:
            batches = cohort.batches[clinical.index].to_numpy()
            return pd.Series(outcome.event - outcome.expected_events(batches), clinical.index)
        # Times must be finite and above 0; a yes or no is an event before the horizon, or none.
        years = outcome.years if cohort.has_survival else cohort.horizon / (1 + outcome.event)
        if getattr(_last_step(self.estimator), "loss", None) == "ipcwls":
            # This loss refuses a time whose logarithm is below 0.
            years = np.fmax(years * UNITS_A_YEAR["days"], 1)
        return pd.DataFrame({"event": outcome.event, "years": np.fmax(years, 1e-3)}, clinical.index)


def _learns(estimator: Any) -> str:
    model = _last_step(estimator)
    if _is_of_scikit_survival(model) or isinstance(model, RidgeCox):
        return FOLLOW_UP
    kind = get_tags(estimator).estimator_type if hasattr(model, "__sklearn_tags__") else None
    if kind in ("classifier", "regressor"):
        return LABELS if kind == "classifier" else RESIDUALS
    is_ours = hasattr(model, "fit_cohorts")
    return LABELS if not is_ours and any(hasattr(model, way) for way in _OF_CLASSES) else FOLLOW_UP


def _refuse_selection_by_classes(estimator: Any) -> None:
    """scikit-learn would take each follow-up time for a class, and keep arbitrary genes."""
    parameters = estimator.get_params() if hasattr(estimator, "get_params") else {}
    for name, value in parameters.items():
        if name.endswith("score_func") and getattr(value, "__module__", "").startswith("sklearn."):
            raise InputError(
                f"{value.__name__} cannot rank genes by follow-up. Before a survival model, give "
                "the selection a score_func that reads scikit-survival's outcomes."
            )


def _is_of_scikit_survival(model: Any) -> bool:
    """Its tags do not say: some of its models call themselves classifiers or regressors."""
    by_module = any(kind.__module__.startswith("sksurv.") for kind in type(model).__mro__)
    return by_module or hasattr(model, "_predict_risk_score")


def _last_step(estimator: Any) -> Any:
    """The model at the heart of a pipeline, a search or another wrapper."""
    if isinstance(estimator, Pipeline):
        return estimator if hasattr(estimator, "fit_cohorts") else _last_step(estimator[-1])
    is_wrapper = type(estimator).__module__.startswith(_WRAPPERS) or hasattr(estimator, "refit")
    if not is_wrapper:
        return estimator
    held = (getattr(estimator, name, None) for name in _HELD_AS)
    return next((_last_step(inner) for inner in held if inner is not None), estimator)
