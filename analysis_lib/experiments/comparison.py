"""Methods beside their genes and their random sets, on the same patients and genes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import resample

from .._runtime.arguments import check_count
from ..cohort import Cohort
from ..errors import NotApplicable
from ..evaluate.controls import random_modules
from ..evaluate.intervals import COLUMNS, interval_grid, interval_of
from ..evaluate.measures import C_INDEX
from ..evaluate.result import POOLED, Benchmark
from ..evaluate.splits import Patients, Split
from ..gene_sets import GeneSets
from .training import cached_benchmark, from_first_cohort

RANDOM = "{}, random sets"  # the name of a method's control
AT_RANDOM, LESS_GENES, LESS_RANDOM = "random sets", "less genes", "less random sets"


def on_genes(patients: Patients, genes: frozenset[int]) -> Patients:
    """The same patients and splits, with only these genes measured."""
    wanted = np.fromiter(genes, int)
    return patients.with_cohorts(
        replace(cohort, expression=cohort.expression.loc[:, cohort.expression.columns.isin(wanted)])
        for cohort in patients.cohorts.values()
    )


def some_sets(sets: GeneSets, count: int, seed: int) -> GeneSets:
    """So many of the sets, drawn at random, or all of them for a ``count`` of 0."""
    check_count("crossed_sets", count, 0)
    drawn = np.random.default_rng(seed).permutation(list(sets))[: count or None]
    return sets.select(drawn.tolist())


def random_sets(sets: GeneSets, patients: Patients, draws: int, seed: int) -> list[GeneSets]:
    """Draws of ``random_modules`` that match ``sets`` on each of these cohorts' platforms."""
    check_count("draws", draws)
    platforms = [cohort.expression.columns.to_numpy() for cohort in patients.cohorts.values()]
    return [random_modules(sets, platforms, [seed, draw]) for draw in range(draws)]


def by_first_cohort(patients: Patients, seed: int) -> list[tuple[Cohort, list[Split]]]:
    """Each first training cohort of the held-out splits, with the splits that it is first in."""
    design, groups = patients.held_out(seed), dict[tuple, tuple[Cohort, list[Split]]]()
    for split, first in zip(design, from_first_cohort(patients, design), strict=True):
        for cohort in patients.select(first.train):
            groups.setdefault(tuple(first.train), (cohort, []))[1].append(split)
    return list(groups.values())


def reunited(parts: Iterable[Benchmark], patients: Patients) -> Benchmark:
    """Results on the groups of ``by_first_cohort``, as if they had been run together."""
    whole = Benchmark.joined(parts)
    if len(patients.cohorts) > 1 or not whole.skipped:
        return whole
    return Benchmark(whole.predictions.head(0), whole.skipped)  # judged whole, or not at all


def few_patients(
    patients: Patients, design: Sequence[Split], size: int, repeats: int, seed: int
) -> list[Split]:
    """The same tests, trained on draws of ``size`` patients of the first training cohort."""
    splits = []
    for split in from_first_cohort(patients, design):
        events = patients.table["event"].loc[split.train].dropna()
        for repeat in range(repeats if len(events) >= size else 0):
            luck = np.random.RandomState([seed, repeat])
            drawn = resample(
                events, n_samples=size, replace=False, stratify=events, random_state=luck
            )
            splits.append(Split(drawn.index, split.test, f"{size} patients", repeat))
    return splits


def run(methods: Mapping[str, Any], patients: Patients, design: Sequence[Split]) -> Benchmark:
    """``benchmark``, kept on disk. If nothing can be fitted, the result is empty and says why."""
    try:
        return cached_benchmark(methods, patients, design, measures=C_INDEX)
    except NotApplicable as why:
        return Benchmark(pd.DataFrame(columns=["method"]), {("", "", ""): str(why)})


def leaderboard(result: Benchmark, genes: Mapping[str, str]) -> pd.DataFrame:
    """By ``method``: its C-index and its random sets', and its paired gain over each rival.

    ``genes`` names, for each method, the method on single genes that it is held against. Those
    that scored the most ``cohorts`` come first, the best of them at the top.
    """
    rows, scored = [], set(result.methods)
    for method in filter(scored.__contains__, genes):
        control = RANDOM.format(method)
        terms: dict[str, tuple[str, ...]] = {
            C_INDEX: (method,),
            AT_RANDOM: (control,),
            LESS_GENES: (method, genes[method]),
            LESS_RANDOM: (method, control),
        }
        for figure, names in terms.items():
            if scored.issuperset(names) and names != (method, method):
                found = result.contrasts(names[0], names[1:]).dropna(subset="estimate")
                if len(found):
                    pooled = interval_of(found.set_index("cohort").loc[POOLED])
                    pooled = pooled if names[1:] else pooled.as_share()
                    rows.append([method, figure, *pooled, len(found) - 1])
    table = pd.DataFrame(rows, columns=["method", "figure", *COLUMNS, "cohorts"])
    own = table[table["figure"] == C_INDEX].sort_values(["cohorts", "estimate"], ascending=False)
    return table.set_index("method").loc[own["method"]].reset_index()


def ranked(boards: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Leaderboards as the ``block``s of one. A C-index of too few cohorts is dropped."""
    table = pd.concat(boards, names=["block"]).reset_index("block").reset_index(drop=True)
    is_gain = table["figure"].isin([LESS_GENES, LESS_RANDOM])
    return table[is_gain | (table["cohorts"] == table["cohorts"].max())]


def as_text(board: pd.DataFrame) -> pd.DataFrame:
    """A ``ranked`` table for reading, with a row for each method."""
    blocks = {}
    for block, rows in board.groupby("block", sort=False):
        own = interval_grid(rows, "method", "figure", "z.3f")
        gains = interval_grid(rows, "method", "figure", "+z.3f").filter([LESS_GENES, LESS_RANDOM])
        cohorts = rows.groupby("method")["cohorts"].min()
        blocks[block] = own.filter([C_INDEX]).join([gains, cohorts])
    columns = ["cohorts", C_INDEX, LESS_GENES, LESS_RANDOM]
    return pd.concat(blocks, names=["block"]).filter(columns).fillna("")


def reasons(results: Iterable[Benchmark]) -> list[str]:
    """Why anything was skipped, with each reason once after all that it holds for."""
    skipped: dict[str, dict[str, None]] = {}
    for (method, _, cohort), why in (item for r in results for item in r.skipped.items()):
        skipped.setdefault(why, {})[f"{method} on {cohort}" if method else ""] = None
    return [f"{'; '.join(where)}: {why}".removeprefix(": ") for why, where in skipped.items()]
