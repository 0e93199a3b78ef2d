"""apgcodes, separate objects and lifespans."""

from collections import Counter

import numpy as np
import pytest
from helpers.inputs import RULES, picture, soup

from fastlife import Universe, parse, pattern
from fastlife._objects import separation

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


def test_a_pattern_that_settles_later_is_refused_without_following_every_cell(native, monkeypatch):
    spans = []
    monkeypatch.setattr(
        separation, "parts_after", lambda *given: spans.append(given[1]) or [{(0, 0)}]
    )
    for universe in (named("r-pentomino"), Universe(soup((300, 300)))):
        with pytest.raises(ValueError, match="not settled"):
            universe.objects()
    assert 0 < max(spans) <= 512
