"""The figures of the overview."""

from collections.abc import Mapping
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..evaluate.kaplan_meier import SurvivalCurves
from . import style
from .survival import kaplan_meier


def averaging(scores: pd.DataFrame, poor: pd.Series, aucs: pd.Series) -> Figure:
    """For each column of scores, its distribution in the two outcome groups."""
    figure = Figure(figsize=(style.WIDTH, 2.4))
    for axes, name in zip(figure.subplots(1, scores.shape[1], sharey=True), scores, strict=True):
        bins = np.linspace(scores[name].min(), scores[name].max(), 30).tolist()
        for outcome, colour, group in ((0, style.GOOD, "good"), (1, style.POOR, "poor")):
            part, label = scores[name][poor == outcome], f"{group} outcome"
            axes.hist(part, bins, histtype="stepfilled", color=colour, alpha=0.6, label=label)
        axes.set(title=f"{name}\nAUC {aucs[name]:.2f}", xlabel="Expression")
    figure.axes[0].set_ylabel("Simulated patients")
    style.legend_below(figure)
    return figure


def cohort_sizes(table: pd.DataFrame) -> Figure:
    """From ``cohort_table``: each cohort's patients by outcome, beside its number of genes."""
    figure = Figure(figsize=(style.WIDTH, 1 + 0.2 * len(table)))
    patients, genes = figure.subplots(1, 2, sharey=True, width_ratios=[3, 2])
    rows, labelled = np.arange(len(table)), table["poor"] + table["good"]
    patients.barh(rows, table["poor"], color=style.POOR, label="poor")
    patients.barh(rows, table["good"], left=table["poor"], color=style.GOOD, label="good")
    unknown = table["patients"] - labelled
    patients.barh(rows, unknown, left=labelled, color=style.NEUTRALS[2], label="not known")
    patients.set_yticks(rows, [style.label(name) for name in table.index])
    patients.set(xlabel="Patients", ylim=(len(table) - 0.4, -0.6))
    genes.barh(rows, table["genes"], color=style.NEUTRALS[1])
    genes.set_xlabel("Genes measured")
    starts = np.flatnonzero(table["disease"] != table["disease"].shift())
    diseases = genes.secondary_yaxis("right")
    diseases.set_ticks(starts, [style.label(name, 16) for name in table["disease"].iloc[starts]])
    diseases.tick_params(length=0)
    diseases.spines[:].set_visible(False)
    for axes, start in product((patients, genes), starts[1:]):
        axes.axhline(start - 0.5, **style.GUIDE)
    style.legend_below(figure)
    return figure


def cohort_outcomes(curves: Mapping[str, SurvivalCurves]) -> Figure:
    """One panel of Kaplan-Meier curves for each disease."""
    columns, panels = min(len(curves), 2), list(curves.items())
    rows = [panels[first : first + columns] for first in range(0, len(panels), columns)]
    # The legend and the table of those at risk each take a line for a cohort.
    heights = [2.6 + 0.26 * max(len(survival.fits) for _, survival in row) for row in rows]
    figure = Figure(figsize=(style.WIDTH, sum(heights)))
    grid = figure.add_gridspec(len(rows), columns, hspace=0.06)
    for place, (disease, survival) in enumerate(panels):
        title = style.label(disease, 24).capitalize()
        kaplan_meier(figure.add_subplot(grid[place]), survival, title=title)
    return figure
