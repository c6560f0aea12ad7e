"""Judging a lap against the signs that really stand on the track, by the true place and speed."""

import math
from collections import Counter

import numpy as np

from nodes.vehicle import MPH

KMH_IN_MPH = MPH * 3.6
LIMITS = {"limit-20": 20, "limit-30": 30}
STOPPED_MPH = 0.5
STOP_ZONE = 8.0  # Metres before the sign, within which the car's middle must come to rest.
IN_SIGHT = 40.0


class Lap:
    def __init__(self, track):
        self.signs = [((sign.station - track.start) % track.length, sign) for sign in track.signs]
        self.rows = []
        self.false = []

    def add(self, car, word=None):
        """One frame's telemetry, and what the sign node said of it."""
        distance = car.truth.distance
        self.rows.append((distance, car.speed))
        if word and word.number is not None:
            there = [sign.gtsrb_class for at, sign in self.signs if 0 < at - distance < IN_SIGHT]
            if word.number not in there:
                self.false.append((round(distance), word.number))

    def verdicts(self):
        """Each limit, end of limit and stop sign that was passed: its place, kind and whether obeyed."""
        distances, mph = np.array(self.rows).T
        changes = [at for at, sign in self.signs if sign.kind in (*LIMITS, "end-of-limit")]
        limit = 0
        for at, sign in self.signs:
            if at > distances.max():
                break
            end = min((change for change in changes if change > at), default=math.inf)
            fastest = mph[(distances >= at) & (distances < end)].max() * KMH_IN_MPH
            if sign.kind in LIMITS:
                limit = LIMITS[sign.kind]
                yield at, sign.kind, bool(fastest <= limit)
            elif sign.kind == "end-of-limit":
                yield at, sign.kind, bool(fastest > limit + 2)
            elif sign.kind == "stop":
                slowest = mph[(distances > at - STOP_ZONE) & (distances <= at)].min()
                yield at, sign.kind, bool(slowest < STOPPED_MPH)

    def tally(self):
        return Counter((kind, obeyed) for _, kind, obeyed in self.verdicts())
