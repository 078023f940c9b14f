"""The verdicts of notebooks 05 and 06, where the truth is known."""

import numpy as np
import pandas as pd
import pytest

from analysis_lib.claims import van_vliet_modules as claims
from analysis_lib.claims.claim import CONTRADICTED, INCONCLUSIVE, SUPPORTED, UNTESTABLE
from analysis_lib.experiments.van_vliet import hazard_ratios
from analysis_lib.modules.themes import IN_SIGNATURE, OUTSIDE_SIGNATURE
from tests.simulated_cohorts import CAUSAL, MODULES, simulate


def signature_verdicts(modules, genes, passes=True, on_halves=False):
    """Each arm is its real share and its share with shuffled outcomes."""
    rng, kinds = np.random.default_rng(0), np.repeat(["real", "resampled", "shuffled"], 99)
    shares = {
        arm: np.where(kinds == "shuffled", chance, real) * rng.normal(1, 0.05 * (kinds != "real"))
        for arm, (real, chance) in {"modules": modules, "genes": genes}.items()
    }
    index = pd.MultiIndex.from_arrays([kinds, np.arange(len(kinds))], names=["patients", "draw"])
    control = pd.Series({"events": 100, "passes": passes}, name="v")
    found = claims.signature_findings(pd.DataFrame(shares, index), pd.Series(), control, on_halves)
    return [finding.verdict for finding in found]


def test_only_what_outcome_adds_to_a_signature_counts():
    assert signature_verdicts((0.5, 0.1), (0.2, 0.2)) == [SUPPORTED, SUPPORTED]
    assert signature_verdicts((0.5, 0.1), (0.5, 0.1)) == [CONTRADICTED, SUPPORTED]
    assert signature_verdicts((0.5, 0.5), (0.0, 0.0)) == [CONTRADICTED, CONTRADICTED]


def test_a_signature_needs_a_signal_a_whole_cohort_and_sets_of_the_processes():
    arms = (0.5, 0.1), (0.2, 0.2)
    assert signature_verdicts(*arms, passes=False) == [UNTESTABLE] * 2
    assert signature_verdicts(*arms, on_halves=True) == [UNTESTABLE] * 2
    assert signature_verdicts((0, 0), (0, 0)) == [UNTESTABLE] * 2


def survival(effect, cohorts=2):
    tested = [simulate(f"c{seed}", seed, effect=effect) for seed in range(cohorts)]
    means = {c.name: c.expression[sorted(MODULES[CAUSAL])].mean(axis=1) for c in tested}
    levels = {name: pd.qcut(mean, 3, labels=False) - 1 for name, mean in means.items()}
    picks = {"Cell cycle": IN_SIGNATURE, "OCT1": OUTSIDE_SIGNATURE}
    ratios = hazard_ratios(tested, levels)
    tests = [(pd.Series({"status": s}, name=theme), *ratios, "") for theme, s in picks.items()]
    return claims.survival_findings(tests)


@pytest.mark.parametrize(
    ("effect", "expected"), [(0.6, [SUPPORTED, CONTRADICTED]), (-0.6, [CONTRADICTED, SUPPORTED])]
)
def test_each_module_is_judged_in_the_papers_direction(effect, expected):
    cycle, oct1 = survival(effect)
    assert [cycle.verdict, oct1.verdict] == expected
    assert "has no OCT1 module" in oct1.ours and "has no" not in cycle.ours


def test_no_effect_no_cohort_and_no_module_support_nothing():
    assert {finding.verdict for finding in survival(0)} <= {INCONCLUSIVE, CONTRADICTED}
    for found in survival(1, cohorts=0), claims.survival_findings([]):
        assert [finding.verdict for finding in found] == [UNTESTABLE] * 2
