"""``compendium predict``: score patients with a saved predictor."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._runtime.ledger import Ledger
from ..errors import InputError
from ..evaluate.intervals import interval_of
from ..io.cells import some
from ..io.expression import SCALES, Expression, parse_expression
from ..io.samples import match_samples
from ..io.write import write_csv, write_text
from ..predict.drivers import DRIVERS
from ..predict.frozen import GROUPS, SavedModel
from ..predict.frozen_json import load_model
from ..predict.resemblance import FEWEST_TO_COMPARE
from ..study.selection import by_reason
from ..study.tissue import normal_samples
from .outputs import check_output
from .pages import render

TITLES = {
    "risk": "risk model",
    "van-vliet": "module classifier of van Vliet",
    "li": "overlap classifier of Li",
}
REPORTED_PATIENTS = 500
RESEARCH_USE = "For research use only: this is not a diagnostic test, and must not guide treatment."


@dataclass(frozen=True)
class Background:
    """What is known besides expression: ``clinical`` files and how to read their ``outcome``."""

    clinical: Sequence[Path]
    outcome: dict[str, Any]
    base_rate: str | None
    endpoint: str


def predict(
    model: str,
    expression: Path,
    out: Path,
    reference: Path | None,
    probe_map: Path | None,
    keep_normal: bool,
    known: Background,
    **reading: str | None,
) -> None:
    """Write each patient's risk, group and drivers to ``out``, and an HTML report beside it.

    ``reading`` holds options of ``read_expression``, such as ``scale``, for both tables.
    """
    inputs = [Path(model), expression, reference, probe_map, *known.clinical]
    check_output(out, inputs, "genes_measured")
    if out.suffix.lower() == ".html":
        raise InputError(f"--out names the CSV file, and the report takes {out}. End it in .csv.")
    report = out.with_suffix(".html")
    check_output(report, inputs, "<title>Predicted risk: ")
    saved, base_rate = load_model(model), _share(known.base_rate)
    patients, cohort = _read(expression, reference, probe_map=probe_map, **reading)
    if not keep_normal:
        patients, cohort = _tumours(patients), cohort and _tumours(cohort)
    samples = [*patients.values.index, *(cohort.values.index if cohort else ())]
    clinical, event, read = _read_clinical(known, list(dict.fromkeys(samples)))
    endpoint = known.endpoint or (event if base_rate is None else "")
    try:
        typical = cohort.values if cohort else None
        table = saved.predict(patients.values, typical, clinical, base_rate, endpoint).round(6)
    except InputError as error:
        raise InputError(f"{expression}: {error}") from None
    notes = _notes(saved, model, table, reference, len((cohort or patients).values))
    notes += [*read, *table.attrs["notes"], *_how_read(patients, cohort or patients)]
    warnings = _warnings(saved, table)
    if cohort and patients.scale != cohort.scale:
        warnings.append(
            f"The patients were read as {SCALES[patients.scale]}, and the reference as "
            f"{SCALES[cohort.scale]}. The scores hold only if both come from one pipeline."
        )
        table["warning"] = (table["warning"] + " " + warnings[-1]).str.strip()
    page = render(
        "prediction.html",
        method=saved.estimator.method,
        title=TITLES.get(saved.estimator.method, "model"),
        about=saved.about,
        notes=notes,
        warnings=warnings,
        leads=leads_in_words(saved),
        parts=table.attrs["parts"],
        doubts=table.attrs["doubts"],
        is_combined="expression_risk" in table,
        endpoint=table["endpoint"].iloc[0],
        research_use=RESEARCH_USE,
        total=len(table),
        drivers=range(1, DRIVERS + 1),
        patients=table.nlargest(REPORTED_PATIENTS, "risk").reset_index().to_dict("records"),
    )
    ledger = Ledger(out.parent)
    # Neither file takes its place until both are written.
    with ledger.writing(out.name) as csv_scratch, ledger.writing(report.name) as report_scratch:
        write_csv(table, csv_scratch)
        write_text(page, report_scratch)
    if "expression_risk" in table:
        notes += leads_in_words(saved)
    notes += [*saved.about.get("notes", []), *(f"Warning: {warning}" for warning in warnings)]
    print(*notes, f"The scores are in {out}, and the report in {report}", RESEARCH_USE, sep="\n")


def leads_in_words(model: SavedModel) -> list[str]:
    """How the update and the clinical variables fared against each rival, on held-out patients."""
    sentences = []
    for key, ours in {"update": "the update", "clinical": "the combined score"}.items():
        for row in model.about.get(key, ()):
            lead = interval_of(pd.Series(row))
            verdict = "beat" if lead.low > 0 else "was not shown to beat"
            verdict = "did worse than" if lead.high < 0 else verdict
            sentences.append(
                f"On held-out patients, {ours} {verdict} {row['rival']}: the C-index differs by "
                f"{lead:+.3f}."
            )
    return sentences


def _share(text: str | None) -> float | None:
    try:
        number = None if text is None else float(text.strip().removesuffix("%").replace(",", "."))
    except ValueError:
        raise InputError(f"--base-rate is a share such as 0.25 or 25%, not {text!r}.") from None
    return number / 100 if number and "%" in str(text) else number


def _read(
    expression: Path, reference: Path | None, **reading: Any
) -> tuple[Expression, Expression | None]:
    patients = parse_expression(expression, **reading)
    if reference is None:
        return patients, None
    cohort = parse_expression(reference, **reading)
    scales = {patients.scale, cohort.scale}
    if scales == {"counts", "linear"}:
        # A few samples can blur counts with other linear values, but their totals tell.
        tables = (
            parse_expression(p, **reading | {"scale": "linear"}) for p in (expression, reference)
        )
        if _have_like_totals(*(table.values for table in tables)):
            return parse_expression(expression, **reading | {"scale": cohort.scale}), cohort
    elif "counts" not in scales or len(scales) == 1 or len(patients.values) >= FEWEST_TO_COMPARE:
        return patients, cohort
    raise InputError(
        f"{patients.name} was read as {SCALES[patients.scale]}, and the reference as "
        f"{SCALES[cohort.scale]}. Their units differ, which would shift every risk. Give both in "
        "the same units, or if they are, name those with --scale."
    )


def _have_like_totals(patients: pd.DataFrame, cohort: pd.DataFrame) -> bool:
    """TPM and CPM add up to a million, and FPKM to less than reads do."""
    ours, theirs = (np.exp2(table).sum(axis=1) for table in (patients, cohort))
    if any(np.allclose(totals, 1e6, rtol=0.06) for totals in (ours, theirs)):
        return False
    return bool(theirs.min() / 2 < ours.median() < theirs.max() * 2)


def _read_clinical(
    known: Background, samples: list[str]
) -> tuple[pd.DataFrame | None, str, list[str]]:
    """The samples' rows of all the files, the column of events, and how they were read."""
    from ..io.clinical import parse_clinical

    tables, event, notes = [], "", []
    for path in known.clinical:
        try:
            found = parse_clinical(path, samples=samples, **known.outcome)
        except InputError as why:
            if any(known.outcome.values()):
                raise InputError(_as_options(str(why))) from None
            found = parse_clinical(path, samples=samples, event="none")
            notes.append(
                "No outcome was read, but --event, --time and --time-unit can tell it. "
                + _as_options(str(why))
            )
        if not (matches := match_samples(samples, list(found.table.index))):
            raise InputError(
                f"{found.name} names none of the samples: it has {some(found.table.index)}, and "
                f"the expression has {some(samples)}."
            )
        tables.append(found.table.loc[list(matches.values())].set_axis(list(matches)))
        notes += [f"{found.name}, {kind}: {how}." for kind, how in found.notes.items()] + list(
            map(_as_options, found.doubts)
        )
        event = event or found.event_column
    return (reduce(pd.DataFrame.combine_first, tables) if tables else None), event, notes


def _as_options(advice: str) -> str:
    """The reader's advice, which is for a study file, as options of the command."""

    def option(setting: re.Match[str]) -> str:
        return f"--{setting[1].replace('_', '-')} {shlex.quote(setting[2])}"

    return re.sub(r'\b(event|time|time_unit) = "([^"]*)"', option, advice)


def _tumours(expression: Expression) -> Expression:
    """Without normal tissue, which would be scored as a patient and shift the others' scores."""
    if not (normal := normal_samples(expression.annotations)):
        return expression
    if len(normal) == len(expression.values):
        raise InputError(
            f"{expression.name} holds only {next(iter(normal.values()))}. To score it all the "
            "same, give --keep-normal."
        )
    values = expression.values.drop(index=list(normal))
    return replace(expression, values=values, left_out=expression.left_out | normal)


def _how_read(patients: Expression, cohort: Expression) -> list[str]:
    notes = [f"The values of {patients.name} were read as {SCALES[patients.scale]}."]
    for table in dict.fromkeys((patients, cohort)):
        notes += (f"{table.name}: {doubt}" for doubt in table.doubts)
        left_out = by_reason(table.left_out).items()
        notes += (f"Left out of {table.name}: {why}: {names}" for why, names in left_out)
    return notes


def _warnings(saved: SavedModel, table: pd.DataFrame) -> list[str]:
    """Each thing that the ``warning`` column says, once, with the samples that it concerns."""
    doubts = pd.Series(table.attrs["doubts"], dtype=str)
    named = [
        f"{some(names, 10)}: {doubt}" for doubt, names in doubts.groupby(doubts).groups.items()
    ]
    general = [saved.warning, saved.panel_cost(table["genes_measured"].min())]
    return [*filter(None, general), *named]


def _notes(
    saved: SavedModel, name: str, table: pd.DataFrame, reference: Path | None, size: int
) -> list[str]:
    counts = ", ".join(f"{(table['group'] == group).sum():,} {group}" for group in GROUPS)
    against = f"the {size:,} samples of {reference.name}" if reference else "these same samples"
    measured, genes = int(table["genes_measured"].median()), len(saved.estimator.genes_)
    unanchored = "No probability is given: that needs --base-rate, or the reference's outcomes."
    title, disease = TITLES.get(saved.estimator.method, "model"), saved.about.get("disease")
    meant = (
        f"a {title} for the disease {disease!r}" if disease else f"a {title} of no stated disease"
    )
    return [
        f"The model is {Path(name).name}: {meant}. The samples' own disease is not checked.",
        f"Scored {len(table):,} sample(s), relative to {against}: {counts}.",
        f"A typical sample has {measured:,} of the model's {genes:,} genes.",
        *(
            [unanchored]
            if saved.estimator.method == "risk" and table["probability"].isna().all()
            else []
        ),
    ]
