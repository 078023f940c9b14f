"""Figures of signatures beside random ones."""

from collections.abc import Mapping

import pandas as pd
import seaborn as sns
from matplotlib import pyplot as plt
from matplotlib.figure import Figure

from . import style
from .panels import forest


def signature_tests(
    tests: pd.DataFrame, looks: Mapping[str, tuple[str, str]], significant: float
) -> Figure:
    """By ``cohort``, the share of each ``kind`` above any ``z``, in a colour and a dash."""
    cohorts = tests.groupby("cohort", sort=False)
    figure, (grid,) = plt.subplots(
        1, cohorts.ngroups, figsize=(style.WIDTH, 2.9), sharex=True, sharey=True, squeeze=False
    )
    for axes, (cohort, rows) in zip(grid, cohorts, strict=True):
        for kind, z in rows.groupby("kind", sort=False)["z"]:
            colour, dash = looks[kind]
            sns.ecdfplot(x=z, complementary=True, color=colour, ls=dash, label=kind, ax=axes)
        axes.axvline(significant, color=style.INK, linewidth=0.7)
        axes.annotate("p = 0.05", (significant, 1), (3, 2), textcoords="offset points", fontsize=7)
        axes.set(title=style.label(cohort), xlabel="Association with outcome, |z|")
    grid[0].set(ylabel="Share of signatures above", ylim=(0, 1.08), xlim=(0, None))
    style.legend_below(figure)
    return figure


def signature_overlaps(table: pd.DataFrame, pair: str) -> Figure:
    """The overlap of the signatures of a ``pair`` of cohorts, by unit, real and random."""
    figure, axes = plt.subplots(figsize=(0.7 * style.WIDTH, 2.2))
    colours = {"real": style.INK, "random": style.CONTROL}
    forest(axes, table.reset_index(), "unit", "version", colours, table["chance"].iloc[0])
    axes.set(title=style.label(pair), xlabel="Jaccard index of the two signatures")
    style.legend_below(figure)
    return figure
