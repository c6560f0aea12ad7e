"""Endless tracks: a seed gives a layout, what lines the road, and a look."""

import colorsys
import math
from random import Random
from typing import Literal, get_args

import numpy as np

from nodes.sim.layout import SPACING, curvatures, middle_line, narrowest_gap, turns_and_sides
from nodes.sim.plan import Barrier, Colour, Corner, Feature, Look, Plan, Plant, Stretch

MIN_LENGTH = 800.0
TIGHT_RADIUS = 30.0
_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")


def random_plan(seed: int) -> Plan:
    random = Random(seed)
    corners, line = _layout(random)
    return Plan(
        corners=corners,
        width=random.uniform(7.0, 10.0),
        seed=seed,
        stretches=_stretches(random, line, hilly=any(abs(corner.height) > 3 for corner in corners)),
        look=_look(random),
    )


def _layout(random: Random) -> tuple[tuple[Corner, ...], np.ndarray]:
    """Draw layouts until one is long enough, keeps clear of itself and bends tightly both ways."""
    while True:
        if corners := _corners(random):
            line, _ = middle_line(corners)
            bends = curvatures(line)
            tight = min(bends.max(), -bends.min()) > 1.05 / TIGHT_RADIUS
            if tight and _length(line) > MIN_LENGTH + 2 and narrowest_gap(line, ignoring=60) > 28:
                return corners, line


def _length(line: np.ndarray) -> float:
    return float(abs(np.diff(line)).sum())


def _corners(random: Random) -> tuple[Corner, ...]:
    """A ragged polygon about the origin, or nothing if it has no room for its bends."""
    count, size, squash = random.randint(9, 16), random.uniform(150, 210), random.uniform(0.65, 1)
    angles = np.array([index + random.uniform(-0.3, 0.3) for index in range(count)]) * math.tau / count
    places = np.array([random.uniform(0.4, 1.1) * size for _ in angles]) * np.exp(1j * angles)
    places = places.real + 1j * places.imag * squash * random.choice((-1, 1))
    turns, sides = turns_and_sides(places)
    widest = np.minimum(abs(sides), np.roll(abs(sides), 1)) / 2 / np.tan(abs(turns) / 2)
    if widest.min() < 15:
        return ()
    radii = np.minimum([16 * 10 ** (random.random() ** 1.4) for _ in places], widest)
    # Heights are scaled to the steepest climb between apexes; the start, by the first corner, is level.
    heights = np.array([0.0 if index in (0, count - 1) else random.uniform(-1, 1) for index in range(count)])
    cut = radii * (np.tan(abs(turns) / 2) - abs(turns) / 2)
    steepest = (abs(np.roll(heights, -1) - heights) / (abs(sides) - cut - np.roll(cut, -1))).max()
    heights *= random.choice((0.0, 0.0, 0.04, 0.1, 0.16)) / steepest
    rows = zip(places.tolist(), radii.tolist(), heights.tolist(), strict=True)
    return tuple(Corner(x=at.real, y=at.imag, radius=radius, height=height) for at, radius, height in rows)


def _stretches(random: Random, line: np.ndarray, hilly: bool) -> tuple[Stretch, ...]:
    bends, length = curvatures(line), _length(line)
    stretches = []

    def scatter(kind: Feature, count: int, longest: float) -> None:
        for _ in range(count):
            begin = random.uniform(0, length)
            end = begin + random.uniform(0.3, 1) * longest
            stretches.append(Stretch(kind=kind, begin=begin, end=end, side=random.choice(_SIDES)))

    if random.random() < 0.55:
        changes = np.flatnonzero(np.diff(abs(bends) > 1 / 70, prepend=False, append=False)) * SPACING
        for begin, end in changes.reshape(-1, 2).tolist():
            if random.random() < 0.8:
                stretches.append(Stretch(kind="kerb", begin=max(begin - 8, 0), end=end + 8))
    scatter("bridge", 0 if hilly else random.choice((0, 1, 1, 2)), 110)
    scatter("dirt", random.randint(0, 4), 50)
    scatter("drop" if hilly else "water", random.randint(0, 4), 200)
    scatter("bank", random.randint(0, 5), 200)
    scatter("lamps", random.choice((0, 0, 3)), 250)
    scatter("cliff", random.choice((0, 0, 2, 5, 10)), 160)
    scatter("shade", random.choice((0, 0, 2, 4)), 70)
    for barrier in random.sample(get_args(Barrier), 2):
        scatter(barrier, random.choice((0, 2, 4, 8)), 160)
    return tuple(stretches)


def _look(random: Random) -> Look:
    between = random.uniform

    def colour(
        hue: tuple[float, float], saturation: tuple[float, float], value: tuple[float, float]
    ) -> Colour:
        shares = colorsys.hsv_to_rgb(between(*hue) / 360 % 1, between(*saturation), between(*value))
        return round(255 * shares[0]), round(255 * shares[1]), round(255 * shares[2])

    white = colour((0, 360), (0, 0.06), (0.8, 1))
    yellow = colour((42, 56), (0.45, 0.8), (0.62, 0.9))
    concrete = colour((35, 60), (0.03, 0.22), (0.65, 0.95))
    litter = colour((25, 50), (0.4, 0.8), (0.55, 0.85))
    verge = random.choice((concrete, concrete, litter))
    return Look(
        road=colour(random.choice(((30, 70), (30, 70), (200, 300))), (0, 0.16), (0.3, 0.68)),
        grain=between(0.15, 0.9),
        streaks=between(0, 0.8) ** 2,
        sheen=between(0, 0.8),
        edge_line=random.choice((white, white, yellow, yellow, yellow, None)),
        line_width=between(0.1, 0.28),
        line_border=random.choice((0, between(0.2, 0.6))),
        centre_line=random.choice(("none", "none", "none", "none", "dashed", "dashed", "solid", "double")),
        centre_colour=random.choice((white, white, yellow)),
        shoulder=random.choice((between(0.1, 0.4), between(0.8, 1.5))),
        kerb=colour(random.choice(((-8, 14), (-8, 14), (0, 360))), (0.4, 0.8), (0.65, 0.95)),
        verge=verge,
        verge_width=random.choice((between(0.4, 1), between(0.4, 3), between(1.8, 3))),
        verge_lean=between(0.3, 1) if verge is concrete else 0.0,
        verge_litter=between(0.2, 1) if verge is litter else 0.0,
        cobbles=colour((0, 45), (0.05, 0.35), (0.4, 0.7)),
        wall=colour((0, 60), (0, 0.2), random.choice(((0, 0.12), (0.1, 0.7)))),
        grass=colour((35, 110), (0.35, 0.75), (0.28, 0.65)),
        dirt=colour((22, 45), (0.3, 0.6), (0.45, 0.8)),
        bare=between(0, 0.7),
        rock=colour(random.choice(((30, 90), (30, 90), (200, 240))), (0.05, 0.35), (0.2, 0.75)),
        water=colour((185, 220), (0.15, 0.5), (0.45, 0.85)),
        hills=between(2, 30),
        plant=random.choice(get_args(Plant)),
        leaves=colour((25, 120), (0.35, 0.8), (0.22, 0.5)),
        trees=between(0.1, 1),
        sky=colour((205, 228), (0.15, 0.6), (0.55, 0.85)),
        haze=colour(random.choice(((190, 220), (190, 220), (20, 50))), (0.03, 0.25), (0.75, 0.95)),
        fog=between(0.1, 0.8),
        clouds=random.choice((0, between(0.2, 1))),
        sun_bearing=between(0, 360),
        sun_elevation=between(25, 70),
        shadows=between(0.25, 0.75),
        brightness=between(0.75, 1.15),
        bonnet=colour((25, 60), (0, 0.3), (0.35, 0.65)),
    )
