"""Boards, rules and boundaries to try."""

import base64
import itertools

import numpy as np

EDGES = ("dead", "wrap", "alive")
BOUNDARIES = list(itertools.product(EDGES, EDGES))


def map_rule(bits):
    return "MAP" + base64.b64encode(np.packbits(bits).tobytes()).decode()


def random_rule(seed, density=0.4):
    """Return a rule with no symmetry at all, and without B0."""
    bits = np.random.default_rng(seed).random(512) < density
    bits[0] = False
    return map_rule(bits)


# One for each circuit.
RULES = [
    "B3/S23",
    "B3678/S34678",
    "B2/S013V",
    "B24/S35H",
    "B3-jknr4ity5ijk6i8/S23-a4city6c7c",
    random_rule(1),
]
RULE_IDS = ["life", "totalistic", "von-neumann", "hexagonal", "isotropic", "map"]


def soup(shape, dtype=np.uint8, seed=0, density=0.4):
    return (np.random.default_rng(seed).random(shape) < density).astype(dtype)


def mixture(shape, states, dtype=np.uint8, seed=0):
    """Return cells of every state, most of which are 0 or 1."""
    random = np.random.default_rng(seed)
    choices = random.integers(0, 2, shape), random.integers(0, states, shape)
    return np.where(random.random(shape) < 0.7, *choices).astype(dtype)


def picture(text):
    return np.array([[int(cell) for cell in row] for row in text.split("/")], np.uint8)


def cells_of(universe):
    return set(map(tuple, universe.coords().tolist()))
