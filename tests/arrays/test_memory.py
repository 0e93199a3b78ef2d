"""What the array functions touch, and how much they allocate."""

import ctypes
import mmap
import sys

import numpy as np
import pytest
import reference
from helpers.inputs import EDGES, RULE_IDS, RULES, soup
from helpers.processes import PRELUDE, on_linux, output_of, run_python

import fastlife
from fastlife._shared.machine import total_memory

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs mprotect")
PAGE = mmap.PAGESIZE


@pytest.fixture(scope="module")
def fenced():
    """Bytes with a page on each side that kills the process if it is touched."""
    size = 1 << 20
    memory = np.frombuffer(mmap.mmap(-1, size + 2 * PAGE), np.uint8)
    protect = ctypes.CDLL(None).mprotect
    for offset in (0, PAGE + size):
        assert protect(ctypes.c_void_p(memory.ctypes.data + offset), PAGE, 0) == 0
    return memory[PAGE:-PAGE]


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float32, np.int64])
@pytest.mark.parametrize("generations", [1, 40])
@pytest.mark.parametrize("rule", [RULES[0], RULES[-1]], ids=[RULE_IDS[0], RULE_IDS[-1]])
def test_boards_beside_protected_pages(native, fenced, dtype, generations, rule):
    shapes = [(5, cols) for cols in (1, 3, 7, 9, 15, 17, 31, 33, 63, 65, 129)]
    for shape in [*shapes, (9, 1344), (70, 70), (40, 3, 5)]:
        start = soup(shape, dtype)
        expected = reference.evolve(start, generations, rule, "wrap")
        for memory in (fenced[: start.nbytes], fenced[-start.nbytes :]):
            board = memory.view(dtype).reshape(shape)
            board[...] = start
            fastlife.step(board, generations, rule=rule, boundary="wrap")
            assert np.array_equal(board, expected)
            assert fastlife.neighbors(board).shape == shape
            for counting in ("Bosco", "Star Wars"):
                fastlife.step(board, rule=counting)


@pytest.mark.parametrize("cols", [256, 640, 1344, 2752])
def test_wide_rows_at_every_alignment(native, fenced, cols):
    start = soup((11, cols))
    for offset in range(64, 128, 8):
        for boundary in EDGES:
            fenced[:] = 7
            board = fenced[offset : offset + start.size].reshape(start.shape)
            board[...] = start * 255
            fastlife.step(board, boundary=boundary)
            assert np.array_equal(board, reference.evolve(start, boundary=boundary))
            assert np.count_nonzero(fenced == 7) == fenced.size - start.size


@pytest.mark.parametrize("dtype", ["uint8", "bool"])
@pytest.mark.parametrize("cols", [256, 1024, PAGE], ids=["pairs", "slices", "sweeps"])
def test_one_generation_is_two_passes_in_place(native, dtype, cols, tmp_path):
    """Crash in mid-board: the last row stepped must hold its state and, in bit 1, the next."""
    start, path = soup((64, PAGE)), tmp_path / "board"
    start.tofile(path)
    code = """
        import ctypes, mmap, resource, sys, numpy as np, fastlife
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        board = np.asarray(np.memmap(sys.argv[1], sys.argv[2], shape=(64, mmap.PAGESIZE)))
        ctypes.CDLL(None).mprotect(ctypes.c_void_p(board[36].ctypes.data), mmap.PAGESIZE, 0)
        fastlife.step(board[:, : int(sys.argv[3])], workers=1)
    """
    assert run_python(code, path, dtype, cols, FASTLIFE_BACKEND=native).returncode
    left, start = np.fromfile(path, np.uint8).reshape(start.shape)[:, :cols], start[:, :cols]
    following = reference.evolve(start)
    (marked,) = np.flatnonzero((left > 1).any(axis=1))
    assert 16 < marked < 36
    assert np.array_equal(left[:marked], following[:marked])
    assert np.array_equal(left[marked, 128:], (start + 2 * following)[marked, 128:])
    assert np.array_equal(left[marked + 1 :], start[marked + 1 :])


@on_linux
@pytest.mark.memory
@pytest.mark.parametrize(
    ("side", "generations", "allowed"), [(20_000, 1, 16e6), (8000, 9, 3 / 8 * 8000**2 + 4e6)]
)
def test_peak_memory(twin, side, generations, allowed):
    code = f"""{PRELUDE}
    side, generations = map(int, sys.argv[1:])
    board = np.ones((side, side), np.uint8)
    before = peak()
    fastlife.step(board, generations, workers=2)
    growth = peak() - before
    assert not board[1:-1].any()
    print(growth)
    """
    assert int(output_of(code, side, generations, FASTLIFE_BACKEND=twin)) < allowed


@on_linux
@pytest.mark.memory
def test_memory_stays_flat(native):
    code = f"""{PRELUDE}
    small, large = np.ones((8, 8), np.uint8), np.ones((40, 600), np.float32)
    def churn(times):
        for i in range(times):
            for _ in range(1000):
                fastlife.step(small)
            fastlife.find_cycle(large, 9), fastlife.populations(large, 9)
            fastlife.evolve(large, 200, workers=2)
            universe = fastlife.Universe(fastlife.pattern("acorn"))
            universe.step(300, engine="hashlife"), universe.step(300, engine="tiles")
        return peak()
    before = churn(50)
    print(churn(1000) - before)
    """
    assert int(output_of(code, FASTLIFE_BACKEND=native)) < 2e6


@on_linux
@pytest.mark.memory
@pytest.mark.parametrize("generations", [1, 9])
def test_a_failed_allocation_leaves_the_board_alone(generations):
    code = f"""{PRELUDE}
    start = np.random.default_rng(0).integers(0, 2, (64, 2_000_000), np.uint8)
    board, outcomes = start.copy(), []
    for spare in (0, 1, 2, 4, 8, 16, 32, 200):
        step = lambda: fastlife.step(board, {generations}, workers=2)
        outcomes.append(with_spare(spare << 20, step))
        if outcomes[-1]:
            break
        assert np.array_equal(board, start)
    assert np.array_equal(board, fastlife.evolve(start, {generations}))
    print(outcomes[0], outcomes[-1])
    """
    assert output_of(code, MALLOC_MMAP_THRESHOLD_="65536") == "False True"


@on_linux
@pytest.mark.memory
@pytest.mark.parametrize("engine", ["auto", "tiles", "hashlife"])
def test_a_failed_allocation_leaves_the_universe_whole(engine):
    code = f"""{PRELUDE}
    start = np.random.default_rng(0).integers(0, 2, (1500, 1500), np.uint8)
    for spare in (0, 1, 2):
        universe, expected = (fastlife.Universe(start, rule="B2/S") for _ in range(2))
        assert not with_spare(spare << 20, lambda: universe.step(10**6, engine="{engine}"))
        expected.step(universe.generation)
        assert universe == expected
    """
    output_of(code, MALLOC_MMAP_THRESHOLD_="65536")


@on_linux
@pytest.mark.memory
@pytest.mark.parametrize("engine", ["auto", "hashlife"])
def test_max_memory_is_kept_to(engine):
    code = f"""{PRELUDE}
    universe = fastlife.Universe(np.random.default_rng(0).integers(0, 2, (400, 400)))
    universe.max_memory = 8 << 20
    before = peak()
    universe.step(20_000, engine="{engine}")
    print(peak() - before)
    """
    assert int(output_of(code)) < 10 << 20


@pytest.mark.memory
@pytest.mark.skipif(total_memory() < 12e9, reason="needs 6 GB to spare")
def test_more_than_2_to_the_32_cells():
    board, patch = np.zeros((66_000, 66_000), np.uint8), soup((200, 200))
    corners = np.ix_(*[np.r_[-100:100]] * 2)
    board[corners] = np.pad(patch[20:-20, 20:-20], 20)
    expected = board[corners]
    for generations in (1, 9):
        fastlife.step(board, generations, boundary="wrap")
        expected = reference.evolve(expected, generations)
        assert np.array_equal(board[corners], expected)
        assert np.count_nonzero(board) == expected.sum()
    board[:] = 1
    assert fastlife.populations(board, 1).tolist() == [66_000**2, 4]
