"""Packing a block on real registers for dual issue.

This is list scheduling, forwards, backwards and forwards again. Each pass takes its priorities from
the one before, which squeezes out the holes that spills and reloads left in the plan.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from heapq import heappop, heappush

from balancer.allocate import Step
from balancer.isa import EVEN, KINDS, LOADS, ODD, STORES

Row = list[Step | None]
"""What the even and the odd pipe issue in one cycle."""

_Edges = list[list[tuple[int, int]]]

# Instruction fetch needs the local-store port once in any ten cycles.
_LONGEST_BURST = 8


class Scheduler:
    def __init__(self, steps: Sequence[Step]) -> None:
        self.steps = steps
        ops = [step.instruction.op for step in steps]
        self.pipe = [KINDS[op].pipe for op in ops]
        self.latency = [KINDS[op].latency for op in ops]
        self.uses_port = [op in LOADS or op in STORES for op in ops]
        self.later: _Edges = [[] for _ in steps]
        self.earlier: _Edges = [[] for _ in steps]
        self.carried: list[tuple[int, int]] = []
        """Writers and readers of the registers that cross from one iteration to the next."""
        self._link()

    def _link(self) -> None:
        writer: dict[int, int] = {}
        readers: defaultdict[int, list[int]] = defaultdict(list)
        at_entry = []
        number = {step.node: i for i, step in enumerate(self.steps)}
        for i, (instruction, _, node, slot, _) in enumerate(self.steps):
            edges, sources, target = self.earlier[i], instruction.sources, instruction.target
            if slot is not None and target is None:
                target = -1 - slot
            elif slot is not None:
                sources = (-1 - slot,)
            for source in sources:
                if source in writer:
                    edges.append((writer[source], self.latency[writer[source]]))
                else:
                    at_entry.append((source, i))
                readers[source].append(i)
            if target is not None:
                edges.extend((reader, 1) for reader in readers.pop(target, ()) if reader != i)
                if target in writer:
                    edges.append((writer[target], self.latency[writer[target]]))
                writer[target] = i
            if node:
                edges.extend((number[other], 1) for other in node.after)
            for other, delay in edges:
                self.later[other].append((i, delay))
        self.carried = [(writer[r], reader) for r, reader in at_entry if r in writer]

    def _pass(self, rank: list[int], backwards: bool, reserved: Collection[int]) -> list[int]:
        before, after = (self.later, self.earlier) if backwards else (self.earlier, self.later)
        waits = [len(edges) for edges in before]
        time = [0] * len(rank)
        arriving = defaultdict(list, {0: [i for i, count in enumerate(waits) if not count]})
        even: list[tuple[int, int]] = []
        odd: list[tuple[int, int]] = []
        port: list[tuple[int, int]] = []
        now = burst = 0
        while arriving or even or odd or port:
            for i in arriving.pop(now, ()):
                heappush(port if self.uses_port[i] else odd if self.pipe[i] else even, (rank[i], i))
            issued = [heappop(even)[1]] if even else []
            use_port = port and burst < _LONGEST_BURST and (not odd or port[0] < odd[0])
            if now not in reserved and (use_port or odd):
                issued.append(heappop(port if use_port else odd)[1])
            burst = burst + 1 if use_port and now not in reserved else 0
            for i in issued:
                time[i] = now
                for other, delay in after[i]:
                    if now + delay > time[other]:
                        time[other] = now + delay
                    waits[other] -= 1
                    if not waits[other]:
                        arriving[time[other]].append(other)
            now += 1
        return time

    def _length(self, time: list[int], loops: bool) -> int:
        length = max(time, default=-1) + 1
        if loops:
            return max([length, *(time[w] + self.latency[w] - time[r] for w, r in self.carried)])
        return length

    def run(self, reserved: Collection[int], loops: bool, passes: int) -> tuple[int, list[Row]]:
        """The cycles that the block takes, and its rows. `reserved` cycles issue nothing odd."""
        rank = [step.cycle for step in self.steps]
        for i in reversed(range(len(rank))):
            for other, delay in self.later[i]:
                if rank[other] - delay < rank[i]:
                    rank[i] = rank[other] - delay
        best = time = self._pass(rank, False, reserved)
        for _ in range(passes):
            mirrored = self._pass([-t for t in time], True, ())
            time = self._pass([-t for t in mirrored], False, reserved)
            best = min(best, time, key=lambda t: self._length(t, loops))
        rows: list[Row] = [[None, None] for _ in range(max(best, default=-1) + 1)]
        for step, cycle, pipe in zip(self.steps, best, self.pipe, strict=True):
            rows[cycle][ODD if pipe else EVEN] = step
        return self._length(best, loops), rows
