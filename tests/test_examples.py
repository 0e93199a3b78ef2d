"""The programs in examples/ run, and make what they say."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import reference

import fastlife

EXAMPLES = Path(__file__).parent.parent / "examples"


@pytest.fixture
def run(tmp_path):
    def output(name, *arguments):
        command, environment = (
            [sys.executable, EXAMPLES / name, *arguments],
            {**os.environ, "MPLBACKEND": "agg"},
        )
        result = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    return output


def test_speed(run):
    assert f"on {fastlife.backend()}" in run("speed.py")


def test_live_plot(run):
    pytest.importorskip("matplotlib")
    assert "alive at generation 100" in run("live_plot.py")


def test_training_set(run, tmp_path):
    run("training_set.py")
    with np.load(tmp_path / "pairs.npz") as pairs:
        samples = [pairs[name][::999] for name in ("start", "gap", "result")]
    assert len(samples[0]) > 20
    for start, gap, result in zip(*samples, strict=True):
        assert np.array_equal(reference.evolve(start, gap, boundary="wrap"), result)


def test_soup_search(run):
    winner = fastlife.parse(run("soup_search.py"))
    start, period = reference.cycle(winner[:, :], 5000, boundary="wrap")
    assert winner.comments == [f"Settles at generation {start}, with period {period}"]


def test_every_rule(run, tmp_path):
    pytest.importorskip("matplotlib")
    soup = np.random.default_rng(0).random((32, 32)) < 0.5
    alive = reference.evolve(soup, 100, boundary="wrap").mean()
    assert f"Life leaves {alive:.4f}" in run("every_rule.py")
    assert (tmp_path / "every_rule.png").exists()


@pytest.mark.memory
def test_census_on_dask(run):
    pytest.importorskip("distributed")
    soups = [np.random.default_rng(seed).random((500, 16, 16)) < 0.5 for seed in range(10)]
    blocks = fastlife.census(np.concatenate(soups)).counts["xs4_33"]
    assert f"{blocks} xs4_33" in run("census_on_dask.py")


def test_asynchronous(run, tmp_path):
    pytest.importorskip("matplotlib")
    assert 0.90 <= float(run("asynchronous.py").split()[-1]) <= 0.93
    assert (tmp_path / "asynchronous.png").exists()


def test_ten_billion(run):
    assert "The density is now 0.20" in run("ten_billion.py", "2000")


@pytest.mark.memory
def test_zarr_to_zarr(run, tmp_path):
    zarr = pytest.importorskip("zarr")
    pytest.importorskip("distributed")
    run("zarr_to_zarr.py")
    around_the_seams = np.r_[-300:2400]
    start, end = (
        zarr.open_array(tmp_path / name).oindex[around_the_seams, around_the_seams]
        for name in ("start.zarr", "end.zarr")
    )
    known = np.s_[100:-100, 100:-100]
    assert np.array_equal(end[known], fastlife.evolve(start, 100)[known])
