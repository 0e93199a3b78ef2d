"""Find the longest-lived of 20,000 soups on a 16x16 torus."""

import numpy as np

import fastlife

soups = np.random.default_rng(0).random((20_000, 16, 16)) < 0.4
cycles = fastlife.find_cycle(soups, 5000, boundary="wrap")

best = cycles.start.argmax()
winner = fastlife.Universe(soups[best], rule="B3/S23:T16,16")
winner.comments = [f"Settles at generation {cycles.start[best]}, with period {cycles.period[best]}"]
print(winner.to_text(), end="")
