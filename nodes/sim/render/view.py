"""Where a camera stands, and the frame that it is filling.

The real cameras are pitched down. A level camera, set back a little and centred on the horizon, sees the
road in exactly the same pixels and keeps upright things upright, so each column is one slice of land.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from msgs.images import HEIGHT, WIDTH
from nodes.camera import ABOVE_ROAD, CENTRE_COLUMN, FOCAL_LENGTH, HORIZON_ROW, PITCH
from nodes.sim.render.paint import NEUTRAL, packed, unpacked

FOCAL_ACROSS = FOCAL_LENGTH / math.cos(PITCH)
FOCAL_DOWN = FOCAL_ACROSS / math.cos(PITCH)
SET_BACK = ABOVE_ROAD * math.tan(PITCH)
NEAREST = 0.6  # Metres.
STRIDE = 2 * WIDTH


@dataclass(frozen=True)
class View:
    place: complex
    direction: complex
    height: float
    grade: float

    @property
    def horizon(self) -> float:
        """The row of things that are level with the camera."""
        return HORIZON_ROW + FOCAL_DOWN * self.grade

    def local(self, places: np.ndarray) -> np.ndarray:
        """Metres ahead + i metres to the left."""
        return (places - self.place) * self.direction.conjugate()

    def project(self, local: np.ndarray, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The column, row and nearness (1 / depth) of places ahead."""
        nearness = 1 / local.real
        columns = CENTRE_COLUMN - FOCAL_ACROSS * local.imag * nearness
        return columns, self.horizon - FOCAL_DOWN * (heights - self.height) * nearness, nearness


class Canvas:
    """A picture and each pixel's nearness, inside a margin that hides whatever is drawn past the edges."""

    def __init__(self) -> None:
        self._pixels = np.zeros((HEIGHT + 1, STRIDE), np.uint32)
        self._nearness = np.full((HEIGHT + 1, STRIDE), np.inf, np.float32)
        self.picture = unpacked(self._pixels)[1:, :WIDTH]
        self.nearness = self._nearness[1:, :WIDTH]

    @staticmethod
    def spots(columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The numbers by which `plot` knows pixels. A row down adds `STRIDE`."""
        return (rows + 1) * STRIDE + columns

    def hides(self, spots: np.ndarray, nearness: np.ndarray) -> np.ndarray:
        """Which of these are in the picture, but behind something."""
        there = self._nearness.take(spots, mode="clip")
        return (there > nearness) & (there < np.inf)

    def plot(self, spots: np.ndarray, nearness: np.ndarray, colours: np.ndarray, light: np.ndarray) -> None:
        """Draw the packed colours that nothing hides, later ones on top."""
        if len(spots):
            # Hidden pixels all go to the first spot, in the margin, which is quicker than leaving them out.
            spots = spots * (self._nearness.take(spots, mode="clip") < nearness)
            lit = cv2.multiply(unpacked(colours[None]), unpacked(light[None]), scale=1 / NEUTRAL)
            self._pixels.ravel()[spots] = packed(lit)[0]
            self._nearness.ravel()[spots] = nearness
            self._nearness[0, 0] = np.inf


def runs(starts: np.ndarray, counts: np.ndarray, step: int = 1) -> np.ndarray:
    """Ranges of `counts` numbers from each of `starts`, end to end."""
    before = counts.cumsum() - counts
    return (starts - before * step).repeat(counts) + np.arange(0, counts.sum() * step, step)
