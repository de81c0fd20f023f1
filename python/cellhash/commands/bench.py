"""cellhash bench"""

import argparse
import dataclasses
import sys
from collections.abc import Iterable, Sequence

from cellhash.benchmark import PAPER_BYTES, Result, default_count, measure
from cellhash.engine import BACKENDS, Engine
from cellhash.errors import UsageError
from cellhash.names import ALGORITHMS, resolve
from cellhash.output import print_json, print_table

HELP = "Time batches of messages, beside the estimate and the paper's figures."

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


def _print_cpu(results: Sequence[Result]) -> None:
    workers = results[0].workers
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
        title=f"Measured on {workers} CPU thread{'s' * (workers != 1)}, whole hash, from Python",
        note=f"Source of cycles: {results[0].cycle_source}.",
    )


def _with_progress(rows: Sequence[tuple[str, int, int]]) -> Iterable[tuple[str, int, int]]:
    if not sys.stderr.isatty():
        return rows
    from rich.console import Console
    from rich.progress import track

    return track(rows, "Timing", console=Console(stderr=True), transient=True)


def run(args: argparse.Namespace) -> int:
    names = [resolve(name) for name in args.algorithm or PAPER_ALGORITHMS]
    engine = Engine(args.backend, args.workers)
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
    rows = [(name, *batch) for name in (ALGORITHMS if args.all else names) for batch in batches]
    results = [measure(engine, *row, ragged=args.ragged) for row in _with_progress(rows)]
    if args.json:
        print_json(map(dataclasses.asdict, results))
    else:
        (_print_spe if results[0].backend == "spe" else _print_cpu)(results)
    return 0
