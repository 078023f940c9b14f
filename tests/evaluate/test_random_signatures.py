import numpy as np
import pandas as pd
import pytest
from lifelines.utils import concordance_index

import analysis_lib as al
from analysis_lib import evaluate
from tests.simulated_cohorts import simulate


def c_index(weights, cohort):
    score = al.Signature(weights).decision_function(cohort.expression.filter(weights.index))
    return concordance_index(cohort.clinical["years"], -score, cohort.clinical["event"])


@pytest.mark.parametrize("signs", [[1], [2, -0.5, 1]], ids=["a list", "weights"])
def test_a_random_signature_passes_one_time_in_twenty_where_many_are_prognostic(bundled, signs):
    """Each is drawn and scored here; one null serves all, as they share weights."""
    cohorts = [bundled.cohorts[name] for name in ("nki", "sorlie")]
    shared = cohorts[0].expression.columns.intersection(cohorts[1].expression.columns)
    tables = [((e := c.expression[shared]) - e.mean()) / e.std() for c in cohorts]
    genes = shared[tables[0].notna().any() & tables[1].notna().any()]
    tables = [z[genes].fillna(0).to_numpy() for z in tables]
    rng, weights = np.random.default_rng(1), np.resize(signs, 30)
    random = evaluate.random_c_indices(pd.Series(weights, genes[:30]), cohorts)
    events = pd.Series({c.name: c.clinical["event"].sum() for c in cohorts})
    drawn = [rng.choice(len(genes), 30, replace=False) for _ in range(1500)]
    scores = [np.transpose([z[:, columns] @ weights for columns in drawn]) for z in tables]
    own = {
        cohort.name: evaluate.Pairs(evaluate.C_INDEX, cohort.clinical).values(columns)
        for cohort, columns in zip(cohorts, scores, strict=True)
    }
    p = [evaluate.specificity(row, random, events)["p"] for _, row in pd.DataFrame(own).iterrows()]
    prognostic = abs(evaluate.outcome_z(scores[0], cohorts[0].clinical)) > 1.96
    assert prognostic.mean() > 0.25
    assert (pd.DataFrame(p) <= 0.05).mean().between(0.025, 0.075).all()
    assert pd.DataFrame(p).mean().between(0.44, 0.56).all()


def test_a_draw_is_one_signature_in_all_cohorts_of_genes_that_the_same_ones_measure():
    a, b = simulate("a", 0), simulate("b", 1)
    a, b = (
        al.Cohort(c.name, c.expression[genes], c.clinical)
        for c, genes in ((a, [1, 30, 50, 70, 90]), (b, [1, 30, 50, 110]))
    )
    random = evaluate.random_c_indices(pd.Series({1: 2.0, 70: -1.0, 200: 5.0}), [a, b], 100)
    possible = [pd.Series({both: 2.0, one: -1.0}) for both in (1, 30, 50) for one in (70, 90)]
    expected = {tuple(round(c_index(w, c), 6) for c in (a, b)) for w in possible}
    assert set(map(tuple, random.round(6).to_numpy())) == expected


def test_a_true_signature_passes_in_either_direction_and_a_tie_does_not():
    cohort, causal = simulate("a", 0, 200), pd.Series(1.0, range(1, 21))
    events = pd.Series({"a": 1})
    for weights in (causal, -causal):
        random = evaluate.random_c_indices(weights, [cohort], 199)
        own = pd.Series({"a": c_index(weights, cohort)})
        assert evaluate.specificity(own, random, events)["p"].item() == 1 / 200
    assert evaluate.specificity(own, random * 0 + own, events)["p"].item() == 1
