"""A list or an array of rules gives each board of a stack its own."""

import numpy as np
import pytest
import reference
from helpers.inputs import RULES, soup
from numpy.testing import assert_array_equal

import fastlife
from fastlife import Rule


def random_rules(*stack):
    return np.random.default_rng(5).random((*stack, 2, 9)) < 0.4


def as_rule(truths):
    return Rule.from_counts(*map(np.flatnonzero, truths))


@pytest.mark.parametrize("boundary", ["wrap", ("alive", "dead")])
@pytest.mark.parametrize(
    ("shape", "generations"),
    [
        ((300, 9, 11), 1),
        ((300, 9, 11), 7),
        ((20, 9, 11), 40),
        ((3, 5, 5), 2),
        ((3, 70, 100), 1),
        ((3, 900, 1500), 9),
    ],
)
def test_each_board_follows_its_own_rule(backend, shape, generations, boundary):
    truths = random_rules(shape[0])
    for boards in (soup(shape), soup(shape, np.float32).swapaxes(1, 2)):
        expected = [
            fastlife.evolve(board, generations, rule=as_rule(rule), boundary=boundary)
            for board, rule in zip(boards, truths, strict=True)
        ]
        fastlife.step(boards, generations, rule=truths, boundary=boundary, workers=2)
        assert np.array_equal(boards, expected)


@pytest.mark.parametrize("rules", [RULES * 7, [as_rule(rule) for rule in random_rules(42)]])
def test_every_function_takes_a_list(twin, rules):
    boards, counts = soup((42, 5, 6)), np.arange(42) % 5
    pairs = list(zip(boards, rules, strict=True))
    expected = np.array([[reference.evolve(b, n, rule) for b, rule in pairs] for n in range(5)])
    assert np.array_equal(fastlife.history(boards, 4, rule=rules), expected)
    assert np.array_equal(list(fastlife.frames(boards, 4, rule=rules)), expected)
    assert np.array_equal(fastlife.populations(boards, 4, rule=rules), expected.sum((2, 3)))
    assert np.array_equal(fastlife.evolve(boards, counts, rule=rules), expected[counts, range(42)])
    cycles = fastlife.find_cycle(boards, 60, rule=rules)
    found = list(zip(cycles.start, cycles.period, strict=True))
    assert found == [reference.cycle(board, 60, rule=rule) for board, rule in pairs]


def test_rules_broadcast(twin):
    boards, truths = soup((4, 6, 7, 8))[::2, :3], random_rules(2, 1)
    expected = [reference.evolve(boards[i], 3, as_rule(truths[i, 0])) for i in range(2)]
    assert np.array_equal(fastlife.evolve(boards, 3, rule=truths.tolist()), expected)
    assert np.array_equal(fastlife.evolve(boards[1, 0], 3, rule=truths[1, 0]), expected[1][0])
    names = np.array([str(as_rule(rule)) for rule in truths[:, 0]])
    fastlife.step(boards, 3, rule=names[:, None])
    assert np.array_equal(boards, expected)
    assert fastlife.evolve(soup((0, 4, 4)), rule=[]).shape == (0, 4, 4)


@pytest.mark.parametrize(
    ("rule", "error", "advice"),
    [
        (["Life", "Seeds"], ValueError, "one for each board"),
        (random_rules(2), ValueError, "one for each board"),
        (np.ones((3, 9, 2), bool), ValueError, r"\(\.\.\., 2, 9\)"),
        (["Life", "Life", "B9/S"], ValueError, "B9/S"),
        (["Life", "Life", "Life:T4,4"], ValueError, "boundary="),
        (["Life", "Life", None], TypeError, "rule must be"),
        (None, TypeError, "rule must be"),
    ],
)
def test_bad_rules_change_nothing(twin, rule, error, advice):
    boards = soup((3, 4, 4))
    with pytest.raises(error, match=advice):
        fastlife.step(boards, rule=rule)
    assert np.array_equal(boards, soup((3, 4, 4)))


def test_probabilities_are_still_truths_but_get_a_warning():
    chances, board = np.zeros((2, 9)), soup((9, 9))
    chances[0, 3], chances[1, 2:4] = 0.9, 1
    with pytest.warns(UserWarning, match=r"Rule\.from_function"):
        assert np.array_equal(fastlife.evolve(board, rule=chances), reference.evolve(board))


def seeded():
    return np.random.default_rng(1)


def noisy(state, count):
    return {(state + count) % 3: 0.6}


@pytest.mark.parametrize(
    ("shape", "generations"),
    [
        ((16, 16), 1),
        ((9, 20), 12),
        ((40, 70), 60),
        ((1, 300), 9),
        ((370, 370), 2),
        ((130, 128), 40),
    ],
)
@pytest.mark.parametrize("dtype", [np.uint8, np.int16])
def test_scattered_groups_run_as_their_rules_would_alone(twin, shape, generations, dtype):
    choices = ["B3/S23", "B36/S23", "B2-a/S12", "W110", "345/2/4", "R2,C2,S5-9,B6-8"]
    choices += [Rule.from_function(noisy, states=3)]
    chosen = np.random.default_rng(0).integers(0, len(choices), 40 if shape[0] < 100 else 12)
    chosen[-3:] = 4
    boards, rules = soup((len(chosen), *shape)).astype(dtype), [choices[i] for i in chosen]
    wanted = np.empty_like(boards)
    for number, rule in enumerate(choices):  # a board's noise depends on its place in the stack
        results = fastlife.evolve(boards, generations, rule=rule, boundary="wrap", rng=seeded())
        wanted[chosen == number] = results[chosen == number]
    options = {"rule": rules, "boundary": "wrap", "workers": 2}
    out = np.empty_like(boards)
    assert_array_equal(
        fastlife.evolve(boards, generations, out=out, rng=seeded(), **options), wanted
    )
    assert_array_equal(fastlife.evolve(boards, generations, rng=seeded(), **options), wanted)
    fastlife.step(boards, generations, rng=seeded(), **options)
    assert_array_equal(boards, wanted)


def test_a_bad_thread_setting_changes_no_board(twin, monkeypatch):
    rules, boards = ["Life"] * 8 + ["B2-a/S12"], soup((9, 800, 800))
    fastlife.step(boards.copy(), rule=rules, workers=1)
    monkeypatch.setattr("fastlife._shared.machine._rest_until", 0)
    monkeypatch.setenv("FASTLIFE_NUM_THREADS", "many")
    with pytest.raises(ValueError, match="FASTLIFE_NUM_THREADS"):
        fastlife.step(boards, rule=rules)
    assert_array_equal(boards, soup((9, 800, 800)))
