"""A hot loop with a live plot. Needs matplotlib."""

import matplotlib.pyplot as plt
import numpy as np

import fastlife

board = np.random.default_rng(0).random((270, 480)) < 0.3

figure, axes = plt.subplots(layout="constrained")
image = axes.imshow(board, cmap="gray", interpolation="nearest")
axes.set_axis_off()
plt.show(block=False)

for generation in range(1, 101):
    fastlife.step(board, boundary="wrap")
    image.set_data(board)
    axes.set_title(f"Generation {generation}")
    figure.canvas.start_event_loop(0.03)
    figure.canvas.draw_idle()
    if not plt.fignum_exists(figure.number):
        break

print(f"{board.sum()} cells alive at generation {generation}")
