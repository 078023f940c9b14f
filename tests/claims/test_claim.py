import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis_lib.batch.scorecard import sections, tally
from analysis_lib.claims.claim import INPUT, OUTCOME, STRUCTURE, Claim
from analysis_lib.evaluate import Interval

NOISE = np.linspace(-0.01, 0.01, 39)


def claim(kind=OUTCOME, margin=0.05, **more):
    return Claim("vv_a", "04", kind, "A", reported="", effect="Gain", margin=margin, **more)


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (0.01, 0.09, "supported"),
        (0.01, 0.03, "supported"),
        (-0.03, 0.03, "contradicted"),
        (-0.09, -0.01, "contradicted"),
        (-0.01, 0.07, "inconclusive"),
        (np.nan, np.nan, "cannot be tested"),
    ],
)
def test_the_verdict_follows_the_interval_on_either_side(low, high, verdict, side):
    effect = Interval(side * (low + high) / 2, *sorted([side * low, side * high]))
    assert claim(margin=0.05 * side).judge(effect, NOISE).verdict == verdict


@pytest.mark.parametrize("shuffled", [None, NOISE[:18], NOISE + 0.05, np.r_[NOISE, [np.nan] * 3]])
def test_a_claim_about_outcome_must_beat_enough_shuffles(shuffled):
    effect = Interval(0.05, 0.01, 0.09)
    assert claim().judge(effect, shuffled).verdict == "inconclusive"
    assert claim(STRUCTURE).judge(effect, shuffled).verdict == "supported"


@given(st.floats(-0.2, 0.2))
def test_the_events_that_it_asks_for_settle_it_wherever_the_estimate_then_falls(estimate):
    found = claim(STRUCTURE).judge(Interval.around(0.02, 0.05), events=100)
    assert "About 400 events would settle it; there are 100." in found.ours
    later = Interval.around(estimate, 0.05 * np.sqrt(100 / 401))
    assert claim(STRUCTURE).judge(later).verdict != "inconclusive"


def test_counts_of_inputs_are_listed_apart_and_not_tallied():
    count, main = claim(INPUT, 1000), claim(STRUCTURE, main=True)
    found = [count.check(1100), count.check(1300), main.judge(Interval(0.05, 0.01, 0.09))]
    card = pd.DataFrame([finding.row() for finding in found]).assign(paper="van Vliet 2007")
    assert tally(card).to_numpy().sum() == 1
    verdicts = [rows["verdict"].tolist() for rows in sections(card).values()]
    assert verdicts == [["supported"], ["alike", "not alike"]]


def test_a_verdict_that_a_little_luck_would_turn_says_so():
    ends = (0.001, 0.09), (-0.001, 0.09), (-0.03, 0.049), (0.02, 0.051), (-0.03, 0.03)
    found = [claim().judge(Interval(np.mean(pair), *pair), NOISE) for pair in ends]
    assert ["A close call." in finding.ours for finding in found] == [True] * 3 + [False] * 2
