"""The community's files against Golly's results. CONTRIBUTING.md describes the folder."""

import csv
import os
from pathlib import Path

import pytest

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
    lidka = read(CORPUS / "lifewiki-2026/lidka.rle")
    assert lidka.lifespan(30_000) == 29_055
    lidka.step(30_000)
    assert lidka.population == 1623


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ("golly/Life/Bounded-Grids/Klein-bottle.rle", "Klein bottle"),
        ("lifewiki-2026/cylinder.rle", "cylinder;"),
        ("golly/Generations/*", "a Generations rule"),
        ("golly/Larger-than-Life/*", "Larger than Life"),
        ("golly/Loops/*", "rule table"),
    ],
)
def test_refusals(files, cause):
    with pytest.raises(ValueError, match=cause):
        read(next(CORPUS.glob(files)))
