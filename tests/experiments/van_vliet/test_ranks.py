"""The statistics and their figures, on scores whose order is known."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import analysis_lib as al
from analysis_lib.evaluate import Benchmark
from analysis_lib.experiments.van_vliet import compare, rank_tests_by_halving
from analysis_lib.plots import classification as plots

NAMES = ["Intra1", "Cross1", "Inter1", "Intra2", "Cross2", "Inter2"]
AS_IN_THE_PAPER = {"Genes": 0.4, "BC": 2.0, "BCC": 1.6, "HCC": 1.2, "S456": 0.8}
pytestmark = pytest.mark.usefixtures("empty_cache")


def trial(name, signal=AS_IN_THE_PAPER, seed=0, batch=""):
    label, noise = np.arange(90) % 3 == 0, np.random.default_rng(seed).normal(size=90)
    rows = pd.DataFrame({"label": label * 1.0, "event": label * 1.0, "years": np.nan})
    rows = rows.assign(design=name, cohort=name, repeat=0, draw=0, batch=batch)
    rows["group"] = rows["sample"] = [f"{name}{i}" for i in range(90)]
    scored = [
        rows.assign(method=kind, score=noise + shift * label) for kind, shift in signal.items()
    ]
    return Benchmark(pd.concat(scored, ignore_index=True))


def six(signal=AS_IN_THE_PAPER):
    return Benchmark.joined(trial(name, signal, seed) for seed, name in enumerate(NAMES))


def test_the_best_area_ranks_first_and_equal_areas_share_a_rank():
    tied = trial("a", AS_IN_THE_PAPER | {"HCC": 0.8})
    assert compare(tied).areas["rank"].tolist() == [5, 1, 2, 3.5, 3.5]


def test_a_type_that_some_experiments_lack_is_not_ranked():
    without = {kind: shift for kind, shift in AS_IN_THE_PAPER.items() if kind != "BCC"}
    comparison = compare(Benchmark.joined([trial("a"), trial("b", without)]))
    assert comparison.by_experiment("rank").to_numpy().tolist() == [[4, 1, 2, 3]] * 2
    assert "BCC" in comparison.by_experiment("estimate") and "BCC" not in comparison.pairwise


def test_the_rank_test_is_one_sided_and_corrects_for_ties():
    tests = compare(six()).pairwise
    # Six ranks of 1 against six of 5: U is 0 with mean 18, and two ties of six shrink its variance.
    z = (18 - 0.5) / np.sqrt(36 / 12 * (13 - 2 * (6**3 - 6) / (12 * 11)))
    assert z == pytest.approx(3.2245, abs=1e-4)
    assert tests.loc["BC", "Genes"] == pytest.approx(0.000631, abs=1e-6)
    assert tests.loc["Genes", "BC"] > 0.99


def test_each_halving_is_ranked_with_the_experiments_on_whole_cohorts():
    reverse = {kind: 2.4 - shift for kind, shift in AS_IN_THE_PAPER.items()}
    second = six(reverse).predictions.query("design not in ['Inter1', 'Inter2']")
    inter = six().where(design=["Inter1", "Inter2"])
    found = rank_tests_by_halving(Benchmark.joined([six(), Benchmark(second.assign(repeat=1))]))
    alone = [compare(one).tests() for one in (six(), Benchmark.joined([Benchmark(second), inter]))]
    assert found["BC", "Genes"].tolist() == [tests["BC", "Genes"] for tests in alone]
    assert found["BC", "Genes"][0] < 0.05 < found["BC", "Genes"][1]


def test_batches_that_part_the_outcomes_give_no_area():
    parted = trial("a", batch=np.where(np.arange(90) % 3 == 0, "late", "early"))
    with pytest.raises(al.NotApplicable, match="batches"):
        compare(parted)


def test_the_headline_keeps_censored_patients_in_the_c_index_only():
    rows = Benchmark.joined([trial("a"), trial("b", seed=1)]).predictions
    is_censored = (rows["label"] == 0) & (rows["score"].index % 90 < 30)
    rows = rows.assign(
        years=np.where(rows["label"] == 1, 1, 9), label=rows["label"].mask(is_censored)
    )
    figure = plots.headline(Benchmark(rows), "v")
    plt.close(figure)
    expected = []
    for part in rows, rows[~is_censored]:
        aucs = part.groupby(["method", "cohort"])[["event", "score"]].apply(
            lambda scored: roc_auc_score(scored["event"], scored["score"])
        )
        expected += (aucs["BC"] - aucs["Genes"]).tolist()
    np.testing.assert_allclose(figure.axes[1].collections[1].get_offsets()[:, 0], expected)


def test_the_wilcoxon_figure_prints_the_tests_row_by_row():
    whole = compare(six())
    figure = plots.wilcoxon_tables({"AUC": (whole.pairwise, whole.grouped)})
    plt.close(figure)
    is_starred = [text.get_text() == "<0.001*" for text in figure.axes[0].texts]
    assert is_starred[:8] == [False] * 4 + [True] * 4
