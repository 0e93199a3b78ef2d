"""The pattern files that come with Debian's Golly, as both programs read and run them."""

import numpy as np
import pytest
from helpers.golly import GOLLY_FILES, needs_golly, run_golly

from fastlife import read

GENERATIONS = 64
FOLDERS = ["Generations", "HashLife", "Larger-than-Life", "Life", "Life-Like", "Non-Totalistic"]
FILES = [
    path
    for folder in [*FOLDERS, "WireWorld"]
    for path in sorted(GOLLY_FILES.glob(f"Patterns/{folder}/**/*"))
    if path.suffix in (".rle", ".lif", ".mc", ".gz")  # test_mcell.py has the rest
    and path.name != "wolfram22.mc"  # Golly's drawing of a whole history, which we refuse
]


def algorithm_for(path, rule):
    if "Larger-than-Life" in path.parts:
        return "Larger than Life"
    if "WireWorld" in path.parts or b"LifeHistory" in path.read_bytes():
        return "RuleLoader"
    return (
        "Generations" if rule.states > 2 else "HashLife" if ".mc" in path.suffixes else "QuickLife"
    )


@needs_golly
@pytest.mark.mostly_python
@pytest.mark.filterwarnings("ignore:the text seems to hold a second pattern")
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_golly_gets_the_same_cells(path, tmp_path):
    ours = read(path).evolved(GENERATIONS)
    out = tmp_path / ("out.mc" if ".mc" in path.suffixes else "out.rle")
    theirs = run_golly(path, ours.generation, algorithm_for(path, ours.rule), out)
    assert theirs.population == ours.population
    if ours.population:  # bgolly's RLE does not say where the pattern lies
        down, across = np.subtract(ours.bounds, theirs.bounds)[:2]
        theirs.rule = ours.rule = str(ours.rule).partition(":")[0]
        assert theirs.shifted(down, across) == ours
