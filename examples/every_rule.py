"""Run all 262,144 Life-like rules on one soup, and plot what they make of it."""

import matplotlib.pyplot as plt
import numpy as np

import fastlife

codes = np.arange(1 << 18)
rules = ((codes[:, None] >> np.arange(18)) & 1).astype(bool).reshape(-1, 2, 9)
soup = np.random.default_rng(0).random((32, 32)) < 0.5

boards = np.broadcast_to(soup, (len(rules), 32, 32))
density = fastlife.populations(boards, 100, every=100, rule=rules, boundary="wrap")[-1] / soup.size

print(f"{np.count_nonzero(density == 0):,} rules leave nothing")
print(f"Life leaves {density[0b000001100_000001000]:.4f} of the cells alive")
plt.imshow(density.reshape(512, 512), origin="lower", interpolation="nearest")
plt.colorbar(label="share alive after 100 generations")
plt.xlabel("birth counts, as bits")
plt.ylabel("survival counts, as bits")
plt.savefig("every_rule.png", dpi=130)
