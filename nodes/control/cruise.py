"""Holding a speed."""

import math
from dataclasses import dataclass

from nodes.control.stopping import FULL_BRAKE
from nodes.vehicle import ACCELERATION, BRAKING_ABOVE_MPH, DRAG, MPH, curvature_of

_LONGEST_STEP = 0.5  # A longer gap between frames is a pause, not time spent off the set speed.
_COASTING = 0.1  # Effort this far below zero is left to drag, so that noise does not dab the brake.
_LOWEST_BRAKING_MPH = BRAKING_ABOVE_MPH + 3  # Well clear of the speed at which the brake latches.


@dataclass
class Cruise:
    """A PI controller on message time, with the throttle for a flat road fed forward."""

    kp: float
    ki: float
    integral: float = 0.0
    last_time: float | None = None

    def throttle(self, target: float, speed: float, now: float) -> float:
        step = 0.0 if self.last_time is None else now - self.last_time
        self.last_time = now
        error = target - speed
        base = DRAG * target * MPH / ACCELERATION + self.kp * error
        can_brake = speed > _LOWEST_BRAKING_MPH
        lowest = -1.0 if can_brake else 0.0
        grown = self.integral + self.ki * error * (step if 0 < step <= _LONGEST_STEP else 0.0)
        # Anti-windup: the integral stays put while it would only push further past a limit.
        if (base + grown < 1.0 or error < 0) and (base + grown > lowest or error > 0):
            self.integral = grown
        effort = min(max(base + self.integral, lowest), 1.0)
        return effort if effort >= 0 else min(0.0, -FULL_BRAKE * (effort + _COASTING))


def cornering_speed(steering: float, sideways: float) -> float:
    """The mph at which this steering pulls `sideways` m/s2."""
    curvature = abs(curvature_of(steering))
    return math.sqrt(sideways / curvature) / MPH if curvature > 1e-6 else math.inf
