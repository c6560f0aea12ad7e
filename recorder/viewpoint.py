"""What the centre camera would have seen from a slightly different place.

The world is taken to be flat ground below the horizon and infinitely far above it. A pose is a `shift`
in metres to the right and a `yaw` in radians to the right.
"""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from msgs import BadMessage
from msgs.images import HEIGHT, WIDTH, decode_image
from nodes.camera import ABOVE_ROAD, BONNET_ROW, HORIZON_ROW, OFFSETS, PROJECTION, Camera

if TYPE_CHECKING:
    from recorder.data import Recording

ALL_ROWS = (0, HEIGHT)
_FIRST_GROUND_ROW = math.ceil(HORIZON_ROW)
_TO_DIRECTION = np.linalg.inv(PROJECTION)
_FROM_HALF = np.array([[2, 0, 0.5], [0, 2, 0.5], [0, 0, 1]])
_TO_HALF = np.linalg.inv(_FROM_HALF)


def nearest_camera(shift: float, cameras: Iterable[Camera] = OFFSETS) -> Camera:
    return min(cameras, key=lambda camera: abs(OFFSETS[camera] - shift))


def homography(shift: float, yaw: float) -> np.ndarray:
    """Takes a pixel of the ground in the new view to the same spot in the real one."""
    cos, sin = math.cos(yaw), math.sin(yaw)
    return PROJECTION @ np.array([[cos, shift / ABOVE_ROAD, sin], [0, 1, 0], [-sin, 0, cos]]) @ _TO_DIRECTION


def warp(image: np.ndarray, shift: float, yaw: float, rows: tuple[int, int] = ALL_ROWS) -> np.ndarray:
    """The picture from a pose relative to the camera that took it, with its bonnet left in place.

    The result is a whole frame, but only `rows` are drawn; the rest is black.
    The image may be half the size, with `rows` in its own pixels.
    """
    import cv2

    first, last = rows
    result = np.zeros_like(image)
    shrink = WIDTH // image.shape[1]
    ground_row, bonnet_row = _FIRST_GROUND_ROW // shrink, BONNET_ROW // shrink
    scenery = image[:bonnet_row]  # So that the bonnet is never smeared over the road.
    for top, bottom, moved in (0, ground_row, 0.0), (ground_row, bonnet_row, shift):
        top, bottom = max(top, first), min(bottom, last)
        if top < bottom:
            matrix = homography(moved, yaw)
            if shrink == 2:
                matrix = _TO_HALF @ matrix @ _FROM_HALF
            matrix[:, 2] += top * matrix[:, 1]
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            size = (image.shape[1], bottom - top)
            cv2.warpPerspective(scenery, matrix, size, result[top:bottom], flags, cv2.BORDER_REPLICATE)
    bonnet = slice(max(first, bonnet_row), last)
    result[bonnet] = image[bonnet]
    return result


def view(
    recording: "Recording", row: int, shift: float, yaw: float, rows: tuple[int, int] = ALL_ROWS
) -> np.ndarray:
    """A row of a recording from a pose relative to its centre camera, warped from the nearest camera.

    Raises `BadMessage` if a picture that it needs is missing or broken.
    """
    sides: tuple[Camera, ...] = ("left", "right")
    camera = nearest_camera(shift, ["center", *(side for side in sides if recording.has(row, side))])
    result = warp(_picture(recording, row, camera), shift - OFFSETS[camera], yaw, rows)
    if camera != "center" and rows[1] > BONNET_ROW:
        # A side camera's bonnet is off-centre, which would give the shift away.
        bonnet = slice(max(rows[0], BONNET_ROW), rows[1])
        result[bonnet] = _picture(recording, row, "center")[bonnet]
    return result


def _picture(recording: "Recording", row: int, camera: Camera) -> np.ndarray:
    if not (jpeg := recording.jpeg(row, camera)):
        raise BadMessage("the picture is missing")
    return decode_image(jpeg)
