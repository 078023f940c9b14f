from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

import analysis_lib as al
from analysis_lib._runtime.fingerprint import fingerprint
from analysis_lib.experiments import van_vliet
from analysis_lib.experiments.van_vliet import FEATURE_TYPES, Settings, make_design
from analysis_lib.experiments.van_vliet.specifications import modules_if
from analysis_lib.modules.segal import trace_extraction
from analysis_lib.predict import double_loop as loop_module
from analysis_lib.study.study import Roles
from tests.simulated_cohorts import in_batches, simulate

SETS = al.GeneSets({f"set {i}": range(20 * i + 1, 20 * i + 21) for i in range(20)})
NAMES = ["Intra1", "Cross1", "Inter1", "Intra2", "Cross2", "Inter2"]
pytestmark = pytest.mark.usefixtures("empty_cache")


def simulated_cohort(name, seed, genes=range(1, 401), disease="breast"):
    """The first four sets each move as one, and the first also follows the outcome."""
    rng = np.random.default_rng(seed)
    samples = pd.Index([f"{name}{i:02}" for i in range(60)], name="sample")
    poor = (np.arange(60) % 3 == 0).astype(int)
    drivers = rng.normal(size=(60, 4))
    drivers[:, 0] = drivers[:, 0] / 2 + 2 * poor
    values = rng.normal(size=(60, 400))
    values[:, :80] += 1.5 * drivers.repeat(20, axis=1)
    expression = pd.DataFrame(values, samples, range(1, 401))[list(genes)]
    return al.Cohort(name, expression, pd.DataFrame({"event": poor}, samples), disease)


def study_of(*cohorts, **more):
    collections = {"gene_sets": SETS, "published_modules": SETS}
    roles = Roles("v", "w", ("so",))
    return al.Study("toy", {c.name: c for c in cohorts}, roles, collections, None, **more)


@pytest.fixture(scope="module")
def study():
    return study_of(
        simulated_cohort("v", 0),
        simulated_cohort("w", 1, range(6, 401)),
        simulated_cohort("so", 2),
        simulated_cohort("narrow", 3, range(1, 401, 2)),
        simulated_cohort("colon", 4, disease="colorectal"),
    )


def quick(study, **settings):
    return make_design(
        study, Settings(**{"max_features": 30, "repeats": 3, "splits": 1} | settings)
    )


def aucs(result):
    return van_vliet.compare(result).by_experiment("estimate")


def test_the_design_is_table_1(study):
    rows = {
        name: (e.training.name, [c.name for c in e.validation], e.compendia["BCC"].name)
        for name, e in quick(study).experiments.items()
    }
    assert rows == {
        "Intra1": ("v/1", ["v/2"], "V1+W1+So"),
        "Cross1": ("v/1", ["v/2", "w/2"], "V1+W1+So"),
        "Inter1": ("v", ["w"], "V+So"),
        "Intra2": ("w/1", ["w/2"], "V1+W1+So"),
        "Cross2": ("w/1", ["v/2", "w/2"], "V1+W1+So"),
        "Inter2": ("w", ["v"], "W+So"),
    }


def test_one_cohort_gives_one_experiment(study):
    design = quick(replace(study, cohorts={"v": study.cohorts["v"]}, roles=Roles("v")))
    assert list(design.experiments) == ["Intra1"]
    assert design.main.feature_types == ("Genes", "BC", "S456")
    assert [e.name for e in design.independent({"v"})] == ["Intra1"]


@pytest.mark.parametrize(
    "bad",
    [
        {"training": "v", "validation": "v"},
        {"horizon": -1},
        {"seed": "a"},
        {"fdr": 5},
        {"splits": 0},
        {"min_tpr": 1},
        {"discretization": "RMS2"},
        {"single_sets": "no"},
    ],
)
def test_bad_settings_are_refused_at_once(bad):
    with pytest.raises(al.InputError, match=next(iter(bad))):
        Settings(**bad)


def test_every_feature_type_of_all_six_experiments_finds_the_planted_signal(study):
    design = quick(study)
    found, table = aucs(van_vliet.run_experiments(design)), van_vliet.table_one(design)
    assert (list(found.index), tuple(found)) == (NAMES, FEATURE_TYPES)
    assert found.min(axis=None) > 0.7
    assert set(table.xs("Genes", level="features")["n"]) == {395}


def test_a_row_equals_the_pipeline_that_extracts_its_own_modules(study):
    model = al.VanVliet(SETS).set_params(bayes__max_features=30, bayes__repeats=3)
    v = study.cohorts["v"]
    v = replace(v, expression=v.expression[study.cohorts["w"].expression.columns])
    alone = model.fit_cohorts([v]).decision_function(study.cohorts["w"].expression)
    row = van_vliet.run_experiments(quick(study)).where(design="Inter1", method="BC")
    assert row.predictions["score"].tolist() == alone.tolist()


@pytest.mark.parametrize("name", NAMES[:3])
def test_changing_validation_samples_changes_nothing_fitted(study, name):
    cohorts = dict(study.cohorts)
    for held_out in quick(study).experiments[name].validation:
        whole = cohorts[held_out.name.partition("/")[0]]
        expression, clinical = whole.expression.copy(), whole.clinical
        expression.loc[held_out.expression.index] *= -3
        if name.startswith("Inter"):  # within a cohort, the labels decide who is held out
            clinical = 1 - clinical
        cohorts[whole.name] = replace(whole, expression=expression, clinical=clinical)
    designs = quick(study), quick(replace(study, cohorts=cohorts))
    for kind in FEATURE_TYPES:
        before, after = (van_vliet.signature_of(d, d.experiments[name], kind) for d in designs)
        assert (before.modules_, before.parameters()) == (after.modules_, after.parameters())


def with_repeats(host, source, by, seed):
    """The host with 30 of the source's patients added, each under a name that ends in theirs."""
    rng = np.random.default_rng(seed)
    chosen = source.clinical.sample(30, random_state=seed).index
    expression = source.expression.loc[chosen].reindex(columns=host.expression.columns)
    clinical = source.clinical.loc[chosen]
    if by == "id":  # another array, of which only the id tells
        expression = expression + rng.normal(0, 2, expression.shape)
        clinical = clinical.assign(patient="GSM1" + chosen)
    expression, clinical = (t.add_prefix(f"{host.name} ", axis=0) for t in (expression, clinical))
    return replace(
        host,
        expression=pd.concat([host.expression, expression]),
        clinical=pd.concat([host.clinical, clinical]),
    )


@pytest.mark.parametrize("by", ["id", "array"])
@pytest.mark.parametrize("host", ["v", "w", "so", "narrow", "colon"])
def test_no_repeated_patient_is_on_both_sides(study, host, by):
    cohorts = dict(study.cohorts)
    if by == "id":
        clinical = cohorts["v"].clinical
        cohorts["v"] = replace(
            cohorts["v"], clinical=clinical.assign(patient="GSM1" + clinical.index)
        )
    cohorts[host] = with_repeats(cohorts[host], study.cohorts["v"], by, seed=1)
    compendium = {}
    if by == "array":
        other = simulated_cohort("lung", 5)
        compendium["lung"] = with_repeats(other, study.cohorts["v"], by, seed=2).expression
    design = quick(study_of(*cohorts.values(), compendium=compendium))

    def people(tables):
        return {sample.split()[-1] for table in tables for sample in table.index}

    others = [e for role in "VW" for e in design.elsewhere(role).values()]
    assert list(design.experiments) == NAMES and len(others) == 6
    for e in [*design.experiments.values(), *others]:
        tested = {sample.split()[-1] for _, sample in e.split.test}
        assert tested.isdisjoint(sample.split()[-1] for _, sample in e.split.train)
        assert all(tested.isdisjoint(people(c.parts.values())) for c in e.compendia.values())


def test_the_double_loop_of_a_pipeline_never_parts_a_patient(study, monkeypatch):
    twice, made = with_repeats(study.cohorts["v"], study.cohorts["v"], "array", 0), []
    patients = twice.clinical.index.str.split().str[-1]
    twice = replace(twice, clinical=twice.clinical.assign(patient=patients))
    plain = loop_module.nested_folds

    def recorded(*args, **kwargs):
        made.append(plain(*args, **kwargs))
        return made[-1]

    monkeypatch.setattr(loop_module, "nested_folds", recorded)
    al.VanVliet().set_params(bayes__repeats=5).fit_cohorts([twice])
    folds = pd.DataFrame(np.concatenate(made).T, patients)
    assert folds.shape == (90, 15) and folds.groupby(level=0).nunique().max(axis=None) == 1


@pytest.mark.slow
def test_a_batch_that_goes_with_outcome_earns_nothing():
    cohorts = [
        in_batches(simulate(name, 0 if name == "v" else 1, 400, times=False)) for name in "vw"
    ]
    result = van_vliet.run_experiments(quick(study_of(*cohorts))).where(design=["Intra1", "Intra2"])
    blind_to_batches = replace(result, predictions=result.predictions.assign(batch=""))
    assert aucs(blind_to_batches)["Genes"].mean() > 0.75
    assert aucs(result).mean(axis=None) == pytest.approx(0.5, abs=0.08)
    partial = van_vliet.compare(result, 0.5).areas["estimate"]
    assert partial.mean() == pytest.approx(0.125, abs=0.04)


@pytest.mark.slow
def test_one_core_or_two_give_the_same_predictions(study, monkeypatch, tmp_path):
    digests = set()
    for cores in "12":
        monkeypatch.setenv("COMPENDIUM_JOBS", cores)
        monkeypatch.setenv("COMPENDIUM_CACHE", str(tmp_path / cores))
        digests.add(fingerprint(van_vliet.run_experiments(quick(study)).predictions))
    assert len(digests) == 1


@pytest.mark.parametrize("published", [{}, {"elsewhere": [9001, 9002]}])
def test_no_usable_module_is_a_blind_guess(study, published):
    design = replace(quick(study), published=al.GeneSets(published))
    assert set(aucs(van_vliet.run_experiments(design))["S456"]) == {0.5}
    assert van_vliet.table_one(design).loc[("Inter1", "S456"), "n_opt"] == 0


def test_experiments_with_too_few_events_are_left_out(study):
    def with_few_events(*names):
        few = {n: study.cohorts[n].subset(study.cohorts[n].clinical.index[:6]) for n in names}
        return quick(replace(study, cohorts={**study.cohorts, **few}))

    assert list(aucs(van_vliet.run_experiments(with_few_events("w"))).index) == NAMES[:2]
    with pytest.raises(al.NotApplicable, match="3 poor and 3 good"):
        van_vliet.run_experiments(with_few_events("v", "w"))


def test_halvings_are_repeats_and_two_seeds_share_none(study):
    first, second = (list(quick(study, splits=3, seed=seed).halvings()) for seed in (0, 1))
    on_halves = [name for name in NAMES if "Inter" not in name]
    expected = [
        (name, r) for r, names in enumerate([NAMES, on_halves, on_halves]) for name in names
    ]
    assert [(e.name, e.split.repeat) for e in first] == expected
    assert len({frozenset(e.split.train) for e in first + second if e.name == "Intra1"}) == 6


def test_a_further_halving_learns_its_modules_and_signature_from_its_own_half(study):
    design = quick(study, splits=2)
    *_, last = (e for e in design.halvings() if e.name == "Intra1")
    model = al.VanVliet(SETS).set_params(bayes__max_features=30, bayes__repeats=3)
    model.set_params(bayes__seed=last.seed)
    alone = model.fit_cohorts([last.training]).decision_function(last.validation[0].expression)
    row = van_vliet.run_experiments(design).where(design="Intra1", method="BC", repeat=1)
    assert row.predictions["score"].tolist() == alone.tolist()


def test_each_halving_has_folds_of_its_own(study):
    designs = [quick(study, splits=3, seed=seed) for seed in (0, 1)]
    intra = [(d, e) for d in designs for e in d.halvings() if e.name == "Intra1"]
    assert len({van_vliet.method_of(d, e, "Genes")["bayes"].seed for d, e in intra}) == 6


def test_the_default_specification_has_the_folds_of_each_halving():
    alone = replace(study_of(simulate("v", 0)), roles=Roles("v"))
    design = quick(alone, splits=3)
    choices = van_vliet.default_choices(design.settings)
    table = van_vliet.under_every_choice(design, {"v"}).set_index(list(choices)).sort_index()
    whole = van_vliet.on_other_cohorts(design, {"v"}).contrast("BC", "Genes")
    assert table.loc[tuple(choices.values())].tolist() == pytest.approx(whole)


def test_cross_has_a_c_index_when_only_one_cohort_has_follow_up_times():
    result = van_vliet.run_experiments(
        quick(study_of(simulate("v", 0), simulate("w", 1, times=False)))
    )
    found = van_vliet.areas(result, measure="C-index")["estimate"].xs("BC", level="features")
    assert list(found.index) == [*NAMES, "Mean"]
    each = result.where(design="Cross1", method="BC").summary("C-index")["estimate"]
    assert each.min() < found["Cross1"] < each.max()


def test_only_cohorts_with_a_signal_judge_if_there_are_any(study):
    assert [e.name for e in quick(study).independent({"v", "so"})] == ["so"]
    assert [e.name for e in quick(study).independent(set())] == ["w", "so", "narrow"]


@pytest.mark.parametrize("switches", list(product((True, False), repeat=2)))
def test_one_extraction_gives_the_modules_of_every_switch(study, switches):
    levels = al.discretize(study.cohorts["v"].expression)
    sets = al.GeneSets({**SETS, "twin": range(1, 22), "half": range(21, 31), "more": range(1, 24)})
    extraction = trace_extraction(levels, sets)
    plain = al.extract_modules(levels, sets, 0.05, *switches)
    assert list(modules_if(extraction, *switches).values()) == list(plain.values())
    assert (len(plain) == len(extraction.modules)) == all(switches)


@pytest.mark.slow
def test_a_specification_equals_a_whole_run_with_its_choices(study):
    passing = {"w", "narrow"}
    table = van_vliet.under_every_choice(quick(study), passing)
    choices = list(van_vliet.default_choices(Settings()))
    assert len(table.drop_duplicates(choices)) == len(table) == 2 ** len(choices)
    rows = table[table["size"] == "mean of the best"].sample(8, random_state=0)
    assert rows["estimate"].nunique() > 3
    for row in rows.to_dict("records"):
        design = quick(study, **{name: row[name] for name in choices[:5]})
        whole = van_vliet.on_other_cohorts(design, passing).contrast("BC", "Genes", row["measure"])
        assert whole == pytest.approx((row["estimate"], row["low"], row["high"]))


def test_other_cohorts_judge_genes_and_the_modules_of_the_training_cohort(study):
    design = quick(study)
    found = aucs(van_vliet.on_other_cohorts(design, set(study.cohorts)))
    assert found.count(axis=1).to_dict() == {"w": 2, "so": 2, "narrow": 2}
    assert len(design.elsewhere("V")["narrow"].genes) == 200
    assert found.loc["w"].equals(aucs(van_vliet.run_experiments(design)).loc["Inter1"][:2])


def test_no_feature_type_sees_a_gene_that_the_other_platform_lacks(study):
    v = study.cohorts["v"]
    changed = v.expression.copy()
    changed[[1, 3, 5]] *= -4  # w lacks them, and they are in the set that follows outcome
    other = replace(study, cohorts={**study.cohorts, "v": replace(v, expression=changed)})

    def scores(which, **settings):
        grid = van_vliet.run_experiments(quick(which, **settings))
        return grid.predictions["score"].tolist()

    assert scores(study) == scores(other)
    assert scores(study, common_genes=False) != scores(other, common_genes=False)
    design = quick(study)
    for e in [*design.halvings(), *design.elsewhere("V").values()]:
        tables = [e.training.expression, *(cohort.expression for cohort in e.validation)]
        tables += [part for c in e.compendia.values() for part in c.parts.values()]
        assert all(set(table.columns) == set(e.genes) for table in tables)
