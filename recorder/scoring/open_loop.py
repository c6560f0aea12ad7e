"""How a model's answers to the recorded frames, unwarped, compare with the driver's."""

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from msgs import BadMessage
from msgs.images import decode_image
from recorder.scoring.resimulation import Steer, frame_of, usable_rows, within_lock

if TYPE_CHECKING:
    from recorder.data import Recording

CLEAR_STEERING = 0.1  # 2.5 degrees at the wheels, which drives a circle of 71 m radius.
BEND_SECONDS = 1.0


@dataclass
class Comparison:
    """One entry for each frame. A figure is None if no frame counts towards it."""

    driver: np.ndarray
    model: np.ndarray
    in_bend: np.ndarray

    @property
    def error(self) -> float | None:
        return _mean(abs(self.model - self.driver))

    @property
    def bend_error(self) -> float | None:
        return _mean(abs(self.model - self.driver)[self.in_bend])

    @property
    def same_way(self) -> float | None:
        """Of the frames where the driver clearly steers, the share where the model steers to that side."""
        return _mean((self.model * self.driver > 0)[abs(self.driver) >= CLEAR_STEERING])


def compare(recording: "Recording", steer: Steer, camera: bool = True) -> Comparison:
    driver = np.where(np.isfinite(recording.label), recording.label, recording.steering)
    answers = {}
    for row in np.flatnonzero(usable_rows(recording)).tolist():
        with suppress(BadMessage):
            frame = frame_of(recording, row)
            if camera:
                frame.jpeg = recording.jpeg(row) or b""
                frame.pixels = decode_image(frame.jpeg)
            answers[row] = within_lock(steer(frame))
    rows = list(answers)
    return Comparison(driver[rows], np.array(list(answers.values())), bends(recording)[rows])


def bends(recording: "Recording") -> np.ndarray:
    """Where the car is clearly turning. Averaged over a second, taps on a key count as a wheel would."""
    found = np.zeros(len(recording), bool)
    for segment in recording.segments():
        time, sums = recording.time[segment], np.r_[0, recording.steering[segment].cumsum()]
        first, last = np.searchsorted(time, [time - BEND_SECONDS / 2, time + BEND_SECONDS / 2])
        found[segment] = abs(sums[last] - sums[first]) >= CLEAR_STEERING * (last - first)
    return found


def _mean(values: np.ndarray) -> float | None:
    return float(values.mean()) if len(values) else None
