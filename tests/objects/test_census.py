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

from fastlife import Census, Universe, census, pattern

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
    for seed, listed in (line.split("\t") for line in Path(TABLE).read_text().splitlines()[1:]):
        digest = np.frombuffer(hashlib.sha256(seed.encode()).digest(), np.uint8)
        board = np.unpackbits(digest).reshape(16, 16)
        theirs = Counter({code: int(n) for code, n in (item.split("=") for item in listed.split())})
        assert census([board]).counts == theirs, seed
