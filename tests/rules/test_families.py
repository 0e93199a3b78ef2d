"""Generations, Larger than Life, WireWorld and functions: spellings, equality and Golly."""

import copy
import pickle
import re
import subprocess
from pathlib import Path

import counting_reference as reference
import numpy as np
import pytest
from helpers.golly import needs_golly
from helpers.inputs import map_rule, mixture, picture, soup

import fastlife
from fastlife import Rule

BOSCO = "R5,C0,M1,S34..58,B34..45,NM"


@pytest.mark.parametrize(
    ("canonical", "spellings"),
    [
        ("345/2/4", "B2/S345/4 S345/B2/4 B2/S345/C4 b2/s345/g4 g4b2s345 StarWars"),
        ("/2/3", "B2/S/C3 g3b2s Brian's-Brain R1,C3,S,B2"),
        ("/2/3V", "B2/S/3V b2/sv/c3 R1,C3,S,B2,NN"),
        ("12/2-a/3", "B2-a/S12/3"),
        ("34/2/4H:T9,9", "B2/S34/C4H:T9"),
        ("B3/S23", "23/3/2 R1,C0,M1,S3..4,B3..3,NM R1,C2,S2,3,B3"),
        (BOSCO, "5,34,45,34,58 R5,C2,S33-57,B34-45 r5,c1,m0,s33..57,b34..45,nm Bosco Bugs"),
        (f"{BOSCO}:T10,30", "Bosco:T4,30"),
        ("R2,C5,S1,4-6,B3,N+", "R2,C5,S4-5,1,5-6,B3,N+"),
        ("R3,C2,S,B3,N#", "R3,C0,M1,S0..0,B3..3,N#"),
        ("R3,C2,S2,B", "R3,C0,S2,B,NM"),
        ("WireWorld", "wireworld Wire-World"),
    ],
)
def test_spellings(canonical, spellings):
    for spelling in [canonical, *spellings.split()]:
        rule = Rule(spelling)
        assert (str(rule), hash(rule)) == (canonical, hash(Rule(canonical)))
        assert rule == Rule(canonical) == pickle.loads(pickle.dumps(rule))


def test_what_a_rule_says_of_itself():
    def facts(rule):
        return rule.states, rule.radius, rule.is_random, rule.table is None, rule.birth

    assert facts(Rule("Life")) == (2, 1, False, False, {3})
    assert facts(Rule("Fireworks")) == (21, 1, False, True, None)
    assert facts(Rule("R500,C256,S1-500000,B9")) == (256, 500, False, True, None)
    assert facts(Rule.from_function(lambda s, n: {1: 0.5}, neighborhood=3)) == (
        2,
        3,
        True,
        True,
        None,
    )


def test_a_hexagonal_map_has_its_own_order_under_generations():
    copies_north_west = map_rule(np.arange(128) >> 6).rstrip("=")
    later = fastlife.evolve(picture("100/000/000"), rule=f"{copies_north_west}/3")
    assert np.array_equal(later, picture("200/010/000"))
    assert Rule(str(Rule(f"{copies_north_west}/3"))) == Rule(f"{copies_north_west}==/3")


@pytest.mark.parametrize(
    ("letter", "rows"),
    {
        "M": "11111/11111/11011",
        "N": "00100/01110/11011",
        "C": "01110/11111/11011",
        "2": "00100/01110/11011",
        "+": "00100/00100/11011",
        "X": "10001/01010/00000",
        "*": "10101/01110/11011",
        "#": "01010/11111/01010",
        "B": "01010/10101/01010",
        "D": "10101/01010/10001",
        "H": "11100/11110/11011",
        "A": "10100/01100/11011",
    }.items(),
)
def test_each_shape(letter, rows):
    mask = np.vstack([picture(rows), picture(rows)[1::-1, ::-1]])
    assert np.array_equal(fastlife.evolve(np.pad([[1]], 2), rule=f"R2,C2,S,B1,N{letter}"), mask)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("345/2/1", "2 to 256"),
        ("345/2/257", "2 to 256"),
        ("349/2/4", "9 neighbours"),
        ("R0,C2,S1,B1", "from 1 to 500"),
        ("R501,C2,S1,B1", "from 1 to 500"),
        ("R2,C257,S1,B1", "limit is 256"),
        ("R2,C2,S30,B1", "a cell has 24"),
        ("R2,C2,S5-3,B1", "backwards"),
        ("R2,C2,S1", "cannot be read as Larger than Life"),
        ("R2,C2,S1,B1,N3", "tripod"),
        ("R2,C2,S1,B1,NL", "triangular"),
        ("R2,C2,S1,B1,NG", "Gaussian"),
        ("R2,C2,S1,B1,N@0f0f0f", "custom"),
        ("R1,C2,S1,B1,NW111101111", "weighted"),
        ("R2,C2,S1,B1,NQ", "unknown neighbourhood"),
        ("Bosco:K20*,20", "grid"),
        ("Star Wras", "did you mean 'Star Wars'"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        Rule(text)


def life(state, count):
    return count == 3 or (state == 1 and count == 2)


def test_a_function_that_has_a_spelling_is_that_rule():
    same = {
        "B3/S23": [
            Rule.from_function(life),
            Rule.from_function(lambda s, n: life(s, 8 - n), weights=[1, 0]),
            Rule.from_function(lambda s, n: life(s, n - s), neighborhood=np.ones((3, 3))),
            Rule.from_function(life, neighborhood=np.pad(reference.square(1), 2)),
        ],
        "B3/S23V": [Rule.from_function(life, neighborhood=picture("010/101/010"))],
        "/2/3": [Rule.from_function(lambda s, n: (n == 2, 2, {0: 1})[s], states=3)],
    }
    for text, rules in same.items():
        assert [(rule, str(rule)) for rule in rules] == [(Rule(text), text)] * len(rules)


def test_other_functions_compare_and_pickle_by_what_they_do():
    calls = []

    def noisy(state, count):
        calls.append((state, count))
        return {1: 0.1, 2: 0.2, 0: 0.7} if count > 4 else state

    rule = Rule.from_function(noisy, states=3)
    assert calls == [(state, count) for state in range(3) for count in range(9)]
    assert {type(number) for call in calls for number in call} == {int}
    doubled = Rule.from_function(lambda s, n: noisy(s, n // 2), states=3, weights=[0, 2, 0])
    assert rule == doubled == copy.deepcopy(rule) == pickle.loads(pickle.dumps(rule))
    assert hash(rule) == hash(doubled)
    assert rule != Rule.from_function(noisy, states=3, neighborhood=2)
    assert re.fullmatch(r"<Rule from function \w+: 3 states, radius 1, with chance>", repr(rule))
    bosco = Rule.from_function(lambda s, n: 34 - s <= n <= 45 + 12 * s, neighborhood=5)
    assert bosco == Rule(BOSCO)


def test_a_stored_pickle_of_a_function():
    stored = pickle.loads((Path(__file__).parent / "data/function.pickle").read_bytes())
    assert stored == Rule.from_function(lambda s, n: {2: n / 40}, states=3, neighborhood=2)


@pytest.mark.parametrize(
    "result",
    [2, -1, 1.0, None, "1", [1], {2: 0.5}, {1: -0.1}, {1: np.nan}, {0: 0.6, 1: 0.6}, {1: "x"}],
)
def test_a_bad_result_names_its_state_and_count(result):
    with pytest.raises(ValueError, match="for state 1 and count 5 the function returned"):
        Rule.from_function(lambda state, count: result if (state, count) == (1, 5) else 0)


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"function": "B3/S23"}, TypeError, "function must be"),
        ({"states": 1}, ValueError, "states must be 2 or more"),
        ({"states": 257}, ValueError, "states must be 256 or less"),
        ({"neighborhood": 0}, ValueError, "neighborhood must be 1 or more"),
        ({"neighborhood": 501}, ValueError, "neighborhood must be 500 or less"),
        ({"neighborhood": 1.5}, TypeError, "neighborhood must be an integer"),
        ({"neighborhood": np.ones((3, 3, 3))}, ValueError, "rows and columns"),
        ({"neighborhood": np.ones((3, 4))}, ValueError, "odd"),
        ({"neighborhood": [[1, -2, 1]]}, ValueError, "whole number"),
        ({"neighborhood": [[1], [1, 1]]}, ValueError, "ragged"),
        ({"neighborhood": np.ones((1, 1003))}, ValueError, "limit"),
        ({"neighborhood": 400}, ValueError, r"2\^20"),
        ({"weights": [0, 1, 1]}, ValueError, "3 values"),
        ({"weights": [0, -1]}, ValueError, "each weight must be 0 or more"),
        ({"weights": [0, 0.5]}, TypeError, "each weight must be an integer"),
        ({"weights": {1: 1}}, TypeError, "a list"),
    ],
)
def test_bad_arguments(options, error, cause):
    with pytest.raises(error, match=cause):
        Rule.from_function(**{"function": life, **options})


def as_rle(board, rule):
    letters = np.array(list(".ABCDEFGHIJKLMNOPQRSTUVWX"))
    rows, cols = board.shape
    data = "$\n".join("".join(row) for row in letters[board])
    return f"x = {cols}, y = {rows}, rule = {rule}:T{cols},{rows}\n{data}!\n"


def from_rle(text):
    data = "".join(line for line in text.splitlines() if line[0] not in "#x").rstrip("!")
    data = re.sub(r"(\d+)(\D)", lambda run: run[2] * int(run[1]), data)
    rows = [
        [".ABCDEFGHIJKLMNOPQRSTUVWX".index(c) for c in row]
        for row in data.translate(str.maketrans("bo", ".A")).split("$")
    ]
    return np.array(
        [np.pad(np.array(row, int), (0, max(map(len, rows)) - len(row))) for row in rows]
    )


@needs_golly
@pytest.mark.parametrize(
    "text",
    [
        *(
            "Brian's Brain",
            "Star Wars",
            "Fireworks",
            "Bloomerang",
            "1/12/3V",
            "34/24/4H",
            "12/2-a/3",
        ),
        *("Bosco", "Majority", "R3,C5,M0,S4..9,B5..8,NN", "R4,C3,M1,S15..35,B18..26,NC"),
    ],
)
def test_tori_against_golly(tmp_path, text):
    rule = Rule(text)
    board = mixture((50, 60), rule.states) if rule.states > 2 else soup((50, 60), density=0.5)
    (tmp_path / "a.rle").write_text(as_rle(board, rule))
    algorithm = "Generations" if "/" in str(rule) else "Larger than Life"
    command = ["bgolly", "-q", "-q", "-a", algorithm, "-m", "12", "-o", "b.rle", "a.rle"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=60)
    fastlife.step(board, 12, rule=rule, boundary="wrap")
    (top, left), (bottom, right) = np.argwhere(board).min(0), np.argwhere(board).max(0) + 1
    assert np.array_equal(board[top:bottom, left:right], from_rle((tmp_path / "b.rle").read_text()))


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        ("r5b34t45s34t58", BOSCO),
        ("g4r5b34t45s34t58", BOSCO.replace("C0", "C4")),
        ("(5, 34, 45, 34, 58)", BOSCO),
        ("[5, 34, 45, 34, 58]:T20,20", BOSCO + ":T20,20"),
        ("345/2/4/M", "345/2/4"),
        ("34/2/4/VN", "34/2/4V"),
        ("B2_S2a_3", "2a/2/3"),
        ("mapAAD//w/3", str(Rule("MAPAAD//w/3"))),
        ("R2,C2,S2,B3:T0,0", "R2,C0,M1,S3..3,B3..3,NM:T4,4"),
        ("R2,C2,S2,B3:P0,9", "R2,C0,M1,S3..3,B3..3,NM:P4,9"),
        ("Bosco:P8,30", BOSCO + ":P10,30"),
        ("R2,C2,S,B3", "R2,C2,S,B3"),
    ],
)
def test_other_programs_spellings(text, canonical):
    assert str(Rule(text)) == canonical


@pytest.mark.parametrize(
    ("text", "isotropic", "meant"),
    [
        ("B2S345C4", "B2/S345c", "345/2/4"),
        ("b2/s345c4", "B2/S345c", "345/2/4"),
        ("B2-a/S12C3", "B2-a/S12c3", "12/2-a/3"),
    ],
)
def test_an_isotropic_rule_that_looks_like_generations(text, isotropic, meant):
    for _ in range(2):
        with pytest.warns(UserWarning, match=f"write '{meant}'"):
            assert Rule(text) == Rule(isotropic)
    assert Rule(isotropic.upper().replace("B2/", "B2AEIKNC/")) == Rule(isotropic)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Faders", "unknown name, and the nearest is '"),
        ("Ising", "unknown name"),
        ("B3/S2_3", "cannot be read"),
        ("voter", "unknown name"),
        ("R1/T3/C3/NM", "cyclic rule.*from_function.*np.roll"),
        ("R1,C2,S2,B3,NW111101111", "weighted.*from_function"),
        ("Langtons-Loops", "rule tables.*from_cells"),
        ("B45/S34L", "triangular"),
        ("B456/S34LE", "triangular"),
        ("R2,C2,S2,B3,NL", "triangular.*square cells"),
        (str(Rule.from_function(lambda s, n: n % 3, states=3)), "description.*pickle"),
        (repr(Rule.from_function(lambda s, n: n % 3, states=3)), "description.*pickle"),
        ("R500,C256,S" + ",".join(map(str, range(0, 200_000, 2))) + ",B1", r"2\^24"),
    ],
    ids=lambda text: text[:20],
)
def test_a_foreign_rule_is_named_for_what_it_is(text, cause):
    with pytest.raises(ValueError, match=cause):
        Rule(text)


@pytest.mark.parametrize("result", [2, {2: 0.5}])
def test_a_function_with_too_few_states_is_told_of_the_argument(result):
    with pytest.raises(ValueError, match="states=3"):
        Rule.from_function(lambda state, count: result)
