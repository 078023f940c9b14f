import pytest

from analysis_lib.batch.cli import main
from tests.claims.planted_li import write_planted_study


@pytest.fixture(scope="session")
def planted_li_run(tmp_path_factory):
    """The results folder of Li's three notebooks, on a study in which the paper is true."""
    folder = tmp_path_factory.mktemp("planted_li")
    study, out = write_planted_study(folder), folder / "out"
    assert main(["run", str(study), "--only", "07", "08", "09", "--out", str(out)]) == 0
    return out
