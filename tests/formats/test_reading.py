"""Pattern files as people and programs write them."""

import gzip
import io
import textwrap

import numpy as np
import pytest
from helpers.inputs import cells_of, picture, soup

from fastlife import Rule, Universe, parse, pattern, read
from fastlife._formats import fields, runs

GLIDERS = {
    "rle": "#N Glider\n#C By Richard Guy\nx = 3, y = 3, rule = B3/S23\nbo$2b\no$3o!\n",
    "cells": "!Name: Glider\n!By Richard Guy\n.O.\n..O\nOOO\n",
    "life105": "#Life 1.05\n#D By Richard Guy\n#N\n#P 0 0\n.*\n..*\n***\n",
    "life106": "#Life 1.06\n#D By Richard Guy\n1 0\n2 1\n0 2\n1 2\n2 2\n",
    "mc": "[M2] (golly 3.3)\n#R B3/S23\n#C By Richard Guy\n$$$$$$$.*$\n..*$***$\n4 0 1 0 2\n",
    "mcell": "#MCell 4.20\n#GAME Life\n#RULE 23/3\n#D By Richard Guy\n#L .A$..\n#L A$3A\n",
}
SAVED_AGAIN = {
    "clean": str.encode,
    "crlf": lambda t: t.replace("\n", "\r\n").encode(),
    "cr": lambda t: t.replace("\n", "\r").encode(),
    "crlf twice": lambda t: t.replace("\n", "\r\r\n").encode(),
    "mixed ends": lambda t: t.replace("\n", "\r\n", 1).replace("y\n", "y\r").encode(),
    "no last end": lambda t: t.rstrip().encode(),
    "ctrl-z": lambda t: t.encode() + b"\x1a",
    "bom": lambda t: t.encode("utf-8-sig"),
    "utf-16": lambda t: t.encode("utf-16"),
    "utf-16-be": lambda t: ("\ufeff" + t).encode("utf-16-be"),
    "utf-16 unmarked": lambda t: t.encode("utf-16-le"),
    "utf-32": lambda t: t.encode("utf-32"),
    "gzip": lambda t: gzip.compress(t.encode("utf-16")),
    "indented": lambda t: ("\t " + t.replace("\n", " \n  ")).encode(),
    "blank lines": lambda t: ("\n \n" + t.replace("\n", "\n\n", 1) + "\n\n").encode(),
    "cp1252": lambda t: t.replace("Guy", "Guy\u2026 \xe9").encode("cp1252"),
    "separators": lambda t: t.replace("Guy", "Guy\u2028o\x85o\x0co").encode(),
    "upper case": lambda t: t.upper().replace("BO$2B\nO$3O", "bo$2b\no$3o").encode(),
    "lower case": lambda t: (
        t.lower()
        .replace(".o.\n..o\nooo", ".O.\n..O\nOOO")
        .replace(".a$..\n#l a$3a", ".A$..\n#l A$3A")
        .encode()
    ),
}


@pytest.mark.parametrize("saved", SAVED_AGAIN)
@pytest.mark.parametrize("kind", GLIDERS)
def test_files_as_editors_save_them(kind, saved, tmp_path):
    path = tmp_path / "misleading.txt"
    path.write_bytes(SAVED_AGAIN[saved](GLIDERS[kind]))
    universe = read(path)
    assert universe == Universe(pattern("glider"))
    assert universe.comments[0].lower().startswith("by richard guy")


@pytest.mark.parametrize(
    ("content", "cells", "corner"),
    [
        ("o3$o!", "1/0/0/1", (0, 0)),
        ("x=3,y=1,rule=b3/s23\r\n3o!", "111", (0, 0)),
        ("x = 1, y = 1\n3o$o!", "111/100", (0, 0)),
        ("x = 9, y = 3\n2$3b1\n#C between\n\n2o", "1" * 12, (2, 3)),
        ("x = 0, y = 0\nA.x 03y\n4\n! 5o", "101111", (0, 0)),
        ("#CXRLE Pos=-5,7\n#CXRLE Gen=3\nx = 1, y = 1\no!", "1", (7, -5)),
        ("#C first\n#CXRLE Pos=-5,7\n#R 4 4\nx = 1, y = 1\no!", "1", (0, 0)),
        ("#P 4 4\nx = 2, y = 1\n2o!", "11", (0, 0)),
        (f"#CXRLE Pos={10**30},0\nx = 1, y = 1\no!", "1", (0, 10**30)),
        ("x = 5, y = 1, rule = LifeHistory\nABCDE!", "10101", (0, 0)),
        ("x = 3, y = 1, rule = B3/S23:T8,6\n3o!", "111", (0, -1)),
        ("x = 0, y = 0, rule = B3/S23:T3,2\n5o$o$o!", "111/100", (-1, -1)),
        ("O\n\n..O", "100/000/001", (0, 0)),
        ("\n\n O\n  *\n", "10/01", (0, 0)),
        ("!\n\n3O2.*\n!late\nO", "111001/100000", (1, 0)),
        ("#Life 1.05\n#P -1 -2\n*\n\n.\n#P\n*\n#P 0 -2\n*", "11/00/10", (-2, -1)),
        ("#P 2 3\n**", "11", (3, 2)),
        ("#Life 1.06\n-3 +4\n-3 4\n-1 4", "101", (4, -3)),
        ("[M2]\n*$\n4 0 0 0 1", "1", (1, 0)),
        ("[M2]\n$.*", "1", (-2, -3)),
        ("[M2]\n#R LifeHistory\n1 1 2 4 5\n2 0 1 0 0\n3 0 0 2 0\n4 0 0 0 3", "10/01", (5, 2)),
    ],
)
def test_cells_and_their_place(twin, content, cells, corner):
    universe = parse(content)
    assert np.array_equal(universe.to_array(), picture(cells))
    assert universe.bounds[:2] == corner


@pytest.mark.parametrize(
    ("content", "rule", "generation"),
    [
        ("#r 23/36\nx = 1, y = 1\no!", "B36/S23", 0),
        ("#r 23/36\nx = 1, y = 1, rule = B2/S,\no!", "B2/S", 0),
        (
            f"#CXRLE Gen={10**50}\nx = 0, y = 0, rule = b36s23history:T5,5\n!",
            "B36/S23:T5,5",
            10**50,
        ),
        ("#Life 1.05\n#N\n#R 23/36\n*", "B36/S23", 0),
        ("#Life 1.05\n#R 23/36\n#N\n*", "B3/S23", 0),
        ("[M2]\n#R B2/S\n#G 77\n#FRAMES 1 0 2^0\n", "B2/S", 77),
    ],
)
def test_rule_and_generation(content, rule, generation):
    universe = parse(content)
    assert (universe.rule, universe.generation) == (Rule(rule), generation)


def test_names_and_comments():
    universe = parse("#N One\n#O Two\n#c three\n# four\nx = 1, y = 1\no! five\n\nsix")
    assert (universe.name, universe.comments) == ("One", ["Two", "three", "four", "five", "six"])
    assert read(io.BytesIO(b"!Name: Caf\xe9\nO")).name == "Caf\xe9"


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("x = 3, y = 1\n2o\nzo!", 3, "'z' is not a cell"),
        ("x = 3, y = 1\n2o # note\n!", 2, "'#'"),
        ("x = 3, y = 1\n2\u00f6!", 2, "not a cell"),
        ("x = 3, y = 1\n3 o!", 2, "space"),
        ("x = 3, y = 1\n0o!", 2, "is 0"),
        ("x = 3, y = 1\n3o$\n12", 3, "cut short"),
        ("x = 3, y = 1", 1, "cut short"),
        ("x = 3, y = 1\n2B!", 2, "state 2"),
        ("x = 3, y = 1\nop\nA!", 2, "state 25"),
        ("x = 3, y = 1, rule = LifeHistory\nAF!", 2, "wall"),
        ("x = 3, y = 1, rule = B3/S233o!", 1, "header"),
        ("x = 3, y = 1\nx = 3, y = 1\n3o!", 2, "'='"),
        ("A glider\nx = 3, y = 1\n3o!", 1, "does not start"),
        ("#C\nx = 1, y = 1, rule = W110\no!", 2, "one-dimensional"),
        ("x = 1, y = 1, rule = B3/S23:K0,7\no!", 1, "endless side"),
        ("#CXRLE Pos=1.5,2\nx = 1, y = 1\no!", 1, "Pos"),
        ("#MCell 4.20\n#L 3o", 2, "'o' is not a cell"),
        ("#MCell 4.20\n#L A.a", 2, "'a' is not a cell"),
        ("#MCell 4.20\n#L A$\nAA", 3, "no tag"),
        ("#MCell 4.20\n#D cut short", 2, "cut short"),
        ("#MCell 4.20\n#L A\n#MCell 4.20\n#L A", 3, "second pattern"),
        ("#MCell 4.20\n#GAME Rules table\n#RULE 1,0,0,2\n#L A", 2, "family 'Rules table'"),
        ("#MCell 4.20\n#GAME Vote for Life\n#RULE 46789\n#L A", 2, "family"),
        ("#MCell 4.20\n#BOARD 9\n#L A", 2, "60x40"),
        ("#MCell 4.20\n#BOARD 9x9\n#WRAP yes\n#L A", 3, "#WRAP"),
        ("#MCell 4.20\n#BOARD 2x9\n#L AAA", 2, "do not fit"),
        (f"#MCell 4.20\n\n#L {10**17}A", 3, "limit"),
        ("!Name: x\n.O\n.z.", 3, "'z'"),
        ("!Name: x\n.O O", 2, "' '"),
        ("!\n.O3\nO", 2, "'3'"),
        ("#Life 1.05\n.*x", 2, "'x'"),
        ("#Life 1.05\n#P 1\n*", 2, "#P"),
        ("#Life 1.06\n1 2\n1 2 3", 3, "x and y"),
        ("[M2]\n........*$", 2, "8x8"),
        ("[M2]\n$$$$$$$$*$", 2, "8x8"),
        ("[M2]\n*x$", 2, "leaf"),
        ("[M2]\n*$\n4 0 0 0 2", 3, "before it is defined"),
        ("[M2]\n*$\n5 0 0 0 1", 3, "level"),
        ("[M2]\n*$\n4 0 0 1", 3, "four nodes"),
        ("[M2]\n1 0 0 2 0", 2, "state 2"),
        (f"x = 1, y = 1\n{10**17}o!", 2, "limit"),
        (f"x = 1, y = 1\n{'9999999o8$' * 9}!", 2, "long runs"),
        (f"x = 1, y = 1\n{'9' * 5000}bo!", 2, "limit"),
        (f"x = 1, y = 1\n{'999999999999999999b' * 20}o!", 2, "limit"),
        (f"#CXRLE Gen={'9' * 5000}\nx = 1, y = 1\no!", 1, "limit"),
        (f"#Life 1.06\n0 0\n{10**19} 0", 3, "limit"),
        ("[M2]\n999999999 0 0 0 0", 2, "limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals_name_the_line_and_cause(content, line, cause):
    with pytest.raises(ValueError, match=f"line {line}: .*{cause}"):
        parse(content)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \n", "empty"),
        (gzip.compress(b"3o!", mtime=0)[:-5], "cut short"),
        ("3o!".encode("utf-16")[:-1], "UTF-16"),
        (b"\x89PNG\r\n\x1a\n\0\0", "line 1"),
        (b"#CXRLE Pos=9,9\nx = 1, y = 1, rule = B3/S23:T4,4\no!", "outside the grid"),
    ],
)
def test_files_that_are_no_pattern(content, cause, tmp_path):
    (tmp_path / "bad.rle").write_bytes(content)
    with pytest.raises(ValueError, match=f"bad.rle.*{cause}"):
        read(tmp_path / "bad.rle")


def test_a_gzip_bomb_is_refused():
    with pytest.raises(ValueError, match="limit"):
        read(io.BytesIO(gzip.compress(b"b" * (fields.MAX_BYTES // 64)) * 6400))


def test_text_given_as_a_path_and_a_path_as_text(tmp_path):
    with pytest.raises(ValueError, match=r"parse\(\)"):
        read(GLIDERS["rle"])
    with pytest.raises(TypeError, match=r"read\(\)"):
        parse(tmp_path)


@pytest.mark.parametrize("chunk", [5, 6, 7, 64])
def test_counts_that_straddle_chunks(monkeypatch, chunk):
    universe = Universe(np.repeat(soup((9, 9)), 123, axis=1))
    monkeypatch.setattr(runs, "_CHUNK", chunk)
    assert parse(universe.to_text()) == universe


def test_long_gaps_and_deep_trees_cost_nothing(twin):
    assert cells_of(parse(f"o{10**17}bo{10**17}$o!")) == {(0, 0), (0, 10**17 + 1), (10**17, 0)}
    lines = [f"{level} {' '.join([str(level - 3)] * 4)}" for level in range(4, 4001)]
    assert parse("\n".join(["[M2]", "*$", *lines])).population == 4**3997


@pytest.mark.parametrize("live", "Oo*Xx#")
@pytest.mark.parametrize("dead", ". ")
@pytest.mark.parametrize("heading", ["", "# my glider\n", "!Name: g\n", "#N g\n#C $5 for 3o!\n"])
def test_pictures_as_people_type_them(live, dead, heading):
    rows = ".O.\n..O\nOOO\n".replace("O", live).replace(".", dead)
    for typed in (heading + rows, textwrap.indent(heading + rows, "    ")):
        assert parse(typed) == Universe(pattern("glider"))


@pytest.mark.parametrize(
    "options",
    [{}, {"fmt": "%d"}, {"fmt": "%d", "delimiter": ""}, {"delimiter": ", ", "header": "g"}],
)
def test_grids_as_numpy_saves_them(options):
    for board in (pattern("glider"), pattern("gosper-gun"), [[1], [0], [1]]):
        np.savetxt(file := io.StringIO(), board, **options)
        assert parse(file.getvalue()) == Universe(board)


@pytest.mark.parametrize(
    ("content", "cells"),
    [
        ("##..\n##..\n....\n", "11/11"),
        ("#.#\n.#.", "101/010"),
        (".O.\n  O\nOOO\n", "010/001/111"),
        (".O.\n    ..O\n    OOO\n    ", "010/001/111"),
        ("####\n# title\n####\n.O\nO.", "01/10"),
        ("!Name: g\n010\n001\n111", "010/001/111"),
        ("# Life 1.06\n1 0\n2 1\n0 2\n1 2\n2 2\n", "010/001/111"),
        ("x = 3, y = 1, r = b3/s23\n3o!\n", "111"),
        ("#C no header\nbo$2bo$\n3o", "010/001/111"),
        ("#C no header\nobo", "101"),
        ("ooo!", "111"),
        ('"1","0"\n0E+00,1E+00\n,,\n', "10/01"),
    ],
)
def test_the_format_is_chosen_on_evidence(content, cells):
    assert np.array_equal(parse(content).to_array(), picture(cells))


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("3\n.o.\n..o\nooo\n", 1, "'3'"),
        ("!Name: g\n.1..\n..1.\n111.\n", 2, "'1'"),
        (".1..\n..1.\n111.\n", 1, "'1'"),
        ("1 0\n2 1\n0 2\n1 2\n2 2\n", 2, "#Life 1.06"),
        ("-1 0\n0 0", 1, "#Life 1.06"),
        ("0 0\n0 1\n1 0\n1 1", 1, "two ways"),
        ("3 3\n010\n001\n111", 1, "only 0 and 1"),
        ("0,1,0\n0,,1", 2, "empty"),
        ("#VALUE!,1\n0,1", 1, "a row or a comment"),
        ("010\n01\n111", 2, "2 cells"),
        ("#B blk\n#P\n**\n**\n#E\n#I :blk 0 0\n#I :blk 5 0\n", 1, "Xlife's includes"),
        ("#I glider.l 5 5\n#P 0 0\n**", 1, "Xlife's includes"),
        ("x = 3, y = 3\n.o.\n..o\nooo!", 2, "like a picture"),
        (".O.\n ..O\n   OOO", 2, "indented"),
        (".O.\n#.O\nOOO", 2, "a row or a comment"),
        ("x = 1, y = 1, rule = B2o/S2m34H\no!", 1, "hexagonal isotropic"),
        ("x = 1, y = 1, rule = BBM-Margolus-emulated\no!", 1, "rule table"),
    ],
)
def test_what_is_ambiguous_is_refused(content, line, cause):
    with pytest.raises(ValueError, match=f"line {line}: .*{cause}"):
        parse(content)


def test_a_name_does_not_reset_the_rule():
    universe = parse("#Life 1.06\n#R B36/S23\n#N my world\n0 0\n")
    assert (universe.rule, universe.name) == (Rule("B36/S23"), "my world")
    assert parse("#r 23/36\n.o\no.").rule == Rule("B36/S23")
    assert parse("x = 1, y = 1, rule = Day & Night\no!").rule == Rule("B3678/S34678")


@pytest.mark.parametrize("name", ["rle", "mc"])
@pytest.mark.parametrize("share", [0.3, 0.5, 0.9])
def test_a_file_that_was_cut_short_gives_a_warning(name, share):
    lines = Universe(soup((90, 90))).to_text(format=name).splitlines()
    half = "\n".join(lines[: int(share * len(lines))])
    for load in (lambda: parse(half), lambda: read(io.StringIO(half))):
        with pytest.warns(UserWarning, match="cut short") as said:
            assert load().population > 0
        assert [warning.filename for warning in said] == [__file__]
