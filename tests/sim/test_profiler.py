"""The counters and the timeline, and that no shortcut of the fast path changes a cycle."""

import random

import pytest

from cellhash.simulator import Reason, Spu
from sim.assembler import GET, OPCODES, dma, elf, run, wait


def shares(stats):
    return {key: n for key, n in stats.items() if key.endswith("_cycles")}


@pytest.mark.parametrize(
    ("source", "counter", "count"),
    [
        ("a 3,4,4; shufb 5,6,6,6", "dual_issue_cycles", 1),
        ("a 3,4,4; lnop", "dual_issue_cycles", 1),
        ("shufb 5,6,6,6; a 3,4,4", "dual_issue_cycles", 0),
        ("nop; lnop; nop; nop", "nop_cycles", 3),
        ("br next; next: nop", "branch_stall_cycles", 17),
        ("rot 3,4,4; a 5,3,3", "dependency_stall_cycles", 3),
        ("lqa 3,0; addx 3,4,4", "dependency_stall_cycles", 5),
        ("cntb 3,4; stqa 3,0x100", "dependency_stall_cycles", 3),
        ("dfm 3,4,4; a 5,3,3", "dependency_stall_cycles", 6),
        ("dfm 3,4,4; lnop", "double_precision_stall_cycles", 6),
        ("mpy 3,4,4; fa 5,4,4", "fp_conflict_stall_cycles", 1),
        ("hbrr jump,next; 8 * lnop; jump: br next; next: nop", "hint_stall_cycles", 9),
        ("hbrr jump,next; 6 * lnop; jump: br next; next: nop", "branch_stall_cycles", 17),
        ("ila 3,next; hbr jump,3; 20 * lnop; jump: bi 3; next: nop", "branch_stall_cycles", 0),
        ("hbra jump,0; 20 * lnop; jump: br next; next: nop", "branch_stall_cycles", 18),
        ("100 * lqa 3,0", "fetch_stall_cycles", 14),
        ("36 * lqa 3,0; hbrp; 63 * lqa 3,0", "fetch_stall_cycles", 0),
        ("rchcnt 3,29; rchcnt 4,29", "channel_stall_cycles", 18),
        ("nop; hbrp; a 3,4,4; lnop; hbrr 0,0; a 3,4,4", "even_instructions", 2),
        ("nop; hbrp; a 3,4,4; lnop; hbrr 0,0; a 3,4,4", "odd_instructions", 1),
    ],
)
def test_each_cycle_is_counted_under_its_cause(source, counter, count):
    stats = run(f"{source}; stop 1")[0].stats
    assert stats[counter] == count
    assert sum(shares(stats).values()) == stats["cycles"]


def random_program(seed):
    """A loop of random instructions and forward branches, with DMA streaming beside it."""
    rng = random.Random(seed)
    names = list(OPCODES)
    names = names[names.index("cbd") : names.index("br")] + ["lqa", "stqa"] * rng.choice([4, 400])
    body = []
    for i in range(rng.choice([20, 120, 700])):
        name = rng.choice(names)
        code, form, _ = OPCODES[name]
        t, a, b, c = (rng.randrange(20, 28) for _ in range(4))
        if rng.random() < 0.02:
            body.append(f"brhz {a},skip{i}; ai {b},{b},77; skip{i}: hbrr last,top")
        elif form == "ABS":
            body.append(f"{name} {t},{0x8000 + 16 * rng.randrange(8)}")
        elif form == "RRR":
            body.append(f"{name} {t},{a},{b},{c}")
        else:
            body.append(f".long {code << 21 | b << 14 | a << 7 | t}")
    return f"""il 10,40; {"".join(f"lqa {20 + i},{0x8000 + 16 * i};" for i in range(8))}
               top: {";".join(body)}; andi 11,10,7; brnz 11,count; {dma(GET, 0x10000, 0, 8192)}
               count: ai 10,10,-1; last: brnz 10,top; {wait()} stop 1
               .org 0x8000; .hex {rng.randbytes(128).hex()}"""


def state(spu):
    return spu.stats, [spu.register(number) for number in range(128)], spu.local_store()


@pytest.mark.parametrize("seed", range(30))
def test_fast_portable_and_sliced_runs_agree_exactly(seed):
    image = elf(random_program(seed))
    fast, portable, sliced = (Spu(image, memory=bytearray(8192), portable=p) for p in (0, 1, 0))
    assert fast.run().code == portable.run().code == 1
    while sliced.run(97).reason == Reason.RUNNING:
        pass
    assert state(fast) == state(portable) == state(sliced)
    assert sum(shares(fast.stats).values()) == fast.cycles


def test_functions_share_the_total():
    source = "main: brsl 0,leaf; brsl 0,leaf; stop 1; leaf: a 3,3,3; tail: a 3,3,3; bi 0"
    spu = Spu(elf(source, ["tail", "main", "leaf"]))
    spu.run()
    rows = [(f.name, f.address, f.stats["instructions"]) for f in spu.functions]
    assert rows == [("main", 0, 3), ("leaf", 12, 2), ("tail", 16, 4), ("(other)", 0, 0)]
    assert sum(f.stats["cycles"] for f in spu.functions) == spu.cycles


def test_timeline_shows_one_turn_of_a_loop_and_changes_no_timing():
    source = "il 10,9; lnop; top: ai 10,10,-1; lqa 3,0x100; a 4,3,3; brnz 10,top; stop 1"
    spu = Spu(elf(source))
    spu.watch(8, skip=2)
    spu.run()
    first = spu.timeline[0].cycle
    assert [(i.cycle - first, i.pipe, i.text, i.stalls) for i in spu.timeline[1:]] == [
        (0, "odd", "lqa $3,0x100", {}),
        (6, "even", "a $4,$3,$3", {"dependency_stall_cycles": 5}),
        (6, "odd", "brnz $10,0x8", {}),
        (24, "even", "ai $10,$10,-1", {"branch_stall_cycles": 17}),
    ]
    assert first == 2 + 2 * 24 + 1
    assert spu.stats == run(source)[0].stats
