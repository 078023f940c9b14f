import numpy as np
import pandas as pd
import pytest

from analysis_lib import InputError
from analysis_lib.io.clinical import parse_clinical


def parsed(columns, **options):
    return parse_clinical(pd.DataFrame({"sample": list("abcd"), **columns}), **options)


@pytest.mark.parametrize(
    ("column", "cells", "unit", "sizes"),
    [
        ("Tumour size", ["1.5 cm", "15 mm", "3,5CM", ""], "mm", [15, 15, 35, np.nan]),
        ("Size (cm)", ["1.5", "15 mm", "3.5", "2"], "mm", [15, 15, 35, 20]),
        ("tumor_diameter_mm", [15, 15, 35, 2], "mm", [15, 15, 35, 2]),
        ("Size", ["1.5 cm", "2", "3.5", "2"], "mm", [15, 20, 35, 20]),
        ("Size", [1.5, 2, 3.5, 2], None, [1.5, 2, 3.5, 2]),
        ("pT", ["1c", "ypT2", "3", "9"], "T category", [1, 2, 3, np.nan]),
    ],
)
def test_sizes_come_in_one_unit(column, cells, unit, sizes):
    table = parsed({column: cells}).table
    np.testing.assert_array_equal(table["size"], sizes)
    assert table.iloc[0].get("size_unit") == unit


@pytest.mark.parametrize(
    ("column", "cells", "cause"),
    [
        ("Tumour size", ["T1", "15", "T2", "35"], "mixes T categories"),
        ("T stage", ["1", "15 mm", "2", "3"], "mixes T categories"),
        ("Size", ["1.5 cm", "15", "2 cm", "35"], "could be mm or cm"),
        ("Size", ["1.5 cm", "15 mm", "8", "9"], "could be mm or cm"),
    ],
)
def test_sizes_of_several_kinds_are_refused(column, cells, cause):
    with pytest.raises(InputError, match=cause):
        parsed({column: cells})


NAMES = {
    "grade": ["WHO grade", "Nottingham grade", "SBR grade", "Elston grade", "Elston-Ellis grade",
              "Nottingham histologic grade", "Grade (WHO)", "FIGO grade", "NHG"],
    "stage": ["FIGO", "FIGO stage", "FIGO 2009 stage", "pStage", "AJCC 8th edition stage"],
    "size": ["pT", "cT", "ypT", "pT stage", "T classification"],
    "node": ["pN", "cN", "pN category", "Positive nodes"],
    None: ["Pt", "CT", "WHO", "Nottingham score"],
}  # fmt: skip


@pytest.mark.parametrize(("variable", "column"), [(v, c) for v in NAMES for c in NAMES[v]])
def test_ordinary_names(variable, column):
    found = parsed({column: [1, 2, 2, 1]}, event="none")
    assert found.table.columns[0] == (variable or column) and not found.doubts


def test_a_pathological_category_comes_before_a_clinical_one():
    assert set(parsed({"cT": "T1", "pT": "T2"}).table["size"]) == {2}


@pytest.mark.parametrize(("column", "variable"), [("ER", "er"), ("Nodes", "node"), ("LN", "node")])
def test_a_status_coded_1_and_2_is_ambiguous(column, variable):
    found = parsed({column: [1, 2, 2, 9]})
    assert variable not in found.table and "columns" not in found.notes
    assert "either could mean positive" in found.doubts[0]
    with pytest.raises(InputError, match="coded 1 and 2"):
        parsed({column: [1, 2, 2, 1]}, covariates={variable: column})
