"""Floating point against exact rational arithmetic, on more operands than the PS3's results."""

import math
import random
import struct
from fractions import Fraction

import pytest

from sim.assembler import run, word

NEAREST, TOWARD_ZERO, UPWARD, DOWNWARD = range(4)


def apply(statements, rows, bits, mode=NEAREST):
    """Run `statements` with each row in elements of registers 4, 5 and 6, and return register 6."""
    size = bits // 8
    columns = [b"".join(row[i].to_bytes(size) for row in rows) for i in range(3)]
    spu, _ = run(
        f"""il 3,{mode * 0x500}; rotqmbyi 3,3,-12; shlqbyi 3,3,12; fscrwr 3
            il 10,{len(columns[0]) // 16}; ila 11,0x1000; ila 12,0x11000; ila 13,0x21000; il 14,0
            top: lqx 4,11,14; lqx 5,12,14; lqx 6,13,14; {statements}; stqx 6,13,14
            ai 14,14,16; ai 10,10,-1; brnz 10,top; stop 1
            .org 0x1000; .hex {columns[0].hex()}; .org 0x11000; .hex {columns[1].hex()}
            .org 0x21000; .hex {columns[2].hex()}"""
    )
    results = spu.local_store()[0x21000:]
    return [int.from_bytes(results[i * size : i * size + size]) for i in range(len(rows))]


def value(x, fraction_bits=23, exponent_bits=8):
    """Denormals are zero, and the top exponent is ordinary."""
    exponent = (x >> fraction_bits) % 2**exponent_bits
    scale = Fraction(2) ** (exponent - 2 ** (exponent_bits - 1) + 1)
    magnitude = (1 + Fraction(x % 2**fraction_bits, 2**fraction_bits)) * scale if exponent else 0
    return -magnitude if x >> fraction_bits + exponent_bits else magnitude


def truncated(x):
    if abs(x) < Fraction(2) ** -126:
        return 0
    exponent = x.numerator.bit_length() - x.denominator.bit_length()
    exponent -= abs(x) < Fraction(2) ** exponent
    bits = (exponent + 126 << 23) + int(abs(x) / Fraction(2) ** (exponent - 23))
    return (x < 0) << 31 | min(bits, 0x7FFFFFFF)


def operands(seed, fraction_bits, exponents, count=600):
    """Rows whose terms are often close in size, and whose low bits often make a tie."""
    rng = random.Random(seed)

    def number(exponent):
        fraction = rng.getrandbits(fraction_bits) & -1 << rng.choice([0, 0, 12, fraction_bits - 2])
        fraction = rng.choice([fraction, fraction, 2**fraction_bits - 1 - fraction])
        exponent = min(max(exponent, exponents[0]), exponents[-1])
        return (
            rng.getrandbits(1) << exponents[-1].bit_length() | exponent
        ) << fraction_bits | fraction

    rows = []
    for _ in range(count):
        e, bias = rng.choice(exponents), exponents[-1] // 2
        other = rng.choice([e, bias, rng.choice(exponents)]) + rng.randrange(-2, 3)
        third = e + other - bias + rng.choice([0, 1, rng.randrange(-60, 60)])
        rows.append((number(e), number(other), number(third)))
    return rows


SINGLE = {
    "fa 6,4,5": lambda a, b, c: a + b,
    "fs 6,4,5": lambda a, b, c: a - b,
    "fm 6,4,5": lambda a, b, c: a * b,
    "fma 6,4,5,6": lambda a, b, c: a * b + c,
    "fms 6,4,5,6": lambda a, b, c: a * b - c,
    "fnms 6,4,5,6": lambda a, b, c: c - a * b,
}


@pytest.mark.parametrize("statement", SINGLE)
def test_single_precision_truncates_the_exact_result(statement):
    rows = operands(statement, 23, range(256))
    expected = [truncated(Fraction(SINGLE[statement](*map(value, row)))) for row in rows]
    assert apply(statement, rows, 32) == expected


@pytest.mark.parametrize("scale", [0, 1, 31, 127])
def test_conversions_truncate_and_saturate(scale):
    rows = operands(scale, 23, range(256), 200)
    words = [row[0] for row in rows]
    scaled = [int(value(x) * 2**scale) for x in words]
    assert apply(f"cflts 6,4,{scale}", rows, 32) == [
        min(max(x, -(2**31)), 2**31 - 1) % 2**32 for x in scaled
    ]
    assert apply(f"cfltu 6,4,{scale}", rows, 32) == [min(max(x, 0), 2**32 - 1) for x in scaled]
    assert apply(f"cuflt 6,4,{scale}", rows, 32) == [
        truncated(Fraction(x, 2**scale)) for x in words
    ]
    assert apply(f"csflt 6,4,{scale}", rows, 32) == [
        truncated(Fraction(x - (x >> 31 << 32), 2**scale)) for x in words
    ]


def rounded(x, mode):
    """The host rounds a fraction to nearest; the other modes are at most one step from that."""
    try:
        near = float(x)
    except OverflowError:
        near = math.inf if x > 0 else -math.inf
    goal = {NEAREST: near, TOWARD_ZERO: 0.0, UPWARD: math.inf, DOWNWARD: -math.inf}[mode]
    return math.nextafter(near, goal) if near < x < goal or goal < x < near else near


DOUBLE = {
    "dfa": (1, lambda a, b, t: a + b),
    "dfs": (1, lambda a, b, t: a - b),
    "dfm": (1, lambda a, b, t: a * b),
    "dfma": (1, lambda a, b, t: a * b + t),
    "dfms": (1, lambda a, b, t: a * b - t),
    "dfnma": (-1, lambda a, b, t: a * b + t),
    "dfnms": (-1, lambda a, b, t: a * b - t),
}


@pytest.mark.parametrize("mode", range(4), ids=["nearest", "toward-zero", "upward", "downward"])
@pytest.mark.parametrize("name", DOUBLE)
def test_double_precision_rounds_once_in_the_chosen_mode(name, mode):
    sign, exact = DOUBLE[name]
    rows = operands(name, 52, range(1, 2047), 300)
    expected = [sign * rounded(exact(*(value(x, 52, 11) for x in row)), mode) for row in rows]
    results = apply(f"{name} 6,4,5", rows, 64, mode)
    assert [struct.unpack(">d", x.to_bytes(8))[0] for x in results] == expected


def test_rounding_to_single_and_extending_to_double_agree_with_the_host():
    rows = operands("frds", 52, range(1, 2047))
    rows = [(x & ~(0x7FF << 52) | 870 + i % 280 << 52, 0, 0) for i, (x, _, _) in enumerate(rows)]
    singles = [struct.pack(">f", struct.unpack(">d", row[0].to_bytes(8))[0]) for row in rows]
    assert apply("frds 6,4", rows, 64) == [int.from_bytes(x) << 32 for x in singles]
    extended = apply("frds 6,4; fesd 6,6", rows, 64)
    assert [value(x, 52, 11) for x in extended] == [value(int.from_bytes(x)) for x in singles]


ONE, HALF = "ilhu 7,0x3f80", "ilhu 8,0x3f00"


@pytest.mark.parametrize(
    ("statements", "power", "error"),
    [
        ("frest 6,4; fi 6,4,6", -1, 2**-12),
        ("frsqest 6,4; fi 6,4,6", -0.5, 2**-12),
        (f"{ONE}; frest 6,4; fi 6,4,6; fnms 5,4,6,7; fma 6,5,6,6", -1, 2**-22),
        (
            f"{ONE}; {HALF}; frsqest 6,4; fi 6,4,6; fm 5,4,6; fm 8,6,8; fnms 5,5,6,7; fma 6,5,8,6",
            -0.5,
            2**-22,
        ),
    ],
)
def test_estimates_give_12_bits_and_one_newton_step_gives_the_rest(statements, power, error):
    rows = [((100 + i % 7 * 9 << 23) + i * 2047, 0, 0) for i in range(4096)]
    results = apply(statements, rows, 32)
    for (x, _, _), result in zip(rows, results, strict=True):
        assert float(value(result)) == pytest.approx(float(value(x)) ** power, rel=error, abs=0)


@pytest.mark.parametrize("name", ["frest", "frsqest"])
def test_estimate_of_zero_is_huge_and_flags_a_division_by_zero(name):
    spu, _ = run(f"fsmbi 4,0x0fff; {name} 5,4; fscrrd 6; stop 1")
    assert word(spu, 5) >> 23 == 255
    assert spu.register(6)[12:] == bytes.fromhex("00000800")


def test_status_register_keeps_only_its_defined_bits():
    spu, _ = run("il 3,-1; fscrwr 3; fscrrd 4; stop 1")
    assert spu.register(4).hex(" ", 4) == "00000f07 00003f07 00003f07 00000f07"
