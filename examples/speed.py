"""Step a board in place, as a hot loop would, and say how fast that is here."""

import time

import numpy as np

import fastlife

board = np.random.default_rng(0).random((720, 1280)) < 0.35
frames = 2000

began = time.perf_counter()
for _ in range(frames):
    fastlife.step(board)
seconds = (time.perf_counter() - began) / frames

print(f"720x1280 on {fastlife.backend()}: {seconds * 1e6:.0f} microseconds a generation,", end=" ")
print(f"{board.size / seconds / 1e9:.1f} billion cells a second")
