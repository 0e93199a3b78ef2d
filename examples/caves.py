"""Grow a cave map from noise. Live cells are rock, and so is everything beyond the edges."""

import numpy as np

import fastlife

rock = np.random.default_rng(4).random((30, 78)) < 0.47
fastlife.step(rock, 6, rule="B5678/S45678", boundary="alive")

for row in rock:
    print("".join("#" if cell else " " for cell in row))
