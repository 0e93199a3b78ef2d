import os
import signal
import sys

import pytest
from hypothesis import HealthCheck, settings

from fastlife import _kernels

# A missing extension raises here and fails the whole suite.
BACKENDS = _kernels.usable()
if chosen := os.environ.get("FASTLIFE_TEST_BACKENDS"):
    assert set(chosen.split(",")) <= set(BACKENDS), f"this machine runs only {BACKENDS}"
    BACKENDS = chosen.split(",")

# A background job starts with Ctrl-C ignored, and the tests that press it would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=not any(word.startswith("--hypothesis-seed") for word in sys.argv),
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("FASTLIFE_TEST_EXAMPLES", "150")),
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def _using(request):
    before = _kernels.name
    _kernels.select(request.param)
    yield request.param
    _kernels.select(before)


backend = pytest.fixture(_using, name="backend", params=BACKENDS)
# The plain two-pass kernel has no vectors, threads or packing, and no plane of its own.
TUNED = [name for name in BACKENDS if name != "twopass"]
tuned = pytest.fixture(_using, name="tuned", params=TUNED)
native = pytest.fixture(_using, name="native", params=[n for n in TUNED if n != "python"])
# For behaviour that does not depend on the instruction set: the best one, and the fallback.
twin = pytest.fixture(_using, name="twin", params=list(dict.fromkeys([TUNED[0], TUNED[-1]])))
