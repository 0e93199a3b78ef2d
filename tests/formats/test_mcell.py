"""MCell's files, against Golly's reading of them."""

import pytest
from helpers.golly import GOLLY_FILES, needs_golly, run_golly
from numpy.testing import assert_array_equal

from fastlife import Rule, Universe, parse, read


@needs_golly
@pytest.mark.parametrize("path", sorted(GOLLY_FILES.glob("Patterns/*/*.mcl")), ids=lambda p: p.stem)
def test_gollys_own_files(tmp_path, path):
    universe, family = read(path).evolved(60), path.parent.name.replace("-", " ")
    if family == "Larger than Life":  # Golly writes these only as RLE, which has no position
        theirs = run_golly(path, 60, family, tmp_path / "out.rle")
        assert_array_equal(theirs.to_array(), universe.to_array())
    else:
        algorithm = "RuleLoader" if family == "WireWorld" else family
        assert run_golly(path, 60, algorithm, tmp_path / "out.mc") == universe


@needs_golly
@pytest.mark.parametrize("board", ["", "#BOARD 20x15\n", "#BOARD 21x16\n#WRAP 1\n"])
@pytest.mark.parametrize("data", ["AB$.C", "2$3.AaB$4.jOX"])
def test_cells_lie_where_golly_puts_them(tmp_path, board, data):
    path = tmp_path / "a.mcl"
    path.write_text(f"#MCell 4.00\n#GAME Generations\n#RULE 345/2/30\n{board}#L {data}\n")
    assert run_golly(path, 0, "Generations", tmp_path / "out.mc") == read(path)


def test_a_circuit():
    universe = parse(
        "#MCell 4.20\n#GAME Rules table\n#GOLLY WireWorld\n#RULE 1,0,0,\n#SPEED 20\n"
        "#D A wire\n#D\n#L BA2\n#L C$D\n"
    )
    assert universe == Universe([[2, 1, 3, 3], [1, 0, 0, 0]], rule="WireWorld")
    assert universe.comments == ["A wire", ""]


def test_life_is_the_default():
    universe = parse("#MCell 2.0\n#BOARD 10x8\n#WRAP 1\n#L 3A")
    assert (universe.rule, universe.bounds) == (Rule("B3/S23:T10,8"), (0, -1, 1, 2))
