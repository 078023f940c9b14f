"""What a held-out score adds to the clinical variables of each cohort."""

import numpy as np
import pandas as pd

from .._runtime.cache import cached
from ..evaluate.clinical import clinical_variables, log_hazard_ratio
from ..evaluate.intervals import COLUMNS, Estimate
from ..evaluate.pooling import meta_table
from ..evaluate.result import Benchmark
from ..evaluate.splits import Patients
from .training import with_mean

ALONE, ADJUSTED = "hazard ratio", "adjusted hazard ratio"
PROLIFERATION = "hazard ratio adjusted for proliferation"
BOTH = "hazard ratio adjusted for proliferation and clinical variables"
SAME_SCORE = 0.99  # a correlation at which one cannot be held fixed while the other moves


@cached
def pooled_ratios(
    rows: pd.DataFrame, patients: Patients, proliferation: pd.Series | None = None
) -> pd.DataFrame:
    """A ``meta_table`` of hazard ratios for one unit of ``score``, for each ``measure``.

    The ratio is given alone, and with the clinical variables held fixed. With ``proliferation``, a
    score by cohort and sample, also with that held fixed, and with both where they are known.
    """
    found: dict[str, dict[str, Estimate]] = {m: {} for m in (ALONE, PROLIFERATION, ADJUSTED, BOTH)}
    for name, scored in rows.set_index("sample").groupby("cohort", sort=False):
        variables = clinical_variables(patients.cohorts[name].with_outcome())
        held = {ALONE: None} | ({} if variables.columns.empty else {ADJUSTED: variables})
        if proliferation is not None and name in proliferation.index.unique("cohort"):
            growth = proliferation[name][scored.index].to_frame()
            if abs(growth.corrwith(scored["score"]).item()) < SAME_SCORE:
                held |= {PROLIFERATION: growth, BOTH: pd.concat([growth, variables], axis=1)}
        for measure, fixed in held.items():
            if estimate := log_hazard_ratio(scored, fixed):
                found[measure][name] = estimate
    if not found[ADJUSTED]:
        del found[BOTH]
    sizes = Benchmark(rows).sizes
    tables = [meta_table(each, sizes).assign(measure=m) for m, each in found.items() if each]
    table = pd.concat(tables or [meta_table({}, sizes).assign(measure="")], ignore_index=True)
    logs = [*COLUMNS, "new_low", "new_high"]
    return table.assign(**np.exp(table[logs].astype(float)))


def hazard_ratios(rows: pd.DataFrame, patients: Patients) -> pd.DataFrame:
    """The ``pooled_ratios`` of one disease as intervals for a reader, by cohort and measure."""
    return with_mean(pooled_ratios(rows, patients)[["cohort", "measure", *COLUMNS]])
