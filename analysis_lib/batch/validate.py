"""``compendium validate``: notebook 12 on one score, with a report about that score alone."""

import html
import re
from collections.abc import Mapping
from pathlib import Path

from .._runtime.arguments import check_rate
from ..errors import InputError
from ..experiments import candidates
from ..predict.published import usual_name
from ..study.from_file import load_study, study_entries
from . import catalogue, folder
from .job import DONE, Job
from .run import execute

NOTEBOOK = "12"


def validate(score: str, study: str | None, out: Path, given: Mapping[str, str]) -> None:
    """Write the folder ``out``, and print the answer. ``given`` are the notebook's parameters."""
    if not score.strip():
        raise InputError("SCORE is empty. Give a file, a model, a signature's name, or genes.")
    (notebook,) = catalogue.select(catalogue.notebooks(), [NOTEBOOK])
    parameters = catalogue.convert_parameters({"score": score, **given}, [notebook])
    if "base_rate" in given:
        check_rate("--base-rate", parameters["base_rate"])
    candidate, disease = candidates.named(score), given.get("disease", "")
    study = study or _shipped_study(disease or candidate.disease)
    groups = candidates.cohorts_by_disease(candidate, study, disease, given.get("cohorts", ""))
    if len(groups) > 1:
        raise InputError(
            f"The study has several diseases. Choose one with --disease: {', '.join(groups)}."
        )
    data = load_study(study, int(parameters.get("max_stage", 0)))
    for name in next(iter(groups.values())):
        data.cohort(name)  # here a download shows its progress, and a bad file its message
    with folder.claim(out, folder.VALIDATE) as work:
        job = Job(notebook, study, data.inputs, parameters, work)
        if job.outcome:
            print("Finished earlier with the same inputs.")
        else:
            execute([job], study, quiet=True)
        assert job.outcome
        if job.outcome.status != DONE:
            kept = f" The earlier results in {out} are unchanged." * folder.holds_complete_run(out)
            raise InputError(job.outcome.reason + kept)
        folder.publish(out, data, [job], candidate.name)
        folder.prune(work, [job])
        answer = [item["markdown"] for item in job.items("text") if not item["section"]]
    print(*(html.unescape(re.sub(r"\*\*|</?span>", "", text)) for text in answer), sep="\n")
    print(f"\nResults: {out}\nReport:  {out / folder.REPORT}")


def _shipped_study(disease: str) -> str:
    """The bundled study, which needs no download, unless it lacks the disease."""
    bundled = {entry.disease for entry in study_entries("bundled").cohorts.values()}
    return "bundled" if usual_name(disease) in {"", *bundled} else "atlas"
