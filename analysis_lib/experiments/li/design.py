"""The cohorts of notebooks 07 and 08, ready to be ranked under each design."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from ...cohort import Cohort
from ...evaluate.cohort_table import cohort_table
from ...evaluate.splits import Patients
from ...gene_sets import GeneSets
from ...modules.psage import MIN_PER_CLASS
from ...study.study import Study
from .discovery import modules_of, rankable, rarer_outcome
from .effects import Effect
from .patients import demonstration_cohorts, labelled_cohort, signal_in
from .settings import Settings

JUDGED, NO_SIGNAL, TOO_FEW, DEMONSTRATION = "judged", "no signal", "too few", "demonstration"


@dataclass(frozen=True, eq=False)
class Design:
    """The labelled ``cohorts`` that can be ranked, and their ``modules``, found in the ``whole``.

    ``table`` has every cohort's patients, positive control and ``role``: "judged", "no signal",
    "too few" or "demonstration". The name of a demonstration ends in "(demo)".
    """

    settings: Settings
    cohorts: dict[str, Cohort]
    patients: Patients
    whole: dict[str, Cohort]
    modules: dict[str, GeneSets]
    table: pd.DataFrame

    @property
    def judged(self) -> list[str]:
        """The cohorts that enter the verdicts."""
        return self.table.index[self.table["role"] == JUDGED].tolist()

    def effect(self, gains: Mapping[str, pd.Series], lacking: str = "") -> Effect:
        """The cohorts' gains. ``lacking`` says why a judged cohort has none."""
        judged = [name for name in self.judged if name in gains]
        own = self.table.index[self.table["role"] != DEMONSTRATION]
        why = (
            lacking if self.judged else f"No cohort passes the positive control: {', '.join(own)}."
        )
        return Effect(gains, judged, int(self.table.loc[judged, "poor"].sum()), why)


def designs(
    study: Study, chosen: Sequence[Cohort], settings: Settings, at_least: int = MIN_PER_CLASS
) -> dict[str, Design]:
    """The settings' design, then the fair one. A cohort needs ``at_least`` of each outcome."""
    own = [labelled_cohort(cohort, settings) for cohort in chosen]
    extra = [
        replace(cohort, name=f"{cohort.name} (demo)")
        for cohort in demonstration_cohorts(study, rankable(own, at_least), settings)
    ]
    both = {each.design: each for each in (settings, settings.fair)}
    return {name: _design(study, chosen, extra, each, at_least) for name, each in both.items()}


def _design(
    study: Study, own: Sequence[Cohort], extra: Sequence[Cohort], settings: Settings, at_least: int
) -> Design:
    whole = {cohort.name: cohort for cohort in (*own, *extra)}
    modules = {name: modules_of(study, cohort, settings) for name, cohort in whole.items()}
    labelled = [labelled_cohort(cohort, settings) for cohort in whole.values()]
    control, patients = signal_in(study, labelled), Patients(labelled)
    cohorts = {c.name: c for c in patients.select(patients.of()) if rarer_outcome(c) >= at_least}
    table = cohort_table(labelled)[["patients", "poor", "good"]].assign(
        modules=[len(found) for found in modules.values()],
        **{"positive control p": control["p"]},
        role=control["passes"].map({True: JUDGED, False: NO_SIGNAL}),
        labels=[cohort.description for cohort in labelled],
    )
    table.loc[[cohort.name for cohort in extra], "role"] = DEMONSTRATION
    table.loc[table.index.difference(list(cohorts)), "role"] = TOO_FEW
    return Design(settings, cohorts, patients, whole, modules, table)
