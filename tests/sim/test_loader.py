"""Files that are no SPU program are refused with the cause."""

import pytest

from cellhash.errors import CellhashError
from cellhash.simulator import Spu
from sim.assembler import elf

GOOD = elf("main: nop; stop 1", ["main"])
SEGMENT = 52


def patched(*changes):
    image = bytearray(GOOD)
    for offset, size, value in changes:
        image[offset : offset + size] = value.to_bytes(size)
    return bytes(image)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (b"#!/bin/sh\n", "not an ELF file"),
        (patched((4, 1, 2)), "another processor"),
        (patched((5, 1, 1)), "another processor"),
        (patched((18, 2, 20)), "another processor"),
        (patched((7, 1, 3)), "OS ABI is 3"),
        (patched((16, 2, 1)), "not a linked executable"),
        (patched((42, 2, 8)), "wrong size"),
        (patched((28, 4, 0xFFFFFFF0)), "program headers run past"),
        (patched((48, 2, 0xFFFF)), "section headers run past"),
        (patched((SEGMENT + 4, 4, 0xFFFFFFFC)), "segment 0 runs past"),
        (patched((SEGMENT + 20, 4, 4)), "larger in the file"),
        (patched((SEGMENT + 20, 4, 0x40001)), "too large for the 256 KB"),
        (patched((SEGMENT + 8, 4, 0xFFFFFFFC)), "too large for the 256 KB"),
        (patched((24, 4, 8)), "entry point 0x8"),
        (patched((24, 4, 2)), "entry point 0x2"),
        (patched((44, 2, 0)), "entry point"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_malformed_file(image, cause):
    with pytest.raises(CellhashError, match=cause):
        Spu(image)


def test_every_truncation_is_refused():
    for size in range(len(GOOD)):
        with pytest.raises(CellhashError, match="truncated" if size >= 4 else "not an ELF"):
            Spu(GOOD[:size])


def test_a_program_may_fill_local_store():
    assert Spu(patched((SEGMENT + 20, 4, 0x40000))).run().code == 1


def test_a_damaged_symbol_table_only_costs_the_names():
    assert [function.name for function in Spu(GOOD).functions] == ["main", "(other)"]
    spu = Spu(patched((len(GOOD) - 80 + 20, 4, 0xFFFFFF00)))
    assert [function.name for function in spu.functions] == ["(other)"]
    assert spu.run().code == 1
