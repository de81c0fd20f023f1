"""Evaluating the instructions from which spu-gcc builds constants and addresses."""

from collections.abc import Sequence

from balancer.assembly import Address, Constant, parse_address

STACK = Address("$sp", 0)
"""The stack pointer on entry."""


def splat(value: int, bits: int = 32) -> int:
    return value % (1 << bits) * ((2**128 - 1) // ((1 << bits) - 1))


def preferred_word(value: int) -> int:
    """The first word of a quadword, signed."""
    return ((value >> 96) + 2**31) % 2**32 - 2**31


def _insertion_pattern(size: int, offset: int) -> int:
    pattern = bytearray(range(16, 32))
    at = offset % 16 // size * size
    pattern[at : at + size] = range(8) if size == 8 else range(4 - size, 4)
    return int.from_bytes(pattern)


def _immediate(op: str, literal: str) -> Constant | None:
    if op == "ila" and not literal[0].isdigit():
        return parse_address(literal)
    if op == "ilhu" and literal.endswith("@h"):
        return Address(literal, 0)  # half an address, which the iohl that follows completes
    if op in ("il", "ila"):
        return splat(int(literal, 0))
    if op == "ilh":
        return splat(int(literal, 0), 16)
    if op == "ilhu":
        return splat(int(literal, 0) << 16)
    if op == "fsmbi":
        return int.from_bytes(bytes(255 * (int(literal, 0) >> 15 - i & 1) for i in range(16)))
    return None


def fold(op: str, sources: Sequence[Constant | None], literal: str) -> Constant | None:
    """The instruction's result if it is one of those and its sources are known, else None."""
    match op, sources:
        case _, []:
            return _immediate(op, literal)
        case "iohl", [int(value)]:
            return value | splat(int(literal, 0) % 2**16)
        case "iohl", [Address(symbol=half)] if half == literal.replace("@l", "@h"):
            return parse_address(literal.removesuffix("@l"))
        case "ori", [int(value)]:
            return value | splat(int(literal, 0))
        case "andbi", [int(value)]:
            return value & splat(int(literal, 0), 8)
        case "ai", [Address() as address]:
            return address.plus(int(literal, 0))
        case "a", [Address() as address, int(step)] | [int(step), Address() as address]:
            return address.plus(preferred_word(step)) if step == splat(step) else None
        case "cbd" | "chd" | "cwd" | "cdd", [Address(symbol=STACK.symbol)]:
            return _insertion_pattern(1 << "bhwd".index(op[1]), int(literal, 0))
    return None


def known_address(op: str, bases: Sequence[Constant | None], literal: str) -> Address | None:
    """Where a load or store goes, if its address operands say so."""
    match bases:
        case []:
            return parse_address(literal)
        case [Address() as address] if op[-1] == "d":
            return address.plus(int(literal, 0))
        case [Address() as address, int(index)] | [int(index), Address() as address]:
            return address.plus(preferred_word(index))
    return None
