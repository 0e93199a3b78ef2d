"""Rules with chance: the generator, its statistics, and what a seed promises."""

import hashlib
import random
from functools import cache, partial

import counting_reference as reference
import numpy as np
import pytest
from helpers.backends import on_the_fallback
from helpers.inputs import BOUNDARIES, mixture, soup
from helpers.processes import ctrl_c_after
from numpy.testing import assert_array_equal

import fastlife
from fastlife import Rule
from fastlife._kernels.fallback.counting import philox
from fastlife._shared import machine as worker_choice


def asynchronous(state, count):
    return {int(count == 3 or (state == 1 and count == 2)): 0.7}


def forest(state, burning):
    return ({1: 0.01}, 2 if burning else {2: 1e-5}, 0)[state]


FUNCTIONS = {
    "asynchronous": (asynchronous, {}),
    "forest": (forest, {"states": 3, "weights": [0, 0, 1]}),
    "voter": (lambda state, count: {1: count / 288, 0: 1 - count / 288}, {"neighborhood": 8}),
    "wide": (lambda state, count: {1 - state: 0.3 if count > 100 else 0.6}, {"neighborhood": 8}),
    "four ways": (lambda s, n: {0: 0.001, 1: 0.002, 2: n / 9, 3: 0.1}, {"states": 4}),
    "onwards": (lambda state, count: {(state + 1) % 30: 0.5}, {"states": 30}),
    "any state": (lambda state, count: dict.fromkeys(range(20), 0.04), {"states": 20}),
}
ASYNCHRONOUS = Rule.from_function(asynchronous)


def coin(chance):
    return Rule.from_function(lambda state, count: {1: chance, 0: 1 - chance})


@cache
def expected(name):
    function, options = FUNCTIONS[name]
    board = mixture((2, 12, 141), options.get("states", 2))
    return board, reference.evolve(board, 2, function, boundary="wrap", rng=5, **options)


@pytest.mark.parametrize(
    "line",
    [  # from the known answers of Random123, by D. E. Shaw Research: counter, key and result
        "00000000 00000000 00000000 00000000 00000000 00000000 5f6fb709 0d893f64 4f121f81 4f730a48",
        "ffffffff ffffffff ffffffff ffffffff ffffffff ffffffff 5207ddc2 45165e59 4d8ee751 8c52f662",
        "243f6a88 85a308d3 13198a2e 03707344 a4093822 299f31d0 4dfccaba 190a87f0 c47362ba b6b5242a",
    ],
)
def test_the_published_vectors(line):
    words = [int(word, 16) for word in line.split()]
    assert reference.philox(words[:4], words[4:6]) == words[6:]
    assert list(map(int, philox(words[:4], words[4:6]))) == words[6:]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_cell_draws_its_own_number(backend, name):
    rule, (start, wanted) = (
        Rule.from_function(FUNCTIONS[name][0], **FUNCTIONS[name][1]),
        expected(name),
    )
    for board in (
        start.copy(),
        np.asfortranarray(start, np.float32),
        start[:, ::-1].copy()[:, ::-1],
    ):
        fastlife.step(board, 2, rule=rule, boundary="wrap", rng=5)
        assert_array_equal(board, wanted)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_noise_is_the_same_however_rows_fill_the_vectors(native, name):
    rule = Rule.from_function(FUNCTIONS[name][0], **FUNCTIONS[name][1])
    shapes = [(151, 1), (147, 16), (75, 40), (37, 113), (41, 200), (1, 3000), (9, 1300)]
    for shape in [*shapes, (200, 1, 3), (7, 70, 17), (5, 37, 100)]:
        boards, options = mixture(shape, rule.states), {"rule": rule, "rng": 8}
        wanted = on_the_fallback(fastlife.evolve, boards, 2, **options)
        assert_array_equal(fastlife.evolve(boards, 2, **options), wanted, shape)


@cache
def expected_of_stack(name, cols, boundary):
    function, options = FUNCTIONS[name]
    boards = mixture((13, 5, cols), options.get("states", 2))
    return boards, reference.evolve(boards, 2, function, boundary=boundary, rng=5, **options)


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize(("cols", "boundary"), [(5, "dead"), (16, "wrap"), (19, "alive")])
def test_small_boards_draw_their_own_numbers(tuned, name, cols, boundary):
    rule = Rule.from_function(FUNCTIONS[name][0], **FUNCTIONS[name][1])
    boards, wanted = expected_of_stack(name, cols, boundary)
    for rng in (5, np.random.default_rng(5)):  # a Generator may take the shortcut
        assert_array_equal(
            fastlife.evolve(boards, 2, rule=rule, boundary=boundary, rng=rng), wanted
        )


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("shape", [(2, 40, 9), (7, 16, 32), (133, 4, 5), (74, 13, 21)], ids=str)
def test_boards_in_bundles_draw_their_own_numbers(native, name, shape):
    """A record is never made in a chain."""
    rule = Rule.from_function(FUNCTIONS[name][0], **FUNCTIONS[name][1])
    boards = mixture(shape, rule.states)
    wanted = on_the_fallback(fastlife.evolve, boards, 12, rule=rule, rng=5)
    assert_array_equal(fastlife.history(boards, 12, every=12, rule=rule, rng=5)[-1], wanted)


@pytest.mark.parametrize("name", ["asynchronous", "forest", "four ways", "onwards"])
@pytest.mark.parametrize(
    "shape", [(900, 5, 1), (333, 4, 4), (41, 1, 70), (23, 15, 17), (3, 72, 95), (90, 48)], ids=str
)
def test_boards_in_chains_draw_their_own_numbers(native, name, shape):
    """Most of these end in a shorter chain, and have rows that end within a span of noise."""
    rule = Rule.from_function(FUNCTIONS[name][0], **FUNCTIONS[name][1])
    boards = mixture(shape, rule.states)
    for boundary in BOUNDARIES:
        options = {"rule": rule, "boundary": boundary, "rng": 5}
        wanted = on_the_fallback(fastlife.evolve, boards, 7, **options)
        assert_array_equal(fastlife.evolve(boards, 7, **options), wanted, boundary)


@pytest.mark.parametrize("name", ["asynchronous", "forest", "four ways"])
def test_a_few_cells_draw_their_own_numbers(native, name):
    rule = Rule.from_function(FUNCTIONS[name][0], **FUNCTIONS[name][1])
    boards = mixture((3, 2, 9), rule.states)
    for seed in range(20):
        wanted = on_the_fallback(fastlife.evolve, boards, 3, rule=rule, rng=seed)
        rng = np.random.default_rng(seed)
        assert_array_equal(fastlife.evolve(boards, 3, rule=rule, rng=rng), wanted)


@pytest.mark.parametrize("run", [1, 30], ids=["by turns", "in two runs"])
def test_boards_keep_their_numbers_in_a_list_of_rules(native, run):
    boards, rules = soup((60, 12, 13)), ([coin(0.3)] * run + [ASYNCHRONOUS] * run) * (30 // run)
    wanted = on_the_fallback(fastlife.evolve, boards, 2, rule=rules, rng=5)
    for rng in (5, np.random.default_rng(5)):  # a Generator takes the shortcut
        assert_array_equal(fastlife.evolve(boards, 2, rule=rules, rng=rng), wanted)


@pytest.mark.parametrize("radius", [2, 5])
@pytest.mark.parametrize("shape", [(28, 22, 13), (19, 7, 9), (13, 16, 5), (2, 9, 40)], ids=str)
def test_rows_that_are_decided_together_keep_their_own_entries(native, radius, shape):
    """In a bundle, one row's entries may end in the middle of a vector, where the next begin."""
    rule = Rule.from_function(lambda state, count: {count % 2: 0.6}, neighborhood=radius)
    wanted = on_the_fallback(fastlife.evolve, soup(shape), 9, rule=rule, rng=5)
    assert_array_equal(fastlife.evolve(soup(shape), 9, rule=rule, rng=5), wanted)


@pytest.mark.parametrize("name", ["asynchronous", "wide", "four ways"])
@pytest.mark.parametrize("cols", [383, 384, 385, 513, 1000, 2400, 4700, 9300])
def test_long_rows_draw_the_same_numbers(native, name, cols):
    """Their noise is drawn along each row, in strips of ever fewer rows."""
    rule = Rule.from_function(FUNCTIONS[name][0], **FUNCTIONS[name][1])
    boards = mixture((2, 7, cols), rule.states)
    wanted = on_the_fallback(fastlife.evolve, boards, 2, rule=rule, rng=5)
    for copy in boards.copy(), boards.astype(np.int16):
        fastlife.step(copy, 2, rule=rule, rng=5)
        assert_array_equal(copy, wanted)


@pytest.mark.parametrize("kind", [np.random.PCG64, np.random.MT19937, np.random.Philox])
@pytest.mark.parametrize("rule", [ASYNCHRONOUS, [ASYNCHRONOUS, "Life", coin(0.3)]], ids=["1", "3"])
def test_a_generator_is_used_alike_however_the_call_runs(twin, kind, rule):
    boards, (one, other) = soup((3, 20, 20)), (np.random.Generator(kind(1)) for _ in range(2))
    wanted = fastlife.evolve(boards, [3, 3, 3], rule=rule, rng=one)  # which takes no shortcut
    assert_array_equal(fastlife.evolve(boards, 3, rule=rule, rng=other), wanted)
    assert one.random() == other.random()


@pytest.mark.parametrize(
    ("name", "digest"), [("asynchronous", "810e433ad79bb7a9"), ("forest", "98771230ab160b7f")]
)
def test_a_seed_gives_the_same_cells_in_every_release(tuned, name, digest):
    rule = Rule.from_function(FUNCTIONS[name][0], **FUNCTIONS[name][1])
    board = (np.arange(200 * 300, dtype=np.int64).reshape(200, 300) ** 2 % 11 < 4).astype(np.uint8)
    fastlife.step(board, 30, rule=rule, rng=2026)
    assert hashlib.sha256(board).hexdigest()[:16] == digest


@pytest.mark.parametrize("keys", [4, 7, 100])  # fewer than lie between two frames, and more
def test_every_way_of_running_agrees(twin, monkeypatch, keys):
    monkeypatch.setattr("fastlife._arrays.groups._KEYS_AT_A_TIME", keys)
    boards, rules = soup((3, 2, 20, 20))[:2].swapaxes(0, 1), [ASYNCHRONOUS, "Life"]
    for rule in (ASYNCHRONOUS, rules):
        rng, board, frames = np.random.default_rng(1), boards.copy(order="K"), [boards]
        for _ in range(10):
            fastlife.step(board, rule=rule, rng=rng)
            frames.append(board.copy())
        frames, other = np.array(frames), np.random.default_rng(1)
        assert_array_equal(fastlife.evolve(boards, 10, rule=rule, rng=other), frames[10])
        assert other.random() == rng.random()
        options = {"every": 5, "rule": rule, "rng": 1}
        assert_array_equal(fastlife.history(boards, 10, **options), frames[::5])
        assert_array_equal(list(fastlife.frames(boards, 10, **options)), frames[::5])
        assert_array_equal(fastlife.populations(boards, 10, **options), frames[::5].sum((3, 4)))
        each = fastlife.evolve(boards, [[9], [3]], rule=rule, rng=1)
        assert_array_equal(each, [frames[9, 0], frames[3, 1]])
    assert_array_equal(
        frames[10, :, 0], fastlife.evolve(boards, 10, rule=ASYNCHRONOUS, rng=1)[:, 0]
    )


@pytest.mark.parametrize("shape", [(2100, 2050), (500, 30, 30)], ids=str)
def test_workers_make_no_difference(twin, monkeypatch, shape):
    monkeypatch.setattr(worker_choice, "WORK_PER_THREAD", 1)
    one, three = (fastlife.evolve(soup(shape), rule=ASYNCHRONOUS, rng=3, workers=n) for n in (1, 3))
    assert np.array_equal(one, three)


def test_a_rule_without_chance_leaves_the_generator_alone():
    rng = np.random.default_rng(0)
    for rule in ("Life", "Bosco", Rule.from_function(lambda state, count: {1: 1.0})):
        fastlife.step(soup((9, 9)), 3, rule=rule, rng=rng)
    assert rng.random() == np.random.default_rng(0).random()


@pytest.mark.parametrize("chance", [0.5, 0.7, 1 / 256, 0.01, 1e-5, 1e-6, 1 - 1e-5])
@pytest.mark.mostly_python
def test_frequencies(native, chance):
    counts = fastlife.populations(np.zeros((1000, 1000), bool), 60, rule=coin(chance), rng=7)[1:]
    trials = 60 * 10**6
    assert abs(counts.sum() - trials * chance) < 4.5 * np.sqrt(trials * chance * (1 - chance))
    assert 0.55 < counts.std() / np.sqrt(10**6 * chance * (1 - chance)) < 1.45


@pytest.mark.parametrize("chance", [0.5, 0.002])  # the second depends on the lower bits
def test_neighbours_boards_and_generations_are_independent(native, chance):
    cells = fastlife.history(np.zeros((20, 100, 400), bool), 20, rule=coin(chance), rng=11)[1:]
    for axis, distance in [(axis, d) for axis in range(4) for d in (1, 2, 4, 16)]:
        both = np.count_nonzero(cells & np.roll(cells, distance, axis))
        mean = cells.size * cells.mean() ** 2
        assert abs(both - mean) < 4.5 * np.sqrt(mean) * (1 - chance), (axis, distance)


def test_equal_seeds_share_their_noise(twin):
    board = soup((60, 60))
    damaged = board.copy()
    damaged[30, 30] ^= 1
    one, other = (fastlife.evolve(b, 5, rule=ASYNCHRONOUS, rng=4) for b in (board, damaged))
    assert np.abs(np.argwhere(one != other) - 30).max(initial=0) <= 5
    assert not np.array_equal(*(fastlife.evolve(board, rule=ASYNCHRONOUS) for _ in range(2)))


def test_a_board_that_keeps_still_for_a_while_is_not_leapt_over(twin):
    rare = Rule.from_function(lambda state, count: {1: 2e-5})
    with ctrl_c_after(0.2):
        fastlife.step(np.ones((3, 3), bool), 10**15, rule=rare)


def test_refusals():
    board = soup((5, 5))
    with pytest.raises(ValueError, match="chance"):
        fastlife.find_cycle(board, 9, rule=ASYNCHRONOUS)
    with pytest.raises(ValueError, match="chance"):
        fastlife.Universe(board, rule=ASYNCHRONOUS)
    for rng, error in (("seed", TypeError), (-1, ValueError)):
        with pytest.raises(error, match=r"^rng must be"):
            fastlife.step(board, rule=ASYNCHRONOUS, rng=rng)
    assert_array_equal(board, soup((5, 5)))


def test_a_seed_does_not_depend_on_numpys_choice_of_generator(monkeypatch):
    rule, board = coin(0.5), np.zeros((9, 9))
    before, default_rng = fastlife.evolve(board, rule=rule, rng=5), np.random.default_rng

    def changed(seed):
        is_given = isinstance(seed, np.random.BitGenerator | np.random.Generator)
        return default_rng(seed if is_given else np.random.PCG64DXSM(seed))

    monkeypatch.setattr(np.random, "default_rng", changed)
    for seed in 5, np.random.SeedSequence(5), np.random.PCG64(5), default_rng(5):
        assert_array_equal(fastlife.evolve(board, rule=rule, rng=seed), before)


def test_where_numpys_default_integer_has_32_bits(twin, monkeypatch):
    rules, board, arange = [coin(0.5), coin(0.2)], np.zeros((2, 9, 9)), np.arange
    before = fastlife.evolve(board, rule=rules, rng=5)
    monkeypatch.setattr(np, "arange", lambda *span, dtype=np.int32: arange(*span, dtype=dtype))
    assert_array_equal(fastlife.evolve(board, rule=rules, rng=5), before)


GENERATOR, OLD_GENERATOR = np.random.default_rng(0), np.random.RandomState(0)


@pytest.mark.parametrize(
    "function",
    [
        lambda state, count: int(state or random.random() < 0.001),
        lambda state, count: np.random.choice(2),
        lambda state, count: int(GENERATOR.random() < 0.5),
        lambda state, count: OLD_GENERATOR.randint(2),
        lambda state, count, own=random.Random(0): own.randrange(2),  # noqa: B008
        partial(lambda chance, state, count: random.random() < chance, 0.5),
    ],
)
def test_a_function_that_draws_its_own_numbers_gets_a_warning(function):
    with pytest.warns(UserWarning, match=r"frozen.*\{1: 0.001\}"):
        assert not Rule.from_function(function).is_random


@pytest.mark.parametrize("source", [np.random.MT19937, np.random.PCG64])
def test_one_draw_from_any_global_source_gets_the_warning(source):
    usual = np.random.get_bit_generator()
    np.random.set_bit_generator(source(0))
    try:
        for _ in range(2):  # the Mersenne Twister's second draw moves only its place
            with pytest.warns(UserWarning, match="frozen"):
                Rule.from_function(lambda state, count: state or count > 0 or np.random.rand() < 0)
    finally:
        np.random.set_bit_generator(usual)
