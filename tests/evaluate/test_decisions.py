import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter
from sksurv.metrics import brier_score
from sksurv.util import Surv

from analysis_lib import evaluate


def patients(count, seed=0, censored=True):
    """Rows whose probabilities are the true ones, and everyone's outcome had none been lost."""
    rng = np.random.default_rng(seed)
    rate = 0.1 * np.exp(rng.normal(size=count))
    until = rng.exponential(1 / rate)
    lost = rng.exponential(9, count) if censored else np.full(count, 99)
    rows = pd.DataFrame({"years": np.minimum(until, lost), "event": 1.0 * (until < lost)})
    label = np.where(rows["years"] >= 5, 0, np.where(rows["event"], 1, np.nan))
    return rows.assign(label=label, horizon=5, probability=1 - np.exp(-5 * rate)), until < 5


@pytest.mark.parametrize("seed", range(3))
def test_the_brier_score_is_scikit_survivals_and_the_rate_is_kaplan_meiers(seed):
    rows, _ = patients(200, seed)
    outcome, found = Surv.from_arrays(rows["event"] == 1, rows["years"]), evaluate.brier(rows)
    rate = 1 - KaplanMeierFitter().fit(rows["years"], rows["event"]).predict(5)
    assert found["observed"] == pytest.approx(rate)
    for name, chance in {"Brier score": rows["probability"], "without the score": rate}.items():
        theirs = brier_score(outcome, outcome, np.ones(200) - chance, 5)[1]
        assert found[name] == pytest.approx(theirs.item())
    assert found["low"] < found["gain"] < found["high"]


def plain_net_benefit(chance, poor, threshold):
    treated = chance >= threshold
    return np.mean(treated & poor) - np.mean(treated & ~poor) * threshold / (1 - threshold)


@pytest.mark.parametrize(("censored", "error"), [(False, 1e-12), (True, 0.01)])
def test_net_benefit_is_what_full_follow_up_would_give(censored, error):
    rows, poor = patients(30_000, censored=censored)
    found = evaluate.net_benefit(rows)
    for threshold in (0.1, 0.3, 0.6):
        expected = [plain_net_benefit(c, poor, threshold) for c in (rows["probability"], 1)]
        assert found.loc[threshold].tolist() == pytest.approx(expected, abs=error)


def test_an_outcome_of_yes_or_no_needs_no_weights():
    rows, poor = patients(100, censored=False)
    found = evaluate.brier(rows.assign(years=np.nan, event=1.0 * poor))
    assert found["Brier score"] == pytest.approx(np.mean((poor - rows["probability"]) ** 2))
