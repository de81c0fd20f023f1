import platform

import pytest

import cellhash
from installing import make, need

VECTOR_TARGETS = {"x86_64": ["avx2", "avx512"], "aarch64": ["neon"], "arm64": ["neon"]}
CPU_TARGETS = ["portable", *VECTOR_TARGETS.get(platform.machine(), [])]


def open_engine(name):
    if name == "spe":
        return cellhash.Engine("spe", workers=1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CELLHASH_CPU", name)
        try:
            opened = cellhash.Engine("cpu", workers=1)
        except cellhash.CellhashError as error:
            pytest.skip(str(error))
    assert opened.usage().target == name
    return opened


@pytest.fixture(scope="session", params=["spe", *CPU_TARGETS])
def engine(request):
    """One SPE, and one thread of each CPU target."""
    return open_engine(request.param)


@pytest.fixture(scope="session")
def portable():
    return open_engine("portable")


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """Where `make install` has put the C library."""
    need("pkg-config")
    folder = tmp_path_factory.mktemp("prefix")
    make("install", f"PREFIX={folder}")
    return folder
