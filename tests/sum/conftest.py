import resource
import shutil
import subprocess
import sys

import pytest

from conftest import missing

ODD_NAMES = [
    "plain",
    "new\nline",
    "carriage\rreturn",
    "back\\slash",
    " spaces ",
    "*star",
    "(a) = b",
    "#[bold]é $x",
    "\udcff",
    "-dash",
]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def odd_names(tmp_path):
    for number, name in enumerate(ODD_NAMES):
        (tmp_path / name).write_bytes(bytes([number]) * number)
    return ODD_NAMES


@pytest.fixture(scope="session")
def sha256sum():
    if not shutil.which("sha256sum"):
        missing("no sha256sum to compare with")

    def run(*words, stdin=b""):
        return subprocess.run(["sha256sum", *words], input=stdin, capture_output=True, check=False)

    return run


@pytest.fixture(scope="session")
def capped(cli):
    """Runs the command in 256 MB of address space and 20 s of CPU time."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    return lambda *words, **options: cli(*words, preexec_fn=cap, **options)


@pytest.fixture(scope="session")
def peak_megabytes():
    """The output and the peak resident memory of the command.

    A small process starts it, because a child's peak starts from its parent's size.
    """
    script = (
        "import resource, subprocess, sys;"
        "subprocess.run([sys.executable, '-m', 'cellhash', *sys.argv[1:]], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )

    def run(*words):
        output = subprocess.check_output([sys.executable, "-c", script, *words], text=True)
        *lines, kibibytes = output.splitlines()
        return lines, int(kibibytes) * 1024 / 1e6

    return run
