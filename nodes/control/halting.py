"""Coming to rest at a given place and waiting there, on any slope.

Below 5 mph the car has no brake, only a weak reverse drive, and its speed has no sign. So the slope's pull is
measured on the way in, and at rest it is just balanced: feedback there could run away backwards.
"""

import math

from nodes.control.stopping import FULL_BRAKE
from nodes.vehicle import ACCELERATION, BRAKING_ABOVE_MPH, MPH, REVERSING

_UNBRAKED = BRAKING_ABOVE_MPH * MPH
_BRAKING = 8.0  # In m/s2.
_CREEP = 4.0  # Metres for shedding the last 5 mph.
_MISJUDGED = 5.0  # With this many metres to spare after all, drive on before braking again.
_GENTLEST = 0.4  # In m/s2, within the last metre.
_EASING = 4.0  # The most deceleration for each m/s, so that the speed never passes through zero.
_STILL = 0.15 * MPH
_LEARNING_SECONDS = 0.2
_WAIT_SECONDS = 1.05  # No whole number of frames, where rounding would decide.
_LONGEST_SECONDS = 10.0  # Down a slope of 17%, the car cannot stop at all.


class Halt:
    def __init__(self) -> None:
        self.over = False
        self._until: float | None = None
        self._resting = False
        self._pull = 0.0  # Forwards, in m/s2.
        self._last: tuple[float, float, float] | None = None  # Time, velocity and push.

    def throttle(self, left: float, velocity: float, now: float) -> float | None:
        """For a car with `left` metres to go, at `velocity` m/s. None while it is too early to brake."""
        spare = left - _CREEP - max(velocity**2 - _UNBRAKED**2, 0) / (2 * _BRAKING)
        if spare > _MISJUDGED:
            self._until, self._resting, self._last = None, False, None
        if self._until is None:
            if spare > 0:
                return None
            self._until = now + _LONGEST_SECONDS
        self.over = now >= self._until
        if velocity > _UNBRAKED:
            self._last = None
            return FULL_BRAKE
        if not self._resting:
            self._feel_slope(velocity, now)
            if velocity <= _STILL:
                self._resting, self._until = True, now + _WAIT_SECONDS
            elif left > _CREEP / 2:
                self._until = now + _LONGEST_SECONDS
        # A sign can at first seem nearer than it is. Having braked too soon, the car must roll on to it.
        gentlest = _GENTLEST / max(left, 1) ** 2
        slowing = min(max(velocity**2 / (2 * max(left, 0.1)), gentlest), _EASING * velocity)
        push = max(-self._pull - (0 if self._resting else slowing), -REVERSING)
        self._last = now, velocity, push
        return push / (ACCELERATION if push > 0 else REVERSING)

    def _feel_slope(self, velocity: float, now: float) -> None:
        if self._last and (seconds := now - self._last[0]) > 0:
            felt = (velocity - self._last[1]) / seconds - self._last[2]
            self._pull -= (felt - self._pull) * math.expm1(-seconds / _LEARNING_SECONDS)
