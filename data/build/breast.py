"""The four breast cohorts, from SurvSet. Each is its expression and its clinical table."""

import numpy as np
import pandas as pd

from analysis_lib.sources.breast import nki_samples
from analysis_lib.sources.plain import MONTHS_A_YEAR, by_gene, by_symbol
from analysis_lib.sources.r_files import numbers

from .identifiers import annotation
from .packages import Packages

Tables = tuple[pd.DataFrame, pd.DataFrame]

# The rows of the 32 arrays that are in both van 't Veer's table and van de Vijver's.
VDV_ROWS = [3, 5, 6, 7, 8, 10, 11, 12, 13, 16, 25, 26, 27, 28, 35, 37, 38, 44, 47, 50]
VDV_ROWS += [*range(55, 62), *range(70, 75)]
DBCD_ROWS = [0, 1, 2, 220, 4, 226, *range(6, 32)]
SAME_PROBE = 0.9995
# A value that more of one array's 12,793 genes share was filled in, not measured.
MOST_TIES = 50


def nki(packages: Packages) -> Tables:
    """van de Vijver 2002. Its probes are anonymous, and are named from van 't Veer's table."""
    table = _survset(packages, "DBCD")
    table.index = nki_samples(len(table))
    probes = _features(table, "num_") * np.log2(10)
    accessions = _name_probes(probes, _features(_survset(packages, "vdv"), "num_"))
    known = annotation(packages.gene_database, "accessions", "accession").drop_duplicates()
    entrez = known.drop_duplicates("name", keep=False).set_index("name")["entrez"]
    ids = accessions.str.removesuffix("_RC").map(entrez)
    return by_gene(probes.loc[accessions.index], ids), _outcome(table, per_year=1)


def duke(packages: Packages) -> Tables:
    """Bild 2006."""
    table = _survset(packages, "gse3143")
    return by_symbol(_symbols(table)), _outcome(table).assign(er=table["num_erlev"].clip(upper=1))


def sorlie(packages: Packages) -> Tables:
    """Sorlie 2003. Each array's gaps were filled with one constant; they are gaps again here."""
    table = _survset(packages, "gse4335")
    values = _symbols(table)
    measured = values.apply(lambda array: array.mask(array.map(array.value_counts()) > MOST_TIES))
    clinical = _outcome(table).assign(
        age=table["num_age"],
        grade=numbers(table["fac_grade"]),
        size=numbers(table["fac_tumor_size"]),
        er=numbers(table["fac_er_status"]),
        node=numbers(table["fac_node_status"]).clip(upper=1),
    )
    return by_symbol(measured).dropna(how="all"), clinical


def unc(packages: Packages) -> Tables:
    """Hu 2006."""
    table = _survset(packages, "gse1992")
    clinical = _outcome(table).assign(
        age=table["num_age"],
        grade=numbers(table["fac_grade"]),
        size=numbers(table["fac_size"]),
        er=numbers(table["fac_er_positive"]),
        node=numbers(table["fac_node_status"]),
    )
    is_later = clinical.index.str.endswith(("-Met", "-RECUR"))
    clinical["sample_type"] = np.where(is_later, "metastasis or recurrence", "primary")
    return by_symbol(_symbols(table)), clinical


def _name_probes(anonymous: pd.DataFrame, named: pd.DataFrame) -> pd.Series:
    """The name of each probe whose values on the shared arrays are those of a named one."""
    ours, theirs = anonymous.iloc[:, DBCD_ROWS], named.iloc[:, VDV_ROWS]
    correlation = np.corrcoef(ours, theirs)[: len(ours), len(ours) :]
    names = pd.Series(named.index[correlation.argmax(axis=1)], index=anonymous.index)
    return names[correlation.max(axis=1) > SAME_PROBE]


def _survset(packages: Packages, name: str) -> pd.DataFrame:
    file = packages.read("survset", f"SurvSet/resources/pickles/{name}.pickle")
    return pd.read_pickle(file).set_index("pid")


def _features(table: pd.DataFrame, prefix: str) -> pd.DataFrame:
    return table.filter(like=prefix).T.rename(index=lambda name: name.removeprefix(prefix))


def _symbols(table: pd.DataFrame) -> pd.DataFrame:
    return _features(table, "num_HS_").rename(index=lambda name: name.replace("_", "-"))


def _outcome(table: pd.DataFrame, per_year: int = MONTHS_A_YEAR) -> pd.DataFrame:
    return pd.DataFrame({"years": table["time"] / per_year, "event": table["event"]})
