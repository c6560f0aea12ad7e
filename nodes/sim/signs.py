"""Which traffic signs there are, and where they stand."""

from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from nodes.sim.track import Track

SIGN_WIDTH = 1.5  # Metres, for every sign.
BEYOND_EDGE = 1.0  # From the road's right edge to the pole.
MIN_SPACING = 70.0
GTSRB_CLASSES = {
    "limit-20": 0,
    "limit-30": 1,
    "end-of-limit": 32,
    "stop": 14,
    "no-passing": 9,
    "right-of-way": 11,
    "priority-road": 12,
    "yield": 13,
    "no-vehicles": 15,
    "no-entry": 17,
    "caution": 18,
    "traffic-lights": 26,
    "ahead-only": 35,
    "keep-right": 38,
}
_LIMITS = ("limit-20", "limit-30")
_OTHERS = [kind for kind in GTSRB_CLASSES if kind not in (*_LIMITS, "end-of-limit", "stop")]
_APPROACH = 22.0  # Metres before a sign over which the road must be straight enough to see it.
_MOST_TURN = 0.3  # Radians.
_CLEAR_OF_START = 45.0
_STEEPEST_STOP = -0.12  # Below 5 mph the car has no brake, so it cannot stop on a steeper descent.


@dataclass(frozen=True)
class Sign:
    station: float
    kind: str

    @property
    def gtsrb_class(self) -> int:
        return GTSRB_CLASSES[self.kind]


def listed_signs(track: "Track") -> list[Sign]:
    """Those of the track file's signs that face this direction of travel."""
    facing, way = ("reverse", -1) if track.reverse else ("forward", 1)
    return [
        Sign(way * each.at % track.length, each.kind) for each in track.plan.signs if each.facing == facing
    ]


def scattered_signs(track: "Track") -> list[Sign]:
    random = Random(2 * track.plan.seed + track.reverse)
    kinds, signs = _kinds(random), []
    posts, kind = track.has("posts")[1], next(kinds)
    distance = _CLEAR_OF_START + random.uniform(0, 20)
    while distance < track.length - _CLEAR_OF_START:
        station = (track.start + distance) % track.length
        approach = track.index(station) - np.arange(round(_APPROACH / track.spacing))
        straight = abs(track.curvatures[approach]).sum() * track.spacing < _MOST_TURN
        obeyable = kind != "stop" or track.grades[approach].min() > _STEEPEST_STOP
        if straight and obeyable and not posts[approach].any():
            signs.append(Sign(station, kind))
            kind = next(kinds)
            distance += MIN_SPACING + random.uniform(0, 15)
        else:
            distance += 2
    return signs


def _kinds(random: Random) -> Iterator[str]:
    """An endless order in which every limit is ended."""
    while True:
        limited = [random.choice(_LIMITS), *random.sample(_OTHERS, random.randint(0, 1)), "end-of-limit"]
        for episode in random.sample([limited, ["stop"], [random.choice(_OTHERS)]], 3):
            yield from episode
