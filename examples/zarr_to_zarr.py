"""Step a 604 MB board from one Zarr store to another, on two workers of 400 MB each.

Needs dask[distributed] and zarr.
"""

import dask.array as da
from distributed import Client

import fastlife.dask

if __name__ == "__main__":
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with Client(n_workers=2, memory_limit="400MB", **options):
        noise = da.random.default_rng(0).integers(0, 2, (24576, 24576), "uint8", chunks=2048)
        noise.to_zarr("start.zarr", overwrite=True)

        start = da.from_zarr("start.zarr")
        fastlife.dask.evolve(start, 100, boundary="wrap").to_zarr("end.zarr", overwrite=True)

        print(f"Density after 100 generations: {da.from_zarr('end.zarr').mean().compute():.4f}")
