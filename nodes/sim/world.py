"""A car on a track: what the built-in simulator steps and photographs."""

import cmath
import math
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from msgs import Telemetry, Truth
from nodes.camera import Camera
from nodes.sim.car import Car
from nodes.sim.track import CAR_HALF_WIDTH, Track
from nodes.vehicle import MPH

if TYPE_CHECKING:
    from nodes.sim.render.renderer import Renderer

_LONGEST_STRIDE = 0.1  # Seconds between looks at the slope and the walls.
_WALL_THICKNESS = 1.5  # More than the car covers in one stride.


class World:
    """The car starts at rest, in the middle of the road at the track's start."""

    def __init__(self, track: Track) -> None:
        self.track = track
        self.time = 0.0
        self.station, self.offset = track.start, 0.0
        self.car = Car(track.place(track.start), cmath.phase(track.direction(track.start)))
        self.off_road = False
        self._steering = self._throttle = 0.0

    def step(self, steering: float, throttle: float, seconds: float) -> None:
        self._steering, self._throttle = (max(-1.0, min(1.0, float(value))) for value in (steering, throttle))
        strides = math.ceil(seconds / _LONGEST_STRIDE)
        for stride in range(strides):
            self.car.drive(self._steering, self._throttle, self._grade(), seconds / strides)
            left_road = self._follow_car()
            self.off_road = left_road or (stride > 0 and self.off_road)
        self.time += seconds

    def put_back(self) -> None:
        """Stand the car in the road's middle, facing along it. It keeps its progress and forward speed."""
        heading = cmath.phase(self.track.direction(self.station))
        self.car = Car(self.track.place(self.station), heading, max(self.car.velocity, 0.0))
        self.offset, self.off_road = 0.0, False

    def telemetry(self) -> Telemetry:
        distance = self.station - self.track.start
        truth = Truth(
            track=self.track.name,
            reverse=self.track.reverse,
            x=self.car.place.real,
            y=self.car.place.imag,
            heading=self.car.heading,
            distance=distance,
            offset=self.offset,
            laps=max(int(distance / self.track.length), 0),
            off_road=self.off_road,
        )
        speed = abs(self.car.velocity) / MPH
        return Telemetry(speed=speed, steering=self._steering, throttle=max(self._throttle, 0.0), truth=truth)

    def image(self, camera: Camera = "center") -> np.ndarray:
        """What a camera sees now, as 160 x 320 RGB bytes."""
        return self.renderer.image(self.car.place, self.car.heading, camera)

    @cached_property
    def renderer(self) -> "Renderer":
        """Built on first use, so that a world nobody looks at costs nothing."""
        from nodes.sim.render.renderer import Renderer

        return Renderer(self.track)

    def _grade(self) -> float:
        alignment = math.cos(self.car.heading - cmath.phase(self.track.direction(self.station)))
        return float(self.track.grades[self.track.index(self.station)]) * alignment

    def _follow_car(self) -> bool:
        """Find the car on the track, stop it at a wall, and say whether it has left the road."""
        self.station, self.offset = self.track.locate(self.car.place, self.station)
        room = float(self.track.walls[int(self.offset > 0), self.track.index(self.station)]) - CAR_HALF_WIDTH
        if room <= abs(self.offset) < room + _WALL_THICKNESS:
            self.offset = math.copysign(room, self.offset)
            self.car.place, self.car.velocity = self.track.place(self.station, self.offset), 0.0
        return abs(self.offset) >= self.track.limit(self.station, self.offset)
