"""What strict nbval cannot see: it passes a notebook that was never executed."""

import json
import re
from collections import Counter
from pathlib import Path

import nbformat
import papermill
import pytest

from analysis_lib.batch.catalogue import convert_parameters, notebooks
from analysis_lib.batch.scorecard import all_claims
from analysis_lib.notebook.teaching import CORRECT

ALL = notebooks()
each_notebook = pytest.mark.parametrize("notebook", ALL, ids=lambda notebook: notebook.number)


def cells(notebook, tag=None):
    found = nbformat.read(notebook.path, as_version=4).cells
    return [cell for cell in found if tag is None or tag in cell.metadata.get("tags", ())]


def test_every_notebook_is_found_and_has_a_number_of_its_own():
    files = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
    assert [notebook.path.name for notebook in ALL] == [file.name for file in files]
    assert len({notebook.number for notebook in ALL}) == len(files) > 0


@each_notebook
def test_its_title_has_its_number(notebook):
    assert cells(notebook)[0].source.startswith(f"# {notebook.number} · ")


@each_notebook
def test_it_is_committed_with_clean_outputs(notebook):
    code = [cell for cell in cells(notebook) if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    outputs = [output for cell in code for output in cell.outputs]
    assert [o for o in outputs if o.get("data", {}).pop("image/png", None)]
    assert not [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
    assert not re.search(r"/(home|Users|root|tmp|work)/| at 0x", json.dumps(outputs))
    assert notebook.path.stat().st_size < 1_500_000


@each_notebook
def test_it_teaches(notebook):
    prose = [cell.source for cell in cells(notebook) if cell.cell_type == "markdown"]
    assert "You will learn" in prose[0]
    assert any("Takeaways" in text for text in prose)
    checks = cells(notebook, "check")
    assert len(checks) == len(cells(notebook, "exercise")) in (2, 3)
    assert [cell.outputs[0].text.strip() for cell in checks] == [CORRECT] * len(checks)


@each_notebook
def test_papermill_can_explain_each_parameter(notebook):
    described = papermill.inspect_notebook(notebook.path)
    assert set(described) == set(notebook.parameters) >= {"study", "output_dir"}
    assert all(parameter["help"] for parameter in described.values())


def test_a_parameter_has_one_type_and_default_in_all_notebooks_but_for_merging():
    declared = {(p.name, p.kind, p.default) for n in ALL for p in n.parameters.values()}
    uses = Counter(name for name, _, _ in declared)
    assert [name for name in uses if uses[name] > 1] == ["merge_duplicates"]


@pytest.mark.parametrize(("text", "value"), [("true", True), ("false", False)])
def test_merge_duplicates_has_a_default_for_each_paper_and_one_option_sets_both(text, value):
    users = [n for n in ALL if "merge_duplicates" in n.parameters]
    defaults = {n.number: n.values({})["merge_duplicates"] for n in users}
    assert defaults == {f"0{number}": number < 7 for number in range(2, 10)}
    given = convert_parameters({"merge_duplicates": text}, ALL)
    assert all(n.values(given)["merge_duplicates"] is value for n in users)


def test_each_claim_has_its_own_key_and_a_notebook():
    claims = all_claims()
    assert len({claim.key for claim in claims}) == len(claims) > 0
    assert {claim.notebook for claim in claims} <= {notebook.number for notebook in ALL}
