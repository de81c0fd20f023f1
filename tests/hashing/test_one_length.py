"""Batches of one length take a path of their own on the CPU's vectors. Counts choose kernels."""

import hashlib

import pytest

from cellhash.names import ALGORITHMS
from vectors import NAMES, distinct, one_name_per_core


@pytest.fixture
def vectors(engine):
    if engine.usage().target in ("spu", "portable"):
        pytest.skip("only the CPU's vectors have this path")
    return engine


@pytest.mark.parametrize("name", NAMES)
def test_every_padding_gives_what_plain_c_does(vectors, portable, name):
    block = ALGORITHMS[name].block_size
    for size in {*range(15, 2 * block + 18), 4096, 4097}:
        messages = distinct(35, size)
        assert vectors.hash_many(name, messages) == portable.hash_many(name, messages), size


@pytest.mark.parametrize("name", one_name_per_core())
def test_every_count_gives_what_plain_c_does(vectors, portable, name):
    messages = distinct(50, 150)
    expected = portable.hash_many(name, messages)
    for count in range(len(messages)):
        assert vectors.hash_many(name, messages[:count]) == expected[:count], count


@pytest.mark.parametrize("size", [1, 16, 33, 136, 168, 400])
def test_shake_of_any_length(vectors, size):
    messages = distinct(40, 34)
    expected = [hashlib.shake_128(message).digest(size) for message in messages]
    assert vectors.hash_many("shake128", messages, digest_size=size) == expected
