"""A risk model's view of some patients against a reference, with or without clinical variables."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from ..._runtime.inputs import plain_outcome
from ...cohort import OUTCOME, Cohort
from ...errors import InputError
from ...evaluate.clinical import STANDARD
from ...evaluate.follow_up import FollowUp
from ...evaluate.intervals import Interval
from ...io.cells import some
from ..reference import MIN_REFERENCE
from .combination import Combination
from .probability import Calibration, weighted_rate
from .search import MIN_EVENTS
from .variables import as_learnt, check_scales, size_kinds, why_unused


@dataclass(frozen=True, eq=False)
class Assessment:
    """The patients' ``risk``, and the ``usual`` ones of the reference.

    ``shares`` splits each risk into ``parts``, which have a ``direction`` and ``genes``. If the
    risk has clinical variables, ``alone`` is that of expression.
    """

    risk: pd.Series
    usual: pd.Series
    calibration: Calibration | None = None
    shares: pd.DataFrame = field(default_factory=pd.DataFrame)
    parts: pd.DataFrame = field(default_factory=pd.DataFrame)
    alone: pd.Series | None = None
    notes: list[str] = field(default_factory=list)


def assess(
    model: Any,
    expression: pd.DataFrame,
    cohort: pd.DataFrame,
    clinical: pd.DataFrame | None,
    about: dict[str, Any],
) -> Assessment:
    """Score ``expression`` on the scale of the reference ``cohort``. ``about`` is the model's."""
    score = model.score_
    scale = score.scale(cohort)
    risk = score.risk(expression, scale)
    usual = risk if cohort is expression else score.risk(cohort, scale)
    parts = {p.name: (p.direction, p.leading) for p in score.measured_processes(scale)}
    table = pd.DataFrame(parts.values(), list(parts), ["direction", "genes"])
    found = Assessment(
        risk, usual, model.calibration_, score.contributions(expression, scale), table
    )
    if clinical is None:
        if model.combination_:
            names = ", ".join(model.combination_.weights.index.unique("variable"))
            found.notes.append(f"Not used: {names}, as no clinical table was given.")
        return found
    if not clinical.index.isin([*risk.index, *usual.index]).any():
        raise InputError("The clinical table's index names none of the samples. Use read_clinical.")
    both = risk.index.intersection(usual.index)
    if len(differ := both[~np.isclose(risk[both], usual[both], atol=0.2)]):
        raise InputError(
            f"{some(differ)} names one sample among the patients and another in the reference, so "
            "their clinical rows cannot be told apart. Rename them."
        )
    if not model.combination_:
        return replace(
            found, notes=["The model was trained without clinical variables, and uses none."]
        )
    # The shipped bladder model learnt from T categories, which there are depths of invasion.
    is_depth = (about.get("study"), about.get("disease")) == ("atlas", "bladder")
    return _combined(found, model.combination_, clinical, is_depth)


def _combined(
    found: Assessment, combination: Combination, clinical: pd.DataFrame, size_is_depth: bool
) -> Assessment:
    names = combination.weights.index.unique("variable")
    given, unused = as_learnt(clinical, combination.weights)
    if size_is_depth and "size" in given and "measurements" in size_kinds(given):
        given, unused["size"] = given.drop(columns="size"), "it takes a T category, not a diameter"
    own, typical = (_rows(given, risk.index) for risk in (found.risk, found.usual))
    check_scales(own, typical)
    known = own.columns[own.count() > 0].intersection(names, sort=False)
    patients, reference = (
        Cohort("", rows[[]], rows[known], covariates=tuple(known.difference(STANDARD)))
        for rows in (own, typical)
    )
    terms, usual_terms = (combination.terms(c, reference) for c in (patients, reference))
    if len(known) and typical[known].count().max() < len(typical) / 2:
        raise InputError(
            f"Clinical variables are compared with the reference's, and under half of its samples "
            f"have any of {some(known)}. Add their rows to the clinical table."
        )
    left_out = [
        f"Not used: {name}, as {unused.get(name) or why_unused(name, own, typical)}."
        for name in names.difference(terms.columns, sort=False)
    ]
    if terms.columns.empty:
        return replace(found, notes=["The risk is from expression alone.", *left_out])
    usual = combination.score(found.usual, usual_terms)
    spread = float(usual.std(ddof=0)) or 1.0
    shares = pd.concat([combination.risk_weight * found.shares, terms], axis=1) / spread
    # A category has no up or down.
    signs = np.sign(combination.weights.reindex([(name, "") for name in terms], fill_value=0))
    variables = pd.DataFrame({"direction": signs.to_numpy(int), "genes": ""}, terms.columns)
    notes = [f"The risk combines expression with {', '.join(terms)}.", *left_out]
    if len(lacking := own.index[own[terms.columns].isna().any(axis=1)]):
        notes.append(
            f"Unknown clinical values of {some(lacking, 10)} count as the reference's mean."
        )
    return Assessment(
        combination.score(found.risk, terms) / spread,
        usual / spread,
        combination.calibration.per(spread),
        shares,
        pd.concat([found.parts, variables]) if len(found.parts) else variables,
        found.risk.rename("expression_risk"),
        notes,
    )


def known_rate(
    found: Assessment, clinical: pd.DataFrame, horizon: float
) -> tuple[Interval | None, pd.Series]:
    """The reference's share with an event by the horizon, and the risks of those who tell it.

    A note says what it is, or why there is none.
    """
    rows = _rows(plain_outcome(clinical).filter(OUTCOME), found.usual.index).dropna()
    outcome = FollowUp.of(rows)
    poor, good = outcome.until(horizon).event, outcome.years >= horizon
    if len(rows) < MIN_REFERENCE or min(poor.sum(), good.sum()) < MIN_EVENTS:
        found.notes.append(
            f"The outcomes give no base rate: that takes {MIN_REFERENCE} in the reference, with "
            f"{MIN_EVENTS} events before the horizon and {MIN_EVENTS} followed beyond it. "
            f"There are {len(rows)}, {poor.sum()} and {good.sum()}."
        )
        return None, found.usual
    rate = weighted_rate(poor, outcome.weights(horizon))
    found.notes.append(
        f"The base rate is {rate:.0%}, from {len(rows):,} outcomes in the reference."
    )
    return rate, found.usual[rows.index]


def _rows(clinical: pd.DataFrame, samples: pd.Index) -> pd.DataFrame:
    if not clinical.index.is_unique:
        raise InputError(
            f"The clinical table has {some(clinical.index[clinical.index.duplicated()])} twice."
        )
    return clinical.reindex(samples)
