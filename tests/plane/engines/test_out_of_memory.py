"""Short of memory, a step gives the right cells, or `MemoryError` and those of `generation`."""

import sys
from importlib.util import find_spec

import numpy as np
import pytest
from helpers.processes import PRELUDE, on_linux, output_of

can_fail_allocations = pytest.mark.skipif(
    not find_spec("_testcapi")
    or np.lib.NumpyVersion(np.__version__) < "2.4.0"
    or sys.version_info[:2] == (3, 15),  # its `list.append` frees the item twice if it cannot grow
    reason="needs CPython's test module, and a Python and NumPy that survive failed allocations",
)

# It fails the first allocation of a step, then the second of another like it, and so on.
FAIL_EACH = """
    import _testcapi, functools, itertools, sys, numpy as np, fastlife
    rule, engine, count, *earlier_engines = sys.argv[1:]
    soup = np.random.default_rng(0).random((12, 12)) < 0.4

    def start():
        universe = fastlife.Universe(fastlife.pattern("glider"), rule=rule)
        for earlier in earlier_engines:  # each leaves cells behind that are now out of date
            universe.step(4, engine=earlier)
        universe[8:20, 8:20] = soup
        if rule == "Life" and int(count) > 1000:
            universe[-90:-81, 0:36] = fastlife.pattern("gosper-gun")[::-1]
        return universe

    expected = functools.cache(lambda generations: start().evolved(generations))
    start().step(int(count), engine=engine)  # imports and caches are not under test
    refusals = 0
    for index in itertools.count():
        universe, done = start(), 0
        first = universe.generation
        _testcapi.set_nomemory(index, index + 1)
        try:
            try:
                universe.step(int(count), engine=engine)
                done = 1
            except (MemoryError, SystemError):  # NumPy does not always report its own failures
                refusals += 1
            bytearray(1000)
        except MemoryError:  # the step made fewer allocations than this
            break
        finally:
            _testcapi.remove_mem_hooks()
        generations = universe.generation - first
        assert generations == int(count) or not done, index
        assert universe == expected(generations), index
        universe.step(5)
        assert universe == expected(generations + 5), index
    print(refusals)
"""


@can_fail_allocations
@pytest.mark.parametrize(
    "case",
    [
        pytest.param("Life auto 100000 hashlife tiles", marks=pytest.mark.memory),
        pytest.param("Life auto 100000 tiles", marks=pytest.mark.memory),
        "Life auto 300 tiles hashlife",
        "Life tiles 300 tiles hashlife",
        "Life hashlife 300 hashlife tiles",
        "B3/S23:T60,60 auto 5000",
        "B3/S23:K60*,60 auto 9",
        "B3/S23:T0,60 auto 500",
        "/2/3 auto 50",
    ],
)
def test_each_allocation_failing_in_turn(case):
    assert int(output_of(FAIL_EACH, *case.split(), FASTLIFE_BACKEND="")) > 10


@can_fail_allocations
@pytest.mark.mostly_python
def test_each_allocation_of_the_fallback_failing_in_turn():
    assert int(output_of(FAIL_EACH, "Life", "auto", 1, FASTLIFE_BACKEND="python")) > 10


@on_linux
@pytest.mark.memory
@pytest.mark.parametrize("earlier_engines", ["hashlife tiles", "tiles"])
def test_a_limit_on_the_process_while_auto_changes_engines(earlier_engines):
    code = f"""{PRELUDE}
    soup = np.random.default_rng(0).random((512, 512)) < 0.4
    def start():
        universe = fastlife.Universe(fastlife.pattern("glider"))
        for engine in sys.argv[1].split():
            universe.step(4, engine=engine)
        for top, left in 512 * np.array(list(np.ndindex(4, 4))):
            universe[top : top + 512, left : left + 512] = soup
        return universe
    universe, expected = start(), start()
    first = universe.generation
    has_finished = with_spare(1 << 20, lambda: universe.step(1500, workers=1))
    assert universe.generation == first + 1500 or not has_finished
    expected.step(universe.generation - first, engine="tiles")
    print(universe == expected)
    """
    assert output_of(code, earlier_engines, FASTLIFE_BACKEND="") == "True"


@on_linux
@pytest.mark.memory
@pytest.mark.parametrize("rule", ["/2/3", "R2,C3,S1,B2", "B3/S23:T0,100000000"])
def test_a_small_file_of_many_cells_is_not_expanded_past_max_memory(twin, rule):
    lines = ["[M2]", f"#R {rule}", "1 1 0 0 0", "2 1 0 0 0", "3 2 0 0 0"]
    lines += [f"{level} " + " ".join([str(level - 1)] * 4) for level in range(4, 16)]
    code = f"""{PRELUDE}
    universe = fastlife.parse(sys.argv[1])
    universe.max_memory, before = 20_000_000, peak()
    try:
        universe.step(engine="tiles")
    except MemoryError:
        print(peak() - before)
    """
    assert int(output_of(code, "\n".join(lines), FASTLIFE_BACKEND=twin)) < 20e6
