"""Palettes, and the colours of shrunk pictures."""

import io

import numpy as np
import pytest
from helpers.processes import ctrl_c_after

import fastlife
from fastlife import Rule, Universe, animate, render
from fastlife._pictures import pixels

Image = pytest.importorskip("PIL.Image")
ImageSequence = pytest.importorskip("PIL.ImageSequence")

PALETTE = np.array([(9, 9, 40), (0, 255, 0), (255, 0, 0), (10, 20, 250)])


def colours(image):
    return np.asarray(image.convert("RGB")).tolist()


def frames_in(path):
    with Image.open(path) as movie:
        return [colours(frame) for frame in ImageSequence.Iterator(movie)]


def mixture(shape, states, density=0.5):
    random = np.random.default_rng(0)
    return (random.integers(1, states, shape) * (random.random(shape) < density)).astype(np.uint8)


def mean_colours(board, side, palette):
    def mean(square):
        return palette[square[square != 0]].mean(axis=0) if square.any() else palette[0]

    rows, cols = (range(0, length, side) for length in board.shape)
    return np.array([[mean(board[y : y + side, x : x + side]) for x in cols] for y in rows])


def test_palettes():
    palette, expected = ["white", (1, 2, 3), "#ff0000"], [[[1, 2, 3], [255] * 3, [255, 0, 0]]]
    for source in [[1, 0, 2]], Universe([[1, 0, 2]], rule="/2/3"):
        image = render(source, scale=1, palette=palette)
        assert (image.mode, colours(image)) == ("RGB", expected)
        window = render(source, scale=1, palette=palette, bounds=(0, 1, 1, 3))
        assert colours(window) == [expected[0][1:]]
    assert colours(render([[9, 0]], scale=1, palette=palette[:2])) == [expected[0][:2]]
    wire = Universe([[1, 2, 3]], rule="WireWorld")
    assert colours(render(wire)) == colours(render(wire[:, :], palette=wire.rule))
    plain = render(wire[:, :], scale=1)
    assert (plain.mode, colours(plain)) == ("L", [[[255] * 3] * 3])


@pytest.mark.parametrize(
    "palette",
    [
        np.array([(0, 0, 0, 255), (255, 51, 0, 255), (0, 0, 255, 9)], np.uint8),
        np.array([(0, 0, 0, 1), (1, 0.2, 0, 1), (0, 0, 1, 0.5)], np.float32),
        ["black", (1, 0.2, 0), (0, 0, 1)],
    ],
)
def test_rows_of_floats_or_bytes(palette):
    expected = [[[0, 0, 0], [255, 51, 0], [0, 0, 255]]]
    assert colours(render([[0, 1, 2]], scale=1, palette=palette)) == expected


def test_colormaps(tmp_path):
    matplotlib = pytest.importorskip("matplotlib")
    viridis, listed = matplotlib.colormaps["viridis"], matplotlib.colormaps["tab10"]
    spread = viridis([0, 0.25, 0.5, 0.75, 1.0], bytes=True)[:, :3]
    for palette in viridis, "viridis":
        assert colours(render([range(5)], scale=1, palette=palette)) == [spread.tolist()]
    by_rule = render(Universe([[1, 2]], rule="/2/5"), scale=1, palette="viridis")
    assert colours(by_rule) == [spread[1:3].tolist()]
    in_order = listed([0, 1, 2], bytes=True)[:, :3].tolist()
    assert colours(render([range(3)], scale=1, palette=listed)) == [in_order]
    animate([[[0, 1]], [[4, 1]]], tmp_path / "a.gif", scale=1, palette="viridis")
    assert frames_in(tmp_path / "a.gif") == [[spread[[n, 1]].tolist()] for n in (0, 4)]


@pytest.mark.parametrize(
    ("palette", "error", "cause"),
    [
        ("red", TypeError, "colormap"),
        (["red"], ValueError, "2 to 256"),
        ([0, 1], ValueError, "three"),
        ([(0, 0, 0), (255.0, 0, 0)], ValueError, "floats from 0 to 1"),
        ([(0, 0, 0), (np.nan, 0, 0)], ValueError, "floats from 0 to 1"),
        ([(0, 0, 0), (256, 0, 0)], ValueError, "0 to 255"),
    ],
)
def test_bad_palettes(palette, error, cause):
    for source in [[3]], Universe([[3]], rule="WireWorld"):
        with pytest.raises(error, match=cause):
            render(source, palette=palette)


@pytest.mark.parametrize("value", [-1, 0.5, 256])
def test_a_palette_of_states_needs_states(value):
    with pytest.raises(ValueError, match=f"holds {value}"):
        render([[value]], palette=PALETTE)


@pytest.mark.parametrize("length", [2, 3])
def test_a_short_palette_gets_a_warning(length):
    expected = [PALETTE[[1, length - 1]].tolist()]
    for source in [[1, 3]], Universe([[1, 3]], rule="WireWorld"):
        with pytest.warns(UserWarning, match=f"has {length} colours"):
            assert colours(render(source, scale=1, palette=PALETTE[:length])) == expected


@pytest.mark.parametrize("side", [2, 3, 17, 40, 120])
@pytest.mark.parametrize("density", [0.01, 1])
def test_a_shrunk_pixel_has_the_mean_colour_of_its_live_cells(twin, side, density):
    board = mixture((77, 120 // side * side), 4, density)
    options = {"max_size": 120 // side, "palette": PALETTE}
    whole = {"bounds": (0, 0, *board.shape)}
    for source, window in (board, {}), (board, whole), (Universe(board, rule="/2/4"), whole):
        error = np.asarray(render(source, **options, **window)) - mean_colours(board, side, PALETTE)
        assert abs(error).max() < 0.51


@pytest.mark.parametrize("view", [np.s_[:], np.s_[::-1, ::-2]], ids=["whole", "strided"])
@pytest.mark.parametrize("max_size", [1, 2, 3, 70])
def test_no_sum_of_colours_overflows_in_a_wide_pixel(twin, view, max_size):
    palette = np.array([(1, 2, 3), (255, 255, 255), (255, 254, 250)])
    board = mixture((700, 700), 3, 1)
    board[:350, :350] = 0
    for cells in board[view], board[view].T:
        side = -(-700 // max_size)
        image = np.asarray(render(cells, max_size=max_size, palette=palette))
        assert abs(image - mean_colours(cells, side, palette)).max() < 0.51


@pytest.mark.parametrize("states", [3, 8, 9, 256])
@pytest.mark.parametrize("side", [2, 3, 16, 17, 300])
def test_palettes_of_any_length_give_mean_colours(twin, states, side):
    palette = np.random.default_rng(states).integers(0, 256, (states, 3))
    board = mixture((min(20 * side, 600), min(20 * side, 600) - 1), states, 0.9)
    image = np.asarray(render(board, max_size=len(board) // side, palette=palette))
    assert abs(image - mean_colours(board, side, palette)).max() < 0.51


def test_ctrl_c_stops_the_shrinking_of_a_vast_board(native):
    board = np.broadcast_to(np.uint8(1), (10**4, 10**6))
    with ctrl_c_after(0.05):
        pixels.of_board(board, 10**4, PALETTE.astype(np.uint8), False)


def test_a_board_that_is_stepped_in_place_gives_different_frames():
    board = mixture((8, 8), 4)
    expected = [PALETTE[frame].tolist() for frame in fastlife.history(board, 2, rule="Star Wars")]

    def frames():
        for _ in expected:
            yield board
            fastlife.step(board, rule="Star Wars")

    animate(frames(), file := io.BytesIO(), scale=1, palette=PALETTE)
    assert frames_in(file) == expected


@pytest.mark.parametrize("engine", ["tiles", "hashlife"])
def test_sparse_cells_have_exact_colours_in_any_window(twin, engine):
    universe = Universe(mixture((90, 90), 4, 0.01), origin=(-41, 2**70), rule="B1/S/C4")
    universe.step(engine=engine)
    universe[-44, 2**70 + 3] = 3
    for top, left in (-300, -100), (-5, 13), (500, 500):
        window = (top, 2**70 + left, top + 395, 2**70 + left + 400)
        image = np.asarray(render(universe, max_size=40, bounds=window, palette=PALETTE))
        assert abs(image - mean_colours(universe.to_array(bounds=window), 10, PALETTE)).max() < 0.51


@pytest.mark.parametrize("states", [4, 200])
@pytest.mark.parametrize("engine", ["tiles", "hashlife"])
@pytest.mark.parametrize("side", [9, 16, 21])
def test_estimated_colours_are_near_the_mean(twin, monkeypatch, states, engine, side):
    monkeypatch.setattr(pixels, "_MAX_EXPANDED_CELLS", 0)
    palette = np.random.default_rng(1).integers(0, 256, (states, 3))
    board = np.tile(mixture((4, 4), states), (2 * side, 3 * side))[: 6 * side, : 9 * side]
    board[:, 3 * side : 6 * side], board[:, 8 * side :] = 2, 0
    universe = Universe(board, origin=(3, -5), rule=f"/2/{states}")
    universe.step(engine=engine)
    window = (3, -5, 3 + 6 * side, 11 * side - 5)
    image = np.asarray(render(universe, max_size=11, bounds=window, palette=palette))
    texture = universe[11:15, 3:7]
    assert abs(image[2:-2, 1] - mean_colours(texture, 4, palette)[0]).max() < 0.51
    assert (image[1:-1, 4] == palette[3]).all()
    assert (image[:, 9:] == palette[0]).all()


@pytest.mark.parametrize("distance", [10**6, 2**100, 2**1500], ids=["near", "far", "vast"])
def test_lone_cells_keep_their_colours_however_far_apart(twin, distance):
    universe = Universe(np.ones((64, 64), int), rule="WireWorld")
    universe[distance // 2 + distance // 20, 0], universe[distance, 0] = 2, 3
    image = render(universe, max_size=8, palette=PALETTE)
    assert colours(image) == PALETTE[[1, 0, 0, 0, 2, 0, 0, 3], None].tolist()


@pytest.mark.parametrize("name", ["a.gif", "a.png", "a.webp"])
@pytest.mark.parametrize("max_size", [60, 10])
def test_an_animation_keeps_its_colours(tmp_path, name, max_size):
    rule = Rule("Bloomerang")
    frames = fastlife.history(mixture((20, 20), 24), 2, rule=rule)
    animate(frames, tmp_path / name, max_size=max_size, palette=rule)
    expected = [colours(render(frame, max_size=max_size, palette=rule)) for frame in frames]
    assert frames_in(tmp_path / name) == expected


@pytest.mark.parametrize("name", ["a.gif", "a.png", "a.webp"])
def test_universes_in_an_animation_may_have_different_rules(tmp_path, name):
    universes = [Universe([[1, 0, 1]], rule=rule) for rule in ("WireWorld", "/2/3", "B3/S23")]
    animate(universes, tmp_path / name, scale=1)
    assert frames_in(tmp_path / name) == [colours(render(u, scale=1)) for u in universes]


def test_a_long_pause_keeps_its_colours():
    animate([[[1, 2]]] * 100, file := io.BytesIO(), scale=1, fps=0.5, palette=PALETTE)
    assert abs(np.array(frames_in(file)) - PALETTE[1:3]).max() == 1


def test_specks_in_an_empty_picture_are_bright():
    acorn = Universe(fastlife.pattern("acorn")).evolved(5206)
    greys = np.asarray(render(acorn, shade=True))
    assert greys[greys > 0].min() > 200
