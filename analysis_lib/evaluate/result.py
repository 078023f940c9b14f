"""What a benchmark found: one long table of predictions, and every figure that comes from it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from ..errors import NotApplicable, unknown
from .intervals import NO_INTERVAL, Estimate, Interval, interval_table
from .measures import AUC, C_INDEX, TIME_DEPENDENT_AUC, Pairs, roc_curve
from .pooling import POOLED, RandomEffects, meta_table
from .splits import shuffled_within

SHUFFLES = 39
_OUTCOME = ["years", "event", "label"]
Names = str | Sequence[str]


@dataclass(frozen=True, eq=False, repr=False)
class Benchmark:
    """``predictions`` has a row for each test of a sample by a method.

    Besides its ``score`` and outcome, a row has the ``design``, ``repeat``, ``split`` and ``draw``
    that it is from. ``skipped`` says, by method, design and cohort, what could not be fitted, and
    ``fits`` holds any fitted estimators, by method, draw and split.

    A figure is computed for each cohort, or for each value of the columns ``by``, and averaged over
    repeats and draws. Cohorts are pooled by random effects, and other units by their mean. A 95%
    interval counts each patient once, however often they were tested, and adds the luck of the
    repeats and draws.
    """

    predictions: pd.DataFrame
    skipped: Mapping[tuple[str, str, str], str] = field(default_factory=dict)
    fits: Mapping[tuple[str, int, int], Any] = field(default_factory=dict)
    _found: dict[Any, dict[Any, Any]] = field(default_factory=dict, init=False)

    def __repr__(self) -> str:
        return f"Benchmark({self.methods}, {len(self.predictions):,} predictions)"

    @classmethod
    def joined(cls, parts: Iterable["Benchmark"]) -> "Benchmark":
        """The predictions of several benchmarks on the same ``Patients``, to be compared."""
        parts = list(parts)
        skipped = {key: why for part in parts for key, why in part.skipped.items()}
        parts = [part for part in parts if len(part.predictions)] or parts
        whole = cls(pd.concat([part.predictions for part in parts], ignore_index=True), skipped)
        for key in set.intersection(*(set(part._found) for part in parts)):
            known = [(m, u) for part in parts for m, u in part._found[key].items()]
            figures = [(method, unit) for method, units in known for unit in units]
            if len(set(figures)) == len(figures):  # none is in two parts, so all still hold
                for method, units in known:
                    whole._found.setdefault(key, {}).setdefault(method, {}).update(units)
        return whole

    @property
    def methods(self) -> list[str]:
        """The methods that scored someone, in order."""
        return self.predictions["method"].unique().tolist()

    def where(self, **values: Any) -> "Benchmark":
        """Only the predictions with this value, or one of this list, in each named column."""
        rows = self.predictions
        for column, wanted in values.items():
            self._need_columns([column])
            rows = rows[rows[column].isin(wanted if is_list_like(wanted) else [wanted])]
        part = Benchmark(rows, self.skipped)
        for key, found in self._found.items():
            # Whole methods or units were chosen, so the figures of those that are left still hold.
            if {"cohort" if c == "disease" else c for c in values} <= {"method", *key[1:]}:
                for method, *unit in rows[["method", *key[1:]]].drop_duplicates().to_numpy():
                    units = part._found.setdefault(key, {}).setdefault(method, {})
                    units[tuple(unit)] = found[method][tuple(unit)]
        return part

    def summary(self, measures: Names | None = None, by: Names = "cohort") -> pd.DataFrame:
        """``estimate``, ``low`` and ``high`` by method, cohort and measure.

        They are NaN where a measure cannot be had, and ``notes`` says why.
        """
        rows = {}
        for method in self.methods:
            for name in self._measures() if measures is None else _listed(measures):
                for unit, interval in self._intervals({method: 1}, name, by).items():
                    rows[method, *unit, name] = interval.as_share()
        return interval_table(rows, ["method", *_listed(by), "measure"]).reset_index()

    def pooled(self, methods: Names, measure: str = C_INDEX, by: Names = "cohort") -> Interval:
        """A method's figure over all the cohorts, or that of the mean of several methods."""
        return [*self._intervals(_weights(methods), measure, by).values()][-1].as_share()

    def contrast(
        self, a: Names, b: Names, measure: str = C_INDEX, by: Names = "cohort"
    ) -> Interval:
        """Method ``a`` less ``b`` on the same patients, pooled. Either may be a list to average."""
        return [*self._intervals(_weights(a, b), measure, by).values()][-1]

    def contrasts(
        self, a: Names, b: Names, measure: str = C_INDEX, by: Names = "cohort"
    ) -> pd.DataFrame:
        """``contrast`` in each cohort that both scored, and then pooled."""
        rows = self._intervals(_weights(a, b), measure, by)
        return interval_table(rows, _listed(by)).reset_index()

    def meta_analysis(self, a: Names, b: Names = (), measure: str = C_INDEX) -> pd.DataFrame:
        """Method ``a``, or ``a`` less ``b``, as a ``meta_table``: what a forest plot shows."""
        sums = self._sums(_weights(a, b), measure, "cohort")
        each = {cohort: found for (cohort,), found in sums.items() if found}
        return meta_table(each, self.sizes, floored=True)

    @cached_property
    def sizes(self) -> pd.DataFrame:
        """By cohort: its ``disease``, and how many ``patients`` and ``events`` were tested."""
        tested = self.predictions.drop_duplicates(["cohort", "sample"])
        tested = tested if "disease" in tested else tested.assign(disease="")
        return tested.groupby("cohort", sort=False).agg(
            disease=("disease", "first"), patients=("event", "size"), events=("event", "sum")
        )

    @cached_property
    def shuffles(self) -> list["Benchmark"]:
        """The same scores, with outcomes shuffled among the tested patients of a cohort's batch.

        A patient has one outcome in all of a shuffle's splits. Nothing is fitted again.
        """
        rows = self.predictions
        sample = rows.groupby(["cohort", "sample"]).ngroup().to_numpy()
        tested = rows.iloc[np.unique(sample, return_index=True)[1]]
        stratum = tested.groupby(["cohort", "batch"]).ngroup()
        orders = (shuffled_within(stratum, seed)[sample] for seed in range(SHUFFLES))
        return [
            Benchmark(rows.assign(**{c: tested[c].to_numpy()[order] for c in _OUTCOME}))
            for order in orders
        ]

    def roc(self, by: Names = "cohort") -> pd.DataFrame:
        """``fpr`` and ``tpr`` by method and cohort. Repeats and draws are averaged vertically."""
        keys, labelled = ["method", *_listed(by)], self.predictions.dropna(subset="label")
        curves = {key: roc_curve(rows) for key, rows in labelled.groupby(keys, sort=False)}
        return pd.concat(curves, names=keys).reset_index(keys).reset_index(drop=True)

    def notes(self, measures: Names | None = None, by: Names = "cohort") -> list[str]:
        """A sentence on each fit that was skipped, and on each figure that cannot be given."""
        notes = [f"{', '.join(filter(None, key))}: {why}" for key, why in self.skipped.items()]
        for name in self._measures() if measures is None else _listed(measures):
            for units in self._estimates(name, by).values():
                notes += (f"{', '.join(map(str, u))}: {e}" for u, e in units.items() if _is_why(e))
        return list(dict.fromkeys(notes))

    def _need_columns(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.predictions:
                raise unknown("column", name, self.predictions.columns)

    def _measures(self) -> list[str]:
        has_times = self.predictions["years"].notna().any()
        return [AUC, TIME_DEPENDENT_AUC, C_INDEX] if has_times else [AUC, C_INDEX]

    def _sums(
        self, weights: dict[str, float], name: str, by: Names
    ) -> dict[tuple, Estimate | None]:
        """A weighted sum of methods in each unit that all of them scored, if it can be had."""
        found = self._estimates(name, by)
        for method in weights or [""]:
            if method not in found:
                raise unknown("method", method, found)
        shared = [u for u in found[next(iter(weights))] if all(u in found[m] for m in weights)]
        parts = {unit: [found[method][unit] for method in weights] for unit in shared}
        return {
            unit: None if any(map(_is_why, terms)) else Estimate.combined(terms, weights.values())
            for unit, terms in parts.items()
        }

    def _intervals(self, weights: dict[str, float], name: str, by: Names) -> dict[tuple, Interval]:
        """The interval of each of the ``_sums``, and then that of all, pooled."""
        sums = self._sums(weights, name, by)
        known = {unit: found for unit, found in sums.items() if found}
        if not known:
            pooled = NO_INTERVAL
        elif _listed(by) == ["cohort"]:
            events = self.sizes["events"][[cohort for (cohort,) in known]]
            pooled = RandomEffects.of(list(known.values()), events).mean
        else:
            pooled = Estimate.combined(list(known.values())).interval()
        rows = {unit: found.interval() if found else NO_INTERVAL for unit, found in sums.items()}
        last = (POOLED,) * len(_listed(by))
        rows = {(f"{POOLED} (cohort)", *u[1:]) if u == last else u: row for u, row in rows.items()}
        return rows | {last: pooled}

    def _estimates(self, name: str, by: Names) -> dict[str, dict[tuple, Any]]:
        """By method and unit: an estimate, or why there is none."""
        if (key := (name, *_listed(by))) not in self._found:
            self._need_columns(key[1:])
            found: dict[str, dict[tuple, Any]] = {}
            for (method, *unit), tests in _tests(self.predictions, name, key[1:]).items():
                found.setdefault(method, {})[tuple(unit)] = _averaged(method, tests)
            self._found[key] = found
        return self._found[key]


def _tests(rows: pd.DataFrame, name: str, by: Sequence[str]) -> dict[tuple, dict[tuple, Any]]:
    """By method and unit, then by draw, design and repeat: an estimate, or why there is none."""
    keys = ["method", *by, "draw", "design", "repeat"]
    same = rows.columns.intersection(["cohort", "sample", "batch", "horizon", *_OUTCOME])
    patient = rows.groupby(list(same), sort=False, dropna=False).ngroup().to_numpy()
    test = rows.groupby(list(dict.fromkeys(keys)), sort=False).ngroup()
    # Where a cohort also trains, its patients move each other's scores. With no signal, that adds
    # as much variance again as their own tests do, and it adds less with one.
    widening = np.sqrt(1.0 + np.asarray(rows.get("also_trains", np.zeros(len(rows)))))
    score, names = rows["score"].to_numpy(float), [rows[key].to_numpy() for key in keys]
    pairs: dict[bytes, Pairs] = {}  # methods that test the same patients share them
    found: dict[tuple, dict[tuple, Any]] = {}
    for _, members in sorted(test.groupby(test).indices.items()):
        key, who = tuple(column[members[0]] for column in names), patient[members].tobytes()
        try:
            if who not in pairs:
                pairs[who] = Pairs(name, rows.iloc[members])
            estimate: Estimate | str = pairs[who].estimate(score[members], widening[members])
        except NotApplicable as why:
            estimate = str(why)
        found.setdefault(key[:-3], {})[key[-3:]] = estimate
    return found


def _averaged(method: str, tests: dict[tuple, Any]) -> Estimate | str:
    """The mean over repeats, then designs, then draws. Methods share the luck of a repeat."""
    draws: dict[int, dict[str, dict[int, Estimate]]] = {}
    for (draw, design, repeat), found in sorted(tests.items()):
        if _is_why(found):
            return found
        draws.setdefault(draw, {}).setdefault(design, {})[repeat] = found
    means = [
        Estimate.combined([Estimate.of_draws(tuple(r), list(r.values())) for r in designs.values()])
        for designs in draws.values()
    ]
    return Estimate.of_draws((method, len(means)), means)


def _is_why(found: Estimate | str) -> bool:
    return isinstance(found, str)


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _weights(plus: Names, minus: Names = ()) -> dict[str, float]:
    weights: dict[str, float] = {}
    for sign, names in ((1, _listed(plus)), (-1, _listed(minus))):
        for name in names:
            weights[name] = weights.get(name, 0) + sign / len(names)
    return weights
