"""cellhash sum"""

import argparse
import os
import sys
import time

from cellhash.engine import BACKENDS, Engine
from cellhash.files import hash_files
from cellhash.names import resolve
from cellhash.output import print_error

HELP = "Print the digests of files, as sha256sum does."


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", metavar="FILE", help="none, or -, means standard input")
    add("-a", "--algorithm", default="sha-256", metavar="ALG", help="default: sha-256")
    add("--backend", default="auto", metavar="B", help=", ".join(BACKENDS))
    add("--workers", type=int, metavar="N", help="SPEs or threads; default: all")
    add("--stats", action="store_true", help="report the speed on standard error")
    add("--tag", action="store_true", help="print BSD-style lines, which name the algorithm")
    add("-z", "--zero", action="store_true", help="end lines with NUL, and do not escape names")


def _tag(algorithm: str) -> str:
    return algorithm.upper().replace("SHA-", "SHA")


def _line(args: argparse.Namespace, algorithm: str, name: str, digest: bytes) -> bytes:
    """As in coreutils, a line that starts with a backslash has an escaped name."""
    shown = name
    if not args.zero:
        shown = name.replace("\\", "\\\\").replace("\n", "\\n").replace("\r", "\\r")
    text = (
        f"{_tag(algorithm)} ({shown}) = {digest.hex()}" if args.tag else f"{digest.hex()}  {shown}"
    )
    return os.fsencode("\\" * (shown != name) + text + ("\0" if args.zero else "\n"))


def _statistics(engine: Engine, files: int, size: int, seconds: float) -> str:
    usage = engine.usage()
    work = f"{files} file{'s' * (files != 1)}, {size:,} bytes"
    if usage.backend != "spe":
        speed = f"{size / seconds / 1e6:.1f} MB/s"
        return f"{work} on the CPU: {seconds:.3f} s with reading, {speed} (measured)"
    rate = f", {size / usage.spe_seconds / 1e6:.1f} MB/s" if usage.spe_seconds else ""
    origin = "simulated" if usage.simulated else "measured"
    spes = f"{usage.workers} SPE{'s' * (usage.workers != 1)}"
    return f"{work} on {spes}: {usage.spe_cycles:,} cycles{rate} ({origin})"


def run(args: argparse.Namespace) -> int:
    algorithm, engine = resolve(args.algorithm), Engine(args.backend, args.workers)
    started = time.perf_counter()
    files = size = status = 0
    for result in hash_files(engine, algorithm, args.files or ["-"]):
        if result.error:
            print_error(f"{result.name}: {result.error.strerror}")
            status = 1
        else:
            sys.stdout.buffer.write(_line(args, algorithm, result.name, result.digest))
            files, size = files + 1, size + result.size
    if args.stats:
        sys.stdout.flush()
        print(_statistics(engine, files, size, time.perf_counter() - started), file=sys.stderr)
    return status
