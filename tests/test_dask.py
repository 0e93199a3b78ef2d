"""Dask results equal those of a single array."""

import numpy as np
import pytest
from helpers.inputs import BOUNDARIES, RULES, mixture, soup

import fastlife

da = pytest.importorskip("dask.array")

UNEVEN = ((5, 1, 11, 0, 6), (2, 17, 7))


@pytest.mark.parametrize("boundary", BOUNDARIES, ids="-".join)
@pytest.mark.parametrize("chunks", [UNEVEN, (23, 9), (4, 26), -1], ids=str)
def test_every_boundary(boundary, chunks):
    board = soup((23, 26), np.float32) * 255
    for generations, rule in ((0, RULES[0]), (1, RULES[0]), (30, RULES[-1])):
        lazy = fastlife.dask.evolve(
            array := da.from_array(board, chunks), generations, rule=rule, boundary=boundary
        )
        assert (lazy.dtype, lazy.chunks) == (array.dtype, array.chunks)
        expected = fastlife.evolve(board, generations, rule=rule, boundary=boundary)
        assert np.array_equal(lazy.compute(), expected)
    assert board.max() == 255


@pytest.mark.parametrize("generations", [21, [3, 0, 25], [[1], [40]]], ids=str)
@pytest.mark.parametrize("chunks", [(1, 2, 9, 8), (2, 1, -1, -1)], ids=str)
def test_stacks(generations, chunks):
    boards = soup((2, 3, 20, 17))
    lazy = fastlife.dask.evolve(da.from_array(boards, chunks), generations, boundary="wrap")
    assert np.array_equal(lazy.compute(), fastlife.evolve(boards, generations, boundary="wrap"))


def test_nothing_runs_until_asked():
    lazy = da.zeros((8, 8), chunks=4).map_blocks(lambda _: 1 / 0, meta=np.empty((0, 0)))
    result = fastlife.dask.evolve(lazy, 9)
    with pytest.raises(ZeroDivisionError):
        result.compute()


def test_plain_and_empty_arrays():
    assert fastlife.dask.evolve([[1, 1, 1]]).compute().tolist() == [[0, 1, 0]]
    assert fastlife.dask.evolve(da.zeros((0, 9), chunks=3), 5).compute().shape == (0, 9)


def test_refusals_come_at_once():
    array = da.ones((8, 8), chunks=4)
    for call, error, advice in (
        (lambda: fastlife.dask.evolve(array, -1), ValueError, "0 or more"),
        (lambda: fastlife.dask.evolve(array, 10**9), ValueError, "larger chunks"),
        (lambda: fastlife.dask.evolve(array, rule="B9"), ValueError, "rule"),
        (lambda: fastlife.dask.evolve(array, boundary="reflect"), ValueError, "boundary"),
        (lambda: fastlife.dask.evolve(array[0]), ValueError, "rows and columns"),
        (lambda: fastlife.dask.evolve(array * 1j), TypeError, "complex"),
        (lambda: fastlife.dask.evolve(array[array[0] > 0]), ValueError, "compute_chunk_sizes"),
        (lambda: fastlife.dask.evolve(da.ma.masked_equal(array, 0)), TypeError, "masked"),
        (lambda: fastlife.step(array), TypeError, "fastlife.dask.evolve"),
        (lambda: fastlife.evolve(array), TypeError, "fastlife.dask.evolve"),
    ):
        with pytest.raises(error, match=advice):
            call()


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_two_worker_processes():
    distributed = pytest.importorskip("distributed")
    board, boundary = soup((300, 401)), ("wrap", "dead")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.Client(n_workers=2, processes=True, **options) as client:
        lazy = fastlife.dask.evolve(
            da.from_array(board, (70, 90)), 150, boundary=boundary
        ).persist()
        assert np.array_equal(lazy.compute(), fastlife.evolve(board, 150, boundary=boundary))
        assert sum(map(bool, client.has_what().values())) == 2


def test_the_graph_grows_in_step_with_the_exchanges():
    board = da.from_array(soup((64, 64)), chunks=32)
    short, long = (fastlife.dask.evolve(board, 32 * n, boundary="wrap") for n in (100, 1000))
    assert len(long.dask.layers) == len(short.dask.layers)
    assert len(long.dask) < 10.1 * len(short.dask)
    assert np.array_equal(short.compute(), fastlife.evolve(soup((64, 64)), 3200, boundary="wrap"))


def test_xarray_and_zarr_keep_their_chunks():
    xarray, zarr = pytest.importorskip("xarray"), pytest.importorskip("zarr")
    board, chunks = soup((30, 40)), ((20, 10), (15, 15, 10))
    stored = zarr.zeros(shape=board.shape, chunks=(20, 15), dtype=board.dtype)
    stored[...] = board
    for array, expected in (
        (xarray.DataArray(board), ((30,), (40,))),
        (xarray.DataArray(da.from_array(board, chunks)), chunks),
        (stored, chunks),
    ):
        lazy = fastlife.dask.evolve(array, 9)
        assert lazy.chunks == expected
        assert np.array_equal(lazy.compute(), fastlife.evolve(board, 9))


def test_query_planning_is_refused_by_name():
    with pytest.importorskip("dask").config.set({"array.query-planning": True}):  # noqa: SIM117
        with pytest.raises(ValueError, match=r"array\.query-planning"):
            fastlife.dask.evolve([[1]])


@pytest.mark.parametrize("rule", ["Star Wars", "Bosco", "R30,C3,S500-1500,B600-900"])
@pytest.mark.parametrize("boundary", ["wrap", ("alive", "dead")], ids=str)
def test_more_states_and_wider_neighbourhoods(rule, boundary):
    board = mixture((23, 90), fastlife.Rule(rule).states, np.int16)
    lazy = fastlife.dask.evolve(da.from_array(board, (7, 20)), 9, rule=rule, boundary=boundary)
    assert np.array_equal(lazy.compute(), fastlife.evolve(board, 9, rule=rule, boundary=boundary))


def test_chance_and_bad_states_are_refused():
    with pytest.raises(ValueError, match="chance"):
        fastlife.dask.evolve([[1]], rule=fastlife.Rule.from_function(lambda s, n: {1: 0.5}))
    with pytest.raises(TypeError, match="bool"):
        fastlife.dask.evolve([[True]], rule="Star Wars")
    with pytest.raises(ValueError, match="holds 256"):
        fastlife.dask.evolve([[256]], rule="Star Wars").compute()


@pytest.mark.parametrize("boundary", ["dead", "wrap"])
def test_rules_of_the_cells_and_tables_of_weights(boundary):
    board, successors = mixture((40, 45), 4), np.roll(np.eye(4, dtype=int), 1, axis=1)
    for rule in (
        fastlife.Rule.from_cells(
            lambda c: (c[0] + 2 * c[3]) % 4, states=4, neighborhood="von neumann"
        ),
        fastlife.Rule.from_function(lambda s, n: (s + (n > 1)) % 4, states=4, weights=successors),
    ):
        lazy = fastlife.dask.evolve(da.from_array(board, 15), 20, rule=rule, boundary=boundary)
        assert np.array_equal(
            lazy.compute(), fastlife.evolve(board, 20, rule=rule, boundary=boundary)
        )


@pytest.mark.parametrize("boundary", ["dead", "wrap"])
def test_a_row_is_a_board_under_a_rule_that_looks_along_it(boundary):
    row, wide = soup(200), fastlife.Rule.from_cells(lambda c: c[0] ^ c[5], neighborhood=[1] * 7)
    for rule, board in (
        ("W30", da.from_array(row, 60)),
        (wide, da.from_array(row, 60)),
        (wide, row),
    ):
        lazy = fastlife.dask.evolve(board, 50, rule=rule, boundary=boundary)
        assert np.array_equal(
            lazy.compute(), fastlife.evolve(row, 50, rule=rule, boundary=boundary)
        )
    with pytest.raises(ValueError, match="rows and columns"):
        fastlife.dask.evolve(row)
