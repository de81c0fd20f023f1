"""Compiles GCC's own run-time tests with spu-gcc and runs them on the simulator.

Every program must exit with 0, except those that exclusions.toml lists with a cause. Those are
tried too, and one that passes is an error, so that the list stays true.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cellhash.errors import CellhashError
from cellhash.simulator import Reason, Spu

LEVELS = ("-O0", "-O2")
MAX_CYCLES = 2_000_000_000
STACK_BYTES = 65536  # for the tests that ask how much they may use
TORTURE = "gcc.c-torture/execute"

# What each folder's DejaGnu driver adds. No signals reach an SPU.
FOLDER_FLAGS = {
    "execute": ["-DSIGNAL_SUPPRESS"],
    "ieee": ["-DSIGNAL_SUPPRESS", "-fno-inline"],
    "builtins": [
        "-fno-tree-loop-distribute-patterns",
        "-fno-tracer",
        "-fno-ipa-ra",
        "-Wl,--allow-multiple-definition",
    ],
    "spu": [],
    "ea": ["-std=gnu99"],
}
# newlib 3.3's first malloc fails if its block would end exactly on a 4 KB boundary. Starting the
# heap on one keeps a program's result from depending on its size.
HEAP_SCRIPT = "SECTIONS { .heap_start (NOLOAD) : { . = ALIGN(4096); } } INSERT AFTER .bss;"
# Directives with a target selector, none of which names the SPU, do not match.
OPTIONS = re.compile(r'\{ dg-(?:additional-)?options (?:\{ )?"([^"]*)"(?: \})? *\}')
SCRIPT_OPTIONS = re.compile(r"^(?:set|lappend) additional_flags (.*)", re.MULTILINE)


@dataclass(frozen=True)
class Case:
    source: Path
    name: str
    flags: tuple[str, ...]

    def __str__(self):
        return " ".join((self.name, *self.flags))


def find_cases(testsuite):
    sources = [
        *(testsuite / TORTURE).glob("*.c"),
        *(testsuite / TORTURE).glob("ieee/*.c"),
        *(c for c in (testsuite / TORTURE).glob("builtins/*.c") if not c.stem.endswith("-lib")),
        *(c for c in (testsuite / "gcc.target/spu").rglob("*.c") if b"dg-do run" in c.read_bytes()),
    ]
    return [
        Case(source, f"{source.parent.name}/{source.stem}", (level, *pointers))
        for source in sorted(sources)
        for level in LEVELS
        for pointers in ([["-mea32"], ["-mea64"]] if source.parent.name == "ea" else [[]])
    ]


def exclusions():
    """Maps a program's name, perhaps followed by one flag, to the cause."""
    groups = tomllib.loads(Path(__file__).with_name("exclusions.toml").read_text())["exclusion"]
    return {name: group["cause"] for group in groups for name in group["programs"]}


def cause_of_exclusion(case, excluded):
    keys = [case.name, *(f"{case.name} {flag}" for flag in case.flags)]
    return next((excluded[key] for key in keys if key in excluded), None)


def _command(compiler, case, output):
    source = case.source
    text = source.read_text(errors="replace")
    words = OPTIONS.findall(text)
    if "dg-add-options stack_size" in text:
        words.append(f"-DSTACK_SIZE={STACK_BYTES}")
    if (script := source.with_suffix(".x")).exists():
        words += SCRIPT_OPTIONS.findall(script.read_text())
    options = " ".join(words).replace('"', "").split()
    sources = [source]
    if source.parent.name == "builtins":
        sources += [source.with_name(f"{source.stem}-lib.c"), source.parent / "lib/main.c"]
    flags = [*case.flags, *FOLDER_FLAGS[source.parent.name], *options]
    (output.parent / "heap.ld").write_text(HEAP_SCRIPT)
    return [
        compiler,
        "-w",
        f"-Wl,-T,{output.parent}/heap.ld",
        *flags,
        *sources,
        "-lm",
        "-o",
        output,
    ]


def try_case(compiler, case):
    """Returns None if the program passes, or else what went wrong."""
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "program"
        command = _command(compiler, case, program)
        built = subprocess.run(command, capture_output=True, text=True, check=False)
        if built.returncode:
            lines = [line for line in built.stderr.splitlines() if "collect2" not in line]
            return f"does not build: {lines[-1] if lines else built.returncode}"
        try:
            stop = Spu(program.read_bytes(), memory=bytearray(1 << 20)).run(MAX_CYCLES)
        except CellhashError as error:
            return f"does not load: {error}"
    if (stop.reason, stop.code) == (Reason.EXITED, 0):
        return None
    return stop.message or f"{stop.reason.name.lower()} with code {stop.code}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler", help="spu-gcc")
    parser.add_argument("testsuite", type=Path, help="GCC's gcc/testsuite folder")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--only", default="", help="a regular expression for the programs' names")
    args = parser.parse_args()
    cases = [case for case in find_cases(args.testsuite) if re.search(args.only, case.name)]
    if not cases:
        sys.exit(f"conformance: no such tests in {args.testsuite}; `make toolchain` installs them")

    excluded, tally, causes = exclusions(), Counter(), Counter()
    with ThreadPoolExecutor(args.jobs) as pool:
        for case, problem in zip(
            cases, pool.map(partial(try_case, args.compiler), cases), strict=True
        ):
            cause = cause_of_exclusion(case, excluded)
            if bool(problem) != bool(cause):
                print(f"{case}: {problem or 'passes, but is excluded'}", flush=True)
                tally["failed"] += 1
            elif cause:
                causes[cause] += 1
            else:
                tally["passed"] += 1
            if (done := tally.total() + causes.total()) % 200 == 0:
                print(f"{done} of {len(cases)}", file=sys.stderr)
    for cause, count in causes.most_common():
        print(f"{count:4} excluded: {cause}")
    print(f"{tally['passed']} passed, {tally['failed']} failed, {causes.total()} excluded")
    return 1 if tally["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
