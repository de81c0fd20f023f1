"""The host's cycles per simulated instruction of our kernels, with timing on."""

import random
import re
import sys
import time
from pathlib import Path

import cellhash
from cellhash import _native

ALGORITHMS = ("blake-256-r2", "skein-512-512-r2", "sha-256")
BATCHES = ((64, 25_600), (4096, 64))
REPEATS = 5


def main():
    clock = re.search(r"cpu MHz\s*: ([\d.]+)", Path("/proc/cpuinfo").read_text())
    if not clock:
        sys.exit("speed: /proc/cpuinfo does not give the processor's clock")
    print(f"Measured processor time at the nominal {float(clock[1]):.0f} MHz; best of {REPEATS}.")
    print(f"{'algorithm':18}{'batch':>16}{'instructions':>14}{'host cycles each':>18}")
    for algorithm in sys.argv[1:] or ALGORITHMS:
        for count, size in BATCHES:
            messages = [random.randbytes(size)] * count
            times = []
            for _ in range(REPEATS):
                _native.sim_take_stats()
                start = time.process_time()
                cellhash.hash_many(algorithm, messages, backend="spe", workers=1)
                times.append(time.process_time() - start)
            instructions = _native.sim_take_stats()["instructions"]
            cycles = min(times) * float(clock[1]) * 1e6 / instructions
            print(f"{algorithm:18}{f'{count} x {size} B':>16}{instructions:14,}{cycles:18.1f}")


if __name__ == "__main__":
    main()
