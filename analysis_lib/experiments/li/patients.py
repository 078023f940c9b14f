"""Whom Li's analyses compare: the paper's patients and labels, and cohorts with a signal."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

import pandas as pd

from ...cohort import Cohort
from ...evaluate.signal import positive_control
from ...study.study import Study
from .discovery import rarer_outcome
from .settings import FAIR, Settings

COLORECTAL = re.compile(r"\b(colorectal|colon|rectal|rectum|CRC|COAD|READ|COADREAD)\b", re.I)
LAST_STAGE, FREE_YEARS = 2, 5
ENOUGH = 10  # of each outcome: the paper's training set of 18 takes ten good ones


def labelled_cohort(cohort: Cohort, settings: Settings) -> Cohort:
    """One of ``chosen_cohorts``, with the patients and labels of the settings' ``design``.

    The paper's are any recurrence against five years without one, in stages I and II. A cohort of
    another disease, or one that they leave too small, keeps the fair design's. The result's
    ``description`` says which it got, and why.
    """
    outcome = f"judged at {cohort.horizon:g} years" if cohort.has_survival else "a yes or no"
    fair = f"all its patients, with outcome {outcome}"
    if settings.design == FAIR:
        return replace(cohort, description=f"The fair design: {fair}.")
    if not COLORECTAL.search(cohort.disease):
        why = "The paper's stages and five years are for colorectal cancer"
        return replace(cohort, description=f"{why}, so it keeps {fair}.")
    last = settings.max_stage or LAST_STAGE
    early = cohort.up_to_stage(last)
    if cohort.has_survival and not settings.horizon:
        years, event = early.clinical["years"], early.clinical["event"]
        early = early.subset(event.index[(event == 1) | ((event == 0) & (years >= FREE_YEARS))])
        early = replace(early, clinical=early.clinical.drop(columns="years"), horizon=FREE_YEARS)
        outcome = f"any event against {FREE_YEARS} years without one"
    if rarer_outcome(early) < min(ENOUGH, rarer_outcome(cohort)):
        poor, labelled = early.labels().sum(), len(early.labels())
        why = f"The paper's labels leave too few ({poor} poor, {labelled - poor} good)"
        return replace(cohort, description=f"{why}, so it keeps {fair}.")
    is_staged = "stage" in cohort.clinical and cohort.clinical["stage"].notna().any()
    stages = f"up to stage {last}" if is_staged else "no stage is known"
    return replace(early, description=f"The paper's design: {stages}; outcome is {outcome}.")


def signal_in(study: Study, cohorts: Iterable[Cohort]) -> pd.DataFrame:
    """The positive control of each cohort, on the patients and outcomes that it is given with."""
    return positive_control(cohorts, study.gene_lists.get("proliferation", ()))


def demonstration_cohorts(
    study: Study, cohorts: Sequence[Cohort], settings: Settings
) -> list[Cohort]:
    """Where to show the method if none of these labelled cohorts passes the positive control.

    They are the study's first other cohort that passes, and the next of its disease that does, as
    ``chosen_cohorts`` would give them. If one of ``cohorts`` passes, there are none.
    """

    def passes(cohort: Cohort) -> bool:
        labelled = labelled_cohort(cohort, settings)
        return rarer_outcome(labelled) >= ENOUGH and signal_in(study, [labelled])["passes"].item()

    if signal_in(study, cohorts)["passes"].any():
        return []
    own = {cohort.name for cohort in cohorts}
    others = (study.cohort(n).at_horizon(settings.horizon) for n in study.cohorts if n not in own)
    if (first := next(filter(passes, others), None)) is None:
        return []
    alike = (cohort for cohort in others if cohort.disease.casefold() == first.disease.casefold())
    return [first, *islice(filter(passes, alike), 1)]
