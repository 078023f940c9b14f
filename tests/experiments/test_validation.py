from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib import evaluate, predict
from analysis_lib.experiments import added_value, candidates, validation
from analysis_lib.notebook import write_up
from tests.simulated_cohorts import CAUSAL, MODULES, in_batches, simulate

TRUE = candidates.Candidate("true", al.Signature(sorted(MODULES[CAUSAL])))


def ratios_of(candidate, cohorts, markers=MODULES["set 1"]):
    own, patients = validation.scored(candidate, cohorts), evaluate.Patients(cohorts)
    rows = validation.judged({"score": own.in_sd}, patients).predictions
    growth = validation.proliferation(markers, cohorts)
    return validation.overall(added_value.pooled_ratios(rows, patients, growth))


@pytest.mark.parametrize("text", ["ESR1,MKI67", " esr1, mki67, ", "ESR1 MKI67", "2099;4288"])
def test_genes_can_be_typed(text):
    assert candidates.named(text).weights.to_dict() == {2099: 1, 4288: 1}


@pytest.mark.parametrize("text", ["genes.txt", "ESR1.txt", "no/such", "brest", "x" * 5000])
def test_what_is_no_score_is_refused_with_the_choices(text):
    with pytest.raises(al.InputError, match=r"is no file.*70-gene"):
        candidates.named(text)


def test_a_published_signature_meets_neither_its_own_cohort_nor_itself(bundled):
    candidate = candidates.named("70-Gene")
    assert list(candidates.cohorts_by_disease(candidate, "bundled")) == ["breast"]
    rivals = {rival.name for rival in candidates.rivals(candidate, "Breast cancer")}
    assert "76-gene" in rivals and "70-gene" not in rivals
    own = validation.scored(candidate, [bundled.cohorts["nki"], bundled.cohorts["duke"]])
    assert (own.cohorts, own.left_out) == (["duke"], {"nki": candidates.LEARNT})
    with pytest.raises(al.NotApplicable, match=r"No cohort is left.*nki: .*learnt.*card"):
        validation.scored(candidate, [bundled.cohorts["nki"]]).or_refuse()


@pytest.mark.parametrize("score", ["breast", "70-gene"])
def test_the_patients_that_taught_a_score_are_known_under_another_name(bundled, score):
    mine = replace(bundled.cohorts["nki"], name="mine")
    assert validation.scored(candidates.named(score), [mine]).left_out == {
        "mine": candidates.LEARNT
    }


def test_a_shipped_model_is_a_rival_and_takes_a_panel_down_to_its_own_limit(bundled):
    model = candidates.rivals(TRUE, "Breast cancer")[-1]
    cohort, least = bundled.cohorts["tcga_rectum"], al.load_model("breast").smallest_panel
    genes = model.weights.index[model.measured(cohort)]
    panels = [
        replace(cohort, name=name, expression=cohort.expression[genes[:size]])
        for name, size in {"enough": least, "short": least - 1}.items()
    ]
    own = validation.scored(model, panels)
    assert (model.name, own.cohorts, list(own.left_out)) == ("shipped model", ["enough"], ["short"])
    coverage = pd.DataFrame({c.name: model.coverage(c) for c in panels}).T
    assert "random panels" in write_up.cautions(model, "breast", own, coverage)[-1]


def test_each_cohort_that_cannot_judge_is_left_out_with_its_reason():
    whole, others = simulate("whole", 0), list(range(21, 241))
    cohorts = [
        whole,
        replace(whole, name="quarter", expression=whole.expression[[1, 2, 3, 4, 5, *others]]),
        replace(whole, name="fifth", expression=whole.expression[[1, 2, 3, 4, *others]]),
        simulate("tiny", 1, patients=15),
        in_batches(simulate("parted", 2, times=False), share=1),
    ]
    own = validation.scored(TRUE, cohorts)
    assert own.cohorts == ["whole", "quarter"]
    for name, words in {"fifth": "4 of the 20", "tiny": "15 patients", "parted": "batch"}.items():
        assert words in own.left_out[name]
    coverage = pd.DataFrame({c.name: TRUE.coverage(c) for c in cohorts}).T
    notes = " ".join(write_up.cautions(replace(TRUE, disease="glioma"), "breast", own, coverage))
    assert all(words in notes for words in ("25% in quarter", "in tiny", "another disease"))


def test_a_batch_neither_makes_a_ratio_nor_stretches_its_unit():
    cohort = simulate("a", 0, 300)
    assert write_up.side(evaluate.interval_of(ratios_of(TRUE, [in_batches(cohort)]).iloc[0])) == 0
    late = np.arange(300) % 2
    known = replace(cohort, clinical=cohort.clinical.assign(batch=late))
    shifted = replace(known, expression=known.expression + 5 * late[:, None])
    before, after = (ratios_of(TRUE, [c])["estimate"].iloc[0] for c in (known, shifted))
    assert after == pytest.approx(before, rel=0.03)


def test_the_words_follow_the_direction_and_what_adjustment_leaves():
    cohorts = [simulate("a", 0, 200)]
    reversed_ = candidates.Candidate("", al.Signature(-TRUE.weights))
    idle = candidates.Candidate("", al.Signature(sorted(MODULES["set 5"])))
    harmful, protective, null = (ratios_of(c, cohorts) for c in (TRUE, reversed_, idle))
    assert np.allclose(harmful["estimate"] * protective["estimate"], 1)
    assert "worse" in write_up.verdict(harmful) and "protective" in write_up.verdict(protective)
    assert "not shown" in write_up.verdict(null) and "adds" in write_up.adjusted(protective)
    restated = ratios_of(candidates.Candidate("", al.Signature([1])), cohorts, range(2, 21))
    assert "worse" in write_up.verdict(restated) and "not shown" in write_up.adjusted(restated)
    assert added_value.PROLIFERATION not in ratios_of(TRUE, cohorts, MODULES[CAUSAL]).index


def test_a_rival_is_met_only_where_it_can_be_judged():
    cohorts = [simulate(name, seed) for seed, name in enumerate("ab")]
    rival = candidates.Candidate("", al.Signature([1, 30], learnt_from=["a"]))
    scores = {n: validation.scored(c, cohorts).in_sd for n, c in (("score", TRUE), ("r", rival))}
    result = validation.judged(scores, evaluate.Patients(cohorts))
    row = validation.differences(result).loc["r"]
    plain = al.benchmark({"score": TRUE.method, "r": rival.method}, cohorts[1])
    assert (row["judged on"], row["patients"]) == ("b", 90)
    assert evaluate.interval_of(row) == pytest.approx(plain.contrast("score", "r"))


@pytest.mark.parametrize("base_rate", [0, 0.1])
def test_probabilities_have_the_level_of_their_anchor(base_rate):
    cohorts = [simulate("a", 0), simulate("b", 1, times=False)]
    own = validation.scored(TRUE, cohorts)
    rows = validation.judged({"score": own.in_sd}, evaluate.Patients(cohorts)).predictions
    chances = validation.with_probabilities(
        rows, own.in_sd, predict.Calibration(0.5, 1, 0), base_rate
    )
    assert list(chances) == ["a", "b"] and not validation.with_probabilities(rows, own.in_sd, None)
    for found in map(evaluate.brier, chances.values()):
        assert found["predicted"] == pytest.approx(base_rate or found["observed"])
