"""The known answers from other compilers, on other processors under qemu, and under sanitizers."""

import hashlib
import os
import platform
import subprocess
from itertools import islice

import pytest

from builds import sanitized
from installing import need
from vectors import NAMES, ROLLUP, long_rows, nist_digests, nist_messages, pattern

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(platform.machine() != "x86_64", reason="the cross builds start from x86-64"),
]

# Unrolling is for speed, and with a check at every access it would take the compiler an hour.
ROLLED = "-O1 -DUNROLLED_FOR=for"


def build(root, folder, compiler, flags, *link_flags):
    need(compiler)
    library, program = folder / "libcellhash.a", folder / "digests"
    make = [
        "make",
        "-s",
        f"-j{os.cpu_count()}",
        f"BUILD={folder}",
        f"CC={compiler}",
        f"CFLAGS={flags}",
    ]
    subprocess.run([*make, library], cwd=root, check=True)
    sources = [f"-I{root}/ppu/include", root / "tests/hashing/digests.c", library]
    subprocess.run(
        [compiler, *flags.split(), *link_flags, *sources, "-pthread", "-lm", "-o", program],
        check=True,
    )
    return program


def check(shared, command, target, *, force=True, longest=2**21, nist=True, names=NAMES):
    """Every algorithm, on the rollup's messages, the long ones so far, and NIST's."""
    rollup = [(pattern(size), 8 * size) for size in range(401)]
    batches = {}
    for name in names:
        long = {size: digest for size, digest in long_rows(shared)[name].items() if size <= longest}
        batches[name] = [(pattern(size), 8 * size) for size in long], list(long.values())
        if nist and long:
            batches[name][0].extend(nist_messages(shared))
            batches[name][1].extend(nist_digests(shared, name))
    script = b"".join(
        f"{name} {len(rollup + messages)}\n".encode()
        + b"".join(b"%d\n%s" % (bits, data[: (bits + 7) // 8]) for data, bits in rollup + messages)
        for name, (messages, _) in batches.items()
    )
    environment = {**os.environ, "CELLHASH_CPU": target if force else ""}
    done = subprocess.run(command, input=script, env=environment, capture_output=True, check=False)
    if b"this machine has only" in done.stderr:
        pytest.skip(done.stderr.decode())
    assert done.returncode == 0, done.stderr.decode()
    lines = iter(done.stdout.decode().split())
    assert next(lines) == target
    for name, (_, expected) in batches.items():
        rolled_up = hashlib.sha256(bytes.fromhex("".join(islice(lines, len(rollup)))))
        assert rolled_up.hexdigest() == ROLLUP[name]["rollup"], name
        assert list(islice(lines, len(expected))) == expected, name


def test_aarch64(root, shared, tmp_path):
    need("qemu-aarch64")
    program = build(root, tmp_path, "aarch64-linux-gnu-gcc", "-O2", "-static")
    check(shared, ["qemu-aarch64", program, "cpu"], "neon", force=False, longest=70_000)


def test_x86_without_avx(root, shared, tmp_path):
    need("qemu-x86_64")
    program = tmp_path / "digests"
    sources = [root / "tests/hashing/digests.c", root / "build/libcellhash.a"]
    subprocess.run(
        ["cc", f"-I{root}/ppu/include", *sources, "-pthread", "-lm", "-o", program], check=True
    )
    check(
        shared,
        ["qemu-x86_64", "-cpu", "Nehalem", program, "cpu"],
        "portable",
        force=False,
        longest=70_000,
    )


def test_clang(root, shared, tmp_path):
    program = build(root, tmp_path, "clang", "-O2")
    for target in ("portable", "avx2", "avx512"):
        check(shared, [program, "cpu"], target, longest=70_000)


def test_address_and_undefined_behaviour_sanitizers(shared, tmp_path):
    program = sanitized("address").link(tmp_path / "digests", "tests/hashing/digests.c")
    check(shared, [program, "spe"], "spu", force=False, longest=0, nist=False)
    for target in ("portable", "avx2", "avx512"):
        check(shared, [program, "cpu"], target, longest=9000, nist=False)
