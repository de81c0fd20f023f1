"""A check that two assembly texts compute the same thing.

Both are run on symbols, along four paths that go both ways at every branch and turn each innermost
loop up to four times. They must make the same stores and test the same values, which settles those
paths for all data. Rotates, shifts, shuffles and selections by constants are followed bit by bit,
so any spelling of a rotate gives the same symbol. Other instructions are opaque.
Nothing here knows how the balancer lifts, plans or allocates.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import cache
from operator import itemgetter

from balancer.allocate import SPILL_AREA
from balancer.assembly import Address, Constant, Function, Instruction, Program, parse
from balancer.constants import STACK, fold, known_address
from balancer.isa import LOADS, STACK_POINTER, STORES, BalancerError

_ZERO, _ONE = 256, 257  # as indices, after the bits of two sources
_Bits = tuple[int, ...]
"""From the top bit down: 0, 1, or 128 times a symbol plus a bit's place in it."""


@cache
def _selection(op: str, amount: int) -> Callable[[_Bits], _Bits] | None:
    """Where each bit of the result comes from, for an instruction that only moves bits."""
    places: Sequence[int]
    if op == "shufb":
        places = [
            8 * (byte % 32) + i
            if byte < 0x80
            else _ONE
            if byte >> 5 == 6 or (byte >> 5, i) == (7, 0)
            else _ZERO
            for byte in amount.to_bytes(16)
            for i in range(8)
        ]
    elif op == "selb":
        places = [i + 128 * (amount >> 127 - i & 1) for i in range(128)]
    elif op == "roti":
        places = [i // 32 * 32 + (i + amount) % 32 for i in range(128)]
    elif op in ("shli", "rotmi"):
        step = amount % 64 if op == "shli" else -(-amount % 64)
        places = [i + step if 0 <= i % 32 + step < 32 else _ZERO for i in range(128)]
    elif op in ("rotqbii", "rotqbyi"):
        step = amount % 8 if op == "rotqbii" else 8 * amount
        places = [(i + step) % 128 for i in range(128)]
    else:
        return None
    return itemgetter(*places)


class _Symbols:
    """Numbers the distinct values, so that equal values are equal integers."""

    def __init__(self) -> None:
        self.numbers: dict[Hashable, int] = {}
        self.bits: dict[int, _Bits] = {}
        self.constants: dict[int, Constant] = {}
        self.arrays: dict[int, frozenset[str]] = {}

    def opaque(self, key: Hashable) -> int:
        return self.numbers.setdefault(key, len(self.numbers) + 1)

    def bits_of(self, symbol: int) -> _Bits:
        return self.bits.get(symbol) or tuple(range(128 * symbol, 128 * symbol + 128))

    def from_bits(self, bits: _Bits) -> int:
        if bits[0] > 1 and bits[0] % 128 == 0 and bits == self.bits_of(bits[0] // 128):
            return bits[0] // 128
        self.bits[symbol := self.opaque(bits)] = bits
        return symbol

    def constant(self, value: Constant) -> int:
        if isinstance(value, Address):
            self.arrays[symbol := self.opaque(value)] = frozenset([value.symbol])
        else:
            symbol = self.from_bits(tuple(map(int, f"{value:0128b}")))
        self.constants[symbol] = value
        return symbol

    def arrays_of(self, symbols: Sequence[int]) -> frozenset[str]:
        return frozenset[str]().union(*(self.arrays.get(symbol, ()) for symbol in symbols))

    def apply(self, op: str, sources: list[int], literal: str) -> int:
        if op in ("ori", "rotqbyi", "shlqbyi") and literal == "0":
            return sources[0]
        known = [self.constants.get(source) for source in sources]
        if (value := fold(op, known, literal)) is not None:
            return self.constant(value)
        amount = known[2] if len(known) == 3 else int(literal, 0) if literal else None
        if isinstance(amount, int) and (select := _selection(op, amount)):
            bits = self.bits_of(sources[0]) + self.bits_of(sources[:2][-1]) + (0, 1)
            symbol = self.from_bits(select(bits))
        else:
            symbol = self.opaque((op, *sources, literal))
        if arrays := self.arrays_of(sources):
            self.arrays[symbol] = arrays
        return symbol


class _Machine:
    """Memory is the static quadwords whose address is known, and a log of the other stores."""

    def __init__(self, symbols: _Symbols, pool: dict[str, Constant]) -> None:
        self.symbols = symbols
        self.registers = [symbols.opaque(("register", n)) for n in range(128)]
        self.registers[STACK_POINTER] = symbols.constant(STACK)
        self.static = {Address(label, 0): symbols.constant(value) for label, value in pool.items()}
        self.written: dict[Address, int] = {}
        self.logs: dict[frozenset[str], int] = {}
        self.runs: dict[Hashable, tuple[Hashable, frozenset[tuple[str, int]]]] = {}
        """For a base and the memory left by a run of stores from it: the memory before the run,
        and what it stored at each offset. The order within such a run does not matter."""

    def visible(self, arrays: frozenset[str]) -> Hashable:
        """All the stores that an access at an unknown place in these arrays could meet."""
        logs = frozenset(log for key, log in self.logs.items() if key & arrays or key == arrays)
        return logs, frozenset(item for item in self.written.items() if item[0].symbol in arrays)

    def log(self, arrays: frozenset[str], symbol: int) -> None:
        self.logs[arrays] = symbol
        self.written = {a: v for a, v in self.written.items() if a.symbol not in arrays}

    def access_from_base(
        self, op: str, sources: list[int], offset: str, arrays: frozenset[str]
    ) -> int:
        base, memory = sources[-1], self.visible(arrays)
        before, pairs = self.runs.get((base, memory), (memory, frozenset()))
        stored = dict(pairs)
        if op in LOADS:
            return stored.get(offset) or self.symbols.opaque((op, base, offset, before))
        run = before, frozenset({**stored, offset: sources[0]}.items())
        self.log(arrays, symbol := self.symbols.opaque((op, base, run)))
        self.runs[base, self.visible(arrays)] = run
        return symbol

    def access(self, op: str, sources: list[int], literal: str) -> int:
        symbols, bases = self.symbols, sources[op in STORES :]
        address = known_address(op, [symbols.constants.get(base) for base in bases], literal)
        if address is None:
            arrays = symbols.arrays_of(bases)
            if arrays and op[-1] == "d":
                return self.access_from_base(op, sources, literal, arrays)
            symbol = symbols.opaque((op, *sources, literal, self.visible(arrays)))
            if op in STORES:
                self.log(arrays, symbol)
            return symbol
        if address.symbol == STACK.symbol:  # a spilled byte has an address within its quadword
            address = address.plus(-(address.offset % 16))
        if op in STORES:
            self.written[address] = sources[0]
        logs = frozenset(log for key, log in self.logs.items() if address.symbol in key)
        return (
            self.written.get(address) or self.static.get(address) or symbols.opaque((address, logs))
        )

    def execute(self, instruction: Instruction) -> None:
        op, target, registers, literal = instruction
        sources = [self.registers[register] for register in registers]
        if op in LOADS or op in STORES:
            result = self.access(op, sources, literal)
        else:
            result = self.symbols.apply(op, sources, literal)
        if target is not None:
            self.registers[target] = result

    def effects(self) -> Hashable:
        private = (STACK.symbol, SPILL_AREA)
        written = frozenset(item for item in self.written.items() if item[0].symbol not in private)
        return written, frozenset(self.logs.values())


def _trace(function: Function, machine: _Machine, phase: int) -> list[Hashable]:
    """Returns what can be seen at every branch.

    A conditional branch alternates, starting as one bit of `phase` says, and its neighbour as the
    other bit says. In the last phase, an innermost loop also goes round at its first two visits.
    """
    visits: Counter[int] = Counter()
    choices = [i for i in range(len(function.blocks)) if len(function.successors(i)) == 2]
    seen: list[Hashable] = []
    index = 0
    while True:
        block = function.blocks[index]
        for instruction in block.body[: -1 if block.branch else None]:
            machine.execute(instruction)
        if (branch := block.branch) and branch.op != "br":
            seen.append(
                (branch.op, *(machine.registers[r] for r in branch.sources), machine.effects())
            )
        successors = function.successors(index)
        if not successors:
            return [*seen, machine.registers[STACK_POINTER], machine.registers[127]]
        visits[index] += 1
        if visits[index] > 1000:
            raise BalancerError(f"{function.name} does not return")
        innermost = successors[0] <= index and not set(choices) & set(range(successors[0], index))
        if len(successors) == 1 or (phase == 3 and innermost and visits[index] < 3):
            index = successors[0]
        else:
            index = successors[(visits[index] + (phase >> choices.index(index) % 2)) % 2]


def _check_erratum(program: Program, function: Function) -> None:
    words: list[list[str]] = []
    labels = {function.name: 0}
    for line in (program.lines[number].strip() for number in function.lines):
        if line.endswith(":"):
            labels[line[:-1]] = len(words)
        elif not line.startswith("."):
            words.append(line.replace(",", " ").split())
    for label in (function.name, *(word[2] for word in words if word[0] == "hbrr")):
        found = [i for i, word in enumerate(words[labels[label] :][:22]) if word[0] == "hbrp"]
        if len(found) < 2 or found[0] >= 6:
            raise BalancerError(f"{function.name}: the hinted target {label} lacks its two hbrp")


def check(original: str, balanced: str) -> None:
    """Raise BalancerError unless the balanced text does what the original does, and cannot hang."""
    programs = parse(original), parse(balanced)
    for functions in zip(programs[0].functions, programs[1].functions, strict=True):
        _check_erratum(programs[1], functions[1])
        for phase in range(4):
            symbols = _Symbols()
            before, after = (
                _trace(function, _Machine(symbols, program.pool), phase)
                for function, program in zip(functions, programs, strict=True)
            )
            if before != after:
                raise BalancerError(f"{functions[0].name}: the data flow has changed")
