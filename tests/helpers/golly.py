"""Golly, as the judge of what we write and of what becomes of it."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from fastlife import read

GOLLY_FILES = Path("/usr/share/golly")  # in Debian's package
if os.environ.get("FASTLIFE_REQUIRE_GOLLY"):
    assert shutil.which("bgolly"), "bgolly is missing"
    assert any(GOLLY_FILES.glob("Patterns/Life/*/*.rle")), "Golly's patterns are missing"
needs_golly = pytest.mark.skipif(not shutil.which("bgolly"), reason="needs Golly's bgolly")


def through_golly(universe, path, generations):
    universe.write(path)
    algorithm = "HashLife" if ".mc" in path.suffixes else "QuickLife"
    out = path.parent / f"out{'.mc' if algorithm == 'HashLife' else '.rle'}"
    return run_golly(path, universe.generation + generations, algorithm, out)


def run_golly(path, last_generation, algorithm, out):
    command = ["bgolly", "-q", "-q", "-a", algorithm, "-m", str(last_generation), "-o", out, path]
    command[1:1] = ["-s", f"{GOLLY_FILES / 'Rules'}/"]
    subprocess.run(command, check=True, capture_output=True, timeout=60)
    return read(out)
