"""A Universe against Golly's better engine and lifelib's HashLife. Loading is left out."""

import multiprocessing
import os
import re
import shutil
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import fastlife
from bench.race import best_times, check, duration, soup

# Each has its generations, and whether it is chaotic: Golly must be told its better engine.
BUILT_IN = [
    ("acorn", 5206, True),
    ("rabbits", 20_000, True),
    ("soup", 10_000, True),
    ("gosper-gun", 2**40, False),
]
IN_CORPUS = [
    ("lifewiki-2026/lidka.rle", 30_000, True),
    ("lifewiki-2026/breeder1.rle", 2**20, False),
    ("lifewiki-2026/turingmachine.rle", 2**20, False),
    ("golly/HashLife/Metacell/metapixel-galaxy.mc.gz", 2**20, False),
]
_RUNS = 3


def ours(path, generations, _):
    universe = fastlife.read(path)
    start = time.perf_counter()
    universe.step(generations)
    population = universe.population
    return time.perf_counter() - start, population


def golly(path, generations, way):
    algorithm, is_one_step, _ = way.partition(" in one step")
    engine = [algorithm, *["-i", str(generations)] * bool(is_one_step)]
    command = ["bgolly", "-M", "4000", "-b", "-m", str(generations), "-a", *engine, path]
    command[1:1] = ["-s", "/usr/share/golly/Rules/"]  # where Debian's has WireWorld
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    stamps = re.findall(r"^(\S+) pop (\S+)", printed, re.MULTILINE)
    return float(stamps[-1][0]) - float(stamps[0][0]), int(stamps[-1][1].replace(",", ""))


def _lifelib(path, generations, _):
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # its helper process complains as it is ended
    import lifelib

    pattern = lifelib.load_rules("b3s23").lifetree(n_layers=1, memory=4000).load(str(path))
    assert pattern.population  # its first call is slow, and belongs to loading
    start = time.perf_counter()
    population = pattern[generations].population
    return time.perf_counter() - start, population


def in_new_process(timed, *arguments):
    """So that nothing is remembered from the last run."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(timed, arguments)


def _cases(report):
    for name, *rest in BUILT_IN:
        board = soup((1024, 1024), density=0.5) if name == "soup" else fastlife.pattern(name)
        yield name, fastlife.Universe(board), *rest
    if corpus := os.environ.get("FASTLIFE_CORPUS"):
        for file, *rest in IN_CORPUS:
            yield Path(file).name.split(".")[0], fastlife.read(Path(corpus, file)), *rest
    else:
        report.say("\nSkipped the community's patterns, because FASTLIFE_CORPUS is not set.")


def _small_calls(report):
    glider, board = fastlife.Universe(fastlife.pattern("glider")), soup((16, 16))
    edited, plain = (fastlife.Universe(soup((1024, 1024))) for _ in range(2))
    for universe in (edited, plain):
        universe.step(1000)

    def edit_and_step():
        edited[5, 5] = 1
        edited.step()

    calls = {
        "make one of 16x16": lambda: fastlife.Universe(board),
        "make it and step it 100 generations": lambda: fastlife.Universe(board).step(100),
        "copy a glider": glider.copy,
        "compare two": lambda twin=glider.copy(): twin == glider,  # noqa: B008
        "step the ash of a 1024x1024 soup": plain.step,
        "set a cell of it, and step": edit_and_step,
    }
    report.table("Small calls on a Universe", ["call", "time"])
    for name, seconds in best_times(calls).items():
        report.row(name, duration(seconds))


def _loops(report):
    def loop(board, calls, generations, engine):
        universe = fastlife.Universe(board)
        for _ in range(calls):
            universe.step(generations, engine=engine)

    engines = ["auto", "tiles", "hashlife"]
    report.table("Loops of short steps", ["pattern, calls x generations", *engines])
    for name, board, calls, generations in [
        ("gosper-gun", fastlife.pattern("gosper-gun"), 1000, 100),
        ("acorn", fastlife.pattern("acorn"), 600, 10),
        ("512x512 soup", soup((512, 512)), 50, 100),
    ]:
        times = best_times({one: partial(loop, board, calls, generations, one) for one in engines})
        report.row(f"{name}, {calls:,} x {generations}", *map(duration, times.values()))


def _other_worlds(report):
    if not shutil.which("bgolly"):
        return
    report.table("A 64x64 soup for 2,000 generations", ["rule", "fastlife", "Golly"])
    grids = ("T64,64", "T64+9,64", "K64*,64", "S64")
    with tempfile.TemporaryDirectory() as folder:
        for rule in ("B013568/S01", *(f"B3/S23:{grid}" for grid in grids)):
            fastlife.Universe(soup((64, 64)), rule=rule).write(path := Path(folder, "soup.rle"))
            runs = [
                [timed(path, 2000, "QuickLife in one step") for timed in (ours, golly)]
                for _ in range(_RUNS)
            ]
            (mine, population), (theirs, expected) = map(min, zip(*runs, strict=True))
            check(rule, population, expected)
            report.row(f"`{rule}`", duration(mine), duration(theirs))


def run(report):
    _other_worlds(report)
    _small_calls(report)
    _loops(report)
    contenders, cases = {"fastlife": ours}, list(_cases(report))
    if shutil.which("bgolly"):
        contenders["Golly"] = golly
    else:
        report.say("\nSkipped Golly, because bgolly is not installed.")
    if report.has("lifelib"):
        contenders["python-lifelib"] = _lifelib
    report.table("The plane", ["pattern, generations", *contenders])
    with tempfile.TemporaryDirectory() as folder:
        for name, universe, generations, is_chaotic in cases:
            universe.write(path := Path(folder, "pattern.rle" if is_chaotic else "pattern.mc"))
            way = "QuickLife in one step" if is_chaotic else "HashLife"
            runs = [
                [in_new_process(timed, path, generations, way) for timed in contenders.values()]
                for _ in range(_RUNS)
            ]
            best = [min(attempts) for attempts in zip(*runs, strict=True)]
            for contender, (_, population) in zip(contenders, best, strict=True):
                check(f"{contender} or fastlife", population, best[0][1])
            count = f"{generations:,}" if is_chaotic else f"2^{generations.bit_length() - 1}"
            report.row(f"{name}, {count}", *(duration(seconds) for seconds, _ in best))
