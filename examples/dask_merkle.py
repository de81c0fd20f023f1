"""The Merkle root of a large file, computed on a Dask cluster.

    python dask_merkle.py FILE [-a ALGORITHM] [--scheduler ADDRESS]

A leaf is the digest of 4 KB of the file. Each task hashes a part as one batch and returns its
subtree's root. A part has a power of two of leaves, so the result does not depend on its size.
The workers need cellhash, and the file under the same path. Without --scheduler they are processes
on this machine.
"""

import argparse
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from distributed import Client, LocalCluster

import cellhash

LEAF_BYTES = 4096
PART_BYTES = 4096 * LEAF_BYTES


def subtree(
    hash_many: Callable[..., list[bytes]], climb: Callable[..., bytes], path: Path, start: int
) -> bytes:
    with path.open("rb") as file:
        file.seek(start)
        data = file.read(PART_BYTES)
    return climb(hash_many(data, offsets=[*range(0, len(data) or 1, LEAF_BYTES), len(data)]))


def file_root(client: Client, algorithm: str, path: Path) -> bytes:
    # cellhash's functions pickle, so they travel to the workers like any other argument. Dask has
    # a process on each core already, so each batch takes one thread.
    hash_many = partial(cellhash.hash_many, algorithm, workers=1)
    climb = partial(cellhash.merkle_root, algorithm, workers=1)
    starts = range(0, path.stat().st_size or 1, PART_BYTES)
    parts = client.map(partial(subtree, hash_many, climb, path.resolve()), starts, pure=False)
    return climb([part.result() for part in parts])


def main() -> None:
    parser = argparse.ArgumentParser(description="The Merkle root of a file, on a Dask cluster.")
    parser.add_argument("file", type=Path)
    parser.add_argument("-a", "--algorithm", default="keccak-256")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="default: a cluster on loopback")
    args = parser.parse_args()
    try:
        algorithm = cellhash.new(args.algorithm).name
        if not args.file.is_file():
            sys.exit(f"{args.file}: not a regular file")
        with ExitStack() as stack:
            cluster = args.scheduler or stack.enter_context(local_cluster())
            print(file_root(stack.enter_context(Client(cluster)), algorithm, args.file).hex())
    except (cellhash.CellhashError, OSError) as error:
        sys.exit(str(error))


def local_cluster() -> LocalCluster:
    no_dashboard = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    return LocalCluster(
        host="127.0.0.1",
        threads_per_worker=1,
        dashboard_address=None,
        worker_dashboard_address=None,
        scheduler_kwargs=no_dashboard,
    )


if __name__ == "__main__":
    main()
