import pandas as pd
import pytest

from analysis_lib.batch.cli import main
from analysis_lib.claims import li_modules, li_relevance
from analysis_lib.claims.claim import SUPPORTED
from tests.claims.planted_li import write_planted_study


@pytest.mark.slow
def test_with_the_papers_effect_planted_its_main_claims_are_supported(tmp_path):
    study, out = write_planted_study(tmp_path), tmp_path / "out"
    assert main(["run", str(study), "--only", "07", "08", "--out", str(out)]) == 0
    card = pd.read_csv(out / "scorecard.csv", index_col="key")
    keys = [claim.key for claim in (*li_modules.CLAIMS, *li_relevance.CLAIMS) if claim.main]
    assert card.loc[keys, "verdict"].tolist() == [SUPPORTED] * 3
    assert card.loc["li_top_modules_p", "estimate"] > 0
