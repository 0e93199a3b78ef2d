"""What we write reads back, here and in Golly."""

import gzip
import io
import os
import pickle
import sys

import numpy as np
import pytest
from helpers.golly import needs_golly, through_golly
from helpers.inputs import RULES, soup

from fastlife import Universe, parse, pattern, read

FORMATS = ["rle", "cells", "life106", "mc"]


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("origin", [(0, 0), (-37, 5), (1, -8), (10**25, -(10**30))])
@pytest.mark.parametrize("density", [0, 0.01, 0.5, 1])
def test_round_trips(twin, name, origin, density):
    universe = Universe(soup((45, 150), density=density), origin=origin)
    for _ in range(2):
        again = parse(universe.to_text(format=name))
        assert np.array_equal(again.to_array(), universe.to_array())
        assert name == "cells" or again == universe
        assert name in ("cells", "life106") or again.generation == universe.generation
        universe.step(3, engine="tiles")


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("rule", [RULES[-1], "B3/S23:T30,21"])
def test_a_rule_is_kept_or_warned_about(name, rule):
    universe = Universe(soup((20, 20)), rule=rule)
    if name in ("rle", "mc"):
        assert parse(universe.to_text(format=name)) == universe
        return
    with pytest.warns(UserWarning, match="cannot hold the rule") as said:
        universe.write(io.StringIO(), format=name)
    assert said[0].filename == __file__


def test_rle_is_written_as_golly_writes_it():
    assert Universe().to_text() == "x = 0, y = 0, rule = B3/S23\n!\n"
    universe = Universe.from_coords([(2, -1), (2, 0), (5, 11)])
    assert universe.to_text() == "#CXRLE Pos=-1,2\nx = 13, y = 4, rule = B3/S23\n2o3$12bo!\n"
    lines = Universe(np.repeat(soup((9, 60)), 11, axis=1)).to_text().splitlines()[1:]
    assert all(len(line) <= 70 and not line[-1].isdigit() for line in lines)


@pytest.mark.parametrize("name", ["rle", "cells", "mc"])
def test_names_and_comments_stay_comments(name):
    universe = Universe(pattern("glider"))
    universe.name, universe.comments = (
        "Glid\xe9r\n3o!",
        ["Name: no", "a\rOOO\n#R B2/S", "XRLE Pos=9,9"],
    )
    again = parse(universe.to_text(format=name))
    assert (again, again.name) == (universe, "Glid\xe9r")
    assert again.comments == ["3o!", "Name: no", "a", "OOO", "#R B2/S", "XRLE Pos=9,9"]


@pytest.mark.parametrize(
    ("file", "start"),
    [
        ("a.rle", "x ="),
        ("a.CELLS", "!"),
        ("a.lif", "#Life 1.06"),
        ("a.life.gz", "#Life"),
        ("a.mc.gz", "[M2]"),
    ],
)
def test_the_suffix_chooses(tmp_path, file, start):
    Universe(pattern("glider")).write(tmp_path / file)
    data = (tmp_path / file).read_bytes()
    assert (gzip.decompress(data) if file.endswith(".gz") else data).startswith(start.encode())
    assert read(str(tmp_path / file)) == Universe(pattern("glider"))
    assert os.listdir(tmp_path) == [file]


def test_open_files(tmp_path):
    universe = Universe(pattern("glider"))
    for opener, mode in ((open, "w"), (open, "wb"), (gzip.open, "wb"), (gzip.open, "wt")):
        with opener(tmp_path / "a.mc", mode) as file:
            universe.write(file)
        with opener(tmp_path / "a.mc", mode.replace("w", "r")) as file:
            assert read(file) == universe
    universe.write(memory := io.BytesIO())
    assert memory.getvalue().decode() == universe.to_text()


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "a.rle"
    path.write_text("old")
    with pytest.raises(ValueError, match="which format"):
        Universe().write(tmp_path / "a.txt")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match=r"No space.*a\.rle"):
        Universe().write(path)
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["a.rle"])


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and modes")
def test_links_and_permissions_survive(tmp_path):
    (real := tmp_path / "real").touch(0o640)
    (link := tmp_path / "link.rle").symlink_to(real)
    Universe([[1]]).write(link)
    assert (link.is_symlink(), real.stat().st_mode & 0o777, read(real).population) == (
        True,
        0o640,
        1,
    )


@needs_golly
@pytest.mark.parametrize("file", ["a.rle", "a.rle.gz", "a.cells", "a.lif", "a.mc", "a.mc.gz"])
def test_golly_reads_every_format(tmp_path, file):
    universe = Universe(soup((40, 90)), origin=(-17, 30))
    universe.name, universe.comments = "Soup\n9o", ["o" * 30_000]
    theirs = through_golly(universe, tmp_path / file, 100)
    universe.step(100)
    assert np.array_equal(theirs.to_array(), universe.to_array())
    assert ".mc" not in file or theirs == universe  # Golly writes RLE without its position


@needs_golly
@pytest.mark.parametrize("file", ["a.rle", "a.mc"])
@pytest.mark.parametrize("rule", [*RULES[1:], "B3/S23:T31,20", "B36/S23:P30,21"])
def test_golly_agrees_on_every_family(tmp_path, file, rule):
    if rule.startswith("MAP") and file == "a.mc":
        pytest.skip("Golly 3.3 runs a lopsided rule upside down in a macrocell file, even its own")
    universe = Universe(soup((20, 25)), rule=rule)
    universe.step(3)
    theirs = through_golly(universe, tmp_path / file, 40)
    universe.step(40)
    assert theirs.rule == universe.rule
    assert np.array_equal(theirs.to_array(), universe.to_array())


@pytest.mark.parametrize("name", ["rle", "mc"])
def test_an_author_stays_an_author(name):
    universe = parse("#O Richard Guy\n#C 1969\nx = 1, y = 1\no!")
    again = parse(pickle.loads(pickle.dumps(universe.copy())).to_text(format=name))
    assert "#O Richard Guy\n#C 1969\n" in again.to_text()


def test_a_file_that_takes_a_little_at_a_time():
    class Narrow(io.RawIOBase):
        def __init__(self, room):
            self.data, self.room = b"", room

        def write(self, data):
            taken = bytes(data[: min(7, self.room - len(self.data))])
            self.data += taken
            return len(taken) or None

    universe = Universe(soup((20, 20)))
    universe.write(file := Narrow(10**6))
    assert parse(file.data) == universe
    with pytest.raises(OSError, match="would not take"):
        universe.write(Narrow(50))


@pytest.mark.parametrize("name", ["rle", "life106", "mc"])
@pytest.mark.mostly_python
def test_a_glider_that_has_passed_the_limit_on_positions(native, name):
    universe = Universe(pattern("glider"), origin=(2**4000 - 5,) * 2)
    universe.step(2**3999)
    assert parse(universe.to_text(format=name)) == universe


def test_comments_are_plain_strings_that_remember_their_tag():
    universe = parse("#C Guy\n#O Guy\n#O\n#C\nx = 1, y = 1\no!")
    assert [type(comment) for comment in universe.comments] == [str] * 4
    universe.comments.insert(0, "new")
    assert universe.evolved(0).to_text().startswith("#C new\n#C Guy\n#O Guy\n#O\n#C\n")


@pytest.mark.parametrize("name", ["rle", "cells", "mc"])
def test_no_control_character_is_written(name):
    universe = Universe([[1]])
    controls = "".join(map(chr, [*range(9), *range(10, 32), *range(127, 160)]))
    universe.name, universe.comments = f"a{controls}b", [f"c{controls}d"]
    assert universe.to_text(format=name).replace("\n", "").isprintable()


def test_a_macrocell_file_that_golly_would_refuse():
    universe = Universe([[1]], rule="B03/S23")
    with pytest.warns(UserWarning, match="Golly refuses.*use RLE"):
        assert parse(universe.to_text(format="mc")) == universe


def test_macrocell_under_larger_than_life_gets_a_warning():
    universe = Universe([[1]], rule="Bosco")
    with pytest.warns(UserWarning, match="Larger than Life; use RLE"):
        assert parse(universe.to_text(format="mc")) == universe


def test_a_rule_under_which_nothing_survives_is_written_as_golly_takes_it():
    assert "rule = R2,C2,S,B3\n" in Universe([[1]], rule="R2,C0,M1,S0..0,B3..3,NM").to_text()
