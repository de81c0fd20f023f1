"""`cellhash sim` as a user runs it."""

import ctypes
import json

import pytest

from sim.assembler import GET, dma, elf, wait

PUTS = "stop 0x2100; .long 25<<24|0x1000"
HELLO = f".org 0x1000; .long 0x1010; .org 0x1010; .hex {b'hello'.hex()}00"
LOOP = "main: il 10,9; lnop; top: ai 10,10,-1; lqa 3,0x100; a 4,3,3; brnz 10,top; stop 0x2000"


@pytest.fixture
def sim(cli, tmp_path):
    def run(source, *options, **process):
        path = tmp_path / "program.elf"
        path.write_bytes(elf(source, ["main"] if "main:" in source else []))
        return cli("sim", path, *options, **process)

    return run


def test_prints_and_exits_as_the_program_does(sim):
    done = sim(f"{PUTS}; stop 0x202a; {HELLO}")
    assert (done.returncode, done.stdout, done.stderr) == (42, "hello\n", "")


def test_runs_where_the_system_forbids_generated_code(sim):
    prctl, set_mdwe, get_mdwe = ctypes.CDLL(None).prctl, 65, 66
    if prctl(get_mdwe, 0, 0, 0, 0) < 0:
        pytest.skip("this kernel cannot forbid executable memory")
    done = sim(
        "40 * ai 3,3,1; hgti 3,40; heqi 3,0; stop 0x2007",
        preexec_fn=lambda: prctl(set_mdwe, 1, 0, 0, 0),
    )
    assert (done.returncode, done.stderr) == (7, "")


def test_stats_and_timeline(sim):
    done = sim(LOOP, "--stats", "--timeline", "main+8", "--skip", "1")
    rows = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert done.returncode == 0
    assert any(row.startswith("stall: branch miss 136 ") for row in rows)
    assert any(row.startswith("main 202 100.0 39 ") for row in rows)
    assert rows[-6:] == [
        "0 00008 ai $10,$10,-1 0000c lqa $3,0x100",
        "1-5 dependency",
        "6 00010 a $4,$3,$3 00014 brnz $10,0x8",
        "7-23 branch",
        "24 00008 ai $10,$10,-1",
        "24 simulated cycles from one visit to the next",
    ]


def test_json_holds_the_output_and_the_profile(sim):
    done = sim(f"main: {PUTS}; stop 0x2003; {HELLO}", "--json", "--timeline", "0")
    (record,) = json.loads(done.stdout)
    assert (done.returncode, record["exit_code"], record["stdout"]) == (3, 3, "hello\n")
    assert (record["format"], record["origin"], record["error"]) == (1, "simulated", None)
    assert [(f["name"], f["cycles"]) for f in record["functions"]] == [("main", record["cycles"])]
    assert [issue["text"] for issue in record["timeline"]] == ["stop 0x2100", "stop 0x2003"]


def test_input_arguments_and_mailboxes(sim, tmp_path):
    (tmp_path / "data").write_bytes(b"\0\0\0\7")
    echo = "poll: rchcnt 3,29; brz 3,poll; rdch 3,29; wrch 28,3; brnz 3,poll; stop 0x2000"
    done = sim(
        f"{dma(GET, 0x1000, 0, 4)} {wait()} lqa 3,0x1000; wrch 30,3; wrch 30,4; {echo}",
        *("--input", tmp_path / "data", "--argp", "0x900000000", "--json"),
        *(f"--mailbox={word}" for word in (1, 2, 3, 4, 5, 0)),
    )
    assert sorted(json.loads(done.stdout)[0]["mailbox"]) == [0, 1, 2, 3, 4, 5, 7, 9]


@pytest.mark.parametrize(
    ("source", "options", "status", "cause"),
    [
        ("top: nop; br top", ["--max-cycles", "1000"], 1, "still running after 1000 cycles"),
        ("rdch 3,29", [], 1, "at 0x00000: waiting for the PPU on channel 29 (SPU_RdInMbox)"),
        ("br 0x2000", [], 1, "at 0x02000: stopped by `stop 0x0`"),
        ("stop 0x2101; .long 15<<24", [], 1, "library call open: it is not supported"),
        (dma(GET, 0x1000, 16, 16) + wait(), ["--memory", "16"], 1, "at 0x00044: bad DMA"),
        (LOOP, ["--timeline", "main", "--skip", "1"], 1, "reached fewer than 2 times"),
        (LOOP, ["--timeline", "nowhere"], 2, "neither an address nor a function"),
        (LOOP, ["--max-cycles", "many"], 2, "'many' is not a whole number"),
    ],
    ids=lambda value: value[-14:] if isinstance(value, str) else "",
)
def test_a_failure_is_one_line_with_its_cause(sim, source, options, status, cause):
    done = sim(source, *options)
    assert done.returncode == status
    (line,) = done.stderr.splitlines()
    assert cause in line


@pytest.mark.parametrize(
    ("name", "cause"),
    [("missing", "No such file"), (".", "directory"), ("text", "not an ELF file")],
)
def test_a_file_that_is_no_program(cli, tmp_path, name, cause):
    (tmp_path / "text").write_text("hello")
    done = cli("sim", tmp_path / name)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert str(tmp_path) in line
    assert cause in line
