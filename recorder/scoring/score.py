"""The result of a drive, and the figures that follow from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

# What a person would need to take over, bring the car back and hand over again (Bojarski et al. 2016).
SECONDS_PER_INTERVENTION = 6.0


class Step(NamedTuple):
    """One frame that the model answered."""

    row: int  # Of the recording, or the frame's number on a track.
    seconds: float  # For how long the answer held.
    steering: float
    offset: float  # Metres to the right of the recorded path, or of the road's middle.
    yaw: float = 0.0  # Radians to the right of the recorded car.
    intervention: bool = False  # The car had to be put back after this frame.
    fresh: bool = False  # The car had just been placed, so this frame does not follow the one before.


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
