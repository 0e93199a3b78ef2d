"""Fuzz one parser, or the engines against each other: fuzz.py TARGET [SECONDS]."""

import sys
import tempfile
import warnings
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["fastlife"]):
    from fastlife import Rule, Universe, _kernels, evolve, parse, pattern

RULES = ["B3/S23", "B36/S23", "B2/S013V", "B24/S35H", "B2-a/S12", "B1/S1", "MAP" + "B9" * 43]
RULES += ["WireWorld", "345/2/4", "12/2-a/20"]
WORDS = ["#CXRLE Pos=", " Gen=", "#r ", "#R ", "#P ", "#G ", "rule = ", "LifeHistory", ":T9,9"]
WORDS += [":P4,7", "MAP", "9" * 18, "!Name:", "#Life 1.05", "1 1 0 3 5", "\r\n"]
WORDS += ["LifeSuper", "pA", "[code]", "[/code]", "```", "[[", "]]", "Code: Select all", "> "]
WORDS += ["345/2/256", "WireWorld", "R2,C9,S3,B4", "yO", ", h = -4", "r2b3t4s5t6", "/M"]
WORDS += ["#GOLLY ", "#RULE ", "#BOARD ", "#L ", "jO"]
MOST_CELLS = 10_000  # larger patterns are parsed, but writing them again would slow the search


def check_file(data):
    warnings.simplefilter("ignore", UserWarning)  # doubtful texts load with one
    try:
        universe = parse(data)
    except ValueError:
        return
    assert parse(universe.to_text(format="mc")) == universe
    top, left, bottom, right = universe.bounds or (0, 0, 0, 0)
    if universe.population < MOST_CELLS and max(bottom - top, right - left) < 10**18:
        again = parse(universe.to_text())
        assert (again, again.generation) == (universe, universe.generation)


def check_rule(data):
    warnings.simplefilter("ignore", UserWarning)
    try:
        rule = Rule(data.decode("utf-8", "replace"))
    except ValueError:
        return
    assert Rule(str(rule)) == rule


def check_engines(data):
    """A run of steps and edits on the plane must match an array with room to spare."""
    choose = atheris.FuzzedDataProvider(data)
    rule, origin = choose.PickValueInList(RULES), choose.ConsumeInt(9)
    side, margin = 40, 200
    _kernels.select(choose.PickValueInList(_kernels.usable()))
    universe, board = Universe(rule=rule), np.zeros((side + 2 * margin,) * 2, np.uint8)
    universe.max_memory = choose.PickValueInList([300_000, 10**9])
    for _ in range(4):
        y, x, rows, cols = (choose.ConsumeIntInRange(0, side // 2) for _ in range(4))
        rng = np.random.default_rng(choose.ConsumeUInt(2))
        is_live = rng.random((rows, cols)) < 0.4
        patch = rng.integers(1, universe.rule.states, (rows, cols)) * is_live
        universe[origin + y : origin + y + rows, x : x + cols] = patch
        board[margin + y : margin + y + rows, margin + x : margin + x + cols] = patch
        goal = universe.generation + choose.ConsumeIntInRange(0, margin // 4)
        before, engine = universe.generation, choose.PickValueInList(["auto", "tiles", "hashlife"])
        try:
            universe.step(goal - before, engine=engine)
            assert universe.generation == goal
        except MemoryError:
            assert universe.max_memory < 10**9
        board = evolve(board, universe.generation - before, rule=rule)
        window = universe[origin - margin : origin + side + margin, -margin : side + margin]
        assert np.array_equal(window, board)
        assert universe.population == np.count_nonzero(board)


def sample(name):
    universe = Universe(pattern("gosper-gun"), origin=(-3, 5))
    universe.name, universe.comments = "Gun", ["A comment"]
    return universe.to_text(format=name)


TARGETS = {
    "rle": (check_file, [sample("rle"), "x = 7, y = 2, rule = 345/2/256\nA2.2XpA$.3yO2.xA!"]),
    "cells": (
        check_file,
        [sample("cells"), ".O\n\n *", "# g\n.#.\n##", "0, 1\n1, 1.0", "#R /2/19\n0 12 2"],
    ),
    "lif": (check_file, [sample("life106"), "#Life 1.05\n#N\n#P -1 2\n.*\n**\n#P 9 9\n*"]),
    "mc": (check_file, [sample("mc"), "[M2]\n#R WireWorld\n1 0 3 2 1\n2 1 0 0 1\n3 2 2 0 2"]),
    "mcell": (
        check_file,
        ["#MCell 4.20\n#GAME Generations\n#RULE 345/2/99\n#BOARD 30x9\n#WRAP 1\n#D a\n#L 2A.aB$C"],
    ),
    "rule": (
        check_rule,
        [*RULES, "23/3:T9,9", "345/2/4", "R2,C3,M1,S3..9,B4..6,NC", "R2,C2,S3,B4"],
    ),
    "engines": (check_engines, ["0123456789" * 6]),
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"{__doc__} The targets are {', '.join(TARGETS)}.")
    (check, seeds), seconds = TARGETS[sys.argv[1]], [*sys.argv[2:], "300"][0]
    folder = Path(tempfile.mkdtemp(prefix="fastlife-fuzz-"))
    (corpus := folder / "corpus").mkdir()
    for i, seed in enumerate(seeds):
        (corpus / str(i)).write_text(seed)
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in WORDS)
    (folder / "words").write_text("".join(f'"{word}"\n' for word in escaped))
    flags = [f"-max_total_time={seconds}", "-max_len=600", "-timeout=30", "-rss_limit_mb=6000"]
    flags += [f"-dict={folder}/words", f"-artifact_prefix={folder}/"]
    atheris.Setup([sys.argv[0], str(corpus), *flags], check)
    atheris.Fuzz()
