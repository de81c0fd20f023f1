"""The fuzzers run, and what they have found stays mended."""

import pytest

import builds
from installing import make
from reliability import fuzz_parsers

FINDINGS = {
    "platform": [
        rb'"n\u20061me" = 1',  # an unknown key was printed raw
        rb'"\n\u001b[2J" = 1',
        b"k" * 9000 + b" = 1",
    ],
}


@pytest.mark.parametrize("target", fuzz_parsers.TARGETS)
def test_seeds_and_findings(target):
    for data in (*fuzz_parsers.seeds(target), *FINDINGS.get(target, ())):
        fuzz_parsers.TARGETS[target](data)


@pytest.mark.slow
def test_a_short_run_finds_nothing():
    """tests/sim/test_hosts.py has the simulator's."""
    builds.sanitized("address")
    targets = [f"fuzz-{target}" for target in ("api", *fuzz_parsers.TARGETS)]
    done = make("-s", *targets, "FUZZ_SECONDS=8", "FUZZ_SEED=1", check=False)
    assert done.returncode == 0, done.stderr[-5000:]
    assert done.stderr.count("stat::number_of_executed_units") == len(targets)
