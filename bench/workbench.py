"""Building, naming and counting patterns."""

import itertools
import os
from functools import partial
from pathlib import Path

import numpy as np

import fastlife
from bench.race import best_times, check, duration, soup

_GLIDER = "bo$2bo$3o!"
_PLACES = list(itertools.product(range(4), range(2, 27), (14, 15)))


def _our_collisions():
    glider = fastlife.parse(_GLIDER)
    others = [glider.evolved(phase).rotated(2) for phase in range(4)]
    pairs = (glider | others[phase].shifted(row, col) for phase, row, col in _PLACES)
    return sorted(pair.evolved(1024).population for pair in pairs)


def _their_collisions(rules):
    glider = rules.lifetree(n_layers=1, memory=500).pattern(_GLIDER)
    others = [glider[phase]("rot180") for phase in range(4)]
    pairs = (glider + others[phase](col, row) for phase, row, col in _PLACES)
    return sorted(pair[1024].population for pair in pairs)


def _finding(report):
    if not (corpus := os.environ.get("FASTLIFE_CORPUS")):
        return
    galaxy = fastlife.read(Path(corpus, "golly/HashLife/Metacell/metapixel-galaxy.mc.gz"))
    calls = {"fastlife": lambda: len(galaxy.find(fastlife.pattern("block")))}
    if report.has("lifelib"):
        import lifelib

        def theirs():  # in a new tree each time, which has no matches to remember
            tree = lifelib.load_rules("b3s23").lifetree(n_layers=1, memory=500)
            whole = tree.load(str(path))
            return whole.match(tree.pattern("2o$2o!"), halo="3o$3o$3o!").population

        galaxy.write(path := report.folder / "galaxy.mc")
        calls["python-lifelib, with loading"] = theirs
        check("find", *(call() for call in calls.values()))
    report.table("Finding the blocks among 7 million cells of metapixels", list(calls))
    report.row(*map(duration, best_times(calls).values()))


def _refuse_objects(universe):
    try:
        universe.objects()
    except ValueError:
        return
    raise AssertionError("objects() took a pattern that has not settled")


def _hopeless(report):
    soups = fastlife.soups("bench", 30)
    calls = {
        "a census of 30 soups in DryLife": partial(fastlife.census, soups, rule="DryLife"),
        "the same in B3/S023": partial(fastlife.census, soups, rule="B3/S023"),
        "`objects()` of a fresh 1024x1024 soup": partial(
            _refuse_objects, fastlife.Universe(soup((1024, 1024)))
        ),
        "`objects()` of an oscillator of period 8,190": partial(
            _refuse_objects, fastlife.Universe(np.ones((2, 68)), rule="2x2")
        ),
    }
    report.table("Patterns that do not settle", ["call", "time"])
    for name, seconds in best_times(calls).items():
        report.row(name, duration(seconds))


def run(report):
    calls = {"fastlife": _our_collisions}
    if report.has("lifelib"):
        import lifelib

        calls["python-lifelib"] = partial(_their_collisions, lifelib.load_rules("b3s23"))
        check("fastlife or python-lifelib", *(call() for call in calls.values()))
    report.table("200 collisions of two gliders, for 1,024 generations each", list(calls))
    report.row(*map(duration, best_times(calls).values()))

    _finding(report)
    _hopeless(report)
