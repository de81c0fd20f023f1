"""Messages that arrive in pieces, with hashlib's interface."""

import copy
import threading
from collections.abc import Sequence
from typing import NoReturn

from cellhash import _native
from cellhash.engine import Bytes, Engine, output_size, shared_engine
from cellhash.names import ALGORITHMS, resolve


class Streams:
    """Several messages that grow side by side, so that they share the lanes."""

    def __init__(self, engine: Engine, algorithm: str, count: int) -> None:
        self.algorithm = ALGORITHMS[resolve(algorithm)]
        self._engine = engine
        self._states = [_native.new_stream(self.algorithm.name) for _ in range(count)]
        self._lock = threading.Lock()

    def update(self, pieces: Sequence[Bytes]) -> None:
        with self._lock:
            _native.update_many(self._engine._handle, self._states, pieces, None)

    def digests(self, digest_size: int | None = None) -> list[bytes]:
        size = output_size(self.algorithm, digest_size)
        with self._lock:
            return _native.final_many(self._engine._handle, self._states, size)

    def __copy__(self) -> "Streams":
        twin = Streams(self._engine, self.algorithm.name, 0)
        with self._lock:
            twin._states = [state.copy() for state in self._states]
        return twin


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

    def copy(self) -> "Hash":
        return Hash(copy.copy(self._streams))

    __copy__ = copy

    def __reduce__(self) -> NoReturn:
        raise TypeError("a hash in progress cannot be pickled")

    def __repr__(self) -> str:
        return f"<cellhash {self.name} object>"


def new(
    name: str, data: Bytes = b"", *, backend: str = "auto", usedforsecurity: bool = True
) -> Hash:
    """Start a hash, as `hashlib.new` does. `usedforsecurity` is accepted and has no effect."""
    started = Hash(Streams(shared_engine(backend, 1), name, 1))
    started.update(data)
    return started
