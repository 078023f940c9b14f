"""The verdicts on simulated scores whose true AUCs are known, in cohorts of the paper's sizes."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtri
from sklearn.metrics import roc_auc_score

from analysis_lib.claims import li_prediction
from analysis_lib.claims.claim import CONTRADICTED, INCONCLUSIVE, SUPPORTED, UNTESTABLE
from analysis_lib.evaluate import Benchmark
from analysis_lib.experiments import li
from analysis_lib.experiments.li import EIGHTEEN, GENES, TEN
from analysis_lib.experiments.li import LEAVE_ONE_OUT as LOO

SIZES = {"German": (26, 29), "Barrier": (25, 25), "GSE5206": (23, 40)}
PAPERS = li_prediction.reported()["AUC"].xs("OP", level="method")
CHANCE = PAPERS * 0 + 0.5
MAIN = ["li_loo_auc", "li_10_auc"]


def simulated(seed, op=CHANCE, genes=CHANCE, draws=5, sway=(0.3, 0.3), drawn=TEN):
    """``sway`` is how far a training set moves each method's gap between the classes."""
    rng, parts = np.random.default_rng(seed), []
    for cohort, sizes in SIZES.items():
        label = np.repeat([1, 0], sizes)
        samples, own = (
            np.char.add(cohort, np.arange(len(label)).astype(str)),
            rng.normal(size=len(label)),
        )
        # Patients who score each other double the variance of an AUC.
        shared = rng.normal() * np.sqrt(1 / sizes[0] + 1 / sizes[1])
        for method, aucs, moved in zip(("OP", GENES), (op, genes), sway, strict=True):
            for design, repeat in [(LOO, 0), *((drawn, n) for n in range(draws))]:
                gap = np.sqrt(2) * ndtri(aucs[design, cohort])
                gap += shared if design == LOO else shared / 2 + moved * rng.normal()
                score = gap * label + (own + rng.normal(size=len(label))) / np.sqrt(2)
                where = {"method": method, "cohort": cohort, "design": design, "repeat": repeat}
                columns = {"sample": samples, "group": samples, "label": label, "score": score}
                parts.append(pd.DataFrame(where | columns))
    rows = pd.concat(parts)
    return Benchmark(rows.assign(event=rows["label"], years=np.nan, draw=0, also_trains=True))


@cache
def noise(design):
    drawn = TEN if design == LOO else design
    return [simulated(1000 + run, drawn=drawn).where(design=design) for run in range(40)]


def refit(design, with_genes, batch):
    return noise(design)


def verdicts(trials, refit=refit):
    return {f.claim.key: f.verdict for f in li_prediction.findings(trials, trials, "OP", refit)}


def test_the_main_claims_pass_if_the_papers_aucs_are_true():
    found = pd.DataFrame([verdicts(simulated(seed, PAPERS)) for seed in range(20)])
    assert [claim.key for claim in li_prediction.CLAIMS if claim.main] == list(MAIN)
    assert (found[[*MAIN, "li_beats_genes"]] == SUPPORTED).mean().min() >= 0.8
    assert (found[MAIN] == CONTRADICTED).mean().max() <= 0.05


def test_noise_seldom_passes():
    found = pd.DataFrame([verdicts(simulated(seed)) for seed in range(20)])
    assert (found == SUPPORTED).mean(axis=None) <= 0.05
    assert (found["li_loo_auc"] == CONTRADICTED).mean() >= 0.7


@pytest.mark.parametrize(
    ("sway", "verdict"), [((0.15, 0.6), SUPPORTED), ((0.4, 0.4), CONTRADICTED)]
)
def test_a_smaller_spread_between_training_sets_is_told_from_an_equal_one(sway, verdict):
    trials = simulated(0, PAPERS, PAPERS, draws=50, sway=sway, drawn=EIGHTEEN)
    assert verdicts(trials)["li_less_variable"] == verdict


def test_the_spread_is_judged_on_many_draws_of_18_and_not_on_ten():
    assert li.draws_of(li.Settings(), for_verdicts=True)[EIGHTEEN] == 50
    assert verdicts(simulated(0, drawn=TEN))["li_less_variable"] == UNTESTABLE


@pytest.mark.parametrize("halves", [li.PAPER, "all"])
def test_the_row_says_when_op_learns_from_fewer_patients_than_genes(halves):
    trials = simulated(0, drawn=EIGHTEEN)  # 18 tumours fill both halves
    found = li_prediction.findings(trials, trials, "OP", refit, halves)
    named = [finding.claim.key for finding in found if "sit out" in finding.ours]
    assert named == (["li_beats_genes"] if halves == li.PAPER else [])


def test_the_titles_claim_has_a_row_that_says_why_it_cannot_be_tested():
    trials = simulated(0)
    first = li_prediction.findings(trials, trials, "OP", refit)[0]
    assert (first.claim.key, first.verdict) == ("li_consistent", UNTESTABLE)
    assert "published signature" in first.ours


def test_one_cohorts_spread_ratio_is_the_plain_one():

    trials = simulated(0, draws=8).where(cohort="German", design=TEN)
    aucs = trials.predictions.groupby(["method", "repeat"])[["label", "score"]]
    spread = (
        aucs.apply(lambda rows: roc_auc_score(rows["label"], rows["score"])).groupby("method").std()
    )
    assert li.spread_ratio(trials, "OP", GENES).estimate == pytest.approx(
        spread["OP"] / spread[GENES]
    )
    assert np.isnan(li.spread_ratio(trials.where(repeat=[0, 1]), "OP", GENES)).all()


def test_what_shuffled_outcomes_give_too_is_not_supported_and_a_missing_design_is_not_judged():
    trials = simulated(0, PAPERS).where(design=LOO)
    found = verdicts(trials, refit=lambda *_: [trials] * 40)
    assert [found[key] for key in MAIN] == [INCONCLUSIVE, UNTESTABLE]


def test_a_close_call_is_settled_by_more_shuffles():
    trials = simulated(0, PAPERS).where(design=LOO)

    def unlucky_at_first(design, with_genes, batch):
        return noise(design)[:20] + ([] if batch else [trials] * 2)

    assert verdicts(trials, unlucky_at_first)["li_loo_auc"] == SUPPORTED


@pytest.mark.slow
def test_the_notebook_supports_the_main_claims_where_they_are_planted(planted_li_run):
    card = pd.read_csv(planted_li_run / "scorecard.csv", index_col="key")
    assert card.loc[MAIN, "verdict"].tolist() == [SUPPORTED] * 2
    curve = pd.read_csv(planted_li_run / "tables" / "09_specifications.csv")
    assert len(curve) >= 48 and (curve["low"] > 0.5).mean() > 0.9
