"""Hashing files in batches, in bounded memory whatever their number and size."""

import contextlib
import io
import select
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from cellhash.engine import Engine
from cellhash.stream import Streams

# A file is read whole if it is shorter than a piece. Longer ones stay open and are streamed.
PIECE_BYTES = 1 << 20
BATCH_BYTES = 32 << 20
BATCH_FILES = 4096


@dataclass
class Hashed:
    """A file's digest, or the error that reading it met."""

    name: str
    size: int = 0
    digest: bytes = b""
    error: OSError | None = None


def _read(file: io.FileIO, result: Hashed) -> bytes:
    """A whole piece, or less only at the end. Pipes give less at a time, or nothing yet."""
    parts, room = [], PIECE_BYTES
    try:
        while room and (part := file.read(room)) != b"":
            if part is None:
                select.select([file], [], [])
            else:
                parts.append(part)
                room -= len(part)
    except OSError as error:
        result.error = error
        return b""
    result.size += PIECE_BYTES - room
    return b"".join(parts)


class _Batch:
    def __init__(self, engine: Engine, algorithm: str) -> None:
        self.engine, self.algorithm = engine, algorithm
        self.results: list[Hashed] = []
        self.short: list[tuple[Hashed, bytes]] = []
        self.long: list[tuple[Hashed, bytes, io.FileIO]] = []
        self.held = 0
        self.must_finish = False
        self.opened = contextlib.ExitStack()

    def add(self, name: str) -> None:
        self.results.append(result := Hashed(name))
        with contextlib.ExitStack() as closing:
            try:
                file = closing.enter_context(
                    io.FileIO(0 if name == "-" else name, closefd=name != "-")
                )
            except OSError as error:
                result.error = error
                return
            piece = _read(file, result)
            self.held += len(piece)
            if len(piece) < PIECE_BYTES:
                self.short.append((result, piece))
            else:
                self.long.append((result, piece, file))
                self.opened.push(closing.pop_all())
                # A pipe's writer may wait for us, and standard input may be named again.
                self.must_finish = name == "-" or not file.seekable()

    def finish(self) -> list[Hashed]:
        digests = self.engine.hash_many(self.algorithm, [piece for _, piece in self.short])
        streams = Streams(self.engine, self.algorithm, len(self.long))
        pieces = [piece for _, piece, _ in self.long]
        while any(pieces):
            streams.update(pieces)
            pieces = [
                _read(file, result) if len(last) == PIECE_BYTES else b""
                for (result, _, file), last in zip(self.long, pieces, strict=True)
            ]
        results = [entry[0] for entry in self.short] + [entry[0] for entry in self.long]
        for result, digest in zip(results, digests + streams.digests(), strict=True):
            result.digest = b"" if result.error else digest
        return self.results


def hash_files(engine: Engine, algorithm: str, names: Iterable[str]) -> Iterator[Hashed]:
    """One result for each name, in order. The name "-" is standard input."""
    remaining = iter(names)
    while True:
        batch = _Batch(engine, algorithm)
        with batch.opened:
            for name in remaining:
                batch.add(name)
                if (
                    batch.must_finish
                    or batch.held >= BATCH_BYTES
                    or len(batch.results) == BATCH_FILES
                ):
                    break
            if not batch.results:
                return
            results = batch.finish()
        yield from results
