"""Loads, stores, branches, halts, code that changes itself, and the faults of the SPU itself."""

import pytest

from cellhash.simulator import Reason, Spu
from sim.assembler import GET, TRANSLATED, assemble, dma, elf, encode, run, wait, word

PATTERN = bytes(range(0xA0, 0xB0))
both_paths = pytest.mark.parametrize("portable", [False, True], ids=["fast", "portable"])


@both_paths
@pytest.mark.parametrize(
    "place",
    ["a 3,0x2000", "a 3,0x200c", "r 3,0x2000", "d 3,-32(4)", "x 3,4,5", "d 3,16(6)"],
    ids=["absolute", "low-bits", "relative", "displaced", "indexed", "wrapped"],
)
def test_every_address_form_ignores_low_bits_and_wraps(place, portable):
    setup = f"{TRANSLATED}; il 4,0x2027; il 5,-30; li 6,0xfffc1ff0"
    data = f".org 0x1000; .hex {PATTERN.hex()}"
    spu, _ = run(
        f"{setup}; lq{place}; stop 1; .org 0x2000; .hex {PATTERN.hex()}", portable=portable
    )
    assert spu.register(3) == PATTERN
    spu, _ = run(f"{setup}; lqa 3,0x1000; stq{place}; stop 1; {data}", portable=portable)
    assert spu.local_store()[0x1FF0:0x2020] == bytes(16) + PATTERN + bytes(16)


@pytest.mark.parametrize("tested", [0, 1, 0x10000])
@pytest.mark.parametrize(
    ("branch", "taken_for"),
    [
        *[(b, {0, 1, 0x10000}) for b in ("br there", "bra there", "bi 4")],
        *[(b, {0}) for b in ("brz 3,there", "biz 3,4")],
        *[(b, {1, 0x10000}) for b in ("brnz 3,there", "binz 3,4")],
        *[(b, {0, 0x10000}) for b in ("brhz 3,there", "bihz 3,4")],
        *[(b, {1}) for b in ("brhnz 3,there", "bihnz 3,4")],
        ("bisled 5,4", set()),
    ],
)
def test_branch_conditions(branch, taken_for, tested):
    _, stop = run(f"li 3,{tested}; ila 4,there+3; {branch}; stop 1; there: stop 2")
    assert stop.code == (2 if tested in taken_for else 1)


@pytest.mark.parametrize("call", ["brsl 4,there", "brasl 4,there", "bisl 4,4"])
def test_calls_leave_only_the_return_address(call):
    spu, stop = run(f"ila 4,there; {call}; stop 1; there: stop 2")
    assert stop.code == 2
    assert spu.register(4) == (8).to_bytes(4) + bytes(12)


@pytest.mark.parametrize(
    ("halt", "halts"),
    [
        *[
            (h, True)
            for h in ("heq 3,3", "heqi 3,-1", "hgt 4,3", "hgti 3,-2", "hlgt 3,4", "hlgti 3,1")
        ],
        *[
            (h, False)
            for h in ("heq 3,4", "heqi 3,1", "hgt 3,4", "hgti 3,-1", "hlgt 4,3", "hlgti 4,-1")
        ],
    ],
)
def test_halts(halt, halts):
    _, stop = run(f"il 3,-1; il 4,1; {halt}; stop 1")
    assert (stop.reason, stop.address) == ((Reason.HALTED, 8) if halts else (Reason.STOPPED, 12))


def test_stop_codes_and_resuming():
    spu = Spu(elf("stop 0x1234; stopd 0,0,0; il 3,5; mtspr 9,3; mfspr 3,9; stop 0x20fe"))
    stops = [spu.run() for _ in range(3)]
    assert [(stop.reason, stop.code) for stop in stops] == [
        (Reason.STOPPED, 0x1234),
        (Reason.STOPPED, 0x3FFF),
        (Reason.EXITED, 0xFE),
    ]
    assert word(spu, 3) == 0


def test_arguments_arrive_as_libspe2_passes_them():
    spu, _ = run("stop 1", argp=0x1122334455667788, envp=9)
    assert spu.register(4) == bytes.fromhex("1122334455667788") + bytes(8)
    assert spu.register(5) == (9).to_bytes(8) + bytes(8)
    assert word(spu, 1) == 0x3FFF0


def test_execution_wraps_at_the_end_of_local_store():
    _, stop = run("stop 7; start: bra 0x3fff8; .org 0x3fff8; nop; lnop")
    assert (stop.code, stop.address) == (7, 0)


@both_paths
def test_a_store_changes_code_that_has_already_run(portable):
    patch = encode("ai", [3, 3, 100])
    spu, _ = run(
        f"""il 10,2; li 4,{patch}; lnop
            top: 4 * ai 3,3,1; {TRANSLATED}; stqa 4,top; sync; ai 10,10,-1; brnz 10,top; stop 1""",
        portable=portable,
    )
    assert word(spu, 3) == 404


@both_paths
def test_a_store_changes_code_just_ahead_of_it(portable):
    source = f"{TRANSLATED}; li 4,{encode('stop', [2])}; stqa 4,ahead; nop; ahead: 3 * nop; stop 1"
    assert run(source, portable=portable)[1].code == 2


def test_dma_brings_in_an_overlay():
    overlay, _ = assemble("ai 3,3,100; bi 0; nop; nop")
    spu, _ = run(
        f"""brsl 0,0x1000; {dma(GET, 0x1000, 0, 16)} {wait()} sync; brsl 0,0x1000; stop 1
            .org 0x1000; ai 3,3,1; bi 0""",
        memory=bytearray(overlay),
    )
    assert word(spu, 3) == 101


@pytest.mark.parametrize(
    "instruction", [0x00800000, 0xA0000000, 0x3C3 << 21], ids=["", "", "dfceq"]
)
def test_unknown_opcode_stops_with_its_address(instruction):
    spu, stop = run(f"nop; nop; .long {instruction}")
    assert stop.reason == Reason.BAD_INSTRUCTION
    assert stop.message == f"at 0x00008: unknown opcode {instruction:#010x}"
    assert spu.run() == stop


def test_recursion_stops_where_the_stack_meets_the_data():
    source = "deep: stqd 1,-4096(1); il 2,-4096; a 1,1,2; brsl 0,deep; .org 0x8000; .long 1"
    stop = Spu(elf(source, ["deep"])).run()
    assert stop.reason == Reason.STACK_OVERFLOW
    assert stop.message.startswith("at 0x00008 (deep+0x8): stack overflow")
    assert "ends at 0x08004" in stop.message


def test_stack_may_use_all_that_the_heap_leaves_and_no_more():
    leave_64_bytes = "il 2,64; fsmbi 3,0x0f00; selb 1,1,2,3"
    assert run(f"{leave_64_bytes}; ai 1,1,-64; stop 1")[1].reason == Reason.STOPPED
    assert "16 bytes into the heap" in run(f"{leave_64_bytes}; ai 1,1,-80; stop 1")[1].message


def test_a_stack_placed_in_the_data_is_allowed():
    assert run("ila 1,0x800; ai 1,1,-32; stop 1; .org 0x1000; .long 0")[1].reason == Reason.STOPPED


def test_branch_to_itself_is_reported():
    _, stop = run("nop; here: br here")
    assert (stop.reason, stop.address) == (Reason.DEADLOCK, 4)
