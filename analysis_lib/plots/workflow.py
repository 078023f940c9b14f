"""Van Vliet's Figure 1: the nine steps, each with its notebook and a study's own counts."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path
from numpy.typing import ArrayLike

from . import style

CARD_WIDTH, CARD_HEIGHT = 1.46, 1.2  # inches, as are all places here
_LINE = style.NEUTRALS[1]
_OUTCOMES = style.GOOD, style.POOR


def _levels(axes: Axes, rng: np.random.Generator, rows: int, columns: int, share: float) -> None:
    """Made-up levels, of which a ``share`` follow two blocks of rows and three of columns."""
    pattern = np.outer(
        np.sign(np.arange(rows) - 0.55 * rows), 1 - 3 * np.arange(columns) // columns
    )
    noise = rng.choice([-1, 0, 1], pattern.shape, p=[0.14, 0.72, 0.14])
    cells = np.where(rng.random(pattern.shape) < share, pattern, noise)
    edges = np.linspace(0, 3, columns + 1), np.linspace(0, 1, rows + 1)
    axes.pcolormesh(*edges, cells, cmap=style.LEVELS, edgecolor="white", linewidth=0.3)


def _compendium(axes: Axes, rng: np.random.Generator) -> None:
    _levels(axes, rng, 8, 24, 0.15)
    axes.vlines([1.1875, 2.1875], 0, 1, "white", linewidth=4)


def _sets(axes: Axes, rng: np.random.Generator, kept: str = style.GREY) -> None:
    for middle in 0.5, 1.5, 2.5:
        turn = rng.uniform(0, 2 * np.pi) + np.linspace(0, 2 * np.pi, 8)[1:]
        x, y = middle + np.r_[0, 0.29 * np.cos(turn)], 0.5 + np.r_[0, 0.29 * np.sin(turn)]
        count = 8 if kept == style.GREY else rng.integers(5, 7)
        axes.scatter(middle, 0.5, 760, kept, alpha=0.14, linewidths=0, clip_on=False)
        axes.scatter(x, y, 14, [kept] * count + ["white"] * (8 - count), linewidths=0)


def _folds(axes: Axes, _: np.random.Generator) -> None:
    for row, column in np.ndindex(3, 3):
        colour = _LINE if row == column else "#DDDDDD"
        axes.barh(0.85 - 0.35 * row, 0.94, 0.26, column + 0.03, color=colour)


def _ranking(axes: Axes, _: np.random.Generator) -> None:
    place = np.arange(14)
    colours = np.where(place < 5, style.MODULES, "#DDDDDD")
    axes.bar(0.12 + 0.212 * place, 0.84**place, 0.16, color=colours)


def _scores(axes: Axes, rng: np.random.Generator) -> None:
    for colour, start in zip(_OUTCOMES, (0.1, 1.2), strict=True):
        axes.scatter(start + np.linspace(0, 1.7, 13), rng.uniform(0.1, 0.9, 13), 11, colour, lw=0)
    axes.vlines(1.5, 0, 1, **style.GUIDE)


def _roc(axes: Axes, _: np.random.Generator) -> None:
    rate = np.linspace(0, 1, 60) ** 2
    axes.fill_between(0.8 + 1.4 * rate, rate**0.35, color=style.MODULES, alpha=0.14, linewidth=0)
    axes.plot(0.8 + 1.4 * rate, rate**0.35, color=style.MODULES, clip_on=False)
    axes.plot([0.8, 2.2], [0, 1], **style.GUIDE)


def _themes(axes: Axes, rng: np.random.Generator) -> None:
    blocks = np.kron(np.eye(3)[::-1], np.ones((2, 4)))
    cells = 0.55 * blocks + rng.uniform(0.04, 0.22, blocks.shape)
    edges = np.linspace(0, 3, 13), np.linspace(0, 1, 7)
    axes.pcolormesh(*edges, cells, cmap=style.SEQUENTIAL, vmin=0, vmax=1, ec="white", lw=0.3)


# By step: its title, its notebook, its middle, and its sketch.
_STEPS: dict[int, tuple[str, str, tuple[float, float], Callable]] = {
    1: ("Compendia", "01", (0.87, 3.75), _compendium),
    2: ("Gene sets", "01", (0.87, 2.27), _sets),
    3: ("Modules", "02", (2.69, 3.75), partial(_sets, kept=style.MODULES)),
    4: ("Activity", "03", (2.69, 2.27), partial(_levels, rows=4, columns=12, share=0.8)),
    5: ("Train and test", "04", (4.51, 3.75), _folds),
    6: ("Final classifier", "04", (4.51, 2.27), _ranking),
    7: ("Validation", "04", (6.33, 3.75), _scores),
    8: ("Performance", "04", (6.33, 2.27), _roc),
    9: ("Interpretation", "05, 06", (2.69, 0.68), _themes),
}
_COLUMNS = {
    0.87: ("Inputs", "arrays and prior knowledge"),
    2.69: ("Unsupervised", "no outcome is seen"),
    4.51: ("Supervised", "training patients' outcomes"),
    6.33: ("Independent", "patients who took no part"),
}


def workflow(notes: Mapping[int, str]) -> Figure:
    """Draw the steps, with a line of ``notes`` under each. The sketches show no data."""
    width, height = style.WIDTH, 4.9
    figure = Figure(figsize=(width, height))
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
    axes.set_axis_off()
    for x, (title, remark) in _COLUMNS.items():
        _box(axes, x, 3.21, CARD_WIDTH + 0.14, 3.24, style.PALE, "none")
        axes.text(x, 4.66, title, weight="bold", size=9, ha="center", va="center")
        axes.text(x, 4.5, remark, color=_LINE, size=7, ha="center", va="center")
    for step in _STEPS:
        _card(axes, step, notes.get(step, ""))
    side, end = CARD_WIDTH / 2, CARD_HEIGHT / 2
    middle = {step: np.array(place) for step, (_, _, place, _) in _STEPS.items()}
    for step in 3, 5, 7:
        _arrow(axes, middle[step] - (0, end), middle[step + 1] + (0, end))
        (x, low), high = middle[step - 1], middle[step][1]
        gap = (x + middle[step][0]) / 2
        start, stop = (x + side, low), (middle[step][0] - side, high - 0.25 * (step == 3))
        _arrow(axes, start, (gap, low), (gap, stop[1]), stop)
    _arrow(axes, middle[1] + (side, 0), middle[3] - (side, 0))
    for step, way, remark in (2, -1, "the original sets"), (6, 1, "the signature's modules"):
        x, y = middle[step][0], middle[9][1]
        _arrow(axes, middle[step] - (0, end), (x, y), middle[9] + (way * side, 0))
        axes.text(x, y - 0.13, remark, color=_LINE, size=7, ha="center", va="center")
    return figure


def _card(axes: Axes, step: int, note: str) -> None:
    title, notebook, (x, y), sketch = _STEPS[step]
    _box(axes, x, y, CARD_WIDTH, CARD_HEIGHT, "white", style.NEUTRALS[2])
    write = partial(axes.text, va="center_baseline")
    axes.scatter(x - 0.55, y + 0.41, 190, style.INK, linewidths=0, zorder=3)
    write(x - 0.55, y + 0.41, str(step), color="white", weight="bold", ha="center")
    write(x - 0.4, y + 0.46, title, weight="bold")
    write(x - 0.4, y + 0.32, f"notebook{'s' * (' ' in notebook)} {notebook}", color=_LINE, size=6.5)
    write(x, y - 0.45, style.label(note, 28), size=6.8, ha="center")
    inset = axes.inset_axes((x - 0.63, y - 0.28, 1.26, 0.42), transform=axes.transData)
    sketch(inset, np.random.default_rng(step))
    inset.set(xlim=(0, 3), ylim=(0, 1))
    inset.set_axis_off()


def _box(axes: Axes, x: float, y: float, width: float, height: float, fill: str, edge: str) -> None:
    corner, shape = (x - width / 2, y - height / 2), "round,pad=0,rounding_size=0.07"
    axes.add_patch(FancyBboxPatch(corner, width, height, shape, fc=fill, ec=edge, linewidth=0.7))


def _arrow(axes: Axes, *points: ArrayLike) -> None:
    path = Path(np.array(points))
    axes.add_patch(FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=8, color=_LINE))
