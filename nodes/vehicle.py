"""The Udacity simulator's car, from its source and from fits to real recordings."""

from typing import TypeVar

import numpy as np

Value = TypeVar("Value", float, np.ndarray)

MPH = 0.44704  # In metres a second.
FULL_LOCK_DEGREES = 25.0
WHEELBASE = 2.87
TOP_SPEED_MPH = 30.0
# Above this speed a negative throttle brakes; at or below it the car reverses.
BRAKING_ABOVE_MPH = 5.0
# dv/dt = ACCELERATION * throttle - DRAG * v, in SI units.
ACCELERATION = 5.7
DRAG = 0.108
REVERSING = 1.7  # In m/s2, at full negative throttle.
# The car turns a little less than a bicycle of its wheelbase would.
_YAW_GAIN = 0.92
_FULL_LOCK = np.radians(FULL_LOCK_DEGREES)


def curvature_of(steering: Value) -> Value:
    """Radians turned to the right for each metre driven."""
    return _YAW_GAIN * np.tan(_FULL_LOCK * steering) / WHEELBASE


def steering_for(curvature: Value) -> Value:
    return np.clip(np.arctan(curvature * WHEELBASE / _YAW_GAIN) / _FULL_LOCK, -1.0, 1.0)


def pursue(ahead: Value, right: Value) -> Value:
    """The steering whose arc passes through a point, given in metres from the car."""
    return steering_for(2 * right / (ahead**2 + right**2))
