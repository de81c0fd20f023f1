"""Records the simulated figures in results/, and writes the docs' tables from the record.

results.py record          bench the shipped images
results.py record-plain    bench the package on PYTHONPATH, whose images were not balanced
results.py tables [--check]
"""

import dataclasses
import json
import re
import struct
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import cellhash_estimator as estimator
from cellhash.benchmark import PAPER_BYTES, Result, default_count, measure
from cellhash.commands.bench import PAPER_ALGORITHMS
from cellhash.engine import Engine
from cellhash.names import ALGORITHMS
from cellhash.output import FORMAT
from cellhash_estimator.platform_file import with_settings

ROOT = Path(__file__).resolve().parent.parent
PAGES = ("README.md", "docs/spe.md", "docs/cpu.md")
MARKED = re.compile(r"(<!-- results: (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)

SHORT_BYTES = 64
PS3_SPES = 6
RAGGED_COUNT = 4096
RAGGED_MEANS = (1024, 8192)

Batch = tuple[str, int, int, bool, int]
"""Algorithm, message bytes, messages, ragged, workers."""


def usual(name: str, size: int = PAPER_BYTES, workers: int = 1) -> Batch:
    return (name, size, workers * default_count(size), False, workers)


def batches(file: str) -> list[Batch]:
    if file == "spe":
        return [usual(name, size) for name in ALGORITHMS for size in (PAPER_BYTES, SHORT_BYTES)]
    if file == "spe-plain":
        return [usual(name) for name in PAPER_ALGORITHMS]
    return [usual(name, workers=PS3_SPES) for name in PAPER_ALGORITHMS] + [
        (name, mean, RAGGED_COUNT, ragged, 1)
        for name in PAPER_ALGORITHMS
        if name != "cubehash-16-1-256"  # the same kernel as cubehash-256, and 32 times the time
        for mean in RAGGED_MEANS
        for ragged in (False, True)
    ]


def simulate(batch: Batch) -> Result:
    """On a new engine, so that the figure does not depend on what ran before."""
    return measure(Engine("spe", batch[4]), *batch[:4])


def record(file: str) -> None:
    rows = ({"format": FORMAT, **dataclasses.asdict(simulate(batch))} for batch in batches(file))
    text = ",\n".join(map(json.dumps, rows))
    (ROOT / f"results/{file}.json").write_text(f"[\n{text}\n]\n")


def recorded(file: str) -> dict[Batch, Result]:
    rows = json.loads((ROOT / f"results/{file}.json").read_text())
    results = (Result(**{k: v for k, v in row.items() if k != "format"}) for row in rows)
    return {(r.algorithm, r.message_bytes, r.messages, r.ragged, r.workers): r for r in results}


def _speed(result: Result) -> float:
    assert result.cycles_per_byte
    return result.cycles_per_byte


def _markdown(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [columns, ["---", *["--:"] * (len(columns) - 1)], *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _published(name: str) -> str:
    paper = estimator.paper_spe(name)
    return str(paper.measured or (f"({paper.estimated})" if paper.estimated else ""))


def _local_store_bytes(core: str) -> int:
    """The end of the image's last segment. The stack, under 2 KB, comes on top."""
    image = (ROOT / f"spu/images/{core}.elf").read_bytes()
    table, size, count = struct.unpack_from(">I10xHH", image, 28)
    segments = (struct.unpack_from(">8xI8xI", image, table + i * size) for i in range(count))
    return max(int(address + length) for address, length in segments)


def _compressions_in_short(name: str) -> float:
    """The blocks and finalisation of a short message, in bytes of a long one."""
    bare = with_settings(
        estimator.load_platform("cell-spe"), ["message_cycles=none", "byte_cycles=none"]
    )
    short, long = (estimator.estimate(name, bare, size) for size in (SHORT_BYTES, None))
    return SHORT_BYTES * short.cycles_per_byte / long.cycles_per_byte


def _one_name_per_core() -> list[str]:
    ranked = sorted(ALGORITHMS.values(), key=lambda a: (a.name in PAPER_ALGORITHMS, a.digest_size))
    return sorted({algorithm.core: algorithm.name for algorithm in ranked}.values())


def _peers() -> str:
    """results/cpu.json is measured beside code that is not in the project, so it is not remade."""
    cells: dict[str, dict[int, str]] = {}
    for row in json.loads((ROOT / "results/cpu.json").read_text()):
        mark = "" if row["multi_stream"] or row["messages"] == 1 else " †"
        cell = f"{row['bytes_per_second'] / 1e6:,.0f} ({row['speedup']:.2f}){mark}"
        cells.setdefault(row["algorithm"], {})[row["messages"]] = cell
    return _markdown(
        ("Algorithm", "256 × 64 bytes", "16 × 25,600 bytes", "1 × 25,600 bytes"),
        ((name, *(cells[name].get(n, "") for n in (256, 16, 1))) for name in sorted(cells)),
    )


def tables() -> dict[str, str]:
    single, plain, more = recorded("spe"), recorded("spe-plain"), recorded("spe-batches")

    def core_row(name: str) -> list[str]:
        long, short = single[usual(name)], single[usual(name, SHORT_BYTES)]
        floor = _compressions_in_short(name) * _speed(long)
        return [
            name,
            f"{_speed(long):.2f}",
            _published(name),
            f"{long.even_pipe_use:.0%}",
            f"{long.odd_pipe_use:.0%}",
            f"{_speed(short):.1f}",
            f"{SHORT_BYTES * _speed(short) / floor:.2f}",
            f"{_local_store_bytes(ALGORITHMS[name].core):,}",
        ]

    def batch_row(name: str) -> list[str]:
        row = [
            name,
            f"{_speed(single[usual(name)]) / _speed(more[usual(name, workers=PS3_SPES)]):.2f}",
        ]
        for mean in RAGGED_MEANS:
            equal, ragged = (more.get((name, mean, RAGGED_COUNT, r, 1)) for r in (False, True))
            row.append(f"{_speed(equal) / _speed(ragged):.0%}" if equal and ragged else "")
        return row

    def plain_row(name: str) -> list[str]:
        off, on = _speed(plain[usual(name)]), _speed(single[usual(name)])
        paper = estimator.paper_spe(name).measured
        return [
            name,
            f"{off:.2f}",
            str(paper or ""),
            f"{off / paper:.2f}" if paper else "",
            f"{off / on:.2f}",
        ]

    return {
        "peers": _peers(),
        "headline": _markdown(
            ("Algorithm", "cellhash, simulated", "Paper, published"),
            ((n, f"{_speed(single[usual(n)]):.2f}", _published(n)) for n in PAPER_ALGORITHMS),
        ),
        "cores": _markdown(
            (
                "Algorithm",
                "Cycles/byte",
                "Paper",
                "Even pipe",
                "Odd pipe",
                "At 64 bytes",
                "÷ its compressions",
                "Local store",
            ),
            map(core_row, _one_name_per_core()),
        ),
        "batches": _markdown(
            ("Algorithm", "Six SPEs ÷ one", *(f"Ragged, mean {m:,} bytes" for m in RAGGED_MEANS)),
            map(batch_row, PAPER_ALGORITHMS),
        ),
        "plain": _markdown(
            ("Algorithm", "Balancer off", "Paper measured", "Off ÷ paper", "Off ÷ on"),
            map(plain_row, PAPER_ALGORITHMS),
        ),
    }


def write_tables(check: bool) -> None:
    known = tables()
    for page in PAGES:
        old = (ROOT / page).read_text(encoding="utf-8")
        new = MARKED.sub(lambda found: found[1] + known[found[2]] + found[3], old)
        if check and new != old:
            sys.exit(f"{page} disagrees with results/; run `make results`")
        if new != old:
            (ROOT / page).write_text(new, encoding="utf-8")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["record"]:
            record("spe")
            record("spe-batches")
        case ["record-plain"]:
            record("spe-plain")
        case ["tables"] | ["tables", "--check"]:
            write_tables(check="--check" in sys.argv)
        case _:
            sys.exit(__doc__)
