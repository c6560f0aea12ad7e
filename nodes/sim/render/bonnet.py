"""The car's own bonnet, which the side cameras see off to one side."""

import cv2
import numpy as np

from msgs.images import HEIGHT, WIDTH
from nodes.camera import BONNET_ROW, Camera
from nodes.sim.plan import Colour
from nodes.sim.render.paint import rgba

_FINER = 4
# Outlines as (column, row), after real frames.
_FRONT = [(34, 161), (47, 154), (105, 144), (118, 140), (140, 137.5), (160, 137), (180, 137.5), (197, 141)]
_FRONT += [(207, 145), (255, 154), (266, 161)]
_SCUTTLE = [(88, 161), (104, 156), (124, 152.5), (160, 151), (196, 152.5), (214, 156), (230, 161)]
_WING = [(185, 161), (187, 153), (195, 146), (222, 142), (250, 139), (280, 137), (331, 137), (331, 161)]
_LAMP = [(200, 149), (208, 144.5), (220, 143.5), (216, 152), (205, 156)]
_SEAMS = [[(225, 143), (240, 152), (260, 161)], [(303, 161), (304, 153), (331, 150)]]
_MIRROR_COLUMN = 155  # The right camera sees the left one's wing, reflected about this.


class Bonnet:
    def __init__(self, colour: Colour, camera: Camera) -> None:
        picture = np.zeros(((HEIGHT - BONNET_ROW) * _FINER, WIDTH * _FINER, 4), np.uint8)

        def at(outline: list, lower: float = 0) -> list[np.ndarray]:
            points = np.array(outline, float) + np.array([0, lower - BONNET_ROW])
            if camera == "right":
                points[:, 0] = 2 * _MIRROR_COLUMN - points[:, 0]
            return [np.rint(points * _FINER).astype(np.int32)]

        for lower, gain in (0, 0.86), (2, 1.0), (7, 0.9), (10, 1.04):
            cv2.fillPoly(picture, at(_FRONT if camera == "center" else _WING, lower), rgba(colour, gain))
        if camera == "center":
            cv2.fillPoly(picture, at(_SCUTTLE), rgba((34, 32, 28)))
            cv2.fillPoly(picture, at(_SCUTTLE, 2), rgba([sum(colour) / 3] * 3, 1.25))
            cv2.polylines(picture, at(_SCUTTLE[1:-1], 6), False, rgba(colour, 0.5), 2)
        else:
            cv2.fillPoly(picture, at(_LAMP), rgba((240, 240, 236)))
            for seam in _SEAMS:
                cv2.polylines(picture, at(seam), False, rgba(colour, 0.35), 3)
        small = cv2.resize(picture, (WIDTH, HEIGHT - BONNET_ROW), interpolation=cv2.INTER_AREA)
        self._picture = cv2.cvtColor(small, cv2.COLOR_mRGBA2RGBA)
        self._mask = (small[..., 3] > 127).view(np.uint8)

    def draw(self, picture: np.ndarray) -> None:
        cv2.copyTo(self._picture, self._mask, picture[BONNET_ROW:])
