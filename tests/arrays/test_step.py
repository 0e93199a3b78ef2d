"""One generation and a few, on every kind of board."""

import array
import ctypes

import numpy as np
import pytest
import reference
from helpers.inputs import BOUNDARIES, RULE_IDS, RULES, picture, random_rule, soup
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import fastlife

pytestmark = pytest.mark.usefixtures("backend")

DTYPES = ["?", "u1", "i1", "<i2", ">u2", "<i4", ">i4", "<i8", ">u8", "<f2", ">f2", "<f4", ">f4"]
DTYPES += ["<f8", ">f8", "g"]


@pytest.mark.parametrize(
    ("before", "after", "options"),
    [
        ("010/001/111/000", "000/101/011/010", {}),
        ("111/000/000", "010/010/000", {}),
        ("1100/1000/0000", "1100/1100/0000", {}),
        ("0001/0001/0001", "0000/0011/0000", {}),
        ("0000/0000/1110", "0100/0100/0100", {"boundary": "wrap"}),
        ("100", "111", {"boundary": "wrap"}),
        ("000/101/000", "010/010/010", {"rule": "B2/S"}),
        ("000/000/000", "111/111/111", {"rule": "B0/S", "boundary": "wrap"}),
        ("111/111/111", "000/000/000", {"rule": "B0/S", "boundary": "wrap"}),
        ("000/000/000", "101/000/101", {"rule": "B5678/S45678", "boundary": "alive"}),
    ],
)
@pytest.mark.parametrize("alive", [1, 2, 128, 255])
def test_known_traps(before, after, options, alive):
    board = picture(before) * np.uint8(alive)
    assert_array_equal(reference.evolve(board, **options), picture(after))
    assert fastlife.step(board, **options) is None
    assert_array_equal(board, picture(after))


@pytest.mark.parametrize("rule", RULES, ids=RULE_IDS)
def test_every_width(rule):
    for cols in range(1, 131):
        for rows, generations in ((1, 1), (7, 1), (9, 1), (11, 300 // cols + 2)):
            boundary = BOUNDARIES[(cols + rows) % 9]
            board = soup((rows, cols), seed=cols) * np.uint8(cols)
            expected = reference.evolve(board, generations, rule, boundary)
            fastlife.step(board, generations, rule=rule, boundary=boundary)
            assert_array_equal(board, expected, f"{rows}x{cols} {boundary}")


@pytest.mark.parametrize("rule", ["Life", "B36/S238", "B2-a/S12"])
@pytest.mark.parametrize("cols", [15, 16, 32, 64, 100, 300, 2600])
def test_every_boundary_round_a_few_rows(rule, cols):
    for rows in range(1, 10):
        for boundary in BOUNDARIES:
            board = soup((rows, cols), seed=rows) * np.uint8(0x82)
            expected = reference.evolve(board, 1, rule, boundary)
            fastlife.step(board, rule=rule, boundary=boundary)
            assert_array_equal(board, expected, f"{rows} rows, {boundary}")


@pytest.mark.parametrize("rule", ["Life", "B36/S238", "B2-a/S12"])
@pytest.mark.parametrize("cols", [9, 33, 48, 65, 176, 288, 768])
def test_every_count_of_rows_left_after_pairs_of_slices(rule, cols):
    for rows in (*range(16, 34), *range(96, 114)):
        boundary = BOUNDARIES[rows % 9]
        board = soup((rows, cols), seed=rows) * np.uint8(0x82)
        expected = reference.evolve(board, 1, rule, boundary)
        fastlife.step(board, rule=rule, boundary=boundary)
        assert_array_equal(board, expected, f"{rows} rows, {boundary}")


@pytest.mark.parametrize("rule", RULES, ids=RULE_IDS)
@pytest.mark.parametrize("shape", [(301, 517), (3, 70_001), (9001, 19)])
def test_boards_of_many_strips(rule, shape):
    for dtype, boundary in zip(("u1", "f4", "i1"), BOUNDARIES[1::3], strict=True):
        board = soup(shape, dtype)
        expected = reference.evolve(board, 1, rule, boundary)
        for _ in range(2):  # the second call finds the rule compiled, and takes the shortcut
            assert_array_equal(fastlife.evolve(board, rule=rule, boundary=boundary), expected)
        fastlife.step(board, rule=rule, boundary=boundary)
        assert_array_equal(board, expected)


counts = st.sets(st.integers(0, 8)).map(lambda digits: "".join(map(str, digits)))
rules = st.one_of(
    st.sampled_from(RULES),
    st.builds("B{}/S{}".format, counts, counts),
    st.integers(0, 9).map(random_rule),
)


@st.composite
def views(draw):
    """Return some memory, and a function that makes an awkward view of it."""
    dtype = np.dtype(draw(st.sampled_from(DTYPES)))
    stack = draw(st.lists(st.integers(1, 4), max_size=2))
    shape = [*stack, draw(st.integers(1, 40)), draw(st.integers(1, 80))]
    steps = [draw(st.sampled_from([1, 1, 1, -1, 2, -3])) for _ in shape]
    order = draw(st.permutations(range(len(shape))))
    offset, padding = draw(st.integers(0, 3)), draw(st.integers(0, 2))
    outer = [shape[axis] * abs(steps[axis]) + padding for axis in order]

    def view(memory):
        whole = memory[offset:].view(dtype).reshape(outer).transpose(np.argsort(order))
        return whole[tuple(slice(None, None, step) for step in steps)][tuple(map(slice, shape))]

    memory = np.full(offset + int(np.prod(outer)) * dtype.itemsize, 0xA5, np.uint8)
    view(memory)[...] = soup(shape, seed=draw(st.integers(0, 99))) * draw(st.integers(1, 127))
    return memory, view


@given(views(), st.sampled_from([0, 1, 1, 2, 3, 40]), rules, st.sampled_from(BOUNDARIES))
@pytest.mark.filterwarnings("ignore:board has shape")  # some stacks look like pictures
def test_any_view_matches_the_reference(memory_and_view, generations, rule, boundary):
    memory, view = memory_and_view
    board, options = view(memory), {"rule": rule, "boundary": boundary}
    expected, original = reference.evolve(board, generations, **options), memory.copy()

    evolved = fastlife.evolve(board, generations, **options)
    assert evolved.dtype == board.dtype
    assert_array_equal(evolved, expected)
    assert_array_equal(memory, original)

    fastlife.step(board, generations, **options)
    assert_array_equal(board, expected)
    for cells in (board, view(original)):
        cells[..., None].view(np.uint8)[...] = 0
    assert_array_equal(memory, original, "a byte outside the view changed")


@pytest.mark.parametrize("dtype", [dtype for dtype in DTYPES if np.dtype(dtype).kind == "f"])
@pytest.mark.parametrize("generations", [0, 1, 50])
def test_floats_live_exactly_when_nonzero(dtype, generations):
    tiny = np.finfo(np.dtype(dtype).newbyteorder("=")).smallest_subnormal
    values = np.array([0, -0.0, 0, -0.0, np.nan, -np.inf, tiny, -0.5], dtype)
    board = values[np.random.default_rng(0).integers(0, 8, (40, 70))].astype(dtype)
    expected = reference.evolve(board, generations)
    fastlife.step(board, generations)
    assert_array_equal(board, expected)


@pytest.mark.parametrize("dtype", ["i2", "i4", "i8", ">i8"])
def test_any_single_bit_is_alive(dtype):
    bits = np.arange(8 * np.dtype(dtype).itemsize, dtype=np.int64)
    board = np.tile((1 << bits).astype(dtype), (3, 1))
    assert_array_equal(fastlife.evolve(board), reference.evolve(np.ones(board.shape)))


@pytest.mark.parametrize("generations", [0, 1, 50])
def test_bools_whose_bytes_are_255(generations):
    cells = soup((50, 70)) * np.uint8(255)
    expected = reference.evolve(cells, generations)
    fastlife.step(cells.view(bool), generations)
    assert_array_equal(cells, expected)


@pytest.mark.parametrize("kind", [int, bool, float])
def test_lists_keep_their_rows_and_type(kind):
    board = soup((2, 5, 6), kind).tolist()
    row, expected = board[1][2], reference.evolve(board)
    fastlife.step(board)
    assert board == expected.tolist()
    assert board[1][2] is row
    assert {type(cell) for cell in row} == {kind}


def test_writable_buffers(tmp_path):
    start, expected = picture("000/111/000"), picture("010/010/010")
    mapped = np.memmap(tmp_path / "board", np.int16, "w+", shape=(3, 3))
    doubles = memoryview(array.array("d", [0] * 9)).cast("B").cast("d", (3, 3))
    bytes_ = memoryview(bytearray(9)).cast("B", (3, 3))
    for board in (mapped, doubles, bytes_, (ctypes.c_int * 3 * 3)()):
        np.asarray(board)[...] = start
        fastlife.step(board)
        assert_array_equal(np.asarray(board), expected)


def test_interleaved_rows_that_do_not_overlap():
    board = np.lib.stride_tricks.as_strided(soup(40), (3, 5), (5, 3))
    expected = reference.evolve(board)
    fastlife.step(board)
    assert_array_equal(board, expected)


@pytest.mark.parametrize("shape", [(0,), (0, 0), (0, 5), (5, 0), (0, 3, 3), (2, 0, 3)])
def test_empty_boards(shape):
    for board in (np.zeros(shape), np.zeros(shape).tolist()):
        shape = np.shape(board)
        assert fastlife.step(board, 3) is None
        assert fastlife.evolve(board).shape == fastlife.neighbors(board).shape == shape
        assert fastlife.history(board, 2).shape == (3, *shape)
        assert_array_equal(fastlife.populations(board, 2), np.zeros((3, *shape[:-2])))
        assert np.all(fastlife.find_cycle(board, 1).period == 1)


def test_other_functions_take_what_step_cannot():
    row = np.array([1, 1, 1, 0], np.uint8)
    for board in (np.broadcast_to(row, (3, 4)), (tuple(row),) * 3, [list(row)] * 3):
        assert_array_equal(fastlife.evolve(board, 2), reference.evolve(board, 2))
        assert_array_equal(fastlife.history(board, 2)[2], reference.evolve(board, 2))
    wide = np.broadcast_to(soup(700), (2, 600, 700))
    assert_array_equal(fastlife.evolve(wide, 3), reference.evolve(wide, 3))


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("shape", [(1, 1), (2, 3, 5, 7), (500, 400)])
def test_neighbors(shape, boundary):
    board = soup(shape, float) * -3
    counts = fastlife.neighbors(board, boundary=boundary)
    assert counts.dtype == np.uint8
    assert_array_equal(counts, sum(reference.windows(board, boundary)) - (board != 0))


@pytest.mark.parametrize("dtype", DTYPES)
def test_evolve_copies_a_small_board_of_any_dtype_and_layout(dtype):
    start = soup((9, 22), dtype)
    start.flags.writeable = False
    for board in (start, start.T, start[:, ::-2], start[:0]):
        for _ in range(2):  # the second call finds the rule compiled, and takes the shortcut
            later = fastlife.evolve(board)
            assert (later.dtype, later.strides) == (board.dtype, board.copy("K").strides)
            assert_array_equal(later, reference.evolve(board) if board.size else board)


@pytest.mark.parametrize("shape", [(5, 9, 11), (2, 3, 9, 11), (5, 300, 311), (2, 3, 300, 311)])
def test_evolve_keeps_the_order_in_memory(shape):
    boards = np.asfortranarray(soup(shape))
    for rule in ("B3/S23", ["B3/S23"] * shape[-3]):
        later = fastlife.evolve(boards, 2, rule=rule)
        assert later.flags.f_contiguous
        assert_array_equal(later, reference.evolve(boards, 2))
