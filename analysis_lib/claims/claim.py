"""A claim of a paper, and the one rule by which an effect and its interval judge it."""

from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..evaluate.intervals import NO_INTERVAL, Interval

SUPPORTED, CONTRADICTED = "supported", "contradicted"
INCONCLUSIVE, UNTESTABLE = "inconclusive", "cannot be tested"
VERDICTS = (SUPPORTED, CONTRADICTED, INCONCLUSIVE, UNTESTABLE)
# A claim is about the count of an input, about what needs no outcome, or about outcome.
INPUT, STRUCTURE, OUTCOME = "input", "structure", "outcome"
ALPHA = 0.05
CLOSE = 0.1  # of an interval's width


@dataclass(frozen=True)
class Finding:
    """A verdict on a claim, the effect that it rests on, and ``ours``, that effect in words."""

    claim: "Claim"
    verdict: str
    effect: Interval
    ours: str
    is_close: bool = False

    def row(self) -> dict[str, object]:
        """The finding as a row of the scorecard."""
        claim = self.claim
        return {
            "key": claim.key,
            "claim": claim.statement,
            "kind": claim.kind,
            "verdict": self.verdict,
            **self.effect._asdict(),
            "main": claim.main,
            "close_call": self.is_close,
            "notebook": claim.notebook,
            "reported": claim.reported,
            "ours": self.ours,
            "rule": claim.rule,
        }


@dataclass(frozen=True)
class Claim:
    """What a paper says and reports, and the ``effect`` that we measure for it.

    ``null`` is the effect if the claim is empty. ``margin`` lies on the paper's side of that: it
    is the size that the paper reports, or else the least that would matter. For an input it is the
    paper's count. A ``main`` claim is one that the abstract makes.
    """

    key: str
    notebook: str
    kind: str
    statement: str
    _: KW_ONLY
    reported: str
    effect: str
    margin: float
    null: float = 0.0
    spec: str = "+z.3f"
    main: bool = False

    @property
    def rule(self) -> str:
        """What is measured, and against what, in a sentence."""
        null, margin = format(self.null, self.spec), format(self.margin, self.spec)
        if self.kind == INPUT:
            return f"{self.effect}; within a fifth of {margin}."
        return f"{self.effect}; no effect is {null}, and the margin {margin}."

    def judge(
        self,
        effect: Interval,
        shuffled: ArrayLike | None = None,
        events: float = 0,
        detail: str = "",
    ) -> Finding:
        """The verdict from an effect, and from the same effect with outcomes ``shuffled``.

        ``events`` is how many the effect rests on. ``detail`` is shown after it, and decides
        nothing: the cohorts, the paper's own test, or a way in which two arms differ.
        """
        if not np.isfinite(effect.estimate) or np.isnan(effect).any():
            return self.untestable(f"Too few patients or cohorts give an interval. {detail}")
        side = np.sign(self.margin - self.null)
        near, far = sorted([side * effect.low, side * effect.high])
        is_on_side, is_smaller = near > side * self.null, far < side * self.margin
        beats_shuffled = self.kind != OUTCOME or _p(side, effect.estimate, shuffled) <= ALPHA
        if is_on_side and beats_shuffled:
            verdict, remark = SUPPORTED, "Smaller than the margin." if is_smaller else ""
        elif is_smaller:
            verdict, remark = CONTRADICTED, ""
        elif is_on_side:
            verdict, remark = INCONCLUSIVE, "Shuffled outcomes give as much."
        else:
            verdict, remark = INCONCLUSIVE, self._to_settle(effect, events)
        to_turn = [near - side * self.null] + [far - side * self.margin] * (verdict != SUPPORTED)
        is_close = bool(np.abs(to_turn).min() < CLOSE * (far - near))
        told = [f"{effect:{self.spec}}.", "A close call." * is_close, remark, detail]
        return Finding(self, verdict, effect, " ".join(filter(None, told)), is_close)

    def check(self, count: float, detail: str = "") -> Finding:
        """Whether a stand-in is about as large as the paper's input. If not, it says nothing."""
        verdict = SUPPORTED if abs(count / self.margin - 1) <= 0.2 else UNTESTABLE
        ours = f"{count:{self.spec}}. {detail}".strip()
        return Finding(self, verdict, Interval.around(count, 0), ours)

    def untestable(self, why: str) -> Finding:
        """The finding when the study lacks what the claim needs."""
        return Finding(self, UNTESTABLE, NO_INTERVAL, why.strip())

    def _to_settle(self, effect: Interval, events: float) -> str:
        """An interval narrower than the way from null to margin must exclude one of the two."""
        times = ((effect.high - effect.low) / (self.margin - self.null)) ** 2
        if not np.isfinite(times):
            return ""
        if not events:
            return f"About {float(f'{times:.2g}'):,g} times the data would settle it."
        needed = float(f"{events * times:.2g}")
        return f"About {needed:,.0f} events would settle it; there are {events:,.0f}."


def _p(side: float, estimate: float, shuffled: ArrayLike | None) -> float:
    """A shuffle whose effect could not be had counts against the claim."""
    others = np.asarray([] if shuffled is None else shuffled, float)
    if (1 + others.size) * ALPHA < 1:
        return 1.0
    return (1 + np.count_nonzero(~(side * others < side * estimate))) / (1 + others.size)


class Claims:
    """Some claims, each by its key less the paper's prefix."""

    def __init__(self, *claims: Claim) -> None:
        self._by_name = {claim.key.partition("_")[2]: claim for claim in claims}

    def __getitem__(self, name: str) -> Claim:
        return self._by_name[name]

    def __iter__(self) -> Iterator[Claim]:
        return iter(self._by_name.values())


def completed(claims: Iterable[Claim], found: Iterable[Finding], why: str) -> list[Finding]:
    """A finding for every claim, in order. One that was not reached is untestable, for ``why``."""
    by_key = {finding.claim.key: finding for finding in found}
    return [by_key.get(claim.key) or claim.untestable(why) for claim in claims]
