"""A forest plot as journals print it: counts, intervals, weights, and pooled diamonds."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..evaluate.intervals import interval_texts
from ..evaluate.pooling import ALL
from . import style

ROW_INCHES = 0.165


def pooled_forest(
    table: pd.DataFrame,
    label: str,
    reference: float,
    spec: str = ".2f",
    log: bool = False,
    sides: tuple[str, str] | None = None,
    colour: str = style.INK,
    by: str = "",
) -> Figure:
    """Draw a ``meta_table``. ``sides`` says what lies left and right of the ``reference``.

    With a heading ``by``, the rows are not cohorts: the index names them, and they have no weights.
    """
    if by:
        unpooled = dict.fromkeys(["i_squared", "new_low", "new_high"], np.nan)
        table = table.assign(cohort=table.index, disease="", cohorts=1, weight=1, **unpooled)
    is_pooled, is_grouped = table["cohorts"].to_numpy() > 1, table["disease"].nunique() > 1
    starts = (table["disease"] != table["disease"].shift()).to_numpy() & is_grouped
    y = np.arange(len(table)) + np.cumsum(starts * np.where(table["disease"] == ALL, 0.5, 1.3))
    size = style.WIDTH, 0.95 + ROW_INCHES * (y[-1] + 2)
    figure, (left, axes, right) = plt.subplots(
        1, 3, figsize=size, sharey=True, width_ratios=[2.8, 2.7, 1.7] if by else [2.3, 2.5, 2.4]
    )
    _draw_cohorts(axes, table[~is_pooled], y[~is_pooled], colour)
    for row, height in zip(table[is_pooled].itertuples(), y[is_pooled], strict=True):
        corners = [row.low, row.estimate, row.high, row.estimate]
        axes.fill(corners, height + np.array([0, 0.38, 0, -0.38]), color=colour, lw=0, zorder=3)
    axes.set_xscale("log" if log else "linear")
    limits = axes.get_xlim()
    # The range for a new cohort can be far wider than the data, and must not set the scale.
    axes.hlines(y, table["new_low"], table["new_high"], style.GREY, lw=3, alpha=0.45)
    axes.plot([reference] * 2, [-0.6, y[-1] + 0.8], **style.GUIDE)
    # Both sides of the reference stay in view.
    to, back = (np.log, np.exp) if log else (np.asarray, np.asarray)
    ends = to(reference) + np.array([-0.2, 0.2]) * np.ptp(to([*limits, reference]))
    low, high = min(limits[0], back(ends[0])), max(limits[1], back(ends[1]))
    axes.set(xlim=(low, high), xlabel=label, yticks=[])
    cuts = (low, y[table["new_low"] < low], "<"), (high, y[table["new_high"] > high], ">")
    for edge, heights, arrow in cuts:
        axes.scatter([edge] * len(heights), heights, 25, style.GREY, marker=arrow, clip_on=False)
    axes.set_ylim(y[-1] + 0.8, -1.7)
    axes.spines["left"].set_visible(False)
    if log:
        style.ratio_ticks(axes)
    else:
        axes.locator_params("x", nbins=5)
    if sides:
        _write(axes, 0, -1.1, f"← {sides[0]}", "left", color=style.GREY)
        _write(axes, 1, -1.1, f"{sides[1]} →", "right", color=style.GREY)
    names = np.where(table["disease"] == ALL, "All cohorts", "Pooled")
    names = np.where(
        is_pooled, names, table["cohort"].map(lambda name: style.label(name, 26 if by else 20))
    )
    shares = table["i_squared"].map("I² {:.0%}".format), table["weight"].map("{:.1%}".format)
    columns = [
        (left, 0, "left", by or "Cohort", names),
        (left, 0.78, "right", "Patients", table["patients"].map("{:,}".format)),
        (left, 1, "right", "Events", table["events"].map("{:,}".format)),
        (right, 0, "left", "Estimate (95% CI)", interval_texts(table, spec).str.replace("-", "−")),
        (right, 1, "right", "Weight", np.where(is_pooled, *shares)),
    ]
    for panel, x, side, title, texts in columns[:-1] if by else columns:
        panel.set_axis_off()
        _write(panel, x, -1.1, title, side, weight="bold")
        weights = np.where(is_pooled & (title != "Weight"), "bold", "normal")
        for height, text, weight in zip(y, texts, weights, strict=True):
            _write(panel, x, height, text, side, weight=weight)
    for disease, height in zip(table["disease"][starts], y[starts], strict=True):
        if disease != ALL:
            _write(left, 0, height - 1, style.label(disease), "left", style="italic")
    return figure


def _draw_cohorts(axes: Axes, rows: pd.DataFrame, y: np.ndarray, colour: str) -> None:
    axes.hlines(y, rows["low"], rows["high"], colour, linewidth=0.9)
    area = 5 + 35 * rows["weight"] / rows["weight"].max()
    axes.scatter(rows["estimate"], y, area, colour, marker="s", linewidths=0, zorder=3)


def _write(axes: Axes, x: float, y: float, text: str, side: str, **font: str) -> None:
    where = axes.get_yaxis_transform()
    axes.text(x, y, text, font, ha=side, va="center", size=7, transform=where, in_layout=False)
