"""Cutting a long run into legs."""

import pytest

from fastlife._arrays import leaps


@pytest.mark.parametrize("generations", [0, 1, 5000, 10**6 + 7, 10**30])
@pytest.mark.parametrize("period", [0, 7])
@pytest.mark.parametrize("quiet_generations", [0, 3000, 10**5])
def test_legs_add_up_and_look_little(generations, period, quiet_generations):
    legs, looks = [], []

    def advance_leg(least, most):
        legs.append(min(most, least + quiet_generations))
        return legs[-1]

    def period_within(limit):
        looks.append(limit)
        return period * (period <= limit)

    skipped = leaps.advance_leaping(generations, (1000, 1000), advance_leg, period_within)
    assert sum(legs) + skipped == generations
    assert skipped % (period or 10**40) == 0
    assert sum(looks) <= generations / 40
