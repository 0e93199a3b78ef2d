"""Find the phase transition of asynchronous Life, in which a cell is updated only by chance.

Below an update probability of about 0.91 the board stays a dense labyrinth. Above it the activity
dies out, and leaves the thin ash of ordinary Life.
"""

import matplotlib.pyplot as plt
import numpy as np

import fastlife

ASH = 0.035  # a little over the density of Life's ash, which is about 0.029
random = np.random.default_rng(0)


def final_density(probability):
    def fate(state, count):
        return {int(count == 3 or (state == 1 and count == 2)): probability}

    board = random.random((256, 256)) < 0.5
    rule = fastlife.Rule.from_function(fate)
    fastlife.step(board, 5000, rule=rule, boundary="wrap", rng=random)
    return board.mean()


probabilities = np.arange(80, 100) / 100
densities = np.array([final_density(probability) for probability in probabilities])
print(f"The density falls to that of ash at {probabilities[np.argmax(densities < ASH)]:.2f}")

plt.plot(probabilities, densities, marker="o")
plt.xlabel("update probability")
plt.ylabel("density after 5,000 generations")
plt.savefig("asynchronous.png")
