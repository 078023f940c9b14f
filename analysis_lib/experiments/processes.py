"""Which gene sets go with outcome: each one's hazard ratio, pooled over a disease's cohorts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtr
from scipy.stats import false_discovery_control

from .._runtime.arguments import check_count, check_rate
from .._runtime.cache import cached
from ..cohort import Cohort
from ..errors import NotApplicable
from ..evaluate.clinical import clinical_variables
from ..evaluate.controls import outcome_z
from ..evaluate.cox import cox_coefficients
from ..evaluate.intervals import Z
from ..evaluate.pooling import between_cohorts
from ..evaluate.splits import Patients, permuted
from ..gene_sets import GeneSets
from ..genes import symbols
from ..predict.module_scores import ModuleScores, Scaled
from ..predict.reference import ENOUGH_GENES
from ..study.study import Study

ALONE, PROLIFERATION, CLINICAL = "alone", "given proliferation", "given clinical variables"
SHUFFLED = "alone, shuffled"
FEWEST_EVENTS = 10  # in a cohort; with fewer, Cox's standard errors cannot be trusted
ALIKE = 0.7  # the correlation at which two sets' scores share half their variance
TOP_SHARE = 0.05  # of random sets, in which a set must be to beat them
SHUFFLES, LEADING_GENES, ALWAYS_GROUPED = 3, 5, 200

ByCohort = Mapping[str, pd.DataFrame]


def by_disease(
    study: Study, names: Sequence[str] = ()
) -> tuple[dict[str, list[Cohort]], list[str]]:
    """The named cohorts (default: all) with each patient once, and those with too few events."""
    chosen = [study.cohort(name) for name in dict.fromkeys(names or study.cohorts)]
    known = [c.with_outcome() for c in chosen if (c.clinical["event"] == 1).any()]
    groups: dict[str, list[Cohort]] = {}
    for disease in dict.fromkeys(cohort.disease for cohort in known):
        patients = Patients([cohort for cohort in known if cohort.disease == disease])
        for cohort in patients.select(patients.split(patients.of(), patients.of()[:0]).train):
            if cohort.clinical["event"].sum() >= FEWEST_EVENTS:
                groups.setdefault(disease, []).append(cohort)
    if not groups:
        raise NotApplicable(f"Hazard ratios need a cohort with {FEWEST_EVENTS} events or more.")
    used = {cohort.name for cohorts in groups.values() for cohort in cohorts}
    return groups, [cohort.name for cohort in chosen if cohort.name not in used]


def levelled(cohort: Cohort) -> Cohort:
    """The cohort as z-scores, less the shift that a sample has on all genes alike.

    That shift would be in every set's score. On a small panel it may be the biology, and stays.
    """
    z = Scaled(cohort, cohort).genes("z")
    shift = z.mean(axis=1) if z.shape[1] >= ENOUGH_GENES else 0
    return replace(cohort, expression=z.sub(shift, axis=0))


def pooled(coefficients: np.ndarray, errors: np.ndarray, events: np.ndarray) -> pd.DataFrame:
    """A row for each column of cohorts by scores: the hazard ratio by random effects, and its p."""
    weights, spread, i_squared = between_cohorts(coefficients, errors**2)
    known, mean = np.isfinite(coefficients), np.nansum(weights * coefficients, axis=0)
    precision = np.nansum(1 / (errors**2 + spread), axis=0)
    error = np.where(precision > 0, precision, np.nan) ** -0.5
    columns = {
        "cohorts": known.sum(axis=0),
        "events": events @ known,
        "hazard ratio": np.exp(mean),
        "low": np.exp(mean - Z * error),
        "high": np.exp(mean + Z * error),
        "i_squared": i_squared,
        "z": mean / error,
        "p": 2 * ndtr(-abs(mean / error)),
    }
    return pd.DataFrame(columns)


def groups_of(scores: pd.DataFrame) -> pd.Series:
    """Each column's leader: the first column that is ``ALIKE`` it and follows no other."""
    unit = np.ascontiguousarray(scores.to_numpy(np.float32).T)
    unit -= unit.mean(axis=1, keepdims=True)
    unit /= np.linalg.norm(unit, axis=1, keepdims=True)
    leader = np.full(len(unit), -1)
    for first in range(len(unit)):
        if leader[first] < 0:
            later = leader[first:]
            later[(later < 0) & (unit[first:] @ unit[first] >= ALIKE)] = first
    return pd.Series(scores.columns[leader], scores.columns, name="group")


@dataclass(frozen=True, eq=False)
class Survey:
    """``table`` has a row for each model and set, the strongest first.

    ``shuffled`` has the sets alone, for each shuffle of the outcomes. ``random`` has the absolute z
    that a set must pass to beat random ones, by model (and for the first shuffle) and size.
    """

    table: pd.DataFrame
    shuffled: pd.DataFrame
    random: pd.Series

    def leaders(self, model: str) -> pd.DataFrame:
        """The strongest set of each group, with the number of ``sets`` that it stands for."""
        rows = self.table.loc[model]
        return rows[rows["group"] == rows.index].assign(sets=rows["group"].value_counts())

    def counts(self) -> pd.DataFrame:
        """How many sets each model finds, beside the mean for shuffled outcomes."""
        shuffles = [_counted(rows) for _, rows in self.shuffled.groupby("shuffle")]
        found = {model: _counted(rows) for model, rows in self.table.groupby("model", sort=False)}
        for model, row in found.items():
            row["significant groups"] = self.leaders(model)["significant"].sum()
        table = pd.DataFrame(found | {SHUFFLED: pd.DataFrame(shuffles).mean()})
        return table.T[found[ALONE].index].rename_axis("model")


def _counted(rows: pd.DataFrame) -> pd.Series:
    passing = rows[["significant", "above random", "beats random"]].sum()
    return pd.Series({"events": rows["events"].max(), "tested": len(rows), **passing})


@cached
def survey(
    cohorts: list[Cohort],
    sets: GeneSets,
    proliferation: Iterable[int] = (),
    fdr: float = 0.05,
    random_sets: int = 200,
    seed: int = 0,
) -> Survey:
    """Test every set alone, and with proliferation or the clinical variables held fixed."""
    check_rate("fdr", fdr)
    check_count("random_sets", random_sets, 19)
    check_count("seed", seed, 0)
    cohorts = [levelled(cohort) for cohort in cohorts]
    rng, scaled = np.random.default_rng(seed), [Scaled(cohort, cohort) for cohort in cohorts]
    screen = _Screen(scaled, sets, fdr, random_sets, rng)
    growth = _scores(scaled, GeneSets({"proliferation": proliferation}))
    clinical = {cohort.name: clinical_variables(cohort) for cohort in cohorts}
    models = {
        ALONE: {cohort.name: cohort.clinical[[]] for cohort in cohorts},
        PROLIFERATION: {name: held for name, held in growth.items() if held.size},
        CLINICAL: {name: held for name, held in clinical.items() if held.size},
    }
    tables, limits = {}, {}
    for model, held in ((model, held) for model, held in models.items() if held):
        table, limits[model] = screen.test(cohorts, held)
        if len(table):
            tables[model] = screen.described(table, held)
    if ALONE not in tables:
        raise NotApplicable("No gene set has three measured genes and a finite hazard ratio.")
    shuffles = ([permuted(cohort, rng) for cohort in cohorts] for _ in range(SHUFFLES))
    shuffled, their_limits = zip(*(screen.test(s, models[ALONE]) for s in shuffles), strict=True)
    limits[SHUFFLED] = their_limits[0]
    return Survey(
        pd.concat(tables, names=["model"]),
        pd.concat(dict(enumerate(shuffled)), names=["shuffle"]),
        pd.concat(limits, names=["model"]),
    )


class _Screen:
    """The scores of the sets and of random ones, which all models and shuffles share."""

    def __init__(
        self, scaled: list[Scaled], sets: GeneSets, fdr: float, draws: int, rng: np.random.Generator
    ) -> None:
        self.scaled, self.sets, self.fdr = scaled, sets, fdr
        platforms = pd.concat(part.genes("z").columns.to_series() for part in scaled).value_counts()
        usual = np.sort(platforms.index[platforms >= min(len(scaled) / 2, platforms.max())])
        self.sizes = pd.Series(sets.membership(usual).sum(axis=1), list(sets))
        powers = np.log2(self.sizes.clip(1))
        doubling = 2 ** np.arange(int(powers.min()), int(np.ceil(powers.max())) + 1)
        self.drawn_sizes = np.repeat(np.unique(doubling.clip(max=len(usual))), draws)
        drawn = {
            str(n): rng.choice(usual, k, False).tolist() for n, k in enumerate(self.drawn_sizes)
        }
        self.scores, self.random = _scores(scaled, sets), _scores(scaled, GeneSets(drawn))

    def test(self, cohorts: list[Cohort], held: ByCohort) -> tuple[pd.DataFrame, pd.Series]:
        """The sets' table, and by size the limit that random sets set."""
        used = [cohort for cohort in cohorts if cohort.name in held]

        def fitted(scores: ByCohort, names: Iterable[str]) -> pd.DataFrame:
            index = pd.Index(names, name="gene set")
            tables = (scores[c.name].reindex(columns=index) for c in used)
            pairs = zip(tables, used, strict=True)
            fits = [cox_coefficients(table, c.clinical, held[c.name]) for table, c in pairs]
            events = np.array([cohort.clinical["event"].sum() for cohort in used], int)
            coefficients, errors = np.swapaxes(fits, 0, 1)
            return pooled(coefficients, errors, events).set_axis(index)

        table = fitted(self.scores, self.sets).dropna(subset="p")
        table = table.sort_values("z", key=abs, ascending=False, kind="stable")
        chance = fitted(self.random, map(str, range(len(self.drawn_sizes))))["z"].abs()
        # With this method a set that is itself random passes one time in twenty, at any `draws`.
        limit = chance.groupby(self.drawn_sizes).agg(
            lambda z: np.quantile(z.fillna(0), 1 - TOP_SHARE, method="weibull")
        )
        table.insert(0, "genes", self.sizes.reindex(table.index))
        table["FDR"] = false_discovery_control(table["p"])
        table["significant"] = table["FDR"] <= self.fdr
        needed = np.interp(np.log(table["genes"].clip(1)), np.log(limit.index), limit)
        table["above random"] = table["z"].abs() > needed
        table["beats random"] = table["significant"] & table["above random"]
        return table, limit.rename_axis("genes")

    def described(self, table: pd.DataFrame, held: ByCohort) -> pd.DataFrame:
        """With each set's leading genes, and the group of each of the strongest."""
        strongest = table.index[: max(table["significant"].sum(), ALWAYS_GROUPED)]
        scores = pd.concat(
            self.scores[name].reindex(columns=strongest, fill_value=0) for name in held
        )
        trend = _gene_trends([part for part in self.scaled if part.cohort.name in held], held)
        members = self.sets.select(table.index).membership(trend.index)
        names, z = np.array(symbols(trend.index)), trend.to_numpy()
        leading = []
        for genes, side in zip(
            np.split(members.indices, members.indptr[1:-1]), table["z"], strict=True
        ):
            best = genes[np.argsort(-side * z[genes])[:LEADING_GENES]]
            leading.append(", ".join(names[best[side * z[best] > 0]]))
        return table.assign(**{"leading genes": leading, "group": groups_of(scores)})


def _scores(scaled: list[Scaled], sets: GeneSets) -> dict[str, pd.DataFrame]:
    """Each cohort's standardised mean scores of the sets that it measures, with 0 for a gap."""
    scorer, found = ModuleScores(sets), {}
    scorer.learn(scaled, pd.DataFrame)
    for part in scaled:
        try:
            found[part.cohort.name] = scorer.of_cohort(part).fillna(0)
        except NotApplicable:
            found[part.cohort.name] = part.cohort.clinical[[]]
    return found


def _gene_trends(scaled: list[Scaled], held: ByCohort) -> pd.Series:
    """Each gene's log-rank trend, less what the covariates explain, by Stouffer's method."""
    trends, weights = [], []
    for part in scaled:
        z, clinical = part.genes("z").fillna(0), part.cohort.clinical
        fixed = held[part.cohort.name].to_numpy(np.float32)
        left = z.to_numpy() - fixed @ (np.linalg.pinv(fixed) @ z.to_numpy())
        trends.append(
            pd.Series(outcome_z(left, clinical.assign(batch=part.cohort.batches)), z.columns)
        )
        weights.append(np.sqrt(clinical["event"].sum()))
    table = pd.concat(trends, axis=1)
    return table.fillna(0) @ weights / np.sqrt(table.notna() @ np.square(weights))
