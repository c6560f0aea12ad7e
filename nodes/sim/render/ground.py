"""Projecting the land: each column of the picture is one slice through the heights."""

import cv2
import numpy as np

from msgs.images import HEIGHT, WIDTH
from nodes.camera import CENTRE_COLUMN
from nodes.sim.render.light import Light
from nodes.sim.render.paint import filled, gains, modulate, noise, sample, sample_at
from nodes.sim.render.road import OVERLAP, Road
from nodes.sim.render.terrain import Terrain
from nodes.sim.render.view import FOCAL_ACROSS, FOCAL_DOWN, Canvas, View

FARTHEST = 330.0
_FINER = 2  # Colours for each metre of land.
_SLICES = WIDTH // 2
_DEPTHS = (np.geomspace(4.2, FARTHEST + 3, 84) - 3).astype(np.float32)
_LEFTWARDS = ((CENTRE_COLUMN - (np.arange(_SLICES) * 2 + 0.5)) / FOCAL_ACROSS).astype(np.float32)
# All slices are searched in one call, each in a range of numbers of its own.
_LANES = np.arange(_SLICES)[:, None] * 1024.0
_LANE_ROWS = _LANES - np.arange(HEIGHT - 1, -1, -1)
_NEARNESS = np.tile(1 / _DEPTHS.astype(float), _SLICES)


class Ground:
    def __init__(self, terrain: Terrain, light: Light, random: np.random.Generator) -> None:
        self._origin, self._heights = terrain.origin, terrain.heights
        self._start = complex(terrain.track.line[0])
        colours = terrain.colours()
        self._road = road = Road(terrain, colours, light, random)
        self._colours = _roughened(colours, terrain, random)
        modulate(self._colours, light.over_terrain(self._colours.shape[1::-1]))
        self._fog = terrain.track.plan.look.fog / FARTHEST
        self._haze = filled((HEIGHT, _SLICES), terrain.track.plan.look.haze)

        # Where two stretches of road are equally near, the offset jumps and the strip cannot be used.
        jumps = cv2.morphologyEx(terrain.offsets, cv2.MORPH_GRADIENT, np.ones((3, 3))) > 4
        stations = terrain.stations
        rejoined = np.where(stations < OVERLAP, stations + terrain.track.length, stations)
        leaps = [cv2.morphologyEx(each, cv2.MORPH_GRADIENT, np.ones((3, 3))) for each in (stations, rejoined)]
        on_strip = (terrain.distance < road.half_width - 1) & ~jumps & (np.minimum(*leaps) < 12)
        rows = [each * road.rows_per_metre + 1.5 for each in (stations, rejoined)]
        self._survey = np.dstack([*rows, road.column_of(terrain.offsets), on_strip]).astype(np.float32)

    def height_at(self, places: np.ndarray) -> np.ndarray:
        return sample_at(self._heights, places[None] - self._origin)[0]

    def draw(self, canvas: Canvas, view: View) -> np.ndarray:
        """Fill the picture below the skyline, and return the skyline's row in each column."""
        eye, rays = view.place - self._origin, view.direction * (1 + 1j * _LEFTWARDS)
        east, north = np.ascontiguousarray(rays.real), np.ascontiguousarray(rays.imag)
        heights = sample(
            self._heights, east[:, None] * _DEPTHS + eye.real, north[:, None] * _DEPTHS + eye.imag
        )
        # Minus the row of the highest land so far: land that does not raise it is hidden.
        reach = np.maximum.accumulate((heights - view.height) * (FOCAL_DOWN / _DEPTHS) - view.horizon, axis=1)
        reach = np.clip(reach, -800, 200)
        skyline = -reach[:, -1]
        top = min(max(int(skyline.min()), 0), HEIGHT - 2)
        found = np.interp(
            np.minimum(_LANE_ROWS[:, : HEIGHT - top], _LANES - skyline[:, None] - 0.01),
            (reach + _LANES).ravel(),
            _NEARNESS,
        )
        nearness = cv2.rotate(found.astype(np.float32), cv2.ROTATE_90_COUNTERCLOCKWISE)
        depths = 1 / nearness
        columns, rows = depths * east + eye.real, depths * north + eye.imag

        picture, size = canvas.picture[top:], (WIDTH, HEIGHT - top)
        canvas.nearness[:top] = 0
        cv2.resize(nearness, size, canvas.nearness[top:])
        survey = cv2.split(sample(self._survey, columns, rows))
        on_strip = cv2.compare(survey[3], 0.99, cv2.CMP_GT)
        if len(open_rows := np.flatnonzero(on_strip.min(axis=1) == 0)):
            land = slice(0, open_rows[-1] + 1)
            cv2.resize(self._land(columns[land], rows[land], depths[land]), (WIDTH, land.stop), picture[land])
        if len(road_rows := np.flatnonzero(on_strip.max(axis=1))):
            road = slice(road_rows[0], None)
            along = survey[abs(view.place - self._start) < OVERLAP / 2]
            shown = cv2.compare(_widened(on_strip[road]), 254, cv2.CMP_GT)
            cv2.copyTo(
                self._strip(survey[2][road], along[road], canvas.nearness[top:][road]), shown, picture[road]
            )
        return _widened(skyline[None])[0]

    def _land(self, columns: np.ndarray, rows: np.ndarray, depths: np.ndarray) -> np.ndarray:
        haze = depths * self._fog
        return cv2.blendLinear(
            sample(self._colours, columns * _FINER + 0.5, rows * _FINER + 0.5),
            self._haze[: len(rows)],
            1 - haze,
            haze,
        )

    def _strip(self, across: np.ndarray, along: np.ndarray, nearness: np.ndarray) -> np.ndarray:
        finest = _widened(across)
        columns = finest.copy()
        for beyond, scale, shift in self._road.copies:
            cv2.copyTo(finest * scale + shift, cv2.compare(nearness, beyond, cv2.CMP_LT), columns)
        return sample(self._road.texture, columns, _widened(along))


def _roughened(colours: np.ndarray, terrain: Terrain, random: np.random.Generator) -> np.ndarray:
    """Finer colours, with a grain that is strong on rock and absent on water."""
    roughness = (0.08 + 0.1 * np.minimum(terrain.steepness, 1.6)) * (1 - terrain.water)
    colours, roughness = (cv2.resize(each, None, fx=_FINER, fy=_FINER) for each in (colours, roughness))
    modulate(colours, gains(1 + roughness * noise(random, colours.shape, 1)))
    return colours


def _widened(slices: np.ndarray) -> np.ndarray:
    return cv2.resize(slices, (WIDTH, len(slices)))
