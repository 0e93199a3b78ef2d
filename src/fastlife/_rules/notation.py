"""Rules' names, and 3x3 rules to tables and back: B/S, Hensel's, MAP, Wolfram's and Generations."""

import base64
import re
from collections.abc import Iterator
from functools import cache

import numpy as np

from fastlife._rules import tables
from fastlife._rules.counting import MAX_STATES
from fastlife._rules.tables import CELLS, CENTRE, NW, SE, E, N, S, W

MISTYPED = 0.75  # the likeness of a mistyped name to a known one: a letter in four may be wrong

_NAMED_RULES = {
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


_NOT_IN_NAMES = re.compile(r"[\s'\N{RIGHT SINGLE QUOTATION MARK}_-]")


def _bare(name: str) -> str:
    return _NOT_IN_NAMES.sub("", name.lower()).replace("&", "and")


_NAMES = {_bare(name): name for name in _NAMED_RULES}


def spelling_for(text: str) -> str | None:
    return _NAMED_RULES.get(_NAMES.get(_bare(text), ""))


def nearest_name(text: str, least_likeness: float) -> str | None:
    import difflib

    near = difflib.get_close_matches(_bare(text[:100]), _NAMES, 1, least_likeness)
    return _NAMES[near[0]] if near else None


# One neighbourhood for each letter, which also stands for its rotations and reflections.
_EXAMPLES = {
    1: {"c": 1, "e": 2},
    2: {"a": 3, "c": 5, "e": 10, "i": 40, "k": 12, "n": 68},
    3: dict(zip("aceijknqry", (11, 69, 42, 7, 14, 98, 13, 70, 41, 97), strict=True)),
    4: dict(
        zip(
            "aceijknqrtwyz",
            (15, 325, 170, 45, 106, 99, 71, 102, 43, 105, 78, 101, 108),
            strict=True,
        )
    ),
}
_NEIGHBOURHOODS = {"": tables.MOORE, "V": tables.VON_NEUMANN, "H": tables.HEXAGONAL}
# The cells that number a MAP rule's bits, by its length. Hexagonal order is that of Golly's
# QuickLife and HashLife.
_MAP_CELLS = {86: CELLS, 22: (S, SE, W, CENTRE, E, NW, N), 6: (N, W, CENTRE, E, S)}
_GENERATIONS_MAP_CELLS = _MAP_CELLS | {22: (NW, N, W, CENTRE, E, S, SE)}

_LIST = r"(?:[0-9](?:-?[aceijknqrtwyz]+)?)*"
_BIRTH, _SURVIVAL = f"(?P<birth>{_LIST})", f"(?P<survival>{_LIST})"
_SPELLINGS = (
    re.compile(f"b{_BIRTH}(?:(?:[/_]s?|s){_SURVIVAL})?"),
    re.compile(f"s{_SURVIVAL}(?:(?:[/_]b?|b){_BIRTH})?"),
    re.compile(f"{_SURVIVAL}[/_]b?{_BIRTH}"),
    re.compile(f"{_BIRTH}[/_]s{_SURVIVAL}"),
)
ELEMENTARY = re.compile(r"(?:w|rule)[ _-]?([0-9]+)", re.IGNORECASE)
# What each notation looks like, what it is, and what to do about it.
_OTHER_FAMILIES = [
    (
        r"(?=.*[0-6]-?[omp])[bs0-6omp/_-]*h",
        "a hexagonal isotropic rule",
        "write it as a function of the seven cells, for Rule.from_cells",
    ),
    (r".*(history|super)", "a History or Super rule", "drop the suffix to run its live cells"),
    (r"(?=.*\d)[bsgc0-9xyz/]+l[eiov]?", "a triangular rule", "fastlife has only square cells"),
    (
        r"r\d+/t\d+/c\d+(/.*)?",
        "a cyclic rule",
        "give Rule.from_function the weights np.roll(np.eye(states, dtype=int), 1, axis=1), "
        "which count the neighbours that are one state ahead",
    ),
    (
        r"<(rule from )?function.*",
        "only the description of a rule that was made from a function",
        "pass the Rule itself, and pickle it to store it",
    ),
]
_NAME = r"(?!(b|s|bs|sb)([0-9/_]|$))[a-z][\w.+' -]{2,}"
_STATES = r"(?P<states>[0-9]{1,9})"
_GENERATIONS = (
    rf"(?P<base>[^/_]*(?P<mark>[/_])[^/_]*)(?P=mark)[cg]?{_STATES}(?P<suffix>[vh]?|/m|/vn|/n)",
    rf"g{_STATES}(?P<base>b[^/]*/?s[^/]*?)(?P<suffix>[vh]?)",  # as on Catagolue
)
_LOOKALIKE = re.compile(r"(.*([0-9]))([Cc])([0-9]{1,3})")
# Some lists of rules name the neighbourhood, Moore's or von Neumann's, in a fourth field.
_FOURTH_FIELDS = {"/m": "", "/n": "v", "/vn": "v"}


def parse_table(text: str) -> tuple[bytes, int]:
    """Return the table and the number of states. An error's text follows on from "rule 'B9' "."""
    if text.startswith("MAP") or (text[:3].lower() == "map" and _is_map_data(text[3:])):
        return _parse_map(text[3:])
    if found := ELEMENTARY.fullmatch(text):
        if len(found[1]) > 9 or int(found[1]) > 255:
            raise ValueError(
                "is beyond Wolfram's elementary rules, which are W0 to W255; for a wider one, give "
                "Rule.from_cells a neighborhood such as [1, 1, 1, 1, 1]"
            )
        return tables.elementary(int(found[1])), 2
    lower = text.lower() if text.isascii() else text
    parted = lower.replace(" b", "/b").replace(" s", "/s")  # as in "B3 S23"
    may_have_states = parted.count("/") + parted.count("_") > 1 or parted[:1] == "g"
    states = None
    for spelling in _GENERATIONS if may_have_states else ():
        if match := re.fullmatch(spelling, parted):
            parted = match["base"] + _FOURTH_FIELDS.get(match["suffix"], match["suffix"])
            states = match["states"]
            break
    if (table := _parse_two_states(parted)) is None:
        raise _unreadable(lower)
    return table, _states(states) if states else 2


def generations_lookalike(text: str) -> str | None:
    """Return the Generations rule that an isotropic one such as B2S345C4 may have been meant as."""
    if not (match := _LOOKALIKE.fullmatch(text)):
        return None
    base, last_count, letter, states = match.groups()
    # Hensel's notation keeps its letters in one case, and its counts in ascending order.
    stands_out = letter == "C" and not re.search("[ACEIJKNQRTWYZ]", base)
    if (stands_out or states[0] <= last_count) and 2 < int(states) <= MAX_STATES:
        table = _parse_two_states(re.sub(" ", "/", base.lower()))
        return spell_generations(table, int(states)) if table else None
    return None


def _states(digits: str) -> int:
    if not 2 <= int(digits) <= MAX_STATES:
        raise ValueError(f"has {digits} states, but a Generations rule has 2 to {MAX_STATES}")
    return int(digits)


def _parse_two_states(lower: str) -> bytes | None:
    suffix = lower[-1] if lower.endswith(("v", "h")) else ""
    for spelling in _SPELLINGS:
        if match := spelling.fullmatch(lower.removesuffix(suffix)):
            lists = match["birth"] or "", match["survival"] or ""
            if "_" in lower and not re.search("[a-z]", "".join(lists)):
                raise ValueError("has '_', which is only for rules with Hensel letters; write '/'")
            return _parse_lists(*lists, suffix.upper())
    return None


def _unreadable(lower: str) -> ValueError:
    for pattern, family, advice in _OTHER_FAMILIES:
        if re.fullmatch(pattern, lower):
            return ValueError(f"is {family}, which fastlife does not read; {advice}")
    if near := nearest_name(lower, MISTYPED):
        return ValueError(f"is an unknown name; did you mean {near!r}?")
    if re.fullmatch(_NAME, lower):
        return ValueError(
            f"is an unknown name, and the nearest is {nearest_name(lower, 0)!r}; spell the rule "
            "out, as in 'B3/S23' or '345/2/4'. fastlife does not read Golly's rule tables, but "
            "Rule.from_cells makes such a rule from a function"
        )
    return ValueError(
        "cannot be read; write one such as 'B3/S23', 'B2-a/S12', '345/2/4', "
        "'R5,C2,S33-57,B34-45' or 'MAP' and base64"
    )


def _is_map_data(text: str) -> bool:
    return any(re.fullmatch(rf"[\w+/]{{{length}}}(==)?(/\d+)?", text) for length in _MAP_CELLS)


def _parse_map(data: str) -> tuple[bytes, int]:
    if not (match := re.fullmatch(r"([A-Za-z0-9+/]+?)(==)?(/\d{1,3})?", data)):
        raise ValueError("has characters after MAP that are not base64")
    if match[3] and len(match[1]) in _MAP_CELLS:
        data, states, orders = match[1], _states(match[3][1:]), _GENERATIONS_MAP_CELLS
    else:
        data, states, orders = data.removesuffix("=="), 2, _MAP_CELLS
    if len(data) not in _MAP_CELLS or "=" in data:
        raise ValueError(f"has {len(data)} characters after MAP; it needs 86, 22 or 6")
    bits = np.unpackbits(np.frombuffer(base64.b64decode(data + "=="), np.uint8))
    return bytes(bits[tables.renumber(orders[len(data)])]), states


def _parse_lists(birth: str, survival: str, suffix: str) -> bytes:
    neighbours = _NEIGHBOURHOODS[suffix]
    if (count := int(max(filter(str.isdigit, f"0{birth}{survival}")))) > neighbours.bit_count():
        raise ValueError(f"counts {count} neighbours, but a cell has {neighbours.bit_count()}")
    if f"0{birth}{survival}".isdigit():
        return tables.from_code(tables.code_of(map(int, birth), map(int, survival)), neighbours)
    if suffix:
        raise ValueError(f"has Hensel letters, which cannot go with a final {suffix}")
    born, survives = _arrangements(birth), _arrangements(survival)
    return bytes((n & ~CENTRE) in (survives if n & CENTRE else born) for n in range(512))


def _arrangements(text: str) -> set[int]:
    """Return the arrangements of neighbours that a list in Hensel's notation covers."""
    items = re.findall(r"(\d)(-?)([a-z]*)", text)
    covered = set()
    for digit, minus, letters in dict.fromkeys(items):
        count = int(digit)
        if unknown := set(letters) - set(_shapes(count)):
            known = "".join(_shapes(count)) or "no letters"
            raise ValueError(f"has {digit}{min(unknown)}, but {digit} takes {known}")
        if (minus or not letters) and len({item for item in items if item[0] == digit}) > 1:
            raise ValueError(f"lists {digit} twice in ways that conflict; write it once")
        chosen = {n for letter in letters for n in _shapes(count)[letter]}
        if minus or not letters:
            chosen ^= {n for n in range(512) if (n & tables.MOORE).bit_count() == count}
        covered |= chosen
    return covered


@cache
def _shapes(count: int) -> dict[str, set[int]]:
    """Return the arrangements under each letter. Those of 5 to 7 complement those of 3 to 1."""
    examples = _EXAMPLES.get(min(count, 8 - count), {})
    flip = tables.MOORE if count > 4 else 0
    return {letter: set(_symmetries(example ^ flip)) for letter, example in examples.items()}


def _symmetries(number: int) -> Iterator[int]:
    for reflection in (tables.MIRRORED, tables.TRANSPOSED) * 4:
        number = int(reflection[number])
        yield number


def spell_generations(table: bytes, states: int) -> str:
    """Write survival first, with no letters B or S, since Golly reads that."""
    text = spell_table(table)
    if found := re.fullmatch("B(.*)/S(.*?)([VH]?)", text):
        return f"{found[2]}/{found[1]}/{states}{found[3]}"
    return f"{text}/{states}"


def spell_table(table: bytes) -> str:
    for suffix, neighbours in _NEIGHBOURHOODS.items():
        if (code := tables.as_code(table, neighbours)) is not None:
            birth, survival = ("".join(map(str, counts)) for counts in tables.counts_of(code))
            return f"B{birth}/S{survival}{suffix}"
    if tables.is_isotropic(table):
        return f"B{_spell_list(table, 0)}/S{_spell_list(table, CENTRE)}"
    packed = np.packbits(np.frombuffer(table, np.uint8)).tobytes()
    return "MAP" + base64.b64encode(packed).decode().rstrip("=")


def _spell_list(table: bytes, centre: int) -> str:
    text = "0" * table[centre]
    for count in range(1, 8):
        shapes = _shapes(count)
        present = "".join(letter for letter in shapes if table[min(shapes[letter]) + centre])
        absent = "".join(letter for letter in shapes if letter not in present)
        if present:
            text += f"{count}{min(present, '-' + absent, key=len) if absent else ''}"
    return text + "8" * table[tables.MOORE + centre]
