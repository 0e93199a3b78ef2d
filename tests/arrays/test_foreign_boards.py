"""Tensors and pictures as boards."""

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

    for shape in ((15, 16, 3), (16, 16, 2), (16, 3)):
        call(shape)
    for shape in ((16, 16, 1), (2, 20, 30, 3), (300, 300, 4)):
        with pytest.warns(UserWarning, match="channels") as said:
            call(shape)
        assert [warning.filename for warning in said] == [__file__]
