from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, recall_score

from analysis_lib import GeneSets, NotApplicable
from analysis_lib.evaluate import Patients
from analysis_lib.experiments import li
from analysis_lib.experiments.li import discovery, prediction, relevance
from analysis_lib.modules.network import go_edges, merged
from analysis_lib.predict import halves
from tests.experiments.li.toy_study import (
    MODULES,
    SETTINGS,
    cohort,
    study_of,
    with_batch_effect,
)

pytestmark = pytest.mark.usefixtures("empty_cache")
OP, WIDER = li.op_names(SETTINGS)


def setup_of(*cohorts, settings=SETTINGS):
    return li.Setup(Patients(cohorts), {c.name: MODULES for c in cohorts}, settings)


def within(*cohorts):
    return li.within_cohorts(setup_of(*cohorts), dict.fromkeys(li.TRAINING_SIZES, 2), in_full=True)


def across(*cohorts):
    return li.across_cohorts(study_of(*cohorts), Patients(cohorts), SETTINGS)


def means(result):
    return li.performance_table(result).groupby("measure")["estimate"].mean()


@pytest.mark.slow
def test_designs_find_a_signal_and_report_what_is_too_small():
    trials = within(cohort("large", 55), cohort("small", 15, seed=1))
    aucs = li.performance_table(trials).query("method == @WIDER and measure == 'AUC'")
    assert aucs["labelled"].tolist() == [55, 21, 37, 45]
    assert aucs["estimate"].iloc[0] > 0.9  # the narrower holds only planted modules: its ceiling
    assert ["6 poor and 9 good" in note for note in trials.notes("AUC")] == [True] * 4
    with pytest.raises(NotApplicable, match="needs 7 poor"):
        within(cohort("small", 15))


@pytest.mark.slow
def test_on_noise_only_the_test_threshold_looks_good():
    mean = means(within(*(cohort(f"noise{seed}", 30, shift=0, seed=seed) for seed in range(3))))
    assert mean[li.RATES[1:]].mean() == pytest.approx(0.5, abs=0.08)
    assert mean[li.ON_TEST[1:]].mean() > mean[li.RATES[1:]].mean() + 0.04


def test_censored_patients_are_tested_and_both_methods_get_the_same_patients():
    years = np.where(np.arange(40) < 10, 1.0, 8 - 6 * cohort("a").clinical["event"])
    censored = cohort("a", years=years)
    rows = li.within_cohorts(setup_of(censored), {li.TEN: 2}).predictions
    tested = rows.groupby(["design", "repeat", "method"])["sample"].agg(frozenset).unstack()
    assert tested[OP].equals(tested[li.GENES].rename(OP))
    unlabelled = set(censored.clinical.index) - set(censored.labels().index)
    assert unlabelled and all(unlabelled < samples for samples in tested[OP])


def test_the_curve_crosses_every_choice_and_each_corner_is_a_plain_leave_one_out():
    twice = GeneSets({**MODULES, **{f"{n} again": MODULES[n] for n in list(MODULES)[::3]}})
    patients = Patients(cohort("a", 24, shift=0.4))
    curve = li.specifications_of_op({"all": patients}, {"toy": {"a": twice}}, SETTINGS)
    curve = curve.set_index(["duplicates", "halves", "top", "normalised"]).sort_index()
    assert len(curve) == 24 and curve["estimate"].nunique() > 16
    corners = {
        ("kept", "paper"): (twice, SETTINGS),
        ("merged", "all"): (merged(twice), SETTINGS.fair),
    }
    for corner, (modules, settings) in corners.items():
        setup = li.Setup(patients, {"a": modules}, settings)
        plain = li.within_cohorts(setup, {}, genes=False, in_full=True)
        for top, method in zip((20, 40), (OP, WIDER), strict=True):
            row = curve.loc[(*corner, top, "mean of ratios"), ["estimate", "low", "high"]]
            assert row.tolist() == pytest.approx(plain.pooled(method))


def test_rates_in_one_batch_are_the_plain_ones():
    label, called = np.random.default_rng(0).random((2, 50)) < 0.3
    expected = [accuracy_score(label, called), *recall_score(label, called, average=None)[::-1]]
    found = li.rates(pd.DataFrame({"label": label, "batch": ""}), called)
    np.testing.assert_allclose(found, expected)


@pytest.mark.slow
def test_a_batch_that_goes_with_outcome_gives_chance():
    batched = [with_batch_effect(f"c{seed}", seed) for seed in range(3)]
    unaware = [replace(c, clinical=c.clinical.drop(columns="batch")) for c in batched]
    for design in (within, across):
        mean = means(design(*batched))
        assert mean["AUC"] == pytest.approx(0.5, abs=0.06)
        if design is within:
            assert mean[li.RATES[1:]].mean() == pytest.approx(0.5, abs=0.06)
        assert means(design(*unaware))["AUC"] > 0.62


def test_batches_that_are_the_outcome_give_no_figure():
    with pytest.raises(NotApplicable, match="batches so part"):
        li.performance_table(within(cohort("a", 20, batch=np.arange(20) % 5 < 2)))


def test_a_tumours_expression_does_not_reach_its_own_threshold():
    before = cohort("a", 20)
    after = replace(before, expression=before.expression.copy())
    after.expression.loc["as3"] *= -3
    first, second = (
        within(c).where(design=li.LEAVE_ONE_OUT, method=OP, draw=0).predictions.set_index("sample")
        for c in (before, after)
    )
    assert first.loc["as3", "threshold"] == second.loc["as3", "threshold"]
    assert first.loc["as3", "score"] != second.loc["as3", "score"]
    assert not first["threshold"].equals(second["threshold"])


def test_transfer_crosses_scales_and_never_reads_the_test_labels():
    train, test = cohort("a"), cohort("b", seed=1)
    changed = replace(test, expression=test.expression * 4, clinical=1 - test.clinical)
    real, other = (across(train, b).where(cohort="b") for b in (test, changed))
    assert real.pooled(li.GENES, "AUC").estimate > 0.9
    assert real.predictions["score"].equals(other.predictions["score"])
    with pytest.raises(NotApplicable, match="two of the same disease"):
        across(train, replace(test, disease="glioma"))


@pytest.mark.parametrize("design", [li.LEAVE_ONE_OUT, li.TEN])
def test_shuffled_runs_are_refitted_and_centre_on_chance(design):
    setup = setup_of(cohort("a", 30), settings=replace(SETTINGS, null_runs=15))
    runs = li.on_shuffled_outcomes(setup, design, False)
    assert np.mean([run.pooled(OP).estimate for run in runs]) == pytest.approx(0.5, abs=0.08)
    assert len({run.predictions["score"].sum() for run in runs}) == 15


def test_a_large_cohort_is_sampled_by_outcome():
    patients = Patients(cohort("a", 100))
    samples = li.tested(patients, "a", replace(SETTINGS, max_patients=20))
    assert patients.table["label"].loc[samples].value_counts().to_dict() == {0: 12, 1: 8}


def with_repeats(by, host):
    """Two cohorts, of which ``host`` holds 30 of a's patients again, under names that end in x."""
    cohorts = {name: cohort(name, 60, seed=seed) for seed, name in enumerate("ab")}
    again = cohorts["a"].subset(cohorts["a"].clinical.index[:30])
    noise = np.random.default_rng(0).normal(size=again.expression.shape)
    expression = again.expression + (noise * 1.5 if by == "id" else 0)
    clinical = again.clinical.assign(patient=again.clinical.index if by == "id" else None)
    cohorts[host] = replace(
        cohorts[host],
        expression=pd.concat([cohorts[host].expression, expression.add_suffix("x", 0)]),
        clinical=pd.concat([cohorts[host].clinical, clinical.add_suffix("x", 0)]),
    )
    return list(cohorts.values())


def people(samples):
    return {sample.removesuffix("x") for sample in samples}


@pytest.mark.slow
@pytest.mark.parametrize("host", "ab")
@pytest.mark.parametrize("by", ["id", "array"])
def test_no_repeated_patient_is_on_both_sides(by, host, monkeypatch):
    monkeypatch.setenv("COMPENDIUM_JOBS", "1")
    cohorts, sides, arrays = with_repeats(by, host), [], []
    patients, study = Patients(cohorts), study_of(*cohorts)
    plain_halves, plain_left_out = halves.Training.halves, halves.Training._left_out
    plain_benchmark = prediction.benchmark

    def watched_halves(training, among, size):
        masks = plain_halves(training, among, size)
        sides.extend(
            (training.samples[a], training.samples[b]) for a, b in masks.reshape(-1, 2, len(among))
        )
        arrays.append(training.samples[among])
        return masks

    def watched_left_out(training, among, rows):
        ratios = []
        for row in rows:
            ratios.append(plain_left_out(training, among, [row]))
            sides.append((arrays.pop(), training.samples[[row]]))
        return np.concatenate(ratios, axis=1)

    def watched_benchmark(methods, patients, design, **options):
        sides.extend((s.train.unique("sample"), s.test.unique("sample")) for s in design)
        return plain_benchmark(methods, patients, design, **options)

    def watched_edges(expression, *others):
        arrays.append(expression.index)
        return go_edges(expression, *others)

    def watched_draw(*arguments):
        masks, names = halves.draw_halves(*arguments), cohorts[0].labels().index.sort_values()
        sides.extend((names[a], names[b]) for a, b in masks.reshape(-1, 2, len(names)))
        return masks

    monkeypatch.setattr(halves.Training, "halves", watched_halves)
    monkeypatch.setattr(halves.Training, "_left_out", watched_left_out)
    monkeypatch.setattr(prediction, "benchmark", watched_benchmark)
    monkeypatch.setattr(discovery, "go_edges", watched_edges)
    monkeypatch.setattr(relevance, "draw_halves", watched_draw)
    settings = replace(SETTINGS, op_splits=1, null_runs=2, label_permutations=2)
    own = {c.name: li.modules_of(study, c, settings) for c in cohorts}
    for name, tested in patients.cohorts.items():
        li.borrowed_modules(study, patients, own, name, settings)
        sides.append((arrays.pop(), tested.expression.index))
    for other in "ab":
        sides.append([part.expression.index for part in li.compared_pair(patients, "a", other)])
    li.relevance_of_modules(study, patients.select(patients.of("a")), own, settings)
    setup = li.Setup(patients, {"a": own["a"]}, settings)
    li.within_cohorts(setup, li.draws_of(settings, for_verdicts=False), in_full=True)
    li.on_shuffled_outcomes(setup, li.LEAVE_ONE_OUT, False)
    arrays.clear()
    li.across_cohorts(study, patients, settings)
    assert len(sides) > 1_000
    assert not any(people(first) & people(second) for first, second in sides)
    found_in = arrays[::2]  # the modules, then the halves, of each training cohort
    for names, tested in zip(found_in, cohorts[::-1], strict=True):
        assert not people(names) & people(tested.expression.index)
