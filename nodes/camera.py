"""The simulator's three parallel cameras, as measured in real frames."""

import math
from typing import Literal

import numpy as np

from msgs.images import HEIGHT, WIDTH

Camera = Literal["center", "left", "right"]

OFFSETS: dict[Camera, float] = {"center": 0.0, "left": -0.806, "right": 0.825}  # Metres to the right.
FOCAL_LENGTH = 138.6
ABOVE_ROAD = 1.25
AHEAD_OF_ORIGIN = 1.0
HORIZON_ROW = 63.8
BONNET_ROW = 134
CENTRE_COLUMN, CENTRE_ROW = (WIDTH - 1) / 2, (HEIGHT - 1) / 2
PITCH = math.atan((CENTRE_ROW - HORIZON_ROW) / FOCAL_LENGTH)

# Takes a direction (right, down, ahead) from a level camera to homogeneous (column, row, 1).
PROJECTION = np.array(
    [[FOCAL_LENGTH, 0, CENTRE_COLUMN], [0, FOCAL_LENGTH, CENTRE_ROW], [0, 0, 1]]
) @ np.array([[1, 0, 0], [0, math.cos(PITCH), -math.sin(PITCH)], [0, math.sin(PITCH), math.cos(PITCH)]])


def road_to_pixels(ahead: np.ndarray, right: np.ndarray) -> np.ndarray:
    """The (column, row) of points on a flat road, given in metres from the camera."""
    column, row, depth = PROJECTION @ np.stack([right, np.full(len(ahead), ABOVE_ROAD), ahead])
    return np.stack([column / depth, row / depth], axis=1)
