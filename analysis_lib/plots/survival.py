"""Kaplan-Meier curves with their table of patients at risk."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..evaluate.kaplan_meier import SurvivalCurves
from ..notebook.markup import number
from . import style


def kaplan_meier(
    axes: Axes,
    survival: SurvivalCurves,
    colours: Mapping[Any, str] | None = None,
    names: Mapping[Any, str] | None = None,
    title: str = "",
) -> None:
    """Draw each group with its 95% band, its events and patients above, and those at risk below."""
    labels = [style.label((names or {}).get(group, group), 18) for group in survival.fits]
    for row, (group, fit) in enumerate(survival.fits.items()):
        events, patients = survival.groups[["events", "patients"]].iloc[row]
        fit.plot_survival_function(
            ax=axes,
            label=f"{labels[row]} ({events}/{patients})",
            color=colours[group] if colours else style.NEUTRALS[row % len(style.NEUTRALS)],
            linestyle="-" if colours else style.DASHES[row // len(style.NEUTRALS) % 4],
            ci_alpha=min(0.14, 0.3 / len(labels)),
            show_censors=True,
            censor_styles={"marker": "|", "ms": 3, "mew": 0.5},
        )
    for band in axes.collections:
        band.set_linewidth(0)
    end = max(fit.timeline[-1] for fit in survival.fits.values()) or 1.0
    ticks = [t for t in MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(0, end) if 0 <= t <= end]
    axes.set(xlim=(0, end * 1.02), ylim=(0, 1.02), xticks=ticks)
    axes.set(xlabel="Years", ylabel="Share without an event")
    test = "no test" if np.isnan(survival.p_value) else f"p = {number(survival.p_value)}"
    columns = 2 if len(labels) > 3 and max(map(len, labels)) < 10 else 1
    spacing: dict[str, Any] = {"borderpad": 0, "labelspacing": 0.2, "columnspacing": 0.8}
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, handlelength=1.5, **spacing)
    legend_height = 8 + 9.5 * -(-len(labels) // columns)
    axes.set_title(f"{title}, {test}" if title else test, pad=legend_height)
    _at_risk(axes, labels, [fit.durations for fit in survival.fits.values()], ticks)


def _at_risk(axes: Axes, labels: list[str], years: list[np.ndarray], ticks: list[float]) -> None:
    """lifelines' own table counts those at the last event before a tick, not those at the tick."""

    def column(x: float, lines: list[str], shift: float = 0, **text: Any) -> None:
        text |= {"xycoords": ("data", "axes fraction"), "textcoords": "offset points"}
        for row, line in enumerate(lines):
            axes.annotate(line, (x, 0), (shift, -38 - 9.5 * row), size=7, **text)

    column(0, ["At risk"], -14, ha="right", weight="bold")
    column(0, ["", *labels], -14, ha="right")
    for tick in ticks:
        column(tick, ["", *(f"{np.sum(times >= tick):,}" for times in years)], ha="center")
