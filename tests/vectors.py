"""What the tests of digests share."""

import csv
from pathlib import Path

with (Path(__file__).parent / "data/rollup.csv").open() as file:
    ROLLUP = {row["algorithm"]: row for row in csv.DictReader(file)}

NAMES = sorted(ROLLUP)


def pattern(size):
    """The message of the public vectors: byte i is i mod 251."""
    return (bytes(range(251)) * (size // 251 + 1))[:size]


def one_name_per_core():
    """Each core's longest digest, and of those the round-2 edition or else the first by name."""
    from cellhash.names import ALGORITHMS

    ranked = sorted(
        ALGORITHMS.values(), key=lambda a: (-a.digest_size, "-r2" not in a.name, a.name)
    )
    return sorted({a.core: a.name for a in reversed(ranked)}.values())
