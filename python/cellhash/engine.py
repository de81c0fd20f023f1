"""Back ends, and the batch call."""

import functools
from collections.abc import Iterable
from typing import NamedTuple

from cellhash import _native
from cellhash.errors import UsageError
from cellhash.names import ALGORITHMS, Algorithm, resolve

Bytes = bytes | bytearray | memoryview
"""Any other contiguous buffer works too."""

BACKENDS = ("auto", "spe", "cpu", "gpu")


class Usage(NamedTuple):
    """What an engine is, and the time that its SPEs have spent on all its batches."""

    backend: str
    workers: int
    simulated: bool
    spe_cycles: int
    spe_seconds: float
    target: str
    """The instruction set: spu, portable, avx2, avx512 or neon."""


def output_size(algorithm: Algorithm, digest_size: int | None) -> int:
    if digest_size is None:
        return algorithm.digest_size
    if digest_size < 0:
        raise UsageError(f"a digest cannot have {digest_size} bytes")
    if digest_size != algorithm.digest_size and not algorithm.extendable:
        raise UsageError(
            f"a {algorithm.name} digest has {algorithm.digest_size} bytes, not {digest_size}"
        )
    return digest_size


class Engine:
    """A back end with so many SPEs or threads; None means all. Threads may share one."""

    def __init__(self, backend: str = "auto", workers: int | None = None) -> None:
        if backend not in BACKENDS:
            raise UsageError(f"unknown back end {backend!r}; the names are {', '.join(BACKENDS)}")
        if workers is not None and not 0 < workers < 2**31:
            raise UsageError(f"cannot have {workers} workers")
        self._handle = _native.open_engine(BACKENDS.index(backend), workers or 0)

    def usage(self) -> Usage:
        backend, *rest = _native.usage(self._handle)
        return Usage._make((BACKENDS[int(backend)], *rest))

    def hash_many(
        self,
        algorithm: str,
        messages: Iterable[Bytes],
        *,
        bits: Iterable[int] | None = None,
        digest_size: int | None = None,
    ) -> list[bytes]:
        """As `cellhash.hash_many`, on this engine."""
        row = ALGORITHMS[resolve(algorithm)]
        if isinstance(messages, str | bytes | bytearray):
            raise TypeError("messages must be a list of messages; put a single one in a list")
        lengths = None if bits is None else tuple(bits)
        size = output_size(row, digest_size)
        return _native.hash_many(self._handle, row.name, messages, lengths, size)


@functools.lru_cache(maxsize=8)
def shared_engine(backend: str, workers: int | None) -> Engine:
    return Engine(backend, workers)


def hash_many(
    algorithm: str,
    messages: Iterable[Bytes],
    backend: str = "auto",
    *,
    bits: Iterable[int] | None = None,
    digest_size: int | None = None,
    workers: int | None = None,
) -> list[bytes]:
    """Hash every message, and return the digests in the same order.

    `backend` is "spe" (off a Cell, the simulator), "cpu", or "auto", which never simulates.
    `bits` gives each message's length, if that is less than all of it; a partial last byte holds
    its bits at the top. `digest_size` sets SHAKE's output length in bytes. `workers` is a number of
    SPEs or threads, and never changes a digest.
    """
    engine = shared_engine(backend, workers)
    return engine.hash_many(algorithm, messages, bits=bits, digest_size=digest_size)
