"""The fuzzers run, and what they have found stays mended."""

import subprocess

import pytest

import builds
from reliability import fuzz_parsers

FINDINGS = {}


@pytest.mark.parametrize("target", fuzz_parsers.TARGETS)
def test_seeds_and_findings(target):
    for data in (*fuzz_parsers.seeds(target), *FINDINGS.get(target, ())):
        fuzz_parsers.TARGETS[target](data)


@pytest.mark.slow
def test_a_short_run_finds_nothing(root):
    """tests/sim/test_hosts.py has the simulator's."""
    builds.sanitized("address")
    targets = [f"fuzz-{target}" for target in ("api", *fuzz_parsers.TARGETS)]
    make = ["make", "-s", *targets, "FUZZ_SECONDS=8", "FUZZ_SEED=1"]
    done = subprocess.run(make, cwd=root, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stderr[-5000:]
    assert done.stderr.count("stat::number_of_executed_units") == len(targets)
