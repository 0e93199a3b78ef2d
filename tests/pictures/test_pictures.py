"""render, animate and notebooks."""

import io
import sys

import numpy as np
import pytest
from helpers.inputs import soup

import fastlife
from fastlife import Universe, animate, pattern, render

Image = pytest.importorskip("PIL.Image")
ImageSequence = pytest.importorskip("PIL.ImageSequence")


def lit(image):
    return np.asarray(image.convert("L")) > 127


def frames_of(path):
    with Image.open(path) as gif:
        return [(gif.seek(i), lit(gif), gif.info["duration"])[1:] for i in range(gif.n_frames)]


@pytest.mark.parametrize("source", [np.asarray, Universe, lambda board: (board * -0.5).tolist()])
def test_cells_become_squares(source):
    board = pattern("gosper-gun")
    assert np.array_equal(lit(render(source(board), scale=3)), np.kron(board, np.ones((3, 3))))
    assert render(source(board)).size == (36 * 16, 9 * 16)
    assert render(source(board), max_size=100).size == (72, 18)


def test_shrinking_loses_no_cell():
    board = soup((301, 500), density=0.002) * 0.25
    board[0, 0] = board[-1, -1] = 1
    expected = np.pad(board, ((0, 4), (0, 0))).reshape(61, 5, 100, 5).any(axis=(1, 3))
    for source in (board, Universe(board)):
        assert np.array_equal(lit(render(source, max_size=100)), expected)


def test_vast_bounded_and_empty_universes():
    gun = Universe(pattern("gosper-gun"))
    gun.step(2**100)
    stream = lit(render(gun))
    assert stream.shape == (1024, 1024)
    assert stream.any(axis=0).all()
    assert stream.sum() < 3 * 1024
    assert render(Universe([[1]], rule="B3/S23:T30,20"), scale=1).size == (30, 20)
    assert not lit(render(Universe())).any()
    with pytest.raises(ValueError, match="leave it out"):
        render(gun, scale=1)


def test_a_gif_has_each_frame(tmp_path):
    def in_place(board):
        for _ in range(6):
            yield board
            fastlife.step(board)

    expected = fastlife.history(soup((20, 30)), 5)
    for frames in (expected, in_place(soup((20, 30)))):
        animate(frames, tmp_path / "a.gif", scale=1, fps=20)
        pictures, delays = zip(*frames_of(tmp_path / "a.gif"), strict=True)
        assert np.array_equal(pictures, expected)
        assert set(delays) == {50}


@pytest.mark.parametrize(
    ("frames", "options", "advice"),
    [
        ([], {}, "empty"),
        (np.ones((3, 3)), {}, "each frame"),
        ([np.ones((3, 3)), np.ones((3, 4))], {}, "one shape"),
        (np.ones((2, 3, 3)), {"fps": 0}, "fps"),
        (np.ones((2, 3, 3)), {"scale": 0}, "scale"),
        (np.ones((2, 1, 70_000)), {"scale": 1}, "lower the scale"),
    ],
)
def test_bad_animations_write_nothing(tmp_path, frames, options, advice):
    with pytest.raises(ValueError, match=advice):
        animate(frames, tmp_path / "a.gif", **options)
    assert not list(tmp_path.iterdir())


def test_notebooks(monkeypatch):
    universe = Universe(pattern("glider"))
    universe.name = "Glider"
    assert np.array_equal(lit(Image.open(io.BytesIO(universe._repr_png_()))), lit(render(universe)))
    assert (
        repr(universe)
        == "<Universe 'Glider' rule=B3/S23 generation=0 population=5 bounds=(0, 0, 3, 3)>"
    )
    monkeypatch.setitem(sys.modules, "PIL.Image", None)
    assert universe._repr_png_() is None
    with pytest.raises(ImportError, match=r"pip install 'fastlife-ca\[plot\]'"):
        render(universe)


def test_a_long_pause_in_a_gif(tmp_path):
    fastlife.animate([[[1]]] + [[[0]]] * 400, tmp_path / "a.gif", fps=0.5)
    with Image.open(tmp_path / "a.gif") as gif:
        assert sum(frame.info["duration"] for frame in ImageSequence.Iterator(gif)) == 401 * 2000


def test_a_gun_far_in_the_future_is_a_diagonal(native):
    gun = fastlife.Universe(fastlife.pattern("gosper-gun"))
    gun.step(2**300)
    pixels = np.asarray(fastlife.render(gun)) != 0
    assert pixels.diagonal().all()
    assert not (np.triu(pixels, 2) | np.tril(pixels, -2)).any()


def test_bounds_choose_the_window():
    universe = Universe(pattern("glider")) | Universe([[1]], origin=(10**9, 10**9))
    expected = np.pad(pattern("glider"), ((1, 0), (0, 2)))
    for source in (universe, pattern("glider")):
        assert np.array_equal(lit(render(source, scale=1, bounds=(-1, 0, 3, 5))), expected)


@pytest.mark.parametrize("max_size", [400, 50, 23, 5])
def test_shading_follows_density(twin, max_size):
    board = np.zeros((800, 1200), bool)
    board[:, :400], board[:, 400:800] = soup((800, 400), density=0.5), soup((800, 400), density=0.2)
    board[0, 0] = board[-1, -1] = True
    from_board, from_tree = (
        np.asarray(render(source, max_size=max_size, shade=True), int)
        for source in (board, Universe(board, origin=(-77, 5)))
    )
    assert np.array_equal(from_tree > 0, lit(render(board, max_size=max_size)))
    assert np.array_equal(from_tree > 0, from_board > 0)
    assert np.abs(from_tree - from_board).mean() < 6
    middle = from_tree.shape[1] // 2
    assert 200 > from_tree[:-1, 0].mean() > from_tree[:-1, middle].mean() + 25
    assert from_tree[-1, -1] >= 64


@pytest.mark.parametrize("name", ["a.gif", "a.PNG", "a.webp", "a.dat"])
def test_universes_are_drawn_in_one_window(tmp_path, name):
    def stepping(universe):
        for _ in range(3):
            yield universe
            universe.step(4)

    with open(tmp_path / name, "wb") as file:
        animate(stepping(Universe(pattern("glider"))), file, scale=1)
    with Image.open(tmp_path / name) as movie:
        assert movie.format == name[2:].upper().replace("DAT", "GIF")
        for i, frame in enumerate(ImageSequence.Iterator(movie)):
            assert np.array_equal(lit(frame), np.pad(pattern("glider"), (i, 2 - i)))
    assert i == 2
    with pytest.raises(ValueError, match="video"):
        animate([[[1]]], tmp_path / "a.mp4")


@pytest.mark.parametrize("name", ["a.gif", "a.png", "a.apng", "a.webp"])
@pytest.mark.parametrize(("count", "fps"), [(120, 40), (90, 30), (2, 0.01)])
def test_an_animation_lasts_as_long_as_it_should(tmp_path, name, count, fps):
    animate(soup((count, 6, 6)), tmp_path / name, scale=1, fps=fps)
    with Image.open(tmp_path / name) as movie:
        assert movie.format == name[2:].upper().replace("APNG", "PNG")
        delays = [
            (frame.load(), frame.info["duration"])[1] for frame in ImageSequence.Iterator(movie)
        ]
    assert sum(delays) == pytest.approx(1000 * count / fps)
    assert max(delays) - min(delays) <= (10 if name == "a.gif" else 1.001)


@pytest.mark.parametrize("suffix", ["webp", "png"])
def test_only_a_gif_stops_at_fifty_frames_a_second(tmp_path, suffix):
    boards = fastlife.history(np.pad(pattern("blinker"), 1), 2)
    animate(boards, tmp_path / f"a.{suffix}", fps=60)
    with Image.open(tmp_path / f"a.{suffix}") as image:
        delays = [frame.convert("L").info["duration"] for frame in ImageSequence.Iterator(image)]
    assert delays == [17, 16, 17]
    with pytest.raises(ValueError, match="50 in a GIF"):
        animate(boards, tmp_path / "a.gif", fps=60)
