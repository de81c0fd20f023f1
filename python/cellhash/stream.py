"""Messages that arrive in pieces, with hashlib's interface."""

import copy
import functools
import threading
from collections.abc import Callable, Sequence
from typing import NoReturn, Protocol, TypeVar

from cellhash import _native
from cellhash.engine import Backend, Bytes, Engine, engine_for, output_size
from cellhash.errors import UsageError
from cellhash.names import ALGORITHMS, resolve

MAX_STREAMS = 1 << 24

Result = TypeVar("Result")


class Streams:
    """Several messages that grow side by side, so that they share the lanes.

    Their states are wiped when the object is freed.
    """

    _wipe = staticmethod(_native.wipe_streams)  # the module's names may be gone at exit

    def __init__(self, engine: Engine, algorithm: str, count: int) -> None:
        self._states: list[bytearray] = []
        self.algorithm = ALGORITHMS[resolve(algorithm)]
        self._engine = engine
        self._states = [_native.new_stream(self.algorithm.name) for _ in range(count)]
        self._lock = threading.RLock()  # a signal's handler may come in on the same thread
        self._changing = False

    def _change(self, call: Callable[..., Result], *arguments: object) -> Result:
        with self._lock:
            if self._changing:
                raise UsageError("a signal's handler cannot change the stream that it interrupted")
            try:
                self._changing = True
                return call(self._engine._handle, self._states, *arguments)
            finally:
                self._changing = False

    def __del__(self) -> None:
        self._wipe(self._states)

    def __len__(self) -> int:
        return len(self._states)

    def update(self, pieces: Sequence[Bytes]) -> None:
        """Append a piece, which may be empty, to each message."""
        self._change(_native.update_many, pieces, None)

    def digests(self, digest_size: int | None = None) -> list[bytes]:
        """The digests of the messages so far. `digest_size` is for SHAKE."""
        size = output_size(self.algorithm, digest_size)
        with self._lock:
            return _native.final_many(self._engine._handle, self._states, size, False)

    def read(self, length: int) -> list[bytes]:
        """The next `length` bytes of each SHAKE's output. The first call ends the messages."""
        if not self.algorithm.extendable:
            raise UsageError(f"only SHAKE's output can be read, not that of {self.algorithm.name}")
        size = output_size(self.algorithm, length)
        return self._change(_native.final_many, size, True)

    def copy(self) -> "Streams":
        twin = Streams(self._engine, self.algorithm.name, 0)
        with self._lock:
            twin._states = [state.copy() for state in self._states]
        return twin

    __copy__ = copy

    def __reduce__(self) -> NoReturn:
        raise TypeError("a hash in progress cannot be pickled")


class Hash:
    """One message, as `cellhash.new` returns it."""

    def __init__(self, streams: Streams) -> None:
        self._streams = streams
        self.name = streams.algorithm.name
        self.digest_size = streams.algorithm.digest_size
        self.block_size = streams.algorithm.block_size

    def update(self, data: Bytes, /) -> None:
        self._streams.update([data])

    def digest(self, length: int | None = None) -> bytes:
        """The digest of the data so far. `length` is for SHAKE."""
        return self._streams.digests(length)[0]

    def hexdigest(self, length: int | None = None) -> str:
        return self.digest(length).hex()

    def read(self, length: int) -> bytes:
        """The next `length` bytes of SHAKE's output. The first call ends the message."""
        return self._streams.read(length)[0]

    def copy(self) -> "Hash":
        return Hash(copy.copy(self._streams))

    __copy__ = copy

    def __reduce__(self) -> NoReturn:
        raise TypeError("a hash in progress cannot be pickled")

    def __repr__(self) -> str:
        return f"<cellhash {self.name} object>"


def new(
    name: str, data: Bytes = b"", *, backend: Backend = "auto", usedforsecurity: bool = True
) -> Hash:
    """Start a hash, as `hashlib.new` does. `usedforsecurity` is accepted and has no effect."""
    engine = backend if isinstance(backend, Engine) else engine_for(backend, 1)
    started = Hash(Streams(engine, name, 1))
    started.update(data)
    return started


def new_many(
    name: str, count: int, *, backend: Backend = "auto", workers: int | None = None
) -> Streams:
    """Start `count` hashes, to be updated together."""
    if not 0 <= count <= MAX_STREAMS:
        raise UsageError(f"cannot have {count} streams; the most is {MAX_STREAMS}")
    return Streams(engine_for(backend, workers), name, count)


class Constructor(Protocol):
    """Like `hashlib.sha256`."""

    def __call__(self, data: Bytes = b"", /, *, usedforsecurity: bool = True) -> Hash: ...


def constructor(name: str, *, backend: Backend = "auto") -> Constructor:
    """A function that starts this hash, for `hmac.new` and `hashlib.file_digest`. It pickles."""
    return functools.partial(new, resolve(name), backend=backend)
