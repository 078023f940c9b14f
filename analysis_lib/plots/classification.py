"""The figures of van Vliet's comparison of genes and modules."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from ..errors import NotApplicable
from ..evaluate.measures import AUC
from ..evaluate.result import Benchmark
from ..predict.double_loop import DoubleLoop
from . import style
from .meta_analysis import pooled_forest
from .panels import forest, roc

COLOURS = {"Genes": style.GENES} | dict(
    zip(("BC", "BCC", "HCC", "S456"), style.MODULE_SHADES, strict=True)
)
_BY_KIND = {"hue": "features", "palette": COLOURS}


def selection_bias(areas: pd.DataFrame) -> Figure:
    """The ``AUC`` by ``selection``, where ``shuffle`` 0 has the true outcomes."""
    figure, axes = plt.subplots(figsize=(style.WIDTH, 1.8))
    true, shuffled = areas[areas["shuffle"] == 0], areas[areas["shuffle"] > 0]
    where = {"x": "AUC", "y": "selection", "ax": axes}
    sns.swarmplot(shuffled, **where, color=style.CONTROL, label="Shuffled: nothing to find")
    sns.scatterplot(true, **where, color=style.GENES, marker="*", s=170, label="True outcomes")
    axes.axvline(0.5, **style.GUIDE)
    axes.set(xlabel="Cross-validated AUC", ylabel="Genes selected", ylim=(1.5, -0.5))
    style.legend_below(figure)
    return figure


def signature_size(loops: Mapping[str, DoubleLoop]) -> Figure:
    """The double loop's error by size, and the sizes that its inner loops chose."""
    figure, (errors, chosen) = plt.subplots(1, 2, figsize=(style.WIDTH, 2.8), sharex=True)
    bins = np.linspace(0, max(len(loop.curve) for loop in loops.values()), 21) + 0.5
    for kind, loop in loops.items():
        colour, curve = COLOURS[kind], loop.curve["inner"]
        errors.plot(curve, color=colour, label=f"{kind}: $n_{{opt}}$ = {loop.n_opt}")
        errors.plot(loop.n_opt, curve[loop.n_opt], "o", color=colour, ms=6)
        chosen.hist(loop.folds["n_features"], bins.tolist(), histtype="step", color=colour, lw=1.4)
        chosen.axvline(loop.n_opt, color=colour, linestyle="--", linewidth=0.8)
    errors.set(title="Error of the inner loop", ylabel="Mean balanced error")
    chosen.set(title="The size that each inner loop chose", ylabel="Outer folds")
    plt.setp(figure.axes, xlabel="Number of features")
    style.legend_below(figure)
    return figure


def one_size(points: pd.DataFrame, size: int) -> Figure:
    """The ROC curves of one gene signature, whose ``design`` is first training, then validation."""
    figure, axes = plt.subplots(figsize=(3.2, 3.6))
    colours = dict(zip(points["design"].unique(), (style.GREY, style.GENES), strict=False))
    roc(axes, points, colours, "design")
    axes.set_title(f"Number of genes: {size}")
    style.legend_below(figure, 1)
    return figure


def roc_grid(points: pd.DataFrame, min_tpr: float) -> Figure:
    """A panel for each ``design``, with the range of the partial area shaded."""
    experiments = points.groupby("design", sort=False)
    rows, columns = -(-len(experiments) // 3), min(3, len(experiments))
    figure = plt.figure(figsize=(style.WIDTH, 2.35 * rows + 0.35))
    for place, (name, curves) in enumerate(experiments, 1):
        axes = figure.add_subplot(rows, columns, place, title=name)
        axes.axhspan(min_tpr, 1, color=style.PALE, linewidth=0)
        roc(axes, curves, COLOURS)
        axes.label_outer()
    style.legend_below(figure, 5)
    return figure


def areas(whole: pd.DataFrame, partial: pd.DataFrame, min_tpr: float) -> Figure:
    """Both areas by ``experiment`` and ``features``, with their intervals."""
    height = 0.9 + 0.5 * len(whole.index.unique("experiment"))
    figure, (left, right) = plt.subplots(1, 2, figsize=(style.WIDTH, height), sharey=True)
    forest(left, whole.reset_index(), "experiment", "features", COLOURS, 0.5)
    forest(right, partial.reset_index(), "experiment", "features", COLOURS, (1 - min_tpr) ** 2 / 2)
    left.set_xlabel("AUC")
    right.set_xlabel(f"Partial area, true positive rate {min_tpr:g} to 1")
    style.legend_below(figure, 5)
    return figure


def rank_boxplots(ranks: Mapping[str, pd.DataFrame]) -> Figure:
    """For each measure, the ``rank`` of the ``features`` over the experiments."""
    figure, panels = plt.subplots(1, len(ranks), figsize=(style.WIDTH, 2.6), sharey=True)
    for axes, (measure, table) in zip(panels, ranks.items(), strict=True):
        rows = table.dropna(subset="rank").reset_index()
        where, last = {"x": "features", "y": "rank", "ax": axes}, rows["features"].nunique()
        looks = {"boxprops": {"alpha": 0.3}, "medianprops": {"color": style.INK, "linewidth": 1.6}}
        sns.boxplot(rows, **where, **_BY_KIND, **looks, width=0.6, showfliers=False)
        axes.set(title=measure, yticks=range(1, last + 1), ylim=(last + 0.4, 0.6))
        sns.swarmplot(rows, **where, **_BY_KIND, size=4.5).set_xlabel("")
    panels[0].set_ylabel("Rank in an experiment (1 is best)")
    return figure


def wilcoxon_tables(tests: Mapping[str, tuple[pd.DataFrame, pd.DataFrame]]) -> Figure:
    """For each measure, the pairwise and the grouped p-values, darker where smaller."""
    figure, panels = plt.subplots(
        len(tests), 2, figsize=(style.WIDTH, 1.9 * len(tests)), width_ratios=[5, 3.4], squeeze=False
    )
    looks = {"cmap": style.SEQUENTIAL, "vmin": 0, "vmax": 4, "linewidths": 0.7, "cbar": False}
    for row, (measure, tables) in zip(panels, tests.items(), strict=True):
        for axes, table, kind in zip(row, tables, ("pairs", "groups"), strict=True):
            axes.set_title(f"{measure}: {kind}")
            if len(table) < 2:
                style.explain_empty(axes, "The study has too few compendia to form these groups.")
                continue
            texts = table.map(lambda p: ("<0.001" if p < 0.001 else f"{p:.3f}") + "*" * (p < 0.05))
            sns.heatmap(
                -np.log10(table), annot=texts, fmt="", linecolor=style.PALE, ax=axes, **looks
            )
            axes.set_ylabel("")
            axes.tick_params(length=0, labelrotation=0)
    figure.supylabel("One-sided p: this type ranks better …")
    figure.supxlabel("… than this one")
    return figure


def halvings(overall: pd.DataFrame, each: pd.DataFrame) -> Figure:
    """For each ``contrast``, its interval by ``design``, over the estimate of ``each`` halving."""
    contrasts = overall.groupby("contrast", sort=False)
    size = style.WIDTH, 1.1 + 0.26 * overall["design"].nunique()
    figure, panels = plt.subplots(1, len(contrasts), figsize=size, sharex=True, squeeze=False)
    for axes, (contrast, rows) in zip(panels[0], contrasts, strict=True):
        forest(axes, rows, "design", reference=0)
        dots = each[each["contrast"] == contrast]
        dots = dots[dots.duplicated("design", keep=False)]
        heights = pd.Index(rows["design"]).get_indexer(dots["design"]) + 0.28
        axes.scatter(dots["estimate"], heights, 7, style.GREY, alpha=0.7, linewidths=0)
        axes.set_title(contrast)
        axes.label_outer()
    figure.supxlabel("Paired difference in C-index; the paper's side is to the right")
    return figure


def headline(result: Benchmark, training: str) -> Figure:
    """Modules (BC) less genes in each cohort and pooled, by the C-index and by the paper's AUC."""
    labelled = result.predictions.dropna(subset="label")
    parts = {
        "C-index, on all patients": result.meta_analysis("BC", "Genes"),
        "AUC, without those censored early": Benchmark(
            labelled.assign(event=labelled["label"])
        ).meta_analysis("BC", "Genes", AUC),
    }
    table = pd.concat(part.assign(disease=name) for name, part in parts.items())
    if table.empty:
        raise NotApplicable("No cohort gives a difference between genes and modules to draw.")
    label = f"Modules less genes, trained on {style.label(training, 20)}"
    figure = pooled_forest(table, label, 0, "+z.3f", sides=("genes better", "modules better"))
    reach = table[["low", "high", "estimate"]].abs().max(axis=None) * 1.05 or 0.1
    figure.axes[1].set_xlim(-reach, reach)
    figure.suptitle("Do modules predict outcome in new patients better than genes?", weight="bold")
    return figure
