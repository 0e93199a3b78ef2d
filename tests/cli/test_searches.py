"""A census that is stopped, and goes on from its state."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

import fastlife
from fastlife._cli import census, main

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


@contextmanager
def endless_search(**options):
    """Yield its process, once that has saved some soups."""
    line, state = "census 1e9 --seed k --symmetry C2_4 --state s.json", Path("s.json")
    command = [sys.executable, "-c", SAVING_OFTEN, *line.split()]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **options) as process:
        try:
            while not (state.exists() and saved_soups()):
                assert process.poll() is None
                time.sleep(0.01)
            yield process
        finally:
            process.kill()


def saved_soups():
    return json.loads(Path("s.json").read_text())["soups"]


posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows lacks these signals")


@posix_only
@pytest.mark.parametrize(
    ("name", "status"), [("SIGKILL", -9), ("SIGTERM", 143), ("SIGINT", 130), ("SIGHUP", 129)]
)
def test_a_stopped_census_ends_as_an_unbroken_one(capsys, name, status):
    with endless_search(preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)) as process:
        process.send_signal(getattr(signal, name))
        process.wait()
    assert process.returncode == status
    total = saved_soups() + 50
    resumed = report(capsys, f"census {total} --state s.json")
    assert resumed == report(capsys, f"census {total} --seed k --symmetry C2_4")
    assert not list(Path().glob("*.lock"))


@posix_only
def test_a_hang_up_is_still_ignored_under_nohup():
    with endless_search(preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)) as process:
        process.send_signal(signal.SIGHUP)
        before = saved_soups()
        while saved_soups() < 4 * before:
            assert process.poll() is None
            time.sleep(0.01)


@posix_only
def test_a_second_run_on_one_state_is_refused(capsys):
    os.symlink("s.json", "link.json")
    with endless_search():
        for name in "s.json", "link.json":
            assert main(["census", "1", "--state", name]) == 1
            assert "in use by another census" in capsys.readouterr().err


def test_a_state_is_in_use_only_while_its_census_runs(capsys):
    with census.in_use("s.json"):
        assert main(["census", "1", "--state", "s.json"]) == 1
    assert "in use by another census" in capsys.readouterr().err
    assert report(capsys, "census 1 --state s.json")["soups"] == 1


@pytest.mark.parametrize("saving_seconds", [0, 60], ids=["on the way", "at the end"])
def test_the_counts_are_printed_if_a_save_fails(capsys, monkeypatch, saving_seconds):
    def fill_the_disk(path, search, tally):
        if tally.soups:
            raise OSError(errno.ENOSPC, "No space left on device", path)

    monkeypatch.setattr(census, "save", fill_the_disk)
    monkeypatch.setattr(census, "_SAVING_SECONDS", saving_seconds)
    assert main(["census", "9", "--seed", "a", "--state", "s.json", "--json"]) == 1
    out, err = capsys.readouterr()
    assert err == "fastlife: s.json: No space left on device\n"
    assert json.loads(out) == report(capsys, f"census {9 if saving_seconds else 1} --seed a --json")


def test_a_graphics_cards_symmetry_is_the_same_search(capsys):
    report(capsys, "census 2 --seed a --symmetry H2_+1 --state s.json")
    assert report(capsys, "census 3 --symmetry D2_+1 --state s.json")["soups"] == 3
    assert report(capsys, "run soup:a-0:G1 -g 0")["population"] == fastlife.soups("a-", 1).sum()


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


def test_workers_limit_the_threads_and_change_no_count(capsys, monkeypatch):
    asked, new_tally = [], census.new_tally
    monkeypatch.setattr(census, "new_tally", lambda *all: asked.append(all[2]) or new_tally(*all))
    one, every = (report(capsys, f"census 20 --seed k --workers {n}") for n in (1, -1))
    assert one == every == report(capsys, "census 20 --seed k")
    assert asked == [1, -1, None]
    assert [main(["census", "1", "--workers", text]) for text in ("0", "-2", "two")] == [2, 2, 2]
