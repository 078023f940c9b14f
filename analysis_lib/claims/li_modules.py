"""Li 2012 on its networks and top modules."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..experiments.li import CUT_OFF
from ..gene_sets import GeneSets
from ..modules.network import pairs_among
from .old import Claims, Finding

LAST = 500
PAPER_SETS, MARGIN = 1454, 0.2
SIZE_RULE = "Within 20% of the paper's count, on a study that has the paper's 1,454 GO sets."

_ROWS = (
    ("go_genes", "The GO sets cover about 8,300 genes", "8,299 genes", SIZE_RULE),
    (
        "interactome",
        "About 6,500 of the GO genes are joined by about 30,000 interactions",
        "6,511 genes, 29,694 interactions",
        SIZE_RULE,
    ),
    (
        "network_genes",
        "The first cohort's GO networks hold about 4,400 genes",
        "4,428 genes",
        SIZE_RULE,
    ),
    (
        "top_modules_p",
        "The top 500 modules are all differentially expressed, in both cohorts",
        "p ≤ 0.005",
        "The 500th module's p-SAGE p is at most 0.005 in each of the first two cohorts.",
    ),
)
CLAIMS = Claims("li", {"07": _ROWS})


def size_findings(go_sets: GeneSets, pairs: np.ndarray, networked: int) -> list[Finding]:
    """The counts of the paper's inputs. They are exact, so they carry no interval.

    ``pairs`` are the study's interactions, and ``networked`` the first cohort's genes in a network.
    """
    go_genes = go_sets.genes()
    pairs = pairs_among(pairs, go_genes)
    joined = len(np.unique(pairs))
    counts = {
        "go_genes": {"genes": (len(go_genes), 8299)},
        "interactome": {"genes": (joined, 6511), "interactions": (len(pairs), 29694)},
        "network_genes": {"genes": (networked, 4428)},
    }
    findings = []
    for name, compared in counts.items():
        claim = CLAIMS[name]
        ours = ", ".join(f"{count:,} {unit}" for unit, (count, _) in compared.items())
        if len(go_sets) == PAPER_SETS:
            close = all(abs(count / paper - 1) <= MARGIN for count, paper in compared.values())
            findings.append(claim.judge(ours, close))
        else:
            findings.append(claim.untestable(f"{ours}, from {len(go_sets):,} other GO sets"))
    return findings


def top_p_finding(curves: Mapping[str, pd.DataFrame]) -> Finding:
    """From each cohort's ``ranks_against_permutations``: whether the 500th module passes."""
    claim, pair = CLAIMS["top_modules_p"], dict(list(curves.items())[:2])
    if len(pair) < 2 or min(map(len, pair.values())) < LAST:
        return claim.untestable(f"needs two cohorts with an outcome and {LAST} modules each")
    rows = {name: curve.iloc[LAST - 1] for name, curve in pair.items()}
    ours = "; ".join(
        f"{name}: {row['real']:.2g} (95% of permutations: {row['low']:.2g} to {row['high']:.2g}), "
        f"or {row['with duplicates']:.2g} with duplicate modules kept"
        for name, row in rows.items()
    )
    return claim.judge(ours, all(row["real"] <= CUT_OFF for row in rows.values()))
