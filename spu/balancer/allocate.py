"""Registers for a planned block, in one pass.

When registers run short, the value whose next use is furthest off gives way; a constant is simply
loaded again. Freed registers are reused last, so that the scheduler can still reorder.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from balancer.assembly import Constant, Instruction
from balancer.graph import Graph, Node
from balancer.isa import EVEN, KINDS, REGISTERS, STORES
from balancer.plan import Plan

SPILL_AREA = ".Lspill"
_ANY_TIME = 10**9


class Step(NamedTuple):
    """An instruction with its planned cycle. A load of a constant has no literal yet."""

    instruction: Instruction
    cycle: int
    node: Node | None = None
    """Its node, if it is the kernel's own instruction and not a copy, spill or reload."""
    slot: int | None = None
    constant: Constant | None = None


@dataclass
class Allocation:
    steps: list[Step] = field(default_factory=list)
    preloads: list[Step] = field(default_factory=list)
    """For a loop: the constants that are loaded before it, and stay in registers."""
    tested: int | None = None
    slots: int = 0
    tolls: dict[Node, int] = field(default_factory=dict)


class _Allocator:
    def __init__(self, graph: Graph, plan: Plan, headroom: int) -> None:
        self.graph, self.plan = graph, plan
        self.end = len(plan.order)
        self.values = [plan.standing_for.get(node, node) for node in plan.order]
        self.sources = [node.sources for node in plan.order]
        self.uses: defaultdict[Node, list[int]] = defaultdict(list)  # the next use is last
        for value in graph.results:
            self.uses[value] = [self.end]
        for position in reversed(range(self.end)):
            for source in self.sources[position]:
                self.uses[source].append(position)
        self.where = {node: register for register, node in graph.inputs.items()}
        self.holds = dict(graph.inputs)
        self.free = [register for register in REGISTERS if register not in self.holds]
        self.headroom = max(1, min(headroom, len(self.free) - 3))
        self.outputs = dict(graph.outputs)
        self.home: dict[Node, int] = {}
        self.claimed_at: dict[int, int] = {}
        self.slots: dict[Node, int] = {}
        self.result = Allocation()
        self.cycle = 0
        even = sum(KINDS[node.op].pipe == EVEN for node in plan.order)
        self.copy = "ori" if 2 * even < self.end else "rotqbyi"

    def peak_pressure(self) -> int:
        """The most values ever live, constants aside."""
        change = Counter(uses[0] for value, uses in self.uses.items() if value.constant is None)
        live = peak = len(self.holds)
        for position, value in enumerate(self.values):
            live += (value.op not in STORES) - change[position]
            peak = max(peak, live)
        return peak

    def preload_constants(self) -> None:
        constants = [value for value in self.uses if value.constant is not None]
        constants.sort(key=lambda value: -len(self.uses[value]))
        room = len(REGISTERS) - self.headroom - self.peak_pressure()
        if room < len(constants):
            room = room * 3 // 4 - 2  # the others need somewhere to pass through
        spare = [register for register in self.free if register not in self.outputs]
        for value, register in zip(constants[: max(room, 0)], reversed(spare), strict=False):
            self.result.preloads.append(
                Step(Instruction("lqr", register), 0, None, None, value.constant)
            )
            self.uses[value].insert(0, self.end)
            self.outputs[register] = value
            self.bind(value, register)

    def note_homes(self) -> None:
        for register, value in self.outputs.items():
            self.home.setdefault(value, register)
            self.claimed_at[register] = self.end
        for position in reversed(range(self.end)):
            value = self.values[position]
            if value in self.home:
                self.claimed_at[self.home[value]] = position
                if KINDS[value.op].operands[0] == "x":
                    tied = self.sources[position][0]
                    if tied.sources and self.uses[tied] == [position]:
                        self.home[tied] = self.home[value]

    def bind(self, value: Node, register: int) -> None:
        self.free.remove(register)
        self.where[value], self.holds[register] = register, value

    def release(self, value: Node) -> None:
        register = self.where.pop(value)
        del self.holds[register]
        self.free.append(register)

    def add(
        self, instruction: Instruction, slot: int | None = None, constant: Constant | None = None
    ) -> None:
        self.result.steps.append(Step(instruction, self.cycle, None, slot, constant))

    def fresh(self, value: Node) -> int:
        """The longest free register that no result claims while the value lives."""
        last = self.uses[value][0] if self.uses[value] else 0
        home = self.home.get(value)
        if home is not None and home in self.free:
            return home
        for register in self.free:
            if self.claimed_at.get(register, _ANY_TIME) > last + 8:
                return register
        return self.free[0]

    def make_room(self, position: int, worth: Callable[[Node], int]) -> None:
        while len(self.free) <= self.headroom:
            victim = max(self.where, key=worth)
            if self.uses[victim][-1] == position:
                return
            if victim.constant is None and victim not in self.slots:
                slot = self.slots[victim] = len(self.slots)
                self.add(
                    Instruction("stqr", None, (self.where[victim],), f"{SPILL_AREA}+{16 * slot}"),
                    slot,
                )
            self.release(victim)

    def fetch(self, value: Node, register: int) -> None:
        """Copy or load a value into a register, without recording it there."""
        if value in self.where:
            self.add(Instruction(self.copy, register, (self.where[value],), "0"))
        elif value.constant is not None:
            self.add(Instruction("lqr", register), constant=value.constant)
        else:
            slot = self.slots[value]
            self.add(Instruction("lqr", register, (), f"{SPILL_AREA}+{16 * slot}"), slot)

    def vacate(self, register: int) -> None:
        if occupant := self.holds.get(register):
            other = self.fresh(occupant)
            self.fetch(occupant, other)
            self.release(occupant)
            self.bind(occupant, other)

    def place(self, position: int) -> None:
        node, value, sources = (
            self.plan.order[position],
            self.values[position],
            self.sources[position],
        )

        def worth(victim: Node) -> int:
            clean = victim.constant is not None or victim in self.slots
            return (self.uses[victim][-1] - position) << clean

        for source in sources:
            if source not in self.where:
                self.make_room(position, worth)
                self.fetch(source, register := self.fresh(source))
                self.bind(source, register)
        tied = KINDS[node.op].operands[0] == "x"
        home = None if tied else self.home.get(value)
        if node.op not in STORES and all(self.uses[source][0] > position for source in sources):
            self.make_room(position, worth)
        if home is not None and home in self.holds and self.uses[self.holds[home]][0] > position:
            self.vacate(home)
        registers = [self.where[source] for source in sources]
        if tied and self.uses[sources[0]][0] > position:
            registers[0] = self.fresh(value)
            self.fetch(sources[0], registers[0])
        for source in sources:
            self.uses[source].pop()
            if not self.uses[source]:
                self.release(source)
        target = None
        if node.op not in STORES:
            self.bind(value, target := registers[0] if tied else self.fresh(value))
        instruction = Instruction(node.op, target, tuple(registers), node.literal)
        self.result.steps.append(Step(instruction, self.cycle, node))

    def go_home(self) -> None:
        for register, value in self.outputs.items():
            if self.holds.get(register) is value:
                continue
            self.vacate(register)
            self.fetch(value, register)
            if value in self.where and self.outputs.get(self.where[value]) is not value:
                self.release(value)
            self.bind(value, register)
        if tested := self.graph.tested:
            if tested not in self.where:
                self.fetch(tested, register := self.fresh(tested))
                self.bind(tested, register)
            self.result.tested = self.where[tested]

    def run(self, loops: bool) -> Allocation:
        if loops:
            self.preload_constants()
        self.note_homes()
        payer = None
        for position, node in enumerate(self.plan.order):
            self.cycle, before = self.plan.cycles[position], len(self.result.steps)
            self.place(position)
            if KINDS[node.op].pipe == EVEN or payer is None:
                payer = node
            if toll := len(self.result.steps) - before - 1:
                self.result.tolls[payer] = self.result.tolls.get(payer, 0) + toll
        self.go_home()
        self.result.slots = len(self.slots)
        return self.result


def allocate(graph: Graph, plan: Plan, headroom: int, loops: bool) -> Allocation:
    """`loops` says that the block branches to itself."""
    return _Allocator(graph, plan, headroom).run(loops)
