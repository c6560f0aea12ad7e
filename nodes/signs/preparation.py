"""From the picture of one sign to the network's input. Training and inference both come through here."""

from typing import Annotated, Literal

import cv2
import msgspec
import numpy as np

_GREY = np.full((1, 3), 1 / 3, np.float32)
_ROOTS = np.sqrt(np.arange(256, dtype=np.float32) / 255)
_FLAT = 0.01  # Contrast below this is noise, and is not worth magnifying.


def resize(picture: np.ndarray, size: int) -> np.ndarray:
    """The picture as a square, averaged where it shrinks so that fine detail does not alias."""
    shrinks = max(picture.shape[:2]) > size
    return cv2.resize(picture, (size, size), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def even_contrast(picture: np.ndarray) -> np.ndarray:
    """Each pixel against its neighbourhood's brightness and contrast, so that shade and glare drop out."""
    values = cv2.LUT(picture, _ROOTS)
    values -= _neighbourhood(values)
    values -= np.array(cv2.mean(values)[:3], np.float32)  # The colour of the light.
    contrast = np.sqrt(np.abs(_neighbourhood(values * values)))  # Running sums can dip just below zero.
    return values / (contrast + (0.5 * contrast.mean() + _FLAT))


def _neighbourhood(values: np.ndarray) -> np.ndarray:
    """The mean over the three colours and the pixels nearby."""
    width = len(values) // 4 | 1
    return cv2.blur(cv2.transform(values, _GREY), (width, width))[..., None]


class Preparation(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    size: Annotated[int, msgspec.Meta(ge=16, le=128)] = 40
    normalise: Literal["contrast", "maximum"] = "contrast"

    def __call__(self, picture: np.ndarray) -> np.ndarray:
        """An RGB picture of any size as float32, `size` pixels square."""
        square = resize(picture, self.size)
        if self.normalise == "maximum":
            return square.astype(np.float32) / max(int(square.max()), 1)
        return even_contrast(square)
