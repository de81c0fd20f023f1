"""Keeps the tests' counts out of the user's cache."""

import pytest


@pytest.fixture(scope="session")
def counts_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def private_cache(counts_cache, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(counts_cache))
