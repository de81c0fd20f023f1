"""Hints, alignment and text.

The hang erratum: an SPU may stop for good if it runs 48 instructions straight on from a hinted
target, and any function's entry may be one. An `hbrp` within 6 instructions of the target and a
second within 22 prevent it. No timing model shows the hang, so `check` verifies the rule.
"""

from dataclasses import dataclass, field

from balancer.allocate import SPILL_AREA, Step
from balancer.assembly import Address, Block, Constant, Instruction
from balancer.isa import EVEN, KINDS, ODD
from balancer.schedule import Row, Scheduler
from balancer.search import PREFETCH_CYCLES, Outcome

# A hint reaches 255 instructions, applies from 8 on, and is ready after 18 cycles.
_REACH_ROWS, _FEWEST_ROWS, _READY_ROWS = 120, 8, 20


def is_hinted(branch: Instruction | None, backwards: bool) -> bool:
    """Jumps, returns and the branches that close loops are expected to be taken."""
    return branch is not None and (backwards or branch.op in ("br", "bi"))


def _bare(instruction: Instruction) -> Step:
    return Step(instruction, 0)


def _add_prefetches(rows: list[Row]) -> None:
    for cycle in PREFETCH_CYCLES:
        cycle = min(cycle, len(rows) + 1)
        rows.extend([None, _bare(Instruction("lnop"))] for _ in range(cycle - len(rows)))
        if cycle == len(rows) or rows[cycle][ODD]:
            rows.insert(cycle, [None, None])
        rows[cycle][ODD] = _bare(Instruction("hbrp"))


def _written_at(rows: list[Row], registers: tuple[int, ...]) -> tuple[int, int]:
    """The last row that writes one of the registers, and the row in which it can be read."""
    for cycle in reversed(range(len(rows))):
        for step in rows[cycle]:
            if step and step.instruction.target in registers:
                return cycle, cycle + KINDS[step.instruction.op].latency
    return -1, 0


def _add_hint(rows: list[Row], hint: Instruction, register: tuple[int, ...], clear: int) -> None:
    """Use a free odd slot in reach if there is one. `clear` is the first row allowed."""
    first = max(clear, len(rows) - _REACH_ROWS, _written_at(rows, register)[1])
    ideal = max(first, len(rows) - _READY_ROWS)
    if sum(map(any, rows[ideal:])) < _FEWEST_ROWS:
        return
    free = (cycle for cycle in range(ideal, first - 1, -1) if not rows[cycle][ODD])
    if (cycle := next(free, None)) is None:
        rows.insert(cycle := ideal, [None, None])
    rows[cycle][ODD] = _bare(hint)


@dataclass
class Writer:
    """Collects the functions of one file, and then their constants and spill area."""

    pool: dict[Constant, str] = field(default_factory=dict)
    slots: int = 0
    branches: int = 0

    def text(self, step: Step) -> str:
        if step.constant is None:
            return str(step.instruction)
        label = self.pool.setdefault(step.constant, f".LCb{len(self.pool)}")
        return str(step.instruction._replace(literal=label))

    def words(self, rows: list[Row]) -> list[str]:
        """A pair issues together only from an even word, so a lone instruction before it may need
        a filler. The whole is an even number of words."""
        words: list[str] = []
        lone = (0, EVEN)

        def align() -> None:
            if len(words) % 2:
                at, pipe = lone
                words.insert(at + (pipe == EVEN), "\tlnop" if pipe == EVEN else "\tnop")

        for row in rows:
            if all(row):
                align()
            elif any(row) and len(words) % 2 == 0:
                lone = (len(words), EVEN if row[EVEN] else ODD)
            words.extend(self.text(step) for step in row if step)
        align()
        return words

    def block(
        self, block: Block, outcome: Outcome, *, loops: bool, target: bool, hint: bool
    ) -> list[str]:
        """`target`: a hint may lead here. `hint`: the block's own branch gets one."""
        self.slots = max(self.slots, outcome.allocation.slots)
        self.branches += 1
        rows, branch = [row[:] for row in outcome.rows], block.branch
        lines = [f"{label}:" for label in block.labels]
        name, top = f".Lbranch{self.branches}", f".Lloop{self.branches}"
        tested: tuple[int, ...] = (
            () if outcome.allocation.tested is None else (outcome.allocation.tested,)
        )
        if branch:
            branch = branch._replace(sources=tested, literal=top if loops else branch.literal)
        if target or loops:
            _add_prefetches(rows)
        hints = []
        if branch and hint:
            destination = f"${tested[0]}" if branch.op == "bi" else branch.literal
            hints = [
                Instruction("hbr" if branch.op == "bi" else "hbrr", literal=f"{name},{destination}")
            ]
        if loops:
            head = Scheduler(outcome.allocation.preloads).run((), False, 0)[1]
            if target:
                _add_prefetches(head)
            if len(rows) < _REACH_ROWS - 4:  # one hint then serves every iteration
                head += [[None, _bare(Instruction("lnop"))], [None, _bare(hints.pop())]]
            lines += [*self.words(head), f"{top}:"]
        for instruction in hints:
            clear = PREFETCH_CYCLES[-1] + 2 if target or loops else 0
            _add_hint(rows, instruction, tested if instruction.op == "hbr" else (), clear)
        if branch is None:
            return lines + self.words(rows)
        if not rows or rows[-1][ODD] or _written_at(rows, tested)[0] == len(rows) - 1:
            rows.append([None, None])
        rows[-1][ODD] = _bare(branch)
        *body, last = self.words(rows)
        return [*lines, *body, f"{name}:", last]

    def data(self) -> list[str]:
        lines = ["\t.section\t.rodata", "\t.align\t4"]
        for value, label in self.pool.items():
            if isinstance(value, Address):
                words = [str(value)] * 4
            else:
                words = [f"{value >> shift & 0xFFFFFFFF:#010x}" for shift in (96, 64, 32, 0)]
            lines += [f"{label}:", f"\t.long\t{','.join(words)}"]
        if self.slots:
            lines += [
                "\t.section\t.bss",
                "\t.align\t4",
                f"{SPILL_AREA}:",
                f"\t.zero\t{16 * self.slots}",
            ]
        return lines
