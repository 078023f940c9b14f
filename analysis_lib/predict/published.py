"""Published prognostic signatures, as rivals to any score. data/README.md gives their origins."""

import re

from .._runtime.paths import DATA
from ..io.gene_sets import read_gene_sets
from .signature import Signature


def _shared(weight: float, *genes: str) -> dict[str, float]:
    return dict.fromkeys(genes, weight / len(genes))


# Paik 2004, without its floors on the HER2 and proliferation groups.
_BREAST_RECURRENCE = {
    **_shared(1.04, "MKI67", "AURKA", "BIRC5", "CCNB1", "MYBL2"),
    **_shared(0.10, "MMP11", "CTSV"),
    **{gene: 0.47 * share for gene, share in {"GRB7": 0.9, "ERBB2": 0.1}.items()},
    **{g: -0.34 * n / 4 for g, n in {"ESR1": 0.8, "PGR": 1.2, "BCL2": 1, "SCUBE2": 1}.items()},
    "CD68": 0.05,
    "GSTM1": -0.08,
    "BAG1": -0.07,
}
_COLON_RECURRENCE = {
    **_shared(0.15, "BGN", "FAP", "INHBA"),
    **_shared(-0.30, "MKI67", "MYC", "MYBL2"),
    "GADD45B": 0.15,
}
# By the words for a disease: each one's weights or its sets' name, and who cannot judge it.
_PUBLISHED: dict[str, dict[str, tuple[str | dict[str, float], tuple[str, ...]]]] = {
    "breast|BRCA": {
        "70-gene": ("VANTVEER", ("nki",)),
        "76-gene": ("WANG", ("wang", "gse2034")),
        "genomic grade": ("SOTIRIOU", ()),
        "21-gene": (_BREAST_RECURRENCE, ()),
        "Naderi": ("NADERI", ()),
    },
    "colorectal|colon|rectal|rectum|CRC|COAD|READ|COADREAD": {"7-gene": (_COLON_RECURRENCE, ())},
    # The classes are TCGA's, but it was these two cohorts that showed which of them does worse.
    "glioma|glioblastoma|GBM": {"mesenchymal-proneural": ("VERHAAK", ("phillips", "freije"))},
    "lymphoma|DLBCL": {"Shipp": ("SHIPP", ())},
    "ovarian|ovary": {"Bonome": ("BONOME", ())},
    "bladder|BLCA": {},
}
DISEASES = {words.partition("|")[0]: words for words in _PUBLISHED}


def usual_name(disease: str) -> str:
    """What the atlas calls a disease: "colorectal" for "Colon cancer". Any other, in lower case."""
    text = disease.replace("_", " ")
    known = (name for name, words in DISEASES.items() if re.search(rf"(?i)\b({words})\b", text))
    return next(known, disease.casefold())


def published_signatures(disease: str) -> dict[str, Signature]:
    """The disease's published signatures by name, if it has any. Each approximates its assay."""
    sets = read_gene_sets(DATA / "knowledge" / "signatures.gmt.gz")
    signatures = _PUBLISHED.get(DISEASES.get(usual_name(disease), ""), {})

    def signed(name: str) -> dict[int, float]:
        return dict.fromkeys(sets[f"{name}_UP"], 1.0) | dict.fromkeys(sets[f"{name}_DN"], -1.0)

    return {
        f"{name} (approximated)": Signature(
            signed(genes) if isinstance(genes, str) else dict(genes), learnt_from
        )
        for name, (genes, learnt_from) in signatures.items()
    }
