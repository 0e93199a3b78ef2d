"""One generation in place, on one core, from a tiny board to one far beyond the cache."""

from functools import partial

import numpy as np

import fastlife
from bench import array_peers
from bench.race import best_times, check, figure, soup
from fastlife import _kernels

SIDES = [8, 25, 64, 256, 1024, 4096, 16384]
LIMIT = "memory limit"
TUNED_NUMBA = ("column sums", "row ring")  # which is faster depends on the size


def _contenders(report):
    makers = {"fastlife": lambda board: lambda: fastlife.step(board)}
    if numba := report.numba_peers():
        makers |= dict(zip(TUNED_NUMBA, (numba.by_column_sums, numba.by_row_ring), strict=True))
    makers |= {"tuned NumPy": array_peers.tuned_numpy, "np.roll": array_peers.rolled}
    if report.has("cv2"):
        makers["OpenCV"] = array_peers.opencv
    if report.has("scipy"):
        makers["SciPy"] = array_peers.scipy
    return makers


def _race(makers, side):
    start, calls = soup((side, side)), {}
    expected = array_peers.reference(start)
    for name, make in makers.items():
        calls[name] = make(board := start.copy())
        calls[name]()
        check(
            name,
            board,
            array_peers.reference(start, mode="wrap") if name == "np.roll" else expected,
        )
    flipped = start.copy()
    seconds = best_times({**calls, LIMIT: lambda: np.bitwise_xor(flipped, 1, flipped)})

    before = _kernels.name
    for backend, name in (("python", "fastlife's fallback"), ("twopass", "cell at a time")):
        _kernels.select(backend)  # a backend is the whole process's, so this one races alone
        fastlife.step(board := start.copy())
        check(name, board, expected)
        seconds |= best_times({name: partial(fastlife.step, board)})
    _kernels.select(before)

    ours = {"fastlife": seconds.pop("fastlife")}
    if TUNED_NUMBA[0] in seconds:
        ours["tuned Numba"] = min(seconds.pop(name) for name in TUNED_NUMBA)
    return {name: side**2 / time / 1e9 for name, time in (ours | seconds).items()}


def run(report):
    makers = _contenders(report)
    races = [_race(makers, side) for side in SIDES]
    names = sorted(races[0], key=lambda name: -races[-3][name])
    rates = {name: [race[name] for race in races] for name in names}
    title = "One generation of a square uint8 board, in billions of cells a second"
    report.table(title, ["side", *SIDES])
    for name, values in rates.items():
        report.row(name, *map(figure, values))
    if report.has("matplotlib"):
        _plot(rates, report.folder / "one-generation.png")


def _plot(rates, path):
    from matplotlib.figure import Figure

    canvas = Figure((8, 4.2), layout="constrained")
    axes = canvas.subplots()
    styles = {"fastlife": {"color": "black", "lw": 3}, LIMIT: {"color": "grey", "ls": ":"}}
    for name, values in rates.items():
        axes.loglog(SIDES, values, label=name, **styles.get(name, {"marker": "."}))
    axes.set_xticks(SIDES, list(map(str, SIDES)))
    axes.minorticks_off()
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set(xlabel="side of the board", ylabel="billion cells a second")
    axes.set_title(f"One generation in place, on one core ({fastlife.backend()})")
    axes.grid(alpha=0.25)
    canvas.legend(loc="outside right center", frameon=False)
    canvas.savefig(path, dpi=100)
