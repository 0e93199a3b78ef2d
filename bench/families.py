"""Generations and Larger than Life files on the plane, against Golly. Loading is left out."""

import os
import re
import shutil
import statistics
import tempfile
from pathlib import Path

import fastlife
from bench.plane import golly, in_new_process, ours
from bench.race import check, figure

_SECONDS = 0.05  # each file runs for the first count of generations that takes Golly this long
_COUNTS = [2**power for power in range(2, 13)]


def _lead(path, ways):
    """Return None if Golly is quicker than that at every count."""
    for generations in _COUNTS:
        theirs, expected = min(golly(path, generations, way) for way in ways)
        if theirs > _SECONDS:
            mine, population = min(in_new_process(ours, path, generations, None) for _ in "ab")
            check(path.name, population, expected)
            return theirs / mine
    return None


def run(report):
    corpus = Path(os.environ.get("FASTLIFE_CORPUS", ""))
    if not corpus.name or not shutil.which("bgolly"):
        report.say("\nSkipped the other families, which need bgolly and FASTLIFE_CORPUS.")
        return
    leads = {"Generations": [], "Larger than Life": []}
    for line in (corpus / "expected_states.tsv").read_text().splitlines()[1:]:
        universe = fastlife.read(corpus / line.split("\t")[0])
        if "/" in str(universe.rule):
            ways = ["Generations", "Generations in one step"]
        elif re.search(r"\.\..*,N[MNC]", str(universe.rule)):  # Golly 3.3 reads no other kind
            ways = ["Larger than Life"]
        else:
            continue
        with tempfile.TemporaryDirectory() as folder:
            universe.write(path := Path(folder, "pattern.rle"))
            leads[ways[0]] += filter(None, [_lead(path, ways)])
    columns = ["rules", "files", "geometric mean", "least", "most", "losses"]
    report.table("The lead over Golly with more states or a wider neighbourhood", columns)
    for family, values in leads.items():
        figures = map(figure, (statistics.geometric_mean(values), min(values), max(values)))
        report.row(family, len(values), *figures, sum(value < 1 for value in values))
