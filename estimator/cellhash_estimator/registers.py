"""Register allocation over a graph in program order, to count the traffic that it causes."""

import heapq
from typing import NamedTuple

from cellhash_estimator.graph import SOURCES, Graph, Node

_COMMUTATIVE = frozenset({"add", "and", "or", "xor", "xnor", "product", "logic3", "majority"})
_KEEPS_OPERAND = frozenset({"lookup", "sbox", "sbox_out", "widen", "part", "join", "mul"})


class RegisterFile(NamedTuple):
    """What the allocator needs to know of a machine."""

    size: int
    bits: int
    """How many bits of one stream a register holds."""
    packs: bool
    """Whether narrow values share a register, as they do in SIMD code."""
    immediate_bits: int
    operands: int
    splits: bool
    """Whether a value that was spilled may return to a register and stay there."""


class Traffic(NamedTuple):
    """Whole registers moved in one step."""

    loads: float
    stores: float
    constant_loads: float
    single_use_loads: float
    """Those loads of either kind that a memory operand could replace."""
    moves: float
    """Copies that keep an instruction from overwriting a value that is still wanted."""


def _is_immediate(node: Node, file: RegisterFile) -> bool:
    if file.immediate_bits >= min(node.bits, file.bits):
        return True
    return min(node.detail, (1 << node.bits) - node.detail).bit_length() < file.immediate_bits


def _sizes(graph: Graph, file: RegisterFile) -> list[float]:
    def size(node: Node) -> float:
        if node.op == "constant" and _is_immediate(node, file):
            return 0
        return node.bits / file.bits if file.packs else -(-node.bits // file.bits)

    return [size(node) for node in graph.nodes]


def _readers(graph: Graph) -> list[list[int]]:
    """For each value, where it is read, latest first. Results are read after the last node."""
    readers: list[list[int]] = [[] for _ in graph.nodes]
    for output in set(graph.outputs):
        readers[output].append(len(graph.nodes))
    for position in range(len(graph.nodes) - 1, -1, -1):
        for arg in set(graph.nodes[position].args):
            readers[arg].append(position)
    return readers


def live_bits(graph: Graph) -> int:
    """The most bits that are wanted at once, constants apart."""
    change = [0] * (len(graph.nodes) + 1)
    for position, (node, readers) in enumerate(zip(graph.nodes, _readers(graph), strict=True)):
        if node.op != "constant":
            change[readers[-1] - 1 if node.op == "message" else position] += node.bits
            change[readers[0]] -= node.bits
    peak = live = 0
    for step in change:
        live += step
        peak = max(peak, live)
    return peak


def allocate(graph: Graph, file: RegisterFile) -> Traffic:
    """Evicts the value whose next use is furthest off (Belady's rule).

    The step is taken to run in a loop, so it starts with as much state in registers as fits.
    """
    nodes, sizes, readers = graph.nodes, _sizes(graph, file), _readers(graph)
    held: set[int] = set()
    in_memory = {k for k, node in enumerate(nodes) if node.op in SOURCES and node.op != "message"}
    unread = {k for k, node in enumerate(nodes) if node.op == "message"}
    furthest: list[tuple[int, int]] = []  # a heap of (−next use, value), with stale entries
    just_loaded: set[int] = set()  # read once since they were loaded
    loads = stores = constant_loads = single_use = moves = used = peak = 0.0

    state = [k for k, node in enumerate(nodes) if node.op == "state"]
    for value in sorted(state, key=lambda k: readers[k][-1]):
        if used + sizes[value] <= file.size:
            held.add(value)
            in_memory.remove(value)
            used += sizes[value]
            heapq.heappush(furthest, (-readers[value][-1], value))

    for position, node in enumerate(nodes):
        if not node.args:
            continue
        spare_operand = node.op in _KEEPS_OPERAND
        for k, arg in enumerate(dict.fromkeys(node.args)):
            if not sizes[arg]:
                continue
            readers[arg].pop()
            fresh = arg not in held
            if not fresh:
                just_loaded.discard(arg)
            else:
                held.add(arg)
                used += sizes[arg]
                if arg in unread:
                    unread.remove(arg)
                else:
                    just_loaded.add(arg)
                    if nodes[arg].op == "constant":
                        constant_loads += sizes[arg]
                    else:
                        loads += sizes[arg]
            if k == 0 or node.op in _COMMUTATIVE:
                spare_operand |= fresh or not readers[arg]
            if readers[arg] and (file.splits or arg not in just_loaded):
                heapq.heappush(furthest, (-readers[arg][-1], arg))
            else:
                held.remove(arg)
                used -= sizes[arg]
                single_use += sizes[arg] * (arg in just_loaded)
        if file.operands == 1 and node.op not in _KEEPS_OPERAND:
            moves += 2 * sizes[position]  # into the accumulator and out again
        elif file.operands == 2 and not spare_operand:
            moves += sizes[position]
        held.add(position)
        used += sizes[position]
        heapq.heappush(furthest, (-readers[position][-1], position))
        while used > file.size:
            use, value = heapq.heappop(furthest)
            if value in held and readers[value][-1] == -use:
                held.remove(value)
                used -= sizes[value]
                single_use += sizes[value] * (value in just_loaded)
                just_loaded.discard(value)
                if value not in in_memory:
                    in_memory.add(value)
                    stores += sizes[value]
        peak = max(peak, used)

    constant_loads = max(0, constant_loads - (file.size - peak))  # spare registers keep some
    return Traffic(loads, stores, constant_loads, min(single_use, loads + constant_loads), moves)
