"""Ordinary calls of `step` go to the backend without being checked in Python."""

import numpy as np
import pytest
import reference
from helpers.inputs import soup

import fastlife
from fastlife import _kernels
from fastlife._arrays import stepping
from fastlife._rules import tables


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.float64])
@pytest.mark.parametrize("shape", [(3, 3), (64, 64), (720, 1280)])
def test_the_shortcut_is_taken(twin, monkeypatch, dtype, shape):
    board = soup(shape, dtype)
    expected = reference.evolve(board, 2, boundary="wrap")
    fastlife.step(board, boundary="wrap")
    monkeypatch.setattr(stepping, "_step_array", lambda *_: pytest.fail("took the long way"))
    fastlife.step(board, boundary="wrap")
    assert np.array_equal(board, expected)


@pytest.mark.parametrize(
    ("shape", "generations", "options"),
    [
        ((1, 1, 64, 64), 1, {}),
        ((2, 3, 20, 20), 2, {"rule": fastlife.Rule("HighLife")}),
        ((50, 4, 4), 1, {}),
        ((64, 64), np.int64(1), {"workers": np.int32(2)}),
        ((64, 64), np.uint8(40), {"boundary": ["wrap", "dead"]}),
    ],
)
def test_every_ordinary_spelling_takes_it(native, monkeypatch, shape, generations, options):
    board = soup(shape)
    fastlife.step(board, generations, **options)
    monkeypatch.setattr(stepping, "_step_array", lambda *_: pytest.fail("took the long way"))
    fastlife.step(board, generations, **options)
    options.pop("workers", None)
    assert np.array_equal(board, reference.evolve(soup(shape), 2 * generations, **options))


def test_rules_are_forgotten_one_at_a_time(twin):
    board, sizes = soup((4, 4)), []
    for code in range(1100):
        fastlife.step(board, rule=fastlife.Rule.from_counts(*tables.counts_of(code)))
        sizes.append(len(_kernels.active.known_steppers))
    assert sizes == sorted(sizes)
    assert 500 < sizes[-1] < 1100
