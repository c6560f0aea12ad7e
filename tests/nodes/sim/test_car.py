import math

import pytest

from nodes.sim.car import Car
from nodes.vehicle import MPH


def driven(throttle, seconds, mph=0.0, steering=0.0):
    car = Car(0j, 0.0, mph * MPH)
    car.drive(steering, throttle, 0.0, seconds)
    return car


@pytest.mark.parametrize(("throttle", "mph"), [(1.0, 30.19), (0.2, 23.6)])
def test_speed_settles_where_real_logs_do(throttle, mph):
    assert driven(throttle, 90).velocity / MPH == pytest.approx(mph, abs=0.02)


def test_it_turns_right_at_the_measured_rate():
    car = driven(1.0, 0.5, mph=30, steering=0.4)
    assert car.heading == pytest.approx(-0.5 * 0.92 * 13.5 * math.tan(math.radians(10)) / 2.87, rel=0.01)
    assert car.place.imag < 0


def test_a_held_brake_ends_in_reversing():
    assert driven(-1.0, 0.5, mph=20).velocity / MPH == pytest.approx(8.2, abs=0.5)
    assert driven(-1.0, 4, mph=20).velocity < -1


def test_the_brake_latches_at_walking_pace_until_the_next_negative_throttle():
    car = Car(0j, 0.0, 10 * MPH)
    while car.velocity > 5 * MPH:
        car.drive(0, -1, 0, 0.02)
    car.drive(0, 1, 0, 3)
    assert car.velocity == 0
    car.drive(0, -0.01, 0, 0.02)
    car.drive(0, 1, 0, 1)
    assert car.velocity > 5
