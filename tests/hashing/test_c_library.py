"""libcellhash as a C program meets it."""

import os
import subprocess

import pytest


@pytest.fixture(scope="module")
def build(root):
    folder = root / "build"
    if not (folder / "libcellhash.so").exists():
        pytest.fail("the C library is not built: run `make`, or the tests with `make test`")
    return folder


def link(root, source, library, output):
    compiler = [os.environ.get("CC", "cc"), "-std=c99", "-pedantic", "-Wall", "-Werror"]
    arguments = [f"-I{root}/ppu/include", root / source, library, "-pthread", "-lm", "-o", output]
    subprocess.run([*compiler, *arguments], check=True)
    return output


def test_the_headers_promises(root, build, tmp_path):
    program = link(root, "tests/hashing/contract.c", build / "libcellhash.so", tmp_path / "a")
    done = subprocess.run([program], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize(
    ("library", "option", "prefixes"),
    [("libcellhash.so", "-D", ()), ("libcellhash.a", "-g", ("spe_", "spusim_"))],
)
def test_no_name_can_clash_with_a_programs_own(build, library, option, prefixes):
    listing = subprocess.check_output(["nm", option, "--defined-only", build / library], text=True)
    names = [words[2] for words in map(str.split, listing.splitlines()) if len(words) == 3]
    assert "cellhash_hash_many" in names
    assert [name for name in names if not name.startswith(("cellhash_", "_", *prefixes))] == []
