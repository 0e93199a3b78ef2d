"""A Universe with no engine named, over a whole collection of files.

It races Golly's best way for each file, and each of our own engines.
"""

import os
import shutil
import signal
import statistics
import time
from contextlib import suppress
from pathlib import Path

import fastlife
from bench.plane import golly, in_new_process, ours
from bench.race import check, figure

_RUNS = 2


def _on_engine(path, generations, engine, patience):
    """Return its seconds, or the patience if it would take longer."""
    universe = fastlife.read(path)
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    start = time.perf_counter()
    with suppress(KeyboardInterrupt, MemoryError):
        signal.setitimer(signal.ITIMER_REAL, patience)
        try:
            universe.step(generations, engine=engine)
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
        return time.perf_counter() - start
    return patience


def _race(path, generations, way):
    """Return the lead over Golly, and the share of our better engine's speed."""
    runs = [
        (in_new_process(ours, path, generations, way), golly(path, generations, way))
        for _ in range(_RUNS)
    ]
    (mine, population), (theirs, expected) = map(min, zip(*runs, strict=True))
    check(path.name, population, expected)
    best = mine
    for engine in ("hashlife", "tiles") * _RUNS:
        best = min(best, in_new_process(_on_engine, path, generations, engine, best))
    return theirs / mine, best / mine


def run(report):
    corpus = Path(os.environ.get("FASTLIFE_CORPUS", ""))
    if not corpus.name or not shutil.which("bgolly"):
        report.say("\nSkipped the collection, which needs bgolly and FASTLIFE_CORPUS.")
        return
    leads, shares = {"B/S": {}, "other": {}}, {}
    for line in (corpus / "races.tsv").read_text().splitlines()[1:]:
        name, generations, way = line.split("\t")
        family = "other" if fastlife.read(corpus / name).rule.birth is None else "B/S"
        leads[family][name], shares[name] = _race(corpus / name, int(generations), way)
    everything = leads["B/S"] | leads["other"]
    columns = ["rules", "files", "geometric mean", "least", "most", "losses"]
    report.table("The lead over Golly on a collection", columns)
    for family, group in {**leads, "all": everything}.items():
        values = list(group.values())
        figures = map(figure, (statistics.geometric_mean(values), min(values), max(values)))
        report.row(family, len(values), *figures, sum(value < 1 for value in values))
    losses = [
        f"{Path(name).name} ({figure(lead)})" for name, lead in everything.items() if lead < 1
    ]
    report.say(f"\nGolly wins on: {', '.join(losses) or 'nothing'}.")
    mean, worst = statistics.geometric_mean(shares.values()), min(shares, key=shares.get)
    report.say(
        f"\nThe share of our better engine's speed is {figure(mean)}"
        f" in the geometric mean, and least on {Path(worst).name} ({figure(shares[worst])})."
    )
    if report.has("matplotlib"):
        _plot(leads, sorted(everything, key=everything.get), report.folder / "collection.png")


def _plot(leads, order, path):
    from matplotlib.figure import Figure

    canvas = Figure((8, 3.6), layout="constrained")
    axes = canvas.subplots()
    for family, group in leads.items():
        heights = [lead - 1 for lead in group.values()]
        axes.bar([order.index(name) for name in group], heights, bottom=1, label=f"{family} rules")
    axes.set_yscale("log", base=2)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set(xlabel="files, from the worst to the best", ylabel="times as fast as Golly")
    axes.grid(axis="y", alpha=0.25)
    axes.legend(frameon=False)
    canvas.savefig(path, dpi=100)
