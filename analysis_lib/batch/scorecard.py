"""Every claim of both papers, beside what a run found."""

import importlib
import pkgutil
from collections.abc import Sequence

import pandas as pd

from .. import claims
from ..claims.claim import INPUT, SUPPORTED, VERDICTS, Claim
from ..notebook.markup import escape, markdown_table
from ..study.study import Study
from .job import DONE, Job

PAPERS = {"vv": "van Vliet 2007", "li": "Li 2012"}
MEANINGS = (
    "The effect's 95% interval lies on the paper's side and, for a claim about outcome, the effect "
    "beats shuffled outcomes",
    "The interval excludes the margin: the size that the paper reports, or the least that matters",
    "Neither",
    "The study lacks what the claim needs, such as a cohort with any prognostic signal",
)


def all_claims() -> list[Claim]:
    """The ``CLAIMS`` of every file in ``analysis_lib.claims``, in the order of the notebooks."""
    files = [
        importlib.import_module(f"{claims.__name__}.{file.name}")
        for file in pkgutil.iter_modules(claims.__path__)
    ]
    found = [claim for file in files for claim in getattr(file, "CLAIMS", ())]
    return sorted(found, key=lambda claim: claim.notebook)


def scorecard(jobs: Sequence[Job]) -> pd.DataFrame:
    """One row for each claim, the main ones first. One that no notebook reached says why."""
    findings = {i["finding"]["key"]: i["finding"] for job in jobs for i in job.items("finding")}
    outcomes = {job.notebook.number: job.outcome for job in jobs}
    rows = []
    for claim in all_claims():
        outcome = outcomes.get(claim.notebook)
        if outcome is None:
            why = f"Notebook {claim.notebook} was not run."
        elif outcome.status == DONE:
            why = f"The study lacks what this needs: see notebook {claim.notebook}."
        else:
            why = f"Notebook {claim.notebook}, {outcome.status}: {outcome.reason}"
        finding = findings.get(claim.key) or claim.untestable(why).row()
        rows.append({**finding, "paper": PAPERS[claim.key[:2]]})
    return pd.DataFrame(rows).sort_values("main", ascending=False, kind="stable", ignore_index=True)


def tally(card: pd.DataFrame) -> pd.DataFrame:
    """How many of each paper's claims got each verdict. Counts of inputs are no claims."""
    judged = card[card["kind"] != INPUT]
    counts = pd.crosstab(judged["paper"], judged["verdict"])
    return counts.reindex(index=PAPERS.values(), columns=VERDICTS, fill_value=0)


def main_claims(card: pd.DataFrame) -> pd.DataFrame:
    """The verdicts on what the abstracts claim."""
    main = card[card["main"]].reset_index(drop=True)
    verdict = main["verdict"].mask(main["close_call"], main["verdict"] + ", a close call")
    return main[["paper", "claim"]].assign(verdict=verdict)


def sections(card: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The rows by heading: each abstract's main claims, the others, and the stand-ins."""
    inputs, judged = card[card["kind"] == INPUT], card[card["kind"] != INPUT]
    parts = {
        f"{paper}: {heading}": judged[(judged["paper"] == paper) & (judged["main"] == is_main)]
        for is_main, heading in ((True, "main claims"), (False, "further claims"))
        for paper in PAPERS.values()
    }
    alike = inputs["verdict"].eq(SUPPORTED).map({True: "alike", False: "not alike"})
    parts["Checks of the stand-ins, not tallied"] = inputs.assign(
        verdict=alike.where(inputs["estimate"].notna(), "not counted")
    )
    return {heading: rows for heading, rows in parts.items() if len(rows)}


def scorecard_page(card: pd.DataFrame, study: Study) -> str:
    """The scorecard as Markdown. It has no date or version, so equal results give equal text."""
    parts = [
        "# What reproduces",
        f"The claims of the two papers, tested on the study *{escape(study.name)}*. A run writes "
        "this page. Each verdict comes from one effect and its interval over all splits. Where the "
        "data stand in for the paper's, a contradiction is about these data. In a close call, an "
        "end of the interval is within a tenth of its width of changing the verdict.",
        markdown_table(tally(card).rename_axis("paper").reset_index()),
        markdown_table(pd.DataFrame({"verdict": VERDICTS, "when": MEANINGS}), VERDICTS),
    ]
    for heading, rows in sections(card).items():
        shown = rows[["claim", "verdict", "ours", "reported", "rule", "notebook"]]
        shown = shown.rename(columns={"reported": "paper", "rule": "effect"})
        parts += [f"## {heading}", markdown_table(shown.reset_index(drop=True), VERDICTS)]
    if study.stand_ins:
        stand_ins = pd.DataFrame(study.stand_ins.items(), columns=["the papers used", "we use"])
        parts += ["## Stand-ins", markdown_table(stand_ins)]
    return "\n\n".join(parts) + "\n"
