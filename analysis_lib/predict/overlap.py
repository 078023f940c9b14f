"""Li's overlap (OP) classifier: does a tumour, called poor, keep two halves of a cohort agreed?"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .._runtime.arguments import check_count
from .._runtime.inputs import as_expression
from ..cohort import Cohort
from ..errors import InputError
from ..evaluate.splits import FOLDS, fold_numbers
from ..gene_sets import GeneSets
from ..modules._kernels.top_modules import genes_within, shared_and_union, top_modules
from ..modules.moments import Moments
from ..modules.psage import MIN_PER_CLASS, TOP, usable_top
from .estimator import as_cohorts
from .from_labels import LabelledMethod, finite, need_outcomes, outcomes
from .halves import Training, half_tiers, jaccard, overlap_ratios

MIN_LEAVE_ONE_OUT = MIN_PER_CLASS + 3  # a fifth of two to set aside, and one to leave out
EXPLAINING_MODULES = 100
SITS_OUT = -1  # in ``halves_``, where the halves are 0 and 1
UNCHANGED = 1.0  # the score of a tumour that leaves the overlap as it was


class OverlapClassifier(LabelledMethod):
    """Score a tumour by how it changes the overlap of the top modules of two training halves.

    The tumour joins the poor class of both halves. Its score is the new Jaccard index of the
    halves' top modules' genes over the old, averaged over ``n_splits`` random splits and the
    numbers of modules in ``top``. ``modules`` may be a function that finds them in the training
    expression.

    As in the paper, each half has n good and n - 1 poor outcomes, and the rest sit that split out.
    ``halves`` is "paper" for the largest such n, a number for at most that n, or "all" to deal out
    every tumour.

    With ``standardise`` it learns from z-scores, and scores any platform against a reference.
    Without, test tumours must be on the training tumours' scale. If it is None, one table given to
    ``fit`` is taken as it is, and cohorts are standardised.

    For ``benchmark``, ``variants`` names several scores, each with the largest number of ``top``
    that it averages over, and ``thresholds`` adds to each a cut that was set without the tumour.
    """

    method = "li"

    def __init__(
        self,
        modules: Mapping[str, Iterable[int | str]] | Callable[[pd.DataFrame], GeneSets],
        top: Sequence[int] = TOP,
        n_splits: int = 10,
        seed: int = 0,
        *,
        halves: str | int = "paper",
        standardise: bool | None = None,
        variants: Mapping[str, int] | None = None,
        thresholds: bool = False,
    ) -> None:
        self.modules = modules
        self.top = top
        self.n_splits = n_splits
        self.seed = seed
        self.halves = halves
        self.standardise = standardise
        self.variants = variants
        self.thresholds = thresholds

    def __sklearn_clone__(self) -> Self:
        # The default would copy thousands of modules, or a network, for every fold.
        return type(self)(**self.get_params(deep=False))

    def _learn(self, values: pd.DataFrame, known: pd.DataFrame, arrays: pd.DataFrame) -> None:
        labelled = known["label"].notna().to_numpy()
        need_outcomes(known["label"], MIN_PER_CLASS, MIN_PER_CLASS)
        self.modules_ = GeneSets(self.modules(arrays) if callable(self.modules) else self.modules)
        training = self._training = self._prepared(values[labelled], known[labelled], self.modules_)
        halves = training.halves(training.labelled, training.size(training.labelled))
        self.genes_, self.top_ = training.ranker.genes, training.top
        self.centre_ = training.tumours.centre
        self.moments_ = training.tumours.moments(halves, training.poor)
        if self.standardised_:  # four decimals of a z-score keep a model's file small
            self.centre_ = self.centre_.round(4)
            self.moments_ = Moments(*(part.round(4) for part in self.moments_))
        sides = np.select([halves[0::2], halves[1::2]], [0, 1], SITS_OUT)
        self.halves_ = pd.DataFrame(sides.T, training.samples)
        self.__dict__.pop("threshold_", None)

    @cached_property
    def threshold_(self) -> float:
        """The best cut of the training tumours' leave-one-out scores, found on first use.

        A standardised fit cuts at 1, unless it was asked for ``thresholds``.
        """
        if self.standardised_ and not self.thresholds:
            return UNCHANGED
        ratios = self._training.left_out(self._training.labelled)
        return corner_threshold(self._training.poor, ratios.mean(axis=1))

    def ratios(self, X: Any, reference: Any = None) -> pd.DataFrame:
        """New over old overlap, averaged over the splits, as tumours x numbers of modules."""
        newcomers = self._centred(X, reference)
        ranker = top_modules(self.modules_, self.genes_)
        ratios = overlap_ratios(ranker, self.top_, self.moments_, newcomers.to_numpy())
        return pd.DataFrame(ratios, newcomers.index, pd.Index(self.top_, name="top"))

    def decision_function(self, X: Any, reference: Any = None) -> pd.Series:
        """Each tumour's OP score. Higher is higher risk.

        A standardised fit scales the tumours to ``reference``, or else to themselves.
        """
        return _mean(self.ratios(X, reference))

    def predict(self, X: Any, reference: Any = None) -> np.ndarray:
        """1 (poor) where the score reaches ``threshold_``."""
        return (self.decision_function(X, reference).to_numpy() >= self.threshold_).astype(int)

    def predictions(self, cohort: Cohort, reference: Cohort) -> pd.DataFrame:
        """Each sample's ``score``, for each ``variant`` and with a ``threshold`` if asked."""
        scores = self._scores(self.ratios(cohort.expression, reference.expression))
        if not self.thresholds:
            return self._long(scores)
        return self._long(scores, self._cuts(self._training, self._training.labelled))

    def _fits_nothing_else(self) -> bool:
        """Scales and modules that are found in the training tumours must be found in each fold."""
        return self.standardise is False and not callable(self.modules)

    @available_if(_fits_nothing_else)
    def leave_patients_out(self, cohort: Cohort) -> pd.DataFrame:
        """The ``predictions`` of each patient from a fit on the others, without refitting."""
        training = self._all_of(cohort, MIN_LEAVE_ONE_OUT if self.thresholds else MIN_PER_CLASS + 1)
        scores = self._scores(training.left_out(np.ones(len(training.samples), bool)))
        if not self.thresholds:
            return self._long(scores)
        # The others' scores were made with this tumour's label, so they cannot set its threshold.
        # A whole leave-one-out without its fifth of the cohort can.
        rows, cuts = training.by_name, scores * np.nan
        classes = np.nan_to_num(training.labels[rows], nan=-1)
        fifth = fold_numbers(classes, FOLDS, self.seed, training.patients[rows])[rows.argsort()]
        for number in np.unique(fifth):
            others = training.labelled & (fifth != number)
            cuts.loc[fifth == number] = self._cuts(training, others).to_numpy()
        return self._long(scores, cuts)

    @available_if(_fits_nothing_else)
    def overlaps_left_out(self, cohort: Cohort) -> np.ndarray:
        """The old and new overlaps behind ``leave_patients_out``, as samples x splits x ``top``."""
        training = self._all_of(cohort, MIN_PER_CLASS + 1)
        return training.overlaps(np.ones(len(training.samples), bool))

    def leave_one_out(self, X: Any, y: Any) -> pd.DataFrame:
        """Each labelled tumour's ``ratios`` from a fit on the other patients' values."""
        if self.standardise or callable(self.modules):
            raise InputError("Scales and modules must be found in each fold: use benchmark.")
        training = self._all_of(as_cohorts(X, y, None, self.horizon)[0], MIN_PER_CLASS + 1)
        return training.left_out(training.labelled)

    def explain(self, tumour: pd.Series, reference: Any = None) -> pd.DataFrame:
        """The counts behind one tumour's score, for each ``split`` and number of modules ``top``.

        They are the genes of the "first half only", of "both" and of the "second half only",
        "before" and "after" the tumour joins. The score is the mean of ``ratio``.
        """
        newcomer = self._centred(tumour.to_frame().T, reference).to_numpy()
        ranker, cuts = top_modules(self.modules_, self.genes_), len(self.top_)
        columns = {}
        for when, joins in (("before", None), ("after", newcomer)):
            tiers = half_tiers(ranker, self.top_, self.moments_, joins)
            shared, union = shared_and_union(tiers[0::2], tiers[1::2], cuts)
            first = genes_within(tiers[0::2], cuts)
            columns[when, "first half only"], columns[when, "both"] = first - shared, shared
            columns[when, "second half only"] = union - first
            columns[when, "OP"] = jaccard(shared, union)
        columns["ratio", ""] = columns["after", "OP"] / columns["before", "OP"]
        rows = pd.MultiIndex.from_product([range(len(shared)), self.top_], names=["split", "top"])
        return pd.DataFrame({name: values.ravel() for name, values in columns.items()}, rows)

    def contributions(self, X: Any, reference: Any = None) -> pd.DataFrame:
        """How much a tumour, called poor, raises the SDS of each of the best training modules.

        The OP score is not a sum, so these show its direction and do not add up to it.
        """
        newcomers, modules = self._centred(X, reference), self.modules_.restrict(self.genes_)
        membership, sizes = modules.membership(self.genes_), modules.sizes().to_numpy()
        before = self.moments_.squared_t().mean(axis=0)
        excess = (membership @ before - sizes) / np.sqrt(sizes)
        best = np.argsort(-excess, kind="stable")[:EXPLAINING_MODULES]
        after = [self.moments_.squared_t(row[None])[0].mean(axis=0) for row in newcomers.to_numpy()]
        raised = membership[best] @ (np.array(after) - before).T
        return pd.DataFrame(raised.T, newcomers.index, pd.Index(modules)[best])

    def parameters(self) -> dict[str, Any]:
        """The sums over each half, as plain data. One count serves all genes if none has a gap."""
        has_gaps = np.ptp(self.moments_.counts, axis=2).any()
        halves = [
            {
                "patients": (counts if has_gaps else counts[:, 0]).tolist(),
                "sums": sums.tolist(),
                "squares": squares.tolist(),
            }
            for counts, sums, squares in zip(*self.moments_, strict=True)
        ]
        columns = {"genes": self.genes_.tolist(), "centre": self.centre_.tolist()}
        scale = {} if self.standardised_ else {"standardised": False}
        cut = {} if self.threshold_ == UNCHANGED else {"threshold": self.threshold_}
        return {"top": list(self.top_), **columns, "halves": halves, **scale, **cut}

    @classmethod
    def restore(cls, modules: GeneSets, parameters: dict[str, Any]) -> Self:
        """The inverse of ``parameters``."""
        patients, sums, squares = (
            np.array([half[part] for half in parameters["halves"]], float)
            for part in ("patients", "sums", "squares")
        )
        top, standardised = tuple(parameters["top"]), parameters.get("standardised", True)
        model = cls(modules, top, len(sums) // 2, standardise=standardised)
        model.modules_, model.top_, model.standardised_ = modules, top, standardised
        model.genes_, model.classes_ = pd.Index(parameters["genes"]), np.array([0, 1])
        model.centre_ = np.array(parameters["centre"], float)
        model.moments_ = Moments(np.atleast_3d(patients) * np.ones_like(sums), sums, squares)
        model.threshold_ = parameters.get("threshold", UNCHANGED)
        return model

    def _prepared(self, values: pd.DataFrame, known: pd.DataFrame, modules: Any) -> Training:
        check_count("n_splits", self.n_splits)
        check_count("seed", self.seed, 0)
        if self.halves not in ("paper", "all"):
            check_count('halves, unless "paper" or "all",', self.halves, 2)
        sizes: dict[Any, Any] = {"paper": len(values), "all": None}
        ranker = top_modules(GeneSets(modules), values.columns)
        top, values = usable_top(self.top, len(ranker)), finite(values[ranker.genes])
        most_good = sizes.get(self.halves, self.halves)
        return Training(values, known, ranker, top, self.n_splits, self.seed, most_good)

    def _all_of(self, cohort: Cohort, at_least: int) -> Training:
        known = outcomes([cohort])
        need_outcomes(known["label"], at_least, at_least)
        return self._prepared(cohort.expression, known, self.modules)

    def _centred(self, X: Any, reference: Any) -> pd.DataFrame:
        check_is_fitted(self)
        X = as_expression(X)
        found = self.genes_.isin(X.columns).sum()
        if not self.standardised_ and 2 * found < len(self.genes_):
            raise InputError(
                f"Only {found:,} of the classifier's {len(self.genes_):,} genes are among the "
                "columns. Train on the genes that both tables have."
            )
        newcomers = self._values(X, reference, self.genes_) - self.centre_
        if len(blank := X.index[np.isnan(newcomers.to_numpy()).all(axis=1)]):
            raise InputError(f"Sample {blank[0]!r} has no value for any module gene. Leave it out.")
        return newcomers

    def _scores(self, ratios: pd.DataFrame) -> pd.DataFrame:
        """Tumours x variants. If ``top`` had to shrink, a variant keeps its share of it."""
        scores = {}
        for name, largest in (self.variants or {"": np.max(self.top)}).items():
            share = np.mean(np.unique(self.top) <= largest)
            scores[name] = _mean(ratios.iloc[:, : int(np.ceil(share * ratios.shape[1] - 1e-9))])
        return pd.DataFrame(scores)

    def _cuts(self, training: Training, among: np.ndarray) -> pd.Series:
        need_outcomes(training.labels[among], 2, 2)
        scores = self._scores(training.left_out(among))
        return scores.apply(lambda variant: corner_threshold(training.poor[among], variant))

    def _long(self, scores: pd.DataFrame, cuts: Any = None) -> pd.DataFrame:
        table = scores.melt(var_name="variant", value_name="score", ignore_index=False)
        if cuts is not None:
            table["threshold"] = np.broadcast_to(cuts, scores.shape).ravel("F")
        return table if self.variants else table.drop(columns="variant")


def corner_threshold(labels: Any, scores: Any) -> float:
    """The cut whose ROC point is nearest (0, 1), midway between the scores on either side of it."""
    fpr, tpr, cuts = (part[1:] for part in roc_curve(labels, scores, drop_intermediate=False))
    best = int(np.argmin(np.hypot(fpr, 1 - tpr)))
    return float(cuts[best : best + 2].mean())


def _mean(ratios: pd.DataFrame) -> pd.Series:
    """Summed row by row, so that a score is the same to the last bit alone or among others."""
    return pd.Series(np.ascontiguousarray(ratios).mean(axis=1), ratios.index, name="score")
