"""Whether patients are on the scale of their reference, without which their scores are wrong."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ..errors import InputError
from .reference import CLIP, Reference, row_chunks

MAX_OUTSIDE = 0.2
FEWEST_TO_COMPARE = 10  # samples, for each gene's mean and spread among them to say anything
FEWEST_TO_SCATTER = 5  # samples, for their scatter about their own means to say anything
USUAL_DISTANCE = 0.92  # the root mean square of a sample's z-scores: under 1, as they are clipped
EVEN = 0.17  # genes whose log spreads differ by less than this were given one spread
RATIOS = 2  # ratios and z-scores have less contrast than this, and intensities have more
LOG_NOISE = 1.1  # the standard deviation of log |x|, for a normal x
MOST_COMPARED = 500  # samples


def check_platform(
    expression: pd.DataFrame, reference: Reference, widths: pd.Series | None = None
) -> None:
    """Refuse samples that are on another scale than the reference, or in other units."""
    if how := mismatch(expression, reference, widths):
        raise InputError(
            f"The samples do not resemble the reference: {how}. Give a reference from the same "
            "platform, normalised in the same way and on the same scale."
        )


def check_centring(expression: pd.DataFrame, cohort: pd.DataFrame) -> None:
    """Refuse samples centred on themselves, unless they or the ``cohort`` hold the other."""
    some = expression.iloc[:, :: expression.shape[1] // 1000 + 1]
    some = some.loc[:, some.std() > 0]
    error = some.std() / np.sqrt(some.count())
    # By chance, a tenth of the genes lie over 1.6 standard errors from 0.
    is_centred = any((c.abs() / error).quantile(0.9) < 0.08 for c in (some.mean(), some.median()))
    pairs = ((some, cohort), (cohort, some))
    if is_centred and all(_is_in(a.iloc[:: len(a) // 50 + 1], b).mean() < 0.5 for a, b in pairs):
        raise InputError(
            "The samples do not resemble the reference: each gene was centred or z-scored among "
            "these samples alone, which erased how they differ from it. Give both tables as they "
            "were before that, or standardise them together."
        )


def mismatch(
    expression: pd.DataFrame, reference: Reference, widths: pd.Series | None = None
) -> str:
    """How the samples, as a rule, differ from the reference as other units would; or nothing.

    One sample may be odd by nature, so the limits narrow as the samples grow in number.
    ``widths`` is each gene's percentile of spread in other cohorts, if that is known.
    """
    some = expression.iloc[:: len(expression) // MOST_COMPARED + 1]
    if (outside := share_outside(some, reference).median()) > MAX_OUTSIDE:
        return f"{outside:.0%} of a typical sample's genes lie far outside it"
    differences, missing = reference.differences(some)
    batch = _Batch(
        reference,
        np.ma.array(differences, mask=missing),
        np.ma.array(reference.z_scores(some).to_numpy(), mask=missing),
    )
    return (
        batch.range()
        or batch.spreads(widths)
        or batch.distance()
        or batch.stretch()
        or batch.offset()
    )


def doubts(expression: pd.DataFrame, reference: Reference, cohort: pd.DataFrame) -> pd.Series:
    """For each sample that was not refused, why its score may be wrong all the same; or nothing."""
    said = pd.Series("", expression.index)
    said[share_outside(expression, reference) > MAX_OUTSIDE] = (
        f"Do not rely on this score: over {MAX_OUTSIDE:.0%} of the sample's genes lie far outside "
        "the reference, as in a failed or mislabelled sample. "
    )
    if len(expression) < FEWEST_TO_COMPARE and _contrast(reference) <= RATIOS:
        said[~_is_in(expression, cohort)] += (
            "The reference holds z-scores or ratios. The score holds only if the patients were "
            "scaled in just the same way, and they are too few to show that for certain."
        )
    return said.str.strip()


def share_outside(expression: pd.DataFrame, reference: Reference) -> pd.Series:
    """For each sample, the share of its genes that lie far outside the reference."""
    distances = (reference.z_scores(chunk).abs() for chunk in row_chunks(expression))
    return pd.concat((z >= CLIP).sum(axis=1) / (z > 0).sum(axis=1).clip(lower=1) for z in distances)


def unevenness(reference: Reference) -> float:
    """The standard deviation of the genes' log spreads, beyond what so few samples give by chance.

    It is about 0 for any part of a z-scored cohort, and else 0.2 to 0.6.
    """
    low, high = np.log(reference.plain_spread).quantile([0.25, 0.75])
    # Twice the variance that normal values would give, as expression has long tails.
    chance = np.median(1 / (reference.count - 1))
    return float(np.sqrt(max(((high - low) / 1.35) ** 2 - chance, 0)))


@dataclass(frozen=True, eq=False)
class _Batch:
    """Samples' ``differences`` from the reference's means, and their ``z``, masked at gaps."""

    reference: Reference
    differences: np.ma.MaskedArray
    z: np.ma.MaskedArray

    @property
    def luck(self) -> float:
        return 1 / np.sqrt(len(self.z))

    @cached_property
    def deviations(self) -> np.ma.MaskedArray:
        return self.differences - self.differences.mean(axis=1, keepdims=True)

    @property
    def reference_error(self) -> float:
        """The variance of a typical gene's mean in the reference, in z-scores."""
        return float(np.median(1 / self.reference.count))

    @property
    def means(self) -> np.ndarray:
        return self.reference.mean - self.reference.mean.mean()

    @cached_property
    def slopes(self) -> np.ndarray:
        """Of each sample's deviations on the reference's means."""
        return self._per_squared_means(self.deviations.filled(0) @ self.means)

    @cached_property
    def span(self) -> float:
        """The gap between bright and dim genes, over that in the reference."""
        # The reference's means have errors of their own, which no other sample repeats.
        errors = ~self.z.mask @ (self.reference.plain_spread.to_numpy() ** 2 / self.reference.count)
        return 1 + float(np.median(self.slopes + self._per_squared_means(errors)))

    def range(self) -> str:
        """Another base of logarithms changes the span. Among ratios, so does a subtype."""
        contrast = _contrast(self.reference)
        if contrast < 1:
            level = np.ma.median(self.differences.mean(axis=1))
            is_far = abs(level) > 3 * self.reference.plain_spread.median()
            return f"their values are {level:+.1f} from its centre" if is_far else ""
        nature = (0.1 + 0.3 * self.luck) / contrast * (1 if contrast > RATIOS else 2.5)
        if abs(self.span - 1) > 0.1 + nature:
            return f"their genes span {self.span:.1f} times the range that they do in it"
        return ""

    def spreads(self, widths: pd.Series | None) -> str:
        """Even one sample deviates most in the genes of widest spread, unless it is z-scores."""
        spread = self.reference.plain_spread
        sizes = np.ma.log(abs(self.deviations) + 0.02 * spread.median()).mean(axis=0)
        sizes = pd.Series(sizes.filled(np.nan), spread.index).dropna()
        noise = LOG_NOISE / np.sqrt(self.z.count())
        if (uneven := unevenness(self.reference)) > EVEN:
            slope = sizes.cov(np.log(spread)) / uneven**2
            # Both the slope and the span are about 1, or 0 for z-scores. The span is less sure.
            is_flat = slope + self.span / 2 < 0.8 and slope < 1 - 4 * noise / uneven
            return "they are z-scores, and it is not" if is_flat else ""
        if not 0.75 < spread.median() < 1.25:
            return ""
        is_uneven = False
        if widths is not None and (known := widths.reindex(sizes.index)).std() > 0:
            limit = max(0.35 + 0.45 * self.luck, 4 * noise / known.std())
            is_uneven = sizes.cov(known) / known.var() > limit
        often = self.z[:, self.z.count(axis=0) >= max(FEWEST_TO_COMPARE, len(self.z) / 2)]
        if often.size and self.reference.is_z_scored:
            own = np.ma.log(often.std(axis=0, ddof=1))
            is_uneven |= own.std() > 0.12 + 0.85 * self.luck and abs(np.ma.median(own)) > 0.18
        return "it holds z-scores, and they do not" if is_uneven else ""

    def distance(self) -> str:
        """The limits let the highest risks of a real cohort pass."""
        if (distance := self._size(self.z)) > 1.4 + 0.4 * self.luck + 2 * self.reference_error:
            return f"they lie {distance:.1f} times as far from its means as its own do"
        # Values that shrank lie off the means as well, which would hide that they shrank.
        spread = self.reference.plain_spread.to_numpy()
        rest = (self.deviations - np.outer(self.slopes, self.means)) / spread
        if (varied := min(distance, self._size(rest))) < np.exp(-0.2 - 0.35 * self.luck):
            return f"they vary {varied:.1f} times as much as its own do"
        return ""

    def stretch(self) -> str:
        """Unlike a subtype, another base changes the span and the samples' scatter alike."""
        holds_ratios = _contrast(self.reference) <= RATIOS and unevenness(self.reference) > EVEN
        if len(self.z) < FEWEST_TO_SCATTER or not holds_ratios:
            return ""
        count = np.ma.masked_less(self.z.count(axis=0), 2)
        scatter = self._size((self.z - self.z.mean(axis=0)) * np.ma.sqrt(count / (count - 1)))
        # In a mix of two batches the typical sample is off centre, but the mean one is not.
        span = self.span + max(self.slopes.mean() - np.median(self.slopes), 0)
        is_shrunk = 0.5 < scatter < 0.92 and span * scatter**2 < 0.56  # replicates scatter less
        if is_shrunk or (scatter > 1.17 + 0.15 * self.luck and self.span > 1):
            return f"they scatter {scatter:.1f} times as widely, as with another base of logarithms"
        return ""

    def offset(self) -> str:
        """The limit lets the most extreme quarter of a real cohort pass."""
        if len(self.z) < FEWEST_TO_COMPARE:
            return ""
        shared = self.z.mean(axis=0) ** 2 - self.z.var(axis=0, ddof=1) / self.z.count(axis=0)
        common = (shared - 1 / self.reference.count).mean() / (self.z**2).mean()
        if common > max(0.42, 1.6 * self.luck):
            return f"{common:.0%} of their distance from its means is common to them all"
        return ""

    def _per_squared_means(self, sums: np.ndarray) -> np.ndarray:
        return sums / (~self.z.mask @ self.means**2).clip(1e-30)

    def _size(self, z: np.ma.MaskedArray) -> float:
        """A typical sample's root mean square, over what a new sample of the cohort would have."""
        usual = USUAL_DISTANCE * (1 + 1.5 * self.reference_error)
        return max(float(np.ma.median(np.ma.sqrt((z**2).mean(axis=1)))) / usual, 1e-9)


def _contrast(reference: Reference) -> float:
    """How much more the genes differ from each other than a gene does between samples."""
    return float(reference.mean.std() / reference.plain_spread.median())


def _is_in(samples: pd.DataFrame, table: pd.DataFrame) -> np.ndarray:
    """Whether each sample is a row of ``table``, under any name and however rounded."""
    genes = samples.columns.intersection(table.columns)[:100]
    ours, theirs = (part[genes].fillna(0).to_numpy() for part in (samples, table))
    return np.array([(abs(theirs - row).max(axis=1, initial=0) < 0.01).any() for row in ours])
