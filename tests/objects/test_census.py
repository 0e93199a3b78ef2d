"""Counting what soups leave."""

import hashlib
import os
import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from helpers.inputs import RULES, soup
from helpers.processes import ctrl_c_after

import fastlife
from fastlife import Census, Universe, census, parse, pattern
from fastlife._objects import growth, places, separation, tally
from fastlife._plane.engines import Limits
from fastlife._plane.engines.plane import Plane

TABLE = os.environ.get("FASTLIFE_SOUPS")


def one_by_one(soups, rule):
    counts, found_in = Counter(), {}
    for index, board in enumerate(soups):
        codes = [part.apgcode() for part in Universe(board, rule=rule).evolved(10**5).objects()]
        counts.update(codes)
        for code in set(codes):
            found_in[code] = [*found_in.get(code, []), index][:10]
    return Census(counts, found_in, [])


@pytest.mark.parametrize("rule", ["B3/S23", "B36/S125", "B3/S2-i34q", "B2-a/S12"])
def test_it_agrees_with_separating_each_soup(native, rule):
    soups = soup((25, 9, 13))
    expected = one_by_one(soups, rule)
    assert (
        census(soups, rule=rule, workers=1) == expected == census(iter(soups), rule=rule, workers=3)
    )


def test_every_backend(twin):
    names = ["pi-heptomino", "pentadecathlon", "lwss", "pulsar", "gosper-gun", "r-pentomino"]
    result = census([*map(pattern, names), [[0]], np.zeros((0, 0))], max_generations=200)
    assert result.counts == {
        "xs4_33": 6,
        "xp2_7": 5,
        "xs8_6996": 2,
        "xp15_4r4z4r4": 1,
        "xq4_6frc": 1,
        Universe(pattern("pulsar")).apgcode(): 1,
    }
    assert (result.unsettled, result.found_in["xq4_6frc"]) == ([4, 5], [2])
    assert pickle.loads(pickle.dumps(result)) == result


def test_the_limit_is_exact(native):
    assert census([pattern("diehard")], max_generations=129).unsettled == [0]
    assert census([pattern("diehard")], max_generations=130).unsettled == []


def test_a_short_limit_agrees_with_lifespans(native):
    boards = soup((60, 12, 12))
    late = [i for i, board in enumerate(boards) if not has_settled(Universe(board).evolved(300))]
    assert 10 < len(late) < 50
    assert census(boards, max_generations=300).unsettled == late


def has_settled(universe):
    try:
        universe.objects()
    except ValueError:
        return False
    return True


def test_several_long_periods_in_one_soup(native):
    codes = ["xp15_4r4z4r4", "xp7_26xn6n1acz8e12js243123"]
    codes += ["xp22_178cwggg2y2oo4kozy235433y28111w62sg"]
    parts = [parse(code).shifted(0, 60 * place) for place, code in enumerate(codes)]
    assert census([parts[0] | parts[1] | parts[2]]).counts == Counter(codes)


def test_universes_run_under_the_rule_of_the_census(twin):
    far = Universe(pattern("block"), rule="Seeds")
    far[10**20, 0:3] = 1
    result = census([far, [[1, 1, 1]], Universe(), far.copy()], start=5, keep=2)
    assert result == Census({"xp2_7": 3, "xs4_33": 2}, {"xp2_7": [5, 6], "xs4_33": [5, 8]}, [])


@pytest.mark.mostly_python
def test_results_add_up(native):
    boards = [*fastlife.soups("a", 40), pattern("gosper-gun"), pattern("gosper-gun")]
    parts = census(boards[:41], keep=None), census(boards[41:], keep=None, start=41)
    assert parts[1] + parts[0] == census(boards, keep=None)
    assert list((parts[0] + parts[1]).growing.values()) == [[40, 41]]
    assert (parts[1] + parts[0]).growing == census(boards).growing


def test_a_switch_engine_has_its_yl_code(native):
    engine = parse("6bo$4bob2o$4bobo$4bo$2bo$obo!")
    result = census([engine | Universe(pattern("pulsar"), origin=(200, 200))])
    assert result.growing == {"yl144_1_16_afb5f3db909e60548f086e22ee3353ac": [0]}
    assert (result.unsettled, result.counts) == ([0], {})


def test_a_census_of_three_fields_loads():
    stored = pickle.loads((Path(__file__).parent / "data/census-3.pickle").read_bytes())
    assert stored == Census(Counter({"xp2_7": 1}), {"xp2_7": [0]}, [1])
    assert (stored + stored).growing == {}


DIGESTS = """C1 841381cf984a D2_x 7ae85770bb47 C2_1 4c312e9dd388 C2_2 9b210a291f30 C2_4 07ec2b7379e8
C4_1 ebb95f6a1aaf C4_4 682597efd3a5 D2_+1 e3af78323d90 D2_+2 b6308acf1b15 D4_+1 bf6f68f176c8
D4_+2 8544d5386912 D4_+4 5ee94d6ee0d9 D4_x1 9f1594952354 D4_x4 6a1202b82f6b D8_1 53cecdf703c0
D8_4 a9f9970769a8 8x32 841381cf984a 1x256 841381cf984a"""


@pytest.mark.parametrize(("symmetry", "digest"), np.reshape(DIGESTS.split(), (-1, 2)).tolist())
def test_soups_are_apgsearchs(symmetry, digest):
    boards = fastlife.soups("k_test", 3, symmetry=symmetry)
    assert hashlib.md5(boards[0].tobytes()).hexdigest().startswith(digest)
    assert np.array_equal(fastlife.soups("k_test", 1, start=2, symmetry=symmetry)[0], boards[2])
    assert fastlife.soups("k_test", 0, symmetry=symmetry).shape == (0, *boards.shape[1:])


@pytest.mark.parametrize("gap", range(150, 158))
def test_ships_that_have_left_the_tiles_still_collide(native, gap):
    glider, ship = Universe(pattern("glider")), Universe(pattern("lwss"))
    scenes = [
        glider | glider.rotated(2).shifted(gap, 153),
        glider | glider.rotated().shifted(gap + 150, 0),
        ship | ship.flipped(1).shifted(gap % 4, -gap) | ship.flipped(1).shifted(0, gap),
        glider | Universe(pattern("acorn"), origin=(gap + 100, 250)),
    ]
    boards = [scene.to_array() for scene in scenes]
    assert census(boards) == one_by_one(boards, "B3/S23")


def test_a_glider_is_followed_to_a_far_block(native):
    far = Universe(pattern("glider")) | Universe(pattern("block"), origin=(300, 300))
    assert census([far.to_array()]) == one_by_one([far.to_array()], "B3/S23")


@pytest.mark.parametrize("rule", ["B2/S", "B34/S234", "B1357/S1357"])
def test_a_rule_that_explodes(native, rule):
    assert census(soup((30, 16, 16)), rule=rule) == Census(Counter(), {}, list(range(30)))


def test_ctrl_c(twin):
    with ctrl_c_after(0.3):
        census(soup((64, 64), seed=seed) for seed in range(10**9))


@pytest.mark.parametrize(
    ("soups", "options", "cause"),
    [
        (soup((4, 4)), {}, r"\[board\]"),
        ([[[1]]], {"rule": "B03/S23"}, "B0"),
        ([[[1]]], {"rule": RULES[3]}, "not isotropic"),
        ([[[1]]], {"rule": "B3/S23:T9,9"}, "grid"),
        ([[[1]]], {"max_generations": -1}, "max_generations"),
        ([[[1]]], {"workers": 0}, "workers"),
    ],
)
def test_bad_arguments(soups, options, cause):
    with pytest.raises(ValueError, match=cause):
        census(soups, **options)


@pytest.mark.memory  # only to spare the sanitizers
@pytest.mark.skipif(not TABLE, reason="FASTLIFE_SOUPS is not set")
def test_each_soup_against_apgsearch():
    rows = [line.split("\t") for line in Path(TABLE).read_text().splitlines()[1:]]
    assert [seed for seed, _ in rows] == [f"fastlife-{index}" for index in range(len(rows))]
    pairs = ([item.split("=") for item in listed.split()] for _, listed in rows)
    theirs = [Counter({code: int(count) for code, count in soup}) for soup in pairs]
    for start in range(0, len(rows), 20):
        batch = dict(enumerate(theirs[start : start + 20], start))
        ours = census(fastlife.soups("fastlife-", len(batch), start=start), start=start, keep=None)
        assert ours.counts == sum(batch.values(), Counter()), start
        for code, indices in ours.found_in.items():
            assert indices == [index for index, soup in batch.items() if code in soup], code


def test_growth_plays_no_part_in_equality(native):
    result = census([pattern("gosper-gun")], max_generations=300)
    assert result.growing
    assert result == Census(result.counts, result.found_in, result.unsettled)


@pytest.mark.parametrize(("theirs", "usual"), [("G1", "C1"), ("H2_+1", "D2_+1"), ("H8_4", "D8_4")])
def test_the_symmetries_of_searches_on_graphics_cards(theirs, usual):
    assert np.array_equal(*(fastlife.soups("a", 2, symmetry=name) for name in (theirs, usual)))


@pytest.mark.parametrize("rule", ["DryLife", "B3/S023"])
def test_an_explosion_is_not_run_on_in_search_of_a_puffer(native, monkeypatch, rule):
    monkeypatch.delattr(tally, "growth_codes")
    assert census(fastlife.soups("a-", 6), rule=rule).unsettled


def test_an_explosion_that_is_cut_short_is_not_run_far(native, monkeypatch):
    populations, advance = [], Plane.advance

    def watched(plane, *arguments):
        advance(plane, *arguments)
        populations.append(plane.cells.population)

    monkeypatch.setattr(Plane, "advance", watched)
    cells, rule = Universe(soup((16, 16)), rule="B3/S023").evolved(1000)._snapshot()
    assert not growth.growth_codes(cells, rule, Limits(1 << 30))
    assert max(populations) < 40_000


@pytest.mark.parametrize(
    ("module", "limit"), [(places, "_MAX_CELLS"), (separation, "_MAX_WORK")], ids=["cells", "work"]
)
def test_a_soup_that_passes_a_limit_is_unsettled(twin, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 300)
    blocks = Universe(np.tile(np.pad(pattern("block"), 1), (10, 10)))
    blocks[10**6, 0:3] = 1
    result = census([pattern("block"), blocks, pattern("block")], max_generations=300)
    assert (result.counts, result.unsettled) == ({"xs4_33": 2}, [1])
