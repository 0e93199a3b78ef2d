"""Stepping a Universe: tiles, HashLife, the choice between them, and bounded grids."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import reference
from helpers.inputs import RULE_IDS, RULES, cells_of, soup
from helpers.processes import ctrl_c_after, ctrl_c_when, signal_after, with_timers
from hypothesis import given, settings
from hypothesis import strategies as st
from reference import on_the_plane

import fastlife
from fastlife import Cycle, Universe, parse, pattern
from fastlife._plane.cells.tree import Tree
from fastlife._plane.engines import Limits
from fastlife._plane.engines.tiles import TiledCells

ENGINES = ["auto", "tiles", "hashlife"]
engines = pytest.mark.parametrize("engine", ENGINES)


@engines
@pytest.mark.parametrize("rule", [*RULES, "B1/S1"], ids=[*RULE_IDS, "at-light-speed"])
def test_every_rule_matches_the_reference(tuned, engine, rule):
    board, origin = soup((37, 61)), (-29, 3)
    universe = Universe(board, origin=origin, rule=rule)
    for count in (1, 2, 4, 3, 16, 39):
        universe.step(count, engine=engine)
        expected = on_the_plane(board, universe.generation, rule, origin)
        assert cells_of(universe) == expected
        assert universe.population == len(expected)
        rows, cols = zip(*expected, strict=True)
        assert universe.bounds == (min(rows), min(cols), max(rows) + 1, max(cols) + 1)
    assert universe.generation == 65


@settings(max_examples=settings().max_examples * 4 // 15)
@given(
    seed=st.integers(0, 999),
    steps=st.lists(st.tuples(st.integers(0, 70), st.sampled_from(ENGINES)), max_size=6),
)
def test_engines_take_turns_between_edits(twin, seed, steps):
    board = np.pad(soup((30, 30), seed=seed), 450)
    universe = Universe(board, origin=(-400, -500))
    for count, engine in steps:
        universe.step(count, engine=engine)
        fastlife.step(board, count)
        universe[60:63, count - 50 : count - 47] = board[460:463, 450 + count : 453 + count] = 1
    assert np.array_equal(universe[-400:530, -500:430], board)


@engines
def test_a_glider_does_not_fall_off(twin, engine):
    universe = Universe(pattern("glider"))
    universe.step(4000, engine=engine)
    assert universe == Universe(pattern("glider"), origin=(1000, 1000))


@pytest.mark.parametrize("count", [10**12 + 1, 2**70, 10**400 + 3], ids=int.bit_length)
def test_far_generations(twin, count):
    universe, near = Universe(pattern("glider")), Universe(pattern("glider"))
    universe.step(count)
    near.step(count % 4)
    top, left = (edge + count // 4 for edge in near.bounds[:2])
    assert universe.generation == count
    assert universe == Universe(near.to_array(), origin=(top, left))
    universe.step(8, engine="tiles")
    assert universe.bounds[:2] == (top + 2, left + 2)
    assert np.array_equal(universe.to_array(), near.to_array())


def test_the_last_generation(native):
    universe = Universe(pattern("glider"))
    universe.step(2**4000 - 4)
    assert parse(universe.to_text(format="mc")) == parse(universe.to_text()) == universe
    assert universe.bounds[:2] == (2**3998 - 1,) * 2


def test_a_population_beyond_64_bits(twin):
    gun, near = Universe(pattern("gosper-gun")), Universe(pattern("gosper-gun"))
    gun.step(30 * 10**25 + 7)
    near.step(30 * 10 + 7)
    assert gun.population == near.population + 5 * (10**25 - 10)


@engines
def test_settled_and_empty_universes_go_any_distance(twin, engine):
    for board, after in (([[1, 1, 1]], {(-1, 1), (0, 1), (1, 1)}), ([[1]], set()), ([], set())):
        universe = Universe(board)
        for count in (1, 2**62, 2**62, 2**200):
            universe.step(count, engine=engine)
        assert (cells_of(universe), universe.generation) == (after, 1 + 2**63 + 2**200)


def test_tiles_behind_a_glider_are_freed(native):
    universe = Universe(pattern("glider"))
    universe.step(100_000, engine="tiles")
    assert universe._plane.cells.tiles.count <= 9


def test_auto_leaves_each_engine_when_it_must(native):
    chaos, gun = Universe(soup((200, 200))), Universe(pattern("gosper-gun"))
    for _ in range(2000):
        chaos.step()
    assert isinstance(chaos._plane.cells, TiledCells)
    gun.step(100)
    for _ in range(2000):
        gun.step(10, engine="tiles")
    gun.step(2**50)
    assert isinstance(gun._plane.cells, Tree)


def test_hashlife_tells_more_step_sizes_apart_than_it_has_tags_for(native):
    universe = Universe(pattern("pentadecathlon"))
    universe.step(15, engine="hashlife")
    hashlife = universe._plane._holder.hashlife._hashlife
    for i in range(2**16 - 1):
        hashlife.advance(6, 0, 1 + i % 2, (5, 0), 1.0, 10**9, False)
    universe.step(9, engine="hashlife")
    assert cells_of(universe) == on_the_plane(pattern("pentadecathlon"), 9)


@pytest.mark.parametrize("engine", ["auto", "hashlife"])
def test_garbage_is_collected_under_max_memory(twin, engine):
    count = 300 if twin == "python" else 5000
    roomy, tight = Universe(soup((64, 64))), Universe(soup((64, 64)))
    tight.max_memory = 250_000
    roomy.step(count, engine="tiles")
    tight.step(count, engine=engine)
    assert tight == roomy


@pytest.mark.parametrize("size", [60_000, 100_000])
def test_hashlife_steps_fewer_nodes_at_a_time_before_it_runs_out_of_memory(native, size):
    roomy, tight = Universe(pattern("acorn")), Universe(pattern("acorn"))
    tight.max_memory = size
    roomy.step(5000, engine="tiles")
    tight.step(5000, engine="hashlife")
    assert tight == roomy


def test_auto_goes_on_while_either_engine_has_room(native):
    scattered = np.zeros((3000, 3000), np.uint8)  # one node for HashLife, and thousands of tiles
    for col in range(3):
        scattered[::64, col::64] = 1
    for board, size, count in ((scattered, 600_000, 3), (soup((150, 150)), 250_000, 3000)):
        roomy, tight = Universe(board), Universe(board)
        tight.max_memory = size
        for _ in range(4):
            roomy.step(count)
            tight.step(count)
        assert tight == roomy


@engines
def test_too_little_memory_leaves_the_universe_whole(twin, engine):
    universe = Universe(soup((40, 40)), rule="B234/S")
    universe.max_memory = 25_000 if twin == "python" else 100_000
    with pytest.raises(MemoryError, match="raise max_memory"):
        universe.step(10**6, engine=engine)
    expected = Universe(soup((40, 40)), rule="B234/S")
    expected.step(universe.generation)
    assert universe == expected
    universe.max_memory = 10**9
    for each in (universe, expected):
        each.step(5)
    assert universe == expected


@engines
@pytest.mark.parametrize("rule", ["B2/S", "B2/S:T300,300"])
def test_ctrl_c_leaves_generation_true(twin, engine, rule):
    universe, expected = (Universe(soup((50, 50)), rule=rule) for _ in range(2))
    universe.step(3, engine=engine)
    # HashLife takes a whole run as one step, so it has nothing to show until the end.
    is_one_step = ":" not in rule and (engine == "hashlife" or twin == "python")
    with ctrl_c_after(0.3) if is_one_step else ctrl_c_when(lambda: universe.generation > 500):
        universe.step(10**9, engine=engine)
    assert universe.generation == 3 if is_one_step else universe.generation > 3
    expected.step(universe.generation, engine="tiles")
    assert universe == expected


@with_timers
@engines
def test_a_signal_handler_may_read_but_not_change(twin, engine):
    universe, seen = Universe(soup((50, 50)), rule="B2/S"), []

    def handler(*_):
        seen.append(universe.population)
        universe[0, 0] = 1

    with signal_after(0.1, handler), pytest.raises(RuntimeError, match="own step"):
        universe.step(10**9, engine=engine)
    assert seen == [universe.population]


def test_threads_share_one_universe(twin):
    universe, expected = Universe(soup((40, 40))), Universe(soup((40, 40)))

    def work(engine):
        for _ in range(15):
            universe.step(7, engine=engine)
            assert len(universe.copy().coords()) > 0

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, ENGINES))
    expected.step(3 * 15 * 7)
    assert (universe, universe.generation) == (expected, expected.generation)


@pytest.mark.parametrize(("kind", "boundary"), [("T", "wrap"), ("P", "dead")])
@pytest.mark.parametrize("shape", [(1, 3), (7, 10), (33, 21)])
def test_bounded_grids_match_arrays(twin, kind, boundary, shape):
    (rows, cols), board = shape, soup(shape, density=0.6)
    universe = Universe(board, rule=f"B36/S23:{kind}{cols},{rows}")
    assert np.array_equal(universe[-(rows // 2) :, -(cols // 2) :], board)
    universe.step(25)
    assert np.array_equal(universe[:, :], reference.evolve(board, 25, "B36/S23", boundary))


def test_a_torus_leaps_over_its_cycle(twin):
    far, near = (Universe(pattern("glider"), rule="B3/S23:T8,8") for _ in range(2))
    assert far.find_cycle(10**30) == Cycle(0, 32)
    far.step(10**30 + 5)
    near.step(5)
    assert (far, far.generation) == (near, 10**30 + 5)


def cycle_by_dictionary(board, limit):
    universe, seen = Universe(board), {}
    for generation in range(limit + 1):
        array, corner = universe.to_array(), (universe.bounds or (0, 0))[:2]
        start, first = seen.setdefault((array.shape, array.tobytes()), (generation, corner))
        if start < generation:
            return Cycle(start, generation - start, (corner[0] - first[0], corner[1] - first[1]))
        universe.step()
    return Cycle(-1, -1)


@pytest.mark.parametrize("seed", range(25))
def test_cycles_match_a_dictionary(twin, seed):
    board = soup((4, 4), seed=seed, density=0.45)
    universe, expected = Universe(board), cycle_by_dictionary(board, 60)
    assert universe.find_cycle(60) == expected
    if expected.found:
        assert universe.find_cycle(expected.start + expected.period) == expected
        assert not universe.find_cycle(expected.start + expected.period - 1).found
    assert (universe, universe.generation) == (Universe(board), 0)


def test_cycle_searches_with_huge_limits(native):
    assert Universe(pattern("diehard")).find_cycle(10**18) == Cycle(130, 1)
    assert Universe(pattern("lwss")).find_cycle(10**30) == Cycle(0, 4, (0, -2))
    assert not Universe(pattern("gosper-gun")).find_cycle(10**9).found


@pytest.mark.parametrize("rule", [RULES[0], RULES[4], RULES[5]], ids=["life", "isotropic", "map"])
def test_tiles_take_edits_at_every_generation_of_a_round(native, rule):
    random, board = np.random.default_rng(3), np.pad(soup((40, 40)), 180)
    universe = Universe(board, origin=(-200, -200), rule=rule)
    for count in random.integers(0, 4, 80).tolist():
        universe.step(count + (not universe.generation), engine="tiles")
        fastlife.step(board, count + (universe.generation == count + 1), rule=rule)
        (top, left), shape = random.integers(-60, 40, 2), random.integers(1, 30, 2)
        states = random.choice([0, 1]) if count == 2 else random.random(shape) < 0.3
        universe[top : top + shape[0], left : left + shape[1]] = states
        board[200 + top : 200 + top + shape[0], 200 + left : 200 + left + shape[1]] = states
        assert isinstance(universe._plane.cells, TiledCells)
        assert np.array_equal(universe[-200:200, -200:200], board)
        assert universe.population == board.sum()


@pytest.mark.parametrize("lag", range(4))
def test_an_edit_wakes_sleeping_tiles(twin, lag):
    universe = Universe(pattern("block"))
    universe.step(400 + lag, engine="tiles")
    for _ in range(3):  # a round that ends as it began only because of an edit must not sleep
        universe[0:2, 0:2] = 0
        universe[500, 500:503] = 1
        universe.step(4, engine="tiles")
        universe[0:2, 0:2] = 1
    universe[500, 500] = 0
    universe.step(10**20, engine="tiles")
    assert universe == Universe(pattern("block"))


@pytest.mark.parametrize("rule", [RULES[0], RULES[4]], ids=["life", "isotropic"])
def test_threads_share_large_tile_runs(native, rule):
    board = np.pad(soup((900, 900)), 100)
    universe = Universe(board, rule=rule)
    for count in (50, 47):
        universe.step(count, engine="tiles", workers=3)
        universe[300, 300] = 1
        fastlife.step(board, count, rule=rule)
        board[300, 300] = 1
    assert np.array_equal(universe[0:1100, 0:1100], board)
    with pytest.raises(ValueError, match="workers"):
        universe.step(workers=0)


def test_long_isotropic_runs_that_repeat_their_squares(native):
    tiled, hashed = (Universe(soup((80, 80)), rule="B3/S23-a4i") for _ in range(2))
    tiled.step(6000, engine="tiles")
    hashed.step(6000, engine="hashlife")
    assert tiled == hashed


def test_isotropic_chaos_that_leaves_the_cache_of_squares_and_returns(native):
    tiled, hashed = (Universe(soup((600, 600)), rule="B3/S23-a4i") for _ in range(2))
    for count in (300, 300, 3000):
        tiled.step(count, engine="tiles", workers=1)
        hashed.step(count, engine="hashlife")
        assert tiled == hashed


@pytest.mark.parametrize(
    ("rule", "thing", "is_awake"),
    [("Life", "blinker", False), ("Life", "pulsar", True), ("B3/S23-a4i", "glider", True)],
)
def test_the_forecast_from_a_tree_counts_only_tiles_that_stay_awake(native, rule, thing, is_awake):
    field = np.tile(np.pad(pattern(thing), ((9, 0), (12, 0))), (40, 40))
    universe, limits = Universe(field, rule=rule), Limits(1 << 30, 1)
    universe.step(4, engine="hashlife")
    tiles = universe._plane._holder.tiles
    count, awake, _ = tiles._count(universe._plane.cells)
    tiles.load(universe._plane.cells, limits)
    tiles.advance(8, limits)
    assert 0.5 < count / tiles.cells.tiles.count < 2
    assert bool(tiles.cells.tiles.awake_count) == is_awake
    assert awake > count / 2 if is_awake else awake < count / 100


def test_hashlife_keeps_what_it_learnt_across_a_turn_of_tiles(twin):
    universe = Universe(pattern("gosper-gun"))
    universe.step(256, engine="hashlife")
    store, centre = universe._plane.cells.store, universe._plane.cells.centre
    universe.step(100, engine="tiles")
    universe.step(1, engine="hashlife")
    after = universe._plane.cells
    assert after.store is store
    assert (after.centre[0] - centre[0]) % 32 == 0 == (after.centre[1] - centre[1]) % 32


def test_a_shrinking_pattern_is_not_followed_a_generation_at_a_time(native):
    glider = Universe(pattern("glider"))
    closing = glider | glider.rotated(2).shifted(10**12, 10**12)
    assert not closing.find_cycle(10**9).found


def test_auto_goes_back_to_tiles_once_they_have_room(native):
    universe = Universe(np.ones((1, 1500)))
    universe.max_memory = 240_000
    for _ in range(24):
        universe.step(4)
    universe.max_memory = 10**9
    universe[0:400, 0:400] = soup((400, 400))
    engines_used = set()
    for _ in range(100):
        universe.step(20)
        engines_used.add(type(universe._plane.cells))
    assert TiledCells in engines_used


@pytest.mark.parametrize(
    ("rule", "limit"), [("/2/3", "2\\^62"), ("B3/S23:T0,9", "2\\^62"), ("Life", "2\\^60")]
)
def test_cells_too_far_apart_are_not_blamed_on_memory(native, rule, limit):
    universe = Universe([[1]], rule=rule)
    universe[0, 2**63] = 1
    with pytest.raises(MemoryError, match=f"{limit} apart, which is the limit") as caught:
        universe.step(engine="tiles")
    assert "max_memory" not in str(caught.value)
