"""Stopping a car that has no parking brake.

A negative throttle brakes above 5 mph but reverses below, and the reported speed has no sign. If braking
ends just as the speed crosses 5 mph, the brake stays on until the next negative throttle.
"""

import math

from nodes.vehicle import BRAKING_ABOVE_MPH

FULL_BRAKE = -0.05  # Already the tyres' limit, yet next to no reverse drive if it is held too long.
AT_REST_MPH = 0.3
_REVERSE_PER_MPH = 0.3  # Sheds the last 5 mph in proportion, so it cannot overshoot into reversing.
_BRAKING_MPH_A_SECOND = 15.0  # Less than the brake manages, so a blind stop brakes for long enough.
_RELEASE_THROTTLE = -0.001
_RELEASE_SECONDS = 0.4


def blind_speed(last_mph: float, braked_for: float) -> float:
    """The speed to assume when none is reported. It skips the range in which a stop would use reverse."""
    mph = last_mph - _BRAKING_MPH_A_SECOND * braked_for
    return mph if mph > BRAKING_ABOVE_MPH else 0.0


class Stop:
    """The throttle for each moment of one stop."""

    def __init__(self) -> None:
        self._speed = 0.0
        self._throttle = 0.0
        self._rolling_back = False

    def throttle(self, speed: float) -> float:
        self._rolling_back |= self._throttle < FULL_BRAKE and speed > self._speed
        if speed > BRAKING_ABOVE_MPH:
            self._throttle = FULL_BRAKE
        elif (
            AT_REST_MPH < speed <= self._speed
            and not self._rolling_back
            and (speed < self._speed or self._throttle)
        ):
            self._throttle = -min(1.0, _REVERSE_PER_MPH * speed)
        else:
            self._throttle = 0.0
        self._speed = speed
        return self._throttle


class BrakeRelease:
    """Keeps the throttle just below zero for a moment if braking has ended near the latching speed."""

    def __init__(self) -> None:
        self._braked_at = -math.inf

    def throttle(self, wanted: float, speed: float, now: float) -> float:
        if speed > BRAKING_ABOVE_MPH:
            if wanted < 0:
                self._braked_at = now
        elif wanted >= 0 and now - self._braked_at < _RELEASE_SECONDS:
            return _RELEASE_THROTTLE
        return wanted
