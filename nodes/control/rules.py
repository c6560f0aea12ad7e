"""What traffic signs ask of the car's speed. All time is message time."""

import math
from dataclasses import dataclass

from msgs import Sign
from nodes.control.stopping import AT_REST_MPH
from nodes.signs.names import END_OF_80, END_OF_ALL_LIMITS, LIMITS, STOP
from nodes.vehicle import BRAKING_ABOVE_MPH, MPH

NEW_TRACK_SECONDS = 1.0  # A jump in the stamps of this much means that the car has been moved.
KMH = 1 / 3.6  # In metres a second.
_UNDER_LIMIT = 0.97  # Cruise control wavers a little around its target.
_APPROACH_MPH = 11.0
_STOP_SHORT = 2.5  # Metres from the camera to the sign.
_BRAKING = 8.0  # In m/s2.
_CREEP = 1.8  # Metres in which the last 5 mph are shed, without the brake.
_WAIT_SECONDS = 1.0
_SETTLING_SECONDS = 4.0  # On a slope, a car with no parking brake may never be quite at rest.
_SAME_SIGN = 12.0  # Metres.


@dataclass
class _Halt:
    place: float
    braking: bool = False
    until: float = math.inf


class Rules:
    """The rules in force. Places are metres driven, so that a sign still counts once it is out of sight."""

    def __init__(self) -> None:
        self._unread: list[Sign] = []
        self._begin(-math.inf)

    def hear(self, sign: Sign) -> None:
        if sign.number is not None:
            self._unread.append(sign)

    def allowed(self, now: float, speed: float) -> float:
        """The highest speed for this frame, in mph. Call it once for each."""
        if not 0 <= now - self._now < NEW_TRACK_SECONDS:
            self._begin(now)
        self._place += speed * MPH * (now - self._now)
        self._now, self._speed = now, speed
        # The word on this very frame may or may not be here yet, so it always waits for the next.
        for sign in self._unread:
            if self._began <= sign.stamp < now:
                self._read(sign)
        self._unread = [sign for sign in self._unread if now <= sign.stamp < now + NEW_TRACK_SECONDS]
        if self._coming and self._place >= self._coming[0]:
            self.limit, self._coming = self._coming[1], None
        allowed = _UNDER_LIMIT * self.limit * KMH / MPH
        return min(allowed, self._halting(self._halt)) if self._halt else allowed

    def _begin(self, now: float) -> None:
        self.limit = math.inf  # In km/h.
        self._began = self._now = now
        self._place = self._speed = 0.0
        self._coming: tuple[float, float] | None = None  # The place of a sign not yet passed, and its limit.
        self._halt: _Halt | None = None
        self._stopped_for = -math.inf

    def _read(self, sign: Sign) -> None:
        """A lower limit holds as soon as it is seen, and a higher one from its sign on."""
        place = self._place + sign.ahead - self._speed * MPH * (self._now - sign.stamp)
        ends = sign.number == END_OF_ALL_LIMITS or (sign.number == END_OF_80 and self.limit == 80)
        if ends or sign.number in LIMITS:
            limit = math.inf if ends else LIMITS[sign.number]
            self.limit, self._coming = min(self.limit, limit), (place, limit)
        elif sign.number == STOP and place > self._stopped_for + _SAME_SIGN:
            self._halt = self._halt or _Halt(place)
            self._halt.place = place

    def _halting(self, halt: _Halt) -> float:
        """Slow down, stop short of the sign, wait a moment, and drive on."""
        stopping = (self._speed * MPH) ** 2 / (2 * _BRAKING) + _CREEP * min(
            self._speed / BRAKING_ABOVE_MPH, 1
        )
        halt.braking |= halt.place - self._place <= stopping + _STOP_SHORT
        if not halt.braking:
            return _APPROACH_MPH
        if self._speed <= BRAKING_ABOVE_MPH:
            wait = _WAIT_SECONDS if self._speed <= AT_REST_MPH else _SETTLING_SECONDS
            halt.until = min(halt.until, self._now + wait)
        if self._now >= halt.until:
            self._halt, self._stopped_for = None, halt.place
        return 0.0
