"""Merkle trees. A parent is the digest of its left child followed by its right one."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, get_args

from cellhash import _native
from cellhash.engine import Backend, Bytes, Messages, engine_for
from cellhash.errors import UsageError
from cellhash.names import resolve_chain

Odd = Literal["promote", "duplicate"]
"""A level's last node, if it has no partner, moves up unchanged or is paired with itself."""


def _joined(nodes: Iterable[Bytes], size: int) -> bytes:
    nodes = list(nodes)
    for i, node in enumerate(nodes):
        if (found := len(node) if type(node) is bytes else memoryview(node).nbytes) != size:
            raise ValueError(f"node {i} has {found} bytes, not {size}; hash the leaves first")
    return b"".join(nodes)


def _end_to_end(nodes: Messages, size: int) -> Bytes:
    try:
        view = memoryview(nodes)  # type: ignore[arg-type]
    except TypeError:
        return _joined(nodes, size)  # type: ignore[arg-type]
    if view.format == "O":
        return _joined(nodes, size)  # type: ignore[arg-type]
    kinds = re.sub(":.*?:", "", view.format)  # without the names of a record's fields
    rows = view.ndim > 1 or len(kinds.lstrip("@=<>!")) > 1  # and not just a run of numbers
    row = view.nbytes // len(view) if rows and view.ndim and len(view) else size
    if view.nbytes % size or row != size or {"O", "w", "u"} & set(kinds):
        raise ValueError(f"the buffer does not consist of nodes of {size} bytes")
    return view if view.c_contiguous else view.tobytes()


def _climb(
    chain: str | Sequence[str],
    nodes: Messages,
    odd: Odd,
    backend: Backend,
    workers: int | None,
    to_root: bool,
) -> tuple[bytes, int]:
    if odd not in get_args(Odd):
        raise UsageError(f"odd must be 'promote' or 'duplicate', not {odd!r}")
    stages, size = resolve_chain(chain)
    handle, rule = engine_for(backend, workers)._handle, get_args(Odd).index(odd)
    data = _end_to_end(nodes, size)
    return _native.merkle(handle, "+".join(stages), size, data, rule, to_root), size


def merkle_level(
    chain: str | Sequence[str],
    nodes: Messages,
    *,
    odd: Odd = "promote",
    backend: Backend = "auto",
    workers: int | None = None,
) -> list[bytes]:
    """The parents of a level's nodes, which are digests: in a list, or end to end in one buffer.

    `chain` is an algorithm, or anything else that `chain_many` takes.
    """
    parents, size = _climb(chain, nodes, odd, backend, workers, to_root=False)
    return [parents[at : at + size] for at in range(0, len(parents), size)]


def merkle_root(
    chain: str | Sequence[str],
    leaves: Messages,
    *,
    odd: Odd = "promote",
    backend: Backend = "auto",
    workers: int | None = None,
) -> bytes:
    """The root over leaves that are digests already. Bitcoin's is "sha256d" with "duplicate"."""
    return _climb(chain, leaves, odd, backend, workers, to_root=True)[0]
