"""Figures of one fixed score: its thirds, its place among random ones, and its probabilities."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ..evaluate.kaplan_meier import SurvivalCurves
from ..evaluate.measures import C_INDEX
from ..evaluate.pooling import POOLED
from ..notebook.markup import number
from . import style
from .predictor import auc_by_year
from .survival import kaplan_meier


def thirds_by_cohort(
    survival: Mapping[str, SurvivalCurves], endpoints: Mapping[str, str], over_time: pd.DataFrame
) -> Figure:
    """Each cohort's Kaplan-Meier curves, for thirds of a score, and then the AUC over time."""
    figure, panels = _grid(len(survival) + 1, 2 if len(survival) in (1, 3) else 3, 3.1)
    for axes, (name, curves) in zip(panels[:-1], survival.items(), strict=True):
        title = style.label(name, 14)
        kaplan_meier(axes, curves, style.RISK_GROUPS, {"intermediate": "middle"}, title)
        axes.set_ylabel(f"Share without an event\n({style.label(endpoints[name], 28)})")
    auc_by_year(panels[-1], over_time)
    panels[-1].set_title("Pooled" if len(survival) > 1 else "")
    return figure


def among_random(random: pd.DataFrame, test: pd.DataFrame) -> Figure:
    """For each column of ``random``, its C-indices as a histogram, and the score's as a line."""
    figure, axes = plt.subplots(figsize=(style.WIDTH, 1.3 + 0.45 * len(test)))
    reach = 1.08 * max((random - 0.5).abs().max(axis=None), (test[C_INDEX] - 0.5).abs().max())
    edges = np.linspace(0.5 - reach, 0.5 + reach, 81)
    for row, (name, found) in enumerate(test.iterrows()):
        values, own = random[name], found[C_INDEX]
        as_strong = (values - 0.5).abs() >= abs(own - 0.5)
        every, strong = (np.histogram(part, edges)[0] for part in (values, values[as_strong]))
        for counts, colour, label in (
            (every, style.NEUTRALS[2], "random signatures"),
            (strong, style.NEUTRALS[1], "those as far from 0.5 as the score"),
        ):
            heights = row - 0.8 * counts / every.max()
            axes.stairs(heights, edges, baseline=row, fill=True, color=colour, label=label)
        axes.plot(
            [own, own], [row, row - 0.8], "-o", c=style.GENES, markevery=[1], label="the score"
        )
        text = f"rank {found['rank']:,.0f}\np = {number(round(found['p'], 3))}"
        axes.text(
            1.01, row - 0.35, text, va="center", size=7.5, transform=axes.get_yaxis_transform()
        )
    axes.axvline(0.5, **style.GUIDE)
    names = ["Pooled" if name == POOLED else style.label(name, 20) for name in test.index]
    axes.set_yticks(np.arange(len(test)) - 0.35, names)
    axes.set(xlim=edges[[0, -1]], ylim=(len(test) - 0.95, -0.95), xlabel="C-index")
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    style.legend_below(figure)
    return figure


def probabilities(
    rates: Mapping[str, pd.DataFrame], benefits: Mapping[str, pd.DataFrame]
) -> Figure:
    """For each cohort, its ``event_rates`` against the predicted ones, and its ``net_benefit``."""
    figure, panels = _grid(2 * len(rates), 4, 3.0 if len(rates) == 1 else 2.1)
    for left, right, (name, table) in zip(panels[::2], panels[1::2], rates.items(), strict=True):
        top = min(1.0, 1.1 * table[["high", "predicted"]].max(axis=None))
        left.plot([0, top], [0, top], **style.GUIDE)
        left.vlines(table["predicted"], table["low"], table["high"], style.GENES, linewidth=1)
        left.plot(table["predicted"], table["estimate"], "o-", color=style.GENES)
        left.set(xlabel="Predicted chance", ylabel="Observed share", xlim=(0, top), ylim=(0, top))
        left.set_title(style.label(name, 20))
        left.yaxis.set_major_formatter(PercentFormatter(1, 0))
        _decision_curve(right, benefits[name].loc[:top])
        for axes in (left, right):
            axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
            axes.locator_params(nbins=4, steps=[1, 2, 2.5, 5, 10])
    style.legend_below(figure)
    return figure


def _decision_curve(axes: Axes, benefit: pd.DataFrame) -> None:
    axes.plot(benefit["score"], color=style.GENES, label="treat by the score", zorder=3)
    axes.plot(benefit["everyone"], "--", color=style.NEUTRALS[1], lw=1, label="treat everyone")
    axes.axhline(0, color=style.INK, linewidth=0.8, label="treat nobody")
    top = 1.1 * max(benefit.max(axis=None), 0.01)
    axes.set(xlabel="Threshold", ylabel="Net benefit", ylim=(-top / 4, top))
    axes.set_xlim(0, benefit.index[-1])


def _grid(count: int, across: int, height: float) -> tuple[Figure, list[Axes]]:
    across = min(across, count)
    down = -(-count // across)
    figure = plt.figure(figsize=(style.WIDTH, height * down))
    figure.set_layout_engine("constrained", wspace=0.06, hspace=0.06)
    return figure, [figure.add_subplot(down, across, n + 1) for n in range(count)]
