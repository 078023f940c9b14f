"""The benchmark's figures: its answer, its leaderboard, and when modules would win."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..evaluate.intervals import interval_of
from ..evaluate.measures import C_INDEX
from ..evaluate.pooling import ALL, POOLED
from ..experiments.comparison import AT_RANDOM, LESS_GENES, LESS_RANDOM
from . import style
from .panels import forest


def headline(
    arms: pd.DataFrame, gains: pd.DataFrame, colours: Mapping[str, str], title: str, margin: float
) -> Figure:
    """The C-index of some ``arms``, by ``method``, beside the primary contrast's ``meta_table``."""
    figure, (left, right) = plt.subplots(
        1, 2, figsize=(style.WIDTH, 3.4), width_ratios=[1, 1.25], gridspec_kw={"wspace": 0.08}
    )
    forest(left, arms, "method", colours=colours, reference=0.5)
    for y, value in enumerate(arms["estimate"]):
        left.annotate(f"{value:.3f}", (value, y), (0, 5), textcoords="offset points", ha="center")
    left.set_xlabel("C-index in held-out patients\n(0.5 is chance)")
    _by_disease(right, gains, margin)
    for axes in (left, right):
        axes.spines["left"].set_visible(False)
        axes.tick_params(axis="y", labelsize=9)
    whole, diseases = gains.iloc[-1], gains.loc[gains["cohort"] != POOLED, "disease"].nunique()
    counts = {"cohort": whole["cohorts"], "disease": diseases, "patient": whole["patients"]}
    size = ", ".join(f"{n:,} {noun}{'s' * int(n > 1)}" for noun, n in counts.items())
    gain = format(interval_of(whole), "+z.3f").replace("-", "−")
    figure.suptitle(f"{title}\n", x=0.01, ha="left", weight="bold", size=11, linespacing=1.4)
    figure.text(0.01, 0.89, f"{size}. Sets less genes: {gain} in C-index.", size=9)
    return figure


def _by_disease(axes: Axes, gains: pd.DataFrame, margin: float) -> None:
    each = gains[gains["cohort"] != POOLED]
    pooled = gains.drop_duplicates("disease", keep="last").replace({ALL: "all cohorts"})
    y, last = pd.Index(pooled["disease"]).get_indexer(each["disease"]), len(pooled) - 1
    area = 8 + 60 * each["events"] / each["events"].max()
    axes.scatter(each["estimate"], y, area, style.NEUTRALS[2], alpha=0.7, lw=0, label="one cohort")
    if last:
        forest(axes, pooled.iloc[:last], "disease")
    estimate, low, high = interval_of(pooled.iloc[last])
    corners = last + np.array([0, 1, 0, -1]) * 0.045 * len(pooled)
    axes.fill([low, estimate, high, estimate], corners, color=style.INK, lw=0, zorder=3)
    axes.axhspan(last - 0.5, last + 0.5, color=style.PALE, lw=0, zorder=0)
    axes.axvline(0, color=style.INK, lw=0.7, zorder=1)
    axes.axvline(margin, color=style.MODULES, lw=1, ls="--", label="a gain that would matter")
    axes.set_yticks(range(len(pooled)), [style.label(name, 18) for name in pooled["disease"]])
    axes.get_yticklabels()[-1].set_fontweight("bold")
    reach = 1.1 * np.abs([*each["estimate"], low, high, margin]).max()
    axes.locator_params(axis="x", nbins=5)
    axes.set(xlim=(-reach, reach), ylim=(last + 0.5, -0.5))
    axes.set_xlabel("C-index of gene sets less genes\n← genes better          sets better →")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 0.98), ncols=2, handletextpad=0.3)


def leaderboard(board: pd.DataFrame, colours: Mapping[str, str]) -> Figure:
    """Each ``block``'s methods: their C-index, and their paired gains."""
    blocks = board.groupby("block", sort=False)
    heights = blocks["method"].nunique() + 0.4
    figure, grid = plt.subplots(
        len(heights),
        3,
        figsize=(style.WIDTH, 0.7 + 0.14 * heights.sum() + 0.22 * len(heights)),
        sharex="col",
        sharey="row",
        squeeze=False,
        height_ratios=heights,
    )
    for panels, (block, rows) in zip(grid, blocks, strict=True):
        counts = rows.groupby("method", sort=False)["cohorts"].min()
        tints = dict.fromkeys(counts.index, style.MODULES) | dict(colours)
        found = rows.set_index(["figure", "method"]).reindex(
            pd.MultiIndex.from_product(
                [[C_INDEX, LESS_GENES, LESS_RANDOM, AT_RANDOM], counts.index]
            )
        )
        for axes, name in zip(panels, (C_INDEX, LESS_GENES, LESS_RANDOM), strict=True):
            part = found.loc[name].reset_index(names="method")
            forest(axes, part, "method", colours=tints, reference=0.5 * (name == C_INDEX))
            axes.grid(axis="y", color=style.PALE, lw=0.8)
            axes.set(axisbelow=True, xlabel=f"C-index {name}" if name != C_INDEX else name)
            axes.label_outer(remove_inner_ticks=True)
        y, random = np.arange(len(counts)), found.loc[AT_RANDOM, "estimate"]
        panels[0].plot(random, y, "|", color=style.INK, ms=6, zorder=4, label="its random sets")
        panels[0].set_title(block, size=8, pad=3)
        beside = panels[-1].secondary_yaxis("right")
        beside.set_yticks(y, counts.astype(str))
        beside.tick_params(length=0)
        beside.spines["right"].set_visible(False)
    grid[0, -1].set_title("Cohorts", loc="right", x=1.07, size=7.5, weight="normal", pad=3)
    style.legend_below(figure)
    return figure


def when_modules_win(table: pd.DataFrame, colours: Mapping[str, str]) -> Figure:
    """Each ``figure``'s C-index by planted ``strength``, and by number of training ``patients``."""
    figure, (left, right) = plt.subplots(1, 2, figsize=(style.WIDTH, 2.8), sharey=True)
    for axes, x, held in ((left, "strength", "patients"), (right, "patients", "strength")):
        shown = table[table[held] == table[held].max()]
        for name, rows in shown.groupby("figure", sort=False):
            colour = colours[name]
            axes.fill_between(rows[x], rows["low"], rows["high"], color=colour, alpha=0.13, lw=0)
            axes.plot(rows[x], rows["estimate"], color=colour, marker="o", label=name)
        axes.axhline(0.5, **style.GUIDE)
        axes.set_xscale("log" if x == "patients" else "linear")
        axes.set_xticks(shown[x].unique(), [f"{value:g}" for value in shown[x].unique()])
        axes.minorticks_off()
    left.set(title=f"With {table['patients'].max()} training patients", ylabel=C_INDEX)
    left.set(xlabel="Planted strength, in a gene's standard deviations")
    right.set(title=f"At strength {table['strength'].max():g}", xlabel="Training patients")
    left.legend(loc="upper left")
    return figure
