import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import analysis_lib as al

MKI67, AURKA, ESR1 = 4288, 6790, 2099
LISTED = {MKI67: 1, AURKA: 1, ESR1: 1}
SIGNED = {MKI67: 1, AURKA: 1, ESR1: -1}
WEIGHTED = {MKI67: 0.5, AURKA: 1.25, ESR1: -0.8}
RATIOS = {MKI67: np.log(2), AURKA: np.log(1.5), ESR1: np.log(0.5)}


@pytest.fixture
def read(tmp_path):
    def read(text, name="signature.txt"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return al.read_signature(tmp_path / name)

    return read


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("MKI67\nAURKA\nESR1\n", LISTED),
        ("Gene\nmki67\nAURKA # a kinase\nESR1\n", LISTED),
        ("MKI67, AURKA, ESR1", LISTED),
        ("MKI67 AURKA ESR1", LISTED),
        ("4288\n6790\n2099\n", LISTED),
        ("rank,gene,p value,strand\n1,MKI67,0.01,+\n2,AURKA,0.02,-\n3,ESR1,0.04,+\n", LISTED),
        ("MKI67,0.5\nAURKA,1.25\nESR1,-0.8\n", WEIGHTED),
        ("MKI67 0.5\nAURKA 1.25\nESR1 -0.8\n", WEIGHTED),
        ("4288\t0.5\n6790\t1.25\n2099\t-0.8\n", WEIGHTED),
        ("Table 2\n\nGene;Score;P\nMKI67;0,5;0,1\nAURKA;1,25;0,2\nESR1;−0,8;0,3\n", WEIGHTED),
        (",coef,exp(coef),z\nMKI67,.5,1.6,2\nAURKA,1.25,3.5,3\nESR1,-.8,.4,-2\n", WEIGHTED),
        ("gene,s1\n(Intercept),3\nMKI67,0.5\nAURKA,1.25\nESR1,-0.8\n", WEIGHTED),
        ("gene,weight,direction\nMKI67,0.5,up\nAURKA,1.25,Up\nESR1,0.8,down\n", WEIGHTED),
        ("gene,beta\nMKI67,0.5\nAURKA,1.25\nESR1,-0.8\nTotal,0.95\n", WEIGHTED),
        ("gene,ER\nMKI67,negative\nAURKA,negative\nESR1,positive\n", LISTED),
        ("Good prognosis genes\nMKI67\nAURKA\nESR1\n", LISTED),
        ("gene,weight\nMKI67,0.5\n", {MKI67: 0.5}),
        ("gene,weight\nMKI67,0.5\nMKI67,1.5\nESR1,2\n", {MKI67: 1, ESR1: 2}),
        ("Symbol,Hazard ratio,p\nMKI67,2,.1\nAURKA,1.5,.2\nESR1,0.5,.3\n", RATIOS),
        ("MKI67\tup\nAURKA\tup\nESR1\tdown\n", SIGNED),
        ("up,MKI67\nup,AURKA\ndown,ESR1\n", SIGNED),
        ("gene,in relapse\nMKI67,+\nAURKA,+\nESR1,-\n", SIGNED),
        ("MKI67 +\nAURKA +\nESR1 -\n", SIGNED),
        ("gene,level\nMKI67,high\nAURKA,high\nESR1,low\n", SIGNED),
        ("up,MKI67,AURKA\ndown,ESR1\n", SIGNED),
        ("genes_up,genes_down\nMKI67,ESR1\nAURKA\n", SIGNED),
        ("Gene\tHR (95% CI)\nMKI67\t2 (1-3)\nAURKA\t1.5 (1-2)\nESR1\t0.5 (0.2-1)\n", RATIOS),
        ("gene,sign\nMKI67,1\nAURKA,1\nESR1,-1\n", SIGNED),
        ("Up,Down\nMKI67,ESR1\nAURKA,\n", SIGNED),
        ("down-regulated\tup-regulated\nESR1\tMKI67\n\tAURKA\n", SIGNED),
        ("UP\nMKI67\nAURKA\n\nDOWN\nESR1\n", SIGNED),
        ("# up\nMKI67\nAURKA\n# down\nESR1\n", SIGNED),
        ("up: MKI67, AURKA\ndown: ESR1\n", SIGNED),
        ("X_UP\tna\tMKI67\tAURKA\nX_DN\tna\tESR1\n", SIGNED),
        ("GOOD_VS_POOR_DN\tgenes down\tESR1\nGOOD_VS_POOR_UP\tgenes up\tMKI67\tAURKA\n", SIGNED),
    ],
)
def test_layouts(read, text, expected):
    signature = read(text)
    assert signature.weights.to_dict() == pytest.approx(expected)
    assert signature.unrecognised == ()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("MKI67,2\nAURKA,1.5\nESR1,0.5\n", "weights, hazard ratios or p-values"),
        ("gene,a,b\nMKI67,1,-2\nESR1,-1,3\n", "any of 'a', 'b'"),
        ("gene,HR\nMKI67,0.5\nESR1,-0.8\n", "line 3.*ratio above 0"),
        ("gene,weight\nMKI67,\nESR1,-0.8\n", "line 2.*needs a weight"),
        ("gene,direction\nMKI67,up\nESR1,either\n", "line 3.*'up' or 'down'"),
        ("gene,weight,direction\nMKI67,1,down\nESR1,-1,down\n", "line 2.*contradicts"),
        ("up down\nMKI67 ESR1\n      PGR\n", "which of the two columns"),
        ("MKI67, 0.5, ESR1, -0.8", "whose weight"),
        ("gene,weight,p\n", "no column is clearly"),
        ("MKI67,AURKA,ESR1\n0.5,1.2,-0.8\n", "side by side"),
        ("A_UP\tna\tMKI67\nA_DN\tna\tESR1\nB_UP\tna\tMYC\n", "A signature is one set"),
        ("apples\npears\n", "identifiers map"),
    ],
)
def test_a_doubt_is_named(read, text, cause):
    with pytest.raises(al.InputError, match=cause):
        read(text)


def test_a_gmt_file_holds_one_signature(read):
    assert read("X\tna\tMKI67\tAURKA\tESR1\n", "x.gmt").weights.to_dict() == LISTED
    with pytest.raises(al.InputError, match="'A_UP', 'B_UP'"):
        read("A_UP\tna\tMKI67\tAURKA\nB_UP\tna\tESR1\tPGR\n", "x.gmt")


@pytest.mark.parametrize("text", ["MKI67\nNOSUCH1\nESR1\n", "MKI67,1\nNOSUCH1,2\nESR1,-1\n"])
def test_unrecognised_names_are_kept(read, text):
    assert read(text).unrecognised == ("NOSUCH1",)


def test_a_workbook(tmp_path):
    pd.Series(WEIGHTED, name="beta").rename_axis("Entrez id").to_excel(tmp_path / "s.xlsx")
    assert al.read_signature(tmp_path / "s.xlsx").weights.to_dict() == WEIGHTED


@given(
    weights=st.lists(st.floats(0.01, 50) | st.floats(-50, -0.01), min_size=3, max_size=3),
    separator=st.sampled_from("\t,;| "),
)
def test_written_weights_are_read_back(read, weights, separator):
    table = pd.DataFrame({"gene": ["MKI67", "AURKA", "ESR1"], "weight": weights})
    found = read(table.to_csv(sep=separator, index=False)).weights
    assert found[[MKI67, AURKA, ESR1]].tolist() == pytest.approx(weights)
