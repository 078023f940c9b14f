"""The overlap classifier's inner loops: random halves, their top modules, and their agreement."""

import zlib
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from .._runtime.parallel import cores, map_tasks, map_threads
from ..evaluate.splits import fold_numbers
from ..modules._kernels.top_modules import TopModules, shared_and_union
from ..modules.moments import Moments, Tumours

BATCH = 4  # test tumours at a time, whose rankings then stay in the processor's cache


def draw_halves(
    poor: np.ndarray, patients: np.ndarray, n_splits: int, random: np.random.Generator
) -> np.ndarray:
    """Random stratified splits of patients, as a mask of halves x tumours: two rows a split."""
    groups = patients if len(set(patients.tolist())) < len(poor) else None
    sides = np.array([fold_numbers(poor, 2, random, groups) for _ in range(n_splits)])
    return np.stack([sides == 0, sides == 1], axis=1).reshape(2 * n_splits, -1)


def good_per_half(poor: int, good: int) -> int:
    """The largest n for which two halves can each hold n good and n - 1 poor outcomes."""
    return max(2, min(good // 2, poor // 2 + 1))


def thinned(
    halves: np.ndarray, poor: np.ndarray, n: int, random: np.random.Generator
) -> np.ndarray:
    """Each half cut down at random to ``n`` good and ``n - 1`` poor outcomes."""
    order = random.permuted(np.broadcast_to(np.arange(len(poor)), halves.shape), axis=1)
    inside, is_poor = np.take_along_axis(halves, order, axis=1), poor[order]
    seen = np.where(is_poor, (inside & is_poor).cumsum(axis=1), (inside & ~is_poor).cumsum(axis=1))
    kept = np.empty_like(halves)
    np.put_along_axis(kept, order, inside & (seen <= n - is_poor), axis=1)
    return kept


class Training:
    """Tumours that any group of can be halved and summed up. One without a label never trains.

    A half has at most ``most_good`` good outcomes and one poor fewer. With None, none sits out.
    """

    def __init__(
        self,
        values: pd.DataFrame,
        known: pd.DataFrame,
        ranker: TopModules,
        top: Sequence[int],
        n_splits: int,
        seed: int,
        most_good: int | None,
    ) -> None:
        self.ranker, self.top, self.n_splits, self.seed = ranker, top, n_splits, seed
        self.samples, self.tumours = values.index, Tumours(values.to_numpy())
        self.labels, self.patients = known["label"].to_numpy(), pd.factorize(known["patient"])[0]
        self.poor, self.labelled, self.most_good = self.labels == 1, self.labels >= 0, most_good
        self._names = self.samples.to_numpy().astype(str)
        self.by_name = np.argsort(self._names, kind="stable")

    def size(self, among: np.ndarray, spare: int = 0) -> int | None:
        """The good outcomes in a half of these tumours, less a ``spare`` number of each class."""
        poor, good = (int((among & (self.labels == label)).sum()) - spare for label in (1, 0))
        return self.most_good and min(self.most_good, good_per_half(poor, good))

    def halves(self, among: np.ndarray, size: int | None) -> np.ndarray:
        """Random halves of the labelled tumours in a mask."""
        named = self.by_name[among[self.by_name]]
        rows = named[self.labelled[named]]
        # With the seed alone, all folds that leave out a poor tumour would share their splits, and
        # the luck of those splits would pass for a difference between the classes.
        names = zlib.crc32("\n".join(self._names[named]).encode())
        random = np.random.default_rng([self.seed, names])
        drawn = draw_halves(self.poor[rows], self.patients[rows], self.n_splits, random)
        halves = np.zeros((2 * self.n_splits, len(self.poor)), dtype=bool)
        halves[:, rows] = thinned(drawn, self.poor[rows], size, random) if size else drawn
        return halves

    def left_out(self, among: np.ndarray) -> pd.DataFrame:
        """The ratios of each tumour in a mask, from the other patients in it."""
        old, new = self.overlaps(among)
        ratios = (new / old).mean(axis=1)
        return pd.DataFrame(ratios, self.samples[among], pd.Index(self.top, name="top"))

    def overlaps(self, among: np.ndarray) -> np.ndarray:
        """The old and new overlaps behind ``left_out``, each as tumours x splits x cuts."""
        parts = np.array_split(np.flatnonzero(among), min(cores(), among.sum()))
        return np.concatenate(map_tasks(partial(self._left_out, among), parts), axis=1)

    def _left_out(self, among: np.ndarray, rows: np.ndarray) -> np.ndarray:
        # A tumour sways smaller halves more, so their size must not depend on its label.
        size = self.size(among, spare=1)
        found = np.empty((2, len(rows), self.n_splits, len(self.top)))
        for place, row in enumerate(rows):
            others = among & self.labelled & (self.patients != self.patients[row])
            others[row] = not self.labelled[row]  # its name gives it splits of its own
            moments = self.tumours.moments(self.halves(others, size), self.poor)
            newcomer = self.tumours.centred[[row]]
            nobody_then_it = np.r_[newcomer * np.nan, newcomer]
            found[:, place] = _overlaps(self.ranker, self.top, moments, nobody_then_it)
        return found


def overlap_ratios(
    ranker: TopModules, top: Sequence[int], moments: Moments, newcomers: np.ndarray
) -> np.ndarray:
    """New over old overlap, averaged over the splits, as newcomers x cuts."""
    old = _overlaps(ranker, top, moments, None)
    batches = [newcomers[start : start + BATCH] for start in range(0, len(newcomers), BATCH)]
    new = np.concatenate(map_threads(partial(_overlaps, ranker, top, moments), batches))
    return (new / old).mean(axis=1)


def half_tiers(
    ranker: TopModules, top: Sequence[int], moments: Moments, newcomers: np.ndarray | None
) -> np.ndarray:
    """The genes' tiers in each half, once each newcomer in turn has joined it."""
    return ranker.tiers(moments.squared_t(newcomers).reshape(-1, len(ranker.genes)), top)


def jaccard(shared: np.ndarray, union: np.ndarray) -> np.ndarray:
    """No overlap counts as one shared gene, so that a ratio of overlaps always exists."""
    return np.maximum(shared, 1) / union


def _overlaps(
    ranker: TopModules, top: Sequence[int], moments: Moments, newcomers: np.ndarray | None
) -> np.ndarray:
    """Jaccard indices, as newcomers x splits x cuts."""
    tiers = half_tiers(ranker, top, moments, newcomers)
    overlaps = jaccard(*shared_and_union(tiers[0::2], tiers[1::2], len(top)))
    return overlaps.reshape(-1, len(moments.squares) // 2, len(top))
