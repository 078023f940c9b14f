"""The atlas's cohorts, from the three kinds of file that they come in."""

from pathlib import Path

import pandas as pd

from .plain import DAYS_A_YEAR, MONTHS_A_YEAR, by_gene, by_symbol
from .r_files import by_probe, matrix, numbers, read_object, read_objects

GLIOVIS_CLINICAL_COLUMNS = 8
CURATED_DAYS_A_MONTH = 30
GRADES = {"I": 1, "II": 2, "III": 3, "IV": 4}
SEXES = {"f": "female", "m": "male"}
# A bladder tumour's T category is its `size`, as a breast tumour's is.
CURATED_NUMBERS = {
    "age": "age", "age_at_initial_pathologic_diagnosis": "age", "tumorstage": "stage",
    "grade": "grade", "T": "size", "N": "node",
}  # fmt: skip


def gliovis(dataset: Path) -> pd.DataFrame:
    """A glioma series of GlioVis, on a log2 scale."""
    return by_symbol(read_objects(dataset)["expr"].iloc[:, GLIOVIS_CLINICAL_COLUMNS:].T)


def gliovis_clinical(dataset: Path) -> pd.DataFrame:
    """Overall survival. Subtype and CIMP status were predicted from expression, and stay out."""
    tables = read_objects(dataset)
    # Ducray's table of patients lacks four arrays, so the outcome is the one beside the expression.
    own = tables["expr"].iloc[:, :GLIOVIS_CLINICAL_COLUMNS]
    more = tables["pData"].set_index("Sample").reindex(own.index, columns=["Age", "Gender"])
    histology = own["Histology"].astype(str)
    # Nutt and Ducray give no grade, but have only glioblastomas and anaplastic oligodendrogliomas.
    implied = histology.map({"GBM": 4, "Oligodendroglioma": 3})
    columns = {
        "years": numbers(own["survival"]) / MONTHS_A_YEAR,
        "event": numbers(own["status"]),
        "age": numbers(more["Age"]),
        "sex": more["Gender"].astype(str).str[0].str.lower().map(SEXES),
        "grade": own["Grade"].astype(str).map(GRADES).fillna(implied),
        "oligodendroglial": histology.isin(["Oligodendroglioma", "Mixed glioma"]).astype(int),
        "sample_type": own["Recurrence"]
        .isin(["Recurrent"])
        .map({True: "recurrent", False: "tumor"}),
    }
    return pd.DataFrame(columns).dropna(axis=1, how="all")


def gliovis_with_repeats(dataset: Path) -> pd.DataFrame:
    """The same for Freije's series, which does not say which arrays are one patient's.

    Arrays with the very same record are taken to be. Those of two operations could be any that
    agree in sex, vital status and, within a year, age at the end of follow-up.
    """
    clinical = gliovis_clinical(dataset)
    record = [clinical[name] for name in ("sex", "event", "age", "years")]
    last_age = (clinical["age"] + clinical["years"]).sort_values()
    gaps = last_age.groupby(record[:2]).transform(lambda ages: (ages.diff() > 1).cumsum())
    return clinical.assign(
        patient=clinical.index.to_series().groupby(record).transform("first"),
        split_group=clinical.groupby([*record[:2], gaps]).ngroup(),
    )


def lenz(table: Path, probes: Path) -> pd.DataFrame:
    """One arm of Lenz 2008, on a log2 scale."""
    return by_probe(read_object(table).drop(columns=["survtime", "status"]).T, probes)


def lenz_clinical(table: Path) -> pd.DataFrame:
    """Overall survival. A death at a time of 0 is the earliest one, and counts."""
    patients = read_object(table)
    return pd.DataFrame({"years": patients["survtime"], "event": patients["status"]})


def annotated(arrays: Path) -> pd.DataFrame:
    """An ExpressionSet by probe, which has each probe's Entrez id."""
    series = read_object(arrays)
    values = matrix(series.assayData["exprs"])
    return by_gene(values, numbers(series.featureData.data["EntrezGene.ID"])[values.index])


def curated_clinical(arrays: Path) -> pd.DataFrame:
    """Overall survival in a bladder or ovarian series, where the living have ``days_to_death`` too.

    Its ``batch`` is only the day of scanning, too fine to compare patients within.
    """
    table = read_object(arrays).phenoData.data.dropna(axis=1, how="all").astype(object)
    words = table.reindex(columns=["gender", "histological_type", "debulking", "summarygrade"])
    clinical = table.filter(CURATED_NUMBERS).rename(columns=CURATED_NUMBERS).apply(numbers)
    columns = {
        "years": numbers(table["days_to_death"]) / DAYS_A_YEAR,
        "event": table["vital_status"].map({"deceased": 1, "living": 0}),
        "grade": words["summarygrade"].map({"low": 1, "high": 3}),
        **clinical,
        "sex": words["gender"].map(SEXES),
        # Serous in the ovary, and transitional-cell in the bladder.
        "usual_histology": words["histological_type"].dropna().isin(["ser", "tcc"]).astype(int),
        "suboptimal_debulking": words["debulking"].map({"optimal": 0, "suboptimal": 1}),
        "sample_type": table["sample_type"],
    }
    return pd.DataFrame(columns, table.index).dropna(axis=1, how="all")


def curated_clinical_in_weeks(arrays: Path) -> pd.DataFrame:
    """The same for GSE5287. Its "months" reach 420, longer than cisplatin had been in use."""
    clinical = curated_clinical(arrays)
    return clinical.assign(years=clinical["years"] * 7 / CURATED_DAYS_A_MONTH)
