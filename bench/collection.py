"""A Universe with no engine named against Golly's best way, over a whole collection of files."""

import os
import shutil
import statistics
from pathlib import Path

import fastlife
from bench.plane import golly, in_new_process, ours
from bench.race import check, figure

_RUNS = 2


def _lead(path, generations, way):
    runs = [
        (in_new_process(ours, path, generations, way), golly(path, generations, way))
        for _ in range(_RUNS)
    ]
    (mine, population), (theirs, expected) = map(min, zip(*runs, strict=True))
    check(path.name, population, expected)
    return theirs / mine


def run(report):
    corpus = Path(os.environ.get("FASTLIFE_CORPUS", ""))
    if not corpus.name or not shutil.which("bgolly"):
        report.say("\nSkipped the collection, which needs bgolly and FASTLIFE_CORPUS.")
        return
    leads = {"B/S": {}, "other": {}}
    for line in (corpus / "races.tsv").read_text().splitlines()[1:]:
        name, generations, way = line.split("\t")
        family = "other" if fastlife.read(corpus / name).rule.birth is None else "B/S"
        leads[family][name] = _lead(corpus / name, int(generations), way)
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
