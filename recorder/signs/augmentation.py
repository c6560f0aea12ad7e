"""Random changes to a training picture that leave its meaning alone."""

import math
from random import Random
from typing import Annotated

import cv2
import msgspec
import numpy as np

from nodes.signs.preparation import resize

Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
Amount = Annotated[float, msgspec.Meta(ge=0, le=0.5)]

# What each class becomes in a mirror. The classes left out become no sign at all.
MIRRORED = {same: same for same in (11, 12, 13, 15, 17, 18, 22, 26, 30, 35)}
for _left, _right in ((19, 20), (34, 33), (37, 36), (39, 38)):
    MIRRORED |= {_left: _right, _right: _left}

_LEVELS = np.arange(256, dtype=np.float32)[:, None, None] / 255


class Augmentation(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Amounts are the most that is drawn; shares are how many of the pictures get that change."""

    rotate: Annotated[float, msgspec.Meta(ge=0, le=45)] = 0
    zoom: Amount = 0
    shift: Amount = 0
    skew: Amount = 0
    mirror: Share = 0
    loose: Share = 0
    light: Share = 0
    cover: Share = 0
    blur: Share = 0
    shrink: Share = 0
    jpeg: Share = 0

    def __call__(self, picture: np.ndarray, label: int, size: int, random: Random) -> tuple[np.ndarray, int]:
        if label in MIRRORED and random.random() < self.mirror:
            picture, label = cv2.flip(picture, 1), MIRRORED[label]
        picture = self._move(picture, size, random)
        for share, change in (
            (self.cover, _cover),
            (self.light, _relight),
            (self.blur, _smear),
            (self.shrink, _shrink),
            (self.jpeg, _compress),
        ):
            if random.random() < share:
                picture = change(picture, random)
        return picture, label

    def _move(self, picture: np.ndarray, size: int, random: Random) -> np.ndarray:
        def within(limit: float) -> float:
            return random.triangular(-limit, limit)

        scale = math.exp(within(self.zoom))
        if random.random() < self.loose:
            scale *= random.uniform(0.65, 0.9)
        middle = np.full(2, (size - 1) / 2)
        turn = cv2.getRotationMatrix2D((0, 0), within(self.rotate), scale)[:, :2]
        skew = np.array([[within(self.skew), within(self.skew)], [within(self.skew), 0]])
        linear = turn @ (np.eye(2) + skew)
        # Resizing in the same warp spares the picture a second blurring.
        extent = np.array(picture.shape[1::-1])
        linear *= size / extent
        shift = size * np.array([within(self.shift), within(self.shift)])
        offset = middle + shift - linear @ (extent - 1) / 2
        matrix = np.column_stack([linear, offset])
        return cv2.warpAffine(picture, matrix, (size, size), borderMode=cv2.BORDER_REPLICATE)


def _cover(picture: np.ndarray, random: Random) -> np.ndarray:
    """A sticker, a twig, or the hard edge of a shadow or of glare."""
    size = len(picture)
    start = (random.randrange(size), random.randrange(size))
    covered = picture.copy()
    if random.random() < 0.5:
        end = (
            start[0] + random.randint(-size // 3, size // 3),
            start[1] + random.randint(-size // 3, size // 3),
        )
        colour = picture[random.randrange(size), random.randrange(size)].tolist()
        return cv2.line(covered, start, end, colour, random.randint(1, size // 8))
    end = (random.randrange(size), random.randrange(size))
    cv2.line(covered, start, end, (random.choice((0, int(picture.max()))),) * 3, random.randint(2, size // 2))
    strength = random.uniform(0.2, 0.7)
    return cv2.addWeighted(covered, strength, picture, 1 - strength, 0)


def _relight(picture: np.ndarray, random: Random) -> np.ndarray:
    """Another exposure, tone curve and colour of light, on fresher or more faded paint."""
    saturation = random.uniform(0.5, 1.5)
    picture = cv2.transform(picture, saturation * np.eye(3) + (1 - saturation) / 3)
    exposure = math.exp(random.triangular(-0.9, 0.9))
    gains = np.array([255 * exposure * random.uniform(0.9, 1.1) for _ in range(3)], np.float32)
    curve = _LEVELS ** math.exp(random.triangular(-0.4, 0.4)) * gains
    return cv2.LUT(picture, cv2.convertScaleAbs(curve))


def _smear(picture: np.ndarray, random: Random) -> np.ndarray:
    """The blur of a moving camera."""
    reach = random.choice((1, 2, 2, 3))
    across, down = random.randint(-reach, reach), random.randint(-reach, reach)
    streak = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    cv2.line(streak, (reach - across, reach - down), (reach + across, reach + down), (1,))
    return cv2.filter2D(picture, -1, streak / streak.sum())


def _shrink(picture: np.ndarray, random: Random) -> np.ndarray:
    """The same sign from further away."""
    return resize(picture, random.randint(14, 30))


def _compress(picture: np.ndarray, random: Random) -> np.ndarray:
    _, jpeg = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, random.randint(40, 90)))
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))
