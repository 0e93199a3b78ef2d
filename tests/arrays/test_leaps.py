"""Cutting a long run into legs."""

import pytest

from fastlife._arrays import leaps


@pytest.mark.parametrize("generations", [0, 1, 5000, 10**6 + 7, 10**30])
@pytest.mark.parametrize("period", [0, 7])
def test_legs_add_up_and_look_little(generations, period):
    looks = []

    def period_within(limit):
        looks.append(limit)
        return period * (period <= limit)

    legs = list(leaps.legs(generations, (1000, 1000), period_within))
    assert sum(map(sum, legs)) == generations
    assert all(leg.skipped % (period or 10**40) == 0 for leg in legs)
    assert sum(looks) <= generations / 40
