"""cellhash bench"""

import argparse
import dataclasses
import math
import statistics
import sys
from collections.abc import Iterable, Sequence

from cellhash.benchmark import (
    CPU_SECONDS,
    PAPER_BYTES,
    Comparison,
    Result,
    compare,
    default_count,
    measure,
)
from cellhash.engine import BACKENDS, Engine
from cellhash.errors import UsageError
from cellhash.names import ALGORITHMS, resolve
from cellhash.output import print_json, print_table
from cellhash.peers import Peer, open_peer

HELP = "Time batches of messages, beside the estimate and the paper's figures, or a peer."

PAPER_ALGORITHMS = (
    *("blake-256-r2", "bmw-256", "cubehash-16-1-256", "cubehash-256", "echo-256", "fugue-256"),
    *("groestl-256-r2", "hamsi-256", "jh-256-r2", "keccak-256-r2", "luffa-256", "shabal-256"),
    *("shavite3-256", "simd-256", "skein-512-512-r2", "sha-256"),
)
LARGEST_BATCH_BYTES = 4 << 30
MOST_MESSAGES = 10_000_000


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "-a", "--algorithm", action="append", metavar="ALG", help="repeatable; default: the paper's"
    )
    add("--all", action="store_true", help="every algorithm")
    add("--backend", default="auto", metavar="B", help=", ".join(BACKENDS))
    add(
        "--bytes",
        action="append",
        type=int,
        metavar="N",
        help=f"repeatable; default: {PAPER_BYTES}",
    )
    add("--messages", type=int, metavar="N", help="default: 64 a worker, or 1024 under 4096 bytes")
    add("--ragged", action="store_true", help="log-normal lengths, with --bytes as their mean")
    add("--workers", type=int, default=1, metavar="N", help="SPEs or threads; default: 1")
    add("--peer", metavar="P", help="compare the CPU with hashlib, or with a shared library")
    add(
        "--seconds",
        type=float,
        default=CPU_SECONDS,
        metavar="S",
        help=f"time spent on a CPU row; default: {CPU_SECONDS}",
    )
    add("--json", action="store_true", help="print JSON")


def _figure(value: float | None, form: str = ".2f") -> str:
    return "-" if value is None else format(value, form)


def _print_spe(results: Sequence[Result]) -> None:
    import cellhash_estimator as estimator

    def row(result: Result) -> list[str]:
        paper = estimator.paper_spe(result.algorithm)
        comparable = result.message_bytes == PAPER_BYTES and result.workers == 1
        estimate = estimator.estimate(result.algorithm, "cell-spe", result.message_bytes)
        return [
            result.algorithm,
            str(result.message_bytes),
            _figure(estimate.cycles_per_byte / result.workers),
            _figure(result.cycles_per_byte),
            _figure(paper.measured if comparable else None, ".1f"),
            _figure(paper.estimated if comparable else None, ".1f"),
            _figure(8 * result.bytes_per_second / 1e9),
        ]

    workers, origin = results[0].workers, results[0].origin
    print_table(
        (
            "Algorithm",
            "Bytes",
            "Estimated",
            origin.title(),
            "Published\nmeasured",
            "Published\nestimate",
            "Gb/s",
        ),
        map(row, results),
        title=f"Cycles/byte on {workers} SPE{'s' * (workers != 1)}, whole hash with DMA",
        note=f"Gb/s is {origin} too. Published: Bos and Stefan, CHES 2010, on a real Cell.",
    )


def _cpu_title(result: Result) -> str:
    threads = f"{result.workers} CPU thread{'s' * (result.workers != 1)}"
    return f"Measured on {threads} with {result.target}, whole hash, best sample"


def _print_comparisons(results: Sequence[Comparison]) -> None:
    mean = statistics.geometric_mean(r.speedup for r in results)
    print_table(
        ("Algorithm", "Bytes", "Messages", "MB/s", "Peer's MB/s", "Ratio"),
        (
            (
                r.algorithm,
                str(r.message_bytes),
                str(r.messages),
                f"{r.bytes_per_second / 1e6:.1f}",
                f"{r.peer_bytes_per_second / 1e6:.1f}",
                f"{r.speedup:.2f}",
            )
            for r in results
        ),
        title=_cpu_title(results[0]),
        note=f"Peer: {results[0].peer}, with equal digests. Geometric mean ratio: {mean:.2f}.",
    )


def _print_cpu(results: Sequence[Result]) -> None:
    print_table(
        ("Algorithm", "Bytes", "Cycles/byte", "MB/s"),
        (
            (
                r.algorithm,
                str(r.message_bytes),
                _figure(r.cycles_per_byte),
                f"{r.bytes_per_second / 1e6:.1f}",
            )
            for r in results
        ),
        title=_cpu_title(results[0]),
        note=f"Source of cycles: {results[0].cycle_source}.",
    )


def _with_progress(rows: Sequence[tuple[str, int, int]]) -> Iterable[tuple[str, int, int]]:
    if not sys.stderr.isatty():
        return rows
    from rich.console import Console
    from rich.progress import track

    return track(rows, "Timing", console=Console(stderr=True), transient=True)


def _choose(args: argparse.Namespace) -> tuple[list[str], Peer | None]:
    """The algorithms to time, and the peer, which has them all."""
    names = [resolve(name) for name in args.algorithm or ()]
    if args.peer is None:
        return list(ALGORITHMS) if args.all else names or [*map(resolve, PAPER_ALGORITHMS)], None
    peer = open_peer(args.peer, names[0] if len(set(names)) == 1 else None)
    if args.all or not names:
        names = peer.algorithms()
    if not names:
        raise UsageError(
            f"{peer.name} exports no crypto_hash_NAME or crypto_hash_batch_NAME; "
            "for a plain crypto_hash or crypto_hash_batch, name its algorithm with -a"
        )
    for name in names:
        peer.function(name)
    return names, peer


def run(args: argparse.Namespace) -> int:
    if not 0 <= args.seconds < math.inf:
        raise UsageError(f"cannot time for {args.seconds} seconds")
    names, peer = _choose(args)
    engine = Engine("cpu" if peer and args.backend == "auto" else args.backend, args.workers)
    batches = [
        (size, args.workers * default_count(size) if args.messages is None else args.messages)
        for size in args.bytes or [PAPER_BYTES]
    ]
    for size, count in batches:
        if size < 1 or count < 1:
            raise UsageError("--bytes and --messages must be at least 1")
        if size * count > LARGEST_BATCH_BYTES or count > MOST_MESSAGES:
            raise UsageError(
                f"{count} messages of {size} bytes are over a batch's limit "
                f"of 4 GiB or {MOST_MESSAGES:,} messages"
            )
    rows = _with_progress([(name, *batch) for name in names for batch in batches])
    comparisons = (
        [compare(engine, peer, *row, args.ragged, args.seconds) for row in rows] if peer else []
    )
    results: Sequence[Result] = comparisons or [
        measure(engine, *row, args.ragged, args.seconds) for row in rows
    ]
    if args.json:
        print_json(map(dataclasses.asdict, results))
    elif comparisons:
        _print_comparisons(comparisons)
    else:
        (_print_spe if results[0].backend == "spe" else _print_cpu)(results)
    return 0
