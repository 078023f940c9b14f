"""What Li 2012 reports of the overlap classifier, and of the methods that it is compared with."""

import pandas as pd

from ..evaluate.intervals import interval_texts
from ..experiments.li import GAIN, GENES, ON_TEST
from ..experiments.li import LEAVE_ONE_OUT as LOO
from .old import Claims, Finding, Row, completed

MEASURES = ("AUC", "accuracy", "sensitivity", "specificity")
# Percentages from the paper's text, which contradicts itself on 18 tumours. There we take the
# accuracies given first, read the closing list of "accuracy" as AUCs, and take its other rates.
_REPORTED = (
    (LOO, "OP", "German", 79, 76, 65, 93),
    (LOO, "OP", "Barrier", 79, 74, 72, 84),
    (LOO, "OP", "GSE5206", 70, 68, None, None),
    (LOO, "Lin07", "German", None, 71, 62, 79),
    (LOO, "Garman08", "German", None, 69, 41, 88),
    (LOO, "Garman08", "GSE5206", None, 90, None, None),
    (LOO, "Barrier06", "Barrier", None, 80, 75, 85),
    (LOO, "Wang04", "Barrier", None, 67, None, None),
    ("train on 34", "OP", "German", 80, 78, 80, 76),
    ("train on 34", "OP", "Barrier", None, 81, 78, 86),
    ("train on 34", "OP", "GSE5206", 66, 70, 74, 68),
    ("train on 34", "Barrier06", "Barrier", None, 80, 91, 72),
    ("train on 34", "Wang04", "Barrier", None, 70, None, None),
    ("train on 18", "OP", "German", 73, 72, 71, 73),
    ("train on 18", "OP", "Barrier", 67, 66, 62, 71),
    ("train on 18", "OP", "GSE5206", 75, 66, 63, 67),
    ("train on 18", "Barrier06", "Barrier", None, 74, None, 67),
    ("train on 18", "Wang04", "Barrier", None, 65, None, None),
    ("train on 10", "OP", "German", 68, 69, 67, 71),
    ("train on 10", "OP", "Barrier", 68, 71, 73, 67),
    ("train on 10", "OP", "GSE5206", 63, 74, 66, 69),
    ("train on 10", "Barrier06", "Barrier", None, 66, None, 57),
    ("train on 10", "Wang04", "Barrier", None, 63, None, None),
)
DESIGNS = {LOO: "loo", "train on 34": "34", "train on 18": "18", "train on 10": "10"}
SLACK = 0.05
NEAR = f"at least the paper's lowest, less {SLACK}"


def reported() -> pd.DataFrame:
    """The paper's figures as fractions, by design, method and cohort."""
    keys = ["design", "method", "cohort"]
    return pd.DataFrame(_REPORTED, columns=[*keys, *MEASURES]).set_index(keys) / 100


def _papers(design: str, measure: str) -> list[float]:
    values = (row[3 + MEASURES.index(measure)] for row in _REPORTED if row[:2] == (design, "OP"))
    return [value / 100 for value in values if isinstance(value, int)]


def _listed(design: str, measure: str) -> str:
    spec = ".2f" if measure == "AUC" else ".0%"
    return f"{measure} " + ", ".join(format(value, spec) for value in _papers(design, measure))


def _design_rows(design: str, key: str) -> list[Row]:
    how = "by leave-one-out" if design == LOO else f"from {key} training tumours"
    return [
        (f"{key}_auc", f"OP ranks patients by risk, {how}", _listed(design, "AUC"),
         f"In every cohort, the AUC is {NEAR}."),
        (f"{key}_accuracy", f"OP calls outcome rightly, {how}",
         "; ".join(_listed(design, measure) for measure in MEASURES[1:]),
         f"In every cohort, with a threshold from training data, each rate is {NEAR}."),
    ]  # fmt: skip


_ROWS = (
    *(row for design, key in DESIGNS.items() for row in _design_rows(design, key)),
    ("loo_papers_way", "OP's leave-one-out accuracy, measured the paper's way",
     _listed(LOO, "accuracy"),
     f"In every cohort, with the paper's modules, patients and threshold, it is {NEAR}."),
    ("consistent", "OP's accuracy varies little between cohorts",
     "8 points, against 21 for Garman08",
     "Leave-one-out accuracies are within 10 points, and every AUC's interval is above 0.5."),
    ("small_training", "OP loses little with only 10 training tumours",
     "AUC falls by 0.07 to 0.11",
     "In every cohort, the AUC falls by at most 0.11, and its interval stays above 0.5."),
    ("less_variable", "OP's accuracy varies half as much between training sets as a signature's",
     "a range of 13 points, against 31 and 26",
     "Its mean range, over cohorts and training sizes, is at most 0.6 of the signature's."),
    ("beats_genes", "OP predicts better than gene signatures",
     "accuracy 5 to 7 points higher (German)",
     "The paired interval of the leave-one-out AUC gain is above 0 somewhere, and nowhere below."),
    ("published_methods", "OP matches or beats Lin07, Garman08, Barrier06 and Wang04",
     "accuracy from 22 points lower to 11 higher", "Needs those methods on the paper's patients."),
)  # fmt: skip
CLAIMS = Claims("li", {"09": _ROWS})


def findings(table: pd.DataFrame, papers_way: pd.DataFrame | None, method: str) -> list[Finding]:
    """The verdicts on ``method``, from performance tables of the fair designs and the paper's."""
    ours = table[table["method"] == method]
    by_design = {design: _indexed(rows) for design, rows in ours.groupby("design")}
    verdicts = []
    for design in by_design:
        verdicts += [_auc(by_design[design], design), _rates(by_design[design], design)]
    if papers_way is not None and len(papers_way):
        verdicts.append(_papers_way(_indexed(papers_way).loc[ON_TEST[0]]))
    if (left_out := by_design.get(LOO)) is not None:
        verdicts.append(_beats_genes(left_out.loc[GAIN]))
        if len(left_out.loc["AUC"]) > 1:
            verdicts.append(_consistent(left_out))
        if (small := by_design.get("train on 10")) is not None:
            verdicts.append(_small_training(left_out.loc["AUC"], small.loc["AUC"]))
    if (ours["repeats"] > 1).any():
        verdicts.append(
            _less_variable(table.query("measure == 'accuracy' and repeats > 1"), method)
        )
    verdicts.append(CLAIMS["published_methods"].untestable("those patients are not in the study"))
    return completed(CLAIMS, verdicts, "too few cohorts, patients or repeats for this design")


def _indexed(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.set_index(["measure", "cohort"])


def _by_cohort(texts: pd.Series) -> str:
    return "; ".join(f"{cohort}: {text}" for cohort, text in texts.items())


def _near(rows: pd.DataFrame, design: str, measure: str) -> bool:
    return bool((rows["estimate"] >= min(_papers(design, measure)) - SLACK - 1e-9).all())


def _accuracy(row: pd.Series) -> str:
    rate = row["estimate"]
    if row["repeats"] > 1:
        return f"{rate:.0%} (range {row['min']:.0%} to {row['max']:.0%})"
    return f"{rate:.0%} ± {196 * (rate * (1 - rate) / row['tested']) ** 0.5:.0f}"


def _auc(rows: pd.DataFrame, design: str) -> Finding:
    ours, holds = _by_cohort(interval_texts(rows.loc["AUC"])), _near(rows.loc["AUC"], design, "AUC")
    return CLAIMS[f"{DESIGNS[design]}_auc"].judge(ours, holds)


def _rates(rows: pd.DataFrame, design: str) -> Finding:
    texts = (
        rows.loc["accuracy"].apply(_accuracy, axis=1)
        + rows.loc["sensitivity"]["estimate"].map(", sens. {:.0%}".format)
        + rows.loc["specificity"]["estimate"].map(", spec. {:.0%}".format)
    )
    holds = all(_near(rows.loc[measure], design, measure) for measure in MEASURES[1:])
    return CLAIMS[f"{DESIGNS[design]}_accuracy"].judge(_by_cohort(texts), holds)


def _papers_way(accuracy: pd.DataFrame) -> Finding:
    ours = _by_cohort(accuracy.apply(_accuracy, axis=1))
    return CLAIMS["loo_papers_way"].judge(ours, _near(accuracy, LOO, "accuracy"))


def _beats_genes(gain: pd.DataFrame) -> Finding:
    holds = (gain["low"] > 0).any() and not (gain["high"] < 0).any()
    return CLAIMS["beats_genes"].judge(f"AUC gain, {_by_cohort(interval_texts(gain))}", holds)


def _consistent(rows: pd.DataFrame) -> Finding:
    low, high = rows.loc["accuracy"]["estimate"].agg(["min", "max"])
    above = rows.loc["AUC"]["low"] > 0.5
    ours = f"{low:.0%} to {high:.0%}; {above.sum()} of {len(above)} cohorts above chance"
    return CLAIMS["consistent"].judge(ours, high - low <= 0.1 and above.all())


def _small_training(left_out: pd.DataFrame, small: pd.DataFrame) -> Finding:
    before = left_out["estimate"].reindex(small.index)
    ours = _by_cohort(before.map("from {:.2f} to ".format) + interval_texts(small))
    holds = (before - small["estimate"] <= 0.11).all() and (small["low"] > 0.5).all()
    return CLAIMS["small_training"].judge(ours, holds)


def _less_variable(accuracy: pd.DataFrame, method: str) -> Finding:
    points = 100 * (accuracy["max"] - accuracy["min"])
    op, signature = (points[accuracy["method"] == name] for name in (method, GENES))
    text = " against ".join(
        f"{ranges.mean():.0f} points ({ranges.min():.0f} to {ranges.max():.0f})"
        for ranges in (op, signature)
    )
    return CLAIMS["less_variable"].judge(text, op.mean() <= 0.6 * signature.mean())
