"""Ten million mixed messages, and memory stays flat."""

import ctypes
import gc
import hashlib
import hmac
import mmap
import random
import sys
from itertools import accumulate
from pathlib import Path

import pytest

import cellhash
from vectors import NAMES

POOL = memoryview(random.Random(0).randbytes(1 << 20))
LIBC = ctypes.CDLL(None)
ROUNDS, BATCH = 500, 5000


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE


class HeapFigures(ctypes.Structure):
    _fields_ = (("figures", ctypes.c_size_t * 10),)


def heap_bytes():
    """In use, by glibc's mallinfo2: in blocks of their own mapping, and in the arenas."""
    (ask := LIBC.mallinfo2).restype = HeapFigures
    figures = ask().figures
    return figures[4] + figures[7]


def one_round(n, rng):
    """Four batches of BATCH messages, a little of everything else, and some refusals."""
    sizes = [min(int(rng.lognormvariate(3.5, 1)), 5000) for _ in range(BATCH)]
    offsets = [0, *accumulate(sizes)]
    views = [POOL[start : start + size] for start, size in zip(offsets, sizes, strict=False)]
    name, at, workers = NAMES[n % len(NAMES)], rng.randrange(BATCH), rng.choice((None, 1, 3))

    digests = cellhash.hash_many(name, POOL, offsets=offsets, workers=workers)
    few = [*views[:20], POOL[: 300_000 * (n % 7 == 0)]]
    streams = cellhash.new_many(name, 20, backend=cellhash.Engine("cpu" if n % 5 else "spe", 2))
    streams.update(few[:20])
    assert streams.digests() == digests[:20]

    macs = cellhash.hmac_many("sha-256", b"key", views)
    assert macs[at] == hmac.digest(b"key", views[at], "sha256")
    outputs = cellhash.hash_many("shake128", map(bytes, views), digest_size=rng.randrange(1, 200))
    assert outputs[at] == hashlib.shake_128(views[at]).digest(len(outputs[at]))
    rows = POOL[: 64 * BATCH].cast("B", (BATCH, 64))
    leaves = cellhash.chain_many("sha256d", rows, out=bytearray(32 * BATCH))
    assert len(cellhash.merkle_root("sha-256", leaves)) == 32
    assert cellhash.hash_many("sha-512", few)[-1] == hashlib.sha512(few[-1]).digest()
    assert len(cellhash.mgf1_many("sha-256", views[:9], 99, backend="spe" if n % 9 else "cpu")) == 9
    for wrong in ([*views[:50], "text"], [b"", None]):
        with pytest.raises(TypeError):
            cellhash.hash_many(name, wrong)


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(LIBC, "mallinfo2"), reason="it asks glibc about its heap")
def test_ten_million_messages():
    rng, readings = random.Random(1), []
    for n in range(ROUNDS):
        one_round(n, rng)
        if n % 50 == 49:
            gc.collect()
            readings.append((resident_bytes(), heap_bytes(), sys.getallocatedblocks()))
    assert 4 * BATCH * ROUNDS == 10**7
    # Every kernel's code has been paged in by the second reading.
    resident, heap, objects = (b - a for a, b in zip(readings[1], readings[-1], strict=True))
    print(f"growth: {resident} bytes resident, {heap} on the heap, {objects} objects")
    assert resident < 16 << 20  # free memory is not always given back
    assert heap < 256 << 10
    assert objects < 200  # less than one for each round
