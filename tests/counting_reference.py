"""Counting rules written too simply to be wrong."""

import numpy as np
import reference


def square(radius):
    mask = np.ones((2 * radius + 1,) * 2, int)
    mask[radius, radius] = 0
    return mask


def counts(states, mask, weights, boundary="dead"):
    rows, cols = states.shape[-2:]
    around = reference.padded(states, boundary, [side // 2 for side in mask.shape])
    table = np.broadcast_to(np.array(weights, np.int64), (len(weights), len(weights)))
    parts = (
        int(mask[r, c]) * table[states, around[..., r : r + rows, c : c + cols]]
        for r, c in np.argwhere(mask)
    )
    return sum(parts, np.zeros(states.shape, np.int64))


def philox(words, key):
    """Philox4x32-7, from the paper."""
    (a, b, c, d), (k0, k1) = words, key
    for _ in range(7):
        (high0, low0), (high1, low1) = divmod(0xD2511F53 * a, 2**32), divmod(0xCD9E8D57 * c, 2**32)
        a, b, c, d = high1 ^ b ^ k0, low1, high0 ^ d ^ k1, low0
        k0, k1 = (k0 + 0x9E3779B9) % 2**32, (k1 + 0xBB67AE85) % 2**32
    return [a, b, c, d]


def uniform(key, board, row, col):
    shared = b"".join(w.to_bytes(4, "little") for w in philox([row, col // 16, board, 0], key))
    return (shared[col % 16] + philox([row, col // 16, board, 1 + col % 16], key)[0] / 2**32) / 256


def drawn(chances, state, number):
    chances = {**chances, state: chances.get(state, 0) + 1 - sum(chances.values())}
    for outcome in sorted(chances):
        if (number := number - chances[outcome]) < 0:
            return outcome


def evolve(board, generations, function, states=2, neighborhood=1, weights=None, **options):
    mask = square(neighborhood) if np.isscalar(neighborhood) else np.asarray(neighborhood)
    weights = np.arange(states) == 1 if weights is None else weights
    cells = np.array(board if states > 2 else np.asarray(board) != 0, np.int64)
    stack, bits = cells.reshape(-1, *cells.shape[-2:]), np.random.PCG64(options.get("rng"))
    for _ in range(generations):
        totals = counts(stack, mask, weights, options.get("boundary", "dead"))
        key = [int(word) % 2**32 for word in bits.random_raw(2)]
        for place, state in np.ndenumerate(stack.copy()):
            result = function(int(state), int(totals[place]))
            is_chance = isinstance(result, dict)
            stack[place] = drawn(result, int(state), uniform(key, *place)) if is_chance else result
    return stack.reshape(cells.shape)


def evolve_by_cells(board, generations, function, states, mask, boundary="dead", rng=None):
    mask, bits = np.array(mask, bool), np.random.PCG64(rng)
    reach = tuple(side // 2 for side in mask.shape)
    mask[reach] = True
    cells = np.array(board if states > 2 else np.asarray(board) != 0, np.int64)
    stack = cells.reshape(-1, *cells.shape[-2:])
    for _ in range(generations):
        around = np.array(reference.padded(stack, boundary, reach))
        key = [int(word) % 2**32 for word in bits.random_raw(2)]
        for (b, r, c), state in np.ndenumerate(stack):
            window = around[b, r : r + mask.shape[0], c : c + mask.shape[1]]
            result = function(tuple(window[mask].tolist()))
            is_chance = isinstance(result, dict)
            stack[b, r, c] = (
                drawn(result, int(state), uniform(key, b, r, c)) if is_chance else result
            )
    return stack.reshape(cells.shape)


def elementary(rows, generations, number, edge="dead"):
    cells = np.array(np.asarray(rows) != 0, np.int64)
    for _ in range(generations):
        ends = [cells[..., -1:], cells[..., :1]]
        west, east = ends if edge == "wrap" else [np.full_like(ends[0], edge == "alive")] * 2
        line = np.concatenate([west, cells, east], axis=-1)
        cells = (number >> (4 * line[..., :-2] + 2 * cells + line[..., 2:])) & 1
    return cells


def with_ages(board, generations, two_state_rule, states, boundary="dead"):
    cells = np.array(board, np.int64)
    for _ in range(generations):
        lives = reference.evolve(cells == 1, 1, two_state_rule, boundary) & (cells <= 1)
        cells = np.where(lives, 1, (cells + (cells > 0)) % states)
    return cells
