"""A linear risk score on modules and their genes, and each process's share of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...gene_sets import GeneSets
from ..reference import MAX_GAPS, Reference, row_chunks
from .processes import OTHER, Process, find_processes

MIN_MEASURED = 3
LEAST_COVERAGE = 0.1


def damping_of(references: Sequence[Reference], genes: pd.Index) -> pd.Series:
    """Each gene's mean percentile of spread in the cohorts, as a flat gene is mostly noise.

    A cohort of z-scores cannot tell, and a gene on which no cohort can is taken as typical.
    """
    telling = [reference.plain_spread for reference in references if not reference.is_z_scored]
    votes = pd.DataFrame({n: s.rank(pct=True) for n, s in enumerate(telling)}, genes, dtype=float)
    return votes.mean(axis=1).fillna(0.5).round(3).clip(lower=0.001)


class Features:
    """Damped z-scores and module scores, as one reference cohort defines them.

    A module's score is the sum over its genes, standardised in the reference. It is 0 if the
    platform measures fewer than three of its genes (or not all of a smaller module).
    """

    def __init__(
        self, cohort: pd.DataFrame, reference: Reference, modules: GeneSets, damping: pd.Series
    ) -> None:
        self.reference = reference
        self.genes = damping.index.intersection(reference.genes, sort=False)
        membership = modules.membership(self.genes).astype(np.float32)
        self.cohort_z = list(_damped(cohort, reference, damping[self.genes]))
        sums = np.vstack([(membership @ z.T).T for z in self.cohort_z])
        spread = sums.std(axis=0, dtype=float)
        enough = membership.sum(axis=1) >= np.minimum(modules.sizes(), MIN_MEASURED).to_numpy()
        self.module_scale = np.divide(
            1, spread, out=np.zeros_like(spread), where=enough & (spread > 1e-4)
        )
        sums -= sums.mean(axis=0, dtype=float)
        sums *= self.module_scale
        self.cohort_modules = sums


def _damped(table: pd.DataFrame, reference: Reference, damping: pd.Series) -> Iterator[np.ndarray]:
    columns, factors = reference.genes.get_indexer(damping.index), damping.to_numpy(np.float32)
    for chunk in row_chunks(table):
        yield reference.z_scores(chunk).to_numpy().take(columns, axis=1) * factors


@dataclass(frozen=True, eq=False)
class Scale:
    """All that a score takes from a reference cohort, in which it has mean 0 and spread 1.

    ``modules`` has one over the spread of each module's sum. For each of the score's genes that the
    ``reference`` has, ``centre`` is its mean z-score, and ``shares`` its part of the variance.
    """

    reference: Reference
    modules: np.ndarray
    centre: np.ndarray
    shares: np.ndarray
    spread: float

    def parameters(self) -> dict[str, Any]:
        """The scale as plain data."""
        parts = {n: v for n, v in vars(self.reference).items() if n in ("genes", "mean", "spread")}
        parts |= {"modules": self.modules, "centre": self.centre, "shares": self.shares}
        if self.reference.unit is not None:
            parts |= {"unit": self.reference.unit, "brightest": self.reference.brightest}
        return {n: np.asarray(v).tolist() for n, v in parts.items()} | {"risk_spread": self.spread}

    @classmethod
    def restore(cls, saved: dict[str, Any]) -> "Scale":
        """The inverse of ``parameters``."""
        mean, spread = np.array([saved["mean"], saved["spread"]], np.float32)
        unit = np.array(saved["unit"], np.float32) if "unit" in saved else None
        brightest = saved.get("brightest", np.inf)
        reference = Reference(pd.Index(saved["genes"]), mean, spread, unit, brightest)
        modules, centre, shares = (
            np.array(saved[n], float) for n in ("modules", "centre", "shares")
        )
        return cls(reference, modules, centre, shares, saved["risk_spread"])


@dataclass(frozen=True, eq=False)
class RiskScore:
    """Weights on module scores and on gene z-scores, and the ``damping`` of each z-score.

    A score of format 1 has no damping, and takes it from the spreads of the reference.
    """

    modules: GeneSets
    module_weights: pd.Series
    gene_weights: pd.Series
    damping: pd.Series | None

    @property
    def genes(self) -> pd.Index:
        """The genes that the score reads."""
        return self.gene_weights.index

    @cached_property
    def weights(self) -> pd.Series:
        """The weight on each gene's z-score, were a module's spread the root of its size."""
        weights = self._weights(self.genes, self.modules.sizes().clip(lower=1).to_numpy() ** -0.5)
        return pd.Series(weights, self.genes) * (1 if self.damping is None else self.damping)

    @cached_property
    def processes(self) -> list[Process]:
        """The few processes by which every patient's risk is explained."""
        return find_processes(self.weights, self.modules)

    def plus(self, other: "RiskScore", times: float) -> "RiskScore":
        """This score and so many ``times`` another, which damps its genes in the same way."""
        assert self.damping is not None and other.damping is not None
        used = other.module_weights[other.module_weights != 0]
        added = {f"{name} ({len(self.modules) + n})": name for n, name in enumerate(used.index)}
        modules = GeneSets({**self.modules, **{new: other.modules[n] for new, n in added.items()}})
        return RiskScore(
            modules,
            pd.Series(np.r_[self.module_weights, times * used], list(modules)),
            (genes := self.gene_weights.add(times * other.gene_weights, fill_value=0)),
            self.damping.combine_first(other.damping)[genes.index],
        )

    def scale(self, cohort: pd.DataFrame) -> Scale:
        """The score's scale in a reference cohort."""
        reference = Reference.of(cohort, unit_free=self.damping is not None)
        features = Features(cohort, reference, self.modules, self._damping(reference))
        z, weights = features.cohort_z, self._weights(features.genes, features.module_scale)
        centre = np.sum([part.sum(axis=0, dtype=float) for part in z], axis=0) / len(cohort)
        measured = np.sum([(part != 0).sum(axis=0) for part in z], axis=0).clip(1)
        shares = weights * np.sum([(part @ weights) @ part for part in z], axis=0) / measured
        shares /= shares.sum() or 1
        if self.damping is None and any(_has_gaps(part).any() for part in z):
            shares[:] = 0  # format 1 makes up for no gaps that its reference has too
        totals = np.concatenate([(part * weights).sum(1) / _coverage(part, shares) for part in z])
        return Scale(reference, features.module_scale, centre, shares, float(totals.std()) or 1.0)

    def risk(self, expression: pd.DataFrame, scale: Scale) -> pd.Series:
        """Each sample's risk."""
        # Summed row by row: a matrix product could round differently in another batch.
        parts = [terms.sum(axis=1) for terms in self._terms(expression, scale)]
        return pd.Series(np.concatenate(parts), expression.index, name="score")

    def measured_processes(self, scale: Scale) -> list[Process]:
        """Each process, cut to the genes that are measured and pull its way, if three are left."""
        genes = self._damping(scale.reference).index
        sign = pd.Series(np.sign(self._weights(genes, scale.modules)), genes)
        kept = ((p, sign.reindex(p.genes) == p.direction) for p in self.processes)
        return [
            replace(p, genes=p.genes[agree]) for p, agree in kept if agree.sum() >= MIN_MEASURED
        ]

    def contributions(self, expression: pd.DataFrame, scale: Scale) -> pd.DataFrame:
        """Samples by processes, and then all other genes. Each row adds up to the sample's risk."""
        genes = self._damping(scale.reference).index
        columns = {p.name: genes.get_indexer(p.genes) for p in self.measured_processes(scale)}
        columns[OTHER] = np.setdiff1d(
            np.arange(len(genes)), np.concatenate([[], *columns.values()])
        )
        parts = [
            np.column_stack([terms.take(members, 1).sum(axis=1) for members in columns.values()])
            for terms in self._terms(expression, scale)
        ]
        return pd.DataFrame(np.vstack(parts), expression.index, list(columns))

    def _terms(self, expression: pd.DataFrame, scale: Scale) -> Iterator[np.ndarray]:
        """Samples by genes, some samples at a time: what each gene adds to the risk."""
        damping = self._damping(scale.reference)
        weights = self._weights(damping.index, scale.modules) / scale.spread
        for z in _damped(expression, scale.reference, damping):
            yield (z - scale.centre) * weights / _coverage(z, scale.shares)[:, None]

    def _damping(self, reference: Reference) -> pd.Series:
        """Of the score's genes that the reference has."""
        genes = self.genes.intersection(reference.genes, sort=False)
        if self.damping is None:
            return pd.Series(reference.spread, reference.genes).rank(pct=True)[genes]
        return self.damping[genes]

    def _weights(self, genes: pd.Index, module_scale: np.ndarray) -> np.ndarray:
        """Each gene's own weight, and what it has through its modules."""
        weights, through = self.gene_weights[genes].to_numpy(), self.module_weights * module_scale
        if not through.any():
            return weights
        return weights + through.to_numpy() @ self.modules.membership(genes)


def _has_gaps(z: np.ndarray) -> np.ndarray:
    return (z == 0).sum(axis=1) > MAX_GAPS * z.shape[1]


def _coverage(z: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """How much of the score a sample's measured genes carry; 1 unless it has many gaps."""
    lost = np.where(z == 0, shares, 0).sum(axis=1) * _has_gaps(z)
    return np.clip(1 - lost, LEAST_COVERAGE, 1)
