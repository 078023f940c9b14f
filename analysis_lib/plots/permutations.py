"""A measure of the top modules beside what permuted outcomes give, and the stability of genes."""

import textwrap
from collections.abc import Mapping

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from . import style
from .panels import forest

NAMED_GENES = 5


def permutation_bands(
    curves: pd.DataFrame, by: str, colours: Mapping[str, str], measure: str, percent: bool = True
) -> Figure:
    """A panel for each value of ``by``: each ``pick`` at each ``top``, over its permutations."""
    import seaborn as sns  # only here and below: it loads scipy.stats, which p_by_rank is spared

    figure, panels = _panels(curves, by, "Number of top modules, N", measure)
    for axes, rows in panels:
        for (pick, curve), marker in zip(rows.groupby("pick", sort=False), "os^v", strict=False):
            _band(axes, curve, colours[pick], f"{pick}, permuted")
            line = {"color": colours[pick], "marker": marker, "label": pick}
            sns.lineplot(curve, x="top", y="real", errorbar=None, ax=axes, **line)
        axes.set(ylim=(-0.02 * axes.get_ylim()[1], None))
        if percent:
            axes.yaxis.set_major_formatter(_percent)
    style.legend_below(figure, curves["pick"].nunique())
    return figure


def p_by_rank(curves: pd.DataFrame, by: str, cut_off: float) -> Figure:
    """A panel for each value of ``by``: the p-value at each rank, over its permutations."""
    figure, panels = _panels(curves, by, "Rank of the module", "p-SAGE p-value")
    for axes, curve in panels:
        _band(axes, curve, style.CONTROL, "permuted: median and 95%")
        axes.plot(curve["top"], curve["real"], color=style.MODULES, label="real outcome")
        axes.axhline(cut_off, color=style.INK, lw=0.7, ls=":", label=f"p = {cut_off}")
        axes.set(xscale="log", yscale="log")
        axes.set_ylim(1, max(curves[["real", "low"]].min(axis=None) / 3, 1e-300))
        axes.xaxis.set_major_formatter("{x:.0f}")
    style.legend_below(figure, 3)
    return figure


def effects_by_design(tables: Mapping[str, tuple[pd.DataFrame, float, float]]) -> Figure:
    """By title: the intervals of each ``cohort`` and ``design``, with their null and margin."""
    rows = [table["cohort"].nunique() + 0.5 for table, *_ in tables.values()]
    size = style.WIDTH, 0.5 + 0.6 * len(rows) + 0.26 * sum(rows)
    figure, panels = plt.subplots(len(rows), figsize=size, height_ratios=rows, squeeze=False)
    colours = {"paper": style.MODULES, "fair": style.CONTROL}
    for axes, (title, (table, null, margin)) in zip(panels.flat, tables.items(), strict=True):
        forest(axes, table, "cohort", "design", colours, null)
        axes.axvline(margin, color=style.INK, linewidth=0.7, linestyle="--", label="margin")
        axes.set_title(title)
    style.legend_below(figure, 3)
    return figure


def gene_stability(genes: pd.DataFrame) -> Figure:
    """By ``cohort``, how often both halves pick each gene, with the first few genes named."""
    import seaborn as sns

    figure, panels = _panels(
        genes, "cohort", "Interactions of the gene", "Splits with it in both halves"
    )
    for axes, rows in panels:
        best = rows.head(NAMED_GENES).query("`in both halves` > 0")
        layers = {
            "module genes": (rows, style.NEUTRALS[2], 5),
            "chemokine pathway": (rows[rows["in pathway"]], style.INK, 9),
            "most stable per interaction": (best, style.GENES, 18),
        }
        for name, (layer, colour, size) in layers.items():
            dots = {"s": size, "color": colour, "linewidth": 0, "rasterized": True, "label": name}
            sns.scatterplot(layer, x="interactions", y="in both halves", ax=axes, **dots)
        axes.set(xscale="log", ylim=(None, 1.25 * axes.get_ylim()[1]))
        highest = min(axes.get_ylim()[1], 1)  # the room above is for the names
        axes.set_yticks([tick for tick in axes.get_yticks().round(6) if 0 <= tick <= highest])
        names = textwrap.fill(", ".join(best["gene"]), 30)
        note = axes.text(0.02, 0.99, names, va="top", transform=axes.transAxes)
        note.set(fontsize=6.5, color=style.GENES, style="italic")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_major_formatter(_percent)
        axes.minorticks_off()
    style.legend_below(figure, 3)
    return figure


def _panels(
    table: pd.DataFrame, by: str, x: str, y: str
) -> tuple[Figure, list[tuple[Axes, pd.DataFrame]]]:
    parts = table.groupby(by, sort=False)
    columns = 2 if len(parts) == 4 else min(len(parts), 3)
    rows = -(-len(parts) // columns)
    figure, panels = plt.figure(figsize=(style.WIDTH, 0.9 + 2.0 * rows)), []
    for number, (title, part) in enumerate(parts):
        axes = figure.add_subplot(rows, columns, number + 1, xlabel=x, ylabel=y)
        axes.set_title(style.label(title, 90 // columns))
        axes.xaxis.label.set_alpha(float(number + columns >= len(parts)))
        axes.yaxis.label.set_alpha(float(number % columns == 0))
        panels.append((axes, part))
    return figure, panels


def _band(axes: Axes, curve: pd.DataFrame, colour: str, label: str) -> None:
    axes.fill_between("top", "low", "high", data=curve, color=colour, alpha=0.16, lw=0, label=label)
    axes.plot(curve["top"], curve["permuted"], "--", color=colour, linewidth=0.8)


def _percent(share: float, _: object) -> str:
    return f"{100 * share:zg}%"
