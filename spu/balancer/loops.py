"""Two changes to the shape of a loop, made before its values have registers."""

from collections import Counter

from balancer.assembly import Function
from balancer.graph import Graph, Location, Node
from balancer.isa import LOADS, REGISTERS, STORES

_UNUSED = 1 << 20  # added to a location, gives one that the compiler cannot have used

_LONGEST_PREFETCH = 200
_SPARE_REGISTERS = 8


def merge_latches(function: Function, graphs: list[Graph]) -> None:
    """Fold a block of mere copies on a loop's back edge into the block that branches to it."""
    blocks = function.blocks
    for index in reversed(range(1, len(blocks) - 1)):
        latch, jump = graphs[index], blocks[index - 1].branch
        entries = [i for i in range(len(blocks)) if index in function.successors(i)]
        if latch.nodes or blocks[index].branch or len(entries) != 1 or not jump or jump.op != "br":
            continue
        last, branch = graphs[entries[0]], blocks[entries[0]].branch
        if not branch or branch.op == "br" or function.target_of(jump) != index + 1:
            continue
        origin = {node: last.outputs[at] for at, node in latch.inputs.items()}
        again = {
            at: origin[node] if node.constant is None else last.constant(node.constant)
            for at, node in latch.outputs.items()
        }
        if blocks[entries[0] + 1].labels:
            continue
        # The block after the loop has no other way in, so it can take its inputs from anywhere.
        after = graphs[entries[0] + 1]
        holder = {node: at for at, node in again.items()}
        inputs = {}
        for at, node in after.inputs.items():
            place = holder.pop(last.outputs[at], at + _UNUSED * (at in again))
            again[place], inputs[place] = last.outputs[at], node
        last.outputs, after.inputs = again, inputs
        blocks[entries[0]].body[-1] = branch._replace(literal=jump.literal)
        del blocks[index - 1].body[-1], blocks[index], graphs[index]


def _cursors(graph: Graph) -> set[Node]:
    """The loop's inputs that do not depend on the hash's state: pointers, counters, invariants."""
    needs = {node: {node} for node in graph.inputs.values()}
    for node in graph.nodes:
        found = set[Node]().union(*(needs.get(source, ()) for source in node.sources))
        needs[node] = found if len(found) <= 3 else set(graph.inputs.values())
    step = {node: needs.get(graph.outputs[at], set()) for at, node in graph.inputs.items()}
    cursors = {node for node in step if len(step[node]) <= 3}
    while lost := {node for node in cursors if not step[node] <= cursors}:
        cursors -= lost
    return cursors


def _opening(graph: Graph, most_values: int) -> list[Node]:
    """The longest start of the work on a block alone that leaves at most so many values."""
    available = _cursors(graph) | set(graph.constants.values())
    ordered = {other for node in graph.nodes for other in node.after}
    candidates = []
    for node in graph.nodes:
        free = node.op not in STORES and not node.after and node not in ordered
        if free and node.sources and all(source in available for source in node.sources):
            available.add(node)
            candidates.append(node)
    loaded = {node for node in candidates if node.op in LOADS}
    for node in candidates:  # what follows from a load...
        if not loaded.isdisjoint(node.sources):
            loaded.add(node)
    for node in reversed(candidates):  # ...and the addresses
        if node in loaded:
            loaded.update(node.sources)
    candidates = [node for node in candidates if node in loaded][:_LONGEST_PREFETCH]

    uses = Counter([*graph.results, *(s for node in graph.nodes for s in node.sources)])
    live, length = set[Node](), 0
    for count, node in enumerate(candidates, 1):
        uses.subtract(node.sources)
        live = {value for value in (*live, node) if uses[value]}
        if len(live - set(graph.results)) <= most_values and node.op == "shufb":
            length = count
    return candidates[:length]


def _repeat(nodes: list[Node], loop: Graph, before: Graph) -> dict[Node, Node]:
    """Copies of the loop's nodes that compute, at the end of `before`, their next values."""
    copies = {node: before.outputs[at] for at, node in loop.inputs.items()}
    copies |= {node: before.constant(value) for value, node in list(loop.constants.items())}
    for node in nodes:
        sources = tuple(copies[source] for source in node.sources)
        copies[node] = Node(node.op, sources, node.literal, arrays=node.arrays)
    return copies


def prefetch(before: Graph, loop: Graph, most_values: int) -> None:
    """Move the loop's first loads and transposes into the iteration before, and into `before`.

    A kernel's loop opens with a burst of odd instructions, for which the even pipe has to wait; a
    turn earlier they fill holes. The last turn then reads one block too far, and drops the result.
    """
    room = len(REGISTERS) - _SPARE_REGISTERS - len(loop.outputs)
    moved = _opening(loop, min(most_values, room))
    first, again = _repeat(moved, loop, before), _repeat(moved, loop, loop)
    gone = set(moved)
    rest = [node for node in loop.nodes if node not in gone]
    before.nodes += [first[node] for node in moved]

    place = {node: float(i) for i, node in enumerate(rest)}
    for i, node in enumerate(again[node] for node in moved):
        wanted = len(rest) * (0.6 + 0.35 * i / len(moved))
        place[node] = max(wanted, *(place.get(source, 0) for source in node.sources))
    loop.nodes = sorted(place, key=place.__getitem__)

    for i, node in enumerate(moved):
        at: Location = 2 * _UNUSED + i
        before.outputs[at], loop.outputs[at], loop.inputs[at] = first[node], again[node], node
        node.op, node.sources = "input", ()
