"""Every integer instruction against a second statement of the ISA, on 128-bit Python integers.

This covers the mnemonics and the edge values that the PS3's results lack.
"""

import operator
import random

import pytest

from sim.assembler import OPCODES, run

B, H, W, D, Q = 8, 16, 32, 64, 128


def split(x, bits):
    return [x >> shift & (1 << bits) - 1 for shift in range(Q - bits, -1, -bits)]


def join(values, bits):
    return sum((v & (1 << bits) - 1) << Q - bits * (i + 1) for i, v in enumerate(values))


def signed(x, bits):
    x &= (1 << bits) - 1
    return x - (x >> bits - 1 << bits)


def each(bits, function):
    """Applies to each element of RA, RB and the third source as many as `function` takes."""
    count = function.__code__.co_argcount if hasattr(function, "__code__") else 2
    return lambda *q: join(map(function, *(split(x, bits) for x in q[:count])), bits)


def slot(x):
    return x >> 96


def rotated(x, n, bits):
    return (x << bits | x) >> bits - n % bits


def insertion(size):
    def mask(a, b, _):
        pattern, at = bytearray(range(16, 32)), (slot(a) + slot(b)) % 16 // size * size
        pattern[at : at + size] = {1: [3], 2: [2, 3], 4: range(4), 8: range(8)}[size]
        return int.from_bytes(pattern)

    return mask


def shuffled(a, b, c):
    constants = {0b100: 0, 0b101: 0, 0b110: 0xFF, 0b111: 0x80}
    source = split(a, B) + split(b, B)
    return join((constants.get(i >> 5, source[i % 32]) for i in split(c, B)), B)


def spread(x, bits):
    return join((-int(bit) for bit in f"{x:032b}"[-Q // bits :]), bits)


def gathered(x, bits):
    return int("".join(str(v & 1) for v in split(x, bits)), 2) << 96


# Each row: the mnemonics that share a meaning, the width that their immediate is repeated at, and
# the meaning as a function of RA, RB or the immediate, and RC or the old RT.
ROWS = [
    ("cbx cbd", W, insertion(1)),
    ("chx chd", W, insertion(2)),
    ("cwx cwd", W, insertion(4)),
    ("cdx cdd", W, insertion(8)),
    ("il ila", W, lambda a, b, c: b),
    ("ilh", H, lambda a, b, c: b),
    ("ilhu", W, each(W, lambda a, b: b << 16)),
    ("iohl", W, lambda a, b, c: b | c),
    ("fsmbi", W, lambda a, b, c: spread(slot(b), B)),
    ("a ai", W, each(W, operator.add)),
    ("ah ahi", H, each(H, operator.add)),
    ("sf sfi", W, each(W, lambda a, b: b - a)),
    ("sfh sfhi", H, each(H, lambda a, b: b - a)),
    ("addx", W, each(W, lambda a, b, t: a + b + t % 2)),
    ("sfx", W, each(W, lambda a, b, t: b - a - (1 - t % 2))),
    ("cg", W, each(W, lambda a, b: a + b >= 2**32)),
    ("cgx", W, each(W, lambda a, b, t: a + b + t % 2 >= 2**32)),
    ("bg", W, each(W, lambda a, b: b - a >= 0)),
    ("bgx", W, each(W, lambda a, b, t: b - a - (1 - t % 2) >= 0)),
    ("mpy mpyi", W, each(W, lambda a, b: signed(a, H) * signed(b, H))),
    ("mpyu mpyui", W, each(W, lambda a, b: a % 2**16 * (b % 2**16))),
    ("mpya", W, each(W, lambda a, b, c: signed(a, H) * signed(b, H) + c)),
    ("mpyh", W, each(W, lambda a, b: (a >> 16) * signed(b, H) << 16)),
    ("mpys", W, each(W, lambda a, b: signed(a, H) * signed(b, H) >> 16)),
    ("mpyhh", W, each(W, lambda a, b: signed(a >> 16, H) * signed(b >> 16, H))),
    ("mpyhha", W, each(W, lambda a, b, t: signed(a >> 16, H) * signed(b >> 16, H) + t)),
    ("mpyhhu", W, each(W, lambda a, b: (a >> 16) * (b >> 16))),
    ("mpyhhau", W, each(W, lambda a, b, t: (a >> 16) * (b >> 16) + t)),
    ("clz", W, each(W, lambda a: 32 - a.bit_length())),
    ("cntb", B, each(B, lambda a: a.bit_count())),
    ("avgb", B, each(B, lambda a, b: -(-(a + b) // 2))),
    ("absdb", B, each(B, lambda a, b: abs(a - b))),
    ("sumb", W, each(W, lambda a, b: sum(b.to_bytes(4)) << 16 | sum(a.to_bytes(4)))),
    ("xsbh", H, each(H, lambda a: signed(a, B))),
    ("xshw", W, each(W, lambda a: signed(a, H))),
    ("xswd", D, each(D, lambda a: signed(a, W))),
    ("fsmb", W, lambda a, b, c: spread(slot(a), B)),
    ("fsmh", W, lambda a, b, c: spread(slot(a), H)),
    ("fsm", W, lambda a, b, c: spread(slot(a), W)),
    ("gbb", W, lambda a, b, c: gathered(a, B)),
    ("gbh", W, lambda a, b, c: gathered(a, H)),
    ("gb", W, lambda a, b, c: gathered(a, W)),
    *[
        (names.replace("?", name), bits, each(Q, function))
        for name, function in (("and", operator.and_), ("or", operator.or_), ("xor", operator.xor))
        for names, bits in (("? ?i", W), ("?hi", H), ("?bi", B))
    ],
    ("andc", W, lambda a, b, c: a & ~b),
    ("orc", W, lambda a, b, c: a | ~b),
    ("nand", W, lambda a, b, c: ~(a & b)),
    ("nor", W, lambda a, b, c: ~(a | b)),
    ("eqv", W, lambda a, b, c: a ^ ~b),
    ("orx", W, lambda a, b, c: slot(a | a << 32 | a << 64 | a << 96) << 96),
    ("selb", W, lambda a, b, c: a ^ (a ^ b) & c),
    ("shufb", W, shuffled),
    ("shl shli", W, each(W, lambda a, n: a << n % 64)),
    ("shlh shlhi", H, each(H, lambda a, n: a << n % 32)),
    ("rot roti", W, each(W, lambda a, n: rotated(a, n, W))),
    ("roth rothi", H, each(H, lambda a, n: rotated(a, n, H))),
    ("rotm rotmi", W, each(W, lambda a, n: a >> -n % 64)),
    ("rothm rothmi", H, each(H, lambda a, n: a >> -n % 32)),
    ("rotma rotmai", W, each(W, lambda a, n: signed(a, W) >> -n % 64)),
    ("rotmah rotmahi", H, each(H, lambda a, n: signed(a, H) >> -n % 32)),
    ("shlqbi shlqbii", W, lambda a, n, c: a << slot(n) % 8),
    ("shlqby shlqbyi", W, lambda a, n, c: a << slot(n) % 32 * 8),
    ("shlqbybi", W, lambda a, n, c: a << slot(n) // 8 % 32 * 8),
    ("rotqbi rotqbii", W, lambda a, n, c: rotated(a, slot(n) % 8, Q)),
    ("rotqby rotqbyi", W, lambda a, n, c: rotated(a, slot(n) * 8, Q)),
    ("rotqbybi", W, lambda a, n, c: rotated(a, slot(n) // 8 * 8, Q)),
    ("rotqmbi rotqmbii", W, lambda a, n, c: a >> -slot(n) % 8),
    ("rotqmby rotqmbyi", W, lambda a, n, c: a >> -slot(n) % 32 * 8),
    ("rotqmbybi", W, lambda a, n, c: a >> -(slot(n) // 8) % 32 * 8),
    ("ceq ceqi", W, each(W, lambda a, b: -(a == b))),
    ("ceqh ceqhi", H, each(H, lambda a, b: -(a == b))),
    ("ceqb ceqbi", B, each(B, lambda a, b: -(a == b))),
    ("cgt cgti", W, each(W, lambda a, b: -(signed(a, W) > signed(b, W)))),
    ("cgth cgthi", H, each(H, lambda a, b: -(signed(a, H) > signed(b, H)))),
    ("cgtb cgtbi", B, each(B, lambda a, b: -(signed(a, B) > signed(b, B)))),
    ("clgt clgti", W, each(W, lambda a, b: -(a > b))),
    ("clgth clgthi", H, each(H, lambda a, b: -(a > b))),
    ("clgtb clgtbi", B, each(B, lambda a, b: -(a > b))),
]
MEANINGS = {name: (bits, meaning) for names, bits, meaning in ROWS for name in names.split()}
IMMEDIATES = {"I7": range(-64, 64), "I1": range(-512, 512), "U1": range(1 << 16)}
EDGES = [0, 1, 0x7FFF, 0x8000, 0xFFFF, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0x7F807F80]


def quadword(rng):
    words = [
        rng.choice([rng.getrandbits(32), rng.choice(EDGES), rng.randrange(-9, 9)]) for _ in "1234"
    ]
    return join(words, W)


def trials(name, count=128):
    """A program that runs `name` on many operands, and what it must store from 0x8000."""
    rng = random.Random(name)
    bits, meaning = MEANINGS[name]
    _, form, registers = OPCODES[name]
    code, data, expected = "", "", b""
    for i in range(count):
        a, b, c = quadword(rng), quadword(rng), quadword(rng)
        # RT takes turns at being each source, or the third where that is RT itself.
        target = 6 if "S" in registers else 3 + i % 4
        operands = [target, *(n for n, r in zip((4, 5, 6), "ABC", strict=True) if r in registers)]
        code += "".join(f"lqa {4 + n},{0x4000 + 48 * i + 16 * n};" for n in range(3))
        data += f"{a:032x}{b:032x}{c:032x}"
        if form[:2] in IMMEDIATES:
            immediate = i - 64 if form[:2] == "I7" or i % 2 else rng.choice(IMMEDIATES[form[:2]])
            operands.append(abs(immediate) if form[0] == "U" else immediate)
            b = join([operands[-1]] * (Q // bits), bits)
        code += f"{name} {','.join(map(str, operands))}; stqa {target},{0x8000 + 16 * i};"
        expected += (meaning(a, b, c) % 2**Q).to_bytes(16)
    return f"{code} stop 1; .org 0x4000; .hex {data}", expected


@pytest.mark.parametrize("name", MEANINGS)
def test_instruction_means_what_the_isa_says(name):
    source, expected = trials(name)
    for portable in (False, True):
        spu, _ = run(source, portable=portable)
        assert spu.local_store()[0x8000 : 0x8000 + len(expected)].hex(" ", 16) == expected.hex(
            " ", 16
        )


def test_no_integer_instruction_is_left_out():
    names = list(OPCODES)
    assert set(MEANINGS) == set(names[names.index("cbd") : names.index("nop")])
