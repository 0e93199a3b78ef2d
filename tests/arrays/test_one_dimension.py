"""Rules that look only along a row, and the 1-D boards that they take."""

from functools import cache

import counting_reference as reference
import numpy as np
import pytest
from helpers.inputs import mixture, soup
from helpers.processes import ctrl_c_after
from numpy.testing import assert_array_equal

import fastlife
from fastlife import Rule
from fastlife._shared import machine as worker_choice

EDGES = ["dead", "wrap", "alive"]
RULES = {
    "elementary": Rule("W110"),
    "still": Rule("W204"),
    "wide": Rule.from_cells(lambda c: (c[0] + c[2] * c[3] + c[6]) % 2, neighborhood=[1] * 7),
    "totalistic": Rule.from_function(
        lambda s, n: 777 // 3**n % 3, states=3, neighborhood=[1, 1, 1], weights=[0, 1, 2]
    ),
    "ageing": Rule(f"{Rule('W30')}/4"),
    "blind": Rule.from_function(lambda s, n: (s + 1) % 3, states=3, neighborhood=[1, 0, 1]),
    "chance": Rule.from_function(lambda s, n: {1 - s: (1 + n) / 4}, neighborhood=[1, 0, 1]),
}


def test_every_elementary_rule(backend):
    row = soup(70)
    for number in range(256):
        edge = EDGES[number % 3]
        later = fastlife.evolve(row, 3, rule=f"W{number}", boundary=edge)
        assert_array_equal(later, reference.elementary(row, 3, number, edge), number)


def test_the_centre_column_of_rule_30(backend):
    row = np.arange(61) == 30
    column = fastlife.history(row, 29, rule="Rule 30")[:, 30]
    assert "".join(map(str, column)) == "110111001100010110010011101011"  # A051023 in the OEIS


@pytest.mark.parametrize("edge", EDGES)
@pytest.mark.parametrize("number", [30, 45, 110])
def test_rows_of_every_length(tuned, number, edge):
    options = {"rule": f"W{number}", "boundary": edge}
    for length in (1, 2, 7, 33, 63, *range(64, 73), 129, 256, 511, 512, 513, 1024, 9001):
        row = soup(length, seed=length)
        frames = [reference.elementary(row, generations, number, edge) for generations in (0, 4, 8)]
        assert_array_equal(fastlife.evolve(row, 8, **options), frames[2], length)
        assert_array_equal(fastlife.history(row, 9, every=4, **options), frames)
        assert_array_equal(fastlife.populations(row, 9, every=4, **options), np.sum(frames, axis=1))
        for order in ("big", "little"):
            bits = np.packbits(row, bitorder=order)
            fastlife.step_packed(bits, 8, columns=length, bitorder=order, **options)
            assert_array_equal(bits, np.packbits(frames[2], bitorder=order))


@cache
def wanted_of(shape, generations, edge):
    return reference.elementary(soup(shape), generations, 30, edge)


@pytest.mark.parametrize("generations", [0, 1, 40])
@pytest.mark.parametrize(
    "shape",
    [(7, 90), (8, 90), (70, 149), (3, 2, 70), (2, 1, 5), (90, 1, 31), (9, 1, 3001)],
    ids=str,
)
def test_the_rows_of_any_board_are_independent(tuned, monkeypatch, shape, generations):
    monkeypatch.setattr(worker_choice, "WORK_PER_THREAD", 1)
    start = soup(shape) * np.uint8(3)
    mirrored = start[..., ::-1].copy()[..., ::-1]
    for edge, board in zip(EDGES, [start, np.asfortranarray(start, "f4"), mirrored], strict=True):
        options = {"rule": "W30", "boundary": ("alive", edge), "workers": 3}
        frames = fastlife.history(board, generations, **options)
        counts = fastlife.populations(board, generations, **options)
        fastlife.step(board, generations, **options)
        assert_array_equal([board, frames[-1]], [wanted_of(shape, generations, edge)] * 2)
        assert_array_equal(counts, frames.sum(axis=(-2, -1)))


def test_each_row_of_a_stack_has_its_own_rule_and_count(backend):
    rows, numbers, counts = soup((4, 1, 50)), [30, 90, 30, 0], [5, 2, 0, 1]
    wanted = list(map(reference.elementary, rows, counts, numbers))
    assert_array_equal(fastlife.evolve(rows, counts, rule=[f"W{n}" for n in numbers]), wanted)


@pytest.mark.parametrize("name", RULES)
def test_a_row_runs_as_a_board_of_one_row(backend, name):
    rule = RULES[name]
    row, options = mixture(41, rule.states), {"rule": rule, "boundary": "wrap", "rng": 2}
    frames = fastlife.history(row[None], 3, **options)[:, 0]
    assert_array_equal(fastlife.history(row, 3, **options), frames, strict=True)
    assert_array_equal(list(fastlife.frames(row, 3, **options)), frames, strict=True)
    assert_array_equal(fastlife.populations(row, 3, **options), np.count_nonzero(frames, axis=1))
    assert fastlife.populations(row, 3, by_state=True, **options).shape == (4, rule.states)
    assert_array_equal(fastlife.evolve(row, 3, **options), frames[3], strict=True)
    assert_array_equal(fastlife.evolve(row, 3, out=np.empty_like(row), **options), frames[3])
    spaced = np.repeat(row, 2).astype(float)[::2]
    for board in (row.copy(), row.tolist(), spaced, bytearray(row)):
        fastlife.step(board, 3, **options | {"rng": np.random.default_rng(2)})
        assert list(board) == frames[3].tolist()
    if not rule.is_random:
        cycle = fastlife.find_cycle(row[:7], 3000, rule=rule)
        assert cycle.found
        assert cycle == fastlife.find_cycle([row[:7]], 3000, rule=rule)


@pytest.mark.parametrize("name", ["elementary", "totalistic", "chance"])
def test_a_row_too_long_for_the_shortcut(twin, name):
    row, options = mixture(700_001, RULES[name].states), {"rule": RULES[name], "rng": 1}
    later = fastlife.evolve(row, 7, **options)
    assert_array_equal(later[:900], fastlife.evolve(row[:1000], 7, **options)[:900])
    assert_array_equal(later, fastlife.evolve(row[None], 7, **options)[0])


def test_a_ring_leaps_over_its_cycles(twin):
    ring = soup(101)
    later = fastlife.evolve(ring, 101 * 10**15 + 3, rule="W240", boundary="wrap")
    assert_array_equal(later, np.roll(ring, 3))


def test_neighbors_along_a_row(backend):
    assert fastlife.neighbors([1, 0, 5, 1], neighborhood=[4, 2, 1]).tolist() == [2, 5, 3, 6]
    mask = [[0, 0, 0], [1, 0, 1], [0, 0, 0]]
    assert fastlife.neighbors([1, 0, 5], neighborhood=mask, boundary="wrap").tolist() == [1, 2, 1]
    with pytest.raises(ValueError, match="rows and columns"):
        fastlife.neighbors([1, 0, 1], neighborhood="moore")


@pytest.mark.parametrize("rule", ["Life", "WireWorld", ["W30"], Rule("Bosco")], ids=str)
def test_any_other_rule_refuses_a_row(twin, rule):
    row = soup(16)
    fastlife.step(soup((1, 16, 16)), rule=rule)  # so that the shortcut knows the rule
    for function in (fastlife.step, fastlife.evolve, fastlife.history, fastlife.find_cycle):
        with pytest.raises(ValueError, match=r"rows and columns.*along a row"):
            function(row, 1, rule=rule)
    with pytest.raises(ValueError, match="rows and columns"):
        fastlife.step_packed(row, rule=rule)
    assert_array_equal(row, soup(16))


def test_ctrl_c_leaves_all_rows_at_one_generation(twin):
    board = np.zeros((2, 3, 5000), np.uint8)
    board[:, :, 0] = 1
    with ctrl_c_after(0.1):
        fastlife.step(board, 10**15, rule="W240", boundary="wrap")
    assert (board.sum(axis=2) == 1).all()
    assert (board == board[:, :1]).all()


def test_domany_and_kinzel_decay_at_the_critical_point(twin):
    """Directed site percolation at p = 0.705485 loses density as t to the power of -0.1595."""
    rule = Rule.from_function(
        lambda s, n: {1: 0.705485, 0: 0.294515} if n else 0, neighborhood=[1, 0, 1]
    )
    options = {"every": 50, "rule": rule, "boundary": "wrap", "rng": 1}
    counts = fastlife.populations(np.ones(30_000, np.uint8), 800, **options)[1:]
    slope = np.polyfit(np.log(np.arange(1, len(counts) + 1)), np.log(counts), 1)[0]
    assert slope == pytest.approx(-0.16, abs=0.02)
