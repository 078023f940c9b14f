"""Simulated cohorts and a small study around them, for Li's grids."""

import networkx as nx
import numpy as np
import pandas as pd

from analysis_lib import Cohort, GeneSets, Study
from analysis_lib.experiments import li
from analysis_lib.study.study import Roles
from tests.simulated_tables import simulate

SETTINGS = li.Settings(
    max_size=6, top=20, op_splits=3, training_draws=2, signature_genes=10, half_splits=5
)
MODULES = simulate(1, 1_200, 600)[2]


def cohort(name, tumours=40, shift=1.0, seed=0, disease="colorectal", **clinical):
    expression, labels, _ = simulate(tumours, 1_200, 1, shift, seed)
    table = pd.DataFrame({"event": labels, **clinical}, labels.index)
    return Cohort(name, expression.add_prefix(name, 0), table.add_prefix(name, 0), disease)


def with_batch_effect(name, seed=0):
    """Batches that differ in expression and in outcome. Within one, outcome is pure chance."""
    noise, rng = cohort(name, 80, shift=0, seed=seed), np.random.default_rng(seed)
    batch = np.arange(80) % 2
    expression = noise.expression + 1.5 * np.outer(batch, np.arange(1_200) < 200)
    event = (rng.random(80) < 0.2 + 0.6 * batch).astype(int)
    return Cohort(name, expression, noise.clinical.assign(event=event, batch=batch), "colorectal")


def study_of(*cohorts):
    network = nx.convert_node_labels_to_integers(nx.gnm_random_graph(120, 300, seed=0), 1)
    go_sets = GeneSets({f"go{i}": range(10 * i + 1, 10 * i + 61) for i in range(7)})
    planted = frozenset([*range(1, 41), *range(50, 1_200, 50)])
    lists = {"omim": planted, "mutated": planted | set(range(600, 630)), "chemokine": planted}
    return Study(
        "toy",
        {c.name: c for c in cohorts},
        Roles(cohorts[0].name),
        {"go_sets": go_sets},
        lambda: network,
        gene_lists=lists,
        list_diseases=dict.fromkeys(lists, ("colorectal",)),
    )


def verdicts(findings):
    return {finding.key: finding.verdict for finding in findings}
