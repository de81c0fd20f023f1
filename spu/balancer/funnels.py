"""Rotates and shifts of 32-bit words, and their spelling on the odd pipe.

All of them are funnels: the top word of (high, low) shifted left by 8k + s bits. Each byte of the
result is a window of 8 bits over two neighbouring source bytes. Rotating a whole quadword by s bits
gives every window that lies inside a word. The few that cross a word's end come from an overflow
quadword, into which a shuffle has put their bytes side by side, rotated likewise. A last shuffle
picks the windows. That is four instructions; but overflow needs only half a quadword, so two
funnels with the same s can share it and take three each.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from balancer.constants import splat
from balancer.graph import Graph, Node

_ZERO = 0x80
_Byte = tuple[Node | None, int]


class Funnel(NamedTuple):
    """`result` is the top word of (high, low) << distance. None stands for zero."""

    result: Node
    high: Node | None
    low: Node | None
    distance: int

    @property
    def source_bytes(self) -> list[_Byte]:
        both = [(source, i) for source in (self.high, self.low) for i in range(4)]
        return both[self.distance // 8 :][:5]

    @property
    def main(self) -> Node | None:
        """The source that is rotated whole: the one with the most windows inside it."""
        inside = [s for s, i in self.source_bytes[:4] if s and i < 3]
        return max(inside, key=inside.count, default=None)

    @property
    def overflow(self) -> list[_Byte]:
        """The consecutive bytes that the other windows lie over."""
        main, source_bytes = self.main, self.source_bytes
        outside = [
            j
            for j, (source, i) in enumerate(source_bytes[:4])
            if (source or source_bytes[j + 1][0]) and (source is not main or i == 3)
        ]
        return source_bytes[outside[0] : outside[-1] + 2]


@dataclass(eq=False)
class Choice:
    """Instructions on the even pipe that could move to the odd one, all together."""

    even: list[Node]
    funnels: list[Funnel]

    def __post_init__(self) -> None:
        ends = [end for funnel in self.funnels for end in (funnel.high, funnel.low)]
        self.sources = [source for source in dict.fromkeys(ends) if source]
        narrow = all(len(funnel.overflow) == 2 for funnel in self.funnels)
        self.odd_cost = 6 if narrow and len(self.funnels) == 2 else 4 * len(self.funnels)
        single = narrow and len(self.funnels) == len(self.sources) == 1
        self.sharing = self.funnels[0].distance % 8 if single else 0
        """Choices with the same nonzero value here can share an overflow quadword."""


def _single(node: Node) -> Funnel | None:
    if node.op not in ("roti", "shli", "rotmi"):
        return None
    source, amount = node.sources[0], int(node.literal, 0)
    if amount % 8 == 0 or source.constant is not None:
        return None
    if node.op == "roti":
        return Funnel(node, source, source, amount % 32)
    if node.op == "shli":
        return Funnel(node, source, None, amount) if amount < 32 else None
    return Funnel(node, None, source, 32 + amount) if -32 < amount < 0 else None


def _double(node: Node) -> Funnel | None:
    """A selection of the low bits of one rotate into another: half of a 64-bit rotate or shift."""
    if node.op != "selb" or any(source.op != "roti" for source in node.sources[:2]):
        return None
    high, low = map(_single, node.sources[:2])
    if not high or not low or high.distance != low.distance:
        return None
    if node.sources[2].constant != splat(2**high.distance - 1):
        return None
    return Funnel(node, high.high, low.high, high.distance)


def find_choices(graph: Graph) -> list[Choice]:
    uses = Counter([*graph.results, *(s for node in graph.nodes for s in node.sources)])
    by_rotates: dict[frozenset[Node], list[Funnel]] = {}
    for funnel in filter(None, map(_double, graph.nodes)):
        by_rotates.setdefault(frozenset(funnel.result.sources[:2]), []).append(funnel)
    choices = [
        Choice([*funnels[0].result.sources[:2], *(f.result for f in funnels)], funnels)
        for rotates, funnels in by_rotates.items()
        if len(rotates) == 2 and all(uses[rotate] == len(funnels) for rotate in rotates)
    ]
    claimed = {node for choice in choices for node in choice.even}
    singles = filter(None, (_single(node) for node in graph.nodes if node not in claimed))
    return choices + [Choice([funnel.result], [funnel]) for funnel in singles]


def _pattern(graph: Graph, first_word: Sequence[int]) -> Node:
    return graph.constant(int.from_bytes(bytes(b + 4 * w for w in range(4) for b in first_word)))


def spell_odd(graph: Graph, funnels: Sequence[Funnel]) -> list[Node]:
    """Odd instructions for one or two funnels of the same s. The last ones are their results."""
    overflows = [funnel.overflow for funnel in funnels]
    gathered = [byte for overflow in overflows for byte in overflow]
    if len(gathered) > 4:
        first, second = (spell_odd(graph, [funnel]) for funnel in funnels)
        return [*first[:-1], *second[:-1], first[-1], second[-1]]
    bits = str(funnels[0].distance % 8)
    sources = [source for source in dict.fromkeys(s for s, _ in gathered) if source]
    picks = [16 * sources.index(source) + i if source else _ZERO for source, i in gathered]
    gather = Node("shufb", (sources[0], sources[-1], _pattern(graph, (picks + [_ZERO] * 2)[:4])))
    spill = Node("rotqbii", (gather,), bits)
    whole = {main: Node("rotqbii", (main,), bits) for funnel in funnels if (main := funnel.main)}
    results, at = [], 0
    for funnel, overflow in zip(funnels, overflows, strict=True):
        main, picks = funnel.main, []
        for source, i in funnel.source_bytes[:4]:
            if (source, i) in overflow[:-1]:
                picks.append(16 + at + overflow.index((source, i)))
            else:
                picks.append(i if source else _ZERO)
        results.append(
            Node("shufb", (whole[main] if main else spill, spill, _pattern(graph, picks)))
        )
        at += len(overflow)
    return [gather, *whole.values(), spill, *results]
