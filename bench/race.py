"""Timing, and the tables that come of it."""

import time
from importlib import import_module
from importlib.util import find_spec

import numpy as np

_ROUNDS, _SLICE = 25, 0.01
_PATIENCE = 3  # seconds; a slow call gets fewer rounds, since noise matters less to it


def soup(shape, dtype=np.uint8, density=0.35):
    return (np.random.default_rng(1).random(shape, dtype=np.float32) < density).astype(dtype)


def best_times(calls):
    """Return each named call's best seconds. They take turns, so a noisy spell hits them all."""
    best = {name: _seconds(call, 1) for name, call in calls.items()}
    for done in range(_ROUNDS):
        for name, call in calls.items():
            if done * best[name] < _PATIENCE:
                best[name] = min(best[name], _seconds(call, max(1, int(_SLICE / best[name]))))
    return best


def _seconds(call, repeats):
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    return (time.perf_counter() - start) / repeats


def check(name, got, expected):
    if not np.array_equal(got, expected):
        raise AssertionError(f"{name} gave a wrong result")


def duration(seconds):
    unit, scale = next(
        (u, s)
        for u, s in (("s", 1), ("ms", 1e-3), ("us", 1e-6), ("ns", 1e-9))
        if seconds >= s or u == "ns"
    )
    return f"{figure(seconds / scale)} {unit}"


def figure(value):
    return f"{value:.0f}" if value >= 99.95 else f"{value:#.3g}" if value >= 1 else f"{value:#.2g}"


class Report:
    """Markdown, printed as it grows."""

    def __init__(self, folder):
        self.folder, self.lines = folder, []

    def say(self, line=""):
        print(line, flush=True)
        self.lines.append(line)

    def table(self, title, columns):
        self.say(f"\n### {title}\n")
        self.row(*columns)
        self.row("---", *["---:"] * (len(columns) - 1))

    def row(self, *cells):
        self.say("| " + " | ".join(map(str, cells)) + " |")

    def has(self, module):
        if not (found := find_spec(module)):
            self.say(f"\nSkipped what needs {module}, which is not installed.")
        return bool(found)

    def numba_peers(self):
        return import_module("bench.numba_peers") if self.has("numba") else None
