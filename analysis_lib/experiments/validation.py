"""A fixed score on cohorts that it never saw: who is scored, and how it fares beside others."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .._runtime.arguments import check_rate
from ..cohort import Cohort
from ..errors import NotApplicable
from ..evaluate.controls import check_comparable
from ..evaluate.decisions import event_rate
from ..evaluate.intervals import COLUMNS
from ..evaluate.pooling import POOLED
from ..evaluate.result import Benchmark
from ..evaluate.splits import Patients
from ..predict.reference import MIN_REFERENCE
from ..predict.risk.probability import Calibration
from ..predict.signature import Signature
from .added_value import ALONE
from .candidates import LEARNT, Candidate

SCORE, MIN_EVENTS, MIN_MARKERS = "score", 5, 3


@dataclass(frozen=True, eq=False)
class Scored:
    """A score by cohort and sample, and by cohort why the others were ``left_out``.

    ``raw`` is as the score's method gives it. ``in_sd`` is in standard deviations from the mean
    of the batch, among the patients with an outcome, so a batch effect cannot stretch the unit.
    """

    raw: pd.Series
    in_sd: pd.Series
    left_out: Mapping[str, str]

    @property
    def cohorts(self) -> list[str]:
        """The names of the cohorts that were scored."""
        return self.raw.index.unique("cohort").tolist()

    def reasons(self) -> list[str]:
        """A line for each reason in ``left_out``, which starts with its cohorts."""
        whys = pd.Series(self.left_out, dtype=object)
        return [f"{', '.join(part.index)}: {why}" for why, part in whys.groupby(whys, sort=False)]

    def or_refuse(self) -> "Scored":
        """Itself, unless no cohort is left."""
        if self.cohorts:
            return self
        advice = (
            " Give a study of other patients. How the shipped models did on cohorts that were held "
            "out, beside the published signatures, is on their cards in docs/models.md."
        )
        raise NotApplicable(
            f"No cohort is left that can judge the score. {' '.join(self.reasons())}"
            + advice * (LEARNT in self.left_out.values())
        )


def offered(cohorts: Sequence[Cohort], horizon: float = 0) -> list[Cohort]:
    """The cohorts at one horizon, by default the first one's, and none with the pool's name."""
    years = float(cohorts[0].at_horizon(horizon).horizon)
    names = {POOLED: f"{POOLED} (cohort)"}
    return [replace(c, name=names.get(c.name, c.name), horizon=years) for c in cohorts]


def scored(candidate: Candidate, cohorts: Iterable[Cohort]) -> Scored:
    """The candidate's score in each cohort that can judge it."""
    raw, in_sd, left_out = {}, {}, {}
    for cohort in cohorts:
        try:
            _check_size(cohort)
            score = candidate.scores(cohort)
            raw[cohort.name], in_sd[cohort.name] = score, _in_sd(score, cohort)
        except NotApplicable as why:
            left_out[cohort.name] = str(why)
    return Scored(_stacked(raw), _stacked(in_sd), left_out)


def proliferation(genes: Iterable[int], cohorts: Sequence[Cohort]) -> pd.Series:
    """By cohort and sample, the mean z-score of ``genes``, where a few of them are measured."""
    markers = Candidate("", Signature(sorted(genes)))
    able = [c for c in cohorts if genes and markers.measured(c).sum() >= MIN_MARKERS]
    return _stacked({c.name: markers.method.predictions(c, c)["score"] for c in able})


def with_probabilities(
    rows: pd.DataFrame, scores: pd.Series, line: Calibration | None, base_rate: float = 0
) -> dict[str, pd.DataFrame]:
    """By cohort, its rows with a ``probability`` whose mean is ``base_rate``, or else its own rate.

    A cohort needs an event before the horizon, and a patient who was followed beyond it.
    """
    if base_rate:
        check_rate("base_rate", base_rate)
    found = {}
    for name, part in rows.groupby("cohort", sort=False):
        if line and part["label"].nunique() == 2:
            own = scores[name][part["sample"]]
            chances = line.chances(own, own, base_rate or event_rate(part))
            found[name] = part.assign(probability=chances["probability"].to_numpy())
    return found


def judged(scores: Mapping[str, pd.Series], patients: Patients) -> Benchmark:
    """Scores by cohort and sample, beside the outcomes, as the methods of a benchmark."""
    rows = pd.concat(scores, names=["method"]).rename("score").reset_index()
    rows = rows.join(patients.table.drop(columns="person"), on=["cohort", "sample"])
    known = rows.dropna(subset="event").reset_index(drop=True)
    return Benchmark(known.assign(design="", repeat=0, draw=0))


def differences(result: Benchmark) -> pd.DataFrame:
    """By rival: both C-indices on the patients that both scored, and the score's less its own."""
    rows = {}
    for rival in result.methods[1:]:
        sizes = result.where(method=rival).sizes
        shared = result.where(cohort=list(sizes.index))
        rows[rival] = {
            "judged on": ", ".join(sizes.index),
            **sizes[["patients", "events"]].sum().astype(int),
            "its C-index": shared.pooled(rival).estimate,
            "the score's": shared.pooled(SCORE).estimate,
            **shared.contrast(SCORE, rival)._asdict(),
        }
    return pd.DataFrame.from_dict(rows, "index").rename_axis("rival")


def overall(ratios: pd.DataFrame) -> pd.DataFrame:
    """By measure, the last row of ``pooled_ratios``: the pooled one, or else the only cohort's."""
    if ALONE not in set(ratios["measure"]):
        raise NotApplicable("The score parts the outcomes so fully that no hazard ratio is finite.")
    return ratios.drop_duplicates("measure", keep="last").set_index("measure")


def summary(result: Benchmark, ratios: pd.DataFrame) -> pd.DataFrame:
    """``result.summary()``, with the score's hazard ratios as further measures."""
    each, pooled = ratios[ratios["cohorts"] == 1], overall(ratios).assign(cohort=POOLED)
    own = pd.concat([each, pooled.reset_index()]).assign(method=SCORE)
    table = pd.concat([result.summary(), own[["method", "cohort", "measure", *COLUMNS]]])
    order = np.lexsort([pd.factorize(table[column])[0] for column in ("measure", "method")])
    return table.iloc[order].reset_index(drop=True)


def _stacked(scores: Mapping[str, pd.Series]) -> pd.Series:
    keys = ["cohort", "sample"]
    nobody = pd.Series(index=pd.MultiIndex.from_tuples([], names=keys), dtype=float)
    return pd.concat(scores, names=keys) if scores else nobody


def _check_size(cohort: Cohort) -> None:
    known = cohort.with_outcome().clinical
    if len(known) < MIN_REFERENCE or known["event"].sum() < MIN_EVENTS:
        raise NotApplicable(
            f"The cohort has {len(known)} patients with an outcome and {known['event'].sum():.0f} "
            f"events, and {MIN_REFERENCE} and {MIN_EVENTS} are needed."
        )
    check_comparable(cohort)


def _in_sd(score: pd.Series, cohort: Cohort) -> pd.Series:
    known = score.where(score.index.isin(cohort.with_outcome().clinical.index))
    centre = known.groupby(cohort.batches).transform("mean").fillna(known.mean())
    if not (spread := (known - centre).std()) > 1e-9 * known.abs().max():
        raise NotApplicable("All its patients get the same score.")
    return (score - centre) / spread
