"""Timing calls on a CPU that other programs may be using."""

import math
import time
from collections.abc import Callable, Sequence

Timer = Callable[[int], float]
"""Makes so many calls, and returns the seconds that they took together."""

_SAMPLE_SECONDS = 0.0005
"""Far above the clock's resolution, and below the scheduler's time slice."""

_LEAST_SAMPLES = 5


def timer(call: Callable[[], object]) -> Timer:
    def run(calls: int) -> float:
        started = time.perf_counter()
        for _ in range(calls):
            call()
        return time.perf_counter() - started

    return run


def _calls_per_sample(run: Timer) -> int:
    calls = 1
    run(calls)  # warms the caches, and maps the output's pages
    while run(calls) < _SAMPLE_SECONDS:
        calls *= 2
    return calls


def best_seconds(timers: Sequence[Timer], seconds: float) -> list[float]:
    """Each timer's time for one call, from the best of its samples.

    The timers take turns for about `seconds` in all, so a change of clock or load reaches each.
    """
    calls = [_calls_per_sample(run) for run in timers]
    best = [math.inf] * len(timers)
    samples, deadline = 0, time.perf_counter() + seconds
    while samples < _LEAST_SAMPLES or time.perf_counter() < deadline:
        for i, run in enumerate(timers):
            best[i] = min(best[i], run(calls[i]) / calls[i])
        samples += 1
    return best
