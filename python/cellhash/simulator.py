"""Run an SPU program on the cycle-level simulator.

>>> spu = Spu(Path("hello.elf").read_bytes())
>>> spu.run()
Stop(reason=<Reason.EXITED: 1>, code=0, ...)
>>> spu.output, spu.stats["cycles"]
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

from cellhash import _native
from cellhash.errors import CellhashError

FOREVER = 2**64 - 1


class Reason(IntEnum):
    """Why a run ended; the values are those of `spusim_reason`. Faults begin at HALTED."""

    RUNNING = 0
    EXITED = 1
    STOPPED = 2
    WAITING = 3
    HALTED = 4
    BAD_INSTRUCTION = 5
    BAD_CHANNEL = 6
    BAD_CALL = 7
    DMA_ALIGNMENT = 8
    DMA_INVALID = 9
    DMA_STORAGE = 10
    DMA_RACE = 11
    STACK_OVERFLOW = 12
    DEADLOCK = 13
    NO_MEMORY = 14


@dataclass(frozen=True)
class Stop:
    """`code` is an exit status, a stop code or a channel; `message` describes a wait or a fault."""

    reason: Reason
    code: int
    address: int
    message: str


@dataclass(frozen=True)
class Function:
    name: str
    address: int
    size: int
    stats: dict[str, int]


@dataclass(frozen=True)
class Issue:
    """One instruction of a timeline, with the idle cycles just before it by cause."""

    cycle: int
    address: int
    pipe: str
    text: str
    stalls: dict[str, int]


class Spu:
    """One SPE with a program loaded. Its DMA reaches `memory`, from address 0, and nothing else.

    What the program prints goes to `write(stream, data)`, or else collects in `output`.
    """

    def __init__(
        self,
        image: bytes,
        *,
        memory: bytearray | None = None,
        write: Callable[[int, bytes], object] | None = None,
        argp: int = 0,
        envp: int = 0,
        portable: bool = False,
        allow_races: bool = False,
    ) -> None:
        self.memory = bytearray() if memory is None else memory
        self.output = output = bytearray()
        write = write or (lambda _, data: output.extend(data))
        try:
            self._spu = _native.Spu(image, self.memory, write, argp, envp, portable, allow_races)
        except ValueError as error:
            raise CellhashError(str(error)) from None

    def run(self, max_cycles: int = FOREVER) -> Stop:
        """Run until the program stops, or for about `max_cycles`. Call it again to resume."""
        reason, code, address, message = self._spu.run(max(0, min(max_cycles, FOREVER)))
        return Stop(Reason(reason), code, address, message)

    def register(self, number: int) -> bytes:
        return self._spu.register(number)

    def local_store(self) -> bytes:
        return self._spu.local_store()

    def mailbox_write(self, word: int) -> bool:
        """Return whether the inbound mailbox had room."""
        return self._spu.mailbox_write(word)

    def mailbox_read(self, *, interrupting: bool = False) -> int | None:
        return self._spu.mailbox_read(interrupting)

    def signal(self, word: int, *, second: bool = False) -> None:
        self._spu.signal(second, word)

    @property
    def functions(self) -> list[Function]:
        """By address, and last "(other)" for code that no symbol covers."""
        return [Function(*fields) for fields in self._spu.functions()]

    @property
    def cycles(self) -> int:
        return self._spu.cycles()

    @property
    def stats(self) -> dict[str, int]:
        total: Counter[str] = Counter()
        for function in self.functions:
            total.update(function.stats)
        return dict(total)

    def watch(self, address: int, *, skip: int = 0, limit: int = 4096) -> None:
        """Record a timeline from one visit of `address`, after `skip` others, to the next."""
        self._spu.watch(address, skip, limit)

    @property
    def timeline(self) -> list[Issue]:
        return [
            Issue(cycle, address, ("even", "odd")[pipe], text, {k: n for k, n in idle.items() if n})
            for cycle, address, pipe, text, idle in self._spu.timeline()
        ]
