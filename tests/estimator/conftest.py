"""Keeps the tests' counts out of the user's cache."""

import os

import pytest


@pytest.fixture(scope="session")
def counts_cache(tmp_path_factory):
    """One for the whole run, so that parallel workers share it."""
    base = tmp_path_factory.getbasetemp()
    return (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "counts-cache"


@pytest.fixture(autouse=True)
def private_cache(counts_cache, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(counts_cache))
