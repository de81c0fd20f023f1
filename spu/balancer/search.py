"""Finding a good policy for a block: a hill climb with a fixed seed, so always the same one."""

import random
from dataclasses import dataclass

from balancer.allocate import Allocation, allocate
from balancer.graph import Graph, Node
from balancer.plan import Planner, Policy
from balancer.schedule import Row, Scheduler

PREFETCH_CYCLES = (1, 8)
"""Where a block that is a hinted target has its two `hbrp`s."""

# What each field of a policy may be, in order.
_VALUES = (
    (16, 24, 32, 45, 60, 80, 110, 150, 220, 320),
    (0, 1, 2, 3, 4, 5, 6, 7, 8),
    (0, 3, 6, 9, 12, 16, 22, 30, 45, 70, 400),
    (0, 3, 6, 9, 12, 16, 24, 40),
    (0, 1, 2, 4, 8, 16, 400),
    (0, 0, 0, 1, 3, 5, 9, 17),
    (0, 4, 8, 16, 40),
    (3, 5, 8, 12, 16, 22),
)


@dataclass
class Outcome:
    cycles: int
    rows: list[Row]
    allocation: Allocation
    policy: Policy


def balance(graph: Graph, *, loops: bool, hinted: bool, attempts: int) -> Outcome:
    """The shortest of so many attempts. `loops`: the block branches to itself."""
    planner = Planner(graph)
    reserved = PREFETCH_CYCLES if hinted else ()
    generator = random.Random(1)

    def attempt(policy: Policy, tolls: dict[Node, int], passes: int) -> Outcome:
        allocation = allocate(graph, planner.plan(policy, tolls), policy.headroom, loops)
        cycles, rows = Scheduler(allocation.steps).run(reserved, loops, passes)
        return Outcome(cycles, rows, allocation, policy)

    def vary(policy: Policy, changes: int) -> Policy:
        values = list(policy)
        for _ in range(changes):
            field = generator.randrange(len(values))
            values[field] = generator.choice(_VALUES[field])
        return Policy._make(values)

    best, best_tolls = attempt(Policy(), {}, 1), dict[Node, int]()
    for number in range(attempts if graph.nodes else 0):
        policy = vary(best.policy, 12 if number < attempts // 4 else 1 + number % 2)
        outcome = attempt(policy, tolls := best.allocation.tolls, 1)
        if outcome.cycles <= best.cycles:
            best, best_tolls = outcome, tolls
    return attempt(best.policy, best_tolls, 6) if graph.nodes else best
