"""From camera frames to the signs that have been seen in several of them running."""

from dataclasses import dataclass

import numpy as np

from msgs import Sign
from nodes.camera import BONNET_ROW, FOCAL_LENGTH
from nodes.control.rules import NEW_TRACK_SECONDS
from nodes.signs.box import Box
from nodes.signs.classifier import Classifier
from nodes.signs.finder import find

_MOST_READINGS = 4  # In one frame, which bounds its cost.


@dataclass
class Sighting:
    number: int
    box: Box
    confidence: float
    frames: int = 1

    def continues(self, earlier: "Sighting") -> bool:
        """In a tight bend, a sign sweeps across the picture by more than its own width."""
        near = abs(self.box.middle - earlier.box.middle) < 2.5 * self.box.size
        return self.number == earlier.number and near and 0.6 < self.box.size / earlier.box.size < 1.7


class Reader:
    def __init__(self, classifier: Classifier, confidence: float, frames: int, width: float) -> None:
        self._classifier, self._confidence, self._frames, self._width = classifier, confidence, frames, width
        self._sightings: list[Sighting] = []
        self._stamp = 0.0

    def __call__(self, image: np.ndarray, stamp: float) -> Sign:
        """The nearest sign of which there is no more doubt."""
        earlier = self._sightings if 0 <= stamp - self._stamp < NEW_TRACK_SECONDS else []
        self._sightings, self._stamp = self.look(image), stamp
        for sighting in self._sightings:
            sighting.frames += max((each.frames for each in earlier if sighting.continues(each)), default=0)
        sure = [sighting for sighting in self._sightings if sighting.frames >= self._frames]
        if not sure:
            return Sign()
        nearest = max(sure, key=lambda sighting: sighting.box.size)
        return Sign(
            number=nearest.number,
            name=self._classifier.names[nearest.number],
            box=(*nearest.box,),
            confidence=nearest.confidence,
            ahead=FOCAL_LENGTH * self._width / nearest.box.size,
        )

    def look(self, image: np.ndarray) -> list[Sighting]:
        """What one frame seems to show."""
        sightings: list[Sighting] = []
        readings = 0
        for box in find(image[:BONNET_ROW]):
            if any(box.overlap(sighting.box) for sighting in sightings):
                continue
            chances = self._classifier(box.framed().cut(image))
            if chances.max() >= self._confidence:
                sightings.append(Sighting(int(chances.argmax()), box, float(chances.max())))
            if (readings := readings + 1) == _MOST_READINGS:
                break
        return sightings
