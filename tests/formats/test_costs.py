"""Limits are checked before the work, and below them memory follows the text or the tree."""

import pytest
from helpers.processes import PRELUDE, on_linux, output_of

pytestmark = [on_linux, pytest.mark.memory]
SOLID = "u = fastlife.Universe(); u[{0}:{0} + {1}, {0}:{0} + {1}] = 1"


@pytest.mark.parametrize(
    ("setup", "call", "megabytes", "outcome"),
    [
        ("text = '#Life 1.05\\n' + '*.' * 10**8", "fastlife.parse(text)", 700, "limit"),
        ("text = 'x = 1, y = 1\\n' + 'o' * 103_000_000", "fastlife.parse(text)", 350, "limit"),
        ("text = 'x = 1, y = 1\\n' + '9o' * 12_000_000", "fastlife.parse(text)", 100, "limit"),
        ("text = '3o$\\n' + ('o' * 70 + '\\n') * 1_430_000", "fastlife.parse(text)", 250, "limit"),
        ("text = '!\\n' + 'O' * 103_000_000", "fastlife.parse(text)", 350, "limit"),
        (SOLID.format(0, 10_000), "fastlife.parse(u.to_text()) == u", 400, "True"),
        (SOLID.format(0, 100_000), "u.to_text()", 50, "too large"),
        (SOLID.format(10**9, 4000), "u.to_text(format='life106')", 100, "too large"),
        (SOLID.format(10**400, 1000), "u.to_text(format='life106')", 100, "too large"),
        (
            "text = '#Life 1.05\\n' + ('*.' * 2500 + '\\n') * 4000",
            "fastlife.parse(text).population",
            300,
            "10000000",
        ),
        (
            "u = fastlife.Universe(rule='B3/S23:T16384,16384'); u.max_memory = 10**6",
            "u.step()",
            10,
            "raise max_memory",
        ),
        (
            "u = fastlife.Universe(rule='B3/S23:T1,30000000'); u[:, :] = 1",
            "u.bounds",
            70,
            "(-15000000, 0, 15000000, 1)",
        ),
    ],
    ids=lambda value: str(value)[:40],
)
def test_under_a_memory_cap(setup, call, megabytes, outcome):
    code = f"""{PRELUDE}
    {setup}
    def call():
        try:
            print({call})
        except (ValueError, MemoryError) as error:
            print(error)
    with_spare({megabytes} << 20, call)
    """
    assert outcome in output_of(code)
