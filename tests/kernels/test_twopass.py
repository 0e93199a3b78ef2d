"""The plain two-pass kernel is right, and every vector path gives its result."""

import numpy as np
import pytest
import reference
from helpers.inputs import BOUNDARIES, RULE_IDS, RULES, soup

import fastlife
from fastlife import _kernels
from fastlife._kernels import twopass

rules = pytest.mark.parametrize("rule", RULES, ids=RULE_IDS)


def plainly(board, generations, rule, boundary):
    before = _kernels.name
    _kernels.select("twopass")
    try:
        return fastlife.evolve(board, generations, rule=rule, boundary=boundary)
    finally:
        _kernels.select(before)


@rules
@pytest.mark.parametrize("boundary", BOUNDARIES, ids="-".join)
def test_the_plain_kernel_matches_the_reference(native, rule, boundary):
    for shape in ((1, 1), (1, 5), (2, 2), (5, 1), (3, 3), (13, 17)):
        board = (soup(shape, density=0.5) * np.uint8(254))[::-1].T
        expected = reference.evolve(board, 1, rule, boundary)
        assert np.array_equal(plainly(board, 1, rule, boundary), expected)
        fastlife.step(board, rule=rule, boundary=boundary)
        assert np.array_equal(board, expected)


@pytest.mark.parametrize("backend", ["twopass"], indirect=True)
def test_the_twopass_backend_steps_every_array_with_it(backend, monkeypatch):
    shapes, kernel = [], twopass.step_board
    monkeypatch.setattr(twopass, "step_board", lambda *a: (shapes.append(a[0].shape), kernel(*a)))
    boards, rules = soup((2, 40, 50), np.float32), ["B3/S23", "B36/S23"]
    for _ in range(2):
        fastlife.step(boards[0], 3)
    counts = fastlife.populations(boards, 2, rule=rules)
    assert shapes == [(40, 50)] * 10
    assert np.array_equal(boards[0], reference.evolve(soup((40, 50)), 6))
    assert counts[2, 1] == reference.evolve(boards[1], 2, rules[1]).sum()


def test_the_shortcut_declines_a_stepper_of_another_kind(twin):
    _kernels.active.known_steppers["B3/S23"] = {"dead": object()}
    assert not _kernels.try_step(soup((5, 5)), 1, "B3/S23", "dead", None, None)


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


@rules
def test_bit_rows_match_the_plain_kernel(native, rule):
    board = soup((40, 1100))
    bits = np.packbits(board, axis=-1)
    fastlife.step_packed(bits, 3, columns=1100, rule=rule, boundary="wrap")
    assert np.array_equal(np.unpackbits(bits, axis=-1, count=1100), plainly(board, 3, rule, "wrap"))


def test_quiet_panels_match_the_plain_kernel(native):
    board = np.pad(soup((12, 12)), ((500, 512), (1000, 1036)))
    expected = np.pad(
        plainly(board[400:620, 900:1120], 64, "Life", "dead"), ((400, 404), (900, 928))
    )
    assert np.array_equal(fastlife.evolve(board, 64), expected)


def test_a_rule_for_each_board_matches_the_plain_kernel(native):
    boards, rules = soup((40, 9, 11)), ["B3/S23", "B36/S23", "B2/S", "B0123/S0458"] * 10
    assert np.array_equal(
        fastlife.evolve(boards, 20, rule=rules), plainly(boards, 20, rules, "dead")
    )


@pytest.mark.parametrize("rule", ["B3/S23", "B36/S23", "B2/S34H", "B3/S2-i34q"])
@pytest.mark.parametrize("engine", ["tiles", "hashlife"])
def test_the_plane_matches_the_plain_kernel(native, engine, rule):
    board = np.pad(soup((40, 40)), 30)
    universe = fastlife.Universe(board, rule=rule)
    universe.step(29, engine=engine)
    assert np.array_equal(universe[0:100, 0:100], plainly(board, 29, rule, "dead"))
