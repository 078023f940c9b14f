import os

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

import analysis_lib as al

matplotlib.use("Agg")
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=25,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)  # before -m selects
def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("full"):
            item.add_marker("slow")


@pytest.fixture(scope="session")
def bundled():
    return al.load_study("bundled")


@pytest.fixture(scope="session")
def full():
    from analysis_lib.sources.download import at_hand

    if not at_hand():
        pytest.skip("the downloads are not at hand: set COMPENDIUM_MIRROR, or check the atlas once")
    return al.load_study("full")


@pytest.fixture(scope="session")
def atlas(full):
    return al.load_study("atlas")


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("COMPENDIUM_CACHE", os.fspath(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def small_study(tmp_path_factory):
    from tests.small_study import write_small_study

    return write_small_study(tmp_path_factory.mktemp("small"), ["nki", "duke", "sorlie", "unc"])
