"""The road and its verges, painted as one long straight strip."""

import functools

import cv2
import numpy as np

from nodes.sim.render.light import Light
from nodes.sim.render.paint import cover, filled, gains, modulate, noise, packed, ramp, rgba, sample_at
from nodes.sim.render.terrain import Terrain

_ACROSS = 0.04  # Metres for each column.
_ROWS_PER_POINT = 4
_BEYOND_ROADSIDE = 3.0
_TILE = 512  # Rows after which the grain repeats.
OVERLAP = 60.0  # Metres of the lap that are painted again at the end, so that the join is never close by.
# Coarser copies, which keep distant paint from sparkling: (used beyond metres, times narrower, rows blurred).
_COPIES = ((7.5, 3, 4), (17.0, 8, 10))
_VERGE_IN_SHADE = np.array([0.33, 0.41, 0.5])


class Road:
    """`texture` has a row for each step of station and a column for each step of offset."""

    def __init__(
        self, terrain: Terrain, ground: np.ndarray, light: Light, random: np.random.Generator
    ) -> None:
        self._track = track = terrain.track
        self._look, self._random = track.plan.look, random
        self._edge = track.plan.width / 2
        self.half_width = max(track.roadside + _BEYOND_ROADSIDE, track.bridge_side + 2)
        self.columns = 24 * round(2 * self.half_width / _ACROSS / 24)
        self.rows_per_metre = _ROWS_PER_POINT / track.spacing
        self._points = np.arange(len(track.line) + round(OVERLAP / track.spacing) + 4) % len(track.line)
        self._offsets = (np.arange(self.columns) - (self.columns - 1) / 2) * _ACROSS

        strip = self._enlarged(sample_at(ground, self._places(8) - terrain.origin), 1)
        self._lay_asphalt(strip, light)
        strip = self._enlarged(strip, _ROWS_PER_POINT)
        self._mark(strip)
        modulate(strip, self._grain())
        self._lay_cobbles(strip)
        modulate(strip, self._enlarged(light.gains(self._places(6)), _ROWS_PER_POINT))
        self.texture, self.copies = self._with_copies(strip)

    def column_of(self, offsets: np.ndarray) -> np.ndarray:
        return np.clip(offsets / _ACROSS + (self.columns - 1) / 2, 0, self.columns - 1)

    def _places(self, columns_each: int) -> np.ndarray:
        offsets = self._offsets.reshape(-1, columns_each).mean(axis=1)
        track, points = self._track, self._points
        return track.line[points, None] - 1j * track.directions[points, None] * offsets

    def _enlarged(self, picture: np.ndarray, rows_per_point: int) -> np.ndarray:
        return cv2.resize(picture, (self.columns, len(self._points) * rows_per_point))

    def _band(self, inner: float, outer: float) -> slice:
        return slice(*np.searchsorted(self._offsets, sorted((inner, outer))))

    def _lay_asphalt(self, strip: np.ndarray, light: Light) -> None:
        """Everything that changes slowly along the road, with one row for each point."""
        track, look, edge, pixels = self._track, self._look, self._edge, packed(strip)
        paved = edge + look.shoulder
        pixels[:, self._band(-paved, paved)] = _pixel(look.road)
        for side, dirt in zip((-1, 1), track.has("dirt")[:, self._points], strict=True):
            # The verge leans towards the road, so one side is bright where the other is in shade.
            sunward = (side * 1j * track.directions[self._points] / light.towards_sun).real
            shade = look.verge_lean * ramp(sunward, 0.55, -0.85)[:, None]
            verge = np.array(look.verge) * (1 + shade * (_VERGE_IN_SHADE - 1))
            for inner, outer, gain in (0, 0.14, 0.72), (0.14, 0.9, 1.0), (0.9, 1, 1.1):
                band = self._band(*(side * (paved + look.verge_width * at) for at in (inner, outer)))
                strip[:, band, :3] = np.minimum(verge * gain, 255).astype(np.uint8)[:, None]
            if look.edge_line:
                border = np.array(look.road) * (1 - look.line_border)
                for colour, half in (
                    (border, look.line_width / 2 + 0.14),
                    (look.edge_line, look.line_width / 2),
                ):
                    pixels[:, self._band(side * edge - half, side * edge + half)] = _pixel(colour)
            spread = cv2.blur(dirt.astype(np.float32)[:, None], (1, 7))
            if len(rows := np.flatnonzero(spread > 0.01)):
                ragged = side * self._offsets + 0.18 * noise(self._random, (len(rows), self.columns), 5, 20)
                strip[rows] = cover(
                    strip[rows], look.dirt, spread[rows] * ramp(ragged, edge - 0.8, edge + 0.1)
                )
        wear = 0.05 * noise(self._random, (len(strip), 1), 120)
        wear = wear + 0.16 * look.streaks * noise(self._random, strip.shape, 60, 9) * (
            abs(self._offsets) < paved
        )
        glare = (track.directions[self._points, None] / light.towards_sun).real ** 4
        modulate(strip, gains(1 + wear + 0.4 * look.sheen * glare * ramp(abs(self._offsets), paved + 2, 0)))

    def _mark(self, strip: np.ndarray) -> None:
        look, edge, pixels = self._look, self._edge, packed(strip)
        metres = np.arange(len(strip)) / self.rows_per_metre
        kerbs = self._track.has("kerb") & ~self._track.has("dirt")
        for side, kerb in zip((-1, 1), self._by_row(kerbs), strict=True):
            band = self._band(side * (edge + 0.2), side * (edge + 0.2 + max(look.shoulder, 0.7)))
            pixels[kerb, band] = np.where(
                metres[kerb] % 0.75 < 0.375, _pixel(look.kerb), _pixel((245, 232, 220))
            )[:, None]
        drawn = metres % 5 < 2.8 if look.centre_line == "dashed" else slice(None)
        for middle in {"none": (), "double": (-0.16, 0.16)}.get(look.centre_line, (0.0,)):
            pixels[drawn, self._band(middle - 0.08, middle + 0.08)] = _pixel(look.centre_colour)

    def _by_row(self, flags: np.ndarray) -> np.ndarray:
        return flags[:, self._points].repeat(_ROWS_PER_POINT, axis=1)

    def _grain(self) -> np.ndarray:
        look, distance = self._look, abs(self._offsets)
        speckle = functools.partial(noise, self._random, (_TILE, self.columns))
        asphalt = look.grain * (0.21 * speckle(1, 1) + 0.1 * speckle(2.5, 4) + 0.045 * speckle(9, 20))
        rough = 0.07 * speckle(2, 3) + 0.09 * speckle(7, 9)
        verge = 0.25 * rough + 0.4 * look.verge_litter * np.tanh(2 * speckle(1.5, 3))
        paved, roadside = self._edge + look.shoulder, self._track.roadside
        asphalt *= np.where(distance < self._edge - 0.3, 1, 0.4)
        return gains(1 + np.where(distance < paved, asphalt, np.where(distance < roadside, verge, rough)))

    def _lay_cobbles(self, strip: np.ndarray) -> None:
        if not len(rows := np.flatnonzero(self._by_row(self._track.has("bridge"))[0])):
            return
        deck = self._band(-self._track.bridge_side - 0.3, self._track.bridge_side + 0.3)
        shape = _TILE, deck.stop - deck.start
        down, across = np.indices(shape)
        across = across + 1.1 * noise(self._random, shape, 4, 9) + 8
        course = (across // 5).astype(int)
        down = down + self._random.uniform(0, 4, course.max() + 1)[course]
        tones = self._random.normal(0.95, 0.14, (_TILE, course.max() + 1))[(down // 3.5).astype(int), course]
        tones = np.where((across % 5 < 1) | (down % 3.5 < 0.6), 1.25, tones)
        stones = cover(
            filled(shape, self._look.cobbles), self._look.road, ramp(noise(self._random, shape, 4, 6), 0, 3)
        )
        modulate(stones, gains(tones + 0.05 * noise(self._random, shape, 14, 30)))
        strip[rows, deck] = stones[rows % _TILE]

    def _with_copies(self, strip: np.ndarray) -> tuple[np.ndarray, list[tuple[float, float, float]]]:
        """The strip beside its coarser copies, and each copy's first nearness, scale and shift."""
        parts, copies, left = [strip], [], self.columns
        for metres, narrower, blurred in _COPIES:
            narrow = cv2.resize(
                parts[-1], (self.columns // narrower, len(strip)), interpolation=cv2.INTER_AREA
            )
            parts.append(cv2.blur(narrow, (1, blurred)))
            copies.append((1 / metres, 1 / narrower, left + 0.5 / narrower - 0.5))
            left += self.columns // narrower
        return np.hstack(parts), copies


def _pixel(colour: tuple[int, int, int] | np.ndarray) -> np.ndarray:
    return packed(np.array(rgba(colour), np.uint8))
