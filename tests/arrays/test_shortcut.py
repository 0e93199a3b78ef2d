"""Ordinary calls of `step` go to the backend without being checked in Python."""

import numpy as np
import pytest
import reference
from helpers.inputs import soup

import fastlife
from fastlife._arrays import functions


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.float64])
@pytest.mark.parametrize("shape", [(3, 3), (64, 64), (720, 1280)])
def test_the_shortcut_is_taken(twin, monkeypatch, dtype, shape):
    board = soup(shape, dtype)
    expected = reference.evolve(board, 2, boundary="wrap")
    fastlife.step(board, boundary="wrap")
    monkeypatch.setattr(functions, "_step_array", lambda *_: pytest.fail("took the long way"))
    fastlife.step(board, boundary="wrap")
    assert np.array_equal(board, expected)
