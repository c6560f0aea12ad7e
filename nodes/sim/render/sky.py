"""The sky and the far hills, as a panorama."""

import cmath
import math

import cv2
import numpy as np

from msgs.images import HEIGHT, WIDTH
from nodes.camera import CENTRE_COLUMN
from nodes.sim.plan import Look
from nodes.sim.render.paint import cover, filled, noise, ramp
from nodes.sim.render.view import FOCAL_ACROSS, Canvas, View

_AROUND, _ABOVE, _BELOW = 1200, 130, 30  # Pixels of the panorama.
_BEARINGS = np.arctan((np.arange(WIDTH, dtype=np.float32) - CENTRE_COLUMN) / FOCAL_ACROSS)
_COLUMNS = np.tile(_BEARINGS / math.tau * _AROUND, (HEIGHT, 1))
_SQUASH = np.cos(_BEARINGS)
_ROWS = np.arange(HEIGHT, dtype=np.float32)[:, None].repeat(WIDTH, axis=1)
_SQUASHED_ROWS = _ROWS * _SQUASH


class Sky:
    def __init__(self, look: Look, random: np.random.Generator) -> None:
        shape = _ABOVE + _BELOW, _AROUND
        up = np.broadcast_to(_ABOVE - np.arange(shape[0])[:, None], shape)
        sky = cover(filled(shape, look.sky), look.haze, np.exp(-np.maximum(up - 6, 0) / 22))
        # The noise does not wrap round, so it fades out towards the join.
        joined = ramp(_AROUND / 2 - abs(np.arange(_AROUND) - _AROUND / 2), 0, 60)
        puffs = noise(random, shape, 12, 70) + 0.35 * noise(random, shape, 4, 18)
        sky = cover(sky, (238, 238, 240), look.clouds * joined * ramp(puffs, 0.2, 1.6))
        for clearness, size in (0.22, 90), (0.4, 55):
            ridge = noise(random, (1, _AROUND), size) + 0.1 * noise(random, (1, _AROUND), 3)
            tint = np.array(look.haze) * (1 - clearness) + np.array(look.leaves) * clearness
            sky = cover(
                sky,
                tint.tolist(),
                ramp(2 + look.hills * 0.22 * (1.2 - clearness + ridge * joined) - up, 0, 1),
            )
        self._panorama = np.hstack([sky, sky])

    def draw(self, canvas: Canvas, view: View, skyline: np.ndarray) -> None:
        if (count := min(math.ceil(skyline.max()), HEIGHT)) <= 0:
            return
        middle = (-cmath.phase(view.direction) / math.tau - 0.5) % 1 * _AROUND + _AROUND / 2
        rows = _SQUASHED_ROWS[:count] + (_ABOVE - view.horizon * _SQUASH)
        sky = cv2.remap(
            self._panorama, _COLUMNS[:count] + middle, rows, cv2.INTER_NEAREST, None, cv2.BORDER_REPLICATE
        )
        above = (_ROWS[:count] < skyline).view(np.uint8)
        cv2.copyTo(sky, above, canvas.picture[:count])
        cv2.subtract(canvas.nearness[:count], canvas.nearness[:count], canvas.nearness[:count], above)
