"""A track's geometry: where the road runs, where it ends, and where a car is on it."""

import functools
import re
from collections.abc import Iterable
from pathlib import Path
from typing import get_args

import numpy as np

from msgs.errors import UserError, suggest
from nodes.sim.layout import curvatures, middle_line, narrowest_gap
from nodes.sim.plan import NAMED_TRACKS, Barrier, Feature, Plan, named_plan, read_plan
from nodes.sim.random_track import random_plan
from nodes.sim.signs import listed_signs, scattered_signs

LEFT, RIGHT = 0, 1
CAR_HALF_WIDTH = 1.215
_BRIDGE_MARGIN = 2.35  # From where the edge line would be to the wall.
MAX_TRACKS = 10_000
_SEED = "[0-9]{1,30}"
_CHOICES = (*NAMED_TRACKS, "random:SEED", "FILE.yaml")
_SEARCH = np.arange(-24, 25)


class Track:
    """A closed road. `station` is metres along it as it is driven, and `offset` metres to the right.

    The arrays have an entry for each of the `points`; those with two rows are for the left and right sides.
    """

    def __init__(self, name: str, plan: Plan, reverse: bool = False, signs: bool = False) -> None:
        self.name, self.plan, self.reverse = name, plan, reverse
        line, heights = middle_line(plan.corners)
        if narrowest_gap(line, ignoring=4 * plan.width) < plan.width + 8:
            raise UserError("the road crosses itself, or passes within 8 m of itself")
        self.spacing = float(abs(np.roll(line, -1) - line).mean())
        self.length = self.spacing * len(line)
        for distance in (
            plan.start,
            *(stretch.begin for stretch in plan.stretches),
            *(s.at for s in plan.signs),
        ):
            if distance > self.length:
                raise UserError(f"{distance:g} m is beyond the end of the lap, at {self.length:.0f} m")
        self.start = -plan.start % self.length if reverse else plan.start
        self._order = -np.arange(len(line)) % len(line) if reverse else np.arange(len(line))
        self.line, self.heights = line[self._order], heights[self._order]
        self.points = np.stack([self.line.real, self.line.imag], axis=1)
        chords = np.roll(self.line, -1) - np.roll(self.line, 1)
        self.directions = chords / abs(chords)
        self.curvatures = curvatures(self.line)
        self.grades = (np.roll(self.heights, -1) - np.roll(self.heights, 1)) / (2 * self.spacing)

        bridge = self.has("bridge")
        self.roadside = plan.width / 2 + plan.look.shoulder + plan.look.verge_width
        self.bridge_side = plan.width / 2 + _BRIDGE_MARGIN
        self.barrier_offsets = np.where(bridge, self.bridge_side, self.roadside + 0.2)
        self.walls = np.where(self.has("bridge", *get_args(Barrier)), self.barrier_offsets, np.inf)
        # How far the car's middle may stray: to the edge line, or until its side meets a wall.
        self.limits = np.minimum(np.where(bridge, np.inf, plan.width / 2), self.walls - CAR_HALF_WIDTH)
        found = scattered_signs(self) if signs and not plan.signs else listed_signs(self)
        self.signs = sorted(found, key=lambda sign: (sign.station - self.start) % self.length)

    def has(self, *kinds: Feature) -> np.ndarray:
        """Where, on each side, there is any of these features."""
        found = np.zeros((2, len(self.line)), bool)
        stations = self._order * self.spacing
        for stretch in self.plan.stretches:
            if stretch.kind in kinds:
                span = stretch.end - stretch.begin + (self.length if stretch.end < stretch.begin else 0)
                sides = {"left": [LEFT], "right": [RIGHT]}.get(stretch.side)
                if sides is None or stretch.kind == "bridge":
                    sides = [LEFT, RIGHT]
                found[sides] |= (stations - stretch.begin) % self.length <= span
        return found[::-1] if self.reverse else found

    def index(self, station: float) -> int:
        return round(station / self.spacing) % len(self.line)

    def place(self, station: float, offset: float = 0.0) -> complex:
        beyond = station - round(station / self.spacing) * self.spacing
        index = self.index(station)
        return complex(self.line[index] + self.directions[index] * complex(beyond, -offset))

    def direction(self, station: float) -> complex:
        return complex(self.directions[self.index(station)])

    def limit(self, station: float, offset: float) -> float:
        """The offset at which a car on that side has left the road."""
        return float(self.limits[int(offset > 0), self.index(station)])

    def locate(self, place: complex, near: float) -> tuple[float, float]:
        """The station and offset of a place close to the station `near`. Stations run on over laps."""
        steps = round(near / self.spacing) + _SEARCH
        step = int(steps[abs(self.line.take(steps, mode="wrap") - place).argmin()])
        index = step % len(self.line)
        local = complex((place - self.line[index]) / self.directions[index])
        return step * self.spacing + local.real, -local.imag


def load_track(name: str, reverse: bool = False, signs: bool = False) -> Track:
    """`lake`, `mountain`, `jungle`, `random:SEED`, or the path of a track file.

    `signs` scatters traffic signs along a track that lists none of its own.
    """
    plan = read_plan(Path(name)) if name.lower().endswith((".yaml", ".yml")) else _built_in_plan(name)
    try:
        return Track(name, plan, reverse, signs)
    except UserError as error:
        raise UserError(f"{name}: {error}.") from error


def expand_tracks(names: Iterable[str]) -> list[str]:
    """Single track names, with `random:3-7` written out. Each is checked, without drawing anything."""
    tracks = []
    for name in map(str.strip, names):
        if seeds := re.fullmatch(rf"random:({_SEED})-({_SEED})", name):
            first, last = int(seeds[1]), int(seeds[2])
            if not 0 <= last - first < MAX_TRACKS:
                raise UserError(
                    f"'{name}' must run from a lower seed to a higher, over at most {MAX_TRACKS} tracks."
                )
            tracks += [f"random:{seed}" for seed in range(first, last + 1)]
        else:
            if not re.fullmatch(f"random:{_SEED}", name):
                load_track(name)
            tracks.append(name)
    if not tracks:
        raise UserError(f"Name at least one track. {suggest('', _CHOICES)}")
    return tracks


@functools.lru_cache(maxsize=64)
def _built_in_plan(name: str) -> Plan:
    if name in NAMED_TRACKS:
        return named_plan(name)
    if seed := re.fullmatch(f"random:({_SEED})", name):
        return random_plan(int(seed[1]))
    if name.startswith("random"):
        raise UserError(f"A random track needs a whole number as its seed, like random:7, not '{name}'.")
    raise UserError(f"There is no track '{name}'. {suggest(name, _CHOICES)}")
