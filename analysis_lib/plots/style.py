"""The one style of every figure, in which one colour means one thing."""

import textwrap
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

# Colour-blind-safe hues, from Okabe and Ito and from Tol.
GOOD, POOR = "#0072B2", "#D55E00"  # outcome, and low or high risk
REPRESSED, INDUCED = "#332288", "#DDA000"  # expression and activity
GENES, MODULES = "#AA4499", "#009E73"  # what a predictor is made of
BASELINE = "#8C6D4F"  # proliferation and clinical variables
INK, GREY, PALE = "#222222", "#8A8A8A", "#F1F1F1"
CONTROL = GREY  # whatever is random or shuffled
# Kinds of module differ in shade. Cohorts and the like have no colour, only a tone and a dash.
MODULE_SHADES = (MODULES, "#004D3B", "#7CC9B4", "#999933")
NEUTRALS = (INK, "#5B7083", "#A9B8C6")
MARKERS, DASHES = "osD^vP*X", ("-", "--", ":", "-.")

RISK_GROUPS = {"low": GOOD, "intermediate": GREY, "high": POOR}
LEVEL_COLOURS = {-1: REPRESSED, 0: GREY, 1: INDUCED}
LEVELS = ListedColormap([REPRESSED, "#DDDDDD", INDUCED]).with_extremes(bad="white")
DIVERGING = LinearSegmentedColormap.from_list("expression", [REPRESSED, "white", INDUCED])
SEQUENTIAL = LinearSegmentedColormap.from_list("amount", ["white", *NEUTRALS[::-1]])

GUIDE: dict[str, Any] = {"color": GREY, "linewidth": 0.7, "linestyle": ":"}  # as of chance
WIDTH = 7.2  # inches: a journal's full page
DPI = 200


def use_style() -> None:
    """Make this style matplotlib's default."""
    mpl.rcParams.update(
        {
            "figure.figsize": (WIDTH, 3.2),
            "figure.constrained_layout.use": True,
            "figure.facecolor": "white",
            "figure.titlesize": 10,
            "figure.labelsize": 8.5,
            "font.size": 8.5,
            "axes.prop_cycle": cycler(color=NEUTRALS),
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.linewidth": 0.7,
            "axes.titlesize": 9,
            "axes.titleweight": "bold",
            "axes.titlelocation": "left",
            "xtick.labelsize": 7.5,
            "ytick.labelsize": 7.5,
            "legend.fontsize": 7.5,
            "legend.frameon": False,
            "lines.linewidth": 1.4,
            "lines.markersize": 4,
            "image.interpolation": "nearest",
            "pdf.fonttype": 42,
        }
    )


def label(name: object, width: int = 45) -> str:
    """A name from a user's file as a label: short, and never read as mathematics."""
    text = str(name).replace("_", " ")
    if len(text) > width:
        text = text[: width - 1] + "…"
    return text.replace("$", r"\$")


def legend_below(figure: Figure, columns: int = 4) -> None:
    """One legend for all panels, where it can cover nothing."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, names = axes.get_legend_handles_labels()
        entries |= dict(zip(names, handles, strict=True))
        if legend := axes.get_legend():
            legend.remove()
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)


def ratio_ticks(axes: Axes) -> None:
    """Plain numbers on a logarithmic x axis, however narrow its range."""
    low, high = axes.get_xlim()
    ticks = LogLocator(2) if high > 5 * low else MaxNLocator(6, steps=[1, 2, 2.5, 5, 10])
    axes.xaxis.set(major_locator=ticks, minor_locator=NullLocator(), major_formatter="{x:g}")


def explain_empty(axes: Axes, why: str) -> None:
    """Fill a panel that has nothing to draw with the reason."""
    text = textwrap.fill(why, 36).replace("$", r"\$")
    axes.text(0.5, 0.5, text, ha="center", va="center", color=GREY, transform=axes.transAxes)
    axes.set_axis_off()
