import contextlib

import pytest

import builds
import cellhash
from hashing.conftest import CPU_TARGETS

ALLOCATOR = ["malloc", "calloc", "posix_memalign", "free", "mmap", "munmap"]


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    """Links one of this folder's programs. The linker sends calls of `wrapped` to its __wrap_s."""

    def link(name, *arguments, library=None, wrapped=()):
        wraps = [f"-Wl,--wrap={symbol}" for symbol in wrapped]
        output = tmp_path_factory.mktemp(name) / name
        source = f"tests/reliability/{name}.c"
        return (library or builds.plain()).link(output, source, *wraps, *arguments)

    return link


@pytest.fixture(scope="session")
def engines():
    """engines(name) gives every back end and CPU target, each with one worker and with several."""
    opened = [cellhash.Engine("spe", workers) for workers in (1, 3)]
    for target in CPU_TARGETS:
        with pytest.MonkeyPatch.context() as patch, contextlib.suppress(cellhash.CellhashError):
            patch.setenv("CELLHASH_CPU", target)  # tests/hashing reports those that are absent
            opened += [cellhash.Engine("cpu", workers) for workers in (1, 5)]
    assert len(opened) >= 4
    return lambda name: opened
