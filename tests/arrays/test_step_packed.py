"""`step_packed` against the reference, and what it refuses."""

import tracemalloc

import numpy as np
import pytest
import reference
from helpers.inputs import BOUNDARIES, RULE_IDS, RULES, soup
from helpers.processes import ctrl_c_after
from numpy.testing import assert_array_equal

import fastlife

ORDERS = ["big", "little"]


def packed(board, order="big"):
    return np.packbits(board, axis=-1, bitorder=order)


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_every_width_and_boundary(backend, order, boundary):
    for shape in [
        (1, 1),
        (2, 7),
        (3, 8),
        (9, 9),
        (35, 127),
        (8, 256),
        (70, 263),
        (5, 513),
        (33, 1100),
    ]:
        board = soup(shape)
        bits = packed(board, order)
        bits[:, -1] |= ~packed(np.ones(shape[1], bool), order)[-1]  # these bits must be ignored
        for generations in 1, 3:  # the second call takes the shortcut
            options = {"rule": RULES[-1], "boundary": boundary}
            fastlife.step_packed(bits, generations, columns=shape[1], bitorder=order, **options)
            board = reference.evolve(board, generations, **options)
            assert_array_equal(bits, packed(board, order))


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("rule", [*RULES, "B013/S2"], ids=[*RULE_IDS, "b0"])
def test_every_circuit(backend, order, rule):
    bits = packed(board := soup((41, 600)), order)
    fastlife.step_packed(bits, 3, bitorder=order, rule=rule)
    assert_array_equal(bits, packed(reference.evolve(board, 3, rule=rule), order))


@pytest.mark.parametrize("shape", [(2100, 4099), (20, 400_000), (300, 40, 700)])
def test_threads_and_long_rows(tuned, shape):
    bits = packed(board := soup(shape))
    fastlife.step_packed(bits, 2, columns=shape[-1], boundary="wrap", workers=3)
    assert_array_equal(bits, packed(fastlife.evolve(board, 2, boundary="wrap")))


@pytest.mark.parametrize(
    "view",
    [np.s_[:, 2:-3, 1:-1], np.s_[:, ::-1], np.s_[..., ::-1], np.s_[..., ::2], np.s_[::2, ::3]],
)
def test_only_the_view_changes(backend, view):
    memory = packed(soup((3, 30, 800)))
    expected = memory.copy()
    expected[view] = packed(reference.evolve(np.unpackbits(memory[view], axis=-1), 2))
    fastlife.step_packed(memory[view], 2)
    assert_array_equal(memory, expected)


def test_a_rule_and_a_count_for_each_board(backend):
    boards = soup((2, 3, 20, 29)).swapaxes(0, 1)
    bits = packed(boards.swapaxes(0, 1)).swapaxes(0, 1)
    bits[..., -1] |= 1
    options = {"generations": [[0], [1], [5]], "rule": [["B36/S23", RULES[-1]]] * 2 + [RULES[:2]]}
    fastlife.step_packed(bits, columns=29, **options)
    assert_array_equal(bits, packed(fastlife.evolve(boards, **options)))


def test_a_file_is_stepped_with_a_few_rows_of_scratch(twin, tmp_path):
    bits = np.memmap(tmp_path / "bits", np.uint8, "w+", shape=(8000, 1000))
    bits[:] = packed(board := soup((8000, 8000)))
    tracemalloc.start()
    fastlife.step_packed(bits, workers=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < bits.size // 4
    assert_array_equal(
        np.fromfile(tmp_path / "bits", np.uint8), packed(fastlife.evolve(board)).flat
    )


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"columns": 16}, ValueError, "hold 17 to 24 cells"),
        ({"columns": 25}, ValueError, "hold 17 to 24 cells"),
        ({"columns": 20.0}, TypeError, "columns"),
        ({"bitorder": "middle"}, ValueError, "'big' or 'little'"),
        ({"rule": "Star Wars"}, ValueError, "two states"),
        ({"rule": "Bosco"}, ValueError, "3x3"),
        ({"rule": "B3/S23:T5,5"}, ValueError, "grid"),
        ({"generations": -1}, ValueError, "generations"),
        ({"boundary": "open"}, ValueError, "boundary"),
    ],
)
def test_bad_options_change_nothing(twin, options, error, cause):
    fastlife.step(np.zeros((3, 3), np.uint8), rule="Bosco")  # the shortcut then knows the rule
    bits = packed(board := soup((10, 24)))
    with pytest.raises(error, match=cause):
        fastlife.step_packed(bits, **options)
    assert_array_equal(bits, packed(board))


@pytest.mark.parametrize("bits", [[[1, 2]], *(np.ones((3, 3), kind) for kind in "?bQd")])
def test_only_uint8_is_taken(twin, bits):
    with pytest.raises(TypeError, match=r"np\.packbits"):
        fastlife.step_packed(bits)


def test_ctrl_c_leaves_a_whole_generation(backend):
    board = np.zeros((600, 600), np.uint8)
    board[5::10, 4:7] = 1  # blinkers, which would be out of step after half a generation
    board[300, 300] = 1  # it dies, which shows that stepping began
    bits = packed(board)
    with ctrl_c_after(0.1):
        fastlife.step_packed(bits, 10**15)
    assert any(np.array_equal(bits, packed(fastlife.evolve(board, n))) for n in (1, 2))


def test_a_flattened_board_is_told_of_the_axis(twin):
    with pytest.raises(ValueError, match="axis=-1"):
        fastlife.step_packed(np.packbits(np.ones((8, 8), bool)))
