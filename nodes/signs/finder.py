"""Where a picture may show a sign. This only proposes; the classifier has the last word."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from nodes.signs.box import Box

SMALLEST = 13  # Pixels. Below this, one digit cannot be told from another.


class _Paint(NamedTuple):
    weights: tuple[float, float, float]  # Of red, green and blue.
    levels: tuple[int, ...]  # Several, as a sign may be dim, or stand before something of a like colour.
    grown: float  # From the painted patch to the whole sign.


_PAINTS = (
    _Paint((1, -1.65, 0.5), (15, 30, 50, 80), 1.08),  # Red, but not brown or orange.
    _Paint((-1.6, 0, 1), (20, 45, 70), 1.1),  # Blue, deeper than the sky.
    _Paint((0.5, 0.5, -1.5), (90, 140), 1.7),  # The yellow heart of a priority road.
)
_LEAST_FILL = 0.42  # A triangle fills half of its box.
_MOST_STRETCH = 1.4
_MOST_PEAK = 4.5  # Times the level at which a patch is outlined.

# Places on an end-of-limit sign, in widths from its middle: along its dark band, and across it.
_BAND = ((-0.3, 0), (0, 0), (0.3, 0))
_WHITE = tuple(
    (along, side * across) for side in (-1, 1) for along, across in ((-0.25, 0.27), (0, 0.35), (0.25, 0.27))
)
_BANDED_SIZES = (14, 16, 18, 21, 24, 28, 33, 39)
_LEAST_CONTRAST = 15


def find(image: np.ndarray) -> list[Box]:
    """Boxes around what could be signs, the most promising first."""
    found = sorted([*_painted(image), *_banded(image)], reverse=True)
    boxes: list[Box] = []
    for _, box in found:
        if all(box.overlap(kept) < 0.75 for kept in boxes):
            boxes.append(box)
    return boxes


def _painted(image: np.ndarray) -> Iterator[tuple[float, Box]]:
    """Compact patches of a sign's paint, with how well each keeps to a convex outline."""
    height, width = image.shape[:2]
    planes = cv2.split(cv2.transform(image, np.array([paint.weights for paint in _PAINTS])))
    for paint, plane in zip(_PAINTS, planes, strict=True):
        for level in paint.levels:
            mask = cv2.threshold(plane, level, 255, cv2.THRESH_BINARY)[1]
            for outline in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
                left, top, across, down = cv2.boundingRect(outline)
                size = max(across, down)
                if size * paint.grown < SMALLEST or size > _MOST_STRETCH * min(across, down):
                    continue
                if min(left, top, width - left - across, height - top - down) == 0:
                    continue  # Cut off by the picture's edge, it would seem further away than it is.
                peak = plane[top : top + down, left : left + across].max()
                if level != paint.levels[-1] and peak > _MOST_PEAK * level:
                    continue  # JPEG smears strong colour beyond a sign, which would then seem too near.
                hull = cv2.convexHull(outline)
                area = cv2.contourArea(hull)
                if area >= _LEAST_FILL * (across - 1) * (down - 1):
                    yield cv2.contourArea(outline) / area, Box(left, top, across, down).grown(paint.grown)


def _banded(image: np.ndarray) -> Iterator[tuple[float, Box]]:
    """The best white disc with a dark diagonal band. Against a pale sky, it has no outline to go by."""
    red, green, blue = cv2.split(cv2.GaussianBlur(image, (3, 3), 0))
    low, high = cv2.min(cv2.min(red, green), blue), cv2.max(cv2.max(red, green), blue)
    found = []
    for size in _BANDED_SIZES:
        if size < min(low.shape):
            light = functools.reduce(cv2.min, _probes(low, _WHITE, size))
            # Colour and unevenness in the white both count against it.
            uneven = cv2.subtract(functools.reduce(cv2.max, _probes(high, _WHITE, size)), light)
            dark = functools.reduce(cv2.max, _probes(high, _BAND, size))
            _, contrast, _, (left, top) = cv2.minMaxLoc(
                cv2.addWeighted(cv2.subtract(light, dark), 1, uneven, -0.6, 0)
            )
            found.append((contrast, Box(left, top, size, size)))
    best = max((contrast for contrast, _ in found), default=0)
    if best >= _LEAST_CONTRAST:
        # A pattern that is too small also fits, so the largest that still does is the sign's size.
        yield min(best / 50, 0.9), [box for contrast, box in found if contrast >= 0.8 * best][-1]


def _probes(plane: np.ndarray, places: tuple[tuple[float, float], ...], size: int) -> Iterator[np.ndarray]:
    """For each place on the sign, its pixel in every box of that size."""
    height, width = plane.shape
    for along, across in places:
        column, row = (int(size * (0.5 + offset * 0.5**0.5)) for offset in (across + along, across - along))
        yield plane[row : row + height - size, column : column + width - size]
