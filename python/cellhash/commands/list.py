"""cellhash list"""

import argparse

from cellhash.names import ALGORITHMS
from cellhash.output import print_json, print_table

HELP = "List the algorithms."


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    rows = ALGORITHMS.values()
    if args.json:
        print_json(
            {
                "algorithm": row.name,
                "digest_bytes": row.digest_size,
                "block_bytes": row.block_size,
                "extendable": row.extendable,
                "core": row.core,
            }
            for row in rows
        )
    else:
        print_table(
            ("Algorithm", "Core", "Digest bytes", "Block bytes"),
            ((row.name, row.core, str(row.digest_size), str(row.block_size)) for row in rows),
            left=2,
        )
    return 0
