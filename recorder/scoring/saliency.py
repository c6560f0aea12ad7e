"""Which parts of a picture move the steering, found by blurring one patch at a time.

This needs no gradients, so it works through any preprocessing and for nodes that hold no network at all.
"""

import itertools
from collections.abc import Callable

import cv2
import numpy as np

from launch.offline import Pilot
from msgs import Frame, Steering, Telemetry
from msgs.images import HEIGHT, WIDTH, encode_image
from recorder.scoring.drivers import steering_port

Answer = Callable[[np.ndarray], float]

PATCH = 16
_BLUR = 41
_HIGHLIGHT = np.array([255, 0, 200])  # A colour that no track has.


def first_answer(pilot: Pilot, speed: float) -> Answer | None:
    """What the first node that steers makes of a picture, or None if that depends on earlier frames too.

    The pilot's later nodes are silenced, as they may count on time passing between frames.
    """

    def answer(pixels: np.ndarray) -> float:
        frame = Frame(jpeg=encode_image(pixels), pixels=pixels, speed=speed, frame_id=1)
        pilot(frame, Telemetry(speed=speed, frame_id=1))
        steering = pilot.latest.get(topic)
        return steering.value if isinstance(steering, Steering) else 0.0

    for index, member in enumerate(itertools.takewhile(lambda m: not m.node.stateful, pilot.members)):
        if topic := member.outputs.get(steering_port(member.node) or "", ""):
            pilot.silence(pilot.members[index + 1 :])
            return answer
    return None


def saliency(image: np.ndarray, answer: Answer) -> np.ndarray:
    """For each patch, how far the answer moves when that patch is blurred."""
    blurred, plain = cv2.blur(image, (_BLUR, _BLUR)), answer(image)
    changes = np.zeros((HEIGHT // PATCH, WIDTH // PATCH), np.float32)
    for row, column in np.ndindex(changes.shape):
        patch = np.s_[row * PATCH : (row + 1) * PATCH, column * PATCH : (column + 1) * PATCH]
        hidden = image.copy()
        hidden[patch] = blurred[patch]
        changes[row, column] = abs(answer(hidden) - plain)
    return np.nan_to_num(changes, posinf=0)


def overlay(image: np.ndarray, changes: np.ndarray) -> np.ndarray:
    """The picture in grey, coloured where it matters."""
    shares = cv2.resize(changes / (changes.max() or 1), (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)
    weight = 0.85 * shares.clip(0, 1)[..., None]
    return ((1 - weight) * image.mean(axis=2, keepdims=True) + weight * _HIGHLIGHT).astype(np.uint8)
