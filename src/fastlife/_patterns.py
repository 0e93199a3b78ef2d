"""Classic patterns of B3/S23, by name."""

import re
from functools import cache

from fastlife._plane.reading import parse
from fastlife._shared.api import brief, public
from fastlife._shared.types import Bytes

_RLE = {
    # Still lifes
    "block": "2o$2o",
    "beehive": "b2o$o2bo$b2o",
    "loaf": "b2o$o2bo$bobo$2bo",
    "boat": "2o$obo$bo",
    "ship": "2o$obo$b2o",
    "tub": "bo$obo$bo",
    "pond": "b2o$o2bo$o2bo$b2o",
    "eater": "2o$obo$2bo$2b2o",
    # Oscillators
    "blinker": "3o",
    "toad": "b3o$3o",
    "beacon": "2o$2o$2b2o$2b2o",
    "clock": "2bo$obo$bobo$bo",
    "pulsar": "2b3o3b3o2$o4bobo4bo$o4bobo4bo$o4bobo4bo$2b3o3b3o2$2b3o3b3o$"
    "o4bobo4bo$o4bobo4bo$o4bobo4bo2$2b3o3b3o",
    "figure-eight": "3o$3o$3o$3b3o$3b3o$3b3o",
    "pentadecathlon": "2bo4bo$2ob4ob2o$2bo4bo",
    # Spaceships
    "glider": "bo$2bo$3o",
    "lwss": "bo2bo$o$o3bo$4o",
    "mwss": "3bo$bo3bo$o$o4bo$5o",
    "hwss": "3b2o$bo4bo$o$o5bo$6o",
    "copperhead": "b2o2b2o$3b2o$3b2o$obo2bobo$o6bo2$o6bo$b2o2b2o$2b4o2$3b2o$3b2o",
    # Methuselahs
    "r-pentomino": "b2o$2o$bo",
    "b-heptomino": "ob2o$3o$bo",
    "pi-heptomino": "3o$obo$obo",
    "diehard": "6bo$2o$bo3b3o",
    "acorn": "bo$3bo$2o2b3o",
    "rabbits": "o3b3o$3o2bo$bo",
    # A gun
    "gosper-gun": "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$"
    "2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o",
}
_UNSETTLED = {
    "r-pentomino",
    "b-heptomino",
    "pi-heptomino",
    "diehard",
    "acorn",
    "rabbits",
    "gosper-gun",
}
_OTHER_NAMES = {  # of what soups often leave
    "xs6_25a4": "barge",
    "xs6_39c": "aircraft carrier",
    "xs6_bd": "snake",
    "xs7_25ac": "long boat",
    "xs8_25ak8": "long barge",
    "xs8_35ac": "long ship",
    "xs8_69ic": "mango",
    "xs8_178k8": "tub with tail",
    "xs8_3pm": "shillelagh",
    "xs9_31ego": "integral sign",
    "xs10_g8o652z01": "boat-tie",
    "xs11_g8o652z11": "boat tie ship",
    "xs12_g8o653z11": "ship-tie",
    "xs14_g88m952z121": "half-bakery",
    "xs14_69bqic": "paperclip",
    "xs16_g88m996z1221": "bi-pond",
}


@public
def pattern_names() -> list[str]:
    """List the names that `pattern` knows, in alphabetical order.

    Examples
    --------
    >>> pattern_names()[:3]
    ['acorn', 'b-heptomino', 'beacon']
    """
    return sorted(_RLE)


@public
def pattern(name: str) -> Bytes:
    """Return a classic pattern as a new uint8 array with no margin.

    Letter case is ignored, and a space or an underscore may stand for a hyphen.

    Parameters
    ----------
    name : str
        One of `pattern_names`.

    Examples
    --------
    >>> print(pattern("glider"))
    [[0 1 0]
     [0 0 1]
     [1 1 1]]
    """
    if not isinstance(name, str):
        raise TypeError(f"name must be a string such as 'glider', not {brief(name)}")
    key = re.sub(r"[\s_]+", "-", name.strip().lower())
    if key in _RLE:
        return parse(_RLE[key] + "!").to_array()
    import difflib

    near = difflib.get_close_matches(key, _RLE) or [known for known in _RLE if key and key in known]
    hint = f"did you mean {' or '.join(map(repr, near))}?" if near else "pattern_names() lists them"
    raise ValueError(f"there is no pattern named {brief(name)}; {hint}")


@cache
def common_names() -> dict[str, str]:
    """Return the names of Life's objects that we know, by apgcode."""
    periodic = (name for name in _RLE if name not in _UNSETTLED)
    return {parse(_RLE[name] + "!").apgcode(): name for name in periodic} | _OTHER_NAMES
