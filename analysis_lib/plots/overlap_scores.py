"""The overlap classifier: one tumour's score, and its performance (Li's Figures 5, 6 and S3)."""

from collections.abc import Mapping
from itertools import cycle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from . import style
from .panels import forest, roc

PARTS = ("first half only", "both", "second half only")


def one_tumour(counts: pd.DataFrame) -> Figure:
    """From ``OverlapClassifier.explain``: one split's genes, and the ratio of every split."""
    figure, (bars, dots) = plt.subplots(1, 2, figsize=(style.WIDTH, 2.7), width_ratios=(3, 2))
    top, score = counts.index.get_level_values("top"), counts["ratio"].mean()
    example = counts.loc[0, top.max()].unstack().loc[["before", "after"]]
    left = -example["first half only"] - example["both"] / 2
    colours = (style.NEUTRALS[2], style.MODULE_SHADES[2], "0.88")
    for part, colour in zip(PARTS, colours, strict=True):
        drawn = bars.barh([0, 1], example[part], 0.5, left, color=colour, label=part)
        bars.bar_label(drawn, fmt=lambda n: f"{n:,.0f}" if n else "", label_type="center")
        left = left + example[part]
    names = ("Training halves", "With the tumour\ncalled poor")
    ticks = [f"{name}\nOP = {op:.3f}" for name, op in zip(names, example["OP"], strict=True)]
    bars.set(yticks=[0, 1], yticklabels=ticks, xticks=[], ylim=(1.5, -0.9), title="A  One split")
    bars.set_xlabel(f"Genes of each half's top {top.max()} modules")
    bars.spines[["left", "bottom"]].set_visible(False)
    bars.tick_params(length=0)
    bars.legend(loc="upper center", ncols=3, handlelength=1, columnspacing=1)
    dots.axhline(1, **style.GUIDE)
    sns.stripplot(
        x=top, y=counts["ratio"].to_numpy(), jitter=False, color=style.GREY, size=4, ax=dots
    )
    dots.axhline(score, color=style.MODULES)
    dots.set(xlabel="Number of top modules, N", ylabel="New OP / old OP")
    dots.set_title(f"B  All splits: mean {score:.3f}")
    return figure


def beside_the_paper(
    pooled: Mapping[str, pd.DataFrame], reported: pd.Series, colours: Mapping[str, str]
) -> Figure:
    """A titled panel for each table of intervals by ``design`` and ``method``.

    Each also shows the mean and the range of the AUCs that are ``reported`` for its designs.
    """
    papers = reported.groupby("design").agg(estimate="mean", low="min", high="max")
    papers = papers.reset_index().assign(method="OP in the paper")
    figure = plt.figure(figsize=(style.WIDTH, 2.9))
    panels = figure.subplots(1, len(pooled), sharex=True, squeeze=False)[0]
    for axes, (title, ours) in zip(panels, pooled.items(), strict=True):
        rows = pd.concat([ours, papers[papers["design"].isin(ours["design"])]])
        forest(axes, rows, "design", "method", {**colours, "OP in the paper": style.INK}, 0.5)
        axes.set(title=title, xlabel="C-index or AUC")
    style.legend_below(figure)
    return figure


def roc_by_design(points: pd.DataFrame) -> Figure:
    """A row of ROC curves for each ``method``, a column for each ``design``, a curve a cohort."""
    methods, designs = points["method"].unique(), points["design"].unique()
    tones = dict(zip(points["cohort"].unique(), cycle(style.NEUTRALS)))
    figure = plt.figure(figsize=(style.WIDTH, 0.8 + 1.65 * len(methods)))
    grid = figure.subplots(len(methods), len(designs), sharex=True, sharey=True, squeeze=False)
    for (row, column), axes in np.ndenumerate(grid):
        shown = (points["method"] == methods[row]) & (points["design"] == designs[column])
        roc(axes, points[shown], tones, "cohort")
        axes.set(ylabel=f"{methods[row]}\nTrue positive rate")
        axes.set_title("" if row else designs[column].capitalize())
        axes.label_outer()
    style.legend_below(figure, 5)
    return figure


def shuffled_aucs(null: pd.DataFrame, real: pd.Series) -> Figure:
    """Each cohort's C-index under its true labels, among those under shuffled ones."""
    figure, axes = plt.subplots(figsize=(style.WIDTH, 1.2 + 0.5 * null.shape[1]))
    axes.set(xlim=(0, 1), xlabel="Leave-one-out C-index")
    axes.axvline(0.5, **style.GUIDE)
    dots = {"color": style.CONTROL, "size": 3.5, "label": "permuted labels", "warn_thresh": 1}
    sns.swarmplot(null.rename(columns=style.label), orient="h", ax=axes, **dots)
    rows = range(null.shape[1])
    axes.plot(real[null.columns], rows, "D", c=style.MODULES, ms=6, zorder=4, label="true labels")
    axes.set(ylim=(null.shape[1] - 0.5, -0.5), ylabel="")
    style.legend_below(figure, 2)
    return figure


def operating_point(
    tested: pd.DataFrame, points: pd.DataFrame, threshold: float, rates: pd.Series
) -> Figure:
    """The ``score`` of each ``label`` about a threshold, and its place on the ROC curve."""
    figure, (strip, curve) = plt.subplots(1, 2, figsize=(style.WIDTH, 2.7), width_ratios=(2, 1))
    outcome = tested["label"].map({1: "poor", 0: "good"}).to_numpy()
    colours = {"poor": style.POOR, "good": style.GOOD}
    dots = {"order": list(colours), "palette": colours, "size": 4.5, "warn_thresh": 1}
    sns.swarmplot(
        x=tested["score"].to_numpy(), y=outcome, hue=outcome, legend=False, ax=strip, **dots
    )
    strip.axvline(threshold, color=style.INK, linewidth=1)
    strip.set(xlabel="OP score (called poor to the right of the line)", ylabel="True outcome")
    strip.set_title(", ".join(f"{name} {rate:.0%}" for name, rate in rates.items()).capitalize())
    roc(curve, points, dict.fromkeys(points["method"], style.MODULES))
    x, y = 1 - rates["specificity"], rates["sensitivity"]
    curve.plot([0, x], [1, y], "--o", color=style.INK, linewidth=0.7, markevery=[1], markersize=6)
    return figure
