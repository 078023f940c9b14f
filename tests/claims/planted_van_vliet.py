"""A study of real expression in which van Vliet's conclusions are true by construction.

The breast cohorts' outcomes are shuffled. The genes of a few made-up pathways then follow them,
each too faintly to be told from the other genes, so only a whole pathway predicts well. In a
few tumours, whatever their outcome, a pathway moves strongly, which lets it be found as a module.
The colorectal cohort is left as it is, so the cross-cancer compendium hardly shows the pathways.
"""

from dataclasses import replace

import numpy as np

import analysis_lib as al
from analysis_lib.io.gene_sets import format_gmt

BREAST, OTHER = ("nki", "duke", "unc"), "tcga_rectum"
PATHWAYS, GENES_EACH, REAL_SETS = 3, 120, 60
STRENGTH, SHARE = 1.0, 0.22


def with_pathways(cohort, pathways, rng):
    cohort = al.evaluate.planted(cohort, pathways.ravel(), STRENGTH, rng, SHARE)
    expression = cohort.expression.copy()
    for genes in pathways:
        moves = rng.choice([-1.5, 0, 1.5], len(expression), p=[0.05, 0.9, 0.05])
        expression[genes] += np.outer(moves, expression[genes].std()).astype(np.float32)
    return replace(cohort, expression=expression)


def write_planted_study(folder, seed=0):
    """Write the study's files, and return the path of the study file."""
    bundled, rng = al.load_study("bundled"), np.random.default_rng(seed)
    cohorts = [bundled.cohorts[name] for name in (*BREAST, OTHER)]
    genes = sorted(set.intersection(*(set(cohort.expression.columns) for cohort in cohorts)))
    pathways = rng.choice(genes, (PATHWAYS, GENES_EACH), replace=False)
    lines = ['name = "planted"', "[roles]", 'training = "nki"', 'validation = "duke"', "extra = []"]
    lines.append("[knowledge]")
    for name in "gene_sets", "published_modules":
        real = bundled.collections[name].restrict(genes, min_size=15)
        sets = dict(real.select(rng.choice(list(real), REAL_SETS, replace=False)))
        if name == "gene_sets":
            sets |= {f"PLANTED_{number}": members for number, members in enumerate(pathways)}
        (folder / f"{name}.gmt").write_text(format_gmt(al.GeneSets(sets)))
        lines.append(f'{name} = "{name}.gmt"')
    for cohort in cohorts:
        if cohort.name in BREAST:
            cohort = with_pathways(cohort, pathways, rng)
        name = cohort.name
        cohort.expression[genes].T.rename_axis("entrez").to_csv(folder / f"{name}.csv")
        clinical = cohort.clinical[["years", "event"]].rename_axis("sample")
        clinical.to_csv(folder / f"{name}_clinical.csv")
        lines += [
            f"[cohorts.{name}]",
            f'expression = "{name}.csv"',
            f'clinical = "{name}_clinical.csv"',
            f'disease = "{cohort.disease}"',
            'scale = "log"',
        ]
    (folder / "study.toml").write_text("\n".join(lines))
    return folder / "study.toml"
