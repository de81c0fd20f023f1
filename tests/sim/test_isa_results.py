"""Single instructions against results that passed on a PS3 (Andrew Church's test routine)."""

import json

import pytest

from sim.assembler import OPCODES, TRANSLATED, run

SOURCES = {"rt": 3, "ra": 4, "rb": 5, "rc": 6}


@pytest.fixture(scope="module")
def rows(shared):
    lines = (shared / "cell/isa-results.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def execute(row, target, portable):
    """Run the row with RT moved to register `target`. Returns the result and the status."""
    shift = 21 if OPCODES[row["op"]][1] == "RRR" else 0
    instruction = int(row["word"], 16) & ~(127 << shift) | target << shift
    values = {number: row[key] for key, number in SOURCES.items() if key in row}
    values[7] = row.get("fpscr_in", "00" * 16)
    source = "".join(f"lqa {number},{0x100 + 16 * number};" for number in values)
    source += f"{TRANSLATED}; fscrwr 7; .long {instruction}; fscrrd 7; stop 1;"
    source += "".join(f".org {0x100 + 16 * n}; .hex {values[n]};" for n in sorted(values))
    spu, stop = run(source, portable=portable)
    assert stop.code == 1, stop
    return spu.register(target).hex(), spu.register(7).hex()


@pytest.mark.parametrize("portable", [False, True], ids=["fast", "portable"])
def test_every_result_and_status(rows, portable):
    assert len(rows) > 400
    wrong = []
    for row in rows:
        result, status = execute(row, 3, portable)
        if (result, status) != (row["result"], row.get("fpscr_out", status)):
            wrong.append((row, result, status))
    assert wrong == []


@pytest.mark.parametrize("portable", [False, True], ids=["fast", "portable"])
@pytest.mark.parametrize("source", ["ra", "rb", "rc"])
def test_target_in_the_same_register_as_a_source(rows, source, portable):
    tried = [row for row in rows if source in row]
    assert tried
    for row in tried:
        if "rt" in row:  # it then reads one value twice, so compare with that in two registers
            expected, _ = execute({**row, "rt": row[source]}, 3, portable)
        else:
            expected = row["result"]
        assert execute(row, SOURCES[source], portable)[0] == expected, row
