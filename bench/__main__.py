"""Run the races on one core, and write their tables and plot to build/bench."""

import argparse
import os
import platform
import re
from importlib import import_module
from pathlib import Path

import numpy as np

import fastlife
from bench.race import Report

USUAL = ["one_generation", "many_generations", "hot_loops", "everyday", "own_rules"]
USUAL += ["local_rules", "plane", "collection", "families", "workbench", "pictures", "threads"]


def _processor():
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    return found[1] if found else platform.processor()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("races", nargs="*", help=f"{', '.join(USUAL)} (the default), or cliffs")
    races = parser.parse_args().races or USUAL
    if unknown := set(races) - {*USUAL, "cliffs"}:
        parser.error(f"there is no race named {min(unknown)}")
    os.environ["FASTLIFE_NUM_THREADS"] = "1"
    report = Report(Path("build/bench"))
    report.folder.mkdir(parents=True, exist_ok=True)
    report.say(
        f"fastlife {fastlife.__version__} ({fastlife.backend()}), NumPy {np.__version__}, "
        f"Python {platform.python_version()}, {_processor()}"
    )
    for race in races:
        import_module(f"bench.{race}").run(report)
    (report.folder / "results.md").write_text("\n".join(report.lines) + "\n")
