"""The plain two-pass kernel is right, and every vector path gives its result."""

import numpy as np
import pytest
import reference
from helpers.inputs import BOUNDARIES, RULE_IDS, RULES, soup

import fastlife
from fastlife._arrays.rules import compiled_rule
from fastlife._native.arrays import twopass

rules = pytest.mark.parametrize("rule", RULES, ids=RULE_IDS)


def plainly(board, generations, rule, boundary):
    cells = (board != 0).astype(np.uint8)
    for single in cells.reshape(-1, *cells.shape[-2:]):
        for _ in range(generations):
            twopass.step_board(single, compiled_rule(rule, boundary))
    return cells


@rules
@pytest.mark.parametrize("boundary", BOUNDARIES, ids="-".join)
def test_the_plain_kernel_matches_the_reference(native, rule, boundary):
    for shape in ((1, 1), (1, 5), (2, 2), (5, 1), (3, 3), (13, 17)):
        board = (soup(shape, density=0.5) * np.uint8(254))[::-1].T
        expected = reference.evolve(board, 1, rule, boundary)
        through_step = board.copy(order="K")
        twopass.step_board(board, compiled_rule(rule, boundary))
        fastlife.step(through_step, rule=rule, boundary=boundary)
        assert np.array_equal(board, expected)
        assert np.array_equal(through_step, expected)


@rules
@pytest.mark.parametrize(
    ("shape", "dtype", "generations"),
    [
        pytest.param((23, 11), np.uint8, 1, id="narrow sweep"),
        pytest.param((43, 701), np.uint8, 1, id="slices"),
        pytest.param((43, 1344), np.uint8, 1, id="aligned slices"),
        pytest.param((19, 2701), np.uint8, 1, id="wide sweep"),
        pytest.param((19, 2752), np.uint8, 1, id="aligned sweep"),
        pytest.param((90, 301), np.float32, 1, id="staged"),
        pytest.param((90, 301), np.uint8, 20, id="banded sheet"),
        pytest.param((70, 9, 11), np.uint8, 20, id="stacked sheet"),
    ],
)
def test_vector_paths_match_the_plain_kernel(native, rule, shape, dtype, generations):
    for boundary in BOUNDARIES[1::2]:
        for board in (soup(shape, dtype), soup(shape, dtype).swapaxes(-1, -2)):
            expected = plainly(board, generations, rule, boundary)
            fastlife.step(board, generations, rule=rule, boundary=boundary)
            assert np.array_equal(board, expected)
