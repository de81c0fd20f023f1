"""Reading and writing spu-gcc's assembly text."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from balancer.isa import BRANCHES, KINDS, BalancerError


class Instruction(NamedTuple):
    """An instruction on real registers. An operand both read and written is the first source."""

    op: str
    target: int | None = None
    sources: tuple[int, ...] = ()
    literal: str = ""

    def __str__(self) -> str:
        sources = (f"${register}" for register in self.sources)
        words = []
        for role in KINDS[self.op].operands:
            if role == "t":
                words.append(f"${self.target}")
            elif role == "i":
                words.append(self.literal)
            else:
                words.append(f"{self.literal}({next(sources)})" if role == "m" else next(sources))
        return f"\t{self.op}\t{','.join(words) or self.literal}".rstrip()


class Address(NamedTuple):
    """A place that only the linker knows."""

    symbol: str
    offset: int

    def __str__(self) -> str:
        return f"{self.symbol}{self.offset:+}" if self.offset else self.symbol

    def plus(self, offset: int) -> "Address":
        return Address(self.symbol, self.offset + offset)


Constant = int | Address
"""A quadword as a big-endian integer, or an address in all four of its words."""


@dataclass
class Block:
    """Straight-line code. Only its last instruction can be a branch."""

    labels: list[str] = field(default_factory=list)
    body: list[Instruction] = field(default_factory=list)

    @property
    def branch(self) -> Instruction | None:
        return self.body[-1] if self.body and self.body[-1].op in BRANCHES else None


@dataclass
class Function:
    name: str
    blocks: list[Block]
    lines: range
    """Where the body lies in the file, between the name's label and `.size`."""

    def target_of(self, branch: Instruction) -> int:
        for index, block in enumerate(self.blocks):
            if branch.literal in block.labels:
                return index
        raise BalancerError(f"{self.name} branches out of itself, to {branch.literal}")

    def successors(self, index: int) -> list[int]:
        branch = self.blocks[index].branch
        if branch is None:
            return [index + 1]
        if branch.op == "bi":
            return []
        return [self.target_of(branch), *([] if branch.op == "br" else [index + 1])]


@dataclass
class Program:
    lines: list[str]
    functions: list[Function]
    pool: dict[str, Constant]
    """The quadword constants that have a local label each."""


def parse_address(text: str) -> Address:
    found = re.fullmatch(r"([A-Za-z_.][\w.$]*)([+-]\d+)?", text)
    if not found:
        raise BalancerError(f"cannot read the address '{text}'")
    return Address(found[1], int(found[2] or 0))


def _register(text: str) -> int:
    return {"$lr": 0, "$sp": 1}[text] if text in ("$lr", "$sp") else int(text[1:])


def _evaluated(literal: str) -> str:
    """spu-gcc leaves the byte count of an extraction as `(index*size+offset)%16`."""
    if found := re.fullmatch(r"\((\d+)\*(\d+)\+(-?\d+)\)%16", literal):
        return str((int(found[1]) * int(found[2]) + int(found[3])) % 16)
    return literal


def _instruction(line: str) -> Instruction:
    op, _, rest = line.replace("\t", " ").partition(" ")
    if op == "lr":
        op, rest = "ori", rest + ",0"
    if op not in KINDS:
        raise BalancerError(f"a kernel cannot contain '{op}'")
    target, sources, literal = None, [], ""
    for role, word in zip(KINDS[op].operands, rest.replace(" ", "").split(","), strict=False):
        if role == "m":
            literal, _, word = word[:-1].partition("(")
        if role == "i":
            literal = _evaluated(word)
        if role in "tx":
            target = _register(word)
        if role in "rxm":
            sources.append(_register(word))
    return Instruction(op, target, tuple(sources), literal)


def _blocks(lines: list[str]) -> list[Block]:
    blocks = [Block()]
    for line in lines:
        is_label = line.endswith(":")
        if not line or (line.startswith(".") and not is_label):
            continue
        if blocks[-1].branch or (is_label and (blocks[-1].body or len(blocks) == 1)):
            blocks.append(Block())
        if is_label:
            blocks[-1].labels.append(line[:-1])
        elif KINDS[(instruction := _instruction(line)).op].latency:
            blocks[-1].body.append(instruction)
    return blocks


def _quadword(lines: list[str]) -> Constant | None:
    data = b""
    for line in lines:
        directive, _, rest = line.replace("\t", " ").partition(" ")
        size = {".byte": 1, ".short": 2, ".hword": 2, ".long": 4}.get(directive)
        if size is None or len(data) >= 16:
            break
        for word in rest.replace(" ", "").split(","):
            if not re.fullmatch(r"-?(0x[0-9a-fA-F]+|\d+)", word):
                return parse_address(word) if rest.count(word) == 4 else None
            data += (int(word, 0) % 256**size).to_bytes(size)
    return int.from_bytes(data) if len(data) == 16 else None


def parse(text: str) -> Program:
    lines = text.splitlines()
    bare = [line.partition("#")[0].strip() for line in lines]
    functions, pool = [], {}
    for number, line in enumerate(bare):
        if found := re.fullmatch(r"\.type\s+([\w.]+),\s*@function", line):
            first = bare.index(found[1] + ":", number) + 1
            ends = (n for n in range(first, len(bare)) if bare[n].startswith(".size"))
            if (end := next(ends, None)) is None:
                raise BalancerError(f"{found[1]} has no end")
            functions.append(Function(found[1], _blocks(bare[first:end]), range(first, end)))
        elif re.fullmatch(r"\.LC\w+:", line):
            value = _quadword(bare[number + 1 : number + 17])
            if value is not None:
                pool[line[:-1]] = value
    return Program(lines, functions, pool)
