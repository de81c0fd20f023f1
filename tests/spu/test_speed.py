"""Simulated cycles are exact, so the record in results/ is pinned and the targets are tests."""

import random

import pytest

import cellhash
import results
from cellhash import _native
from cellhash.commands.bench import PAPER_ALGORITHMS
from results import PS3_SPES, RAGGED_COUNT, RAGGED_MEANS, recorded, simulate, usual
from vectors import one_name_per_core

TARGETS = {
    "blake-256-r2": 4.1,
    "bmw-256": 3.5,
    "cubehash-16-1-256": 305,
    "cubehash-256": 9.7,
    "hamsi-256": 25,
    "jh-256-r2": 25,
    "keccak-256-r2": 9.8,
    "luffa-256": 9.6,
    "shabal-256": 2.8,
    "simd-256": 15,
    "skein-512-512-r2": 11.5,
    "sha-256": 6.9,
    "echo-256": 23,
    "fugue-256": 10.5,
    "groestl-256-r2": 23,
    "shavite3-256": 12.5,
    "echo-512": 1.15 * 38.5,
    "fugue-512": 1.15 * 17.5,
    "groestl-512": 1.15 * 28.6,
    "shavite3-512": 1.15 * 17.9,
}


def assert_current(file, batches):
    record = recorded(file)
    for batch in batches:
        assert simulate(batch) == record[batch], "run `make results`"


@pytest.mark.parametrize("name", sorted({*TARGETS, *one_name_per_core()}))
def test_the_record_is_what_the_images_do(name):
    assert_current("spe", [usual(name), usual(name, 64)])


def test_the_record_of_other_batches_is_current():
    ragged = ("shabal-256", RAGGED_MEANS[0], RAGGED_COUNT, True, 1)
    assert_current("spe-batches", [usual("shabal-256", workers=PS3_SPES), ragged])


@pytest.mark.slow
@pytest.mark.parametrize("file", ["spe", "spe-batches"])
def test_the_whole_record_is_current(file):
    assert_current(file, results.batches(file))


def test_the_docs_tables_are_the_record():
    results.write_tables(check=True)


@pytest.mark.parametrize("name", TARGETS)
def test_cycles_per_byte(name):
    assert recorded("spe")[usual(name)].cycles_per_byte <= TARGETS[name]


@pytest.mark.parametrize("name", one_name_per_core())
def test_the_busier_pipe_is_busy(name):
    result = recorded("spe")[usual(name)]
    assert max(result.even_pipe_use, result.odd_pipe_use) >= 0.92


@pytest.mark.parametrize("name", PAPER_ALGORITHMS)
def test_six_spes_scale(name):
    one, six = recorded("spe")[usual(name)], recorded("spe-batches")[usual(name, workers=PS3_SPES)]
    assert one.cycles_per_byte / six.cycles_per_byte >= 5.7


def test_ragged_batches_keep_up():
    record = recorded("spe-batches")
    shares = {
        batch[:2]: record[*batch[:3], False, 1].cycles_per_byte / result.cycles_per_byte
        for batch, result in record.items()
        if result.ragged
    }
    assert shares
    assert {batch: share for batch, share in shares.items() if share < 0.9} == {}


@pytest.mark.parametrize("name", one_name_per_core())
def test_no_branch_depends_on_the_contents(name):
    sizes, memory = [0, 1, 63, 64, 200, 9000], bytearray(9000)
    counters = []
    for contents in (bytes(9000), b"\xff" * 9000, random.Random(0).randbytes(9000)):
        memory[:] = contents
        _native.sim_take_stats()
        cellhash.Engine("spe", 1).hash_many(name, [memoryview(memory)[:size] for size in sizes])
        counters.append(_native.sim_take_stats())
    assert counters[0]["cycles"] > 0
    assert counters[0] == counters[1] == counters[2]
