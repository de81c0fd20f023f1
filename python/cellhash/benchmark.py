"""Timing one batch: whole hashes, ordinary messages in and digests out.

SPEs time themselves with their decrementers, from reading the job to storing the last digest, so a
figure includes DMA, transposition, padding and finalisation.
"""

import math
import random
import re
import statistics
import time
from dataclasses import dataclass
from pathlib import Path

from cellhash import _native
from cellhash.engine import Engine
from cellhash.errors import CellhashError

PAPER_BYTES = 25_600
"""Bos and Stefan's message length."""

_CPU_RUNS = 7


@dataclass(frozen=True)
class Result:
    """Speeds are of all workers together. The fields are the keys of `bench --json`."""

    algorithm: str
    backend: str
    origin: str
    message_bytes: int
    """The mean, if the batch is ragged."""
    messages: int
    ragged: bool
    workers: int
    cycles_per_byte: float | None
    """None on a CPU that does not state its clock."""
    bytes_per_second: float
    cycle_source: str
    even_pipe_use: float | None = None
    """In the simulator, the share of cycles in which the pipe issued other than a nop or a hint."""
    odd_pipe_use: float | None = None


def default_count(message_bytes: int) -> int:
    """Messages per worker: the paper's 64, or enough short ones to outweigh the job's start."""
    return 64 if message_bytes >= 4096 else 1024


def make_messages(size: int, count: int, ragged: bool) -> list[bytes]:
    """Always the same ones. Ragged lengths are log-normal, with sigma 1 and the mean `size`."""
    generator = random.Random(2010)
    if not ragged:
        return [generator.randbytes(size) for _ in range(count)]
    weights = [math.exp(generator.gauss(0, 1)) for _ in range(count)]
    scale = size * count / sum(weights)
    return [generator.randbytes(round(weight * scale)) for weight in weights]


def _stated_clock() -> float | None:
    try:
        found = re.search(r"^cpu MHz\s*: ([\d.]+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    except OSError:
        return None
    return float(found[1]) * 1e6 if found else None


def _seconds_on_cpu(engine: Engine, algorithm: str, messages: list[bytes]) -> float:
    times = []
    for _ in range(_CPU_RUNS):
        started = time.perf_counter()
        engine.hash_many(algorithm, messages)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def measure(engine: Engine, algorithm: str, size: int, count: int, ragged: bool = False) -> Result:
    """Time `count` messages of `size` bytes. SPEs get no figure without the CPU's digests."""
    messages = make_messages(size, count, ragged)
    total = sum(map(len, messages))
    usage = engine.usage()
    batch = (size, count, ragged, usage.workers)
    if usage.backend == "cpu":
        seconds, clock = _seconds_on_cpu(engine, algorithm, messages), _stated_clock()
        cycles = clock and seconds * clock / total
        source = f"time at the stated {clock / 1e9:.2f} GHz" if clock else "none"
        return Result(algorithm, "cpu", "measured", *batch, cycles, total / seconds, source)

    # This loads the image; on a real Cell the whole batch, which also warms the MFC's TLB.
    engine.hash_many(algorithm, [] if usage.simulated else messages)
    engine.hash_many(algorithm, [b""])
    _native.sim_take_stats()
    before = engine.usage()
    digests = engine.hash_many(algorithm, messages)
    after, counters = engine.usage(), _native.sim_take_stats()
    if digests != Engine("cpu").hash_many(algorithm, messages):
        raise CellhashError(f"{algorithm}: the SPEs' digests differ from the CPU's")
    cycles = (after.spe_cycles - before.spe_cycles) / total
    speed = round(total / (after.spe_seconds - before.spe_seconds))
    if not usage.simulated:
        return Result(algorithm, "spe", "measured", *batch, cycles, speed, "decrementer")
    even, odd = (counters[f"{pipe}_instructions"] / counters["cycles"] for pipe in ("even", "odd"))
    return Result(algorithm, "spe", "simulated", *batch, cycles, speed, "simulator", even, odd)
