"""Spread a census of 5,000 soups over a Dask cluster, and add up the counts."""

from collections import Counter

import numpy as np
from distributed import Client

import fastlife


def count(seed):
    """Each task makes its own soups, so that only the counts travel."""
    soups = np.random.default_rng(seed).random((500, 16, 16)) < 0.5
    return fastlife.census(soups, workers=1).counts


if __name__ == "__main__":
    # Give Client the address of a scheduler to use a real cluster.
    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        counts = sum(client.gather(client.map(count, range(10))), Counter())
    for code, number in counts.most_common(5):
        print(f"{number:7} {code}")
