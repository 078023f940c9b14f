"""A fixed score, by whatever a user names it, and the cohorts and rivals that it is to meet."""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from .._runtime.options import as_file, as_list
from ..cohort import Cohort
from ..errors import InputError, NotApplicable, unknown
from ..genes import known_share
from ..predict.frozen import SavedModel
from ..predict.frozen_json import load_model, shipped_models
from ..predict.marks import marked_as
from ..predict.published import DISEASES, published_signatures, usual_name
from ..predict.reference import ENOUGH_GENES, standardised
from ..predict.risk.probability import Calibration
from ..predict.signature import Signature, read_signature
from ..study.from_file import study_entries

LEAST_COVERAGE = 0.25  # of a signature's absolute weight
LEARNT = "It was learnt from these patients."
# Buffa 2010. The genes were chosen by co-expression in several cancers, and not by outcome.
EXAMPLE = (
    "VEGFA", "SLC2A1", "PGAM1", "ENO1", "LDHA", "TPI1", "P4HA1", "MRPS17", "CDKN3", "ADM", "NDRG1",
    "TUBB6", "ALDOA", "MIF", "ACOT7",
)  # fmt: skip


@dataclass(frozen=True, eq=False)
class Candidate:
    """A ``Signature`` or a ``SavedModel``, with its ``name`` and its ``disease``, if any."""

    name: str
    method: Any
    disease: str = ""

    @property
    def estimator(self) -> Any:
        """The signature, or what the model holds."""
        return getattr(self.method, "estimator", self.method)

    @cached_property
    def weights(self) -> pd.Series:
        """By Entrez id. A paper's classifier is no weighted sum, and its genes count alike."""
        equal = pd.Series(1.0, self.estimator.genes_)
        weights = getattr(self.estimator, "weights", equal)
        return weights[weights != 0]

    def measured(self, cohort: Cohort) -> pd.Series:
        """For each gene, whether it varies in the cohort."""
        own = cohort.expression.filter(self.weights.index)
        return pd.Series(
            self.weights.index.isin(standardised(own, own).columns), self.weights.index
        )

    def coverage(self, cohort: Cohort) -> pd.Series:
        """How many of the ``genes`` the cohort measures, and their ``share of the weight``."""
        measured, sizes = self.measured(cohort), self.weights.abs()
        share = sizes[measured].sum() / sizes.sum()
        return pd.Series({"genes": measured.sum(), "share of the weight": share})

    def was_learnt_from(self, cohort: Cohort) -> bool:
        """Whether the cohort helped to choose the genes or their weights."""
        if isinstance(self.method, SavedModel) and self.method.learnt_from(cohort):
            return True
        names = {name.casefold() for name in getattr(self.estimator, "learnt_from", ())}
        # The shipped model knows a published signature's patients under any name.
        shipped = _shipped(self.disease) if names else None
        marks = [m for m in shipped.estimator.marks_ if m["cohort"] in names] if shipped else []
        return cohort.name.casefold() in names or bool(marked_as(cohort, marks))

    @property
    def calibration(self) -> Calibration | None:
        """How the odds of an event rise with the score, if this is a model that knows."""
        return getattr(self.estimator, "calibration_", None)

    def scores(self, cohort: Cohort) -> pd.Series:
        """Each sample's score, unless the cohort taught it or measures too little of it."""
        if self.was_learnt_from(cohort):
            raise NotApplicable(LEARNT)
        genes, share = self.coverage(cohort)
        found = f"The cohort measures {genes:.0f} of the {len(self.weights):,} genes"
        if isinstance(self.estimator, Signature):
            if share < LEAST_COVERAGE and genes < ENOUGH_GENES:
                raise NotApplicable(
                    f"{found}, with {share:.0%} of the weight, and {LEAST_COVERAGE:.0%} is needed."
                )
        elif genes < (needed := min(len(self.weights) // 2 or 1, self.method.smallest_panel)):
            raise NotApplicable(f"{found}, and {needed:,} are needed.")
        return self.method.predictions(cohort, cohort)["score"].astype(float)


def named(score: str) -> Candidate:
    """The score in a file, a shipped model, a published signature, or genes with commas between."""
    if not (text := score.strip()):
        return Candidate("15-gene hypoxia signature", Signature(EXAMPLE))
    if path := as_file(score):
        return _saved(path) if _is_model(path) else Candidate(path.name, read_signature(path))
    if text.casefold() in shipped_models():
        return Candidate(f"shipped {text.casefold()} model", _shipped(text), text.casefold())
    published = {
        spelling.casefold(): Candidate(name.replace(" (", " signature ("), signature, disease)
        for disease in DISEASES
        for name, signature in published_signatures(disease).items()
        for spelling in (name, _short(name))
    }
    if text.casefold() in published:
        return published[text.casefold()]
    genes = re.split(r"[\s,;]+", text.strip(",;"))
    if not re.search(r"[/\\]|\.[a-zA-Z]+$", text) and known_share(genes) >= 0.5:
        name = ", ".join(genes) if len(genes) <= 3 else f"{len(set(genes)):,} typed genes"
        return Candidate(name, Signature(genes))
    raise InputError(
        f"The score {text[:200]!r} is no file, and no list of human genes. Nor is it a shipped "
        f"model ({', '.join(shipped_models())}) or a published signature "
        f"({', '.join(name for name in published if name == _short(name))})."
    )


def rivals(candidate: Candidate, disease: str) -> list[Candidate]:
    """The disease's published signatures and its shipped model, but for the candidate itself."""
    found = [Candidate(_short(n), s, disease) for n, s in published_signatures(disease).items()]
    if model := _shipped(disease):
        found.append(Candidate("shipped model", model, disease))
    return [rival for rival in found if not rival.weights.equals(candidate.weights)]


def cohorts_by_disease(
    candidate: Candidate, study: str, disease: str = "", cohorts: str = ""
) -> dict[str, list[str]]:
    """The names of the study's cohorts of ``disease``; else of the score's own; else of each."""
    entries, groups = study_entries(study).cohorts, dict[str, list[str]]()
    for name in dict.fromkeys(as_list(cohorts) or entries):
        if name not in entries:
            raise unknown("cohort", name, entries)
        groups.setdefault(entries[name].disease, []).append(name)
    wanted = (disease or candidate.disease).casefold()
    exact = {d: names for d, names in groups.items() if d.casefold() == wanted}
    alike = {d: names for d, names in groups.items() if usual_name(d) == usual_name(wanted)}
    if disease and not alike:
        raise unknown("disease", disease, groups)
    return exact or alike or groups


def _is_model(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix.lower() == ".json" or file.read(64).lstrip().startswith(b"{")


def _saved(path: Path) -> Candidate:
    model = load_model(path)
    if not hasattr(model.estimator, "fit_cohorts"):
        raise InputError(f"{path} takes features and not expression, so it cannot be validated.")
    return Candidate(path.name, model, model.about.get("disease", ""))


@cache
def _shipped(disease: str) -> SavedModel | None:
    return load_model(name) if (name := usual_name(disease)) in shipped_models() else None


def _short(name: str) -> str:
    return name.removesuffix(" (approximated)")
