import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analysis_lib import InputError, NotApplicable
from analysis_lib.modules import themes
from analysis_lib.modules.enrichment import complete_linkage, enrichment, median_p_values, p_text
from analysis_lib.modules.themes import named, pick_module, theme

SETS = {"near": range(15), "far": range(50, 70), "half": range(95, 105), "outside": [500]}


def test_enrichment_is_fishers_test_within_the_universe():
    found = enrichment({"list": [*range(5, 20), 99, 100]}, SETS, range(100))
    tables = {"near": [[10, 6], [5, 79]], "far": [[0, 16], [20, 64]], "half": [[1, 15], [4, 80]]}
    expected = {n: stats.fisher_exact(t, alternative="greater").pvalue for n, t in tables.items()}
    assert (10 ** -found.scores["list"]).to_dict() == pytest.approx(expected)
    assert 10**-found.threshold == pytest.approx(0.05 / 3)
    assert list(found.enriched()) == ["near"]
    assert found.top("list", 2)["shared genes"].to_dict() == {"near": 10, "half": 1}


def test_enrichment_refuses_a_foreign_universe_and_a_bad_level():
    with pytest.raises(InputError, match="universe"):
        enrichment({"list": [1]}, SETS, [9999])
    with pytest.raises(InputError, match="alpha"):
        enrichment({"list": [1]}, SETS, range(100), alpha=5)


def test_linkage_is_complete_and_groups_are_numbered_along_the_leaves():
    # Single linkage would chain the first three and leave the last alone.
    points = pd.DataFrame({"x": [0, 1, 2.2, 3.5]}, list("abcd"))
    groups = complete_linkage(points, 2).groups
    assert groups["a"] == groups["b"] != groups["c"] == groups["d"]
    assert groups.tolist() == [1, 1, 2, 2]
    assert complete_linkage(points, 7).groups.nunique() == 4
    with pytest.raises(NotApplicable):
        complete_linkage(points[:1], 2)


def test_a_block_is_summarised_by_the_median_of_all_its_p_values():
    p = pd.DataFrame([[0.1, 0.2, 1], [0.4, 0.9, 1], [0.01, 0.03, 0.5]])
    groups = pd.Series([1, 1, 2])
    medians = median_p_values(-np.log10(p), groups, groups)
    assert medians.to_numpy() == pytest.approx(np.array([[0.3, 1], [0.02, 0.5]]))


def test_a_score_reads_as_its_p_value_however_small():
    scores = [0, 1.5, 7.3, 9.9999, 420.2]
    assert list(map(p_text, scores)) == ["1", "0.032", "5e-8", "1e-10", "6e-421"]


def test_a_phrase_matches_whole_words():
    names = ["V$OCT1_01", "OCT1_B", "OCT11_01", "GOBP_CELL_CYCLE", "Cell-cycle arrest", "T_CELL"]
    assert named("oct1", names) == names[:2]
    assert named("cell cycle", names) == names[3:5]


def test_a_theme_is_what_sets_a_group_apart():
    group = ["GOBP_CELL_CYCLE", "REACTOME_CELL_CYCLE_CHECKPOINTS", "WP_CELL_CYCLE"]
    others = ["GOBP_T_CELL", "GOBP_REGULATION_OF_GROWTH", "GOBP_REGULATION_OF_SLEEP", "E2F_Q4"]
    assert theme(group, group + others) == "cell cycle"
    assert theme(others[1:3], group + others) == "mixed"
    assert theme(others[3:], group + others) == "E2F_Q4"


def test_a_huge_score_counts_only_up_to_the_cap():
    points = pd.DataFrame({"x": [0, 1, 9, 200]})
    assert sorted(complete_linkage(points, 2).groups.value_counts()) == [1, 3]
    assert sorted(complete_linkage(points, 2, cap=10).groups.value_counts()) == [2, 2]
    for bad in ({"groups": 0}, {"groups": 2, "cap": -1}):
        with pytest.raises(InputError, match=list(bad)[-1]):
            complete_linkage(points, **bad)


def test_a_synonym_counts_as_its_phrase():
    names = ["HALLMARK_G2M_CHECKPOINT", "POU2F1_TARGETS", "DNA_REPAIR", "T_CELL"]
    assert named("Cell-cycle", names) == names[:1]
    assert named(["OCT1", "DNA damage"], names) == names[1:3]


def test_a_module_is_picked_only_for_its_closest_set_and_by_the_ranking():
    sets = {"CELL_CYCLE": range(20), "SRF_01": range(50, 70), "OCT1_01": range(58, 80)}
    modules = {"cycle": range(20), "part": range(5, 20), "srf": range(50, 70), "weak": [79, 200]}
    found = enrichment(modules, sets, range(300))

    def pick(signature, ranking):
        return pick_module("cell cycle", found, signature, ranking)[["module", "status"]].tolist()

    assert pick(["srf", "part"], ["srf", "part", "cycle"]) == ["part", themes.IN_SIGNATURE]
    assert pick(["srf"], ["srf", "part", "cycle"]) == ["part", themes.OUTSIDE_SIGNATURE]
    assert pick(["srf"], []) == ["cycle", themes.OUTSIDE_SIGNATURE]
    assert "OCT1_01" in found.enriched(["srf"])
    for phrase in "OCT1", "hypoxia":
        with pytest.raises(NotApplicable, match=phrase):
            pick_module(phrase, found, ["srf", "weak"])
