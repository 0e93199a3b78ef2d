"""Rules with more states or wider neighbourhoods, against the plain reference."""

from functools import cache
from itertools import cycle

import counting_reference as reference
import numpy as np
import pytest
from helpers.backends import on_the_fallback
from helpers.inputs import BOUNDARIES, RULES, map_rule, mixture, soup
from helpers.processes import PRELUDE, ctrl_c_after, on_linux, output_of
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import fastlife
from fastlife import Rule, _kernels
from fastlife._kernels.fallback import counting
from fastlife._shared import machine as worker_choice

LOPSIDED = [[1, 0, 0, 1, 1], [0, 0, 1, 0, 0], [0, 1, 1, 0, 1]]
DISC = np.hypot(*np.ogrid[-10:11, -10:11]) <= 10
DIAMOND = sum(map(abs, np.ogrid[-4:5, -4:5])) <= 4


def scrambled(states):
    return lambda state, count: (state * 7 + count * count // 3 + state * count) % states


def successors(states):
    return np.roll(np.eye(states, dtype=int), 1, axis=1)


def bugs(state, count):
    return int(100 <= count <= 130 + 40 * state)


# Between them, these take every size of count, kind of mask and way of deciding.
FUNCTIONS = {
    "tiny": (lambda state, count: (0, 2, 3, 1 if count in (1, 2) else 3)[state], {"states": 4}),
    "ages": (
        lambda s, n: min(s + 1, 8) * (n == 3 or (s and n == 2)),
        {"states": 9, "weights": [0] + [1] * 8},
    ),
    "pieces": (lambda s, n: (s + (n % 7 == s % 3)) % 40, {"states": 40, "neighborhood": 4}),
    "256 states": (scrambled(256), {"states": 256}),
    "radius 2": (lambda state, count: int(count + state > 12), {"neighborhood": 2}),
    "wide": (bugs, {"neighborhood": 8}),
    "many starts": (lambda s, n: n // 20 % 3, {"states": 3, "neighborhood": 8}),
    "parity": (lambda state, count: count % 2, {"neighborhood": 8}),
    "disc": (bugs, {"neighborhood": DISC}),
    "lopsided": (scrambled(3), {"states": 3, "neighborhood": LOPSIDED, "weights": [1, 0, 4]}),
    "a row": (scrambled(3), {"states": 3, "neighborhood": [[1, 1, 1]]}),
    "a column": (scrambled(3), {"states": 3, "neighborhood": [[1], [1], [0], [1], [1]]}),
    "no neighbours": (lambda s, n: (s + 1) % 3, {"states": 3, "neighborhood": [[0]]}),
    "heavy, with no neighbours": (
        lambda s, n: (s + 1) % 3,
        {"states": 3, "neighborhood": [[0]], "weights": [0, 1, 300]},
    ),
    "by state": (lambda s, n: (n // 8 + 9) % 60, {"states": 60, "weights": range(60)}),
    "radius 6": (lambda s, n: int(60 < n + 9 * s < 95), {"neighborhood": 6}),
    "tall": (lambda s, n: int(9 < n + s < 15), {"neighborhood": np.ones((9, 3))}),
    "diamond": (scrambled(4), {"states": 4, "neighborhood": DIAMOND}),
    "heavy cells": (
        lambda s, n: n // 100 % 3,
        {"states": 3, "neighborhood": LOPSIDED, "weights": [0, 1, 200]},
    ),
    "heavy runs": (
        lambda s, n: n // 999 % 3,
        {"states": 3, "neighborhood": DIAMOND, "weights": [0, 1, 4000]},
    ),
    "numbered": (scrambled(3), {"states": 3, "neighborhood": [[1, 2, 1], [2, 3, 2], [1, 2, 0]]}),
    "large numbers": (lambda s, n: n % 7 % 2, {"neighborhood": [[300, 1, 0, 20, 7]]}),
    "huge numbers": (lambda s, n: n % 7 % 2, {"neighborhood": [[70_000], [0], [3]]}),
    "cyclic": (lambda s, n: (s + (n > 0)) % 5, {"states": 5, "weights": successors(5)}),
    "long cycle": (lambda s, n: (s + (n < 1)) % 256, {"states": 256, "weights": successors(256)}),
    "wide cycle": (
        scrambled(3),
        {"states": 3, "neighborhood": 60 * np.array(LOPSIDED) + 1, "weights": successors(3)},
    ),
    "rivals": (
        scrambled(3),
        {"states": 3, "neighborhood": [[2, 1, 5]], "weights": [[0, 0, 4], [0, 0, 0], [0, 1, 0]]},
    ),
    "pairs": (scrambled(3), {"states": 3, "weights": [[1, 2, 3], [0, 50, 7], [2, 2, 0]]}),
    "heavy": (lambda s, n: n // 9000 % 3, {"states": 3, "weights": [300, 0, 9001]}),
}
ages = pytest.mark.parametrize("states", [3, 16, 17, 256])


@cache
def made(name):
    return Rule.from_function(FUNCTIONS[name][0], **FUNCTIONS[name][1])


@cache  # every backend is checked against the same slow result
def expected(name, shape, generations, boundary):
    function, options = FUNCTIONS[name]
    board = mixture(shape, made(name).states)
    return reference.evolve(board, generations, function, boundary=boundary, **options)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_kind_of_function(tuned, name):
    rule, shapes = made(name), [(1, 1), (2, 7), (9, 1), (23, 33), (3, 5, 64), (12, 131)]
    for index, boundary in enumerate(BOUNDARIES):
        for shape in shapes[index % 3 :: 3]:
            board = mixture(shape, rule.states)
            for generations in (1, 2):  # the second call may take the shortcut
                fastlife.step(board, rule=rule, boundary=boundary)
                assert_array_equal(board, expected(name, shape, generations, boundary), shape)


@pytest.mark.parametrize("name", ["tiny", "256 states", "wide", "lopsided"])
@pytest.mark.parametrize("dtype", ["u1", "<i2", ">u2", "i4", "i8", "f2", "f4", ">f4", "f8", "g"])
def test_every_dtype_and_layout(tuned, name, dtype):
    rule = made(name)
    for generations, boundary in ((1, BOUNDARIES[2]), (1, BOUNDARIES[1]), (5, BOUNDARIES[4])):
        start = mixture((2, 9, 70), rule.states, dtype) * (1 if rule.states > 2 else 3)
        gapped = np.full((2, 18, 140), 99, dtype)[:, ::-2, ::-2]
        gapped[...] = start
        wanted = expected(name, start.shape, generations, boundary)
        for board in (start.astype(dtype), np.asfortranarray(start, dtype), gapped):
            later = fastlife.evolve(board, generations, rule=rule, boundary=boundary)
            fastlife.step(board, generations, rule=rule, boundary=boundary)
            assert later.dtype == board.dtype
            assert_array_equal([board, later], [wanted, wanted])
        assert np.count_nonzero(gapped.base == 99) >= 3 * gapped.size


@given(
    states=st.integers(2, 20),
    reach=st.tuples(st.integers(0, 3), st.integers(0, 3)),
    shape=st.tuples(st.integers(1, 8), st.integers(1, 70)),
    boundary=st.sampled_from(BOUNDARIES),
    seed=st.integers(0, 999),
)
@settings(max_examples=settings().max_examples // 3)
def test_any_small_rule(tuned, states, reach, shape, boundary, seed):
    random = np.random.default_rng(seed)
    mask = random.random([2 * side + 1 for side in reach]) < random.choice([0.5, 1])
    mask = mask * random.integers(1, random.choice([2, 2, 4]), mask.shape)
    weights = random.integers(0, random.choice([2, 4, 12]), (states,) * random.choice([1, 1, 2]))
    if weights.ndim == 2 and random.random() < 0.5:
        weights *= np.eye(states, dtype=int)[random.integers(0, states, states)]
    table = random.integers(0, states, (states, random.integers(1, 9)))
    options = {"states": states, "neighborhood": mask, "weights": weights}

    def function(state, count):
        return table[state, count // 3 % table.shape[1]]

    board = mixture(shape, states, seed=seed)
    assert_array_equal(
        fastlife.evolve(board, 2, rule=Rule.from_function(function, **options), boundary=boundary),
        reference.evolve(board, 2, function, boundary=boundary, **options),
    )


@ages
@pytest.mark.parametrize(
    "base", [*RULES, "B03/S23", map_rule([1, *soup(511)])], ids=lambda r: r[:9]
)
def test_generations_is_a_two_state_rule_with_ages(tuned, base, states):
    for boundary, order, rows in zip(BOUNDARIES[1::2], "CFCF", (17, 21, 1, 21), strict=True):
        board = np.array(mixture((rows, 75), states), order=order)
        wanted = reference.with_ages(board, 4, base, states, boundary)
        fastlife.step(board, 4, rule=f"{base}/{states}", boundary=boundary)
        assert_array_equal(board, wanted)


@pytest.mark.parametrize("base", ["B2/S345", "B02-a/S12"])
@pytest.mark.parametrize("dtype", ["u1", "i4"])
def test_generations_on_every_small_count_of_rows(tuned, base, dtype):
    for rows in range(1, 19):
        for boundary in BOUNDARIES[rows % 3 :: 3] if rows > 1 else BOUNDARIES:
            board = mixture((rows, 70), 4).astype(dtype)
            wanted = reference.with_ages(board, 2, base, 4, boundary)
            fastlife.step(board, 2, rule=f"{base}/4", boundary=boundary)
            assert_array_equal(board, wanted, f"{rows} rows, {boundary}")


@pytest.mark.parametrize("states", [3, 4, 5, 17, 256])
@pytest.mark.parametrize("base", ["B2/S345", "B03/S23", "B2/S13H", "B2-a/S12"])
def test_long_runs_of_generations(tuned, base, states):
    shapes = (67, 90), (70, 9, 11), (2, 130, 131)
    for index, boundary in enumerate(BOUNDARIES):
        board = np.array(mixture(shapes[index % 3], states), order="CF"[index % 3 == 0 < index])
        wanted = reference.with_ages(board, 21, base, states, boundary)
        fastlife.step(board, 21, rule=f"{base}/{states}", boundary=boundary)
        assert_array_equal(board, wanted)


@pytest.mark.parametrize("shape", [(1100, 1030), (900, 20, 20)], ids=str)
def test_threads_share_a_long_run_of_generations(native, monkeypatch, shape):
    monkeypatch.setattr(worker_choice, "WORK_PER_THREAD", 1)
    board, options = mixture(shape, 4), {"rule": "Star Wars", "boundary": "wrap", "workers": 3}
    later = fastlife.evolve(board, 12, **options)
    for _ in range(12):
        fastlife.step(board, **options)
    assert np.array_equal(later, board)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_board_of_a_stack_runs_as_it_would_alone(tuned, name):
    rule, shapes = made(name), [(70, 6, 1), (41, 5, 16), (9, 20, 31), (150, 3, 7)]
    for index, boundary in enumerate(BOUNDARIES):
        shape, options = shapes[index % 4], {"rule": rule, "boundary": boundary}
        boards = mixture(shape, rule.states, ["u1", "i4", "u1"][index % 3])
        counts = np.arange(len(boards)) % 4 if index % 2 else np.array(3)
        each = zip(boards, np.broadcast_to(counts, len(boards)), strict=True)
        wanted = [fastlife.evolve(board, count, **options) for board, count in each]
        assert_array_equal(fastlife.evolve(boards, counts, **options), wanted)


@pytest.mark.parametrize("name", [*FUNCTIONS, "B02ai/S23-a/C4"])
def test_bundles_of_every_number_of_lanes(native, name):
    """Most of these stacks end in a narrower bundle, and some need their boards staged."""
    rule = made(name) if name in FUNCTIONS else Rule(name)
    shapes = [(2, 40, 9), (7, 16, 32), (20, 9, 50), (33, 8, 8), (74, 16, 16), (300, 3, 5)]
    shapes += [(200, 4, 4), (141, 5, 7)]
    for shape, boundary in zip(cycle(shapes), BOUNDARIES):
        boards, options = mixture(shape, rule.states), {"boundary": boundary}
        wanted = [fastlife.evolve(board, 5, rule=rule, **options) for board in boards]
        assert_array_equal(fastlife.evolve(boards, 5, rule=rule, **options), wanted)


@pytest.mark.parametrize("name", [*FUNCTIONS, "R4,C2,S9-20,B11-15,NC", "B02ai/S23-a/C4"])
def test_a_dead_wall_is_blank_in_scratch_that_a_wider_bundle_has_used(native, name):
    rule = made(name) if name in FUNCTIONS else Rule(name)
    for shape in ((170, 8, 48), (265, 2, 128), (41, 3, 64), (100, 4, 32)):
        boards = mixture(shape, rule.states)
        wanted = [fastlife.evolve(board, rule=rule) for board in boards]
        assert_array_equal(fastlife.evolve(boards, rule=rule), wanted, str(shape))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_rows_of_every_length_and_alignment(native, name):
    """Each board lies among other cells, which must neither count nor change."""
    rule, lengths = made(name), [*range(13, 140, 18), 16, 32, 64, 128, 129, 255, 257, 513, 1025]
    for index, cols in enumerate(lengths):
        options = {"rule": rule, "boundary": BOUNDARIES[index % len(BOUNDARIES)]}
        memory, start = mixture((7, 1088), rule.states), 3 * index + 1
        wanted, inside = memory.copy(), np.s_[1:-1, start : start + cols]
        wanted[inside] = on_the_fallback(fastlife.evolve, memory[inside], 2, **options)
        fastlife.step(memory[inside], 2, **options)
        assert_array_equal(memory, wanted, cols)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_few_cells_share_their_scratch_among_boards_and_generations(native, name):
    rule = made(name)
    for shape, boundary in zip(cycle([(2, 1, 3), (2, 3, 2), (1, 4)]), BOUNDARIES):
        boards, options = mixture(shape, rule.states), {"rule": rule, "boundary": boundary}
        wanted = on_the_fallback(fastlife.evolve, boards, 3, **options)
        for _ in range(2):  # the second call knows the rule, and takes the shortcut
            assert_array_equal(fastlife.evolve(boards, 3, **options), wanted, shape)


@pytest.mark.parametrize("name", ["tiny", "256 states"])
@pytest.mark.parametrize("rows", [1, 2, 3, 4])
def test_rows_in_pairs_and_alone_at_every_width(native, name, rows):
    """The loops change at each whole vector, and at each batch of them."""
    rule = made(name)
    widths = [whole + more for whole in range(16, 337, 16) for more in (0, 1)]
    for cols, boundary in zip(widths, cycle(BOUNDARIES)):
        board, options = mixture((rows, cols), rule.states), {"rule": rule, "boundary": boundary}
        wanted = on_the_fallback(fastlife.evolve, board, **options)
        assert_array_equal(fastlife.evolve(board, **options), wanted, cols)
        counts = on_the_fallback(fastlife.neighbors, board, boundary=boundary)
        assert_array_equal(fastlife.neighbors(board, boundary=boundary), counts, cols)


@pytest.mark.parametrize("radius", [*range(1, 10), 16, 17])
def test_squares_on_short_and_long_rows(native, radius):
    """Each small radius has a loop of its own, and a full row gives it the greatest sums."""
    for index, cols in enumerate([5, 31, 64, 65, 511, 512, 576, 577, 639, 640]):
        boundary = BOUNDARIES[index % len(BOUNDARIES)]
        board = soup((19, 768), density=0.9)[:, 7 * index : 7 * index + cols]
        board[8:11] = 1
        expected = reference.counts(board.astype(int), reference.square(radius), [0, 1], boundary)
        counts = fastlife.neighbors(board, boundary=boundary, neighborhood=radius)
        assert_array_equal(counts, expected, cols)


@pytest.mark.parametrize("name", ["tiny", "ages", "256 states", "a row"])
@pytest.mark.parametrize("shape", [(300, 1, 9), (300, 5), (67, 7, 11), (5, 96, 63), (403, 149)])
def test_narrow_boards_in_chains_and_folded(native, name, shape):
    rule = made(name)
    boards = mixture(shape, rule.states)
    for index, boundary in enumerate(BOUNDARIES):
        options, generations = {"rule": rule, "boundary": boundary}, [1, 3, 5][index % 3]
        wanted = on_the_fallback(fastlife.history, boards, generations, **options)
        assert_array_equal(fastlife.evolve(boards, generations, **options), wanted[-1])
        assert_array_equal(fastlife.history(boards, generations, **options), wanted)
        counts = on_the_fallback(fastlife.neighbors, boards, boundary=boundary)
        assert_array_equal(fastlife.neighbors(boards, boundary=boundary), counts)


@pytest.mark.parametrize("shape", [(3, 9, 10), (600, 1), (40, 700)], ids=str)
def test_a_bad_state_is_found_wherever_it_lies(native, shape):
    board = np.zeros(shape, np.uint8)
    fastlife.step(board, rule="WireWorld")  # so that the shortcut knows the rule
    for place in [*range(0, board.size, board.size // 90), -1]:
        board.flat[place] = 4
        with pytest.raises(ValueError, match="holds 4"):
            fastlife.step(board, rule="WireWorld")
        board.flat[place] = 0


@pytest.mark.parametrize("shape", [(40, 50), (30, 9, 10), (2, 600, 600)], ids=str)
def test_records_of_one_rule(tuned, shape):
    board = mixture(shape, 4)
    frames = np.array([fastlife.evolve(board, n, rule="WireWorld") for n in (0, 2, 4, 6)])
    options = {"every": 2, "rule": "WireWorld", "workers": 2}
    for length in (1, 2, 4):
        assert_array_equal(fastlife.history(board, 2 * length - 1, **options), frames[:length])
        counts = fastlife.populations(board, 2 * length - 1, **options)
        assert_array_equal(counts, np.count_nonzero(frames[:length], axis=(-2, -1)))


@pytest.mark.parametrize("shape", [(90, 1), (3, 40, 1)], ids=str)
@pytest.mark.parametrize("boundary", BOUNDARIES)
def test_records_of_a_column_under_a_lopsided_mask(tuned, shape, boundary):
    board, options = mixture(shape, 3), {"rule": made("lopsided"), "boundary": boundary}
    frames = np.array([fastlife.evolve(board, n, **options) for n in range(5)])
    assert_array_equal(fastlife.history(board, 4, **options), frames)
    counts = fastlife.populations(board, 4, **options)
    assert_array_equal(counts, np.count_nonzero(frames, axis=(-2, -1)))


@pytest.mark.parametrize("shape", [(1, 1), (7, 33), (2, 20, 5, 6), (2, 150, 131)], ids=str)
def test_populations_by_state(backend, shape):
    noisy = Rule.from_function(lambda s, n: {(s + 1) % 3: 0.4}, states=3)
    noisy_pair = Rule.from_function(lambda s, n: {1 - s: 0.4})
    cases = [("Life", 2), ("WireWorld", 4), ("/2/200", 200), (noisy, 3), (noisy_pair, 2)]
    if len(shape) > 2:
        cases += [(["Life", "/2/5"], 5), (["/2/4", noisy], 4), ([noisy_pair, "/2/3"], 3)]
        cases += [(["W30", noisy], 3), (soup((2, 2, 9), bool), 2)]
    for rule, states in cases:
        stack = (1,) * (len(shape) - 3)
        if not isinstance(rule, str | Rule):
            rule = np.array(rule).reshape(2, *stack, *np.shape(rule)[1:])
        options = {"every": 2, "rule": rule, "rng": 3, "workers": 2}
        frames = fastlife.history(soup(shape), 5, **options)
        wanted = [(frames == state).sum(axis=(-2, -1)) for state in range(states)]
        counts = fastlife.populations(soup(shape), 5, by_state=True, **options)
        assert counts.dtype == np.int64
        assert_array_equal(counts, np.stack(wanted, axis=-1))


def test_by_state_with_no_cells_or_no_truth_value():
    assert fastlife.populations(np.zeros((0, 4, 4)), 2, rule="/2/3", by_state=True).shape == (
        3,
        0,
        3,
    )
    assert fastlife.populations([], 1, by_state=True).tolist() == [[0, 0], [0, 0]]
    with pytest.raises(TypeError, match="by_state must be True or False"):
        fastlife.populations([[1]], 1, by_state="no")


@pytest.mark.parametrize("generations", [1, 30])
def test_a_list_of_unlike_rules_again_and_again(backend, generations):
    rules = [map_rule(soup(512, seed=seed)) for seed in range(4)]
    rules += ["Life", "Star Wars", made("radius 2"), "WireWorld"]
    boards = np.array([mixture((20, 33), Rule(rule).states) for rule in rules])
    for _ in range(2):  # the second call may take the shortcut
        each = zip(boards, rules, strict=True)
        wanted = [fastlife.evolve(board, generations, rule=rule) for board, rule in each]
        fastlife.step(boards, generations, rule=rules)
        assert_array_equal(boards, wanted)
    boards[-1, -1, -1] = wanted[-1][-1, -1] = 4
    with pytest.raises(ValueError, match="holds 4"):
        fastlife.step(boards, generations, rule=rules)
    assert_array_equal(boards, wanted)


def test_new_b_s_rules_in_a_list_need_no_preparing(native):
    fastlife.step(soup((2, 8, 8)), rule=["B34/S0", "B35/S01"])
    rules, boards = ["B347/S08", Rule("B357/S018"), "Life"], soup((3, 8, 8))
    each = zip(boards.copy(), rules, strict=True)
    assert _kernels.try_step(boards, 1, rules, "dead", None, None)
    assert_array_equal(boards, [fastlife.evolve(board, rule=rule) for board, rule in each])


def test_a_long_list_of_rules_is_prepared_once(twin, monkeypatch):
    monkeypatch.setattr("fastlife._arrays.options._MAX_KNOWN_RULES", 4)
    rules, boards = [map_rule(soup(512, seed=seed)) for seed in range(9)], soup((9, 8, 8))
    fastlife.step(boards, rule=rules)
    with monkeypatch.context() as patch:
        patch.delattr("fastlife._kernels.stepper_for")
        later = fastlife.history(boards, 1, rule=rules)[1]
    assert_array_equal(later[3], fastlife.evolve(boards[3], rule=rules[3]))


@pytest.mark.parametrize("boundary", BOUNDARIES[::2], ids="-".join)
def test_the_largest_radius(tuned, boundary):
    board = soup((30, 41), density=0.5)
    around = reference.reference.padded(board.astype(int), boundary, (500, 500))
    sums = np.pad(around.cumsum(0).cumsum(1), (1, 0))
    counts = sums[1001:, 1001:] - sums[:30, 1001:] - sums[1001:, :41] + sums[:30, :41] - board
    got = fastlife.neighbors(board, boundary=boundary, neighborhood=500)
    assert got.dtype == np.uint32
    assert_array_equal(got, counts)
    middle = int(np.median(counts))
    rule = f"R500,C2,S0-{middle},B{middle}-{1001**2 - 1}"
    later = fastlife.evolve(board, rule=rule, boundary=boundary)
    assert_array_equal(later, np.where(board, counts <= middle, counts >= middle))


@pytest.mark.parametrize(
    ("mask", "dtype"),
    [
        (7, "u1"),
        (8, "u2"),
        (LOPSIDED, "u1"),
        (DISC, "u2"),
        (np.arange(257)[None] != 128, "u2"),
        ([[1, 2, 1], [2, 9, 2], [1, 2, 0]], "u1"),
        ([[200, 0, 56]], "u2"),
        ([[1], [2**30], [7]], "u4"),
    ],
    ids=["7", "8", "lopsided", "disc", "256 cells", "numbers", "large", "huge"],
)
def test_neighbors_in_any_neighborhood(tuned, mask, dtype):
    cells = reference.square(mask) if np.isscalar(mask) else np.array(mask)
    for boundary in BOUNDARIES[::2]:
        for board in (soup((2, 19, 45), density=0.95) * 7, soup((45, 19), float).T):
            counts = fastlife.neighbors(board, boundary=boundary, neighborhood=mask)
            assert counts.dtype == dtype
            assert_array_equal(counts, reference.counts((board != 0) * 1, cells, [0, 1], boundary))
    assert fastlife.neighbors(board, neighborhood=mask, out=counts) is counts


@pytest.mark.parametrize("name", ["tiny", "wide", "disc"])
@pytest.mark.parametrize("shape", [(2100, 2050), (300, 40, 30)], ids=str)
def test_threads_meet_at_the_right_rows(twin, monkeypatch, name, shape):
    monkeypatch.setattr(worker_choice, "WORK_PER_THREAD", 1)
    board = mixture(shape, made(name).states)
    alone, shared = (
        fastlife.evolve(board, 2, rule=made(name), boundary="wrap", workers=n) for n in (1, 3)
    )
    assert np.array_equal(alone, shared)
    if board.ndim == 2:  # and they agree with a small board, which takes no strips
        part = fastlife.evolve(board[1000:1100, :100], 2, rule=made(name))
        assert_array_equal(alone[1020:1080, 20:80], part[20:80, 20:80])


def test_records_cycles_counts_and_lists_of_rules(backend):
    rules = ["Life", "Star Wars", made("radius 2"), "WireWorld", "B2-a/S12"]
    boards = mixture((5, 8, 9), 4)

    def alone(generations):
        each = zip(boards, np.broadcast_to(generations, 5), rules, strict=True)
        return np.array([fastlife.evolve(b, n, rule=r, boundary="wrap") for b, n, r in each])

    options, frames = {"rule": rules, "boundary": "wrap"}, np.array([alone(n) for n in (0, 2, 4)])
    assert_array_equal(fastlife.history(boards, 5, every=2, **options), frames)
    assert_array_equal(list(fastlife.frames(boards, 5, every=2, **options)), frames)
    counts = fastlife.populations(boards, 5, every=2, **options)
    assert_array_equal(counts, np.count_nonzero(frames, axis=(2, 3)))
    assert_array_equal(fastlife.evolve(boards, [3, 1, 0, 4, 2], **options), alone([3, 1, 0, 4, 2]))
    cycle = fastlife.find_cycle(boards, 2000, **options)
    assert cycle.found.all()
    assert_array_equal(alone(cycle.start), alone(cycle.start + cycle.period))


def test_lists_scattered_stacks_and_leaps(twin):
    board = [[0, 1, 1, 0], [0, 2, 2, 0]]
    fastlife.step(board, rule="Brian's Brain")
    assert board == [[0, 2, 2, 0], [0, 0, 0, 0]]
    boards = mixture((4, 7, 6, 6), 4)[:3, :5]
    wanted = reference.with_ages(boards, 2, "B2/S345", 4)
    fastlife.step(boards, 2, rule="Star Wars")
    assert_array_equal(boards, wanted)
    loop = np.array([[2, 1, 3, 3, 3, 3, 3], [0] * 7, [0] * 7], np.uint8)
    later = fastlife.evolve(loop, 7 * 10**15 + 2, rule="WireWorld", boundary="wrap")
    assert_array_equal(later, np.roll(loop, 2, axis=1))


@pytest.mark.parametrize("function", [fastlife.step, fastlife.evolve, fastlife.history])
@pytest.mark.parametrize(
    ("dtype", "value", "rule", "error", "cause"),
    [
        ("?", 1, "/2/3", TypeError, "bool.*astype"),
        ("i1", 1, "/2/129", TypeError, "int8.*129 states"),
        ("u1", 3, "/2/3", ValueError, "holds 3, .* 0 to 2"),
        ("i1", -1, "/2/128", ValueError, "holds -1"),
        (">i8", 256, "/2/256", ValueError, "holds 256"),
        ("f4", 1.5, "/2/3", ValueError, "holds 1.5"),
        ("f8", 257, "/2/3", ValueError, "holds 257"),
        ("f8", np.nan, "/2/3", ValueError, "holds nan"),
        ("u1", 3, ["Life", "/2/3"], ValueError, "holds 3"),
    ],
)
def test_a_bad_board_is_refused_whole(twin, function, dtype, value, rule, error, cause):
    fastlife.step(soup((2, 9, 9)), rule=rule)  # so that the shortcut knows the rule
    boards = soup((2, 9, 9), dtype)
    boards[-1, -1, -1] = value
    before = boards.copy()
    with pytest.raises(error, match=f"^board .*{cause}"):
        function(boards, 1, rule=rule)
    assert_array_equal(boards, before)


@pytest.mark.parametrize("dtype", [np.uint8, np.int64])
def test_ctrl_c_leaves_a_whole_generation(twin, dtype):
    # Cells in state 2 count on together. A corner in states 0 and 1 follows a rule of parity,
    # whose period is too long for the run to leap to its end.
    def next_state(state, count):
        return count % 2 if state < 2 else 3 + (state - 2) % 253

    board = np.full((1500, 1500), 2, dtype)
    board[:100, :102] = soup((100, 102))
    with ctrl_c_after(0.2):
        fastlife.step(board, 10**12, rule=Rule.from_function(next_state, states=256), workers=2)
    clocks = board[board > 1]
    assert clocks.size == 1500 * 1500 - 100 * 102
    assert clocks.min() == clocks.max() > 2


@pytest.mark.parametrize("shape", [(2, 1500, 1500), (300, 16, 16), (2, 3000, 40)], ids=str)
@pytest.mark.parametrize("rule", ["B0/S/C4", "R2,C4,S,B0", made("no neighbours")], ids=str)
def test_ctrl_c_leaves_each_board_of_a_stack_whole(twin, rule, shape):
    boards = np.zeros(shape, np.uint8)  # empty cells keep time together
    with ctrl_c_after(0.1):
        fastlife.step(boards, 10**12, rule=rule, boundary="wrap", workers=2)
    assert_array_equal(boards.min(axis=(1, 2)), boards.max(axis=(1, 2)))


@on_linux
@pytest.mark.memory
def test_a_few_rows_of_scratch(twin):
    code = f"""{PRELUDE}
    board = np.ones((8000, 8000), np.int16)
    before = peak()
    for rule in ("Star Wars", "Bosco"):
        fastlife.step(board, rule=rule, workers=2)
    print(peak() - before)
    """
    assert int(output_of(code, FASTLIFE_BACKEND=twin)) < 16e6


@on_linux
@pytest.mark.memory
def test_a_longer_run_of_wide_cells_takes_a_byte_for_each(twin):
    code = f"""{PRELUDE}
    board = np.ones((4096, 4096), np.int32)
    before = peak()
    fastlife.step(board, 4, rule="Brian's Brain", workers=2)
    print((peak() - before) / board.size)
    """
    assert float(output_of(code, FASTLIFE_BACKEND=twin)) < 1.5


@on_linux
@pytest.mark.memory
@pytest.mark.parametrize(
    ("shape", "letter"),
    [("1, 100_000", "M"), ("3, 40_000", "N"), ("60, 1, 1", "M"), ("30_000, 1", "M")],
)
def test_memory_follows_the_board_and_not_the_radius(twin, shape, letter):
    code = f"""{PRELUDE}
    board, rule = np.ones(({shape}), np.uint8), "R500,C2,S3-900,B5-9,N{letter}"
    fastlife.step(np.ones((1, 1)), rule=rule)
    before = peak()
    fastlife.step(board, rule=rule, boundary="wrap")
    fastlife.neighbors(board, neighborhood=500)
    print(peak() - before)
    """
    assert int(output_of(code, FASTLIFE_BACKEND=twin)) < 70e6


@pytest.mark.parametrize("boundary", BOUNDARIES)
@pytest.mark.parametrize("mask", [reference.square(6), DISC], ids=["square", "disc"])
def test_boards_with_fewer_rows_than_the_radius(tuned, monkeypatch, mask, boundary):
    monkeypatch.setattr(counting.Counter, "padded_cells", 64)  # so that the fallback cuts them up
    monkeypatch.setattr(counting, "_TOTALS_BYTES", 128)

    def function(state, count):
        return {(state + count) % 3: 0.5}

    for weights in [0, 1, 0], [1, 0, 2]:
        options = {"states": 3, "neighborhood": mask, "weights": weights}
        rule = Rule.from_function(function, **options)
        for shape, dtype in ((1, 90), np.uint8), ((2, 5, 9), np.int16):
            board = mixture(shape, 3, dtype)
            assert_array_equal(
                fastlife.evolve(board, 2, rule=rule, boundary=boundary, rng=1),
                reference.evolve(board, 2, function, **options, boundary=boundary, rng=1),
            )


@pytest.mark.parametrize("shape", [(3, 5), (70, 45), (9, 1300), (4, 20, 70)], ids=str)
def test_neighbors_takes_any_byte_but_0_to_be_alive(native, shape):
    board = soup(shape) * mixture(shape, 256)
    for boundary in BOUNDARIES:
        expected = reference.counts((board != 0) * 1, reference.square(1), [0, 1], boundary)
        assert_array_equal(fastlife.neighbors(board, boundary=boundary), expected)
