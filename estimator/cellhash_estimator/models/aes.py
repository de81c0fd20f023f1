"""The AES round in the forms that ECHO and SHAvite-3 share.

Sixteen bytes are a list of little-endian words: four for T-tables, sixteen when byte-sliced, and
one for AES instructions.
"""

from collections.abc import Callable
from functools import partial

from cellhash_estimator.galois import aes_round, aes_table, substitute
from cellhash_estimator.word import Word, xor_all

Round = Callable[[list[Word]], list[Word]]


def _by_tables(rotating: bool, x: list[Word]) -> list[Word]:
    def term(column: int, row: int) -> Word:
        index = x[(column + row) % 4].index(8 * row)
        return (
            index.lookup(aes_table(0)).rotl(8 * row) if rotating else index.lookup(aes_table(row))
        )

    return [xor_all(term(column, row) for row in range(4)) for column in range(4)]


def _byte_sliced(x: list[Word]) -> list[Word]:
    """With u[i] = 2·a[i] ⊕ a[i+1], output i of a column is u[i] ⊕ u[i+1] ⊕ a[i+3]."""
    result = []
    for column in range(4):
        a = [substitute(x[(4 * column + 5 * row) % 16], (1, 2)) for row in range(4)]
        u = [a[i][1] ^ a[(i + 1) % 4][0] for i in range(4)]
        result += [u[i] ^ u[(i + 1) % 4] ^ a[(i + 3) % 4][0] for i in range(4)]
    return result


FORMS: tuple[tuple[str, int, Round], ...] = (
    ("T-tables", 32, partial(_by_tables, False)),
    ("one T-table", 32, partial(_by_tables, True)),
    ("byte-sliced", 8, _byte_sliced),
    ("AES instructions", 128, lambda x: [aes_round(x[0])]),
)


def group(words: list[Word]) -> list[list[Word]]:
    """Words gathered into strings of sixteen bytes."""
    count = 128 // words[0].bits
    return [words[at : at + count] for at in range(0, len(words), count)]
