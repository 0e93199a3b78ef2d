"""Python threads, child processes and Ctrl-C."""

import multiprocessing
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import reference
from helpers.inputs import soup
from helpers.processes import ctrl_c_after, output_of

import fastlife


def test_python_threads_call_at_once(twin):
    boards = [soup((700, 900), seed=seed) for seed in range(6)]
    expected = [fastlife.evolve(board, 20, workers=1) for board in boards]
    with ThreadPoolExecutor(6) as pool:
        for _ in range(3):
            results = pool.map(lambda board: fastlife.evolve(board, 20, workers=3), boards)
            assert all(map(np.array_equal, results, expected))


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_children_of_a_process_that_used_threads(twin, method):
    if method not in multiprocessing.get_all_start_methods():
        pytest.skip(f"no {method} here")
    code = """
        import functools, multiprocessing, sys, numpy as np, fastlife
        board = np.random.default_rng(0).random((1500, 1500)) < 0.4
        run = functools.partial(fastlife.evolve, generations=9, workers=3)
        expected = run(board)
        with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
            print(all(np.array_equal(got, expected) for got in pool.map(run, [board] * 3)))
    """
    assert output_of(code, method, FASTLIFE_BACKEND=twin) == "True"


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("shape", [(16, 16), (1600, 1600), (3000, 16, 16), (3, 400, 400)])
def test_ctrl_c_leaves_whole_generations(twin, shape, workers):
    cell = np.zeros((4, 4), np.uint8)
    cell[1, :3] = 1  # blinkers that clear their neighbours, so a board has just two states
    even = np.tile(np.pad(cell, 2), (*shape[:-2], shape[-2] // 8, shape[-1] // 8))
    odd, board = reference.evolve(even), even.copy()
    with ctrl_c_after(0.1):
        fastlife.step(board, 10**15, workers=workers)
    assert ((board == even).all(axis=(-2, -1)) | (board == odd).all(axis=(-2, -1))).all()


def test_ctrl_c_stops_searches_and_records(twin):
    board = soup((300, 300))
    with ctrl_c_after(0.1):
        fastlife.find_cycle(board, 10**15, rule="B2/S", boundary="wrap")
    with ctrl_c_after(0.1):
        fastlife.populations(board, 10**15, every=10**14)
    assert np.array_equal(board, soup((300, 300)))


@pytest.mark.skipif(not os.path.isdir("/proc/self/task"), reason="counts Linux's threads")
@pytest.mark.parametrize(
    ("side", "variable", "helpers"), [(64, "3", 0), (3000, "1", 0), (3000, "3", 2)]
)
def test_threads_start_only_when_allowed_and_useful(native, side, variable, helpers):
    code = """
        import os, sys, numpy as np, fastlife
        before = len(os.listdir("/proc/self/task"))
        fastlife.step(np.ones((int(sys.argv[1]),) * 2, bool))
        print(fastlife.backend(), len(os.listdir("/proc/self/task")) - before)
    """
    printed = output_of(code, side, FASTLIFE_NUM_THREADS=variable, FASTLIFE_BACKEND=native)
    assert printed == f"{native} {helpers}"
