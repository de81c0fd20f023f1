"""Threads at once, and fork."""

import hashlib
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import builds
import cellhash
from reliability import workload
from vectors import pattern

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def test_eight_threads_make_every_call_at_once(program):
    done = workload.run(program("threads"), 3)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.slow
def test_the_same_under_the_thread_sanitizer(program):
    done = workload.run(program("threads", library=builds.sanitized("thread")), 1, long_bytes=700)
    assert (done.returncode, done.stderr.decode()) == (0, "")


def test_threads_that_share_a_stream_lose_no_update():
    stream, piece = cellhash.new("sha3-256"), pattern(1000)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(stream.update, [piece] * 600))
    assert stream.digest() == hashlib.sha3_256(piece * 600).digest()


def succeeds_in_a_child(check):
    if not (child := os.fork()):
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(60)  # a hang is a failure
            os._exit(not check())
        finally:
            os._exit(2)
    return os.waitpid(child, 0)[1] == 0


@pytest.mark.parametrize("backend", ["spe", "cpu"])
def test_fork_while_other_threads_hash(backend):
    messages, over = [pattern(n) for n in range(9)], threading.Event()
    expected = [hashlib.sha256(message).digest() for message in messages]
    idle = cellhash.Engine(backend, 2)

    def is_right(engine=backend):
        return cellhash.hash_many("sha-256", messages, engine) == expected

    def keep_hashing():
        while not over.is_set():
            assert is_right()

    assert is_right(idle)
    with ThreadPoolExecutor(2) as pool:
        busy = [pool.submit(keep_hashing) for _ in range(2)]
        outcomes = [succeeds_in_a_child(lambda: is_right() and is_right(idle)) for _ in range(15)]
        over.set()
    assert all(outcomes)
    assert [thread.result() for thread in busy] == [None, None]


def test_a_child_is_refused_spes_that_were_in_mid_job():
    spes, outcomes = cellhash.Engine("spe", 1), []

    def is_refused():
        with pytest.raises(cellhash.UsageError, match="in use when the process forked"):
            spes.hash_many("sha-256", [b""])
        return True

    def fork_and_stop(*_):
        outcomes.append(succeeds_in_a_child(is_refused))
        raise InterruptedError

    before = signal.signal(signal.SIGALRM, fork_and_stop)
    try:
        with pytest.raises(InterruptedError):
            message = bytes(1 << 26)
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            spes.hash_many("cubehash-16-1-256", [message])
    finally:
        signal.signal(signal.SIGALRM, before)
    assert outcomes == [True]
