"""``make models``: rewrite data/models/ and docs/models.md from the atlas."""

import gzip
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

import analysis_lib as al
from analysis_lib.evaluate import POOLED, Benchmark, Patients, interval_of, interval_texts
from analysis_lib.experiments import gains, training
from analysis_lib.io.write import write_text
from analysis_lib.notebook.markup import markdown_table
from analysis_lib.predict.frozen import SavedModel
from analysis_lib.predict.frozen_json import MODELS, to_json

from .quotes import ROOT

PAGE = ROOT / "docs" / "models.md"
MODEL, SEED = "risk model", 0
TARGETS = {gains.EXPRESSION: 0.015, gains.OWN: 0.02}
CODING = {
    "age": "Years",
    "stage": "1 to 4, or I to IV",
    "grade": "1 to 4",
    "size": "The T category, from which it was learnt; or a diameter. It counts in standard "
    "deviations of the reference",
    "er": "Positive or 1; negative or 0",
    "node": "Positive or 1; negative or 0. An N category or a count will do",
    "suboptimal_debulking": "Yes or 1 if the surgery was suboptimal; no or 0 if optimal",
    "usual_histology": "Yes or 1 for a serous tumour; else no or 0",
    "oligodendroglial": "Yes or 1 for an oligodendroglioma or a mixed glioma; else no or 0",
}
OWN_CODING = {
    "bladder": {
        "size": "The T category. A diameter is not used",
        "usual_histology": "Yes or 1 for a transitional-cell tumour; else no or 0",
    }
}
TERMS = {
    "glioma": "**The terms of its training data may be non-commercial.** None are stated for the "
    "data, which come from GlioVis, and that has been offered under CC BY-NC 4.0: see "
    "[credit and terms](data.md#credit-and-terms)."
}
OPENING = """\
# Shipped models

`compendium predict breast patients.csv --out risk.csv` needs no download and no training, and
`al.load_model("breast")` opens the same model. Each is the [risk model](methods/risk.md), fitted to
one disease of the [atlas](data.md) with the bundled gene sets. It holds weights, gene sets and
one-way [marks](predictor.md#the-model-file), and no cohort's values. All are for research use only.

`make models` rewrites the models and this page. Every figure is a C-index, for which 0.5 is chance,
with each cohort left out in turn. Cohorts are pooled by random effects, and ranges are 95%
intervals. A published signature is approximated on z-scores, and never judged on a cohort that it
came from. A panel is drawn at random from the genes of the held-out cohort, five times.
A difference is pooled from each cohort's paired difference, so it need not equal the gap between
two pooled figures."""


@dataclass(frozen=True)
class Built:
    """A disease's model, and the held-out scores that judge the two additions to it."""

    model: SavedModel
    clinical: Benchmark | None
    updates: Benchmark


def build(patients: Patients, gene_sets: al.GeneSets) -> Built:
    """One disease's model, with its card in ``about``."""
    first, design = training.first_cohort(patients), patients.held_out(SEED)
    method = al.RiskModel(gene_sets, first.horizon, seed=SEED, clinical=True)
    result = training.cached_benchmark({MODEL: method}, patients, design, keep_fits=True)
    published, rivals = al.published_signatures(first.disease), [result]
    if published:
        rivals.append(al.benchmark(published, patients))
    if clinical := gains.with_clinical(result, patients, design):
        rivals.append(clinical.where(method=gains.CLINICAL))
    updates = Benchmark.joined(
        _updated(split.test, result.fits[MODEL, 0, number], patients)
        for number, split in enumerate(design)
    )
    card = training.gains_and_costs(result, patients, SEED) | {
        "rivals": training.records(gains.against(Benchmark.joined(rivals), MODEL)),
        "cohorts": training.records(result.meta_analysis(MODEL).iloc[:, 1:7]),
    }
    model = training.trained(method, patients, result, study="atlas", seed=SEED, **card)
    score = model.estimator.score_
    used = score.module_weights[score.module_weights != 0]
    if used.empty:  # most of the file would be sets that take no part
        model.estimator.score_ = replace(score, modules=al.GeneSets({}), module_weights=used)
    return Built(model, clinical, updates)


def _updated(samples: pd.MultiIndex, public: al.RiskModel, patients: Patients) -> Benchmark:
    """In folds of one cohort: the update of a model of the other cohorts, and its rivals."""
    method = al.RiskModel(public.modules, public.horizon, seed=SEED, start=SavedModel(public))
    folds = patients.folds(samples, seed=SEED)
    return al.benchmark({gains.UPDATED: method} | gains.rivals_of_update(method), patients, folds)


def build_all() -> dict[str, Built]:
    """By disease."""
    diseases, _ = training.by_disease(al.load_study("atlas"))
    gene_sets = al.load_study("bundled").gene_sets
    with threadpool_limits(1):
        return {disease: build(patients, gene_sets) for disease, patients in diseases.items()}


def page(built: dict[str, Built]) -> str:
    """The overview, each model's card, and what the two additions gain."""
    overview = pd.DataFrame([_overview(each.model) for each in built.values()])
    clinical = {disease: each.clinical for disease, each in built.items() if each.clinical}
    parts = [
        OPENING,
        markdown_table(overview),
        *(card(each.model) for each in built.values()),
        "## What clinical variables add",
        "The score [combined with clinical variables](methods/risk.md#with-clinical-variables), as "
        "`predict --clinical` gives it, in the cohorts that have some.",
        _gains(clinical, gains.COMBINED),
        "## What an update adds",
        "A model of the disease's other cohorts, [updated](methods/risk.md#updating-a-model) on "
        "four fifths of a cohort as by `train --start-from`, and tested on the rest.",
        _gains({disease: each.updates for disease, each in built.items()}, gains.UPDATED),
    ]
    return "\n\n".join(parts) + "\n"


def card(model: SavedModel) -> str:
    """One model's section."""
    about, score = model.about, model.estimator.score_
    cohorts, panels = pd.DataFrame(about["cohorts"]), pd.DataFrame(about["panels"])
    endpoints = {cohort["cohort"]: cohort["endpoint"] for cohort in about["trained_on"]}
    described = cohorts[["cohort", "patients", "events"]].assign(
        endpoint=cohorts["cohort"].map(endpoints).fillna(""), **{"C-index": interval_texts(cohorts)}
    )
    costs = panels[["genes"]].assign(
        change=interval_texts(panels, "+.3f"),
        predict=panels["is_useful"].map({True: "scores it", False: "refuses it"}),
    )
    processes = pd.DataFrame(
        [(p.name, "raises" if p.direction > 0 else "lowers", p.leading) for p in score.processes],
        columns=["process", "risk", "leading genes"],
    )
    parts = [
        f"## {about['disease'].capitalize()}",
        f"**{model.warning}** It says so with every prediction." if model.warning else "",
        TERMS.get(about["disease"], ""),
        f"It reads {len(score.genes):,} genes, and gives probabilities for the end of year "
        f"{about['horizon_years']:g}. The C-index to expect in a new cohort: {_expected(about)}.",
        markdown_table(described),
        markdown_table(_leads(about["rivals"], "model")) if about["rivals"] else "",
        markdown_table(costs.rename(columns={"genes": "panel of genes"})),
        markdown_table(processes),
        _variables(model),
    ]
    return "\n\n".join(filter(None, parts))


def _variables(model: SavedModel) -> str:
    if not (combination := model.estimator.combination_):
        return "It uses no clinical variables."
    coding = CODING | OWN_CODING.get(model.about["disease"], {})
    rows = [(name, coding[name]) for name in combination.weights.index.unique("variable")]
    return markdown_table(pd.DataFrame(rows, columns=["clinical variable", "coding"]))


def _overview(model: SavedModel) -> dict[str, Any]:
    about = model.about
    return {
        "model": about["disease"],
        "cohorts": len(about["trained_on"]),
        "patients": sum(cohort["patients"] for cohort in about["trained_on"]),
        "held out": str(model.held_out()),
        "in a new cohort": _expected(about),
        "beats chance": "not shown" if model.warning else "yes",
    }


def _expected(about: dict[str, Any]) -> str:
    low, high = about["new_cohort"]["new_low"], about["new_cohort"]["new_high"]
    if low is not None:
        return f"{max(low, 0):.2f} to {min(high, 1):.2f}"
    own = (f"{row['estimate']:.2f}" for row in about["cohorts"] if row["cohort"] != POOLED)
    return f"too few cohorts to say; they had {' and '.join(own)}"


def _leads(rows: Iterable[dict[str, Any]] | pd.DataFrame, ours: str) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    figures = {"rival's": table["theirs"], ours: table["ours"]}
    return table.filter(["disease", "rival", "cohorts"]).assign(
        **{name: values.map("{:.3f}".format) for name, values in figures.items()},
        difference=interval_texts(table, "+.3f"),
    )


def _gains(results: dict[str, Benchmark], ours: str) -> str:
    results = results | {"all": Benchmark.joined(results.values())}
    table = pd.concat(gains.against(r, ours).assign(disease=name) for name, r in results.items())
    table = table.reset_index(drop=True)
    (row,) = (r for _, r in table[table["disease"] == "all"].iterrows() if r["rival"] in TARGETS)
    target, lead = TARGETS[row["rival"]], interval_of(row)
    plain = results["all"].contrasts(ours, row["rival"])["estimate"][:-1].mean()
    worse = [f"{r.rival} ({r.disease})" for r in table[table["high"] < 0].itertuples()]
    return (
        f"{markdown_table(_leads(table, ours))}\n\nThe target set beforehand is {target:+g} over "
        f"{row['rival']}. At {lead:+.3f}, it is {'met' if lead.estimate >= target else 'missed'}. "
        f"The plain mean over cohorts, which is not the target's measure, is {plain:+.3f}. "
        f"It is clearly worse than {', '.join(worse) or 'neither rival in any disease'}."
    )


def main() -> int:
    built = build_all()
    MODELS.mkdir(exist_ok=True)
    for disease, each in built.items():
        packed = gzip.compress(to_json(each.model).encode(), mtime=0)
        (MODELS / f"{disease}.json.gz").write_bytes(packed)
    write_text(page(built), PAGE)
    print("Rewrote data/models/ and docs/models.md")
    return 0


if __name__ == "__main__":
    sys.exit(main())
