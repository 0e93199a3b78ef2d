"""A signal's handler runs as any Python function starts, and what it raises must reach the user.

NumPy discards whatever is raised while it looks for `__array__` on an object, and on an enum that
search runs Python code. So each call here is interrupted at the start of each function in turn.
"""

import inspect
import signal
import sys

import numpy as np
import pytest

import fastlife
from fastlife import Rule, Universe

BOARD = np.pad(fastlife.pattern("diehard"), ((6, 7), (4, 4)))
BY_CHANCE = Rule.from_function(lambda state, count: {1: 0.5})
CALLS = {
    "census": lambda: fastlife.census([np.pad(fastlife.pattern("glider"), 2)]),
    "a list of rules": lambda: fastlife.evolve([BOARD] * 2, rule=["Life", Rule("Star Wars")]),
    "chance": lambda: fastlife.history(BOARD, 2, rule=BY_CHANCE, boundary=("alive", "wrap"), rng=1),
    "step_packed": lambda: fastlife.step_packed(np.packbits(BOARD, axis=-1), boundary="alive"),
    "neighbors": lambda: fastlife.neighbors(BOARD.tolist(), boundary="alive", neighborhood=2),
    "a torus": lambda: Universe(BOARD, rule="B3/S23:T16,16").step(2),
    "the plane": lambda: Universe(BOARD, rule="Star Wars").evolved(2).to_array(),
    "files": lambda: fastlife.parse(Universe(BOARD).to_text()),
}


@pytest.fixture(autouse=True)
def sigterm_raises():
    """Its handler is restored before Ctrl-C's, so it can interrupt the restoring of that one."""
    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    yield
    for number, handler in before.items():
        signal.signal(number, handler)


def interrupt_in(call, place):
    """Handle a signal at the start of the function that has this place in the call, if any has."""
    started = []

    def count(frame, event, _):
        # Closing a generator starts it again, but Python handles no signal there.
        if event == "call" and not frame.f_code.co_flags & inspect.CO_GENERATOR:
            started.append(frame.f_code.co_qualname)
            if len(started) == place + 1:
                signal.getsignal(signal.SIGTERM)(signal.SIGTERM, frame)

    sys.setprofile(count)
    try:
        call()
    finally:
        sys.setprofile(None)
        with pytest.raises(KeyboardInterrupt):  # a later Ctrl-C must work too
            signal.raise_signal(signal.SIGINT)
    assert len(started) <= place, f"Ctrl-C was lost in {started[-3:]}"


@pytest.mark.mostly_python
@pytest.mark.parametrize("name", CALLS)
def test_ctrl_c_is_never_lost(twin, name):
    if (twin, name) == ("python", "census"):
        pytest.skip("this starts so many functions that it would take minutes")
    CALLS[name]()
    place = 0
    while True:
        try:
            interrupt_in(CALLS[name], place)
        except KeyboardInterrupt:
            place += 1
        else:
            break
    assert place > 1
