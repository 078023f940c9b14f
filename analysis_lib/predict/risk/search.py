"""The risk model's inner loop: fit every candidate on every inner split, and compare them."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from ...cohort import Cohort
from ...errors import InputError, NotApplicable
from ...evaluate.follow_up import FollowUp
from ...evaluate.measures import C_INDEX, measure
from ...evaluate.splits import fold_numbers
from ...gene_sets import GeneSets
from ..reference import Reference
from .probability import Calibration
from .ridge import Design, ridge_step
from .weights import Features, RiskScore, damping_of

BASES = ("both", "modules", "genes")
MIN_EVENTS = 3
_SHARES = {
    "both": {"modules": 0.5, "genes": 0.5},
    "modules": {"modules": 1.0},
    "genes": {"genes": 1.0},
}


class Search:
    """Training cohorts as features, split by cohort or, if there is only one, into folds.

    Each batch of each cohort is a stratum: patients are compared only within one. With a
    ``start``, which is a score and what is known of its slope, the fits learn what that leaves.
    """

    def __init__(
        self,
        cohorts: list[Cohort],
        modules: GeneSets,
        horizon: float,
        folds: int,
        seed: int,
        start: tuple[RiskScore, Calibration] | None = None,
    ) -> None:
        if not cohorts:
            raise NotApplicable("No cohort is left to learn from. Keep one copy of each patient.")
        parts = [FollowUp.of(cohort.clinical) for cohort in cohorts]
        self.outcome = FollowUp.joined(parts)
        self.censoring_weights = np.concatenate([part.weights(horizon) for part in parts])
        self.poor = self.outcome.until(horizon).event
        poor, good = self.poor.sum(), (self.outcome.years >= horizon).sum()
        if min(poor, good) < MIN_EVENTS:
            raise NotApplicable(
                f"The risk model needs {MIN_EVENTS} patients with an event before the horizon and "
                f"{MIN_EVENTS} without; there are {poor} and {good}."
            )
        self.cohort = np.repeat(np.arange(len(parts)), [len(p.years) for p in parts])
        self.stratum = strata(cohorts)
        patient = np.concatenate([_patients(number, c) for number, c in enumerate(cohorts)])
        self.splits = _splits(self.cohort, patient)
        has_both = sum(part.event.any() and not part.event.all() for part in parts)
        if has_both < 2 or not all(self.outcome.event[train].any() for train, _ in self.splits):
            fold = fold_numbers(self.outcome.event, min(folds, int(poor)), seed, patient)
            self.splits = _splits(fold, patient)
        measured = set().union(*(c.expression.columns[c.expression.count() > 0] for c in cohorts))
        self.genes = pd.Index(sorted(modules.genes() & measured), dtype="int64")
        if self.genes.empty:
            raise InputError(
                "No gene of the modules is in the expression table. Its columns must be Entrez "
                "ids, as read_expression gives them."
            )
        self.modules = modules.restrict(self.genes)
        references = [Reference.of(cohort.expression, unit_free=True) for cohort in cohorts]
        self.damping, self.start = damping_of(references, self.genes), start
        self.public, self.public_spread = np.zeros(len(self.cohort)), 1.0
        if start:
            self._start_from(start[0], cohorts)
        pairs = zip(cohorts, references, strict=True)
        self.features = [Features(c.expression, r, self.modules, self.damping) for c, r in pairs]
        self.designs = self._designs()
        self._fits: dict[tuple[str, float], tuple[np.ndarray, np.ndarray]] = {}

    def _start_from(self, score: RiskScore, cohorts: list[Cohort]) -> None:
        """Take over the score's damping, so that the two sets of weights can be added."""
        self.damping.update(score.damping)
        scaled = [(c.expression, score.scale(c.expression)) for c in cohorts]
        self.public_spread = float(np.mean([scale.spread for _, scale in scaled]))
        public = pd.Series(np.concatenate([score.risk(x, s) * s.spread for x, s in scaled]))
        public -= public.groupby(self.stratum).transform("mean")
        self.public = public.to_numpy() / self.public_spread

    def _slopes(self, residuals: np.ndarray, expected: np.ndarray) -> np.ndarray:
        """On each training side: the start's log hazard ratio, drawn towards its known one."""
        if not self.start:
            return np.zeros(residuals.shape[1])
        known = self.start[1].per_hazard()
        evidence = self.public @ residuals + known.slope / known.error**2
        return np.maximum(evidence / (self.public**2 @ expected + 1 / known.error**2), 0)

    def _designs(self) -> dict[str, Design]:
        genes, modules = Design([], [], len(self.genes)), Design([], [], len(self.modules))
        for features in self.features:
            ends = np.cumsum([len(z) for z in features.cohort_z])[:-1]
            genes.blocks.extend(features.cohort_z)
            genes.columns.extend([self.genes.get_indexer(features.genes)] * (len(ends) + 1))
            modules.blocks.extend(np.split(features.cohort_modules, ends))
            modules.columns.extend([np.arange(modules.width)] * (len(ends) + 1))
        return {"genes": genes, "modules": modules}

    def run(self, bases: Sequence[str], penalties: Sequence[float]) -> pd.Series:
        """The held-out C-index of each candidate. Stronger penalties come first, to win ties."""
        ordered = sorted(set(map(float, penalties)), reverse=True)
        trainings = [train for train, _ in self.splits] + [np.arange(len(self.cohort))]
        residuals, expected = np.stack(
            [stratified_residuals(self.outcome, self.stratum, rows) for rows in trainings], axis=2
        )
        self.slopes = self._slopes(residuals, expected)
        residuals = residuals - expected * np.outer(self.public, self.slopes)
        for kind in {kind for basis in bases for kind in _SHARES[basis]}:
            design = self.designs[kind]
            # A penalty of 1 says, before any data, that log hazard ratios spread by about 1.
            unit = design.row_squares().mean(dtype=float) or 1.0
            weights = ridge_step(
                design,
                np.tile(residuals, len(ordered)),
                np.tile(expected, len(ordered)),
                np.repeat(ordered, len(trainings)) * unit,
            )
            each = (np.split(a, len(ordered), axis=1) for a in (weights, design.times(weights)))
            for penalty, fitted, scores in zip(ordered, *each, strict=True):
                self._fits[kind, penalty] = fitted[:, -1], scores[:, :-1]
        index = pd.MultiIndex.from_product([bases, ordered], names=["basis", "penalty"])
        return pd.Series([self._c_index(*candidate) for candidate in index], index, name="C-index")

    def held_out(self, basis: str, penalty: float) -> np.ndarray:
        """Each patient's score from the fit that did not see them, standardised in their cohort."""
        scores = sum(s * self._fits[kind, penalty][1] for kind, s in _SHARES[basis].items())
        table = pd.DataFrame(scores + np.outer(self.public, self.slopes[:-1]), dtype=float)
        # Batches are put level, so that the calibration cannot learn them either.
        means = [table.groupby(by).transform("mean") for by in (self.cohort, self.stratum)]
        table += means[0] - means[1]
        standard = (table / table.groupby(self.cohort).transform("std").replace(0, 1)).to_numpy()
        held_out = np.empty(len(self.cohort))
        for column, (_, test) in enumerate(self.splits):
            held_out[test] = standard[test, column]
        return held_out

    def _c_index(self, basis: str, penalty: float) -> float:
        """The mean over splits, in which one with more events counts for somewhat more."""
        known = {"years": self.outcome.years, "event": self.outcome.event, "batch": self.stratum}
        rows = pd.DataFrame(known).assign(score=self.held_out(basis, penalty))
        values, weights = [], []
        for _, test in self.splits:
            with suppress(NotApplicable):
                values.append(measure(C_INDEX, rows.iloc[test]).value)
                weights.append(np.sqrt(self.outcome.event[test].sum()))
        return round(float(np.average(values, weights=weights)), 4) if values else 0.5

    def score(self, basis: str, penalty: float) -> RiskScore:
        """A candidate's weights from all the training data, to five significant digits."""
        weights = {
            "modules": pd.Series(0.0, list(self.modules)),
            "genes": pd.Series(0.0, self.genes),
        }
        for kind, share in _SHARES[basis].items():
            weights[kind][:] = [float(f"{share * w:.5g}") for w in self._fits[kind, penalty][0]]
        score = RiskScore(self.modules, weights["modules"], weights["genes"], self.damping)
        return (
            score.plus(self.start[0], self.slopes[-1] / self.public_spread) if self.start else score
        )

    def calibration(self, scores: np.ndarray) -> Calibration:
        """How the odds of an event by the horizon rise with held-out scores."""
        return Calibration.fit(scores, self.poor, self.censoring_weights, self.cohort)


def strata(cohorts: Sequence[Cohort]) -> np.ndarray:
    """For the samples of one cohort after another, a number for each batch of each cohort."""
    batches = [(number, batch) for number, c in enumerate(cohorts) for batch in c.batches]
    return pd.factorize(pd.Series(batches))[0]


def stratified_residuals(outcome: FollowUp, stratum: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Martingale residuals and expected events of ``rows``, each in its stratum; 0 elsewhere."""
    expected, observed = np.zeros((2, len(stratum)))
    expected[rows] = outcome[rows].expected_events(stratum[rows])
    observed[rows] = outcome.event[rows]
    return np.stack([observed - expected, expected])


def _patients(number: int, cohort: Cohort) -> pd.Series:
    """Two cohorts may each have a sample S1, so only a column of patients links them."""
    return cohort.patients if "patient" in cohort.clinical else f"{number}/" + cohort.patients


def _splits(part: np.ndarray, patient: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each part, the positions of everyone unrelated to it, and its own."""
    code = pd.factorize(patient)[0]
    tests = [np.flatnonzero(part == number) for number in np.unique(part)]
    return [(np.flatnonzero(~np.isin(code, code[test])), test) for test in tests]
