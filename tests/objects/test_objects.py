"""apgcodes, separate objects and lifespans."""

from collections import Counter

import numpy as np
import pytest
from helpers.inputs import RULES, picture, soup

from fastlife import Universe, parse, pattern
from fastlife._objects import separation
from fastlife._plane.cells.forms import as_cells
from fastlife._plane.engines import Limits
from fastlife._rules.spec import LIFE

TWIN_BEES = "17b2o$2o15bobo7b2o$2o17bo7b2o$17b3o4$17b3o$2o17bo$2o15bobo$17b2o!"
TUMBLER = "bo5bo$obo3bobo$o2bobo2bo$2bo3bo$2b2ob2o!"

CODES = {
    "block": "xs4_33",
    "beehive": "xs6_696",
    "blinker": "xp2_7",
    "glider": "xq4_153",
    "lwss": "xq4_6frc",
    "pentadecathlon": "xp15_4r4z4r4",
}


def named(name, **options):
    return Universe(pattern(name), **options)


def codes(universe):
    return Counter(part.apgcode() for part in universe.objects())


@pytest.mark.parametrize("name", CODES)
def test_a_code_is_the_same_however_the_object_lies(twin, name):
    for turns in range(4):
        assert named(name).evolved(turns).rotated(turns).flipped(0).apgcode() == CODES[name]
    assert parse(CODES[name]).apgcode() == CODES[name]
    assert parse(f" {CODES[name]}\n").bounds[:2] == (0, 0)


@pytest.mark.parametrize(
    ("gap", "text"),
    [(1, "0"), (2, "w"), (3, "x"), (4, "y0"), (39, "yz"), (40, "yz0"), (82, "yzyzy0")],
)
def test_gaps(gap, text):
    pair = named("block") | named("block").shifted(0, 2 + gap)
    assert parse(f"xs8_33{text}33") == pair
    assert len(pair.apgcode()) <= len(f"xs8_33{text}33")
    assert parse(pair.apgcode()).apgcode() == pair.apgcode()


def test_what_has_no_code():
    assert (Universe().apgcode(), parse("xs0_0"), Universe().objects()) == ("xs0_0", Universe(), [])
    for universe, cause in (
        (named("r-pentomino"), "does not recur"),
        (Universe([[1, 1], [1, 0]]), "does not recur"),
        (named("block", rule=RULES[-1]), "not isotropic"),
        (named("block", rule="B3/S23:T8,8"), "names a grid"),
    ):
        with pytest.raises(ValueError, match=cause):
            universe.apgcode()
    with pytest.raises(ValueError, match="within 14"):
        named("pentadecathlon").apgcode(14)
    for text, cause in (("xs5_33", "mistyped"), ("xp2_7y", "cut short")):
        with pytest.raises(ValueError, match=cause):
            parse(text)


@pytest.mark.parametrize(
    "name", ["pulsar", "beacon", "lwss", "hwss", "pentadecathlon", "copperhead"]
)
def test_one_object_whose_cells_do_not_all_touch(twin, name):
    for phase in range(4):
        universe = named(name).evolved(phase)
        assert universe.objects() == [universe]


def test_touching_is_not_the_test(twin):
    assert codes(Universe(picture("11011/11011"))) == {"xs4_33": 2}
    assert codes(Universe(picture("1100/1001/0011"))) == {"xs6_39c": 1}
    assert codes(Universe(picture("111/010")).evolved(20)) == {"xp2_7": 4}
    assert codes(Universe(picture("1001/1111/0000/1111/1001"))) == {"xs12_raar": 1}


def test_a_glider_on_its_way_to_a_far_block(twin):
    for distance in (30, 10**6, 10**30):
        hit = named("glider") | named("block", origin=(distance, distance))
        with pytest.raises(ValueError, match="not settled"):
            hit.objects()
        miss = named("glider") | named("block", origin=(distance, distance + 9))
        assert codes(miss) == {"xq4_153": 1, "xs4_33": 1}


def test_a_lifespan_waits_for_a_far_collision(native):
    hit = named("glider") | named("block", origin=(10**12, 10**12))
    assert hit.lifespan(1000) is None
    assert 4 * 10**12 - 20 < hit.lifespan(10**13) < 4 * 10**12 + 2000


@pytest.mark.parametrize("seed", range(8))
def test_objects_make_up_the_pattern_for_ever(native, seed):
    ash = Universe(soup((40, 40), seed=seed)).evolved(30_000)
    for later in (0, 1001):
        whole = ash - ash
        for part in ash.objects():
            whole |= part.evolved(later)
        assert whole == ash.evolved(later)


@pytest.mark.parametrize(
    ("name", "lifespan"),
    [
        ("r-pentomino", 1103),
        ("acorn", 5206),
        ("diehard", 130),
        ("pi-heptomino", 173),
        ("b-heptomino", 148),
        ("rabbits", 17331),
        ("glider", 0),
        ("pulsar", 0),
    ],
)
def test_lifespans(native, name, lifespan):
    assert named(name).lifespan(10**9) == named(name).lifespan(lifespan) == lifespan
    assert not lifespan or named(name).lifespan(lifespan - 1) is None


def test_lifespans_on_every_backend(twin):
    assert named("diehard").evolved(30).lifespan(500) == 100
    assert named("gosper-gun").lifespan(300) is None
    assert named("glider", rule="B3/S23:T9,9").lifespan(10) == 0
    assert Universe(np.ones((1, 1))).lifespan(5) == 1


def test_what_settles_later_or_never(native):
    seeds = Universe(soup((16, 16)), rule="B2/S")
    for universe in named("r-pentomino"), Universe(soup((300, 300))), named("gosper-gun"), seeds:
        with pytest.raises(ValueError, match="not settled"):
            universe.objects()
    with pytest.raises(ValueError, match="does not recur"):
        seeds.apgcode()


def test_several_periods_among_many_blocks(native):
    universe = Universe(np.tile(np.pad(pattern("block"), 4), (20, 20)))
    for place, part in enumerate([parse(TWIN_BEES), parse(TUMBLER), named("pentadecathlon")]):
        universe |= part.shifted(-100, 100 * place)
    periods = Counter(code.partition("_")[0] for code in codes(universe).elements())
    assert periods == {"xs4": 400, "xp46": 1, "xp14": 1, "xp15": 1}
    assert universe.lifespan(100) == 0


def test_a_long_period(native):
    universe = Universe(np.ones((2, 48)), rule="2x2")
    assert universe.objects() == [universe]
    with pytest.raises(ValueError, match="period 100 or less"):
        universe.objects(100)


def test_the_limit_on_work_is_named(monkeypatch):
    monkeypatch.setattr(separation, "_MAX_WORK", 200)
    for call in Universe.objects, lambda universe: universe.lifespan(9):
        with pytest.raises(ValueError, match="limits of 200 cell updates"):
            call(parse(TWIN_BEES))


def test_a_lifespan_against_a_live_background(twin):
    board = (named("glider") | named("block", origin=(-9, -9))).to_array()
    assert Universe(board, rule="B0123478/S01234678").lifespan(100) == 0


def test_ships_that_part_on_a_tube_are_not_called_unsettled(native):
    board = (named("glider") | named("block", origin=(-9, -9))).to_array()
    with pytest.raises(ValueError, match="population repeats"):
        Universe(board, rule="B3/S23:T0,40").lifespan(100)


def test_a_split_is_the_same_however_it_lies(twin):
    universe = parse("x = 0, y = 0, rule = B2-a/S12\n3bo$2obo$4bo$bobo$bobo$3bo!")
    poses = [
        one.rotated(turns).shifted(turns, -7).evolved(turns)
        for one in (universe, universe.flipped(0))
        for turns in range(4)
    ]
    assert all(codes(pose) == codes(universe) for pose in poses)


def test_an_apgcode_follows_the_cells_and_not_the_area(native):
    pair = named("pulsar") | named("pentadecathlon", origin=(3000, 3000))
    pair.max_memory = 1 << 24
    assert codes(parse(pair.apgcode())) == codes(pair)


def test_many_ships(native):
    fleet = Universe(np.tile(np.pad(pattern("glider"), 3), (100, 100)))
    leaving = fleet | fleet.rotated(2).shifted(-20, -20)
    assert len(leaving.objects()) == 20_000


def gun_and_eater(distance):
    """Return an oscillator of period 30, whose first glider takes 4 * distance generations."""
    gun = named("gosper-gun")
    return gun | named("eater", origin=(20 + distance, 34 + distance))


@pytest.fixture
def most_work(monkeypatch):
    """Turn any long proof into an error that names the limit."""
    monkeypatch.setattr(separation, "_MAX_WORK", 1 << 19)


def test_a_very_long_period_is_refused_without_following_it(native, most_work):
    universe = Universe(np.ones((2, 164)), rule="2x2")  # its period is far beyond the limit
    with pytest.raises(ValueError, match=r"not settled.*work allowed"):
        universe.objects()


def test_a_large_pattern_that_keeps_growing_is_not_followed(native, most_work):
    assert named("gosper-gun").lifespan(100_000) is None


def test_a_large_soup_is_refused_without_a_proof(native, monkeypatch):
    monkeypatch.delattr(separation, "Islands")
    with pytest.raises(ValueError, match="not settled"):
        Universe(soup((1024, 1024))).objects()


def test_a_machine_among_other_periods_outlasts_the_trial(native):
    machine = gun_and_eater(60).evolved(600)
    others = [parse(TWIN_BEES), parse(TUMBLER), parse("xp22_178cwggg2y2oo4kozy235433y28111w62sg")]
    others += [named("glider").rotated(2), Universe(np.tile(np.pad(pattern("block"), 4), (20, 20)))]
    universe = machine.copy()
    for place, part in enumerate(others):
        universe |= part.shifted(-40 - 100 * (place == 4) * 3, 80 * place)
    found = universe.objects()
    assert (machine in found, len(found)) == (True, 405)


@pytest.mark.parametrize(("length", "period"), [(36, 1022), (44, 4094)])
@pytest.mark.mostly_python
def test_a_period_that_takes_jumps_to_find(native, length, period):
    universe = Universe(np.ones((2, length)), rule="2x2")
    assert universe.apgcode(period).startswith(f"xp{period}_")
    with pytest.raises(ValueError, match="does not recur"):
        universe.apgcode(period - 1)


def test_a_ships_last_sparks_are_part_of_it():
    ships = named("hwss") | named("hwss", origin=(40, 0))
    for generations in range(100, 104):
        parts = separation.parts_by_trails(ships.coords(), LIFE, generations, 99, Limits(1 << 30))
        population = named("hwss").evolved(generations).population
        assert [(as_cells(part).population, copies) for part, copies in parts] == [(population, 2)]


def test_trails_are_not_followed_through_an_explosion(twin):
    seeds = Universe(soup((9, 9)), rule="Seeds")
    assert (
        separation.parts_by_trails(seeds.coords(), seeds._plane.rule, 10**9, 999, Limits(1 << 30))
        is None
    )


def test_close_objects_whose_joint_period_is_too_long(native):
    bees, tumbler = parse(TWIN_BEES), parse(TUMBLER).shifted(15, 8)
    blocks = Universe(np.tile(np.pad(pattern("block"), 4), (50, 50)), origin=(100, 0))
    found = (bees | tumbler | blocks).objects(max_period=100)
    assert (bees in found, tumbler in found, len(found)) == (True, True, 2502)
