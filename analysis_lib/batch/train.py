"""``compendium train``: validate a method on a study, and save the predictor as JSON."""

from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from threadpoolctl import threadpool_limits

from .._runtime.ledger import Ledger
from ..errors import InputError, unknown
from ..evaluate.cohort_table import cohort_table
from ..evaluate.intervals import interval_grid
from ..evaluate.loop import benchmark
from ..evaluate.result import Benchmark
from ..evaluate.splits import Patients
from ..experiments import gains, training
from ..predict.frozen import SavedModel
from ..predict.frozen_json import KIND, load_model, to_json
from ..study.from_file import load_study, study_entries
from ..study.selection import left_out_lines, stage_doubts
from ..study.study import Study
from .outputs import check_output
from .predict import TITLES, leads_in_words


def train(
    study: str,
    out: Path,
    disease: str | None,
    method: str,
    horizon: float | None,
    seed: int,
    max_stage: int = 0,
    start_from: str | None = None,
) -> None:
    """Write the model to ``out``, and print how it did on patients that it had not seen."""
    check_output(out, [Path(study), Path(start_from or study)], KIND)
    if horizon is not None and not 0 < horizon < float("inf"):
        raise InputError(f"--horizon is a number of years above 0, not {horizon:g}.")
    if start_from and method != "risk":
        raise InputError("--start-from updates a risk model. Leave --method out.")
    start = load_model(start_from) if start_from else None
    data = load_study(study, max_stage)
    names = _cohorts_of(data, disease)
    pa.default_memory_pool().release_unused()  # reading Parquet leaves twice the table's size held
    # One BLAS thread keeps sums in the same order everywhere; the library spreads its own work.
    with threadpool_limits(1):
        diseases, too_small = training.by_disease(data, names, horizon or 0)
        ((disease, patients),) = diseases.items()
        print(f"Training the {TITLES[method]} (disease: {disease}).\n")
        _print(
            cohort_table(patients.cohorts.values())
            .drop(columns="disease")
            .dropna(axis=1, how="all")
        )
        entries = study_entries(study).cohorts
        for name in names:
            for doubt in stage_doubts(data.cohorts[name], max_stage or entries[name].max_stage):
                print(f"Warning: in {name}, {doubt}")
            for line in left_out_lines(data.cohorts[name]):
                print(f"Left out of {name}: {line}")
        for name, why in too_small.items():
            print(f"Left out as too small: {name}, with {why}.", flush=True)
        estimator = training.method_of(method, data, training.first_cohort(patients).horizon, seed)
        design, about = patients.held_out(seed), dict[str, Any](study=data.name, seed=seed)
        if method == "risk":
            _check_start(start, patients)
            estimator.set_params(clinical=True, start=start)
        else:
            design = training.from_first_cohort(patients, design)
        title = gains.UPDATED if start else TITLES[method]
        validation = training.cached_benchmark(
            {title: estimator}, patients, design, keep_fits=method == "risk"
        )
        if method == "risk":
            about |= training.gains_and_costs(validation, patients, seed)
        if start:
            rivals = benchmark(gains.rivals_of_update(estimator), patients, design)
            arms = Benchmark.joined([validation, rivals])
            about["started_from"] = Path(str(start_from)).name
            about["update"] = training.records(gains.against(arms, title))
        model = training.trained(estimator, patients, validation, **about)
    Ledger(out.parent).write_text(to_json(model), out.name)
    print(f"\nOn held-out patients ({model.about['validation_design']}), with 95% intervals:")
    if len(measured := training.discrimination(validation)):
        _print(interval_grid(measured))
    print(*filter(None, [*model.about["notes"], model.warning, *leads_in_words(model)]), sep="\n")
    cohorts = ", ".join(cohort["cohort"] for cohort in model.about["trained_on"])
    print(f"The model, fitted to {cohorts}, is in {out}")


def _check_start(start: SavedModel | None, patients: Patients) -> None:
    for name, cohort in patients.cohorts.items():
        if start and (known := start.learnt_from(cohort)):
            raise InputError(
                f"The starting model learnt from the patients of {name}, as the cohort {known!r}, "
                "so they can neither add to it nor test it. Leave them out of the study."
            )


def _print(table: pd.DataFrame) -> None:
    print(table.reset_index().to_string(index=False), flush=True)


def _cohorts_of(study: Study, disease: str | None) -> list[str]:
    diseases = study.by_disease()
    if disease is None and len(diseases) > 1:
        raise InputError(
            f"The study has several diseases. Choose one with --disease: {', '.join(diseases)}."
        )
    if disease is not None and disease not in diseases:
        raise unknown("disease", disease, diseases)
    return [cohort.name for cohort in diseases[disease or next(iter(diseases))]]
