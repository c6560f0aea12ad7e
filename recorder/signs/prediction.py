"""Naming the sign in a photo, which may fill it or stand somewhere within it."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from nodes.signs.box import Box
from nodes.signs.classifier import Classifier
from nodes.signs.finder import find
from recorder.signs.data.photos import read_photo

_TOP = 5
_CONVINCING = 0.7
_ABOUT_SQUARE = 1.4  # The most that one side may exceed the other, for a photo to pass for a cut-out sign.
_SEARCH_SIZES = (160, 480)
_CANDIDATES = 12


@dataclass
class Guess:
    number: int
    name: str
    probability: float


@dataclass
class Prediction:
    image: str
    top: list[Guess]
    not_a_sign: float
    box: tuple[float, ...]  # The part that was read: left, top, width and height, as shares of the photo's.


def predict(classifier: Classifier, path: Path) -> tuple[Prediction, np.ndarray]:
    photo = read_photo(path)
    box, chances = _read(classifier, photo)
    top = [Guess(n, classifier.names[n], float(chances[n])) for n in np.argsort(-chances)[:_TOP].tolist()]
    shares = np.array(box) / (photo.shape[1::-1] * 2)
    return Prediction(str(path), top, max(1 - float(chances.sum()), 0.0), tuple(shares.tolist())), photo


def as_text(prediction: Prediction) -> str:
    lines = [f"  {guess.probability:6.1%}  {guess.name}" for guess in prediction.top]
    return "\n".join([title(prediction), *lines])


def title(prediction: Prediction) -> str:
    if prediction.not_a_sign > 0.5:
        return f"{prediction.image} (probably not a sign: {prediction.not_a_sign:.0%})"
    return prediction.image + (" (unsure)" if prediction.top[0].probability < 0.5 else "")


def _read(classifier: Classifier, photo: np.ndarray) -> tuple[Box, np.ndarray]:
    """The whole photo if it is a cut-out sign, else its largest convincing part, else the best guess."""
    height, width = photo.shape[:2]
    whole = Box(0, 0, width, height)
    chances = classifier(photo)
    square = max(width, height) <= _ABOUT_SQUARE * min(width, height)
    small = max(width, height) <= 2 * classifier.preparation.size
    # A model that rejects nothing would find signs all over a scene.
    if (square and (small or chances.max() >= _CONVINCING)) or not classifier.rejects:
        return whole, chances
    readings = [(box, classifier(box.cut(photo))) for box in _parts(photo)] + [(whole, chances)]
    convincing = [reading for reading in readings[:-1] if reading[1].max() >= _CONVINCING]
    if convincing:
        largest = max(convincing, key=lambda reading: reading[0].width)[0]
        readings = [reading for reading in convincing if reading[0].overlap(largest) > 0.3]
    return max(readings, key=lambda reading: reading[1].max())


def _parts(photo: np.ndarray) -> list[Box]:
    """The square in the middle, and whatever looks like a sign from near and from far."""
    height, width = photo.shape[:2]
    side = min(width, height)
    parts = [Box((width - side) // 2, (height - side) // 2, side, side)]
    for size in _SEARCH_SIZES:
        scale = min(size / max(width, height), 1)
        if side * scale >= 1:
            small = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            parts += [box.scaled(1 / scale).framed() for box in find(small)[:_CANDIDATES]]
    return parts
