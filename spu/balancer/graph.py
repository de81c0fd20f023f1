"""A block as data flow."""

from dataclasses import dataclass, field

from balancer.assembly import Address, Constant

Location = int
"""A register, or a stack slot as 128 plus its distance below the stack pointer on entry."""


@dataclass(slots=True, eq=False)
class Node:
    """A value or a store. `op` is a mnemonic, "constant" or "input"."""

    op: str
    sources: tuple["Node", ...] = ()
    literal: str = ""
    constant: Constant | None = None
    arrays: frozenset[str] = frozenset()
    after: tuple["Node", ...] = ()
    """Earlier loads and stores that this one may not pass."""


@dataclass
class Graph:
    """A block. `nodes` holds its instructions, in the compiler's order."""

    nodes: list[Node] = field(default_factory=list)
    inputs: dict[Location, Node] = field(default_factory=dict)
    outputs: dict[Location, Node] = field(default_factory=dict)
    tested: Node | None = None
    """What the closing branch reads."""
    constants: dict[Constant, Node] = field(default_factory=dict)

    def constant(self, value: Constant) -> Node:
        if value not in self.constants:
            arrays = frozenset([value.symbol] if isinstance(value, Address) else [])
            self.constants[value] = Node("constant", constant=value, arrays=arrays)
        return self.constants[value]

    @property
    def results(self) -> list[Node]:
        return [*self.outputs.values(), *([self.tested] if self.tested else [])]
