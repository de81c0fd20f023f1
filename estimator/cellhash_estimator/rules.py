"""The rules that turn a model's operations into a machine's instructions.

A rule offers every way that the machine allows. The linear program then mixes them.
"""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from cellhash_estimator.counts import Operation
from cellhash_estimator.platform import Platform

# What stands in for a minor instruction that a platform does not list.
STAND_INS = {"move": "logic", "branch": "add", "compare": "add"}


class Layout(NamedTuple):
    """How messages lie in registers."""

    streams: int
    """Messages that one instruction works on."""
    lane_bits: int
    """The bits of one message in a register."""
    bitwise: bool = False
    """Whether the messages alternate bit by bit rather than lane by lane."""

    def __str__(self) -> str:
        if self.streams == 1:
            return "one stream"
        manner = "interleaved bit by bit" if self.bitwise else f"in {self.lane_bits}-bit lanes"
        return f"{self.streams} streams {manner}"


class Way(NamedTuple):
    """Instructions for each register that an operation's result fills."""

    rule: str
    instructions: dict[str, float]


def _way(rule: str, **instructions: float) -> Way:
    return Way(rule, {name: count for name, count in instructions.items() if count})


FREE = [_way("free")]


def _together(rule: str, *parts: tuple[float, list[Way]]) -> list[Way]:
    """Every way to do several things, each so many times."""
    ways = []
    for choice in itertools.product(*(options for _, options in parts)):
        total: dict[str, float] = {}
        for (times, _), way in zip(parts, choice, strict=True):
            for name, count in way.instructions.items():
                total[name] = total.get(name, 0) + times * count
        ways.append(_way(rule, **total))
    return ways


def _signed_digits(factor: int) -> list[int]:
    """The positions of the fewest powers of two that add and subtract to the factor."""
    digits = (3 * factor ^ factor) >> 1
    return [position for position in range(digits.bit_length()) if digits >> position & 1]


class Rules:
    """The rules for one platform and layout. `swaps_bytes`: message words need reversing."""

    def __init__(self, platform: Platform, layout: Layout, swaps_bytes: bool = False) -> None:
        self.platform, self.layout, self.swaps_bytes = platform, layout, swaps_bytes
        self.has = platform.instructions
        self.vector = platform.simd_bits is not None

    def registers(self, operation: Operation) -> float:
        """How many registers the operation's result fills."""
        if operation.kind == "index":
            return 1
        share = operation.bits / self.layout.lane_bits
        return share if self.vector else math.ceil(share)

    def ways(self, operation: Operation) -> list[Way]:
        """The ways to do an operation. There are none if this layout rules it out."""
        kind, bits, detail = operation
        if self.layout.bitwise and kind not in _BITWISE:
            return []
        return self.possible(list(_RULES[kind](self, kind, bits, detail)))

    def possible(self, ways: list[Way]) -> list[Way]:
        result = []
        for way in ways:
            instructions: Counter[str] = Counter()
            for name, count in way.instructions.items():
                instructions[name if name in self.has else STAND_INS.get(name, name)] += count  # type: ignore[assignment]
            if self.has.issuperset(instructions):
                result.append(Way(way.rule, dict(instructions)))
        return result

    def _of(self, kind: str, bits: int, detail: int = 0) -> list[Way]:
        return self.ways(Operation(kind, bits, detail))

    def _limbs(self, bits: int) -> int:
        return -(-bits // self.platform.word_bits)

    def _free(self, kind: str, bits: int, detail: int) -> Iterator[Way]:
        yield _way("shifted operand" if kind == "shifted" else "free")

    def _gate(self, kind: str, bits: int, detail: int) -> Iterator[Way]:
        name = "logic" if kind in ("and", "or", "xor", "not") else kind
        yield _way("native", **{name: 1})

    def _three_inputs(self, kind: str, bits: int, detail: int) -> Iterator[Way]:
        majority = kind == "majority"
        yield _way("three-input logic", logic3=1)
        yield _way("bit select", select=1, logic=majority)
        copies = self.platform.operands < 3
        yield _way("two-input gates", logic=3 + majority, move=copies * majority)

    def _add(self, kind: str, bits: int, detail: int) -> Iterator[Way]:
        limbs = self._limbs(bits)
        if kind == "add3":
            yield _way("native", add3=1)
            return
        if limbs == 1:
            yield _way("native", add=1)
            return
        low, high = 1 / limbs, 1 - 1 / limbs
        if self.layout.lane_bits > self.platform.word_bits:
            steps = limbs - 1
            yield _way("carry moved along the lane", carry=steps, shuffle=steps, add_carry=steps)
            yield _way("carry moved along the lane", add=1 + steps, compare=steps, shuffle=steps)
            return
        yield _way("add with carry", add=low, add_carry=high, carry=high * ("carry" in self.has))
        middle = (limbs - 2) / limbs
        yield _way("carry by comparing", add=low + 2 * high, compare=high + middle, logic=middle)

    def _multiply(self, kind: str, bits: int, factor: int) -> Iterator[Way]:
        limbs, word_bits = self._limbs(bits), self.platform.word_bits
        terms = (limbs + 1) / 2 if kind == "product" else self._limbs(factor.bit_length())
        if limbs == 1:
            yield _way("native", mul=1)
        else:
            yield _way("long multiplication", mul=2 * terms, add=2 * terms)
        if not self.vector:
            if limbs > 1:
                yield _way("long multiplication", mul_widening=terms, add=2 * terms)
        elif bits < word_bits:
            yield _way("odd and even lanes", mul_widening=2, shuffle=1)
        else:
            halves = 3 if kind == "product" or factor >> word_bits // 2 else 2
            yield _way("products of halves", mul_widening=halves * limbs, add=(halves - 1) * limbs)
        adds, shifts = self._of("add", bits), self._of("shl", bits, 1)
        if kind == "product":
            mask = [_way("", logic=1)]
            yield from _together("bit by bit", (2 * bits, adds), (2 * bits, shifts), (bits, mask))
            return
        digits = _signed_digits(factor)
        steps = len(digits) - 1
        if limbs == 1 and self.platform.shifted_operand:
            yield _way("shifted operands", add=steps + (digits[0] > 0))
        if limbs == 1 and factor in (3, 5, 9):
            yield _way("shift and add", shift_add=1)
        gaps = [high - low for low, high in itertools.pairwise([0, *digits]) if high > low]
        gaps = [1] if factor == 3 else [gap for gap in gaps if gap < bits]
        for pick in (0, -1):  # the first way for every shift, or the last
            moved = [(1.0, self._of("shl", bits, gap)[pick:][:1]) for gap in gaps]
            yield from _together("shifts and adds", (steps, adds), *moved)

    def _shift(self, kind: str, bits: int, distance: int) -> Iterator[Way]:
        lane, word_bits = self.layout.lane_bits, self.platform.word_bits
        if self.layout.bitwise:
            whole, rest = divmod(distance * self.layout.streams, 8)
            if bits == lane and kind != "sar":
                yield _way("whole-vector rotate", shuffle=whole > 0, vector_shift=rest > 0)
            return
        if bits > lane and distance % lane == 0:
            yield _way("renaming")
            return
        if bits <= word_bits:
            yield from self._shift_in_a_word(kind, bits, distance)
        elif lane <= word_bits:
            yield from self._shift_across_words(kind, bits, distance)
        else:
            yield _way("rotate, shuffle, select", rotate=1, shuffle=1, select=1)
            yield _way("shifts and a shuffle", shift=2, shuffle=1, logic=1)
        if self.vector and kind != "sar":
            if distance % 8 == 0:
                yield _way("whole bytes by shuffle", shuffle=1)
            else:
                yield _way("shuffle, shift, shuffle", shuffle=1.5, vector_shift=1.5)

    def _shift_in_a_word(self, kind: str, bits: int, distance: int) -> Iterator[Way]:
        copies = self.platform.operands < 3
        if kind == "shl" and distance == 1:
            yield _way("add to itself", add=1)
        if kind != "rotl":
            yield _way("native", shift=1)
            yield _way("one bit at a time", shift_one=distance)
            return
        if bits >= min(32, self.platform.word_bits) or self.vector:
            yield _way("native", rotate=1)
            yield _way("funnel shift", funnel=1)
        if self.platform.shifted_operand:
            yield _way("two shifted operands", shift=1, logic=1)
        yield _way("shift and insert", shift=1, shift_insert=1)
        yield _way("two shifts and an or", shift=2, logic=1, move=copies)
        yield _way("one bit at a time", shift_one=2 * min(distance, bits - distance))

    def _shift_across_words(self, kind: str, bits: int, distance: int) -> Iterator[Way]:
        word_bits, limbs = self.platform.word_bits, self._limbs(bits)
        whole, rest = divmod(distance, word_bits)
        # The share of the words that take bits from two others, and of those that take from one.
        double, single = (1.0, 0.0) if kind == "rotl" else ((limbs - whole - 1) / limbs, 1 / limbs)
        copies = self.platform.operands < 3
        yield _way("funnel shifts", funnel=double, shift=single, move=copies / limbs)
        yield _way("rotate and select", rotate=double + single, select=double + single)
        if self.platform.shifted_operand:
            yield _way("shifted operands", shift=double + single, logic=double)
        yield _way("shifts and ors", shift=2 * double + single, logic=double, move=copies * double)
        passes = min(rest, word_bits - rest)
        through = 2 * (passes - 1) * (self.platform.operands == 1)
        yield _way("one bit at a time", shift_one=passes * (double + 1 / limbs), move=through)
        if not self.vector:
            yield _way("by multiplying", mul_widening=double + single, logic=double, move=1)

    def _swap(self, kind: str, bits: int, group: int) -> Iterator[Way]:
        if group >= self.layout.lane_bits:
            yield _way("renaming")
        elif self.vector and group >= 8:
            yield _way("whole bytes by shuffle", shuffle=1)
        elif 2 * group == self.layout.lane_bits:
            yield from self._of("rotl", 2 * group, group)
        else:
            yield _way("affine map of bytes", gf_affine=1)
            shifts = self._of("shl", min(bits, self.platform.word_bits), group)[:1]
            shifts += self.possible([_way("", vector_shift=1)])
            if self.platform.shifted_operand:
                yield _way("masks and shifted operands", logic=3)
            select = [_way("", select=1), _way("", logic3=1), _way("", logic=3)]
            right = [_way("", shift=1), _way("", vector_shift=1), _way("", shift_one=group)]
            yield from _together("two shifts and a select", (1, shifts), (1, right), (1, select))

    def _conditional_subtract(self, kind: str, bits: int, detail: int) -> Iterator[Way]:
        mask = 0 if self.vector else 1  # a scalar comparison gives no mask
        yield _way("compare, mask, subtract", compare=1, logic=1, add=1 + mask)

    def _field(self, bits: int, start: int) -> Iterator[Way]:
        """Brings a field to the bottom of a scalar register."""
        word_bits = self.platform.word_bits
        start %= word_bits
        if bits >= word_bits and start == 0:
            yield _way("renaming")
        elif start == 0 or (self.platform.shifted_operand and not self.platform.compiled):
            yield _way("mask", logic=1)
        elif start + bits == word_bits:
            yield _way("shift", shift=1)
            yield _way("one bit at a time", shift_one=start, logic=1)
        else:
            yield _way("extract", extract=1)
            yield _way("shift and mask", shift=1, logic=1)
            yield _way("one bit at a time", shift_one=start, logic=1)

    def _index(self, kind: str, bits: int, start: int) -> Iterator[Way]:
        if self.vector:
            lanes = 0 if "gather" in self.has else self.layout.streams - 1
            yield _way("shift, mask and take each lane", shift=1, logic=1, shuffle=lanes)
            return
        addressing, checks = self.platform.addressing, self.platform.bounds_checks
        fields = self.possible(list(self._field(bits, start)))
        if addressing != "scaled" and self.platform.word_bits > 8:
            fields = [
                _way("", extract=1),
                _way("", shift=1, logic=1),
                *fields[-1:] * ("shift" not in self.has),
            ]
        rest = _way("", add=addressing == "offset", compare=checks, branch=checks)
        yield from _together("make an address", (1, fields), (1, [rest]))

    def _lookup(self, kind: str, bits: int, entries: int) -> Iterator[Way]:
        width = self.platform.simd_bits
        if width is None:
            # A base and an index leave no room for the offset of a wide entry's later words.
            limbs = self._limbs(bits)
            crowded = self.platform.addressing != "offset" and not self.platform.memory_operand
            yield _way("load", load=1, add=(crowded and limbs > 1) / limbs)
            return
        if entries * bits <= width and bits <= self.layout.lane_bits:
            yield _way("table in a register", load=1, shuffle=1)
        loads = max(1, width // bits)
        if bits < 128:
            yield _way("gather", gather=1)
        if bits >= 128 or "gather" not in self.has:
            yield _way("a load for each stream", load=loads, shuffle=loads - 1)

    def _regroup(self, kind: str, bits: int, other_bits: int) -> Iterator[Way]:
        """Cuts words into narrower ones, or joins them."""
        narrow, wide = sorted((bits, other_bits))
        lane = self.layout.lane_bits
        if self.vector:
            if narrow < lane:
                yield _way("shuffle", shuffle=1)
            else:  # wide words lie whole in a vector, unless a lane is wide enough to split them
                whole = wide > max(lane, self.platform.word_bits, 64)
                yield _way("transpose", shuffle=whole * math.log2(min(wide, 128) // narrow))
        elif kind == "part":
            yield from self._field(bits, bits)
        else:
            joins = max(0, min(lane, wide) // narrow - 1)
            yield from _together(
                "shifts and ors",
                (joins, self._of("shl", lane, min(narrow, lane - 1))),
                (2 * joins, [_way("", logic=1)]),
            )

    def _message(self, kind: str, bits: int, detail: int) -> Iterator[Way]:
        streams = self.layout.streams
        swaps = self.swaps_bytes and min(bits, self.layout.lane_bits) > 8
        if self.vector:
            stages = math.log2(streams)
            bit_stages = 3 * self.layout.bitwise
            separate_swap = swaps and "byte_swap" in self.has
            yield _way(
                "load and transpose",
                load=1,
                shuffle=stages + self.layout.bitwise,
                byte_swap=separate_swap,
                vector_shift=bit_stages,
                logic=bit_stages,
            )
        elif not swaps:
            yield _way("load", load=1)
        else:
            size = min(bits, self.layout.lane_bits) // 8
            yield _way("load and swap", load=1, byte_swap=1)
            shifts = 0 if self.platform.shifted_operand else size - 1
            yield _way(
                "load byte by byte", load=size, shift=shifts * ("shift" in self.has), logic=size - 1
            )

    def _sbox(self, kind: str, bits: int, factor: int) -> Iterator[Way]:
        """`sbox` is the part that a byte's multiples share, and `sbox_out` makes one of them."""
        shared = kind == "sbox"
        if not self.vector:
            address = self.platform.addressing == "offset"
            yield _way("table", add=address) if shared else _way("table", load=1)
        elif "gf_affine" in self.has:
            yield _way("affine map of the inverse", gf_affine=not shared)
        elif "aes" in self.has:
            if shared:
                yield _way("last AES round", aes=1, shuffle=1)
            else:
                doubling = [(float(factor > 1), self._of("xtime", 8))]
                yield from _together(
                    "doubling", *doubling, (factor.bit_count() - 1, [_way("", logic=1)])
                )
        elif shared:
            yield _way("inverse by nibble look-ups", logic=7, shuffle=5, shift=1)
            yield _way("inverse by nibble look-ups", logic=7, shuffle=5, vector_shift=1)
        else:
            yield _way("two nibble look-ups", shuffle=2, logic=1)

    def _xtime(self, kind: str, bits: int, detail: int) -> Iterator[Way]:
        if self.vector:
            yield _way("affine map of bytes", gf_affine=1)
            yield _way("compare, mask, add", add=1, compare=1, logic=2)
        elif min(bits, self.platform.word_bits) == 8:
            yield _way("table", load=1, add=self.platform.addressing == "offset")
        else:
            shifts = 0 if self.platform.shifted_operand else 1
            yield _way("masks", logic=4, add=1 + shifts, shift=shifts * ("shift" in self.has))

    def _aes(self, kind: str, bits: int, detail: int) -> Iterator[Way]:
        if self.layout.lane_bits == 128:
            yield _way("native", aes=1)


_Rule = Callable[[Rules, str, int, int], Iterator[Way]]
_GATES = ("and", "or", "xor", "not", "andn", "orn", "nand", "nor", "xnor", "logic3")
_RULES: dict[str, _Rule] = {
    **dict.fromkeys(("widen", "shifted"), Rules._free),
    **dict.fromkeys(_GATES, Rules._gate),
    **dict.fromkeys(("choose", "majority"), Rules._three_inputs),
    **dict.fromkeys(("add", "sub", "add3"), Rules._add),
    **dict.fromkeys(("mul", "product"), Rules._multiply),
    **dict.fromkeys(("shl", "shr", "sar", "rotl"), Rules._shift),
    **dict.fromkeys(("part", "join"), Rules._regroup),
    **dict.fromkeys(("sbox", "sbox_out"), Rules._sbox),
    "swap": Rules._swap,
    "csub": Rules._conditional_subtract,
    "index": Rules._index,
    "lookup": Rules._lookup,
    "message": Rules._message,
    "xtime": Rules._xtime,
    "aes": Rules._aes,
}
_BITWISE = frozenset(
    {*_GATES, "choose", "majority", "rotl", "shl", "shr", "message", "index", "lookup", "part"}
)
