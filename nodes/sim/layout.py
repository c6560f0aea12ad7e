"""From a list of corners to the road's middle line. Places on the map are complex numbers, x + iy."""

from collections.abc import Sequence

import numpy as np

from msgs import UserError
from nodes.sim.plan import Corner

SPACING = 0.5  # Metres between the line's points, near enough.
MAX_LENGTH = 4000.0
MAX_EXTENT = 1200.0
MAX_GRADE = 0.3
_EASING = 2.5  # Metres over which a bend sets in.
_HILL_EASING = 7.0


def turns_and_sides(places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each corner's turn to the left in radians, and the vector from it to the next corner."""
    sides = np.roll(places, -1) - places
    return np.angle(sides * np.roll(sides, 1).conj()), sides


def middle_line(corners: Sequence[Corner]) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spaced places and their heights, from where the first corner's arc begins."""
    if (corners[0].x, corners[0].y) == (corners[-1].x, corners[-1].y):  # The loop was closed by hand.
        corners = corners[:-1]
    places = np.array([complex(corner.x, corner.y) for corner in corners])
    radii = np.array([corner.radius for corner in corners])
    turns, sides = turns_and_sides(places)
    reach = radii * np.tan(abs(turns) / 2)
    straights = abs(sides) - reach - np.roll(reach, -1)
    for index in np.flatnonzero((straights < -0.5) | (abs(sides) < 1)):
        pair = f"{index + 1} and {(index + 1) % len(corners) + 1}"
        raise UserError(f"corners {pair} are too close for their radii")
    arcs = radii * abs(turns)
    length = (arcs + straights).sum()
    if length > MAX_LENGTH or max(np.ptp(places.real), np.ptp(places.imag)) > MAX_EXTENT:
        raise UserError(f"a track may be at most {MAX_LENGTH:.0f} m long and {MAX_EXTENT:.0f} m across")

    outline = []
    for place, radius, turn, side, back in zip(places, radii, turns, np.roll(sides, 1), reach, strict=True):
        direction = side / abs(side)
        inwards = 1j * direction * radius * np.sign(turn)
        angles = np.linspace(0, turn, int(radius * abs(turn) / SPACING) + 2)
        outline.append(place - direction * back + inwards * (1 - np.exp(1j * angles)))
    count = round(length / SPACING)
    line = _respace(_smooth(_respace(np.concatenate(outline), count), _EASING), count)

    apexes = np.cumsum(arcs + straights) - straights - arcs / 2
    distances = np.arange(count) * length / count
    heights = np.interp(distances, apexes, [corner.height for corner in corners], period=length)
    heights = _smooth(heights, _HILL_EASING)
    if (grade := abs(heights - np.roll(heights, 1)).max() / SPACING) > MAX_GRADE:
        raise UserError(f"the road climbs {grade:.0%} in one place, and the limit is {MAX_GRADE:.0%}")
    return line, heights


def curvatures(line: np.ndarray) -> np.ndarray:
    """Radians turned to the left for each metre."""
    turns, sides = turns_and_sides(line)
    return turns / abs(sides)


def narrowest_gap(line: np.ndarray, ignoring: float) -> float:
    """How near the road comes to itself, among places more than `ignoring` metres apart along it."""
    stride = 8
    places = line[::stride]
    steps = abs(np.arange(len(places))[:, None] - np.arange(len(places)))
    apart = np.minimum(steps, len(places) - steps) * stride * SPACING > ignoring
    return float(abs(places[:, None] - places)[apart].min(initial=np.inf))


def _respace(loop: np.ndarray, count: int) -> np.ndarray:
    closed = np.append(loop, loop[0])
    along = np.append(0, np.cumsum(abs(np.diff(closed))))
    return np.interp(np.arange(count) * along[-1] / count, along, closed)


def _smooth(loop: np.ndarray, metres: float) -> np.ndarray:
    half = int(3 * metres / SPACING)
    kernel = np.exp(-0.5 * (np.arange(-half, half + 1) * SPACING / metres) ** 2)
    return np.convolve(np.pad(loop, half, "wrap"), kernel / kernel.sum(), "valid")
