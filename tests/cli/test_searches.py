"""A census that is stopped, and goes on from its state."""

import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import fastlife
from fastlife._cli import main

SAVING_OFTEN = (
    "import sys; from fastlife._cli import census, main; census._SAVING_SECONDS = 0; "
    "sys.exit(main(sys.argv[1:]))"
)


def report(capsys, line):
    assert main([*line.split(), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows lacks these signals")
@pytest.mark.parametrize(("name", "status"), [("SIGKILL", -9), ("SIGTERM", 143), ("SIGINT", 130)])
def test_a_stopped_census_ends_as_an_unbroken_one(capsys, name, status):
    line, state = "census 1e9 --seed k --symmetry C2_4 --state s.json", Path("s.json")
    command = [sys.executable, "-c", SAVING_OFTEN, *line.split()]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while not (state.exists() and json.loads(state.read_text())["soups"]):
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(getattr(signal, name))
    assert process.returncode == status
    total = json.loads(state.read_text())["soups"] + 50
    resumed = report(capsys, f"census {total} --state s.json")
    assert resumed == report(capsys, f"census {total} --seed k --symmetry C2_4")


@pytest.mark.parametrize(
    ("options", "damage", "cause"),
    [
        ("--seed b", None, "seed is"),
        ("--prefix a", None, "seed is"),
        ("--rule HighLife", None, "rule is"),
        ("--symmetry D8_1", None, "symmetry is"),
        ("--size 9", None, "size is"),
        ("", lambda text: text[:-9], "damaged"),
        ("", lambda text: "", "damaged"),
        ("", lambda text: "[]", "damaged"),
        ("", lambda text: text.replace('"soups": 5', '"soups": 6'), "damaged"),
        ("", lambda text: text.replace('"version": 1', '"version": 2'), "upgrade"),
    ],
)
def test_a_state_that_does_not_fit_is_left_alone(capsys, options, damage, cause):
    report(capsys, "census 5 --seed a --state s.json")
    state = Path("s.json")
    state.write_text(text := (damage or str)(state.read_text()))
    assert main(f"census 9 --state s.json {options}".split()) == 1
    assert (cause in capsys.readouterr().err, state.read_text()) == (True, text)


def test_a_state_of_version_1_goes_on(capsys):
    shutil.copy(Path(__file__).parent / "data/search-1.json", "s.json")
    assert report(capsys, "census 9 --state s.json") == report(capsys, "census 9 --prefix k_a")


def test_a_prefix_names_soups_as_catagolue_does(capsys):
    counts = report(capsys, "census 20 --prefix k_a --symmetry D2_x")["counts"]
    boards = fastlife.soups("k_a", 20, symmetry="D2_x")
    assert counts == fastlife.census(boards).counts
    assert main(["run", "soup:k_a7:D2_x", "-g", "0", "-o", "a.rle"]) == 0
    assert fastlife.read("a.rle") == fastlife.Universe(boards[7])


def test_every_unsettled_soup_is_listed(capsys):
    assert main(["census", "3", "--seed", "a", "--rule", "Seeds"]) == 0
    assert "3 did not settle:\n  soup:a-0\n  soup:a-1\n  soup:a-2\n" in capsys.readouterr().out


def test_info_gives_the_period_of_a_gun(capsys):
    assert main(["info", "gosper-gun", "-g", "300"]) == 0
    assert "growth: linear, period 30, gaining 5 cells in each" in capsys.readouterr().out
