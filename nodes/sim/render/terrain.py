"""The land around a road, on a grid of one metre."""

import cv2
import numpy as np

from nodes.sim.plan import Feature
from nodes.sim.render.paint import cover, filled, noise, ramp
from nodes.sim.track import Track

_MARGIN = 130
_LEVEL_BEYOND_ROADSIDE = 1.6  # More than a cell's diagonal, so that no slope reaches the road.
_WATER_LEVEL = -0.8
_DIRT_ROAD_LENGTH, _DIRT_ROAD_WIDTH = 75, 11


class Terrain:
    """Cell [row, column] is the place `origin + column + i row`."""

    def __init__(self, track: Track, random: np.random.Generator) -> None:
        self.track, self._random = track, random
        low, high = track.points.min(axis=0) - _MARGIN, track.points.max(axis=0) + _MARGIN
        self.origin = complex(*low)
        self.shape = int(high[1] - low[1]), int(high[0] - low[0])
        self._survey()
        self.dirt = self._dirt()
        self._raise_land()
        self.slopes = [cv2.Sobel(self.heights, -1, x, 1 - x, scale=1 / 8) for x in (1, 0)]
        self.steepness = cv2.magnitude(*self.slopes)

    def noise(self, metres: float) -> np.ndarray:
        return noise(self._random, self.shape, metres)

    def colours(self) -> np.ndarray:
        """The ground in even light."""
        look, patches, specks = self.track.plan.look, self.noise(22), self.noise(3)
        ground = cover(
            filled(self.shape, look.grass), look.leaves, 0.45 * ramp(self.noise(9) + specks / 2, 0, 2)
        )
        ground = cover(
            ground, look.dirt, ramp(patches + specks / 5, 1.6 - 3 * look.bare, 2.4 - 3 * look.bare)
        )
        ground = cover(ground, look.rock, ramp(self.steepness + patches / 8 + specks / 12, 0.4, 0.8))
        return cover(cover(ground, look.dirt, self.dirt), look.water, self.water)

    def _survey(self) -> None:
        """Find each cell's nearest point of the road, and its station and offset."""
        track = self.track
        line = track.line - self.origin
        rows, columns = np.rint(line.imag).astype(int), np.rint(line.real).astype(int)
        off_line = np.ones(self.shape, np.uint8)
        off_line[rows, columns] = 0
        self.distance, labels = cv2.distanceTransformWithLabels(
            off_line, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
        )
        labels = np.asarray(labels, np.int32)
        point_of = np.zeros(labels.max() + 1, np.int32)
        point_of[labels[rows, columns]] = np.arange(len(line))
        self._point = point_of[labels]
        cells = np.add.outer(1j * np.arange(self.shape[0]), np.arange(self.shape[1])).astype(np.complex64)
        across = track.directions.conj().astype(np.complex64)
        self.offsets = -((cells - line.astype(np.complex64)[self._point]) * across[self._point]).imag
        self.stations = (self._point * track.spacing).astype(np.float32)

        # The distance transform is only good to a metre or so, and the paint needs centimetres.
        close = self.distance < track.roadside + 8
        places, stations = cells[close], self.stations[close]
        for _ in range(3):
            point = np.rint(stations / track.spacing).astype(int) % len(line)
            local = (places - line[point]) * across[point]
            stretch = np.maximum(1 - track.curvatures[point] * local.imag, 0.4)
            stations = point * track.spacing + local.real / stretch
        self.stations[close], self.offsets[close] = stations % track.length, -local.imag
        self.distance[close] = abs(local.imag)
        self._beside = self._point + (self.offsets > 0) * np.int32(len(line))

    def _near(self, kind: Feature, softness: int) -> np.ndarray:
        """How far each cell lies beside a feature, from 0 to 1."""
        beside = self.track.has(kind).astype(np.float32).take(self._beside)
        return cv2.blur(cv2.blur(beside, (softness, softness)), (softness, softness))

    def _dirt(self) -> np.ndarray:
        """Bare ground beside the road, and tracks that carry straight on from it."""
        track = self.track
        dirt = self._near("dirt", 5) * ramp(self.distance, track.roadside + 12, track.roadside + 8)
        for stretch in track.plan.stretches:
            if stretch.kind == "dirt" and stretch.side != "both":
                aside = (track.plan.width + _DIRT_ROAD_WIDTH) / (4 if stretch.side == "right" else -4)
                start = track.place(stretch.begin, aside) - self.origin
                end = start + track.direction(stretch.begin) * _DIRT_ROAD_LENGTH
                ends = [(round(at.real), round(at.imag)) for at in (start, end)]
                cv2.line(dirt, ends[0], ends[1], (1.0,), _DIRT_ROAD_WIDTH)
        return cv2.blur(dirt, (3, 3))

    def _raise_land(self) -> None:
        track, hills = self.track, self.track.plan.look.hills
        beyond = self.distance - (track.roadside + _LEVEL_BEYOND_ROADSIDE)
        beyond -= self._near("bridge", 9) * max(track.bridge_side - track.roadside, 0)
        broad, mounds, crags = self.noise(70), self.noise(16), self.noise(4)
        rise = hills * ramp(beyond, 4, 60) * np.maximum(0.35 + 0.45 * broad + 0.07 * mounds, 0)
        rise += hills * ramp(beyond, 45, 125) * (1.1 + 0.3 * broad)
        rise += hills * ramp(beyond, 0, 12) * 0.07 * np.maximum(mounds, -0.2)
        rise += self._near("bank", 17) * ramp(beyond + mounds, 3, 20) * (9 + 2 * broad + mounds + crags / 6)
        cliff = ramp(beyond - 0.5 * abs(crags), 0, 3.5) * (11 + 2.5 * mounds + 0.6 * crags)
        rise += self._near("cliff", 5) * cliff
        rise -= self._near("drop", 15) * (rise + 25 * ramp(beyond, 0, 50))
        rise *= 1 - ramp(cv2.blur(self.dirt, (13, 13)), 0, 0.6)

        lake = self._near("water", 21) * ramp(beyond + 2 * mounds, 2, 12)
        lake = np.maximum(lake, self._near("bridge", 9) * ramp(beyond, -1, 1)) * (1 - self.dirt)
        lake *= ramp(beyond + 8 * broad, 115, 70)
        rise = rise * (1 - lake) ** 2 + 1.6 * _WATER_LEVEL * lake
        self.water = ramp(rise, _WATER_LEVEL + 0.15, _WATER_LEVEL) * (lake > 0.3)
        rise += self.water * (_WATER_LEVEL - rise)

        along = np.arange(len(track.line)) * track.spacing
        road = np.interp(self.stations, along, track.heights, period=track.length).astype(np.float32)
        between_roads = cv2.blur(cv2.blur(road, (21, 21)), (21, 21))
        self.heights = road + ramp(beyond, 0, 8) * (between_roads - road) + rise * (beyond > 0)
