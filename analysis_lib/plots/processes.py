"""Gene sets by their hazard ratios: the strongest as a forest, and all beside random sets."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from . import style

_MODELS = ((style.INK, "o"), (style.BASELINE, "s"), (style.NEUTRALS[2], "D"))


def leading_sets(table: pd.DataFrame, blocks: Mapping[str, pd.DataFrame]) -> Figure:
    """Under each title of ``blocks``, its sets' hazard ratios in each model of a survey's table."""
    rows = pd.concat(blocks.values())
    block = np.repeat(np.arange(len(blocks)), [len(part) for part in blocks.values()])
    y = np.arange(len(rows)) + 0.9 * block
    size = style.WIDTH, 1.2 + 0.29 * (y[-1] + 1)
    figure, (left, axes, right) = plt.subplots(
        1, 3, figsize=size, sharey=True, width_ratios=[3.2, 2.5, 1.5]
    )
    models = table.index.unique("model")
    for number, (model, (colour, marker)) in enumerate(zip(models, _MODELS, strict=False)):
        part, height = (
            table.loc[model].reindex(rows.index),
            y + 0.24 * (number - len(models) / 2 + 0.5),
        )
        axes.hlines(height, part["low"], part["high"], colour, linewidth=0.9)
        faces = np.where(part["significant"].eq(True), colour, "white")
        axes.scatter(
            part["hazard ratio"],
            height,
            11,
            faces,
            marker=marker,
            edgecolors=colour,
            lw=0.8,
            zorder=3,
        )
        axes.plot([], [], color=colour, marker=marker, markersize=3.5, lw=0.9, label=model)
    axes.axvline(1, **style.GUIDE)
    axes.set(xscale="log", yticks=[], ylim=(y[-1] + 0.6, -1.3))
    axes.set_xlabel("Hazard ratio for one standard deviation")
    style.ratio_ticks(axes)
    axes.spines["left"].set_visible(False)
    for panel in (left, right):
        panel.set_axis_off()
    for title, height in zip(blocks, y[np.diff(block, prepend=-1) > 0], strict=True):
        _write(left, 0, height - 0.85, title, weight="bold", size=8)
    for x, title in ((0.18, "Sets"), (0.56, "FDR"), (1, "Beats\nrandom")):
        _write(right, x, -0.95, title, ha="right", weight="bold")
    for (name, row), height in zip(rows.iterrows(), y, strict=True):
        _write(left, 0, height - 0.18, style.label(name, 52), size=6.5)
        _write(
            left,
            0,
            height + 0.22,
            row["leading genes"],
            color=style.NEUTRALS[1],
            style="italic",
            size=6,
        )
        _write(right, 0.18, height, f"{row['sets']:,}", ha="right")
        _write(right, 0.56, height, f"{row['FDR']:.1g}", ha="right")
        _write(right, 1, height, "yes" if row["beats random"] else "no", ha="right")
    style.legend_below(figure)
    return figure


def sets_beside_random(panels: Mapping[str, tuple[pd.DataFrame, pd.Series]]) -> Figure:
    """For each title, the sets' z by their size, over the band that random sets stay within."""
    figure, grid = plt.subplots(
        1, len(panels), figsize=(style.WIDTH, 3), sharey=True, squeeze=False
    )
    for axes, (title, (table, limit)) in zip(grid[0], panels.items(), strict=True):
        kinds = {
            "not significant": (~table["significant"], style.NEUTRALS[2]),
            "significant": (table["significant"] & ~table["beats random"], style.INK),
            "significant, and beats random sets": (table["beats random"], style.MODULES),
        }
        for name, (chosen, colour) in kinds.items():
            part = table[chosen]
            axes.scatter(
                part["genes"].clip(1), part["z"], 4, colour, lw=0, label=name, rasterized=True
            )
        band = {"color": style.CONTROL, "alpha": 0.18, "lw": 0, "label": "95% of random sets"}
        axes.fill_between(limit.index, -limit, limit, zorder=0, **band)
        axes.plot(limit.index, np.c_[-limit, limit], color=style.INK, lw=0.6, ls="--")
        sizes = table["genes"].clip(1)
        axes.set_xlim(sizes.min() / 1.2, sizes.max() * 1.2)
        axes.set(title=title, xscale="log", xlabel="Measured genes")
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        axes.xaxis.set_minor_formatter("")
    grid[0, 0].set_ylabel("← protective     pooled z     harmful →")
    with plt.rc_context({"legend.markerscale": 2.5}):
        style.legend_below(figure)
    return figure


def _write(axes: Axes, x: float, y: float, text: str, **font: object) -> None:
    where = axes.get_yaxis_transform()
    axes.text(x, y, text, {"size": 7} | font, va="center", transform=where, in_layout=False)
