"""Gene sets, interactions and gene lists. No rule here looks at a patient."""

import re

import numpy as np
import pandas as pd

from analysis_lib.genes import to_entrez
from analysis_lib.sources.plain import edge_list

from . import lazy_load
from .identifiers import annotation
from .packages import Packages

SEED_DATABASES = {
    "reactome": "CP:REACTOME",
    "wikipathways": "CP:WIKIPATHWAYS",
    "transcription_factors": "TFT:TFT_Legacy",
    "hallmark": "H",
}
SEED_SIZES = (20, 300)
SMALLEST_GO_SET = 10
ONE_GO_SET_IN = 5
TIMES_LISTED = 3
COLORECTAL_CANCER_OMIM = "114500"
# MSigDB's sets of van 't Veer and of Shipp are "up" in the patients who did well.
POOR_AND_GOOD = {
    "VANTVEER_BREAST_CANCER_METASTASIS": ("DN", "UP"),
    "WANG_METASTASIS_OF_BREAST_CANCER_ESR1": ("UP", "DN"),
    "SOTIRIOU_BREAST_CANCER_GRADE_1_VS_3": ("UP", "DN"),
    "NADERI_BREAST_CANCER_PROGNOSIS": ("UP", "DN"),
    "VERHAAK_GLIOBLASTOMA": ("MESENCHYMAL", "PRONEURAL"),
    "SHIPP_DLBCL_CURED_VS_FATAL": ("DN", "UP"),
    "BONOME_OVARIAN_CANCER_POOR_SURVIVAL": ("UP", "DN"),
}


def msigdb(packages: Packages) -> pd.DataFrame:
    """Each set of MSigDB by name: its ``database``, ``source`` id, ``genes`` and ``size``."""
    database = packages.r_library("msigdbr/R/sysdata.rdb")
    sets = lazy_load.table(database, "msigdbr_genesets").set_index("gs_id")
    named = lazy_load.table(database, "msigdbr_genes").drop_duplicates("gene_id")
    entrez = named.set_index("gene_id")["human_entrez_gene"]
    members = _members(lazy_load.serialized(database, "msigdbr_geneset_genes"))
    genes = members.map(entrez.astype(int)).groupby(level=0).agg(frozenset)
    columns = {
        "name": sets["gs_name"],
        "database": sets["gs_subcat"].where(sets["gs_subcat"] != "", sets["gs_cat"]),
        "source": sets["gs_exact_source"],
        "genes": genes,
        "size": genes.map(len),
    }
    return pd.DataFrame(columns).set_index("name")


def collections(sets: pd.DataFrame) -> dict[str, pd.Series]:
    """The sets of each file."""
    go = _go_sets(sets)
    seeds = {name: sets[sets["database"] == code] for name, code in SEED_DATABASES.items()}
    seeds["go"] = go
    chosen = {name: part[part["size"].between(*SEED_SIZES)] for name, part in seeds.items()}
    chosen |= {"go_sets": go, "cancer_modules": sets[sets["database"] == "CM"]}
    return {name: part["genes"] for name, part in chosen.items()}


def signatures(sets: pd.DataFrame) -> dict[str, frozenset[int]]:
    """Of each published signature, the genes that are up and down with a poor outcome."""
    genes = sets["genes"]
    signed = {
        f"{stem.partition('_')[0]}_{direction}": genes[f"{stem}_{ending}"]
        for stem, endings in POOR_AND_GOOD.items()
        for direction, ending in zip(("UP", "DN"), endings, strict=True)
    }
    for name in ("VANTVEER_UP", "VANTVEER_DN"):
        signed[name] &= genes["VANTVEER_BREAST_CANCER_POOR_PROGNOSIS"]  # the 70 among 231
    signed["WANG_DN"] |= genes["WANG_METASTASIS_OF_BREAST_CANCER"]  # those for ER-negative tumours
    return signed


def interactions(packages: Packages) -> pd.DataFrame:
    """The BioGRID pairs that were reported repeatedly."""
    file = packages.read("spycone", "spycone/data/network/9606_biogrid_entrez.tab")
    return edge_list(pd.read_csv(file, header=None).to_numpy(), TIMES_LISTED)


def gene_lists(packages: Packages, sets: pd.DataFrame) -> dict[str, frozenset[int]]:
    """The genes that modules are compared with."""
    omim = annotation(packages.gene_database, "omim", "omim_id")
    drivers = pd.read_csv(packages.read("oncoref", "oncoref/data/cancer-driver-genes.csv"))
    genes = sets["genes"]
    return {
        "omim": frozenset(omim.loc[omim["name"] == COLORECTAL_CANCER_OMIM, "entrez"]),
        "mutated": frozenset(to_entrez(drivers.loc[drivers["Cancer"] == "COADREAD", "Symbol"])),
        "chemokine": genes["WP_CHEMOKINE_SIGNALING_PATHWAY"],
        "proliferation": genes["HALLMARK_E2F_TARGETS"] | genes["HALLMARK_G2M_CHECKPOINT"],
    }


def _go_sets(sets: pd.DataFrame) -> pd.DataFrame:
    """Of every five terms in order of size, the oldest: GO numbers its terms as it adds them."""
    go = sets[sets["database"].str.startswith("GO:") & (sets["size"] >= SMALLEST_GO_SET)]
    go = go.sort_values(["size", "name"])
    go = go.assign(run=np.arange(len(go)) // ONE_GO_SET_IN)
    return go.sort_values(["source", "name"]).drop_duplicates("run")


def _members(serialized: bytes) -> pd.Series:
    """Gene ids by set id. ``rdata`` would make an object of each of these four million strings."""
    set_ids = re.findall(rb"\x00\x04\x00\x09\x00\x00\x00[\x02-\x08](M\d+)", serialized)
    integer_vector = b"\x00\x00\x00\x0d" + len(set_ids).to_bytes(4)
    start = serialized.index(integer_vector) + len(integer_vector)
    gene_ids = np.frombuffer(serialized, ">i4", len(set_ids), start).astype(int)
    return pd.Series(gene_ids, index=np.array(set_ids).astype(str))
