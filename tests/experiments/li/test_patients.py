from dataclasses import replace

import numpy as np
import pytest

from analysis_lib.experiments import li
from tests.experiments.li.toy_study import SETTINGS, cohort, study_of

# Early and late events, then short and long follow-up without one, in each of four stages.
KINDS = [(1.0, 1), (6.0, 1), (4.0, 0), (5.0, 0)]
YEARS, EVENT = np.tile(KINDS, (48, 1)).T
STAGE = np.repeat([1, 2, 3, np.nan], 48)
WHOLE = replace(cohort("a", 192, years=YEARS, event=EVENT, stage=STAGE), horizon=3)


def counts(given, **changes):
    settings = replace(SETTINGS, **changes)
    labels = li.labelled_cohort(given.at_horizon(settings.horizon), settings).labels()
    return labels.sum(), (labels == 0).sum()


def without(column):
    return replace(WHOLE, clinical=WHOLE.clinical.drop(columns=column))


def test_the_paper_compares_any_event_with_five_free_years_in_early_stages():
    kept = WHOLE.clinical.loc[li.labelled_cohort(WHOLE, SETTINGS).labels().index]
    assert set(zip(kept["years"], kept["event"], strict=True)) == {(1, 1), (6, 1), (5, 0)}
    assert set(kept["stage"].dropna()) == {1, 2}
    assert counts(WHOLE) == (72, 36)


@pytest.mark.parametrize(
    ("given", "changes", "expected"),
    [
        (WHOLE, {"design": "fair"}, (48, 144)),
        (WHOLE, {"horizon": 2}, (36, 108)),
        (WHOLE, {"max_stage": 3}, (96, 48)),
        (without("stage"), {}, (96, 48)),
        (without("years"), {}, (72, 72)),
        (replace(WHOLE, disease="Colon cancer"), {}, (72, 36)),
        (replace(WHOLE, disease="glioma"), {}, (48, 144)),
    ],
)
def test_each_kind_of_cohort_and_choice_gets_its_labels(given, changes, expected):
    assert counts(given, **changes) == expected


@pytest.mark.parametrize("change", [{"years": YEARS * 0.9}, {"stage": 3}])
def test_a_cohort_left_too_small_keeps_the_fair_labels_and_says_so(change):
    given = replace(WHOLE, clinical=WHOLE.clinical.assign(**change))
    found = li.labelled_cohort(given, SETTINGS)
    assert found.labels().equals(given.labels())
    assert "too few" in found.description


def test_a_demonstration_is_of_the_first_cohorts_that_pass_and_only_if_needed():
    noise, other_noise = cohort("noise", shift=0), cohort("quiet", shift=0, seed=1)
    diseases = {"b": "breast", "g": "glioma", "c": "breast", "d": "breast"}
    strong = [cohort(n, shift=2, seed=2, disease=disease) for n, disease in diseases.items()]
    study = study_of(noise, other_noise, *strong)
    assert [c.name for c in li.demonstration_cohorts(study, [noise], SETTINGS)] == ["b", "c"]
    assert li.demonstration_cohorts(study, [noise, strong[1]], SETTINGS) == []
    assert li.demonstration_cohorts(study_of(noise, other_noise), [noise], SETTINGS) == []
