"""The simulator gives the same bytes and cycles on a 32-bit big-endian host, and is clean under
the sanitizers. These build it several times over, so they are among the slow tests."""

import random
import shutil
import subprocess

import pytest

from conftest import missing
from sim.assembler import GET, OPCODES, PUT, elf, wait
from sim.seeds import IMAGES

pytestmark = pytest.mark.slow


def exerciser():
    """Each run gets its memory, and stores there the result of every computing instruction."""
    rng = random.Random(1)
    names = list(OPCODES)
    names = names[names.index("cbd") : names.index("br")]
    body = ""
    for i, name in enumerate(names):
        code, form, _ = OPCODES[name]
        for source in (20, 21, 22):
            body += f"lqa {source},{0x8000 + 16 * rng.randrange(64)}; xor {source},{source},9;"
        body += f".long {(code | 22 * (form == 'RRR')) << 21 | 20 << 14 | 21 << 7 | 22};"
        body += f"rotqbii 9,9,1; a 9,9,22; stqa 9,{0x10000 + 16 * i};"

    def transfer(command):
        parameters = f"ila 100,0x10000; il 103,8192; il 104,0; il 105,{command};"
        return parameters + "".join(f"wrch {16 + i},{100 + i};" for i in range(6)) + wait()

    return elf(
        f"""ori 101,4,0; rotqbyi 102,4,4; il 4,0; wrch 7,4
            job: {transfer(GET)} {body} rdch 3,8; stqa 3,0x11000
            {transfer(PUT)} stop 0x1000; br job
            .org 0x8000; .hex {rng.randbytes(1024).hex()}"""
    )


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=300).stdout


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("hosts") / "program"
    path.write_bytes(exerciser())
    path.chmod(0o700)
    return path


@pytest.fixture(scope="module")
def native(build, host_cc, root, program):
    text = output(build(host_cc, "-O1", root / "tests/sim/gang.c"), program)
    assert text.count("status 4096") == 3
    assert len(set(text.splitlines())) > 120
    return text


def test_32_bit_big_endian_host(build, root, program, native):
    if not (shutil.which("powerpc-linux-gnu-gcc") and shutil.which("qemu-ppc")):
        missing("needs powerpc-linux-gnu-gcc and qemu-ppc")
    built = build("powerpc-linux-gnu-gcc", "-O2", "-static", root / "tests/sim/gang.c")
    assert output("qemu-ppc", built, program) == native


@pytest.mark.parametrize("sanitizers", ["thread", "address,undefined"])
def test_a_gang_under_sanitizers(build, host_cc, root, program, native, sanitizers):
    flags = [f"-fsanitize={sanitizers}", "-fno-sanitize-recover=all", "-O1"]
    assert output(build(host_cc, *flags, root / "tests/sim/gang.c"), program) == native


def test_a_short_fuzzing_run_finds_nothing(build, root, tmp_path):
    if not shutil.which("clang"):
        missing("needs clang and its libFuzzer")
    flags = ["-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all", "-O1"]
    for name, image in IMAGES.items():
        (tmp_path / name).write_bytes(image)
    fuzzer = build("clang", *flags, root / "tests/sim/fuzz.c")
    command = [fuzzer, "-seed=1", "-runs=5000", f"-artifact_prefix={tmp_path}/", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    assert done.returncode == 0, done.stderr[-3000:]
