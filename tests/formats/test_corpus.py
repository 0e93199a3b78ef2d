"""The community's files against Golly's results. CONTRIBUTING.md describes the folder."""

import csv
import os
from pathlib import Path

import numpy as np
import pytest
from helpers.golly import needs_golly, run_golly

from fastlife import Rule, parse, read

CORPUS = Path(os.environ.get("FASTLIFE_CORPUS", ""))
pytestmark = pytest.mark.skipif(not CORPUS.name, reason="FASTLIFE_CORPUS is not set")


def rows(table):
    lines = (CORPUS / table).read_text().splitlines()[1:] if CORPUS.name else []
    return [pytest.param(row, id=row[0]) for row in csv.reader(lines, delimiter="\t")]


def figures(universe):
    top, left, bottom, right = universe.bounds or (0, 0, 0, 0)
    return list(map(str, (universe.population, right - left, bottom - top)))


@pytest.mark.parametrize("row", rows("expected.tsv"))
def test_256_generations(row):
    start = read(CORPUS / row[0])
    assert start.rule == Rule("Life" if row[1] == "-" else row[1])
    assert figures(start) == row[3:6]
    assert parse(start.to_text(format="mc")) == start
    small = start.population < 10**6
    assert not small or parse(start.to_text()) == start
    for engine in ("auto", "hashlife", "tiles")[: 2 + small]:
        universe = start.copy()
        universe.step(256, engine=engine)
        assert figures(universe) == row[6:]


@pytest.mark.parametrize("row", rows("expected_states.tsv"))
def test_100_generations_with_states(row):
    universe = read(CORPUS / row[0])
    on_hashlife = universe.copy()
    assert universe.rule == Rule(row[1])
    for generations, expected in (0, row[2:6]), (100, row[6:]):
        universe.step(generations, engine="tiles")
        population, *size = figures(universe)
        assert [population, str(universe.to_array().sum()), *size] == expected
        assert parse(universe.to_text()) == universe
    if universe.rule.radius == 1:
        on_hashlife.step(100, engine="hashlife")
        assert on_hashlife == universe == parse(on_hashlife.to_text(format="mc"))


@pytest.mark.parametrize("row", rows("expected_far.tsv"))
def test_a_million_generations(row):
    universe = read(CORPUS / row[0])
    assert figures(universe) == row[3:6]
    universe.step(2**20)
    assert figures(universe) == row[6:]


@pytest.mark.parametrize("row", rows("expected_apgcodes.tsv"))
def test_apgcodes(row):
    assert read(CORPUS / row[0]).apgcode() == row[1] == parse(row[1]).apgcode()


def test_files_outside_the_tables():
    huge = read(CORPUS / "golly/HashLife/Metacell/fangtian2-immigration-figure-eight.mc.gz")
    assert huge.population == 816_595_628
    history = read(CORPUS / "lifewiki-2026/semitnosedp8.rle")
    assert (history.rule, history.find_cycle(100).period) == (Rule("B3/S23"), 8)
    assert [read(path).population for path in sorted(CORPUS.glob("golly/Super/*"))] == [516, 1814]
    lidka = read(CORPUS / "lifewiki-2026/lidka.rle")
    assert lidka.lifespan(30_000) == 29_055
    lidka.step(30_000)
    assert lidka.population == 1623


def test_a_rule_table_is_refused():
    with pytest.raises(ValueError, match="rule table"):
        read(next(CORPUS.glob("golly/Loops/*")))


@needs_golly
@pytest.mark.parametrize(
    "file",
    [
        "golly/Life/Bounded-Grids/Klein-bottle.rle",
        "golly/Life/Bounded-Grids/sphere.rle",
        "golly/Life/Bounded-Grids/torus-with-shift.rle",
        "golly/Life-Like/b026s1-unidimensional-spaceships.rle",
        "golly/Life-Like/p168-knightship.rle",
        "golly/Life-Like/waffle-rake.rle",
        "lifewiki-2026/cylinder.rle",
        "lifewiki-2026/waltz.rle",
    ],
)
def test_b0_rules_and_other_grids_as_golly_loads_them(file, tmp_path):
    source = tmp_path / "source.rle"
    source.write_bytes((CORPUS / file).read_bytes())
    if b"LifeHistory" in (text := source.read_bytes()):  # whose rule table Golly may not have
        head, _, data = text.partition(b"LifeHistory")
        grid, _, data = data.partition(b"\n")
        source.write_bytes(
            head + b"B3/S23" + grid + b"\n" + data.translate(bytes.maketrans(b".ABCDE", b"bobobo"))
        )
    for generations in (255, 256):
        theirs = run_golly(source, generations, "QuickLife", tmp_path / "out.rle")
        assert np.array_equal(
            read(CORPUS / file).evolved(generations).to_array(), theirs.to_array()
        )
