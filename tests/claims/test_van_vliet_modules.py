"""The verdicts of notebooks 05 and 06, where the truth is known."""

import numpy as np
import pandas as pd
import pytest

from analysis_lib.claims import van_vliet_modules as claims
from analysis_lib.claims.claim import CONTRADICTED, INCONCLUSIVE, SUPPORTED, UNTESTABLE
from analysis_lib.experiments.van_vliet import hazard_ratios
from analysis_lib.modules.themes import IN_SIGNATURE, OUTSIDE_SIGNATURE
from tests.simulated_cohorts import CAUSAL, MODULES, simulate


def signature(modules, genes, passes=True, on_halves=False, name="v", disease="breast"):
    """Each arm is its real share and its share with shuffled outcomes."""
    rng, kinds = np.random.default_rng(0), np.repeat(["real", "resampled", "shuffled"], 99)
    shares = {
        arm: np.where(kinds == "shuffled", chance, real) * rng.normal(1, 0.05 * (kinds != "real"))
        for arm, (real, chance) in {"modules": modules, "genes": genes}.items()
    }
    index = pd.MultiIndex.from_arrays([kinds, np.arange(len(kinds))], names=["patients", "draw"])
    control = pd.Series({"events": 100, "passes": passes}, name=name)
    table = pd.DataFrame(shares, index)
    return claims.signature_finding(table, pd.Series(), control, disease, on_halves)


RICHER = (0.5, 0.1), (0.2, 0.2)


def test_only_what_outcome_adds_to_a_signature_counts():
    assert signature(*RICHER).verdict == SUPPORTED
    assert signature((0.5, 0.1), (0.5, 0.1)).verdict == CONTRADICTED
    assert signature((0.5, 0.5), (0.0, 0.0)).verdict == CONTRADICTED
    assert signature((0.0, 0.05), (0.0, 0.3)).verdict == CONTRADICTED


def test_a_signature_needs_a_signal_a_whole_cohort_and_sets_of_the_processes():
    assert signature(*RICHER, passes=False).verdict == UNTESTABLE
    assert signature(*RICHER, on_halves=True).verdict == UNTESTABLE
    assert signature((0, 0), (0, 0)).verdict == UNTESTABLE


@pytest.mark.parametrize("name", ["nki", "NKI295", "van_de_Vijver", "duke", "Helsinki"])
def test_the_papers_own_patients_are_no_independent_confirmation(name):
    is_told = "no independent confirmation" in signature(*RICHER, name=name).ours
    assert is_told == (name not in {"duke", "Helsinki"})


def survival(effect, cohorts=2, disease="breast"):
    tested = [simulate(f"c{seed}", seed, effect=effect) for seed in range(cohorts)]
    means = {c.name: c.expression[sorted(MODULES[CAUSAL])].mean(axis=1) for c in tested}
    levels = {name: pd.qcut(mean, 3, labels=False) - 1 for name, mean in means.items()}
    picks = {"Cell cycle": IN_SIGNATURE, "OCT1": OUTSIDE_SIGNATURE}
    ratios = hazard_ratios(tested, levels)
    tests = [(pd.Series({"status": s}, name=theme), *ratios, "") for theme, s in picks.items()]
    return claims.survival_findings(tests, disease)


@pytest.mark.parametrize(
    ("effect", "expected"), [(0.6, [SUPPORTED, CONTRADICTED]), (-0.6, [CONTRADICTED, SUPPORTED])]
)
def test_each_module_is_judged_in_the_papers_direction(effect, expected):
    cycle, oct1 = survival(effect)
    assert [cycle.verdict, oct1.verdict] == expected
    assert "has no OCT1 module" in oct1.ours and "has no" not in cycle.ours


def test_no_effect_no_cohort_and_no_module_support_nothing():
    assert {finding.verdict for finding in survival(0)} <= {INCONCLUSIVE, CONTRADICTED}
    for found in survival(1, cohorts=0), claims.survival_findings([], "breast"):
        assert [finding.verdict for finding in found] == [UNTESTABLE] * 2


@pytest.mark.parametrize("disease", ["Breast cancer", "BRCA", "glioma", "unspecified"])
def test_only_breast_cancer_judges_the_papers_biology(disease):
    def findings(disease):
        return [signature(*RICHER, disease=disease), *survival(0.6, disease=disease)]

    for found, in_breast in zip(findings(disease), findings("breast"), strict=True):
        if disease in {"Breast cancer", "BRCA"}:
            assert found == in_breast
        else:
            assert found.verdict == UNTESTABLE and f"{in_breast.effect:+z.2f}" in found.ours
            assert ('disease = "breast"' in found.ours) == (disease == "unspecified")


def test_another_disease_is_the_first_reason_given():
    lacking = signature(*RICHER, passes=False, disease="glioma")
    for found in lacking, *claims.survival_findings([], "glioma"):
        assert found.ours.startswith("The claim is about breast cancer")
