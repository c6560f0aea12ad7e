"""The result of a drive, and the figures that follow from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

# What a person would need to take over, bring the car back and hand over again (Bojarski et al. 2016).
SECONDS_PER_INTERVENTION = 6.0
_MOMENT_SECONDS = 3.0  # Steps closer than this belong to one incident.


class Pose(NamedTuple):
    place: complex
    heading: float
    distance: float  # Along the road from the start.


class Step(NamedTuple):
    """One frame that the model answered."""

    row: int  # Of the recording, or the frame's number on a track.
    seconds: float  # For how long the answer held.
    steering: float
    offset: float  # Metres to the right of the recorded path, or of the road's middle.
    yaw: float = 0.0  # Radians to the right of the recorded car.
    intervention: bool = False  # The car had to be put back after this frame.
    fresh: bool = False  # The car had just been placed, so this frame does not follow the one before.
    speed: float = 0.0
    pose: Pose | None = None  # On a track only.


@dataclass
class Score:
    steps: list[Step]

    @classmethod
    def total(cls, scores: Iterable["Score"]) -> "Score":
        return Score([step for score in scores for step in score.steps])

    def column(self, name: str) -> np.ndarray:
        return np.array([getattr(step, name) for step in self.steps])

    @property
    def interventions(self) -> int:
        return sum(step.intervention for step in self.steps)

    @property
    def seconds(self) -> float:
        return float(self.column("seconds").sum())

    @property
    def autonomy(self) -> float:
        """The share of the time that needs nobody. Negative if a person could not keep up; 0 if undriven."""
        return 1 - SECONDS_PER_INTERVENTION * self.interventions / self.seconds if self.seconds else 0.0

    @property
    def mean_offset(self) -> float:
        """Metres, to either side."""
        return float(np.abs(self.column("offset")).mean()) if self.steps else 0.0

    @property
    def max_offset(self) -> float:
        return float(np.abs(self.column("offset")).max(initial=0))

    @property
    def steering_rate(self) -> float:
        """The mean change of steering in a second. Less is smoother."""
        follows = self.column("fresh")[1:] == 0
        seconds = self.column("seconds")[:-1][follows].sum()
        return float(np.abs(np.diff(self.column("steering")))[follows].sum() / seconds) if seconds else 0.0

    def worst(self, count: int) -> list[int]:
        """The indices of the steps at which the car was furthest out, interventions first."""
        severity = np.abs(self.column("offset")) + 1000 * self.column("intervention")
        clock = self.column("seconds").cumsum()
        found: list[int] = []
        while len(found) < count and severity.max(initial=-1) >= 0:
            found.append(index := int(severity.argmax()))
            severity[abs(clock - clock[index]) < _MOMENT_SECONDS] = -1
        return found

    def before(self, index: int, seconds: float) -> int:
        """The step that much earlier, or the first since the car was placed."""
        while index and seconds > 0 and not self.steps[index].fresh:
            index -= 1
            seconds -= self.steps[index].seconds
        return index
