"""Notebook 04's verdicts, on simulated scores and on a study with the paper's effect planted."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtri

from analysis_lib.batch.cli import main
from analysis_lib.claims.claim import CONTRADICTED, SUPPORTED, UNTESTABLE
from analysis_lib.claims.van_vliet_prediction import CLAIMS, findings
from analysis_lib.evaluate import Benchmark
from tests.claims.planted_van_vliet import write_planted_study

PLANTED = [claim.key for claim in CLAIMS if claim.main] + ["vv_modules_generalise"]
PATIENTS = {"V": 295, "W": 285}  # the paper's
# The paper's text gives this order and no AUCs. The gaps are wide enough for it to have seen them.
AS_IN_THE_PAPER = {"Genes": 0.64, "BC": 0.72, "BCC": 0.70, "HCC": 0.65, "S456": 0.64}


def simulated(aucs, seed, halvings=5):
    """Table 1, with scores of these true AUCs that correlate at 0.7."""
    rng, parts = np.random.default_rng(seed), []
    cohort = np.repeat(list(PATIENTS), list(PATIENTS.values()))
    patient = np.arange(len(cohort))
    poor = (patient % 3 == 0) * 1.0
    everyone = pd.DataFrame({"cohort": cohort, "sample": patient, "group": patient, "label": poor})
    everyone = everyone.assign(event=poor, years=np.nan, batch="", draw=0)
    shared = np.sqrt(0.7) * rng.normal(size=len(poor))
    for kind, auc in aucs.items():
        noise = shared + np.sqrt(0.3) * rng.normal(size=len(poor))
        parts.append(everyone.assign(method=kind, score=noise + np.sqrt(2) * ndtri(auc) * poor))
    rows = pd.concat(parts, ignore_index=True)
    is_v = rows["cohort"] == "V"
    tests = [rows[~is_v].assign(design="Inter1"), rows[is_v].assign(design="Inter2")]
    tests = [test.assign(repeat=0, also_trains=False) for test in tests]
    for repeat in range(halvings):
        half = (rng.random(len(poor)) < 0.5)[rows["sample"]]
        tested = {"Intra1": half & is_v, "Intra2": half & ~is_v, "Cross1": half, "Cross2": half}
        for name, who in tested.items():
            tests.append(rows[who].assign(design=name, repeat=repeat, also_trains=True))
    return Benchmark(pd.concat(tests, ignore_index=True))


def verdicts(result):
    found = findings(result, result.where(design="Inter1"), pd.DataFrame())
    assert [finding.claim for finding in found] == list(CLAIMS)
    return {finding.claim.key: finding.verdict for finding in found}


def tally(aucs, studies):
    found = [verdicts(simulated(aucs, seed)) for seed in range(studies)]
    return Counter(each[key] for each in found for key in PLANTED)


def test_the_papers_effect_is_mostly_supported_at_the_papers_size(monkeypatch):
    monkeypatch.setattr("analysis_lib.evaluate.result.SHUFFLES", 19)  # the fewest that can pass
    found = tally(AS_IN_THE_PAPER, 10)
    assert found[SUPPORTED] >= 0.75 * found.total() and not found[CONTRADICTED]


@pytest.mark.parametrize("auc", [0.5, 0.68])
def test_equally_good_features_are_rarely_supported(auc):
    found = tally(dict.fromkeys(AS_IN_THE_PAPER, auc), 7)
    assert found[SUPPORTED] <= 0.1 * found.total() and not found[UNTESTABLE]


def test_the_opposite_effect_is_contradicted():
    assert set(tally({k: 1.36 - auc for k, auc in AS_IN_THE_PAPER.items()}, 1)) == {CONTRADICTED}


def test_claims_that_a_study_cannot_reach_are_untestable():
    result = simulated(dict.fromkeys(AS_IN_THE_PAPER, 0.6), 0)

    def testable(part):
        return [key for key, verdict in verdicts(part).items() if verdict != UNTESTABLE]

    assert testable(result.where(design=[])) == []
    assert testable(result.where(design="Intra1", method=["Genes", "BC"])) == ["vv_bc_beats_genes"]
    assert "vv_specific_beats_general" not in testable(result.where(method=["Genes", "BC", "S456"]))
    parted = result.predictions.assign(batch=result.predictions["label"].astype(str))
    assert testable(Benchmark(parted)) == []


@pytest.mark.slow
def test_the_notebook_supports_the_main_claims_where_they_are_planted(tmp_path):
    study, out = write_planted_study(tmp_path), tmp_path / "out"
    quick = ["-p", "splits", "3", "-p", "repeats", "10"]
    assert main(["run", str(study), "--only", "04", "--out", str(out), *quick]) == 0
    card = pd.read_csv(out / "scorecard.csv", index_col="key")
    assert card.loc[PLANTED, "verdict"].tolist() == [SUPPORTED] * 3
    curve = pd.read_csv(out / "tables" / "04_specifications.csv")
    assert curve["estimate"].median() > 0
