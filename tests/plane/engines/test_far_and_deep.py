"""Positions at and beyond the edge of int64, and trees that are thousands of levels deep."""

import os
import pickle
import random
from collections import Counter

import numpy as np
import pytest
from helpers.processes import output_of

from fastlife import Universe, parse, pattern

ORIGINS = [2**31, -(2**31), 2**60, 2**63 - 60, 2**63, -(2**63) + 60, 2**64, -(10**50)]


def stepped(cells):
    around = [(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1)]
    totals = Counter((row + down, col + across) for row, col in cells for down, across in around)
    return {cell for cell, total in totals.items() if total == 3 or (total == 4 and cell in cells)}


def check(universe, cells):
    assert universe.population == len(cells)
    if cells:
        rows, cols = zip(*cells, strict=True)
        assert universe.bounds == (min(rows), min(cols), max(rows) + 1, max(cols) + 1)
        assert all(universe[cell] for cell in cells)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("origin", ORIGINS)
def test_any_sequence_matches_a_set_of_cells(twin, origin, seed):
    choose = random.Random(f"{origin} {seed}")

    def near():
        return origin + choose.randrange(-12, 12), -origin + choose.randrange(-12, 12)

    cells = {near() for _ in range(200)} | ({(0, 0), (0, 1), (0, 2)} if seed == 3 else set())
    fits = all(-(2**63) <= number < 2**63 for cell in cells for number in cell)
    if seed == 3 and not fits:
        universe = Universe()
        for cell in cells:
            universe[cell] = 1
    else:
        universe = Universe.from_coords(np.array(list(cells), np.int64) if fits else cells)
    for _ in range(25):
        (row, col), action = near(), choose.randrange(8)
        if action < 4:
            count, engines = choose.randrange(12), ["auto", "hashlife", "tiles"][: 3 - (seed == 3)]
            universe.step(count, engine=choose.choice(engines))
            for _ in range(count):
                cells = stepped(cells)
        elif action == 4:
            universe[row : row + 3, col : col + 3] = glider = pattern("glider")
            cells -= {(row + y, col + x) for y in range(3) for x in range(3)}
            cells |= {(row + y, col + x) for y, x in np.argwhere(glider).tolist()}
        elif action == 5:
            universe[row, col] = (row, col) not in cells
            cells ^= {(row, col)}
        else:
            saved = parse(universe.to_text(format="mc"))
            copy = choose.choice([universe.copy(), pickle.loads(pickle.dumps(universe)), saved])
            assert copy == universe
            universe = copy
        check(universe, cells)


@pytest.mark.parametrize("engine", ["auto", "tiles", "hashlife"])
def test_a_glider_crosses_the_edge_of_int64(twin, engine):
    start = 2**63 - 10
    universe = Universe.from_coords(np.argwhere(pattern("glider")).astype(np.int64) + start)
    universe.step(100, engine=engine)
    assert universe.copy() == Universe(pattern("glider"), origin=(start + 25, start + 25))


def test_deep_trees_in_a_thread_with_a_small_stack(twin):
    code = """
        import pickle, sys, threading, fastlife
        def run():
            glider, gun = (fastlife.Universe(fastlife.pattern(n)) for n in ("glider", "gosper-gun"))
            glider.max_memory = 30_000_000 if fastlife.backend() == "python" else 16_000_000
            for _ in range(3):  # enough to collect garbage
                glider.step(2 ** int(sys.argv[1]))
            gun.step(2 ** (int(sys.argv[1]) // 8))
            same = pickle.loads(pickle.dumps(glider)) == glider
            print(glider.population, glider.bounds[0].bit_length(), gun.population > 2**40, same)
        threading.stack_size(128 * 1024)
        threading.Thread(target=run).start()
    """
    bits = 500 if twin == "python" else 3997
    assert output_of(code, bits, FASTLIFE_BACKEND=twin) == f"5 {bits} True True"


@pytest.mark.mostly_python  # and a child may hang if a thread was in the sanitizer's allocator
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_in_the_middle_of_a_step(twin):
    code = """
        import os, threading, time, fastlife
        busy = fastlife.Universe(fastlife.pattern("gosper-gun"), rule="B2/S")
        idle = fastlife.Universe([[1, 1]])
        threading.Thread(target=busy.step, args=[10**9], daemon=True).start()
        time.sleep(0.2)
        if not os.fork():
            try:
                busy.population
            except RuntimeError as error:
                print(idle.population, error, flush=True)
            os._exit(0)
        os.wait()
        os._exit(0)
    """
    assert output_of(code, FASTLIFE_BACKEND=twin).startswith("2 this process was forked")
