"""Every parameter of every notebook changes a number that the notebook computes and saves."""

import csv
import io
import json
import re
import subprocess
import sys
from contextlib import closing

import matplotlib.pyplot as plt
import nbformat
import pytest

import analysis_lib as al
from analysis_lib.batch.catalogue import SET_BY_THE_COMMAND, notebooks
from analysis_lib.batch.cli import main

NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?(?!\w)")

# Less work than the defaults, so that the runs stay quick.
QUICK = {
    "repeats": 4,
    "splits": 2,
    "cohorts": "nki,duke",
    "label_permutations": 10,
    "half_splits": 20,
    "op_splits": 2,
    "training_draws": 2,
    "null_runs": 3,
    "draws": 1,
    "top": 40,
    "random_sets": 19,
}
OTHER = {
    "training": "sorlie",
    "validation": "unc",
    "cohorts": "nki,sorlie",
    "horizon": 4,
    "seed": 1,
    "score": "21-gene",
    "disease": "breast",
    "base_rate": 0.4,
    "random_signatures": 99,
    "gene_sets": "go_sets",
    "discretization": "twofold",
    "fdr": 0.2,
    "fdr_family": "all",
    "single_sets": False,
    "merge_duplicates": False,
    "design": "fair",
    "max_features": 3,
    "repeats": 1,
    "min_tpr": 0.7,
    "splits": 3,
    "alpha": 1e-30,
    "groups": 3,
    "cap": 4,
    "themes": "E2F",
    "max_stage": 2,
    "max_size": 6,
    "neighbours": 2,
    "top": 15,
    "label_permutations": 20,
    "half_splits": 30,
    "op_splits": 3,
    "training_draws": 3,
    "signature_genes": 5,
    "stability_genes": 60,
    "null_runs": 4,
    "max_patients": 60,
    "random_sets": 39,
    "draws": 2,
    "crossed_sets": 30,
}


def numbers(table, parameter):
    """The numbers of a CSV table, apart from its header and a column named after the parameter."""
    header, *rows = csv.reader(io.StringIO(table))
    echoes = {i for i, name in enumerate(header) if parameter in re.findall(r"\w+", name)}
    cells = [cell for row in rows for i, cell in enumerate(row) if i not in echoes]
    return [float(number) for number in NUMBER.findall(" ".join(cells))]


def takes_effect(before, after, parameter, value):
    """Whether a table holds other numbers than before, the parameter's own value aside."""
    old, new = numbers(before, parameter), numbers(after, parameter)
    return len(old) != len(new) or any(b not in (a, value) for a, b in zip(old, new, strict=True))


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ("horizon,cut,note,AUC\n5,5,at 5 years in nki,0.71", True),
        ("horizon,cut,note,AUC\n5,5,at 5 years in nki,0.7\n5,5,more,0.7", True),
        ("horizon,cut,note,AUC at 4\n48,4.0,at 4 years in gse17536,0.7", False),
    ],
)
def test_an_echo_is_not_an_effect(after, expected):
    before = "horizon,cut,note,AUC\n5,5,at 5 years in nki,0.7"
    assert takes_effect(before, after, "horizon", 4) == expected


def test_every_parameter_has_a_second_value():
    names = {name for notebook in notebooks() for name in notebook.parameters}
    assert names - set(SET_BY_THE_COMMAND) == set(OTHER)


def saved_tables(folder):
    files = [*folder.glob("tables/*.csv"), *folder.glob("patients/*.csv")]
    return {file.name: file.read_text(encoding="utf-8") for file in files}


def execute(notebook, folder, values):
    """Run the cells here, with values set as papermill sets them. Yield the tables after each."""
    names = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(al.Results, "figure", lambda self, figure, *_, **__: plt.close(figure))
        for cell in nbformat.read(notebook.path, as_version=4).cells:
            if cell.cell_type == "code":
                exec(compile(cell.source, notebook.path.name, "exec"), names)
                if "parameters" in cell.metadata.get("tags", ()):
                    names.update(declared(notebook, values), output_dir=str(folder))
                yield saved_tables(folder)


def declared(notebook, values):
    return {name: value for name, value in values.items() if name in notebook.parameters}


def second_values(notebook):
    """A switch is set against the notebook's own default."""
    switches = [p for p in notebook.parameters.values() if p.kind == "bool"]
    return OTHER | {switch.name: not switch.default for switch in switches}


@pytest.fixture(scope="module")
def quick(small_study):
    return QUICK | {"study": str(small_study)}


@pytest.fixture(scope="module", params=notebooks(), ids=lambda notebook: notebook.number)
def notebook(request):
    return request.param


@pytest.fixture(scope="module")
def baseline(notebook, quick, tmp_path_factory):
    return list(execute(notebook, tmp_path_factory.mktemp("baseline"), quick))[-1]


@pytest.mark.slow
def test_each_parameter_takes_effect(notebook, quick, baseline, tmp_path):
    other = second_values(notebook)

    def changes_a_table(name):
        # A run stops at the first cell that shows an effect.
        with closing(execute(notebook, tmp_path / name, quick | {name: other[name]})) as steps:
            return any(
                takes_effect(baseline[file], tables[file], name, other[name])
                for tables in steps
                for file in tables.keys() & baseline.keys()
            )

    names = declared(notebook, OTHER).keys() - {"disease"}  # the small study has only one
    assert [name for name in names if not changes_a_table(name)] == []


@pytest.mark.slow
def test_it_runs_to_the_end_with_every_parameter_changed(notebook, quick, baseline, tmp_path):
    tables = list(execute(notebook, tmp_path, quick | second_values(notebook)))[-1]
    assert tables and tables != baseline


@pytest.mark.slow
def test_plain_papermill_gets_the_same_tables_from_the_student_version_and_no_check_passes(
    notebook, quick, baseline, tmp_path
):
    """Without equal tables from equal values, a difference would prove nothing above."""
    assert main(["student", "--out", str(tmp_path / "student")]) == 0
    source = tmp_path / "student" / notebook.path.name
    assert "SOLUTION" not in source.read_text(encoding="utf-8")
    values = json.dumps(declared(notebook, quick) | {"output_dir": "out"})
    command = [sys.executable, "-m", "papermill", source, "out.ipynb", "--parameters_yaml", values]
    subprocess.run(command, cwd=tmp_path, check=True)
    cells = nbformat.read(tmp_path / "out.ipynb", as_version=4).cells
    verdicts = {cell.outputs[0].text.strip() for cell in cells if "check" in cell.metadata.tags}
    assert verdicts == {al.teaching.UNANSWERED}
    assert list(tmp_path.glob("out/figures/*.pdf"))
    assert saved_tables(tmp_path / "out") == baseline
