"""The names that people give to rules."""

import re

MISTYPED = 0.75  # the likeness of a mistyped name to a known one: a letter in four may be wrong

_SPELLINGS = {
    "Life": "b3/s23",
    "Conway": "b3/s23",
    "Game of Life": "b3/s23",
    "Conway's Life": "b3/s23",
    "Conway's Game of Life": "b3/s23",
    "HighLife": "b36/s23",
    "tlife": "b3/s2-i34q",
    "DryLife": "b37/s23",
    "EightLife": "b3/s238",
    "Pedestrian Life": "b38/s23",
    "HoneyLife": "b38/s238",
    "34 Life": "b34/s34",
    "Seeds": "b2/s",
    "Day and Night": "b3678/s34678",
    "Life without Death": "b3/s012345678",
    "Maze": "b3/s12345",
    "Mazectric": "b3/s1234",
    "Replicator": "b1357/s1357",
    "Fredkin": "b1357/s02468",
    "2x2": "b36/s125",
    "Diamoeba": "b35678/s5678",
    "Morley": "b368/s245",
    "Anneal": "b4678/s35678",
    "Coral": "b3/s45678",
    "Brian's Brain": "/2/3",
    "Star Wars": "345/2/4",
    "Frogs": "12/34/3",
    "Fireworks": "2/13/21",
    "Lava": "12345/45678/8",
    "Bloomerang": "234/34678/24",
    "Bosco": "5,34,45,34,58",
    "Bosco's rule": "5,34,45,34,58",
    "Bugs": "5,34,45,34,58",
    "Bugsmovie": "10,123,170,123,212",
    "Majority": "4,41,81,41,81",
    "Waffle": "7,75,170,100,200",
    "WireWorld": "wireworld",
}


def _bare(name: str) -> str:
    return re.sub(r"[\s'\N{RIGHT SINGLE QUOTATION MARK}_-]", "", name.lower()).replace("&", "and")


_NAMES = {_bare(name): name for name in _SPELLINGS}


def spelling_for(text: str) -> str | None:
    return _SPELLINGS.get(_NAMES.get(_bare(text), ""))


def nearest_name(text: str, least_likeness: float) -> str | None:
    import difflib

    near = difflib.get_close_matches(_bare(text[:100]), _NAMES, 1, least_likeness)
    return _NAMES[near[0]] if near else None
