"""The public names, which are frozen, and every example in the docstrings and the manual."""

import doctest
import inspect
import re
from pathlib import Path

import numpy as np
import pytest
from reference import output_of, run_python

import fastlife
from fastlife import Cycle, Rule, Universe

ROOT = Path(__file__).parent.parent
OPTIONS = "rule='B3/S23', boundary='dead', workers=None"
# A release may add to these, and nothing more.
SIGNATURES = {
    "step": f"(board, generations=1, *, {OPTIONS})",
    "evolve": f"(board, generations=1, *, {OPTIONS})",
    "history": f"(board, generations, *, every=1, {OPTIONS})",
    "populations": f"(board, generations, *, every=1, {OPTIONS})",
    "find_cycle": f"(board, max_generations, *, {OPTIONS})",
    "neighbors": "(board, *, boundary='dead')",
    "backend": "()",
    "Rule": "(text)",
    "Cycle": "(start, period, shift=(0, 0))",
    "Universe": "(board=None, *, origin=None, rule='B3/S23')",
    "read": "(path_or_file)",
    "parse": "(text)",
    "pattern": "(name)",
    "pattern_names": "()",
    "render": "(source, *, scale=None, max_size=1024)",
    "animate": "(frames, path, *, scale=None, fps=10)",
}
METHODS = {
    "from_coords": "(coords, *, rule='B3/S23')",
    "step": "(generations=1, *, engine='auto')",
    "to_array": "(*, bounds=None, block=1)",
    "coords": "()",
    "find_cycle": "(max_generations)",
    "copy": "()",
    "write": "(path_or_file, *, format=None)",
    "to_text": "(*, format='rle')",
}
PROPERTIES = {"generation", "population", "bounds", "rule", "name", "comments", "max_memory"}


def bare_signature(function):
    parts = [p.replace(annotation=p.empty) for p in inspect.signature(function).parameters.values()]
    return str(inspect.Signature(parts))


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def test_names_and_signatures():
    assert set(fastlife.__all__) == {*SIGNATURES, "__version__"}
    assert public(fastlife) - {"dask"} == set(SIGNATURES)
    assert {name: bare_signature(getattr(fastlife, name)) for name in SIGNATURES} == SIGNATURES
    assert public(Universe()) == {*METHODS, *PROPERTIES}
    assert {name: bare_signature(getattr(Universe(), name)) for name in METHODS} == METHODS
    assert public(Cycle(0, 1)) == {"start", "period", "shift", "found"}
    assert public(Rule("Life")) == set()
    assert {kind.__module__ for kind in (Cycle, Rule, Universe)} == {"fastlife"}


def test_dask_signature():
    pytest.importorskip("dask.array")
    expected = "(array, generations=1, *, rule='B3/S23', boundary='dead')"
    assert (fastlife.dask.__all__, bare_signature(fastlife.dask.evolve)) == (["evolve"], expected)


def test_importing_loads_no_extra():
    code = "import sys; from fastlife import *; print(*{'PIL', 'dask', 'tqdm'} & set(sys.modules))"
    assert output_of(code) == ""
    missing = run_python("import sys; sys.modules['dask'] = None; import fastlife.dask")
    assert "pip install 'fastlife-ca[dask]'" in missing.stderr


def check_examples(name, text, names):
    for word, module in (("render(", "PIL"), ("animate(", "PIL"), ("dask.array", "dask")):
        if word in text:
            pytest.importorskip(module)
    test = doctest.DocTestParser().get_doctest(text, dict(names), name, name, 0)
    assert not doctest.DocTestRunner().run(test).failed
    return len(test.examples)


@pytest.mark.parametrize("name", [*SIGNATURES, "dask.evolve"])
def test_docstrings(name):
    if name == "dask.evolve":
        pytest.importorskip("dask.array")
    thing = fastlife.dask.evolve if name == "dask.evolve" else getattr(fastlife, name)
    names = {**{key: getattr(fastlife, key) for key in SIGNATURES}, thing.__name__: thing}
    members = [thing, *(getattr(thing, key) for key in METHODS if thing is Universe)]
    text = "\n\n".join(inspect.getdoc(member) for member in members)
    assert check_examples(name, text, {**names, "np": np})


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_the_manual(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text("utf-8")
    assert "```python" not in text, "write examples as pycon, so that they are run"
    check_examples(page.name, "\n".join(re.findall(r"```pycon\n(.*?)```", text, re.DOTALL)), {})
