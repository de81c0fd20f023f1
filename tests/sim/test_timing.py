"""Issue timing against loops measured on a PS3 by the CellGov project."""

import pytest

from sim.assembler import run

END = "ai 10,10,-1; last: brnz 10,top"
SKIP = "brnz 11,away"
LOAD = "lqa 12,0x8000"


def loads(count):
    return f"{count} * {LOAD}"


# The loop, where it starts in its line, whether it is hinted beforehand, and the PS3's cycles.
CALIBRATION = [
    (f"nop; {END}", 0x3C, True, 4),
    *[(f"nop; {END}", start, False, 21) for start in (0, 4, 8, 0xC, 0x10, 0x20, 0x30, 0x3C)],
    *[(f"nop; {END}", start, False, 22) for start in (0x40, 0x48, 0x60, 0x68, 0x70, 0x7C)],
    ("ai 10,10,-1; lnop; nop; lnop; nop; lnop; nop; last: brnz 10,top", 0, True, 4),
    ("ai 10,10,-1; lnop; nop; lnop; nop; lnop; nop; last: brnz 10,top", 4, True, 8),
    (f"{SKIP}; {END}", 0, True, 4),
    (f"ceq 12,11,13; brnz 12,away; {END}", 4, True, 6),
    (f"rotqbyi 10,10,0; {END}", 0, True, 7),
    (f"mpy 12,12,13; {END}", 0, True, 7),
    (f"{LOAD}; a 10,10,12; {END}", 0, True, 11),
    (f"rchcnt 12,29; a 10,10,12; {END}", 0, True, 11),
    (f"dfa 12,11,11; {END}", 0, True, 10),
    (f"fa 12,11,11; 3 * nop; {END}", 0, True, 7),
    (f"fa 12,11,11; 4 * nop; {END}", 0, True, 8),
    (f"sync; {END}", 0, True, 38),
    (f"syncc; {END}", 0, True, 38),
    (f"dsync; {END}", 0, True, 4),
    (f"rchcnt 12,0; rchcnt 14,0; {END}", 0, True, 41),
    (f"rchcnt 12,0; 6 * nop; rchcnt 14,0; 6 * nop; {END}", 0, True, 16),
    (f"hbrr last,top; nop; {END}", 0, False, 5),
    (f"hbrr last,top; 10 * nop; {END}", 0, False, 19),
    (f"lnop; 8 * nop; {SKIP}; {END}", 0, False, 29),
    (f"hbrr skip,away; 8 * nop; skip: {SKIP}; {END}", 0, False, 54),
    *[
        ("ceq 12,15,10; brnz 12,away; ai 15,15,1; rchcnt 14,29; nop; brz 14,top", start, False, n)
        for start, n in ((0x28, 27), (0x68, 28))
    ],
    (f"nop; {LOAD};" * 32 + END, 0, True, 35),
    ("nop; lnop;" * 32 + END, 0, True, 35),
    *[(f"{loads(n)}; {END}", 0, True, n + 3) for n in (64, 72, 80, 88)],
    *[(f"{loads(n)}; {END}", 0, True, n + 17) for n in (96, 104, 112, 120, 128)],
    (f"128 * stqa 12,0x8000; {END}", 0, True, 145),
    *[(f"{loads(n)}; {END}", 0, True, t) for n, t in ((160, 191), (192, 223), (224, 269))],
    (f"{loads(64)}; lnop; {loads(64)}; {END}", 0, True, 146),
    (f"{loads(32)}; lnop;" * 4 + END, 0, True, 135),
]


def cycles_per_iteration(loop, start=0, hinted=True, **options):
    def cycles(iterations):
        spu, stop = run(
            f"""il 10,{iterations}; il 13,1; br enter; away: stop 1
                .org {0x400 + start - 8}; enter: {"hbrr last,top" if hinted else "lnop"}; lnop
                top: {loop}; stop 1""",
            **options,
        )
        assert stop.code == 1
        return spu.stats["cycles"]

    return (cycles(110) - cycles(10)) / 100


@pytest.mark.parametrize("portable", [False, True], ids=["fast", "portable"])
@pytest.mark.parametrize(
    ("loop", "start", "hinted", "measured"), CALIBRATION, ids=lambda value: str(value)[:40]
)
def test_loop_takes_the_cycles_measured_on_a_ps3(loop, start, hinted, measured, portable):
    assert cycles_per_iteration(loop, start, hinted, portable=portable) == measured


def test_the_one_loop_that_the_rules_miss_is_within_a_cycle():
    assert abs(cycles_per_iteration(f"{loads(128)}; {END}", 0x40) - 146) <= 1
