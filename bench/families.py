"""Generations, WireWorld and Larger than Life files, against Golly. Loading is left out."""

import os
import re
import shutil
import statistics
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import fastlife
from bench.plane import golly, in_new_process, ours
from bench.race import best_times, check, duration, figure, soup

_SECONDS = 0.05  # each file runs for the first count of generations that takes Golly this long
_INSTANT = 0.005  # seconds; any shorter time counts as this
_LARGER, _MOST_SINGLE_STEPS = "Larger than Life", 4096  # Golly has no HashLife for the former
_COUNTS = [2**power for power in range(2, 21)]


def _lead(path, algorithm):
    for generations in _COUNTS:
        ways = [algorithm] if generations <= _MOST_SINGLE_STEPS or algorithm == _LARGER else []
        ways += [] if algorithm == _LARGER else [f"{algorithm} in one step"]
        theirs, expected = min(golly(path, generations, way) for way in ways)
        if theirs > _SECONDS:
            break
    mine, population = min(in_new_process(ours, path, generations, None) for _ in "ab")
    check(path.name, population, expected)
    return max(theirs, _INSTANT) / max(mine, _INSTANT)


def _edits(report):
    calls = {}
    for side, engine in product((64, 2048), ("tiles", "hashlife")):
        universe = fastlife.Universe(3 * soup((side, side)), rule="WireWorld")
        universe.step(engine=engine)
        calls[side, engine] = partial(universe.__setitem__, (5, 5), 1)
    times = best_times(calls)
    report.table("Setting a cell of a WireWorld pattern", ["side", "tiles", "hashlife"])
    for side in 64, 2048:
        report.row(side, duration(times[side, "tiles"]), duration(times[side, "hashlife"]))


def run(report):
    _edits(report)
    corpus = Path(os.environ.get("FASTLIFE_CORPUS", ""))
    if not corpus.name or not shutil.which("bgolly"):
        report.say("\nSkipped the other families, which need bgolly and FASTLIFE_CORPUS.")
        return
    leads = {"Generations and WireWorld": [], _LARGER: []}
    for line in (corpus / "expected_states.tsv").read_text().splitlines()[1:]:
        universe = fastlife.read(corpus / line.split("\t")[0])
        if "/" in str(universe.rule) or str(universe.rule) == "WireWorld":
            algorithm = "Generations" if "/" in str(universe.rule) else "RuleLoader"
        elif re.search(r"\.\..*,N[MNC]", str(universe.rule)):  # Golly 3.3 reads no other kind
            algorithm = _LARGER
        else:
            continue
        with tempfile.TemporaryDirectory() as folder:
            universe.write(path := Path(folder, "pattern.rle"))
            family = _LARGER if algorithm == _LARGER else "Generations and WireWorld"
            leads[family].append(_lead(path, algorithm))
    columns = ["rules", "files", "geometric mean", "least", "most", "losses"]
    report.table("The lead over Golly with more states or a wider neighbourhood", columns)
    for family, values in leads.items():
        figures = map(figure, (statistics.geometric_mean(values), min(values), max(values)))
        report.row(family, len(values), *figures, sum(value < 1 for value in values))
