"""Other views of a picture, in other light, each with the label that is right for it."""

import cv2
import numpy as np

from msgs.images import HEIGHT, WIDTH
from nodes.camera import BONNET_ROW, OFFSETS
from recorder.data import CAMERAS
from recorder.training.labels import steering_towards
from recorder.training.recipe import Augmentation, Labels
from recorder.viewpoint import warp

_OFFSETS = np.array([OFFSETS[camera] for camera in CAMERAS])
_GREY = np.array([0.299, 0.587, 0.114])
_WIDEST_SMEAR = 60


class Changes:
    """What happens to each of a list of examples. Drawn all at once, as that is many times quicker."""

    def __init__(self, examples: np.ndarray, limits: Augmentation, rng: np.random.Generator) -> None:
        self.examples, count = examples, len(examples)
        self.random, self.mirrored = limits.random, examples["mirrored"]
        reach = limits.shift + examples["alone"] * (OFFSETS["right"] if limits.shift else 0)
        self.shift = rng.triangular(-1, 0, 1, count) * reach
        self.yaw = rng.triangular(-1, 0, 1, count) * np.radians(limits.yaw)
        self.pitch = np.rint(rng.triangular(-1, 0, 1, count) * limits.pitch).astype(int)
        self.smear = rng.integers(0, _WIDEST_SMEAR, (count, 2)) * (rng.random((count, 2)) < limits.smear)
        self.shade = np.where(rng.random(count) < limits.shadows, rng.uniform(0.25, 0.8, count), 1.0)
        self.shadow = rng.integers((-WIDTH // 2, 0), (WIDTH * 3 // 2, HEIGHT), (count, 5, 2), np.int32)
        self.light = _lights(count, limits, rng) if limits.brightness or limits.colour else None

    def labels(self, settings: Labels) -> np.ndarray:
        camera, aims = _OFFSETS[self.examples["camera"]], self.examples["aim"]
        if settings.side_correction is None:
            steering = steering_towards(aims, camera + self.shift, self.yaw)
        else:
            steering = steering_towards(aims, self.shift, self.yaw) - settings.side_correction * np.sign(
                camera
            )
        return np.where(self.mirrored, -steering, steering).clip(-1, 1).astype(np.float32)

    def picture(self, index: int, image: np.ndarray, rows: tuple[int, int]) -> np.ndarray:
        """The changed frame, at full size even if `image` is halved. Only `rows` are drawn."""
        if not self.random:
            return cv2.flip(image, 1) if self.mirrored[index] else image
        shrink = WIDTH // image.shape[1]
        first, last = rows[0] // shrink, -(-rows[1] // shrink)
        pitch = min(max(int(self.pitch[index] / shrink), -first), max(BONNET_ROW // shrink - last, 0))
        image = _smeared(image, *(self.smear[index] // shrink).tolist())
        if self.shift[index] or self.yaw[index]:
            image = warp(image, self.shift[index], self.yaw[index], (first + pitch, last + pitch))
        strip = image[first + pitch : last + pitch]
        if self.mirrored[index]:
            strip = cv2.flip(strip, 1)
        if self.shade[index] < 1:
            mask = np.full_like(strip, 255)
            cv2.fillPoly(
                mask, [self.shadow[index] // shrink], (255 * self.shade[index],) * 3, offset=(0, -first)
            )
            strip = cv2.multiply(strip, mask, scale=1 / 255)
        if self.light is not None:
            strip = cv2.transform(strip, self.light[index])
        frame = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
        drawn = frame[first * shrink : last * shrink]
        cv2.resize(strip, drawn.shape[1::-1], drawn, interpolation=cv2.INTER_NEAREST)
        return frame


def halved(image: np.ndarray) -> np.ndarray:
    """A quarter of the work to augment, and no loss to a network that sees the frame smaller still."""
    return cv2.resize(image, (WIDTH // 2, HEIGHT // 2), interpolation=cv2.INTER_AREA)


def _smeared(image: np.ndarray, left: int, right: int) -> np.ndarray:
    """Streak the edges as the warp does, but at random, so that streaks say little about the label."""
    if not left + right:
        return image
    return cv2.copyMakeBorder(
        image[:, left : image.shape[1] - right], 0, 0, left, right, cv2.BORDER_REPLICATE
    )


def _lights(count: int, limits: Augmentation, rng: np.random.Generator) -> np.ndarray:
    """Affine maps of RGB that change saturation, tint, brightness and haze."""
    saturation = 1 + limits.colour * rng.uniform(-1, 1, (count, 1, 1))
    mixing = saturation * np.eye(3) + (1 - saturation) * _GREY
    tint = 1 + limits.colour * rng.uniform(-0.25, 0.25, (count, 3, 1))
    gain = 1 + limits.brightness * rng.uniform(-1, 0.5, (count, 1, 1))
    haze = limits.brightness * rng.uniform(-20, 30, (count, 1, 1)) * gain
    return np.concatenate([mixing * tint * gain, haze * tint], axis=2).astype(np.float32)
