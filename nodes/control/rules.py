"""What traffic signs ask of the car. All time is message time."""

import math
from typing import NamedTuple

from msgs import Sign
from nodes.control.halting import Halt
from nodes.signs.names import END_OF_80, END_OF_ALL_LIMITS, LIMITS, STOP
from nodes.vehicle import MPH

NEW_TRACK_SECONDS = 1.0  # A jump in the stamps of this much means that the car has been moved.
_KMH = 1 / 3.6  # In metres a second.
_UNDER_LIMIT = 0.94  # Downhill, cruise control overshoots a little.
_STIFFENING = 2.0
_TRUSTED = 3.0  # Metres of driving over which a sign must be seen, before it can raise the limit.
_STOP_SHORT = 3.0  # Metres from the camera to the sign.
_PASSED = 3.0  # Metres beyond a sign, by which the whole car has surely passed it.
_SAME_SIGN = 12.0  # Metres.


class Demand(NamedTuple):
    speed: float  # The most, in mph.
    throttle: float | None  # While the car is stopping at a sign.


class Rules:
    """The rules in force. Places are metres driven, so that a sign still counts once it is out of sight."""

    def __init__(self) -> None:
        self._unread: list[Sign] = []
        self._begin(-math.inf)

    def _begin(self, now: float) -> None:
        self._began = self._now = now
        self._place = 0.0
        self._limit = math.inf  # In km/h.
        self._coming: tuple[float, float] | None = None  # The place of a sign not yet passed, and its limit.
        self._watched: dict[float, tuple[float, float]] = {}  # From where to where each limit was last seen.
        self._stop_sign = -math.inf  # The place of the last one seen.
        self._halt: Halt | None = None

    def hear(self, sign: Sign) -> None:
        if sign.number is not None:
            self._unread.append(sign)

    def demand(self, now: float, speed: float) -> Demand:
        """Call it once for each frame."""
        if not 0 <= now - self._now < NEW_TRACK_SECONDS:
            self._begin(now)
        velocity = speed * MPH
        self._place += velocity * (now - self._now)
        self._now = now
        # The word on this very frame may or may not be here yet, so it always waits for the next.
        for sign in self._unread:
            if self._began <= sign.stamp < now:
                self._read(sign.number, self._place + sign.ahead - velocity * (now - sign.stamp))
        self._unread = [sign for sign in self._unread if now <= sign.stamp < now + NEW_TRACK_SECONDS]
        if self._coming and self._place >= self._coming[0] + _PASSED:
            self._limit, self._coming = self._coming[1], None
        left = self._stop_sign - self._place
        if self._halt and (self._halt.over or left < -_SAME_SIGN):
            self._halt = None
        throttle = self._halt.throttle(left - _STOP_SHORT, velocity, now) if self._halt else None
        target = _UNDER_LIMIT * self._limit * _KMH / MPH
        # Asking for less while above the target stiffens cruise control, which would overshoot at a crest.
        return Demand(target - _STIFFENING * min(max(speed - target, 0), 1), throttle)

    def _read(self, number: int | None, place: float) -> None:
        if number in LIMITS:  # A lower limit holds at once, and a higher one from its sign on.
            self._limit = min(self._limit, LIMITS[number])
            if self._coming:  # Nor may the sign before it, once passed, lift it.
                self._coming = self._coming[0], min(self._coming[1], LIMITS[number])
            self._expect(place, LIMITS[number])
        elif number == END_OF_ALL_LIMITS or (number == END_OF_80 and self._limit == 80):
            self._expect(place, math.inf)
        elif number == STOP:
            if place > self._stop_sign + _SAME_SIGN:
                self._halt = Halt()
            self._stop_sign = place

    def _expect(self, place: float, limit: float) -> None:
        """A streak on a white cliff can pass for an end of limit, but only in passing."""
        first, last = self._watched.get(limit, (-math.inf, -math.inf))
        if self._place - last >= _TRUSTED:
            first = self._place
        self._watched[limit] = first, self._place
        if self._place - first >= _TRUSTED:
            self._coming = place, limit
