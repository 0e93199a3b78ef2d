"""The examples in the docstrings and the manual run, and what the manual points to exists."""

import doctest
import inspect
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

import fastlife
from fastlife import Universe
from fastlife._cli import main

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
NAMES = [name for name in fastlife.__all__ if name != "__version__"]
RECIPES = PAGES["recipes.md"].read_text("utf-8").split("\n## ")
GALLERY = PAGES["gallery.md"].read_text("utf-8").split("\n## ")[1:]
NEEDS = {"render(": "PIL", "animate(": "PIL", "dask.array": "dask"}
NEEDS |= {name: name for name in ("matplotlib", "torch", "tqdm")}


def fenced(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page].read_text("utf-8"), re.DOTALL)


def commands(page):
    lines = "".join(fenced(page, "sh")).splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("fastlife ")]


def check_examples(name, text, names):
    for word, module in NEEDS.items():
        if word in text:
            pytest.importorskip(module)
    test = doctest.DocTestParser().get_doctest(text, dict(names), name, name, 0)
    assert test.examples
    assert not doctest.DocTestRunner().run(test).failed


@pytest.mark.parametrize("name", [*NAMES, "dask.evolve"])
def test_docstrings(name):
    if name == "dask.evolve":
        pytest.importorskip("dask.array")
    thing = fastlife.dask.evolve if name == "dask.evolve" else getattr(fastlife, name)
    names = {**{key: getattr(fastlife, key) for key in NAMES}, thing.__name__: thing}
    members = [getattr(thing, key) for key in vars(thing) if key[0] != "_"]
    text = "\n\n".join(filter(None, map(inspect.getdoc, [thing, *filter(callable, members)])))
    check_examples(name, text, {**names, "np": np})


@pytest.mark.parametrize(
    "name", [name for name in NAMES if name[0].islower()] + ["Rule", "Universe"]
)
def test_every_parameter_is_documented(name):
    thing = getattr(fastlife, name)
    members = [getattr(thing, key) for key in vars(thing) if key[0] != "_"]
    for function in [thing, *filter(callable, members)]:
        section = inspect.getdoc(function).partition("Parameters\n----------\n")[2]
        documented = re.findall(
            r"\w+", " ".join(re.findall(r"^(\w[\w, ]*)(?: :|$)", section, re.M))
        )
        assert set(inspect.signature(function).parameters) - {"self"} <= set(documented), function


@pytest.mark.parametrize("recipe", RECIPES[1:], ids=lambda text: text.partition("\n")[0])
def test_recipes(recipe, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    examples = re.findall(r"```pycon\n(.*?)```", RECIPES[0] + recipe, re.DOTALL)
    check_examples("recipes.md", "\n".join(examples), {})


@pytest.mark.parametrize("page", [p for p in PAGES if fenced(p, "pycon") and p != "recipes.md"])
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    check_examples(page, "\n".join(fenced(page, "pycon")), {})


def test_command_line_examples(tmp_path, monkeypatch):
    pytest.importorskip("PIL")
    monkeypatch.chdir(tmp_path)
    Universe(fastlife.pattern("gosper-gun")).write("breeder.rle")
    assert commands("command-line.md")
    for page in PAGES:
        for arguments in commands(page):
            assert main(arguments) == 0, arguments


def frames_in(path):
    image, sequence = (pytest.importorskip(f"PIL.{name}") for name in ("Image", "ImageSequence"))
    with image.open(path) as picture:
        return np.stack([np.array(f.convert("RGB"), int) for f in sequence.Iterator(picture)])


@pytest.mark.mostly_python
@pytest.mark.parametrize("model", GALLERY, ids=lambda text: text.partition("\n")[0])
def test_each_program_in_the_gallery_draws_its_picture(model, tmp_path, monkeypatch):
    pytest.importorskip("matplotlib").use("agg")
    monkeypatch.chdir(tmp_path)
    (name,) = re.findall(r"\]\(gallery/(.*?)\)", model)
    (program,) = re.findall(r"```python\n(.*?)```", model, re.DOTALL)
    assert len(program.splitlines()) < 15
    exec(program, names := {})
    drawn, shown = frames_in(name), frames_in(ROOT / "docs/gallery" / name)
    assert drawn.shape == shown.shape
    if "plt" not in names:
        assert np.array_equal(drawn, shown)
        return
    names["plt"].close()
    # Lettering differs among Matplotlib's versions, so compare only where the coloured curves lie.
    one, other = (np.ptp(frames[0], axis=-1) > 64 for frames in (drawn, shown))
    near = fastlife.neighbors(other, neighborhood=4) > 0
    assert 0.8 < one.sum() / other.sum() < 1.25
    assert near[one].mean() > 0.95
    if "measured" in names:
        tried = names["tried"][:9]
        assert names["measured"][:9] == pytest.approx((1 - np.sinh(2 / tried) ** -4) ** 0.125, 0.01)


def test_the_pictures_stay_small():
    pictures = [path for path in ROOT.glob("docs/**/*") if path.suffix in (".png", ".gif")]
    assert 0 < sum(path.stat().st_size for path in pictures) < 3e6


@pytest.mark.parametrize("page", [page for page in PAGES if page != "gallery.md"])
def test_no_example_escapes_being_run(page):
    assert not fenced(page, "python"), "write examples as pycon"


@pytest.mark.skipif(not (ROOT / "src").is_dir(), reason="needs the whole source tree")
def test_what_the_manual_points_to_exists():
    folders = ("src", "tests", "tools", "bench", "examples")
    sources = [path.as_posix() for folder in folders for path in (ROOT / folder).rglob("*")]
    for path in PAGES.values():
        text = path.read_text("utf-8")
        for link in re.findall(r"\]\((?!https:)([^)#]+)", text):
            assert (path.parent / link).exists(), (path.name, link)
        for name in re.findall(r"`([a-z_/0-9]+\.(?:py|pyx|pxi|h|c))`", text):
            assert any(source.endswith(f"/{name}") for source in sources), (path.name, name)


def test_the_reference_has_every_public_name():
    listed = re.findall(r"^::: fastlife\.(\S+)", PAGES["reference.md"].read_text("utf-8"), re.M)
    assert sorted(listed) == sorted([*NAMES, "dask.evolve"])


@pytest.mark.skipif(not (ROOT / "src").is_dir(), reason="needs the whole source tree")
def test_the_kernel_is_quoted_as_it_is():
    (quoted,) = fenced("two-passes.md", "cython")
    assert quoted in (ROOT / "src/fastlife/_kernels/twopass.pyx").read_text("utf-8")
