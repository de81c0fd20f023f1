"""Timing one batch: whole hashes, ordinary messages in and digests out.

SPEs time themselves with their decrementers, from reading the job to storing the last digest, so a
figure includes DMA, transposition, padding and finalisation.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from cellhash import _native
from cellhash.engine import Engine
from cellhash.errors import CellhashError, UsageError
from cellhash.peers import Peer
from cellhash.timing import best_seconds
from cellhash.workload import Workload

PAPER_BYTES = 25_600
"""Bos and Stefan's message length."""

CPU_SECONDS = 0.2
"""How long the samples of one batch go on."""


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
    target: str | None = None
    """On the CPU, the instruction set."""


@dataclass(frozen=True, kw_only=True)
class Comparison(Result):
    """A result on the CPU, and a peer's on the same messages in the same run."""

    peer: str
    peer_function: str
    peer_bytes_per_second: float
    speedup: float
    """Our speed over the peer's."""


def default_count(message_bytes: int) -> int:
    """Messages per worker: the paper's 64, or enough short ones to outweigh the job's start."""
    return 64 if message_bytes >= 4096 else 1024


def _stated_clock() -> float | None:
    try:
        found = re.search(r"^cpu MHz\s*: ([\d.]+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    except OSError:
        return None
    return float(found[1]) * 1e6 if found else None


def _on_cpu(engine: Engine, work: Workload, size: int, ragged: bool, seconds: float) -> Result:
    usage, clock = engine.usage(), _stated_clock()
    batch = (size, work.count, ragged, usage.workers)
    speeds = (clock and seconds * clock / work.total, work.total / seconds)
    source = f"time at the stated {clock / 1e9:.2f} GHz" if clock else "none"
    return Result(
        work.algorithm.name, "cpu", "measured", *batch, *speeds, source, target=usage.target
    )


def compare(
    engine: Engine,
    peer: Peer,
    algorithm: str,
    size: int,
    count: int,
    ragged: bool = False,
    seconds: float = CPU_SECONDS,
) -> Comparison:
    """Time a CPU engine and a peer by turns. The peer gets no figure without our digests."""
    if engine.usage().backend != "cpu":
        raise UsageError("a peer can be compared only with the cpu back end")
    work = Workload(algorithm, size, count, ragged)
    ours, theirs = best_seconds(peer.timers(engine, work), seconds)
    return Comparison(
        **vars(_on_cpu(engine, work, size, ragged, ours)),
        peer=peer.name,
        peer_function=peer.function(work.algorithm.name),
        peer_bytes_per_second=work.total / theirs,
        speedup=theirs / ours,
    )


def measure(
    engine: Engine,
    algorithm: str,
    size: int,
    count: int,
    ragged: bool = False,
    seconds: float = CPU_SECONDS,
) -> Result:
    """Time `count` messages of `size` bytes. SPEs get no figure without the CPU's digests."""
    usage = engine.usage()
    work = Workload(algorithm, size, count, ragged)
    if usage.backend == "cpu":
        return _on_cpu(engine, work, size, ragged, *best_seconds([work.timer(engine)], seconds))

    def hash_on(chosen: Engine) -> list[bytes]:
        return chosen.hash_many(algorithm, work.data, offsets=work.offsets)

    total, batch = work.total, (size, count, ragged, usage.workers)
    engine.hash_many(algorithm, [b""])  # loads the image
    if not usage.simulated:
        hash_on(engine)  # warms the MFC's TLB
    _native.sim_take_stats()
    before = engine.usage()
    digests = hash_on(engine)
    after, counters = engine.usage(), _native.sim_take_stats()
    if digests != hash_on(Engine("cpu")):
        raise CellhashError(f"{algorithm}: the SPEs' digests differ from the CPU's")
    cycles = (after.spe_cycles - before.spe_cycles) / total
    speed = round(total / (after.spe_seconds - before.spe_seconds))
    if not usage.simulated:
        return Result(algorithm, "spe", "measured", *batch, cycles, speed, "decrementer")
    even, odd = (counters[f"{pipe}_instructions"] / counters["cycles"] for pipe in ("even", "odd"))
    return Result(algorithm, "spe", "simulated", *batch, cycles, speed, "simulator", even, odd)
