"""A study in which Li's paper is true: real colorectal tumours, with its effect planted."""

from pathlib import Path

import numpy as np
import pandas as pd

import analysis_lib as al
from analysis_lib import evaluate, io

PATIENTS, LARGEST_SET, CARRIERS = 76, 100, 150
STRENGTH = 0.7  # tumours with the signal are higher by twice as many standard deviations
BELIED = 6  # patients of each outcome whose tumours look like the other: no AUC is much above 0.84

COHORT = """
[cohorts.{name}]
expression = "{name}.parquet"
clinical = "{name}.csv"
scale = "log"
disease = "colorectal"
"""


def planted_cohorts(strength=STRENGTH, seed=0):
    """Two stage II cohorts, half of whose patients recur, and the small GO sets that they use.

    The same genes carry the outcome in both: those of the modules richest in known genes.
    """
    study, random = al.load_study("bundled"), np.random.default_rng(seed)
    sizes = study.go_sets.sizes()
    go_sets = study.go_sets.select(sizes.index[sizes <= LARGEST_SET])
    cohorts = []
    for name, source in {"colon": "tcga_colon", "rectum": "tcga_rectum"}.items():
        values = study.cohort(source).expression.head(PATIENTS)
        values = values.filter(sorted(go_sets.genes() & set(study.network)))
        cohorts.append(al.Cohort(name, values, pd.Series(np.arange(PATIENTS) % 2, values.index)))
    modules = al.network_modules(cohorts[0].expression, go_sets, study.network)
    known, carriers = study.gene_lists["omim"] | study.gene_lists["mutated"], set()
    for genes in sorted(modules.values(), key=lambda genes: -len(genes & known) / len(genes)):
        if len(carriers) < CARRIERS:
            carriers |= genes
    planted = []
    for cohort in cohorts:
        cohort = evaluate.planted(cohort, carriers, strength, random)
        belied = cohort.clinical.groupby("event").head(BELIED).index
        event = cohort.clinical["event"].astype(int) ^ cohort.clinical.index.isin(belied)
        clinical = pd.DataFrame({"years": 6.0 - 4 * event, "event": event, "stage": 2})
        expression = cohort.expression.filter(sorted(modules.genes()))
        planted.append(al.Cohort(cohort.name, expression, clinical, "colorectal"))
    return planted, go_sets


def write_planted_study(folder: Path, strength=STRENGTH, seed=0) -> Path:
    """Write the study's files, and return the path of its study file. Strength 0 plants nothing."""
    cohorts, go_sets = planted_cohorts(strength, seed)
    text = ""
    for cohort in cohorts:
        table = cohort.expression.T.rename_axis("entrez")
        table.to_parquet(folder / f"{cohort.name}.parquet")
        cohort.clinical.rename_axis("sample").to_csv(folder / f"{cohort.name}.csv")
        text += COHORT.format(name=cohort.name)
    (folder / "go_sets.gmt").write_text(io.format_gmt(go_sets))
    text += '\n[roles]\nnetwork = ["colon", "rectum"]\n\n[knowledge]\ngo_sets = "go_sets.gmt"\n'
    (path := folder / "planted.toml").write_text(text)
    return path
