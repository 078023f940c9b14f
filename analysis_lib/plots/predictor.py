"""Figures of a predictor's validation, and of one patient's score."""

from collections.abc import Mapping

import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from ..evaluate.kaplan_meier import SurvivalCurves
from . import style
from .panels import forest
from .survival import kaplan_meier


def validation(measures: pd.DataFrame, ratios: pd.DataFrame) -> Figure:
    """For each ``disease``, by ``cohort`` and ``measure``: discrimination, and hazard ratios."""
    diseases = measures.groupby("disease", sort=False)
    heights = diseases["cohort"].nunique() + 0.5
    figure, grid = plt.subplots(
        len(heights),
        2,
        figsize=(style.WIDTH, 1.1 + 0.34 * heights.sum()),
        sharex="col",
        sharey="row",
        squeeze=False,
        height_ratios=heights,
    )
    tones = [
        dict(zip(table["measure"].unique(), colours, strict=False))
        for table, colours in ((measures, style.NEUTRALS), (ratios, (style.INK, style.BASELINE)))
    ]
    for (left, right), (disease, rows) in zip(grid, diseases, strict=True):
        forest(left, rows, "cohort", "measure", tones[0], 0.5)
        lines = pd.MultiIndex.from_product([rows["cohort"].unique(), tones[1]])
        own = ratios[ratios["disease"] == disease].set_index(["cohort", "measure"])
        if len(lines):
            own = own.reindex(lines).rename_axis(own.index.names).reset_index()
            forest(right, own, "cohort", "measure", tones[1], 1)
        left.set_title(style.label(disease).capitalize())
    left.set_xlabel("Discrimination of held-out patients")
    right.set(xscale="log", xlabel="Hazard ratio for one standard deviation of risk")
    right.xaxis.set_major_locator(LogLocator(2, subs=(1, 1.5)))
    right.xaxis.set_major_formatter("{x:g}")
    right.minorticks_off()
    measured, adjusted = (axes.get_legend_handles_labels() for axes in grid[0])
    figure.legend(*measured, loc="outside lower left", ncols=3, columnspacing=0.8)
    figure.legend(*adjusted, loc="outside lower right", ncols=2, columnspacing=0.8)
    return figure


def groups_and_calibration(
    survival: Mapping[str, SurvivalCurves], over_time: pd.DataFrame, rates: pd.DataFrame
) -> Figure:
    """For each ``disease``: survival by risk group, the AUC over time, and calibration."""
    diseases = rates.groupby("disease", sort=False)
    figure, grid = plt.subplots(
        diseases.ngroups,
        3,
        figsize=(style.WIDTH, 3.1 * diseases.ngroups),
        squeeze=False,
        width_ratios=(1.35, 0.85, 1),
    )
    for (curves, time, agreement), (disease, own) in zip(grid, diseases, strict=True):
        if disease in survival:
            title, names = style.label(disease).capitalize(), {"intermediate": "middle"}
            kaplan_meier(curves, survival[disease], style.RISK_GROUPS, names, title)
        else:
            style.explain_empty(curves, "Survival curves need follow-up times.")
        auc_by_year(time, over_time[over_time["disease"] == disease])
        _calibration(agreement, own[own["by"] == "fifth"], own[own["by"] == "cohort"])
    return figure


def auc_by_year(axes: Axes, table: pd.DataFrame) -> None:
    """Draw ``evaluate.auc_over_time``."""
    if table.empty:
        style.explain_empty(axes, "The AUC over time needs follow-up times.")
        return
    axes.axhline(0.5, **style.GUIDE)
    axes.fill_between(table["years"], table["low"], table["high"], alpha=0.15, linewidth=0)
    axes.plot(table["years"], table["estimate"], "o-", markersize=3)
    axes.set(xlabel="Years", ylabel="Time-dependent AUC", xlim=(0, None))
    axes.set_ylim(min(0.4, table["low"].min()), 1)


def _calibration(axes: Axes, fifths: pd.DataFrame, cohorts: pd.DataFrame) -> None:
    top = min(1.0, 1.1 * pd.concat([fifths, cohorts])[["high", "predicted"]].max(axis=None))
    axes.plot([0, top], [0, top], **style.GUIDE)
    axes.vlines(fifths["predicted"], fifths["low"], fifths["high"], color=style.INK, linewidth=1)
    axes.plot(fifths["predicted"], fifths["estimate"], "o-", label="fifths")
    x, y = cohorts["predicted"], cohorts["estimate"]
    axes.plot(x, y, "s", color=style.NEUTRALS[1], mfc="none", label="cohorts")
    axes.set(xlabel="Predicted chance", ylabel="Observed share")
    axes.set(xlim=(0, top), ylim=(0, top))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, borderaxespad=0)


def explanations(shares: pd.DataFrame) -> Figure:
    """The eight largest shares in the risk of each of a few patients, from samples by modules."""
    figure, grid = plt.subplots(
        len(shares), figsize=(style.WIDTH, 1.7 * len(shares)), sharex=True, squeeze=False
    )
    for (axes,), (sample, row) in zip(grid, shares.iterrows(), strict=True):
        largest = row[row.abs().nlargest(8).index]
        colours = [style.POOR if share > 0 else style.GOOD for share in largest]
        axes.barh(range(len(largest)), largest, color=colours)
        axes.set_yticks(range(len(largest)), [style.label(name, 52) for name in largest.index])
        axes.tick_params(axis="y", length=0, labelsize=6.5)
        axes.axvline(0, color=style.INK, linewidth=0.7)
        axes.invert_yaxis()
        axes.set_title(f"{style.label(sample)}: risk {row.sum():+.1f}")
    axes.set_xlabel("Share of the risk, in standard deviations")
    return figure
