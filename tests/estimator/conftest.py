"""Keeps the tests' counts out of the user's cache."""

import pytest


@pytest.fixture(autouse=True)
def private_cache(counts_cache, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(counts_cache))
