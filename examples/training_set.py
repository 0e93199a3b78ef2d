"""Write 50,000 (start, result) pairs on 25x25 tori, each 1 to 5 generations apart."""

import numpy as np

import fastlife

rng = np.random.default_rng(0)
densities = rng.uniform(0.05, 0.95, (50_000, 1, 1))
starts = rng.random((50_000, 25, 25), np.float32) < densities

fastlife.step(starts, 5, boundary="wrap")  # raw noise looks nothing like Life
gaps = rng.integers(1, 6, len(starts))
results = fastlife.evolve(starts, gaps, boundary="wrap")

alive = results.any(axis=(1, 2))
np.savez_compressed("pairs.npz", start=starts[alive], gap=gaps[alive], result=results[alive])
print(f"Wrote {alive.sum()} pairs to pairs.npz")
