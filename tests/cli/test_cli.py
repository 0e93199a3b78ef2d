"""The fastlife command, in this process where that can show it and otherwise in a real one."""

import io
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import fastlife
from fastlife._cli import info, main

COMMAND = [sys.executable, "-m", "fastlife"]


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        assert main(shlex.split(line)) == status
        return capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("text", "count"), [("5206", 5206), ("1e9", 10**9), ("2^40", 2**40), ("1.2e30", 12 * 10**29)]
)
def test_run(cli, text, count):
    report = json.loads(cli(f"run glider -g {text} --json").out)
    assert list(report) == ["generation", "population", "bounds", "seconds"]
    assert (report["generation"], report["population"]) == (count, 5)
    assert report["bounds"][1] == count // 4
    assert f"generation: {count}\npopulation: 5\n" in cli(f"run glider -g {text}").out


def test_converting_and_resuming(cli, monkeypatch):
    cli("run acorn -g 5000 -o a.rle")
    cli("run a.rle -g 0 -o a.mc.gz")
    with open("a.mc.gz", "rb") as file:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(file))
        assert "generation: 5206\npopulation: 633\n" in cli("run - -g 206").out
    warning = cli("run a.rle -g 0 --rule B36/S23 -o a.cells").err
    assert warning.startswith("fastlife: the cells format cannot hold the rule B36/S23")
    assert warning.count("\n") == 1


def test_random_sources(cli):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        soup = f"random:100x200 --density 0.2 --seed {seed} --rule B3/S23:T200,100"
        cli(f"run {soup} -g 0 -o {name}.mc")
    a, b, c = (fastlife.read(f"{name}.mc") for name in "abc")
    assert a == b != c
    assert (a.bounds, round(a.population / 20_000, 1)) == ((-50, -100, 50, 100), 0.2)


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("block", "still life"),
        ("pulsar", "oscillator, period 3"),
        ("glider", "spaceship, period 4, moving (1, 1)"),
        ("diehard", "dies out at generation 130"),
        ("pi-heptomino", "settles at generation 173: oscillator, period 2"),
        ("gosper-gun -g 50", "does not repeat within 50"),
        ("random:3x3 --density 0", "empty"),
    ],
)
def test_info_on_a_pattern(cli, source, kind):
    assert f"\nkind: {kind}" in cli(f"info {source}").out


def test_info_on_the_installation(cli):
    out = cli("info").out
    for fact in (fastlife.__version__, fastlife.backend(), "threads: ", *fastlife.pattern_names()):
        assert fact in out


def test_control_characters_never_reach_the_terminal(cli, tmp_path):
    (tmp_path / "a.rle").write_text("#N \x1b[2J\n#C \x9b1m\x07\u202e\n3o!", "utf-8")
    (tmp_path / "b.rle").write_text("x = 1, y = 1, rule = \x1b[2J\no!")
    out = cli("info a.rle").out + cli("info b.rle", 1).err + cli("info '\x1b.rle'", 1).err
    assert "name: ?[2J" in out
    assert out.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("line", "status", "advice"),
    [
        ("", 2, "required"),
        ("run glider", 2, "-g"),
        ("run glider -g 1.5", 2, "2^40"),
        ("run glider -g 9^9999", 2, "below"),
        ("run glidr -g 1", 1, "'glider'"),
        ("run none.rle -g 1", 1, "none.rle: No such file"),
        ("run random:9 -g 1", 1, "ROWSxCOLS"),
        ("run random:999999999x999999999 -g 1", 1, "smaller"),
        ("run random:9x9 --density nan -g 1", 2, "from 0 to 1"),
        ("run glider --seed 1 -g 1", 1, "only for a random"),
        ("run glider --rule B9 -g 1", 1, "B9"),
        ("run glider --rule B2/S -g 1e99 -o a.txt", 1, ".rle"),
        ("run glider --rule B2/S -g 1e99 -o none/a.rle", 1, "no folder"),
        ("render glider -o a.jpg", 1, ".png or .gif"),
        ("show glider --every 0", 2, "1 or more"),
    ],
)
def test_errors_are_one_line(cli, line, status, advice):
    out, err = cli(line, status)
    assert (out, err.count("\n"), os.listdir()) == ("", 1, [])
    assert advice in err


def test_render(cli):
    image = pytest.importorskip("PIL.Image")
    cli("render glider -g 4 -o a.png --scale 1")
    with image.open("a.png") as png:
        assert np.array_equal(np.asarray(png), np.pad(fastlife.pattern("glider"), 2) * 255)
    cli("render glider -g 20 --every 8 -o a.gif --scale 1")
    with image.open("a.gif") as gif:
        assert (gif.size, gif.n_frames) == ((12, 12), 4)
        gif.seek(3)
        assert np.array_equal(
            np.asarray(gif.convert("1")), np.pad(fastlife.pattern("glider"), (7, 2))
        )
    assert "raise --every" in cli("render glider -g 1e9 --every 1 -o b.gif", 1).err


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes and signals")
@pytest.mark.parametrize("ending", ["closed pipe", "ctrl-c"])
def test_quiet_endings(ending):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    line = "show glider" if ending == "closed pipe" else "info glider --rule B2/S -g 1e9"
    with subprocess.Popen([*COMMAND, *line.split()], **pipes) as process:
        process.stdout.readline()
        if ending == "ctrl-c":
            process.send_signal(signal.SIGINT)
        else:
            process.stdout.close()
        assert process.stderr.read() == b""
        assert process.wait() == (130 if ending == "ctrl-c" else 141)


class Terminal:
    def __init__(self, socket):
        self.socket = socket
        self.tmux("-f", os.devnull, "new-session", "-d", "-x", "60", "-y", "15", "sh")

    def tmux(self, *arguments):
        command = ["tmux", "-u", "-S", self.socket, *arguments]
        return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout

    def start(self, line):
        self.tmux(
            "send-keys",
            f"clear; PYTHONUTF8=1 {shlex.join(COMMAND)} {line}; echo status=$?",
            "Enter",
        )

    def wait_for(self, text):
        deadline = time.monotonic() + 60
        while text not in (screen := self.tmux("capture-pane", "-p")):
            assert time.monotonic() < deadline, screen
            time.sleep(0.02)
        return screen

    def is_restored(self):
        return self.tmux("display", "-p", "#{alternate_on} #{cursor_flag}").strip() == "0 1"


@pytest.fixture
def terminal(tmp_path_factory):
    if not shutil.which("tmux"):
        pytest.skip("needs tmux")
    made = Terminal(str(tmp_path_factory.mktemp("t") / "s"))
    yield made
    made.tmux("kill-server")


@pytest.mark.parametrize(("key", "status"), [("C-c", 0), ("C-\\", 131)])
def test_show_fits_the_window_and_gives_it_back(terminal, key, status):
    terminal.start("show random:300x300")
    assert "population" in terminal.wait_for("scale 1:").splitlines()[14]
    assert not terminal.is_restored()
    terminal.tmux("send-keys", key)
    terminal.wait_for(f"status={status}")
    assert terminal.is_restored()


def test_show_leaves_its_last_frame(terminal):
    terminal.start("show blinker -g 3")
    screen = terminal.wait_for("status=0")
    assert "generation 3  population 3" in screen
    assert sorted(c for c in screen if not c.isascii())[-1] == "\u2588"
    assert terminal.is_restored()


def test_a_long_run_shows_progress(terminal):
    terminal.start("run glider --rule B2/S -g 1e9")
    terminal.wait_for("0% [")
    terminal.tmux("send-keys", "C-c")
    deadline = time.monotonic() + 60
    while "0% [" in (screen := terminal.tmux("capture-pane", "-p")):
        assert time.monotonic() < deadline
    assert "Traceback" not in screen


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize(
    ("line", "status", "said"),
    [("- <&-", 1, "fastlife: standard input is closed"), ("glider >&-", 0, ""), ("x 2>&-", 1, "")],
)
def test_a_closed_standard_stream(line, status, said):
    command = f"'{sys.executable}' -m fastlife run -g 1 {line}"
    result = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (status, "")
    assert result.stderr.startswith(said)
    assert result.stderr.count("\n") == bool(said)


def test_info_names_an_object_or_tells_its_fate(cli):
    assert "apgcode: xq4_153 (glider)\n" in cli("info xq4_153").out
    assert "lifespan: 1103\nleaves: 8 x xs4_33 (block), 6 x xq4_153" in cli("info r-pentomino").out
    assert "lifespan: 130\nleaves: nothing" in cli("info diehard").out
    assert "lifespan: does not settle within 500" in cli("info gosper-gun -g 500").out


@pytest.mark.parametrize("size", [16, 7])
def test_a_census_leads_back_to_its_soups(cli, size):
    report = json.loads(cli(f"census 150 --seed a --size {size} --json").out)
    table = cli(f"census 150 --seed a --size {size}").out
    assert (report["soups"], report["unsettled"]) == (150, [])
    assert re.search(rf"{report['counts']['xs4_33']:,} +[0-9.]+% +xs4_33 +block\n", table)
    cli(table.rpartition("back: fastlife ")[2])
    left = fastlife.read("soup.rle").evolved(10**5).objects()
    assert list(report["counts"])[-1] in [part.apgcode() for part in left]


def test_pictures_and_patterns_go_to_standard_output(tmp_path):
    def output(line):
        return subprocess.run([*COMMAND, *line.split()], capture_output=True, check=True).stdout

    glider = fastlife.Universe(fastlife.pattern("glider"))
    assert fastlife.parse(output("run glider -g 8 -o -")) == glider.shifted(2, 2)
    image = pytest.importorskip("PIL.Image")
    for bounds in ("--bounds -1 -2 4 5", "--bounds -1,-2,4,5", "--bounds=-1,-2,4,5"):
        assert image.open(io.BytesIO(output(f"render glider --scale 1 {bounds} -o -"))).size == (
            7,
            5,
        )
    assert output("render glider -g 4 --every 1 -o -").startswith(b"GIF")


def test_show_keeps_to_its_bounds(cli):
    frame = cli("show glider -g 0 --bounds 2 0 3 3").out
    assert sum(not character.isascii() for character in frame) == 3


def test_show_pauses_and_quits(terminal):
    terminal.start("show glider")
    terminal.wait_for("population")
    terminal.tmux("send-keys", "Space")
    paused = terminal.wait_for("paused")
    time.sleep(0.4)
    assert terminal.wait_for("paused") == paused
    terminal.tmux("send-keys", "Space")
    terminal.wait_for("population 5\n")
    terminal.tmux("send-keys", "q")
    terminal.wait_for("status=0")
    assert terminal.is_restored()


def test_show_pans_zooms_and_steps(terminal):
    terminal.start("show xs4_33 --fps 0.01")
    terminal.wait_for("generation 0 ")
    terminal.tmux("send-keys", "Space", "n", "n")
    before = len(terminal.wait_for("generation 2 ").lstrip("\n").split("\u2584")[0])
    terminal.tmux("send-keys", "Left", "n")
    assert len(terminal.wait_for("generation 3 ").lstrip("\n").split("\u2584")[0]) == before + 7
    terminal.tmux("send-keys", "-", "-", "+")
    terminal.wait_for("scale 1:2")
    terminal.tmux("send-keys", "Right", "+", "+", "+")
    drawn = terminal.wait_for("scale 4:1")
    assert 2 * drawn.count("\u2588") + drawn.count("\u2580") + drawn.count("\u2584") == 4 * 4**2
    terminal.tmux("send-keys", "q")
    terminal.wait_for("status=0")


def test_show_draws_states_in_colour(terminal):
    terminal.start("show random:9x30 --seed 1 --rule /2/3 -g 2")
    terminal.wait_for("status=0")
    assert len(set(re.findall(r"38;5;\d+", terminal.tmux("capture-pane", "-p", "-e")))) == 2


def test_a_small_picture_has_a_margin(cli):
    image = pytest.importorskip("PIL.Image")
    cli("render xs4_33 --scale 1 -o block.png")
    with image.open("block.png") as picture:
        assert (picture.size, picture.getbbox()) == ((6, 6), (2, 2, 4, 4))


def test_ctrl_c_prints_the_census_so_far(terminal):
    terminal.start("census 1e9")
    terminal.wait_for("0% [")
    terminal.tmux("send-keys", "C-c")
    terminal.wait_for("To get a soup back")


def test_info_leaves_out_what_is_too_large_to_work_out(cli, tmp_path):
    nodes = [f"{level} {' '.join([str(level - 3)] * 4)}" for level in range(4, 15)]
    (tmp_path / "a.mc").write_text("\n".join(["[M2]", "**$**$", *nodes]))
    assert cli("info a.mc").out.endswith("kind: still life\n")


def test_info_leaves_out_what_is_too_slow_to_work_out(cli, monkeypatch):
    def endless(*_):
        while True:
            pass

    monkeypatch.setattr(info, "_SECONDS_PER_FACT", 0.2)
    monkeypatch.setattr(info, "_SECONDS_PER_FACT_ON_FALLBACK", 0.2)
    monkeypatch.setattr(fastlife.Universe, "lifespan", endless)
    *_, kind, last = cli("info diehard").out.splitlines()
    assert kind == "kind: dies out at generation 130"
    assert re.fullmatch(r"left out: the next line took over 0.2 s; -g .*", last)


def test_show_quits_during_a_long_step(terminal):
    terminal.start("show glider --rule B2/S --every 1e9")
    terminal.wait_for("generation 0 ")
    time.sleep(0.3)
    terminal.tmux("send-keys", "Left", "q")
    terminal.wait_for("status=0")
    assert terminal.is_restored()


def test_show_prints_plain_frames_on_a_dumb_terminal(terminal):
    terminal.tmux("send-keys", "export TERM=dumb", "Enter")
    terminal.start("show glider --rule /2/3 --fps 0.01")
    terminal.wait_for("generation 0 ")
    assert terminal.is_restored()
    assert "\x1b" not in terminal.tmux("capture-pane", "-p", "-e")
    terminal.tmux("send-keys", "q")
    terminal.wait_for("status=0")
