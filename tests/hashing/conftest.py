import pytest

import cellhash


@pytest.fixture(scope="session", params=["spe", "cpu"])
def engine(request):
    return cellhash.Engine(request.param, workers=1)
