import pandas as pd
import pytest

from analysis_lib.claims import li_modules, li_relevance
from analysis_lib.claims.claim import SUPPORTED


@pytest.mark.slow
def test_with_the_papers_effect_planted_its_main_claims_are_supported(planted_li_run):
    card = pd.read_csv(planted_li_run / "scorecard.csv", index_col="key")
    keys = [claim.key for claim in (*li_modules.CLAIMS, *li_relevance.CLAIMS) if claim.main]
    assert card.loc[keys, "verdict"].tolist() == [SUPPORTED] * 2
    assert card.loc["li_known_follow_outcome", "verdict"] == SUPPORTED
    assert card.loc["li_top_modules_p", "estimate"] > 0
