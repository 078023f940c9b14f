"""A specification curve: one effect under every combination of the choices left open."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from . import style

_SIDES = {1: "on the paper's side", 0: "includes no effect", -1: "on the other side"}
_COLOURS = {1: style.MODULES, 0: style.GREY, -1: style.GENES}


def specification_curve(
    table: pd.DataFrame, default: Mapping[str, object], label: str, null: float, margin: float
) -> Figure:
    """Draw rows of ``estimate``, ``low`` and ``high`` in order, over the choices that gave each.

    ``default`` names the columns of choices, with the value of each that the scorecard uses.
    """
    options = [(choice, value) for choice in default for value in table[choice].unique()]
    table = table.dropna(subset="estimate").sort_values("estimate", ignore_index=True)
    side = (table["low"] > null).astype(int) - (table["high"] < null)
    side, x = side * int(np.sign(margin - null)), table.index
    heights = [2.0, 0.16 * len(options)]
    figure, (curve, grid) = plt.subplots(
        2, sharex=True, figsize=(style.WIDTH, sum(heights) + 0.8), height_ratios=heights
    )
    for sign, rows in table.groupby(side):
        colour, name = _COLOURS[sign], f"interval {_SIDES[sign]}"
        curve.vlines(rows.index, rows["low"], rows["high"], colour, linewidth=1.2, alpha=0.55)
        curve.scatter(rows.index, rows["estimate"], 9, colour, label=name, zorder=3)
    curve.axhline(null, **style.GUIDE)
    curve.axhline(margin, color=style.INK, linewidth=0.7, linestyle="--", label="margin")
    for row, (choice, value) in enumerate(options):
        on = (table[choice] == value).to_numpy()
        grid.scatter(x[on], np.full(on.sum(), row), 9, side[on].map(_COLOURS), marker="s", lw=0)
        if list(default).index(choice) % 2 == 0:
            grid.axhspan(row - 0.5, row + 0.5, color=style.PALE, linewidth=0, zorder=0)
    for ours in x[(table[list(default)] == pd.Series(default)).all(axis=1)]:
        for axes in (curve, grid):
            edges = ours - 0.5, ours + 0.5
            axes.axvspan(*edges, color=style.INDUCED, alpha=0.3, lw=0, label="the default")
    names = [style.label(f"{choice}: {value}") for choice, value in options]
    grid.set_yticks(range(len(options)), names)
    grid.set(ylim=(len(options) - 0.5, -0.5), xticks=[], xlim=(-1, len(table)))
    grid.set_xlabel(f"{len(table)} specifications, in order of their effect")
    grid.tick_params(axis="y", length=0)
    curve.set_ylabel(label)
    style.legend_below(figure, 3)
    return figure
