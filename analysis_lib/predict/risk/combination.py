"""The risk score and the clinical variables, as one score."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...cohort import Cohort
from ...evaluate.clinical import BESIDE, ClinicalScore, weighted_variables
from .probability import Calibration
from .search import Search

PENALTY = 10.0  # before any data, a standard deviation of a variable moves the log hazard by 0.3


@dataclass(frozen=True, eq=False)
class Combination:
    """Log hazard ratios: ``risk_weight`` for the risk, and ``weights`` by variable and level."""

    risk_weight: float
    weights: pd.Series
    calibration: Calibration

    @classmethod
    def fit(
        cls, cohorts: Sequence[Cohort], risk: np.ndarray, search: Search
    ) -> "Combination | None":
        """From each patient's held-out ``risk``. None if no cohort has a clinical variable."""
        samples = [(c.name, sample) for c in cohorts for sample in c.clinical.index]
        joint = ClinicalScore(dict(zip(samples, risk, strict=True)), PENALTY).fit_cohorts(cohorts)
        weights = joint.weights_.round(6)
        weight, weights = max(float(weights[BESIDE]), 0.0), weights.drop(BESIDE)
        if weights.empty:
            return None
        clinical = np.concatenate([weighted_variables(weights, c, c).sum(axis=1) for c in cohorts])
        return cls(weight, weights, search.calibration(weight * risk + clinical))

    def terms(self, cohort: Cohort, reference: Cohort) -> pd.DataFrame:
        """What each variable that the reference has adds to each patient's log hazard."""
        return weighted_variables(self.weights, cohort, reference)

    def score(self, risk: pd.Series, terms: pd.DataFrame) -> pd.Series:
        """The log hazard, or with no variable the risk as it is."""
        return self.risk_weight * risk + terms.sum(axis=1) if terms.shape[1] else risk

    def parameters(self) -> dict[str, Any]:
        """The combination as plain data."""
        table = self.weights.rename_axis(["variable", "level"]).rename("weight").reset_index()
        line = {"calibration": asdict(self.calibration)}
        return {"risk_weight": self.risk_weight, "weights": table.to_dict("records")} | line

    @classmethod
    def restore(cls, saved: dict[str, Any]) -> "Combination":
        """The inverse of ``parameters``."""
        weights = pd.DataFrame(saved["weights"]).set_index(["variable", "level"])["weight"]
        return cls(saved["risk_weight"], weights, Calibration(**saved["calibration"]))
