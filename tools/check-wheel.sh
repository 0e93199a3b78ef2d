#!/usr/bin/env bash
# Builds the wheel from the sdist and uses it outside the checkout, then does the same with no compiler.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# This checks packaging, so it need not wait for the optimiser.
FASTLIFE_CFLAGS="-O1 -g0" python -m build --outdir "$work" . >"$work/log" 2>&1 || { cat "$work/log"; exit 1; }
twine check --strict "$work"/*.whl "$work"/*.tar.gz
cd "$work"
cat >check.py <<'PYTHON'
import importlib.resources, sys, warnings

with warnings.catch_warnings(record=True) as said:
    warnings.simplefilter("always")
    import fastlife

board = [[0, 0, 0], [1, 1, 1], [0, 0, 0]]
fastlife.step(board)
assert board == [[0, 1, 0]] * 3
assert importlib.resources.files("fastlife").joinpath("py.typed").is_file()
compiled = sys.argv[1] == "compiled"
assert (fastlife.backend() != "python") == compiled
assert len(said) == (not compiled), said
print("The installed package works on", fastlife.backend())
PYTHON

python -m venv clean
clean/bin/pip install --quiet ./*.whl
clean/bin/python check.py compiled
clean/bin/fastlife run r-pentomino -g 1103 --json | grep '"population": 116'

CC=no-compiler FASTLIFE_REQUIRE_EXTENSION=0 clean/bin/pip install --quiet --force-reinstall --no-deps --no-cache-dir ./*.tar.gz
clean/bin/python check.py fallback
