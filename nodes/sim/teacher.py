"""How the expert drives: along the road's middle, off it on purpose, and to a learner's rescue."""

import cmath
import math
import random

from msgs import Steering, Truth
from msgs.messages import Mode
from nodes.sim.track import Track
from nodes.vehicle import pursue

# The same at every speed, so that a label depends only on what the camera sees.
LOOK_AHEAD = 8.0
_REACTION = 5.0  # Metres for which the car holds its course before a correction tells.
_STRAYED = 0.5  # Of the way to the road's edge.
_ON_LINE_METRES, _ON_LINE_RADIANS = 0.35, 0.06


class Bearings:
    """Where a car stands in relation to the road."""

    def __init__(self, track: Track, truth: Truth) -> None:
        self.track, self.truth = track, truth
        self.station = track.start + truth.distance
        self.veer = math.remainder(cmath.phase(track.direction(self.station)) - truth.heading, math.tau)
        self.coming_offset = truth.offset + _REACTION * math.sin(self.veer)

    def steering(self, offset: float = 0.0) -> float:
        """Pure pursuit of a line that runs `offset` metres to the right of the middle."""
        target = self.track.place(self.station + LOOK_AHEAD, offset)
        seen = (target - complex(self.truth.x, self.truth.y)) * cmath.rect(1, -self.truth.heading)
        return float(pursue(seen.real, -seen.imag))

    def straying(self) -> float:
        """How far towards the edge the car is, or is about to be: 0 in the middle and 1 at the edge."""
        offset = max(self.truth.offset, self.coming_offset, key=abs)
        return abs(offset) / min(self.track.limit(self.station, offset), self.track.plan.width / 2)

    def on_line(self) -> bool:
        return abs(self.truth.offset) < _ON_LINE_METRES and abs(self.veer) < _ON_LINE_RADIANS


class Demonstrator:
    """Drives, and drifts off line often enough that `recovery` of the labelled time is the way back."""

    def __init__(self, recovery: float, seed: int) -> None:
        self._share, self._random = recovery, random.Random(seed)
        self._mode: Mode = "normal"
        self._owed = 0.0  # Seconds of recovery still to be shown.
        self._side = self._random.choice((-1, 1))
        self._aim = self._depth = 0.0

    def steer(self, bearings: Bearings, seconds: float) -> Steering:
        if self._mode != "drift":
            self._owed += seconds * (self._share - (self._mode == "recovery"))
        if self._mode == "drift" and bearings.straying() >= self._depth:
            self._mode = "recovery"
        elif self._mode != "drift" and bearings.on_line():
            self._mode = "normal"
            if self._owed > 0 or self._share == 1:
                self._begin_drift(bearings.track)
        if self._mode == "drift":
            return Steering(value=bearings.steering(self._aim), driver="expert", mode="drift")
        return _lesson(bearings, self._mode)

    def _begin_drift(self, track: Track) -> None:
        self._mode = "drift"
        self._side *= self._random.choice((-1, -1, -1, 1))
        self._depth = self._random.uniform(0.35, 0.8)
        # Aiming further out makes the car leave at a steeper angle.
        self._aim = self._side * self._depth * track.plan.width / 2 * self._random.uniform(1.05, 1.6)


class Rescuer:
    """Watches another driver, and says "recovery" from when the car strays until it is back on line."""

    def __init__(self) -> None:
        self._mode: Mode = "normal"

    def steer(self, bearings: Bearings, seconds: float) -> Steering:
        if bearings.straying() > _STRAYED:
            self._mode = "recovery"
        elif bearings.on_line():
            self._mode = "normal"
        return _lesson(bearings, self._mode)


def _lesson(bearings: Bearings, mode: Mode) -> Steering:
    steering = bearings.steering()
    return Steering(value=steering, label=steering, driver="expert", mode=mode)
