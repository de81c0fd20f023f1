"""From a function on spu-gcc's registers to one data-flow graph per block.

The compiler's copies and spills vanish, and constants are carried to their uses, so that the
balancer alone decides what occupies a register. A value that crosses from block to block has a
home register, which is all that ties the blocks together.
"""

from balancer.assembly import Address, Block, Constant, Function, Instruction
from balancer.constants import STACK, fold, known_address
from balancer.graph import Graph, Location, Node
from balancer.isa import LOADS, REGISTERS, STACK_POINTER, STORES, BalancerError
from balancer.loops import merge_latches, prefetch

Knowledge = Constant | frozenset[str]
"""A location's constant, or else the static arrays that it may point into."""


class _Lifter:
    def __init__(self, known: dict[Location, Knowledge], pool: dict[str, Constant]) -> None:
        self.graph = Graph()
        self.pool = pool
        self.computed: dict[tuple[str, tuple[Node, ...], str], Node] = {}
        for location, value in known.items():
            if isinstance(value, frozenset):
                node = self.graph.inputs[location] = Node("input", arrays=value)
            else:
                node = self.graph.constant(value)
            self.graph.outputs[location] = node

    def read(self, location: Location) -> Node:
        return self.graph.outputs.get(location) or self.graph.constant(0)

    def add(self, op: str, sources: tuple[Node, ...], literal: str, arrays: frozenset[str]) -> Node:
        self.graph.nodes.append(Node(op, sources, literal, arrays=arrays))
        return self.graph.nodes[-1]

    def access(self, op: str, sources: tuple[Node, ...], literal: str) -> Node:
        stored, bases = (sources[:1], sources[1:]) if op in STORES else ((), sources)
        address = known_address(op, [base.constant for base in bases], literal)
        if address is None:
            return self.add(op, sources, literal, frozenset())
        if address.symbol == STACK.symbol:
            slot = 128 - address.offset // 16
            if stored:
                self.graph.outputs[slot] = stored[0]
            return self.read(slot)
        if address.symbol in self.pool and not address.offset:
            return self.graph.constant(self.pool[address.symbol])
        return self.add("stqa" if stored else "lqa", stored, str(address), frozenset())

    def evaluate(self, instruction: Instruction) -> Node:
        op, _, registers, literal = instruction
        sources = tuple(map(self.read, registers))
        if op in LOADS or op in STORES:
            return self.access(op, sources, literal)
        if op in ("ori", "rotqbyi", "shlqbyi") and literal == "0":
            return sources[0]
        value = fold(op, [source.constant for source in sources], literal)
        if value is not None:
            return self.graph.constant(value)
        key = (op, sources, literal)
        if key not in self.computed:
            arrays = frozenset[str]().union(*(source.arrays for source in sources))
            self.computed[key] = self.add(op, sources, literal, arrays)
        return self.computed[key]

    def run(self, block: Block) -> Graph:
        for instruction in block.body[: -1 if block.branch else None]:
            node = self.evaluate(instruction)
            if instruction.target is not None:
                self.graph.outputs[instruction.target] = node
        if block.branch and block.branch.sources:
            self.graph.tested = self.read(block.branch.sources[0])
        return self.graph


def _arrays(value: Knowledge) -> frozenset[str]:
    if isinstance(value, frozenset):
        return value
    return frozenset([value.symbol] if isinstance(value, Address) else [])


def _propagate(function: Function, pool: dict[str, Constant]) -> list[Graph]:
    """Lift each block until what is known on entry to it stops changing."""
    known: list[dict[Location, Knowledge]] = [{} for _ in function.blocks]
    known[0] = {STACK_POINTER: STACK, **dict.fromkeys((0, *range(3, 11)), frozenset())}
    graphs = [Graph() for _ in function.blocks]
    pending = {0}
    while pending:
        pending.remove(index := min(pending))
        graphs[index] = _Lifter(known[index], pool).run(function.blocks[index])
        for successor in function.successors(index):
            for location, node in graphs[index].outputs.items():
                new = node.arrays if node.constant is None else node.constant
                old = known[successor].get(location)
                if old is not None and old != new:
                    new = _arrays(old) | _arrays(new)
                if old != new:
                    known[successor][location] = new
                    pending.add(successor)
    return graphs


def _needed(graph: Graph, wanted: set[Location]) -> set[Node]:
    needed = {node for location, node in graph.outputs.items() if location in wanted}
    needed.update([graph.tested] if graph.tested else [])
    for node in reversed(graph.nodes):
        if node in needed or node.op in STORES:
            needed.add(node)
            needed.update(node.sources)
    return needed


def _prune(function: Function, graphs: list[Graph]) -> None:
    """Keep only what a store, a branch or a later block needs."""
    live: list[set[Location]] = [set() for _ in graphs]

    def wanted(index: int) -> set[Location]:
        return set[Location]().union(*(live[s] for s in function.successors(index)))

    changed = True
    while changed:
        changed = False
        for index, graph in reversed(list(enumerate(graphs))):
            needed = _needed(graph, wanted(index))
            found = {location for location, node in graph.inputs.items() if node in needed}
            changed |= found != live[index]
            live[index] = found
    for index, graph in enumerate(graphs):
        outputs = wanted(index)
        needed = _needed(graph, outputs)
        graph.nodes = [node for node in graph.nodes if node in needed]
        graph.inputs = {at: graph.inputs[at] for at in sorted(live[index])}
        graph.outputs = {at: graph.outputs[at] for at in sorted(outputs) if at in graph.outputs}
        if any(STACK.symbol in node.arrays for node in needed):
            raise BalancerError(
                f"{function.name} takes an address in its stack frame; "
                "unroll the loop that indexes the array, or declare the array SCRATCH"
            )


def _assign_homes(function: Function, graphs: list[Graph]) -> None:
    """Rename locations to registers, so that no stack slot crosses a branch."""
    together = [set(ends) for graph in graphs for ends in (graph.inputs, graph.outputs)]
    home: dict[Location, int] = {}
    for location in sorted(set[Location]().union(*together)):
        taken = {home.get(other) for ends in together if location in ends for other in ends}
        free = [r for r in (location, *REGISTERS) if r in REGISTERS and r not in taken]
        if len(free) < 5:
            raise BalancerError(f"{function.name} keeps too many values across a branch")
        home[location] = free[0]
    for graph in graphs:
        graph.inputs = {home[at]: node for at, node in graph.inputs.items()}
        graph.outputs = {home[at]: node for at, node in graph.outputs.items()}


def _order_memory(graph: Graph) -> None:
    """Two accesses keep their order if one is a store and they may touch the same quadword."""
    seen: list[tuple[Node, frozenset[str], object, int]] = []
    for node in graph.nodes:
        if node.op not in LOADS and node.op not in STORES:
            continue
        bases = node.sources[node.op in STORES :]
        arrays = frozenset[str]().union(*(base.arrays for base in bases))
        base: object = bases
        offset = int(node.literal, 0) if len(bases) == 1 else 0
        if address := known_address(node.op, [b.constant for b in bases], node.literal):
            arrays, base, offset = frozenset([address.symbol]), address.symbol, address.offset
        node.after = tuple(
            other
            for other, other_arrays, other_base, other_offset in seen
            if (node.op in STORES or other.op in STORES)
            and (arrays & other_arrays or not arrays | other_arrays)
            and not (arrays and base == other_base and abs(offset - other_offset) >= 16)
        )
        seen.append((node, arrays, base, offset))


def lift(function: Function, pool: dict[str, Constant], prefetched: int = 0) -> list[Graph]:
    """One graph per block, with inputs and outputs keyed by their home registers.

    Blocks that turn out to be needless are taken out of the function. A loop loads up to
    `prefetched` values an iteration early.
    """
    graphs = _propagate(function, pool)
    _prune(function, graphs)
    merge_latches(function, graphs)
    for index in range(1, len(graphs) if prefetched else 0):
        entries = [i for i in range(len(graphs)) if index in function.successors(i)]
        if entries == [index - 1, index] and not function.blocks[index - 1].branch:
            _order_memory(graphs[index])
            prefetch(graphs[index - 1], graphs[index], prefetched)
    _prune(function, graphs)
    _assign_homes(function, graphs)
    for graph in graphs:
        _order_memory(graph)
    return graphs
