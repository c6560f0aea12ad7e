"""Sunlight on slopes, and the shadows of hills and trees."""

import cmath
import math

import cv2
import numpy as np

from nodes.sim.render.paint import NEUTRAL, packed, sample_at
from nodes.sim.render.props import Props
from nodes.sim.render.terrain import Terrain

_PER_METRE = 4
_SHADOW_TINT = np.array([0.85, 1.0, 1.3, 1.0])  # Shade is lit by the blue sky.
_SHARP_WITHIN = 30  # Metres from the road; trees further off cast no shadow worth drawing.


class Light:
    def __init__(self, terrain: Terrain, props: Props) -> None:
        self._terrain, look = terrain, terrain.track.plan.look
        self.towards_sun = cmath.rect(1, math.radians(look.sun_bearing))
        self._climb = math.tan(math.radians(look.sun_elevation))
        # The share of direct sun that level ground gets is NEUTRAL; a slope that faces the sun gets more.
        direct = np.arange(256)[:, None] / NEUTRAL
        ambient = (1 - look.shadows) * _SHADOW_TINT**look.shadows
        factors = look.brightness * (ambient + (1 - ambient) * direct)
        self._table = np.clip(factors * NEUTRAL, 0, 255).astype(np.uint8)[None]

        uphill = terrain.slopes[0] * self.towards_sun.real + terrain.slopes[1] * self.towards_sun.imag
        facing = np.maximum(1 - uphill / self._climb, 0) / np.sqrt(1 + terrain.steepness**2)
        self._sun = self._enlarged(cv2.convertScaleAbs(facing, alpha=NEUTRAL))
        self._shade_behind_hills()
        self._shade_stretches()
        self._shade_under(props)

    def gains(self, places: np.ndarray) -> np.ndarray:
        """The light on a grid of places, as a picture for `modulate`."""
        return self._tinted(sample_at(self._sun, self._pixel(places)))

    def on_things(self, places: np.ndarray) -> np.ndarray:
        """The packed light on upright things, which catch some sun even where the ground does not."""
        sun = sample_at(self._sun, self._pixel(places[None]))
        return packed(self._tinted(np.clip(sun, NEUTRAL // 4, NEUTRAL)))[0]

    def over_terrain(self, size: tuple[int, int]) -> np.ndarray:
        return self._tinted(cv2.resize(self._sun, size, interpolation=cv2.INTER_AREA))

    def _tinted(self, sun: np.ndarray) -> np.ndarray:
        return self._table.view(np.uint32).ravel().take(sun)[..., None].view(np.uint8)

    def _pixel(self, places: np.ndarray) -> np.ndarray:
        return (places - self._terrain.origin + (0.5 + 0.5j)) * _PER_METRE - (0.5 + 0.5j)

    @staticmethod
    def _enlarged(cells: np.ndarray) -> np.ndarray:
        return cv2.resize(cells, None, fx=_PER_METRE, fy=_PER_METRE)

    def _shade_behind_hills(self) -> None:
        """Carry the top of each shadow away from the sun, twice as far in each round."""
        heights = self._terrain.heights
        shadow_top = heights
        for metres in 1, 2, 4, 8, 16, 32:
            step = self.towards_sun * metres
            shift = np.array([[1, 0, -step.real], [0, 1, -step.imag]])
            sunward = cv2.warpAffine(shadow_top, shift, heights.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
            shadow_top = np.maximum(shadow_top, sunward - metres * self._climb)
        depth = self._enlarged(cv2.convertScaleAbs(shadow_top - heights, alpha=40))
        self._sun = cv2.subtract(self._sun, cv2.threshold(depth, 30, 255, cv2.THRESH_BINARY)[1])

    def _shade_stretches(self) -> None:
        track = self._terrain.track
        for side, shaded in zip((-1, 1), track.has("shade"), strict=True):
            centres = track.line - 1j * track.directions * side * track.roadside * 0.75
            for at in self._pixel(centres[shaded][::6]).tolist():
                cv2.circle(
                    self._sun, (round(at.real), round(at.imag)), round(track.roadside * _PER_METRE), (0,), -1
                )

    def _shade_under(self, props: Props) -> None:
        """Lay each plant's own outline on the ground."""
        cells = props.places - self._terrain.origin
        close = self._terrain.distance[cells.imag.astype(int), cells.real.astype(int)] < _SHARP_WITHIN
        outlines = [
            cv2.resize(art.picture[..., 3], (48, 48), interpolation=cv2.INTER_AREA) for art in props.arts
        ]
        for at, kind, size in zip(
            self._pixel(props.places[close]), props.kinds[close], props.sizes[close], strict=True
        ):
            rows, columns = props.arts[kind].picture.shape[:2]
            up = -self.towards_sun * size * _PER_METRE / max(self._climb, 0.5)
            across = 1j * self.towards_sun * size * _PER_METRE * columns / rows
            corners = at + np.array([-across / 2, across / 2, up - across / 2, up + across / 2])
            left, top = int(corners.real.min()), int(corners.imag.min())
            patch = self._sun[top : int(corners.imag.max()) + 2, left : int(corners.real.max()) + 2]
            first = corners[2] - complex(left, top)
            matrix = np.array([across / 48, -up / 48, first])
            shadow = cv2.warpAffine(outlines[kind], np.stack([matrix.real, matrix.imag]), patch.shape[::-1])
            patch[:] = cv2.multiply(patch, 255 - shadow, scale=1 / 255)
