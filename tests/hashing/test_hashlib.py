"""The package stands in for hashlib, and its functions travel between processes."""

import hashlib
import hmac
import io
import pickle

import pytest

import cellhash
from vectors import NAMES, ROLLUP, pattern


@pytest.mark.parametrize("name", NAMES)
def test_every_algorithm_is_a_function(name):
    assert getattr(cellhash, name.replace("-", "_"))(b"abc").hexdigest() == ROLLUP[name]["abc"]


@pytest.mark.parametrize("name", ["sha224", "sha512", "sha3_256"])
def test_hashlibs_own_names_and_sizes(name):
    ours, theirs = getattr(cellhash, name)(usedforsecurity=False), getattr(hashlib, name)()
    assert (ours.digest(), ours.block_size) == (theirs.digest(), theirs.block_size)


@pytest.mark.parametrize("name", ["md5", "skein_256", "__wrapped__"])
def test_other_attributes_are_missing(name):
    assert not hasattr(cellhash, name)


def test_the_standard_hmac_module():
    key, message = pattern(200), pattern(300)
    assert hmac.digest(key, message, cellhash.sha256) == hmac.digest(key, message, "sha256")
    mac = hmac.new(key, message[:7], cellhash.blake_512).copy()
    mac.update(message[7:])
    assert [mac.digest()] == cellhash.hmac_many("blake-512", key, [message])


def test_file_digest(tmp_path):
    data = pattern(600_000)
    (tmp_path / "file").write_bytes(data)
    with (tmp_path / "file").open("rb") as file:
        for source in (file, io.BytesIO(data)):
            found = hashlib.file_digest(source, cellhash.sha3_256)
            assert found.digest() == hashlib.sha3_256(data).digest()


def test_functions_and_engines_pickle():
    things = (cellhash.hash_many, cellhash.constructor("JH-256"), cellhash.Engine("spe", 2))
    hash_many, jh, engine = pickle.loads(pickle.dumps(things))
    assert hash_many("jh-256", [b"abc"], engine)[0].hex() == ROLLUP["jh-256"]["abc"]
    assert jh(b"abc").hexdigest() == ROLLUP["jh-256"]["abc"]
    assert engine.usage()[:2] == ("spe", 2)


@pytest.mark.parametrize("name", ["shake_128", "shake_256"])
def test_shake_read_in_pieces(engine, name):
    messages = [pattern(size) for size in (0, 135, 136, 168, 500)]
    streams = cellhash.new_many(name, len(messages), backend=engine)
    streams.update(messages)
    pieces = [streams.read(size) for size in (0, 1, 135, 32, 0, 168, 700)]
    twin = streams.copy()
    pieces.append(streams.read(9))
    expected = [hashlib.new(name, message).digest(1045) for message in messages]
    assert [b"".join(parts) for parts in zip(*pieces, strict=True)] == expected
    assert twin.read(9) == pieces[-1]


def test_reading_ends_the_message():
    shake = cellhash.shake_128(b"abc")
    assert shake.read(5) == hashlib.shake_128(b"abc").digest(5)
    for call in (shake.digest, lambda: shake.update(b"d")):
        with pytest.raises(cellhash.UsageError, match="has ended"):
            call()
    with pytest.raises(cellhash.UsageError, match="only SHAKE"):
        cellhash.sha256().read(32)


def test_long_output_for_more_messages_than_are_held_at_once():
    messages = [i.to_bytes(2, "big") for i in range(4100)]
    expected = [hashlib.shake_256(message).digest(140) for message in messages]
    assert cellhash.hash_many("shake256", messages, digest_size=140, workers=2) == expected
