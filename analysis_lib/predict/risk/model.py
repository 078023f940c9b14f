"""A risk score learnt from several cohorts at once, on modules, using follow-up time."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ..._runtime.arguments import check_count, check_horizon
from ..._runtime.inputs import as_expression
from ...cohort import Cohort
from ...errors import InputError, NotApplicable, unknown
from ...gene_sets import GeneSets
from ..estimator import Method
from ..marks import marks_of
from ..reference import MIN_REFERENCE, check_coverage, choose_reference, on_shared_genes
from ..resemblance import check_centring, check_platform, mismatch
from .combination import Combination
from .probability import BELL, Calibration
from .ridge import PENALTIES, check_penalties
from .search import BASES, MIN_EVENTS, Search
from .weights import RiskScore, Scale

SMALLEST_PANEL = 100  # genes


class RiskModel(Method):
    """Ridge regression of survival on module scores and their genes, within cohorts and batches.

    ``basis`` is "modules", "genes", "both" (the mean of the two fits), or "auto" to choose. The
    basis and the penalty are chosen by the C-index on each training cohort left out in turn, or on
    ``folds`` folds if there is one cohort. All follow-up is used; ``horizon``, in years, is the
    time to which probabilities refer. ``clinical`` also learns how to add the cohorts' clinical
    variables. ``start`` is a risk model from ``load_model``, to be updated on these cohorts.

    After ``fit``, ``candidates_`` has that C-index for each candidate, ``basis_`` and ``penalty_``
    name the best, and ``score_`` holds its weights.
    """

    method = "risk"
    classes_ = np.array([0, 1])

    def __init__(
        self,
        modules: Mapping[str, Iterable[int | str]],
        horizon: float = 5.0,
        basis: str = "auto",
        penalties: Sequence[float] = PENALTIES,
        folds: int = 5,
        seed: int = 0,
        clinical: bool = False,
        start: Any = None,
    ) -> None:
        self.modules = modules
        self.horizon = horizon
        self.basis = basis
        self.penalties = penalties
        self.folds = folds
        self.seed = seed
        self.clinical = clinical
        self.start = start

    def fit_cohorts(self, cohorts: Iterable[Cohort]) -> Self:
        """Learn from cohorts that may differ in platform, genes and endpoint."""
        self._check_parameters()
        given = list(cohorts)
        cohorts = [cohort.with_outcome() for cohort in given]
        for cohort in cohorts:
            if (known := len(cohort.clinical)) < MIN_EVENTS:
                raise NotApplicable(f"Cohort {cohort.name!r} has {known} patients with an outcome.")
        earlier = self.start.estimator if self.start else None
        start = (earlier.score_, earlier.calibration_) if earlier else None
        search = Search(cohorts, GeneSets(self.modules), self.horizon, self.folds, self.seed, start)
        self.candidates_ = search.run(
            BASES if self.basis == "auto" else [self.basis], self.penalties
        )
        self.basis_, self.penalty_ = self.candidates_.idxmax()
        self.score_ = search.score(self.basis_, self.penalty_)
        held_out = search.held_out(self.basis_, self.penalty_)
        self.calibration_ = search.calibration(held_out)
        self.combination_ = Combination.fit(cohorts, held_out, search) if self.clinical else None
        self.marks_ = [*(earlier.marks_ if earlier else ()), *map(marks_of, given)]
        self._own: tuple[pd.Index, Scale] | None = None
        if len(cohorts) == 1:
            self._own = cohorts[0].expression.columns, self.score_.scale(cohorts[0].expression)
        return self

    @property
    def modules_(self) -> GeneSets:  # type: ignore[override]
        """The modules, cut to the genes that some training cohort measures."""
        return self.score_.modules

    @property
    def genes_(self) -> pd.Index:
        """The genes that the score reads."""
        return self.score_.genes

    @property
    def weights(self) -> pd.Series:
        """Each gene's weight, by Entrez id: its own, and roughly what it has through modules."""
        return self.score_.weights

    def decision_function(self, X: Any, reference: Any = None) -> pd.Series:
        """Each sample's risk, in standard deviations from the mean of a reference cohort.

        Without ``reference``, that is the training cohort if there was one and ``X`` has just its
        genes and scale, and otherwise ``X`` itself.
        """
        expression, scale = self._scaled(X, reference)
        return self.score_.risk(expression, scale)

    def contributions(self, X: Any, reference: Any = None) -> pd.DataFrame:
        """Samples by a few processes and all other genes. Each row adds up to the risk."""
        expression, scale = self._scaled(X, reference)
        return self.score_.contributions(expression, scale)

    def predict_proba(self, X: Any, reference: Any = None) -> np.ndarray:
        """The chances of no event and of one, if events are as common as in the training data."""
        risk, line = self.decision_function(X, reference), self.calibration_
        poor = line.chances(risk, BELL, line.rate)["probability"]
        return np.column_stack([1 - poor, poor])

    def predictions(self, cohort: Cohort, reference: Cohort) -> pd.DataFrame:
        """By sample, its ``score``; with ``clinical``, also the ``combined`` one."""
        scale = self.score_.scale(reference.expression)
        if not scale.centre.size:
            raise NotApplicable(f"{cohort.name} shares no gene with the training cohorts.")
        table = self.score_.risk(cohort.expression, scale).to_frame()
        if self.combination_ and (terms := self.combination_.terms(cohort, reference)).shape[1]:
            table["combined"] = self.combination_.score(table["score"], terms)
        return table

    def parameters(self) -> dict[str, Any]:
        """All that was learnt but the modules, as plain data."""
        score = self.score_
        saved = {
            "horizon": float(self.horizon),
            "candidates": self.candidates_.reset_index().to_dict("records"),
            "calibration": asdict(self.calibration_),
            "clinical": self.combination_.parameters() if self.combination_ else None,
            "module_weights": score.module_weights.rename(index=str).to_dict(),
            "gene_weights": score.gene_weights.rename(index=str).to_dict(),
            "damping": None if score.damping is None else score.damping.tolist(),
        }
        if self._own:
            saved["training"] = {"columns": self._own[0].tolist(), **self._own[1].parameters()}
        return saved

    @classmethod
    def restore(cls, modules: GeneSets, parameters: dict[str, Any]) -> Self:
        """The inverse of ``parameters``."""
        clinical, damping = parameters["clinical"], parameters["damping"]
        model = cls(modules, parameters["horizon"], clinical=bool(clinical))
        candidates = pd.DataFrame(parameters["candidates"]).set_index(["basis", "penalty"])
        model.candidates_ = candidates["C-index"]
        model.basis_, model.penalty_ = model.candidates_.idxmax()
        weights = pd.Series(parameters["gene_weights"], dtype=float).rename(index=int)
        model.score_ = RiskScore(
            modules,
            pd.Series(parameters["module_weights"], dtype=float)[list(modules)],
            weights,
            None if damping is None else pd.Series(damping, weights.index, float),
        )
        model.calibration_ = Calibration(**parameters["calibration"])
        model.combination_ = Combination.restore(clinical) if clinical else None
        own = parameters.get("training")
        model._own = (pd.Index(own["columns"]), Scale.restore(own)) if own else None
        return model

    def __sklearn_tags__(self) -> Tags:
        # A survival model is no classifier, or cross_val_score would stratify by follow-up time.
        return replace(super().__sklearn_tags__(), estimator_type=None)

    def _scaled(self, X: Any, reference: Any) -> tuple[pd.DataFrame, Scale]:
        check_is_fitted(self)
        expression = as_expression(X)
        if reference is None and self._own and self._is_as_trained(expression, *self._own):
            scale, has_other = self._own[1], True
        else:
            given = None if reference is None else as_expression(reference)
            cohort = on_shared_genes(expression, choose_reference(expression, given))
            scale, has_other = self.score_.scale(cohort), given is not None
            if given is not None:
                check_centring(expression, given)
        check_coverage(expression, scale.reference, self.genes_, SMALLEST_PANEL)
        if has_other:
            check_platform(expression, scale.reference, self.score_.damping)
        return expression, scale

    def _is_as_trained(self, expression: pd.DataFrame, columns: pd.Index, scale: Scale) -> bool:
        """Samples on another scale are their own reference, if they are enough."""
        if set(expression.columns) != set(columns):
            return False
        is_few = len(expression) < MIN_REFERENCE
        return is_few or not mismatch(expression, scale.reference, self.score_.damping)

    def _check_parameters(self) -> None:
        if self.basis not in ("auto", *BASES):
            raise unknown("basis", self.basis, ("auto", *BASES))
        check_penalties(self.penalties)
        score = getattr(getattr(self.start, "estimator", None), "score_", None)
        if self.start and getattr(score, "damping", None) is None:
            raise InputError("Only a saved risk model of format 2 can be started from.")
        check_horizon(self.horizon)
        check_count("folds", self.folds, 2)
        check_count("seed", self.seed, 0)
