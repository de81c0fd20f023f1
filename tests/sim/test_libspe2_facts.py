"""Our libspe2.h and our images, against facts taken from the source of libspe2 2.3.0.135."""

import re
import struct
import subprocess

import pytest

from conftest import ROOT
from installing import need

FACTS = ROOT / "tests/sim/libspe2_facts.c"
LOADER_STUB = 0x3FF80
PT_LOAD, SHT_RELA = 1, 4


@pytest.mark.parametrize("compiler", ["cc", "powerpc-linux-gnu-gcc", "powerpc64-linux-gnu-gcc"])
def test_types_and_constants(compiler):
    need(compiler)
    command = [compiler, "-fsyntax-only", f"-I{ROOT}/sim/include", FACTS]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_header_has_nothing_that_was_not_compared():
    header = (ROOT / "sim/include/libspe2.h").read_text()
    declared = re.findall(r"(?<=#define )SPE_\w+|\bspe_\w+(?=[(;])", header)
    assert len(declared) > 60
    assert set(declared) - set(re.findall(r"\w+", FACTS.read_text())) == set()


def test_the_real_loader_would_take_every_image():
    """It checks little, and the images are in read-only memory."""
    images = [path.read_bytes() for path in ROOT.glob("spu/images/*.elf")]
    assert len(images) >= 38
    for image in images:
        assert image[:9] == b"\x7fELF\x01\x02\x01\x00\x00"
        kind, machine, _, _, segments_at, sections_at = struct.unpack_from(">HHIIII", image, 16)
        segments, _, sections, names = struct.unpack_from(">HHHH", image, 44)
        assert (kind, machine) == (2, 23)

        # It reads every section's name, and writes to the image where it finds relocations.
        headers = [struct.unpack_from(">10I", image, sections_at + 40 * i) for i in range(sections)]
        table = image[headers[names][4] :][: headers[names][5]]
        assert all(header[0] < len(table) and header[1] != SHT_RELA for header in headers)
        assert b".toe\0" not in table

        # It takes a segment that starts within the last for an overlay, and leaves it out.
        end = 0
        for i in range(segments):
            kind, at, address, _, stored, size = struct.unpack_from(
                ">6I", image, segments_at + 32 * i
            )
            if kind == PT_LOAD:
                assert end <= address
                assert at + stored <= len(image)
                end = address + size
        assert 0 < end <= LOADER_STUB
