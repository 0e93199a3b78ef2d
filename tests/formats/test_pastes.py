"""Texts as they arrive from forums, chats and spreadsheets, and texts that could mislead."""

import io

import numpy as np
import pytest
from helpers.inputs import cells_of, picture

from fastlife import Rule, Universe, parse, pattern, read
from fastlife._formats import runs

RLE = "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!"
GLIDER = Universe(pattern("glider"))


@pytest.mark.parametrize("content", [RLE, "#N g\n" + RLE, "bo$2bo$3o!", ".O.\n..O\nOOO"])
@pytest.mark.parametrize(
    "wrapping",
    [
        "Code: Select all\n{}",
        "CODE: SELECT ALL\n\n{}\n",
        "Code:\nSelect all\n{}",
        "[code]{}[/code]",
        "[code=rle]\n{}\n[/code]\nThanks!",
        "I found this today:\n[code]{}[/code] Is it known?",
        "```\n{}\n```",
        "```rle\n{}\n```\n",
        "```{}```",
        "`{}`",
        "[[ ZOOM 8 ]]\n{}",
        "[[ ZOOM 8\nAUTOSTART ]]\n{}",
        "Code: Select all\n[[ THEME 6 ]] {}",
    ],
)
def test_wrapped_patterns(wrapping, content):
    universe = parse(wrapping.format(content))
    assert np.array_equal(universe.to_array(), pattern("glider"))
    assert bool(universe.comments) == ("[[" in wrapping)


def test_a_quoted_pattern():
    assert parse("> " + RLE.replace("\n", "\n> ")) == GLIDER


def test_an_error_within_a_paste_names_its_own_line():
    with pytest.raises(ValueError, match="line 3: 'z'"):
        parse("Code: Select all\nx = 3, y = 1\n2oz!")


@pytest.mark.parametrize(
    ("content", "rule"),
    [
        ("x = 3, y = 3, rule = B3/S23 bo$2bo$3o!", "Life"),
        ("x = 3, y = 3 bo$2bo$3o!", "Life"),
        ("x=3,y=3,rule=B36/S23 bo$2bo$ 3o! a note", "HighLife"),
        ("x = 3, y = 3, rule = Day & Night bo$2bo$\n3o!", "Day & Night"),
        ("x = 3, y = 3, rule = B2 / S .A$2.A$3A!", "Seeds"),
    ],
)
def test_a_header_and_its_data_on_one_line(content, rule):
    assert parse(content) == Universe(pattern("glider"), rule=rule)


@pytest.mark.parametrize(
    ("content", "cells"),
    [
        ("#-#/#-#/###", "101/101/111"),
        ("###/#_#", "111/101"),
        ("-O-/--O/OOO", "010/001/111"),
        ("_#/__#/###", "010/001/111"),
        ("#------/.#./..#/###", "010/001/111"),
        ("#------/###", "111"),
        ("X.O/OXO", "101/111"),
    ],
)
def test_dashes_are_dead_cells_unless_they_are_decoration(content, cells):
    assert np.array_equal(parse(content.replace("/", "\n")).to_array(), picture(cells))


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("XOX/XXO/OOO", 1, "which one is alive"),
        ("!Name: g/o x o/o o x/x x x", 2, "which one is alive"),
        ("o*/*o", 1, "which one is alive"),
        ("1, 0/2, 1/0, 2", 2, "x and y, put '#Life 1.06'"),
        ("(1, 0)/(2, 1)", 1, "coordinates.*#Life 1.06"),
        ("x,y/1,0/2,1", 1, "titles.*#Life 1.06"),
        ("3 3/.O./..O/OOO", 1, "size of the picture.*remove"),
        ("3x3/.o./..o/ooo", 1, "size of the picture.*remove"),
        ("2,3/0,1,0/1,1,1", 1, "size of the picture.*remove"),
    ],
)
def test_the_error_says_what_the_text_looks_like(content, line, cause):
    with pytest.raises(ValueError, match=f"line {line}: .*{cause}"):
        parse(content.replace("/", "\n"))


@pytest.mark.parametrize("pairs", ["1, 0\n-2, 1", "(1, 0),\n(-2, 1)", "1;0\n-2;1"])
def test_the_advice_for_pairs_works(pairs):
    assert cells_of(parse("#Life 1.06\n" + pairs)) == {(0, 1), (1, -2)}


@pytest.mark.parametrize(
    ("content", "population", "doubt"),
    [
        ("0,0\n0,1\n1,0\n1,1", 4, "could be coordinates"),
        (f"{RLE}\n{RLE}", 5, "second pattern"),
        ("bo$2bo$3o!\n2o$2o!", 5, "second pattern"),
        (f"[code]{RLE}[/code]\n[code]{RLE}[/code]", 5, "second pattern"),
        ("!Name: a\nOO\n!Name: b\nOO", 4, "second pattern"),
        ("#Life 1.06\n0 0\n#Life 1.06\n5 5", 2, "second pattern"),
        ("XO\nOXO", 5, "which one is alive"),
        ("#o#\n###", 3, "read as a comment"),
        ("#C c\n.o.\n..o\nooo!", 5, "if it is a picture"),
    ],
)
def test_a_doubtful_text_loads_with_a_warning(content, population, doubt):
    for load in (lambda: parse(content), lambda: read(io.StringIO(content))):
        with pytest.warns(UserWarning, match=doubt) as said:
            assert load().population == population
        assert [warning.filename for warning in said] == [__file__]


def test_evidence_of_rle_that_the_first_release_took():
    universe = parse("#CXRLE Pos=3,4 Gen=5\nooo")
    assert (universe.bounds, universe.generation, universe.comments) == ((4, 3, 5, 6), 5, [])
    assert parse("#CXRLE Pos=0,0\nooo\nooo").bounds == (0, 0, 1, 6)
    assert parse("#C c\nooo\nooo!").bounds == (0, 0, 1, 6)
    assert parse("#CXRLE Pos=3,4\n.O.\n..O\nOOO") == GLIDER.shifted(4, 3)


@pytest.mark.parametrize("chunk", [3, 4, 5, 64])
def test_a_super_rule_loads_as_its_odd_states(monkeypatch, chunk):
    monkeypatch.setattr(runs, "_CHUNK", chunk)
    universe = parse("x = 9, y = 1, rule = B36/S23Super\nAB2pAXWpA2G!")
    assert universe == Universe(picture("101101111"), rule="HighLife")
    assert parse("[M2]\n#R LifeSuper\n1 25 24 0 7").population == 2
    with pytest.raises(ValueError, match="'pB' is state 26"):
        parse("x = 1, y = 1, rule = LifeSuper\npB!")


@pytest.mark.parametrize("rule", ["LifeHistory", "LifeSuper"])
def test_the_advice_for_walls_works(rule):
    header, data = f"x = 9, y = 1, rule = {rule}\n", "3A4.2F!"
    with pytest.raises(ValueError, match=r"to drop the walls, replace each 'F' .* with '\.'"):
        parse(header + data)
    assert parse(header + data.replace("F", ".")) == Universe([[1, 1, 1]])
    with pytest.raises(ValueError, match="to drop the walls, change each state 6 to 0"):
        parse(f"[M2]\n#R {rule}\n1 1 0 0 6")
    assert parse(f"[M2]\n#R {rule}\n1 1 0 0 0").rule == Rule("Life")


@pytest.mark.parametrize("text", [".A./..A/AAA", "#C a glider/.A/..A/AAA", "!/.A./..A/AAA/!end"])
def test_a_picture_in_the_letter_a(text):
    assert parse(text.replace("/", "\n")) == GLIDER


@pytest.mark.parametrize(
    "text", [".A./..A/AAA!", "bob/bbo/ooo", "#CXRLE Gen=1/.A./..A/AAA", "#R WireWorld/.A./..B/CCC"]
)
def test_rows_that_were_read_as_one_get_a_warning(text):
    with pytest.warns(UserWarning, match="single row"):
        assert parse(text.replace("/", "\n")).bounds == (0, 1, 1, 9)


@pytest.mark.parametrize("first", ["#@~##", "#S.E#", "# @ #", "#.@..", "##x##"])
def test_a_first_row_with_other_marks_is_not_a_comment_in_silence(first):
    with pytest.warns(UserWarning, match="line 1: .* comment, not a row"):
        parse(f"{first}\n#   #\n#####")


@pytest.mark.parametrize("first", ["#N ab", "# box", "#C", "### A box ###", "#C 1970"])
def test_a_comment_above_a_picture_in_hashes(first):
    assert parse(f"{first}\n#   #\n#####").population == 7


@pytest.mark.parametrize(
    "header",
    [
        "x=3, y=3, h=-4, v=0",
        "x = 3, y = 3, h = 1, v = 1, rule = Life",
        "x=3,y=3,rule=23/3,h=0,v=-1",
    ],
)
def test_a_header_with_offsets(header):
    assert parse(header + "\nbo$2bo$3o!") == GLIDER


def test_wireworld_in_letters_is_named():
    with pytest.raises(ValueError, match="WireWorld in the letters 'H', 't'"):
        parse("tH..\n.  .")


@pytest.mark.parametrize(
    ("rule", "text", "cells"),
    [
        ("WireWorld", "2133\n3003", [[2, 1, 3, 3], [3, 0, 0, 3]]),
        ("/2/99", "0, 12, 98\n1, 0, 2", [[0, 12, 98], [1, 0, 2]]),
        ("/2/99", "1.200e+01 0.000e+00 2.000e+00", [[12, 0, 2]]),
    ],
)
def test_a_grid_of_states(rule, text, cells):
    assert parse(f"#R {rule}\n{text}") == Universe(cells, rule=rule)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("#R WireWorld\n214", "states are 0 to 3"), ("210", "#R"), ("00 01 00", "'00' is not a cell")],
)
def test_a_grid_with_a_number_that_is_no_state(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse(text)
