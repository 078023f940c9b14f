"""A validation in words: the answer, and a methods paragraph for a manuscript."""

import platform
from collections.abc import Sequence
from importlib.metadata import version

import pandas as pd

from ..cohort import Cohort
from ..evaluate.clinical import clinical_variables
from ..evaluate.intervals import Interval, interval_of
from ..experiments.added_value import ADJUSTED, ALONE, BOTH, PROLIFERATION
from ..experiments.candidates import Candidate
from ..experiments.validation import Scored
from ..io.cells import some
from ..predict.frozen import SavedModel
from ..predict.published import usual_name
from ..predict.signature import Signature
from .markup import number

ALPHA, WELL_COVERED = 0.05, 0.75
MODELS = {
    ALONE: "Score alone",
    PROLIFERATION: "With proliferation",
    ADJUSTED: "With clinical variables",
    BOTH: "With both",
}
HELD_FIXED = {
    BOTH: "proliferation and clinical variables",
    PROLIFERATION: "proliferation",
    ADJUSTED: "clinical variables",
}


def side(ratio: Interval) -> int:
    """1 if the whole interval lies above 1, -1 if it lies below, and otherwise 0."""
    return int(ratio.low > 1) - int(ratio.high < 1)


def verdict(overall: pd.DataFrame) -> str:
    """Whether the score is prognostic, and in which direction."""
    return {
        1: "A higher score goes with a worse outcome",
        0: "The score is not shown to be prognostic",
        -1: "The score is protective, as a higher one goes with a better outcome",
    }[side(interval_of(overall.loc[ALONE]))]


def evidence(overall: pd.DataFrame, c_index: Interval, cohorts: Sequence[Cohort]) -> str:
    """The figures behind the ``verdict``."""
    row, endpoints = overall.loc[ALONE], dict.fromkeys(cohort.endpoint for cohort in cohorts)
    where = f"{row['cohorts']} cohorts" if row["cohorts"] > 1 else row["cohort"]
    return (
        f"in {where} ({row['patients']:,} patients, {row['events']:,} events; "
        f"{' or '.join(endpoints)}), the hazard ratio for one standard deviation is "
        f"{row['estimate']:.2f} (95% CI {row['low']:.2f} to {row['high']:.2f}), and the C-index "
        f"{c_index}"
    )


def adjusted(overall: pd.DataFrame) -> str:
    """What is left of the hazard ratio after the fullest adjustment that could be made."""
    if not (measure := next((name for name in HELD_FIXED if name in overall.index), None)):
        return "It could be adjusted neither for proliferation nor for clinical variables."
    ratio, alone = (interval_of(overall.loc[name]) for name in (measure, ALONE))
    meaning = f"so the score {'adds' if side(ratio) else 'is not shown to add'} information"
    if side(ratio) * (alone.estimate - 1) < 0:
        meaning = "which is the other direction"
    count = overall["cohorts"][ADJUSTED if measure == BOTH else measure]
    fewer = f" (known in {count} of the cohorts)" * int(count < overall["cohorts"][ALONE])
    return f"Adjusted for {HELD_FIXED[measure]}{fewer}, the ratio is {ratio}, {meaning}."


def specific(test: pd.Series, draws: int) -> str:
    """A row of ``evaluate.specificity``."""
    meaning = "is" if test["p"] <= ALPHA else "is not"
    return (
        f"It {meaning} clearly stronger than random genes: {test['rank'] - 1:,.0f} of {draws:,} "
        f"random signatures of its size are at least as strong (p = {number(round(test['p'], 3))})."
    )


def cautions(candidate: Candidate, disease: str, own: Scored, coverage: pd.DataFrame) -> list[str]:
    """What a reader must know before believing the answer."""
    notes = [f"Not tested in {reason}" for reason in own.reasons()]
    if candidate.disease and usual_name(candidate.disease) != usual_name(disease):
        notes.append(
            f"The score was made for another disease, {candidate.disease}: the study gives these "
            f"patients' as {disease}."
        )
    shares = coverage["share of the weight"][own.cohorts]
    if len(low := shares[shares < WELL_COVERED]):
        where = ", ".join(f"{share:.0%} in {name}" for name, share in low.items())
        notes.append(f"Only a part of the score's weight is on measured genes: {where}.")
    if isinstance(model := candidate.method, SavedModel):
        fewest = int(coverage["genes"][own.cohorts].min())
        notes += filter(None, [model.warning, model.panel_cost(fewest)])
    if unknown := getattr(candidate.estimator, "unrecognised", ()):
        notes.append(f"Left out as naming no single gene: {some(unknown)}.")
    return notes


def held_fixed(cohorts: Sequence[Cohort], proliferation: pd.Series) -> str:
    """What each cohort's ratio is adjusted for."""
    groups: dict[str, list[str]] = {}
    for cohort in cohorts:
        groups.setdefault(", ".join(_variables(cohort)) or "none", []).append(cohort.name)
    lists = "; ".join(f"{known} ({', '.join(names)})" for known, names in groups.items())
    lacking = [c.name for c in cohorts if c.name not in proliferation.index.unique("cohort")]
    unmeasured = f" Proliferation is not measured in {', '.join(lacking)}." * bool(lacking)
    return f"Clinical variables: {lists}.{unmeasured}"


def beside(gaps: pd.DataFrame, c_index: Interval) -> str:
    """Which rivals the score is clearly ahead of, and behind."""
    if c_index.high < 0.5:
        return (
            "The rivals are risk scores and this one is protective, so the differences below show "
            "its direction and not its strength. To compare that, give its genes the other signs."
        )
    groups = {
        "Clearly better than": gaps["low"] > 0,
        "Clearly worse than": gaps["high"] < 0,
        "Not told apart from": ~((gaps["low"] > 0) | (gaps["high"] < 0)),
    }
    found = [f"{how}: {', '.join(gaps.index[has])}." for how, has in groups.items() if has.any()]
    return " ".join(found)


def calibrated(errors: pd.DataFrame, base_rate: float, is_supposed: bool) -> str:
    """Where the probabilities came from, and whether they beat the cohort's rate of events."""
    supposed = "As an example only, one standard deviation is supposed to triple the odds. "
    level = (
        f"The probabilities are anchored on a base rate of {base_rate:.0%}, so both their level "
        "and their spread are judged."
        if base_rate
        else "The probabilities are anchored on each cohort's own rate of events, so this judges "
        "their spread and not their level."
    )
    better, worse = (errors["low"] > 0).sum(), (errors["high"] < 0).sum()
    if len(errors) > 1:
        found = f"clearly better in {better} of {len(errors)} cohorts, and clearly worse in {worse}"
    else:
        found = "clearly better" if better else "clearly worse" if worse else "not clearly better"
    return (
        f"{supposed * is_supposed}{level} Against one rate for all, their Brier score is {found}."
    )


def definition(candidate: Candidate) -> str:
    """How the score is computed."""
    weights = candidate.weights
    genes = f"{len(weights):,} gene{'s' * (len(weights) > 1)}"
    if not isinstance(candidate.estimator, Signature):
        return f"the output of a saved model that reads {genes}"
    if (weights == 1).all():
        return f"the mean z-score of {genes}, so that a high score is high expression"
    signs = f"{(weights > 0).sum():,} positive and {(weights < 0).sum():,} negative weights"
    return f"the weighted mean z-score of {genes}, with {signs}"


def methods(
    candidate: Candidate,
    cohorts: Sequence[Cohort],
    overall: pd.DataFrame,
    draws: int,
    seed: int,
    base_rate: float | None,
) -> str:
    """What was done to these cohorts. ``base_rate`` is None if there were no probabilities."""
    variables = dict.fromkeys(name for cohort in cohorts for name in _variables(cohort))
    libraries = ", ".join(f"{name} {version(name)}" for name in ("lifelines", "numpy", "pandas"))
    anchor = f"a base rate of {base_rate:.0%}" if base_rate else "each cohort's own event rate"
    weights = "the same" if hasattr(candidate.estimator, "weights") else "equal"
    timed = [cohort for cohort in cohorts if cohort.has_survival]
    sentences = {
        f"The score ({candidate.name}) was {definition(candidate)}.": True,
        "Genes were standardised within each cohort, and those not measured were left out. The "
        "score was not refitted, and its direction was not changed.": True,
        f"It was tested in {'; '.join(map(_described, cohorts))}.": True,
        "Hazard ratios are from Cox models with Efron's method for ties, for one standard "
        "deviation of the score within the cohort.": True,
        "Where the outcome was only yes or no, all events counted as tied.": len(timed)
        < len(cohorts),
        "Models were stratified by batch, and patients were compared only within one.": any(
            cohort.batches.nunique() > 1 for cohort in cohorts
        ),
        "A further model held proliferation fixed, as the mean z-score of the study's list of such "
        "genes (by default, MSigDB's Hallmark E2F targets and G2M checkpoint).": (
            PROLIFERATION in overall.index
        ),
        "Adjustment for clinical variables used those that a cohort had "
        f"({', '.join(variables)}), with missing values set to the mean.": (
            ADJUSTED in overall.index
        ),
        "Discrimination was measured by Harrell's C-index.": True,
        f"The time-dependent AUC at {cohorts[0].horizon:g} years used inverse probability of "
        "censoring weights.": bool(timed),
        "Cohorts were pooled by random effects (DerSimonian and Laird).": len(cohorts) > 1,
        f"The C-index was ranked, by its distance from 0.5, among those of {draws:,} signatures "
        f"that put {weights} weights on random measured genes (seed {seed}).": True,
        "Other scores were compared on the same patients, without the cohorts that they were "
        "learnt from.": True,
        f"Probabilities were anchored on {anchor}, and judged by calibration, Brier score and net "
        "benefit, weighted for censoring.": base_rate is not None,
        f"The analysis used module-compendium {version('module-compendium')} on Python "
        f"{platform.python_version()}, with {libraries}.": True,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def _variables(cohort: Cohort) -> list[str]:
    return clinical_variables(cohort.with_outcome()).columns.unique("variable").tolist()


def _described(cohort: Cohort) -> str:
    known = cohort.with_outcome().clinical
    counts = f"{len(known):,} patients, {known['event'].sum():,.0f} events"
    return f"{cohort.name} ({counts}, endpoint: {cohort.endpoint})"
