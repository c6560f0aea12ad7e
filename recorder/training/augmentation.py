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
        reach = limits.shift + examples["alone"] * (OFFSETS["right"] if limits.shift else 0)
        self.shift = rng.triangular(-1, 0, 1, count) * reach
        self.yaw = rng.triangular(-1, 0, 1, count) * np.radians(limits.yaw)
        self.pitch = np.rint(rng.triangular(-1, 0, 1, count) * limits.pitch).astype(int)
        self.smear = rng.integers(0, _WIDEST_SMEAR, (count, 2, 2)) * (
            rng.random((count, 2, 1)) < limits.smear
        )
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
        return np.where(self.examples["mirrored"], -steering, steering).clip(-1, 1).astype(np.float32)

    def picture(self, index: int, image: np.ndarray, rows: tuple[int, int]) -> np.ndarray:
        """The changed frame. Only `rows` are worked on, as the network sees no others."""
        first, last = rows
        pitch = min(max(self.pitch[index], -first), max(BONNET_ROW - last, 0))
        if self.shift[index] or self.yaw[index]:
            image = warp(image, self.shift[index], self.yaw[index], (first + pitch, last + pitch))
        frame = np.zeros_like(image)
        strip, source = frame[first:last], image[first + pitch : last + pitch]
        if self.examples["mirrored"][index]:
            cv2.flip(source, 1, strip)
        else:
            strip[:] = source
        _smear(strip, *self.smear[index].tolist())
        if self.shade[index] < 1:
            mask = np.full_like(strip, 255)
            cv2.fillPoly(mask, [self.shadow[index]], (255 * self.shade[index],) * 3, offset=(0, -first))
            cv2.multiply(strip, mask, strip, 1 / 255)
        if self.light is not None:
            strip[:] = cv2.transform(strip, self.light[index])
        return frame


def _smear(strip: np.ndarray, left: list[int], right: list[int]) -> None:
    """Streak the edges as the warp does, but at random, so that streaks say little about the label."""
    if any(left + right):
        height = len(strip)
        corners = [(left[0], 0), (WIDTH - right[0], 0), (left[1], height), (WIDTH - right[1], height)]
        whole = np.array([(0, 0), (WIDTH, 0), (0, height), (WIDTH, height)], np.float32)
        matrix = cv2.getPerspectiveTransform(whole, np.array(corners, np.float32))
        inner = cv2.warpPerspective(strip, matrix, (WIDTH, height), flags=cv2.WARP_INVERSE_MAP)
        cv2.warpPerspective(inner, matrix, (WIDTH, height), strip, cv2.INTER_NEAREST, cv2.BORDER_REPLICATE)


def _lights(count: int, limits: Augmentation, rng: np.random.Generator) -> np.ndarray:
    """Affine maps of RGB that change saturation, tint, brightness and haze."""
    saturation = 1 + limits.colour * rng.uniform(-1, 1, (count, 1, 1))
    mixing = saturation * np.eye(3) + (1 - saturation) * _GREY
    tint = 1 + limits.colour * rng.uniform(-0.25, 0.25, (count, 3, 1))
    gain = 1 + limits.brightness * rng.uniform(-1, 0.5, (count, 1, 1))
    haze = limits.brightness * rng.uniform(-20, 30, (count, 1, 1)) * gain
    return np.concatenate([mixing * tint * gain, haze * tint], axis=2).astype(np.float32)
