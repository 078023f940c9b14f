import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis_lib import InputError, read_clinical
from analysis_lib.io.clinical import parse_clinical
from analysis_lib.io.numbers import to_numbers
from analysis_lib.io.samples import match_samples

CSV = "sample,months,event\nP-1,6,1\nP-2,30.6,0\nP-3,,1\nP-4,120,\n"
HEADER, BODY = CSV.split("\n", 1)
CLEAN = pd.DataFrame(
    {"years": [0.5, 2.55, np.nan, 10], "event": [1, 0, 1, np.nan]},
    pd.Index(["P-1", "P-2", "P-3", "P-4"], name="sample"),
)


def coded(yes, no, missing="NA"):
    return f"{HEADER}\nP-1,6,{yes}\nP-2,30.6,{no}\nP-3,,{yes}\nP-4,120,{missing}\n"


SAME = {
    "clean": CSV,
    "yes and no": coded("Yes", " no."),
    "true and false": coded("TRUE", "False"),
    "words": coded("Dead", "Alive", "unknown"),
    "negated words": coded("recurrence", "no recurrence"),
    "floats": coded("1.0", "0.0"),
    "decimal commas": CSV.replace(",", ";").replace(".", ","),
    "unicode text": CSV.replace(",", "\t").encode("utf-16"),
    "title": f"Follow-up of our patients,,\n,,\n{CSV}",
    "long preamble": "Our study\n" * 5 + CSV,
    "groups above": f"Patient,Outcome,\n{CSV}",
    "units below": f"sample,time,event\n,(months),\n{BODY}",
    "units in cells": "id,time,event\nP-1,6 months,1\nP-2,2.55 y,0\nP-3,,1\nP-4,10 years,\n",
    "totals": f"{CSV}Total,156.6,2\n",
    "repeated row": f"{CSV}P-1,6,1\n",
    "r header": f"months,event\n{BODY}",
    "row numbers": (CLEAN.reset_index().set_axis([1, 2, 3, 4])).to_csv(),
    "reversed": CLEAN.reset_index().iloc[:, ::-1].to_csv(index=False),
    "days": CLEAN.assign(years=CLEAN["years"] * 365.25).to_csv(header=["OS.days", "OS"]),
    "names as words": f"Patient ID,Follow-up (months),Relapse\n{BODY}",
    "cbioportal": "#Patient Identifier,Disease Free (Months),Disease Free Status\n"
    "#STRING,NUMBER,STRING\n"
    + coded("1:Recurred/Progressed", "0:DiseaseFree", "[Not Available]").replace(
        HEADER, "PATIENT_ID,DFS_MONTHS,DFS_STATUS"
    ),
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_clean_result(form, write):
    pd.testing.assert_frame_equal(read_clinical(write(SAME[form])), CLEAN)


def test_frames_parquet_and_workbooks(workbook, tmp_path):
    CLEAN.to_parquet(tmp_path / "c.parquet")
    rows = [["P-1", 6, True], ["P-2", "30,6", False], ["P-3", None, True], ["P-4", 120, None]]
    book = workbook(
        expression=[["gene", "P-1"]] + [["TP53", 1]] * 30, patients=[HEADER.split(","), *rows]
    )
    for source in (
        CLEAN,
        CLEAN.reset_index(),
        CLEAN.convert_dtypes(),
        tmp_path / "c.parquet",
        book,
    ):
        pd.testing.assert_frame_equal(read_clinical(source), CLEAN)


def test_options_settle_what_the_file_leaves_open(write):
    path = write(coded("2", "1").replace(HEADER, "code,T1,What"))
    found = read_clinical(path, time="t1", time_unit="Month", event="what", event_values=[2])
    pd.testing.assert_frame_equal(found, CLEAN)
    only_events = read_clinical(CLEAN, time="none")
    assert list(only_events) == ["event", "years (as given)"]


def test_the_time_follows_the_chosen_endpoint(write):
    path = write("id,OS_MONTHS,OS_STATUS,DFS_MONTHS,DFS_STATUS\na,24,0,12,1\nb,36,1,36,0\n")
    with pytest.raises(InputError, match="any of 'OS_STATUS', 'DFS_STATUS'"):
        read_clinical(path)
    assert read_clinical(path, event="dfs status")["years"].tolist() == [1, 3]


def test_times_that_are_split_between_two_columns(write):
    rows = "a,6,,Dead\nb,,24,Alive\nc,,36,Alive\nd,,12,Alive\n"
    header = "id,months_to_death,months_to_last_followup,vital_status\n"
    assert read_clinical(write(header + rows))["years"].tolist() == [0.5, 2, 3, 1]
    with pytest.raises(InputError, match="no times for the patients without an event"):
        read_clinical(write(header.replace("months_to_last_followup", "x") + rows))


SWAPPED = "id,months,event\n" + "".join(f"p{i},{i % 2},{i * 7.5}\n" for i in range(8))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (CSV.replace("months", "time"), {}, "unit of time is not stated.*time_unit"),
        (CSV.replace("months", "5-year survival time"), {}, "unit of time is not stated"),
        (CSV, {"time_unit": "days"}, "named as months"),
        (CSV.replace("months", "years"), {}, "line 5.*120 years is more than 60"),
        (CSV.replace(",6", ",-6").replace("30.6", "-3"), {}, "most values are negative"),
        (
            CSV.replace("30.6", "about 30"),
            {},
            "line 3, column 'months': 'about 30' is not a number",
        ),
        (CSV.replace("30.6", '"1,234"'), {}, "'1,234' could have a decimal mark"),
        ("id,days,event\na,2020-01-31,1\nb,2021-03-04,0\n", {}, "'2020-01-31' is not a number"),
        (SWAPPED, {}, "holds times or other numbers.*'months'"),
        (SWAPPED, {"event": "months", "time": "months"}, "only 0 and 1"),
        (coded("2", "1"), {}, r"line 2, column 'event': '2' is neither.*event_values"),
        (coded("relapse", "relapse unknown"), {}, "'relapse unknown' is neither"),
        (CSV, {"event_values": ["dead"]}, "none of event_values"),
        (CSV.replace("event", "censored"), {}, "either of '0', '1' could mean the event"),
        (CSV.replace("event", "what"), {}, "no column that says who had the event"),
        (CSV, {"event": "evnt"}, "Did you mean 'event'"),
        ("id,os_months,dfs_event\na,3,1\nb,9,0\n", {}, "is 'os_months' the follow-up time of"),
        (CSV + "P-1,7,0\n", {}, "line 6.*'P-1' appears twice"),
        (CSV.replace("P-2", ""), {}, "line 3.*has no name"),
        (CSV.replace("P-2,30.6,0", "P-2,30,6,0"), {}, "line 3.*4 fields"),
        ("months,event\n3,1\n9,0\n", {}, "no column of sample names"),
        (HEADER, {}, "no samples"),
    ],
)
def test_errors_name_the_place(content, options, message, write):
    with pytest.raises(InputError, match=message) as error:
        read_clinical(write(content), **options)
    assert "table.csv" in str(error.value)


def test_standard_variables(write):
    found = parse_clinical(
        write(
            "Sample,Event,Age at diagnosis,Gender,AJCC stage,Grade,ER status,N stage,T stage,Site\n"
            "a,1,61,F,Stage IIIA,G2,Positive,N0,T1c,left\n"
            'b,0,"45,5",male,iv,poorly differentiated,negative,pN2a,pT3,right\n'
            "c,0,NA,Female,2b,1 - Well,0,N9,T4,\n"
        )
    )
    expected = {
        "event": [1.0, 0, 0],
        "age": [61, 45.5, np.nan],
        "sex": ["female", "male", "female"],
        "stage": [3.0, 4, 2],
        "grade": [2.0, 3, 1],
        "size": [1.0, 3, 4],
        "size_unit": ["T category"] * 3,
        "er": [1.0, 0, 0],
        "node": [0, 1, np.nan],
        "Site": ["left", "right", np.nan],
    }
    pd.testing.assert_frame_equal(found.table.reset_index(drop=True), pd.DataFrame(expected))
    assert len(found.doubts) == 1 and "'N9' cannot be read as node" in found.doubts[0]


def test_keep_and_a_covariate_under_another_name(write):
    path = write("id,event,tissue,extent\na,1,Tumour,II\nb,?,normal,\nc,0,tumour,I\n")
    found = read_clinical(path, keep={"tissue": "tumour"}, covariates={"stage": "extent"})
    assert found["stage"].to_dict() == {"a": 2, "c": 1}
    with pytest.raises(InputError, match="Did you mean 'tumour'"):
        read_clinical(path, keep={"tissue": "tumor"})


@pytest.mark.parametrize(
    "content",
    ["3 2 1\r\n# good poor\r\npoor good poor\r\n", "3 2 1\n#poor good\npoor good poor",
     "3\t2\t1\n# poor good\n0\t1\t0\n", "3 2 1\n# relapse none\nx y x\n"],
)  # fmt: skip
def test_cls(content, write):
    found = read_clinical(write(content, "classes.txt"), samples=["a", "b", "c"])
    assert found["event"].to_dict() == {"a": 1, "b": 0, "c": 1}
    with pytest.raises(InputError, match="expression table has 2"):
        read_clinical(write(content, "classes.cls"), samples=["a", "b"])


def test_sample_names_that_programs_altered():
    measured = [
        "P.1",
        "X2.b",
        "7",
        "TCGA-AA-0001-01A",
        "GSM12345_x.CEL.gz",
        "q",
    ]
    described = ["GSM12345", "TCGA-AA-0001", "007", "2-B", "P-1"]
    assert list(match_samples(measured, described).values()) == described[::-1]
    assert match_samples(["a.1"], ["a-1", "a_1"]) == {}
    assert match_samples(["a.1", "a-1"], ["a-1"]) == {"a-1": "a-1"}
    assert match_samples(["a", "b"], ["c", "d"]) == {}


@given(st.integers(-(10**9), 10**9), st.sampled_from([",.", ".,", "\u00a0,", "'."]))
def test_numbers_in_every_locale(hundredths, marks):
    spelt = f"{hundredths / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert to_numbers([spelt], None) == to_numbers([spelt], marks[1]) == hundredths / 100


def test_barcodes_find_their_sample_or_else_their_patient():
    tumour, normal = "TCGA-AA-0001-01A-11R-A00Z-07", "TCGA.AA.0001.11A"
    patient, other = "TCGA-AA-0001", "TCGA-AA-0002"
    assert match_samples([tumour, normal], [other, patient]) == {tumour: patient, normal: patient}
    rows = [f"{patient}-11", f"{patient}-01B", f"{patient}-01A", f"{patient}-06"]
    assert match_samples([tumour, normal], rows) == {tumour: rows[2], normal: rows[0]}
    assert match_samples([f"{patient}-01", patient], [normal, tumour]) == dict.fromkeys(
        [f"{patient}-01", patient], tumour
    )
    assert match_samples([tumour, patient], [normal]) == {}


def test_a_row_of_totals_is_named_and_a_patient_called_total_is_kept(write):
    assert parse_clinical(write(SAME["totals"])).left_out["Total"] == "a row of totals"
    names = ["ID", "Total", "OS", "Mean"]
    table = CLEAN.set_axis(pd.Index(names, name="sample"))
    assert list(read_clinical(write(table.to_csv()), samples=names).index) == names
    assert list(read_clinical(table.assign(site="colon")).index) == names
    surgery = CLEAN.reset_index().assign(resection=["Total", "a", "b", "c"]).iloc[:, ::-1]
    assert len(read_clinical(surgery)) == 4


def test_keep_names_those_it_leaves_out():
    found = parse_clinical(CLEAN.assign(arm=[1, 2, 1, 1]), keep={"arm": [1.0]})
    assert found.left_out == {"P-2": "not in keep: arm is 2", "P-3": "no follow-up time"}


def test_any_column_can_be_a_covariate():
    table = CLEAN.assign(
        Drug=["Arm A", "arm  a", "B", "n/a"], HER2=["+", "-", "-", ""], ki=["1,5", "2", "", "7"],
        plate=[1, 1, 2, 2], Gender="F",
    )  # fmt: skip
    found = parse_clinical(table, covariates=["Drug", "HER2", "ki", "sex"])
    assert found.covariates == ("Drug", "HER2", "ki") and "batch" not in found.table
    assert found.table["Drug"].fillna("?").tolist() == ["Arm A", "Arm A", "B", "?"]
    assert found.table["HER2"].fillna("?").tolist() == ["+", "-", "-", "?"]
    np.testing.assert_array_equal(found.table["ki"], [1.5, 2, np.nan, 7])
    found = parse_clinical(table, covariates={"treatment": "drug", "batch": "plate"})
    assert found.covariates == ("treatment",)
    assert found.table["batch"].tolist() == ["1", "1", "2", "2"]
    for covariates in (["years"], {"age": "event"}, {"event": "ki"}):
        with pytest.raises(InputError, match="part of the outcome"):
            parse_clinical(table, covariates=covariates)


def test_a_stray_word_does_not_turn_measurements_into_levels():
    table = pd.DataFrame({"sample": range(20), "CEA": [*range(19), "<5"]})
    with pytest.raises(InputError, match="'<5' is not a number"):
        read_clinical(table, covariates=["CEA"])


def test_a_name_alone_makes_no_standard_variable():
    table = pd.DataFrame(
        {"sample": list("abcdefgh"), "Stage": ["T1", "T2", "T3", "2"] * 2, "Case": ["y", "n"] * 4}
    )
    found = parse_clinical(table)
    assert list(found.table) == ["Stage", "Case"] and "not used" in found.doubts[0]


def test_a_table_of_too_many_columns_is_refused(write):
    with pytest.raises(InputError, match="more than 100,000 columns"):
        read_clinical(write(("a," * 100_001 + "\n") * 2))
