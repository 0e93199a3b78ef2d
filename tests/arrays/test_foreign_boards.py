"""Tensors and pictures as boards."""

import io
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import reference
from helpers.inputs import soup

import fastlife


class Tensor:
    """Offers DLPack and __array__, as the frameworks do."""

    def __init__(self, cells, device=1, requires_grad=False):
        self.cells, self.device, self.requires_grad = cells, device, requires_grad

    def __dlpack__(self, **options):
        return self.cells.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.device, 0

    def __array__(self, dtype=None, copy=None):
        return self.cells


class Immutable(Tensor):
    def __dlpack__(self, stream=None):
        return self.cells.__dlpack__()

    def __array__(self, dtype=None, copy=None):
        return np.broadcast_to(self.cells, self.cells.shape)


def test_a_tensor_is_stepped_in_place(twin):
    cells = soup((2, 1, 9, 12), np.float32).swapaxes(2, 3)
    expected = reference.evolve(cells, 3)
    fastlife.step(Tensor(cells), 3)
    assert np.array_equal(cells, expected)
    expected = fastlife.evolve(cells, 3, rule="Star Wars")
    fastlife.step(Tensor(cells), 3, rule="Star Wars")
    assert np.array_equal(cells, expected)


@pytest.mark.parametrize(
    ("tensor", "advice"),
    [
        (Tensor(soup((4, 4)), device=2), "cpu"),
        (Tensor(soup((4, 4)), requires_grad=True), "detach"),
        (Immutable(soup((4, 4))), "evolve"),
    ],
)
def test_tensors_that_cannot_be(tensor, advice):
    with pytest.raises(ValueError, match=advice):
        fastlife.step(tensor)
    assert np.array_equal(tensor.cells, soup((4, 4)))


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float16, np.float32])
def test_torch(dtype):
    torch = pytest.importorskip("torch")
    tensor = torch.tensor(soup((3, 1, 20, 30), dtype)).transpose(2, 3)
    expected = reference.evolve(tensor.numpy(), 2)
    assert np.array_equal(fastlife.evolve(tensor, 2), expected)
    fastlife.step(tensor, 2)
    assert np.array_equal(tensor.numpy(), expected)
    with pytest.raises(ValueError, match="detach"):
        fastlife.step(tensor.double().requires_grad_())
    with pytest.raises(TypeError, match="uint8"):
        fastlife.step(tensor.bfloat16())


@pytest.mark.parametrize("function", [fastlife.step, fastlife.evolve, fastlife.Universe])
def test_a_colour_image_is_refused(function):
    with pytest.raises(TypeError, match=r'convert\("L"\)'):
        function(pytest.importorskip("PIL.Image").new("RGB", (20, 20)))


@pytest.mark.parametrize(
    "name", ["step", "evolve", "history", "frames", "populations", "find_cycle", "neighbors"]
)
def test_channels_last_get_one_warning(twin, name):
    def call(shape):
        getattr(fastlife, name)(soup(shape), *([] if name == "neighbors" else [1]))

    for shape in ((15, 16, 3), (16, 16, 2), (16, 3), (3, 3, 1), (9, 10, 1)):
        call(shape)
    for shape in (
        (16, 16, 1),
        (4, 4, 1),
        (10, 10, 1),
        (4, 15, 15, 1),
        (2, 20, 30, 3),
        (300, 300, 4),
    ):
        with pytest.warns(UserWarning, match="channels") as said:
            call(shape)
        assert [warning.filename for warning in said] == [__file__]


def test_a_census_warns_of_channels(native):
    with pytest.warns(UserWarning, match="soups has shape.*channels"):
        fastlife.census(soup((20, 20, 1)))


def test_torch_is_told_of_a_change_and_only_of_a_change(monkeypatch):
    told = []
    graph = SimpleNamespace(increment_version=told.append)
    torch = SimpleNamespace(Tensor=Tensor, autograd=SimpleNamespace(graph=graph))
    monkeypatch.setitem(sys.modules, "torch", torch)
    tensor = Tensor(soup((5, 5)))
    tensor.is_inference = lambda: False
    fastlife.evolve(tensor)
    with pytest.raises(ValueError, match="rule"):
        fastlife.step(tensor, rule="B9")
    fastlife.step(tensor)
    assert told == [tensor]


def test_autograd_refuses_a_board_that_was_stepped():
    torch = pytest.importorskip("torch")
    for view in (lambda board: board, lambda board: board[0, 0].detach()):
        board = torch.tensor(soup((2, 1, 8, 8), np.float32))
        guess = torch.nn.Conv2d(1, 1, 3, padding=1)(board)
        fastlife.step(view(board))
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            torch.nn.functional.mse_loss(guess, board).backward()
    with torch.inference_mode():
        fastlife.step(board := torch.ones(1, 3))
    assert board.tolist() == [[0, 1, 0]]


def with_palette(board, dead, alive, kind):
    image = pytest.importorskip("PIL.Image")
    colours = np.array([dead, alive], np.uint8)[board]
    image.fromarray(colours).quantize().save(file := io.BytesIO(), kind)
    return image.open(file)


@pytest.mark.parametrize("kind", ["GIF", "PNG"])
@pytest.mark.parametrize("alive", [(255, 255, 255), (0, 0, 9)])
def test_black_is_dead_wherever_a_palette_has_it(alive, kind):
    board = np.pad(fastlife.pattern("glider"), 3)
    image = with_palette(board, (0, 0, 0), alive, kind)
    assert np.array_equal(fastlife.evolve(image, 0), board)
    assert np.array_equal(fastlife.evolve([image, image], 0), [board, board])
    assert fastlife.Universe(image).population == 5


def test_a_palette_with_no_black_keeps_its_indices():
    image = with_palette(fastlife.pattern("glider"), (255, 255, 255), (255, 0, 0), "PNG")
    with pytest.warns(UserWarning, match="no black"):
        assert np.array_equal(fastlife.evolve(image, 0), np.asarray(image))


@pytest.mark.parametrize("rule", ["WireWorld", "Star Wars"])
def test_a_rules_colours_are_its_states(rule):
    pytest.importorskip("PIL")
    board = [[0, 2, 1, 3]]
    picture = fastlife.render(board, scale=1, palette=fastlife.Rule(rule)).quantize(4)
    universe = fastlife.Universe(rule=rule)
    universe[0:1, 0:4] = picture
    assert universe == fastlife.Universe(picture, rule=rule) == fastlife.Universe(board, rule=rule)
    assert fastlife.evolve(picture, 0, rule=rule).tolist() == board
    assert fastlife.history([picture], 0, rule=[rule]).tolist() == [[board]]


def test_other_colours_are_not_taken_for_states_in_silence():
    image = pytest.importorskip("PIL.Image")
    colours = ["black", "red", "blue", "green"]
    picture = fastlife.render([[0, 2, 1, 3]], scale=1, palette=colours).quantize(4)
    with pytest.raises(ValueError, match="not those of the rule's states"):
        fastlife.evolve(picture, 0, rule="WireWorld")
    in_order = image.fromarray(np.uint8([[0, 2, 1, 3]]))
    in_order.putpalette([0, 0, 0, 255, 0, 0, 0, 0, 255, 0, 255, 0])
    with pytest.warns(UserWarning, match="its place in the picture's palette"):
        assert fastlife.evolve(in_order, 0, rule="WireWorld").tolist() == [[0, 2, 1, 3]]


def test_a_view_that_negates_its_memory_is_refused():
    tensor = Tensor(np.ones((3, 3)))
    tensor.is_neg = lambda: True
    with pytest.raises(ValueError, match="resolve_neg"):
        fastlife.step(tensor)


def test_torch_views_and_gradients():
    torch = pytest.importorskip("torch")
    with pytest.raises(ValueError, match="resolve_neg"):
        fastlife.step(torch.ones(3, 3, dtype=torch.complex64).conj().imag)
    with pytest.raises(RuntimeError, match=r"board\.detach\(\)"):
        fastlife.evolve(torch.ones(3, 3, requires_grad=True))
