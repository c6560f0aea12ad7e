"""Small tools for making textures. Pictures have four channels, which OpenCV samples fastest."""

from collections.abc import Sequence

import cv2
import numpy as np

NEUTRAL = 128  # The byte that `modulate` treats as one.


def noise(random: np.random.Generator, shape: Sequence[int], size: float, width: float = 0) -> np.ndarray:
    """Smooth noise of about unit spread, in blobs `size` pixels tall and, unless told, as wide."""
    rows, columns = shape[:2]
    coarse = random.standard_normal((int(rows / size) + 2, int(columns / (width or size)) + 2), np.float32)
    return cv2.resize(coarse, (columns, rows), interpolation=cv2.INTER_CUBIC)


def ramp(values: np.ndarray, low: float, high: float) -> np.ndarray:
    """Eases from 0 at `low` to 1 at `high`."""
    share = np.clip((values - low) / (high - low), 0, 1)
    return share * share * (3 - 2 * share)


def rgba(colour: Sequence[float] | np.ndarray, gain: float = 1.0) -> tuple[int, int, int, int]:
    red, green, blue = (min(round(channel * gain), 255) for channel in colour)
    return red, green, blue, 255


def filled(shape: Sequence[int], colour: Sequence[float]) -> np.ndarray:
    return unpacked(np.full(shape[:2], packed(np.array(rgba(colour), np.uint8))))


def packed(picture: np.ndarray) -> np.ndarray:
    """The same memory with one number for each pixel."""
    return picture.view(np.uint32)[..., 0]


def unpacked(pixels: np.ndarray) -> np.ndarray:
    return pixels[..., None].view(np.uint8)


def cover(picture: np.ndarray, colour: Sequence[float], share: np.ndarray) -> np.ndarray:
    """The picture with a colour laid over it, by a share for each pixel."""
    share = np.ascontiguousarray(share, np.float32)
    return cv2.blendLinear(filled(picture.shape, colour), picture, share, 1 - share)


def gains(factors: np.ndarray) -> np.ndarray:
    """Factors from 0 to 2, as a picture for `modulate`."""
    return cv2.cvtColor(cv2.convertScaleAbs(np.maximum(factors, 0), alpha=NEUTRAL), cv2.COLOR_GRAY2RGBA)


def modulate(picture: np.ndarray, gain: np.ndarray) -> None:
    """Multiply in place. A shorter `gain` is repeated down the picture."""
    for top in range(0, len(picture), len(gain)):
        part = picture[top : top + len(gain)]
        cv2.multiply(part, gain[: len(part)], part, 1 / NEUTRAL)


def sample(texture: np.ndarray, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return cv2.remap(texture, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def sample_at(texture: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Sample at a grid of complex places, column + i row."""
    if not places.size:
        return np.zeros(places.shape + texture.shape[2:], texture.dtype)
    return sample(texture, places.real.astype(np.float32), places.imag.astype(np.float32))
