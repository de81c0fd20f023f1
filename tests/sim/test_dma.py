"""The MFC: moving data, ordering, lists, its faults, and its timing against a PS3."""

import random

import pytest

from cellhash.simulator import Reason
from sim.assembler import BARRIER, FENCE, GET, LIST, PUT, TRANSLATED, dma, run, wait, word

BUFFER, LIST_AT = 0x10000, 0x8000
MAIN = random.Random(1).randbytes(0x10000)
GETLLAR, PUTLLC, PUTLLUC, PUTQLLUC, QUEUE_BARRIER, SNDSIG = 0xD0, 0xB4, 0xB0, 0xB8, 0xC0, 0xA0


def go(source, elements=(), **options):
    """Elements are (size, main address), and the top bit of a size is the stall bit."""
    table = "".join(f"{size:08x}{address:08x}" for size, address in elements)
    source += f"; stop 1; .org {LIST_AT}; .hex {table or '00'}"
    return run(source, memory=bytearray(MAIN), **options)


def local(spu, size, at=BUFFER):
    return spu.local_store()[at : at + size]


@pytest.mark.parametrize("size", [0, 1, 2, 4, 8, 16, 48, 16384])
def test_get_and_put_move_exactly_their_bytes(size):
    low = size % 16
    spu, stop = go(
        dma(GET, BUFFER + low, 0x100 + low, size)
        + wait()
        + dma(PUT, BUFFER + low, 0x8000 + low, size)
        + wait()
    )
    moved = MAIN[0x100 + low :][:size]
    assert stop.reason == Reason.STOPPED
    assert local(spu, low + size + 16) == bytes(low) + moved + bytes(16)
    assert spu.memory == MAIN[: 0x8000 + low] + moved + MAIN[0x8000 + low + size :]
    assert (spu.stats["dma_commands"], spu.stats["dma_bytes"]) == (2, 2 * size)


def test_local_address_wraps():
    spu, _ = go(dma(PUT, 0x3FFF0, 0, 32) + wait())
    assert spu.memory[:32] == bytes(16) + local(spu, 16, 0)


def test_a_put_still_finishes_after_the_spu_stops():
    assert go(dma(PUT, BUFFER, 0, 16))[0].memory[:17] == bytes(16) + MAIN[16:17]


@pytest.mark.parametrize(
    ("local_address", "main", "size", "cause"),
    [
        (BUFFER, 0, 3, "size is not"),
        (BUFFER, 0, 24, "size is not"),
        (BUFFER, 0, 16400, "above 16384"),
        (BUFFER + 8, 8, 16, "not aligned"),
        (BUFFER + 2, 2, 4, "not aligned"),
        (BUFFER + 1, 2, 1, "low 4 bits"),
    ],
)
def test_bad_size_or_alignment(local_address, main, size, cause):
    _, stop = go(dma(GET, local_address, main, size))
    assert (stop.reason, stop.address) == (Reason.DMA_ALIGNMENT, 0x44)
    assert cause in stop.message
    assert f"get of {size} bytes" in stop.message


@pytest.mark.parametrize(
    ("command", "reason", "cause"),
    [
        (dma(0x43, BUFFER, 0, 16), Reason.DMA_INVALID, "unknown command 0x43"),
        (dma(0x28, BUFFER, 0, 16), Reason.DMA_INVALID, "unknown command 0x28"),
        (dma(GET, BUFFER, 0, 16, 32), Reason.DMA_INVALID, "tag 32"),
        (dma(SNDSIG, BUFFER, 0, 8), Reason.DMA_ALIGNMENT, "4 bytes"),
        (dma(GET | LIST, BUFFER, LIST_AT + 4, 8), Reason.DMA_ALIGNMENT, "list is not aligned"),
        (dma(GET | LIST, BUFFER, LIST_AT, 12), Reason.DMA_ALIGNMENT, "list's size"),
        (dma(GET, BUFFER, len(MAIN) - 16, 32), Reason.DMA_STORAGE, "no memory"),
        (dma(PUT, BUFFER, 2**64 - 16, 32), Reason.DMA_STORAGE, "no writable memory"),
        (dma(GETLLAR, BUFFER, 1 << 32, 128), Reason.DMA_STORAGE, "atomic"),
    ],
    ids=lambda value: value if " " in str(value)[:12] and "," not in str(value) else "",
)
def test_bad_command_or_address(command, reason, cause):
    spu, stop = go(command + wait())
    assert (stop.reason, stop.address) == (reason, 0x44)
    assert cause in stop.message
    assert spu.memory == MAIN


def test_a_host_address_is_not_reachable():
    _, stop = go(dma(GET, BUFFER, id(MAIN) & ~15, 16) + wait())
    assert stop.reason == Reason.DMA_STORAGE


@pytest.mark.parametrize(
    ("put", "between", "tag", "ordered"),
    [
        (PUT, "", 0, False),
        (PUT | FENCE, "", 0, True),
        (PUT | FENCE, "", 1, False),
        (PUT | BARRIER, "", 0, True),
        (PUT, dma(PUT | FENCE, 0, 0x8000, 16), 0, False),
        (PUT, dma(PUT | BARRIER, 0, 0x8000, 16), 0, True),
        (PUT, dma(QUEUE_BARRIER, 0, 0, 0, 2), 1, True),
        (PUTQLLUC, "", 0, True),
    ],
    ids=[
        "same-tag",
        "fence",
        "other-tag",
        "barrier",
        "after-fence",
        "after-barrier",
        "queue",
        "qlluc",
    ],
)
def test_a_put_overtakes_a_get_unless_ordered(put, between, tag, ordered):
    source = dma(GET, BUFFER, 0, 4096) + between + dma(put, BUFFER, 0x4000, 128, tag) + wait(7)
    spu, _ = go(source, allow_races=True)
    assert spu.memory[0x4000:0x4080] == (MAIN[:128] if ordered else bytes(128))
    assert go(source)[1].reason == (Reason.STOPPED if ordered else Reason.DMA_RACE)


SPIN = "il 20,5000; spin: ai 20,20,-1; brnz 20,spin;"


@pytest.mark.parametrize("portable", [False, True], ids=["fast", "portable"])
@pytest.mark.parametrize(
    ("command", "use", "race"),
    [
        (GET, f"lqa 3,{BUFFER + 112}", "load from 0x10070"),
        (GET, f"stqa 3,{BUFFER}", "store to 0x10000"),
        (PUT, f"stqa 3,{BUFFER}", "store to 0x10000"),
        (GET, f"{SPIN} lqa 3,{BUFFER}", "load from 0x10000"),
        (GET, f"{wait(1)} lqa 3,{BUFFER}", "load from 0x10000"),
        (GET, f"{wait(32, 0)} lqa 3,{BUFFER}", "load from 0x10000"),
        (PUT, f"lqa 3,{BUFFER}", None),
        (GET, f"lqa 3,{BUFFER + 128}; stqa 3,{BUFFER - 16}", None),
        (GET, f"{wait(32)} lqa 3,{BUFFER}; stqa 3,{BUFFER}", None),
        (GET, f"{SPIN} {wait(32, 0)} lqa 3,{BUFFER}", None),
        (GET, f"{dma(QUEUE_BARRIER, 0, 0, 0, 1)} {wait(2)} lqa 3,{BUFFER}", None),
    ],
    ids=lambda value: str(value)[-16:],
)
def test_buffer_is_off_limits_until_its_tag_is_seen_complete(command, use, race, portable):
    _, stop = go(dma(command, BUFFER, 0, 128, 5) + f"{use}; {TRANSLATED}", portable=portable)
    assert stop.reason == (Reason.DMA_RACE if race else Reason.STOPPED)
    if race:
        assert race in stop.message
        assert "0x10000..0x1007f (tag 5, queued at 0x00044)" in stop.message


def test_neighbours_of_a_small_put_may_be_written():
    put = dma(PUT, BUFFER, 0, 4)
    assert go(f"{put} fsmbi 3,0x0fff; stqa 3,{BUFFER}")[1].reason == Reason.STOPPED
    assert go(f"{put} fsmbi 3,0x1fff; stqa 3,{BUFFER}")[1].reason == Reason.DMA_RACE


def test_data_arrives_no_sooner_than_the_transfer_ends():
    spu, _ = go(
        f"{dma(GET, BUFFER, 0, 16)} lqa 3,{BUFFER}; {wait()} lqa 4,{BUFFER}", allow_races=True
    )
    assert (spu.register(3), spu.register(4)) == (bytes(16), MAIN[:16])


def test_tag_status_now_any_and_all():
    commands = dma(GET, BUFFER, 0, 16, 1) + dma(GET, BUFFER + 0x4000, 0, 16384, 2)
    assert [word(go(commands + wait(6, mode))[0], 108) for mode in range(3)] == [0, 2, 6]
    assert word(go(commands + wait(7, 1))[0], 108) == 1


def test_the_seventeenth_command_waits_for_a_place():
    def queue(count):
        spu, _ = go(
            dma(GET, BUFFER, 0, 4096) + "6 * nop; wrch 21,105;" * (count - 1) + "rchcnt 3,21"
        )
        return word(spu, 3), spu.stats["channel_stall_cycles"]

    assert queue(3)[0] == 13
    assert queue(16)[0] == 0
    assert queue(17)[1] - queue(16)[1] > 700


def test_list_gathers_and_scatters():
    elements = [(32, 0x100), (0, 0), (4, 0x208), (1, 0x303), (16, 0x400)]
    spu, stop = go(dma(GET | LIST, BUFFER, LIST_AT, 40) + wait(), elements)
    small = bytes(8) + MAIN[0x208:0x20C] + bytes(7) + MAIN[0x303:0x304] + bytes(12)
    assert stop.reason == Reason.STOPPED
    assert local(spu, 96) == MAIN[0x100:0x120] + small + MAIN[0x400:0x410] + bytes(16)

    expected = bytearray(MAIN)
    for size, address in elements:
        expected[address : address + size] = bytes(size)
    assert go(dma(PUT | LIST, BUFFER, LIST_AT, 40) + wait(), elements)[0].memory == expected


def test_elements_before_a_bad_one_land_and_later_ones_do_not():
    spu, stop = go(dma(GET | LIST, BUFFER, LIST_AT, 24) + wait(), [(16, 0), (24, 32), (16, 64)])
    assert stop.reason == Reason.DMA_ALIGNMENT
    assert "list element of 24 bytes" in stop.message
    assert local(spu, 64) == MAIN[:16] + bytes(48)


def test_a_list_in_flight_must_be_left_alone():
    _, stop = go(f"{dma(GET | LIST, BUFFER, LIST_AT, 16)} stqa 3,{LIST_AT}", [(16, 0), (16, 32)])
    assert stop.reason == Reason.DMA_RACE


def test_a_fenced_list_may_come_from_the_get_before_it():
    source = dma(GET, LIST_AT, 0, 8) + dma(GET | LIST | FENCE, BUFFER, LIST_AT, 8) + wait()
    spu, _ = run(f"{source} stop 1", memory=bytearray.fromhex("0000001000000020") + MAIN[8:64])
    assert local(spu, 16) == MAIN[32:48]


STALLING = [(16, 0), (1 << 31 | 16, 0x100), (16, 0x200), (1 << 31 | 16, 0x300)]


def test_a_stalled_list_can_be_edited_and_holds_back_a_fenced_command():
    spu, stop = go(
        f"""{dma(GET | LIST, BUFFER, LIST_AT, 32, 3)} {dma(PUT | FENCE, BUFFER, 0x4000, 64, 3)}
            rdch 3,25; lqa 4,{BUFFER + 16}; lqa 5,{LIST_AT}; stqa 5,{LIST_AT + 16}
            {wait(8, 0)} ori 6,108,0; il 7,3; wrch 26,7; {wait(8)}""",
        STALLING,
    )
    assert stop.reason == Reason.STOPPED
    assert (word(spu, 3), spu.register(4), word(spu, 6)) == (8, MAIN[0x100:0x110], 0)
    assert spu.memory[0x4000:0x4040] == 2 * (MAIN[:16] + MAIN[0x100:0x110])


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("rdch 3,24", "no tag status was requested"),
        (wait() + "rdch 3,24", "no tag status was requested"),
        ("rdch 3,25", "no list is going to stall"),
        ("rdch 3,27", "no atomic command"),
        ("rdch 3,0", "no enabled event"),
        (dma(GET | LIST, BUFFER, LIST_AT, 32) + wait(), "not been acknowledged"),
        (
            dma(GET | LIST | BARRIER, BUFFER, LIST_AT, 32) + "16 * wrch 21,105",
            "behind a stalled list",
        ),
    ],
    ids=lambda value: value[-20:],
)
def test_a_wait_that_can_never_end(source, cause):
    _, stop = go(source, STALLING)
    assert stop.reason == Reason.DEADLOCK
    assert f"at {stop.address:#07x}: the wait on channel" in stop.message
    assert cause in stop.message


def atomic(command, register):
    return dma(command, BUFFER, 0x80, 128) + f"rdch {register},27;"


def test_conditional_put_needs_an_unbroken_reservation():
    change = f"il 9,-1; stqa 9,{BUFFER};"
    spu, _ = go(
        atomic(GETLLAR, 3) + change + atomic(PUTLLC, 4) + atomic(PUTLLC, 5) + atomic(PUTLLUC, 6)
    )
    assert [word(spu, register) for register in (3, 4, 5, 6)] == [4, 0, 1, 2]
    assert spu.memory[0x80:0x100] == b"\xff" * 16 + MAIN[0x90:0x100]

    spu, _ = go(
        atomic(GETLLAR, 3) + change + dma(PUT, 0x9000, 0xF0, 16) + wait() + atomic(PUTLLC, 4)
    )
    assert word(spu, 4) == 1
    assert spu.memory[0x80:0x90] == MAIN[0x80:0x90]


# Cycles on a PS3 from a decrementer read before the command to one after the tag wait (CellGov).
SIZES = (16, 128, 256, 512, 1024, 2048, 4096, 8192, 16384)
MEASURED = {
    (GET, 0): (563, 545, 559, 615, 658, 783, 1296, 2230, 4080),
    (GET, 16): (551, 561, 586, 613, 696, 979, 1420, 2281, 4136),
    (PUT, 0): (353, 348, 388, 409, 478, 595, 880, 1450, 2594),
    (PUT, 16): (346, 381, 399, 428, 484, 614, 909, 1478, 2618),
}
TAG_WAIT = "wrch 22,106; wrch 23,107; rdch 108,24"


def mean_cycles(command=None, elements=(), waiting=TAG_WAIT):
    """Times 32 transfers with the decrementer, as the PS3's probe did."""
    loads, _, writes = (command or "").partition("wrch")
    spu, _ = go(
        f"""{loads} il 106,1; il 107,2; il 10,32; wrch 7,10
            top: rdch 11,8; {writes and "wrch" + writes} {waiting}; rdch 12,8
            sf 11,12,11; a 13,13,11; ai 10,10,-1; brnz 10,top""",
        elements,
    )
    return word(spu, 13) * 40 / 32


@pytest.mark.parametrize(("command", "offset"), MEASURED)
def test_transfer_times_are_within_a_tenth_of_the_ps3s(command, offset):
    times = [mean_cycles(dma(command, BUFFER + offset, offset, size)) for size in SIZES]
    assert times == pytest.approx(MEASURED[command, offset], rel=0.1)


def test_an_empty_tag_wait():
    assert mean_cycles() == pytest.approx(80, rel=0.1)


@pytest.mark.parametrize(
    ("command", "count", "measured"), [(GET, 16, 4229), (PUT, 16, 2745), (GET, 4, 4156)]
)
def test_times_of_16_kb_lists(command, count, measured):
    elements = [(16384 // count, 16384 // count * i) for i in range(count)]
    cycles = mean_cycles(dma(command | LIST, BUFFER, LIST_AT, 8 * count), elements)
    assert cycles == pytest.approx(measured, rel=0.1)


def test_each_small_list_element_adds_57_cycles():
    elements = [(128, 128 * i) for i in range(128)]
    long, short = (
        mean_cycles(dma(GET | LIST, BUFFER, LIST_AT, 8 * n), elements) for n in (128, 28)
    )
    assert (long - short) / 100 == pytest.approx(57, rel=0.1)


@pytest.mark.parametrize(("command", "measured"), [(GETLLAR, 215), (PUTLLUC, 191)])
def test_times_of_atomic_commands_on_one_line(command, measured):
    cycles = mean_cycles(dma(command, BUFFER, 0, 128), waiting="rdch 108,27")
    assert cycles == pytest.approx(measured, rel=0.1)


@pytest.mark.parametrize(("statement", "measured"), [("lqa 12,0x8000", 71), ("lnop", 67)])
def test_streaming_gets_slow_a_loop_of_loads(statement, measured):
    def cycles(iterations):
        spu, _ = run(
            f"""{dma(GET, BUFFER, 0, 16384)} 15 * wrch 21,105; il 10,{iterations}; br enter
                .org 0x3f8; enter: hbrr last,top; lnop
                top: 64 * {statement}; ai 10,10,-1; last: brnz 10,top; stop 1""",
            memory=bytearray(MAIN),
        )
        return spu.cycles

    assert round((cycles(600) - cycles(100)) / 500) == measured
