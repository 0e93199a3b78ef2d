"""`find`, `components`, `<=` and `in`, against sets of places."""

import itertools

import numpy as np
import pytest
from helpers.inputs import cells_of
from hypothesis import given
from hypothesis import strategies as st

from fastlife import Universe, parse, pattern


def places(most, **sizes):
    return st.sets(st.tuples(*[st.integers(-most, most)] * 2), **sizes)


def moved(cells, down, across):
    return {(row + down, col + across) for row, col in cells}


@given(
    places(25, max_size=60),
    places(2, min_size=1, max_size=4) | places(40, min_size=1, max_size=2),
    places(70, max_size=4),
    st.integers(0, 3),
)
def test_find(cells, wanted, copies, margin):
    cells = cells.union(*(moved(wanted, *offset) for offset in copies))
    steps, (top, left) = itertools.product(range(-margin, margin + 1), repeat=2), min(wanted)
    near = set().union(*(moved(wanted, *step) for step in steps))
    offsets = sorted(moved(cells, -top, -left))
    expected = [[*at] for at in offsets if moved(near, *at) & cells == moved(wanted, *at)]
    found = Universe.from_coords(cells).find(Universe.from_coords(wanted), margin=margin)
    assert (found.tolist(), found.dtype, found.shape[1]) == (expected, np.int64, 2)


def test_find_does_not_expand_the_tree(twin):
    nodes = [f"{level} {' '.join([str(level - 3)] * 4)}" for level in range(4, 31)]
    universe = parse("\n".join(["[M2]", "**$**$", *nodes]))
    universe[-12:-7, 2:7] = np.pad(pattern("glider"), 1)
    assert universe.find(pattern("glider")).tolist() == [[-11, 3]]
    with pytest.raises(MemoryError, match="smaller part"):
        universe.find(pattern("block"))


def test_find_far_away(twin):
    glider = Universe(pattern("glider"))
    both = glider | glider.shifted(10**30, 0).rotated()
    assert both.find(glider).tolist() == [[0, 0]]
    assert glider.shifted(10**30, 1).find(glider.shifted(10**30, 0)).tolist() == [[0, 1]]
    with pytest.raises(OverflowError, match="int64"):
        both.find(glider.rotated())
    with pytest.raises(ValueError, match="empty"):
        both.find([[0]])


@given(places(20, max_size=50), st.integers(1, 9), st.sampled_from([0, 10**25]))
def test_components(cells, reach, far):
    cells, groups = moved(cells, far, -far), []
    for cell in cells:
        near = [
            g for g in groups if any(max(abs(cell[0] - r), abs(cell[1] - c)) <= reach for r, c in g)
        ]
        groups = [group for group in groups if group not in near] + [{cell}.union(*near)]
    found = Universe.from_coords(cells).components(reach)
    assert found == [Universe.from_coords(group) for group in sorted(groups, key=min)]


def test_universes_as_sets():
    glider = Universe(pattern("glider"))
    more = glider | glider.shifted(0, 10**20)
    assert (glider <= more, more <= glider, glider <= glider, more >= glider) == (1, 0, 1, 1)
    assert {place for place in itertools.product(range(-1, 4), repeat=2) if place in more} == (
        cells_of(glider)
    )
    with pytest.raises(TypeError, match="row, col"):
        _ = 3 in glider
