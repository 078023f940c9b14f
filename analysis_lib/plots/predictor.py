"""Figures of a predictor's validation, and of one patient's score."""

from collections.abc import Mapping

import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..evaluate.kaplan_meier import SurvivalCurves
from . import style
from .survival import kaplan_meier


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
    axes.plot(fifths["predicted"], fifths["estimate"], "o-", label="anchored")
    x, y = cohorts["predicted"], cohorts["estimate"]
    axes.plot(x, y, "s", color=style.NEUTRALS[1], mfc="none", label="no anchor")
    axes.set(xlabel="Predicted chance", ylabel="Observed share")
    axes.set(xlim=(0, top), ylim=(0, top))
    axes.legend(
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=2,
        borderaxespad=0,
        columnspacing=0.6,
        handletextpad=0.3,
    )


def explanations(shares: pd.DataFrame) -> Figure:
    """The shares in the risk of each of a few patients, from samples by processes."""
    figure, grid = plt.subplots(
        len(shares), figsize=(style.WIDTH, 1.7 * len(shares)), sharex=True, squeeze=False
    )
    for (axes,), (sample, row) in zip(grid, shares.iterrows(), strict=True):
        colours = [style.POOR if share > 0 else style.GOOD for share in row]
        axes.barh(range(len(row)), row, color=colours)
        axes.set_yticks(range(len(row)), [style.label(name, 52) for name in row.index])
        axes.tick_params(axis="y", length=0, labelsize=6.5)
        axes.axvline(0, color=style.INK, linewidth=0.7)
        axes.invert_yaxis()
        axes.set_title(f"{style.label(sample)}: risk {row.sum():+.1f}")
    axes.set_xlabel("Share of the risk, in standard deviations")
    return figure
