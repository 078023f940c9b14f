"""The clinical variables: as a rival to any score, and as what a score must add to."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from ..cohort import OUTCOME, Cohort
from ..errors import NotApplicable
from .cox import cox_coefficients
from .follow_up import FollowUp
from .intervals import Estimate

STANDARD = ("age", "stage", "grade", "size", "er", "node")
RAREST_LEVEL = 3  # patients
BESIDE = ("", "score")
_NEVER = (*OUTCOME, "batch", "patient")


def clinical_variables(cohort: Cohort, reference: Cohort | None = None) -> pd.DataFrame:
    """The standard variables and the cohort's ``covariates``, centred on a reference or on itself.

    A variable must vary there, and be known for half the patients. A missing value becomes the
    mean. Each level of a category is a column named after it, which is the same in any cohort.
    """
    table = _as_numbers(cohort)
    known = table if reference is None else _as_numbers(reference)
    is_usable = (known.nunique() > 1) & (known.notna().mean() >= 0.5)
    is_rare = known.sum().lt(RAREST_LEVEL) & (known.columns.get_level_values("level") != "")
    means = known.loc[:, is_usable & ~is_rare].mean()
    # A level that nobody here has is 0 wherever its variable is known.
    levels = table.reindex(columns=means.index, fill_value=0)
    measured = table.notna().T.groupby("variable").any().T
    measured = measured.reindex(columns=means.index.get_level_values("variable"), fill_value=False)
    return (levels - means).where(measured.to_numpy(bool), 0.0)


def _as_numbers(cohort: Cohort) -> pd.DataFrame:
    columns = {}
    for name in dict.fromkeys([*STANDARD, *cohort.covariates]):
        if name in cohort.clinical and name not in _NEVER:
            values = cohort.clinical[name].astype(object)
            numbers = pd.to_numeric(values, errors="coerce").astype(float)
            if name in STANDARD or numbers.count() == values.count():
                columns[name.casefold(), ""] = numbers
                continue
            levels = values.dropna().astype(str).str.strip().str.casefold()
            for level, has in pd.get_dummies(levels, dtype=float).items():
                columns[name.casefold(), level] = has
    names = pd.MultiIndex.from_tuples(columns, names=["variable", "level"])
    return pd.DataFrame(columns, cohort.clinical.index, names, float)


def _unit_free(cohort: Cohort, reference: Cohort) -> pd.DataFrame:
    """The ``clinical_variables``, with size in standard deviations: it may be mm, cm or T1-T4."""
    table = clinical_variables(cohort, reference)
    if ("size", "") in table:
        spread = pd.to_numeric(reference.clinical["size"], errors="coerce").std()
        table["size", ""] = (table["size", ""] / spread).clip(-3, 3)
    return table


def weighted_variables(weights: pd.Series, cohort: Cohort, reference: Cohort) -> pd.DataFrame:
    """Patients by variables: what each adds under a ``ClinicalScore``'s weights."""
    table = _unit_free(cohort, reference)
    shared = table.columns.intersection(weights.index, sort=False)
    terms = (table[shared] * weights[shared]).T.groupby(shared.get_level_values(0)).sum().T
    return terms.astype(float)


class ClinicalScore(BaseEstimator):
    """A method for ``benchmark`` that reads no expression, and is fitted as the risk model is.

    ``beside`` adds a score, by cohort and sample, as one more variable. ``penalty`` is the ridge
    on standardised variables.
    """

    def __init__(
        self, beside: Mapping[tuple[str, str], float] | None = None, penalty: float = 1.0
    ) -> None:
        self.beside = beside
        self.penalty = penalty

    def fit_cohorts(self, cohorts: Sequence[Cohort]) -> Self:
        """Learn from follow-up, within each batch of each cohort."""
        cohorts = [cohort.with_outcome() for cohort in cohorts]
        table = pd.concat([self._variables(cohort, cohort) for cohort in cohorts]).fillna(0)
        outcomes = [FollowUp.of(cohort.clinical) for cohort in cohorts]
        pairs = zip(outcomes, cohorts, strict=True)
        expected = np.concatenate([o.expected_events(c.batches.to_numpy()) for o, c in pairs])
        residuals, spread = FollowUp.joined(outcomes).event - expected, table.std()
        x = (table / spread.replace(0, np.inf)).to_numpy(float)
        curvature = x.T @ (expected[:, None] * x) + self.penalty * np.eye(x.shape[1])
        self.weights_ = np.linalg.solve(curvature, x.T @ residuals) / spread.replace(0, np.inf)
        return self

    def predictions(self, cohort: Cohort, reference: Cohort) -> pd.DataFrame:
        """Each patient's ``score``. It is summed row by row, so that equal patients tie exactly."""
        table = self._variables(cohort, reference)
        shared = table.columns.intersection(self.weights_.index, sort=False)
        if shared.empty:
            raise NotApplicable("No clinical variable is known on both sides of the split.")
        terms = np.ascontiguousarray(table[shared] * self.weights_[shared])
        return pd.DataFrame({"score": terms.sum(axis=1)}, table.index)

    def _variables(self, cohort: Cohort, reference: Cohort) -> pd.DataFrame:
        table = _unit_free(cohort, reference)
        if self.beside is not None:
            own, usual = (
                pd.Series([self.beside[c.name, sample] for sample in c.clinical.index])
                for c in (cohort, reference)
            )
            table[BESIDE] = own.to_numpy() - usual.mean()
        return table


def log_hazard_ratio(rows: pd.DataFrame, variables: pd.DataFrame | None = None) -> Estimate | None:
    """Cox's coefficient of one cohort's ``score`` within batches, or None if it has no finite one.

    ``rows`` are predictions, by sample. ``variables`` are held fixed.
    """
    others = None if variables is None else variables.loc[rows.index]
    (value,), error = cox_coefficients(rows["score"], rows, others)
    return None if np.isnan(value) else Estimate(value, pd.Series(error, rows["cohort"].iloc[:1]))
