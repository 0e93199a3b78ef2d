"""Step a torus of 10^10 cells in a file of 1.25 GB. A smaller side may be given as an argument."""

import sys
import tempfile
import time

import numpy as np

import fastlife

side = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
random = np.random.default_rng(0)

with tempfile.TemporaryFile(dir=".") as file:
    bits = np.memmap(file, np.uint8, "w+", shape=(side, (side + 7) // 8))
    for row in bits:
        row[:] = random.integers(0, 256, len(row), np.uint8)
    began = time.perf_counter()
    fastlife.step_packed(bits, 10, columns=side, boundary="wrap")
    seconds = time.perf_counter() - began
    print(f"10 generations of {side**2:,} cells took {seconds:.2f} s")
    print(f"The density is now {np.unpackbits(bits[:1000]).mean():.2f}")
