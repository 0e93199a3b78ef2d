"""The public names, which are frozen."""

import inspect
import pickle

import pytest
from helpers.processes import output_of, run_python

import fastlife
from fastlife import Cycle, Rule, Universe

OPTIONS = "rule='B3/S23', boundary='dead', workers=None"
# A release may add to these, and nothing more.
SIGNATURES = {
    "step": f"(board, generations=1, *, {OPTIONS}, rng=None)",
    "step_packed": f"(bits, generations=1, *, columns=None, bitorder='big', {OPTIONS})",
    "evolve": f"(board, generations=1, *, {OPTIONS}, rng=None, out=None)",
    "history": f"(board, generations, *, every=1, {OPTIONS}, rng=None)",
    "populations": f"(board, generations, *, every=1, {OPTIONS}, rng=None, by_state=False)",
    "find_cycle": f"(board, max_generations, *, {OPTIONS})",
    "frames": f"(board, generations=None, *, every=1, {OPTIONS}, rng=None)",
    "neighbors": "(board, *, boundary='dead', out=None, neighborhood=1)",
    "backend": "()",
    "census": "(soups, *, rule='B3/S23', max_generations=100000, workers=None, start=0, keep=10)",
    "soups": "(seed, count, *, start=0, symmetry='C1')",
    "Census": "(counts, found_in, unsettled, growing=<factory>)",
    "Rule": "(text)",
    "Cycle": "(start, period, shift=(0, 0))",
    "Universe": "(board=None, *, origin=None, rule='B3/S23')",
    "read": "(path_or_file)",
    "parse": "(text)",
    "pattern": "(name)",
    "pattern_names": "()",
    "render": "(source, *, scale=None, max_size=1024, bounds=None, shade=False, palette=None)",
    "animate": "(frames, path, *, scale=None, max_size=1024, fps=10, palette=None)",
}
METHODS = {
    "from_coords": "(coords, *, rule='B3/S23', states=None)",
    "step": "(generations=1, *, engine='auto', workers=None)",
    "to_array": "(*, bounds=None, block=1)",
    "coords": "()",
    "find_cycle": "(max_generations)",
    "copy": "()",
    "populations": "(generations, *, every=1)",
    "lifespan": "(max_generations)",
    "apgcode": "(max_period=4096)",
    "objects": "(max_period=4096)",
    "components": "(reach=1)",
    "find": "(pattern, *, margin=1)",
    "shifted": "(rows, cols)",
    "rotated": "(turns=1)",
    "flipped": "(axis)",
    "evolved": "(generations)",
    "write": "(path_or_file, *, format=None)",
    "to_text": "(*, format='rle')",
}
PROPERTIES = {
    "background",
    "generation",
    "population",
    "bounds",
    "rule",
    "name",
    "comments",
    "max_memory",
}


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
    facts = {"birth", "survival", "table", "states", "radius", "is_random"}
    assert public(Rule("Life")) == {
        "from_counts",
        "from_table",
        "from_function",
        "from_cells",
        *facts,
    }
    assert {kind.__module__ for kind in (Cycle, Rule, Universe)} == {"fastlife"}


def test_help_opens_with_a_short_signature():
    functions = [getattr(fastlife, name) for name in SIGNATURES if name.islower()]
    for function in [*functions, Universe, Universe.from_coords, Universe.write, Rule.from_table]:
        assert len(str(inspect.signature(function))) < 140, function


def test_dask_signature():
    pytest.importorskip("dask.array")
    expected = "(array, generations=1, *, rule='B3/S23', boundary='dead')"
    assert (fastlife.dask.__all__, bare_signature(fastlife.dask.evolve)) == (["evolve"], expected)


def test_importing_loads_no_extra():
    code = "import sys; from fastlife import *; print(*{'PIL', 'dask', 'tqdm'} & set(sys.modules))"
    assert output_of(code) == ""
    missing = run_python("import sys; sys.modules['dask'] = None; import fastlife.dask")
    assert "pip install 'fastlife-ca[dask]'" in missing.stderr


@pytest.mark.parametrize(
    ("module", "names"),
    [
        ("_arrays", "step evolve history populations find_cycle neighbors backend"),
        ("_universe", "parse read"),
        ("_pictures", "render animate"),
        ("_patterns", "pattern pattern_names"),
    ],
)
def test_pickled_functions_load_by_the_paths_that_were_released(module, names):
    for name in names.split():
        function = getattr(fastlife, name)
        assert pickle.loads(f"cfastlife.{module}\n{name}\n.".encode()) is function
        assert pickle.dumps(function, 0).startswith(f"cfastlife\n{name}\n".encode())


def test_pickled_comments_load_in_a_new_process():
    """Release 0.2.0 gave users the class that marks a file's author, under this path."""
    stored = b"cfastlife._cells.pattern\nAuthor\n(VJohn Conway\ntR."
    assert output_of(f"import pickle; print(pickle.loads({stored!r}))") == "John Conway"
    stored = b"cfastlife._universe\nUniverse\n."
    assert output_of(f"import pickle; print(pickle.loads({stored!r}).__name__)") == "Universe"
