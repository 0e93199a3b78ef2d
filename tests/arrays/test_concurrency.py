"""Python threads, child processes and Ctrl-C."""

import multiprocessing
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers.inputs import soup
from helpers.processes import ctrl_c_after, output_of, signal_after, with_timers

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
@pytest.mark.parametrize("shape", [(1601, 1600), (3000, 17, 16), (3, 401, 400)])
def test_ctrl_c_leaves_whole_generations(twin, shape, workers):
    # Each cell copies its NW neighbour. On these tori the board takes too long to repeat for a
    # leap, and only a whole generation leaves just one dead row and one dead column.
    drift = fastlife.Rule.from_table([number & 256 for number in range(512)])
    board = np.zeros(shape, np.uint8)
    board[..., :-1, :-1] = 1
    start = board.copy()
    for seconds in (0.1, 0.13, 0.5, 2):  # it may be stopped too soon, or just as it comes round
        with ctrl_c_after(seconds):
            fastlife.step(board, 10**15, rule=drift, boundary="wrap", workers=workers)
        if not np.array_equal(board, start):
            break
    assert not np.array_equal(board, start)
    assert np.array_equal(board, board.any(-1, keepdims=True) & board.any(-2, keepdims=True))
    assert (board.sum(axis=(-2, -1)) == (shape[-2] - 1) * (shape[-1] - 1)).all()


@with_timers
def test_any_signal_leaves_a_whole_generation(twin):
    def ring(*_):
        raise TimeoutError

    board = np.ones((2, 3000, 3000), np.uint8)
    for delay in (0.02, 0.033, 0.047):
        with signal_after(delay, ring), pytest.raises(TimeoutError):
            fastlife.step(board, 10**15, rule="B0/S", boundary="wrap")
        assert np.array_equal(board.all(axis=(1, 2)), board.any(axis=(1, 2)))


def test_ctrl_c_stops_searches_and_records(twin):
    board = soup((300, 300))
    with ctrl_c_after(0.1):
        fastlife.find_cycle(board, 10**15, rule="B2/S", boundary="wrap")
    with ctrl_c_after(0.1):
        fastlife.populations(board, 10**15, every=10**14)
    assert np.array_equal(board, soup((300, 300)))


@pytest.mark.skipif(sys.platform != "linux", reason="counts Linux's threads")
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


@pytest.mark.skipif(sys.platform != "linux", reason="counts Linux's threads")
def test_helpers_have_ended_by_a_fork_and_come_back(native):
    code = """
        import os, pathlib
        EXITING = 4  # Linux still lists a thread for a moment after its last instruction
        def is_running(thread):
            try:
                return not int((thread / "stat").read_text().rsplit(")")[-1].split()[6]) & EXITING
            except OSError:
                return False
        def count_threads():
            print(sum(map(is_running, pathlib.Path("/proc/self/task").iterdir())))
        os.register_at_fork(before=count_threads)  # the first to be registered is the last to run

        import numpy as np, fastlife
        board = np.ones((3000, 3000), bool)
        for _ in range(20):
            fastlife.step(board, workers=3)
            count_threads()
            os.waitpid(os.fork() or os._exit(0), 0)
    """
    printed = output_of(code, FASTLIFE_BACKEND=native, OPENBLAS_NUM_THREADS="1")
    assert printed.split() == ["3", "1"] * 20
