"""Mailboxes, signals, the decrementer, events and interrupts."""

import pytest

from cellhash.simulator import Reason, Spu
from sim.assembler import GET, dma, elf, run, word


def test_inbound_mailbox_holds_four_words_in_order():
    spu = Spu(elf("rchcnt 3,29; rdch 4,29; rdch 5,29; rdch 6,29; rdch 7,29; rdch 8,29; stop 1"))
    assert [spu.mailbox_write(n) for n in range(10, 15)] == [True] * 4 + [False]
    stop = spu.run()
    assert (stop.reason, stop.code, stop.address) == (Reason.WAITING, 29, 20)
    spu.mailbox_write(99)
    assert spu.run().reason == Reason.STOPPED
    assert [word(spu, register) for register in range(3, 9)] == [4, 10, 11, 12, 13, 99]


@pytest.mark.parametrize("channel", [28, 30])
def test_outbound_mailboxes_hold_one_word(channel):
    spu, stop = run(
        f"il 3,5; il 4,6; wrch {channel},3; rchcnt 5,{channel}; wrch {channel},4; stop 1"
    )
    assert (stop.reason, word(spu, 5)) == (Reason.WAITING, 0)
    assert spu.mailbox_read(interrupting=channel != 30) is None
    assert spu.mailbox_read(interrupting=channel == 30) == 5
    assert spu.run().reason == Reason.STOPPED
    assert spu.mailbox_read(interrupting=channel == 30) == 6


def test_a_signal_overwrites_and_reading_clears_it():
    spu = Spu(elf("rdch 3,3; rdch 4,4; rchcnt 5,3; rdch 6,3"))
    spu.signal(1)
    spu.signal(2)
    spu.signal(4, second=True)
    assert spu.run().reason == Reason.WAITING
    assert [word(spu, register) for register in (3, 4, 5)] == [2, 4, 0]


@pytest.mark.parametrize(
    "statement", ["rdch 3,5", "rdch 3,21", "wrch 24,3", "wrch 127,3", "wrch 23,1"]
)
def test_misused_channel(statement):
    _, stop = run(f"nop; {statement}; stop 1")
    assert (stop.reason, stop.address) == (Reason.BAD_CHANNEL, 4)


def spin(iterations):
    """21 cycles each."""
    return f"il 10,{iterations}; spin: nop; ai 10,10,-1; brnz 10,spin;"


def test_decrementer_ticks_every_40_cycles_and_wraps():
    spu, _ = run(f"il 3,100; wrch 7,3; {spin(4000)} rdch 4,8; stop 1")
    assert (100 - word(spu, 4)) % 2**32 == pytest.approx(4000 * 21 / 40, abs=1)


def test_decrementer_runs_only_between_a_write_and_an_acknowledgement():
    assert word(run(f"{spin(100)} rdch 4,8; stop 1")[0], 4) == 0
    spu, _ = run(f"il 3,100; il 5,0x20; wrch 7,3; wrch 2,5; {spin(100)} rdch 4,8; stop 1")
    assert word(spu, 4) == 100


def test_waiting_for_the_decrementer_event_takes_its_time():
    spu, _ = run("il 3,0x20; wrch 1,3; il 4,999; wrch 7,4; rchcnt 5,0; rdch 6,0; rdch 7,11; stop 1")
    assert [word(spu, register) for register in (5, 6, 7)] == [0, 0x20, 0x20]
    assert spu.cycles == pytest.approx(40_000, abs=10)


def test_tag_event_comes_when_the_transfer_ends():
    spu, stop = run(
        f"""il 3,1; wrch 1,3; wrch 22,3; {dma(GET, 0x8000, 0, 16)} il 4,2; wrch 23,4
            rchcnt 5,24; rdch 6,0; wrch 2,6; rchcnt 7,24; rdch 8,24; rdch 9,12; stop 1""",
        memory=bytearray(16),
    )
    assert stop.reason == Reason.STOPPED
    assert [word(spu, register) for register in range(5, 10)] == [0, 1, 1, 1, 1]


def test_mailbox_event_wakes_the_spu_and_bisled_sees_it():
    spu, stop = run(
        "il 3,0x10; wrch 1,3; rdch 4,0; wrch 1,3; ila 5,seen; bisled 6,5; stop 1; seen: stop 2"
    )
    assert stop.reason == Reason.WAITING
    spu.mailbox_write(1)
    assert spu.run().code == 2
    assert word(spu, 4) == 0x10


def test_interrupt_runs_the_handler_at_zero_and_returns():
    spu, stop = run(
        """rdch 20,13; rdch 21,0; wrch 2,21; rdch 22,15; il 23,1; irete 0
           start: il 3,0x20; wrch 1,3; il 4,50; wrch 7,4; ila 5,idle; bie 5
           .org 0x40; idle: brz 23,idle; rdch 24,13; ila 5,off; bid 5; off: rdch 25,13; stop 1"""
    )
    assert stop.reason == Reason.STOPPED
    assert [word(spu, register) for register in range(20, 26)] == [0, 0x20, 0x40, 1, 1, 0]


def test_iret_goes_where_srr0_says():
    assert run("ila 3,there; wrch 14,3; iret 0; stop 1; there: stop 2")[1].code == 2
