"""Life written too simply to be wrong, and the inputs that tests share."""

import _thread
import base64
import contextlib
import itertools
import os
import subprocess
import sys
import textwrap
import threading

import numpy as np
import pytest

from fastlife import Rule

EDGES = ("dead", "wrap", "alive")
BOUNDARIES = list(itertools.product(EDGES, EDGES))


def map_rule(bits):
    return "MAP" + base64.b64encode(np.packbits(bits).tobytes()).decode()


def random_rule(seed, density=0.4):
    """Return a rule with no symmetry at all, and without B0."""
    bits = np.random.default_rng(seed).random(512) < density
    bits[0] = False
    return map_rule(bits)


# One for each circuit.
RULES = [
    "B3/S23",
    "B3678/S34678",
    "B2/S013V",
    "B24/S35H",
    "B3-jknr4ity5ijk6i8/S23-a4city6c7c",
    random_rule(1),
]
RULE_IDS = ["life", "totalistic", "von-neumann", "hexagonal", "isotropic", "map"]


def soup(shape, dtype=np.uint8, seed=0, density=0.4):
    return (np.random.default_rng(seed).random(shape) < density).astype(dtype)


def picture(text):
    return np.array([[int(cell) for cell in row] for row in text.split("/")], np.uint8)


def windows(board, boundary="dead"):
    """Return the nine shifted copies of a board or stack, from NW to SE."""
    cells = (np.asarray(board) != 0).astype(np.uint16)
    rows, cols = cells.shape[-2:]
    edges = (boundary, boundary) if isinstance(boundary, str) else boundary
    for axis, edge in zip((-2, -1), edges, strict=True):
        widths = [(0, 0)] * cells.ndim
        widths[axis] = (1, 1)
        mode = {"mode": "wrap"} if edge == "wrap" else {"constant_values": edge == "alive"}
        cells = np.pad(cells, widths, **mode)
    return [cells[..., r : r + rows, c : c + cols] for r in range(3) for c in range(3)]


def evolve(board, generations=1, rule="B3/S23", boundary="dead"):
    """Look up each neighbourhood in the rule's table, which test_rules.py checks on its own."""
    table = np.frombuffer(Rule(rule)._table, np.uint8)
    cells = (np.asarray(board) != 0).astype(np.uint8)
    for _ in range(generations):
        cells = table[sum(part << 8 - i for i, part in enumerate(windows(cells, boundary)))]
    return cells


def cycle(board, limit, **options):
    seen, cells = {}, evolve(board, 0)
    for generation in range(limit + 1):
        start = seen.setdefault(cells.tobytes(), generation)
        if start != generation:
            return start, generation - start
        cells = evolve(cells, **options)
    return -1, -1


def run_python(code, *arguments, **environment):
    """Run code in a new interpreter."""
    return subprocess.run(
        [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)],
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        timeout=600,
    )


def output_of(code, *arguments, **environment):
    result = run_python(code, *arguments, **environment)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


@contextlib.contextmanager
def ctrl_c_after(seconds):
    """Interrupt a block that would otherwise never end."""
    timer = threading.Timer(seconds, _thread.interrupt_main)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            yield
    finally:
        timer.cancel()


def cells_of(universe):
    return set(map(tuple, universe.coords().tolist()))


def on_the_plane(board, generations, rule="B3/S23", origin=(0, 0)):
    """Return the live cells, from a board with more margin than light can cross."""
    rows, cols = np.nonzero(evolve(np.pad(board, generations), generations, rule))
    top, left = origin[0] - generations, origin[1] - generations
    return {(top + row, left + col) for row, col in zip(rows.tolist(), cols.tolist(), strict=True)}
