"""What the outcome adds to a measure of the top modules, over what shuffled outcomes give.

A gain is a Series with that effect in each of a ``Rankings``' labellings.
"""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...cohort import Cohort
from ...evaluate.intervals import NO_INTERVAL, Estimate, Interval, interval_table
from ...evaluate.pooling import POOLED, RandomEffects
from ...gene_sets import GeneSets
from ...modules.permuted import HALF, REAL, SHUFFLED, Rankings
from .settings import Settings

HALVINGS = 100


def rankings_of(
    cohort: Cohort, modules: GeneSets, settings: Settings, halvings: int = HALVINGS
) -> Rankings:
    """A cohort is shuffled and halved alike in every analysis, and unlike any other cohort."""
    random = np.random.default_rng([settings.seed, zlib.crc32(cohort.name.encode())])
    return Rankings(cohort, modules, settings.label_permutations, random, halvings)


def times_shuffled(table: pd.DataFrame) -> pd.Series:
    """A measure's mean over N, as a multiple of what shuffled outcomes give."""
    means = table.mean(axis=1)
    return means / means[SHUFFLED].mean()


def log_times_shuffled(table: pd.DataFrame) -> pd.Series:
    """The same in logs, for a measure without a ceiling, whose noise grows with its size.

    A mean of 0 counts as the least of the others.
    """
    means = table.mean(axis=1)
    logs = np.log(means.clip(lower=means[means > 0].min()))
    return logs - logs[SHUFFLED].mean()


def beyond_shuffled(table: pd.DataFrame) -> pd.Series:
    """How far a share's mean over N has come from that of shuffled outcomes (0) towards all (1).

    Unlike a ratio, it can still be large when N nears the number of modules.
    """
    means = table.mean(axis=1)
    return (means - means[SHUFFLED].mean()) / (1 - means[SHUFFLED].mean())


def estimate_of(gain: pd.Series, name: str = "", is_ratio: bool = False) -> Estimate:
    """The real gain, with its variance over cohorts of as many patients.

    The shuffles show the variance without any signal. Two halves are independent cohorts, so their
    differences show it with the signal of half of the patients; all of them add twice as much.
    The luck of the shuffles' own mean counts too. A bootstrap would count the cohort's own noise as
    signal.
    """
    first, second = gain[HALF].to_numpy().reshape(-1, 2).T
    noise, in_half = gain[SHUFFLED].var(), np.mean((first - second) ** 2) / 2
    luck = noise / len(gain[SHUFFLED]) * (gain[REAL] ** 2 if is_ratio else 1)
    variance = noise + 2 * max(in_half - noise, 0) + luck
    return Estimate(gain[REAL], pd.Series({name: np.sqrt(variance)}))


@dataclass(frozen=True, eq=False)
class Effect:
    """The ``gains`` of each cohort, of which the ``judged`` ones are pooled by random effects.

    Pairs of cohorts may have one in common, so if the gains ``are_pairs`` they are averaged
    labelling by labelling instead. ``why`` says what is lacking if none can be judged.
    """

    gains: Mapping[str, pd.Series]
    judged: Sequence[str]
    events: int
    why: str
    are_pairs: bool = False
    is_ratio: bool = False
    in_logs: bool = False

    def bounded(self, interval: Interval) -> Interval:
        """A ratio's interval ends at 0. Gains ``in_logs`` turn back into ratios."""
        if self.in_logs:
            return Interval(*np.exp(interval).tolist())
        return interval._replace(low=max(interval.low, 0)) if self.is_ratio else interval

    def pooled(self) -> tuple[Interval, np.ndarray]:
        """The effect in the judged cohorts, and the same in each shuffle."""
        if not (gains := {name: self.gains[name] for name in self.judged}):
            return NO_INTERVAL, np.empty(0)
        if self.are_pairs:
            gains = {POOLED: pd.DataFrame(gains).mean(axis=1)}
        found = RandomEffects.of([estimate_of(g, name, self.is_ratio) for name, g in gains.items()])
        shuffled = found.weights @ np.array([gain[SHUFFLED] for gain in gains.values()])
        return self.bounded(found.mean), np.exp(shuffled) if self.in_logs else shuffled


def effect_table(effects: Mapping[str, Effect]) -> pd.DataFrame:
    """From an effect under each ``design``: the interval of each ``cohort``, and the pooled one."""
    rows, pooled = {}, {}
    for design, effect in effects.items():
        for name, gain in effect.gains.items():
            rows[design, name] = effect.bounded(estimate_of(gain, name, effect.is_ratio).interval())
        if len(effect.judged) > 1:
            pooled[design, f"{POOLED}: those with a signal"] = effect.pooled()[0]
    return interval_table(rows | pooled, ["design", "cohort"]).reset_index()
