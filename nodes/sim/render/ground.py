"""Projecting the land: each column of the picture is one slice through the heights."""

import cv2
import numpy as np

from msgs.images import HEIGHT, WIDTH
from nodes.sim.plan import Look
from nodes.sim.render.light import Light
from nodes.sim.render.paint import filled, gains, modulate, noise, sample, sample_at
from nodes.sim.render.road import OVERLAP, Road
from nodes.sim.render.terrain import Terrain
from nodes.sim.render.view import FOCAL_ACROSS, FOCAL_DOWN, Canvas, View

FARTHEST = 330.0
_CLEAR = 50.0  # Metres without haze.
_FINER = 2  # Colours for each metre of land.
_WHOLLY = 0.99
_SLICES = 96
_DEPTHS = (np.geomspace(4.2, FARTHEST + 3, 84) - 3).astype(np.float32)
_LEFTWARDS = ((0.5 - (np.arange(_SLICES) + 0.5) / _SLICES) * WIDTH / FOCAL_ACROSS).astype(np.float32)
# All slices are searched in one call, each in a range of numbers of its own.
_LANE = 1024.0
_LANES = np.arange(_SLICES)[:, None] * _LANE
_LANE_ROWS = _LANES - np.arange(HEIGHT - 1.5, 0, -2)
_ROWS_PER_METRE = FOCAL_DOWN / _DEPTHS
_NEARNESS = np.tile(1 / _DEPTHS.astype(float), _SLICES)


class Ground:
    def __init__(self, terrain: Terrain, light: Light, random: np.random.Generator) -> None:
        self._origin, self._heights = terrain.origin, terrain.heights
        self._start = complex(terrain.track.line[0])
        colours = terrain.colours()
        self._road = road = Road(terrain, colours, light, random)
        self._colours = _roughened(colours, terrain, random)
        modulate(self._colours, light.over_terrain(self._colours.shape[1::-1]))
        self._look = terrain.track.plan.look
        self._haze = filled((HEIGHT, WIDTH // 2), self._look.haze)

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
        east, north = rays.real.copy(), rays.imag.copy()
        heights = sample(
            self._heights, east[:, None] * _DEPTHS + eye.real, north[:, None] * _DEPTHS + eye.imag
        )
        nearness, skyline = _visible_land(heights, view)
        depths = 1 / nearness
        columns, rows = depths * east + eye.real, depths * north + eye.imag

        top = HEIGHT - 2 * len(nearness)
        canvas.nearness[:top] = 0
        _enlarged(nearness, into=canvas.nearness[top:])
        picture = canvas.picture[top:]
        *alongs, across, on_strip = cv2.split(sample(self._survey, columns, rows))
        whole = on_strip >= _WHOLLY
        if land := _down_to_last(~whole):
            colours = self._land(columns[:land], rows[:land], depths[:land])
            cv2.resize(colours, (WIDTH, len(colours)), picture[: len(colours)])
        if road := _down_to_last(whole[::-1]):
            along = alongs[abs(view.place - self._start) < OVERLAP / 2]
            strip = self._strip(across[-road:], along[-road:], nearness[-road:], canvas.nearness[-2 * road :])
            shown = _enlarged(on_strip[-road:]) >= _WHOLLY
            cv2.copyTo(strip, shown.view(np.uint8), picture[-2 * road :])
        return cv2.resize(skyline[None], (WIDTH, 1))[0]

    def _land(self, columns: np.ndarray, rows: np.ndarray, depths: np.ndarray) -> np.ndarray:
        """At half the picture's width, which is as sharp as the land's colours are."""
        coarse = columns * _FINER + 0.5, rows * _FINER + 0.5, haziness(depths, self._look)
        columns, rows, haze = (_enlarged(each, WIDTH // 2) for each in coarse)
        colours = sample(self._colours, columns, rows)
        if far := 2 * _down_to_last(depths > _CLEAR):
            cv2.blendLinear(colours[:far], self._haze[:far], 1 - haze[:far], haze[:far], colours[:far])
        return colours

    def _strip(
        self, across: np.ndarray, along: np.ndarray, coarse: np.ndarray, fine: np.ndarray
    ) -> np.ndarray:
        """`coarse` and `fine` are the nearness of the samples and of the pixels."""
        columns = _enlarged(across)
        for beyond, scale, shift in self._road.copies:
            if far := _down_to_last(coarse < beyond):
                coarser = _enlarged(across[:far] * scale + shift)
                cv2.copyTo(coarser, (fine[: 2 * far] < beyond).view(np.uint8), columns[: 2 * far])
        return sample(self._road.texture, columns, _enlarged(along))


def _down_to_last(flags: np.ndarray) -> int:
    """How many rows hold every flag, with one to spare for enlarging."""
    rows = np.flatnonzero(flags.any(axis=1))
    return min(int(rows[-1]) + 2, len(flags)) if len(rows) else 0


def _visible_land(heights: np.ndarray, view: View) -> tuple[np.ndarray, np.ndarray]:
    """From heights along each slice: the nearness of each pair of rows with land, and the slice's top row."""
    # Minus the row of the highest land so far: land that does not raise it is hidden.
    reach = np.maximum.accumulate((heights - view.height) * _ROWS_PER_METRE - view.horizon, axis=1)
    reach = reach.clip(-_LANE / 2, _LANE / 4)
    skyline = -reach[:, -1]
    pairs = (HEIGHT + 1 - min(max(int(skyline.min()), 0), HEIGHT - 2)) // 2
    wanted = np.minimum(_LANE_ROWS[:, :pairs], _LANES - skyline[:, None] - 0.01)
    found = np.interp(wanted, (reach + _LANES).ravel(), _NEARNESS)
    return cv2.rotate(found.astype(np.float32), cv2.ROTATE_90_COUNTERCLOCKWISE), skyline


def haziness(depths: np.ndarray, look: Look) -> np.ndarray:
    """The share of haze in the colour of things this far off."""
    return np.clip(depths - _CLEAR, 0, FARTHEST - _CLEAR) * (look.fog / (FARTHEST - _CLEAR))


def _roughened(colours: np.ndarray, terrain: Terrain, random: np.random.Generator) -> np.ndarray:
    """Finer colours, with a grain that is strong on rock and absent on water."""
    roughness = (0.08 + 0.1 * np.minimum(terrain.steepness, 1.6)) * (1 - terrain.water)
    colours, roughness = (cv2.resize(each, None, fx=_FINER, fy=_FINER) for each in (colours, roughness))
    modulate(colours, gains(1 + roughness * noise(random, colours.shape, 1)))
    return colours


def _enlarged(samples: np.ndarray, width: int = WIDTH, into: np.ndarray | None = None) -> np.ndarray:
    """From a sample for each slice and pair of rows, to pixels."""
    return cv2.resize(samples, (width, 2 * len(samples)), into)
