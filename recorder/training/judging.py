"""Measuring a network on held-out blocks, to choose the epoch whose weights are kept."""

import math
from collections.abc import Callable

import numpy as np

from msgs import Frame
from recorder.scoring.resimulation import resimulate
from recorder.scoring.score import Score
from recorder.training.fitting import Figures
from recorder.training.pipeline import Pipeline

Function = Callable[[np.ndarray], np.ndarray]

DRIVEN_BLOCKS = 6


class Judge:
    """`predict(prepare(tensors))` is the network; `prepare` is the part of it that never changes."""

    def __init__(self, pipeline: Pipeline, predict: Function, prepare: Function = np.asarray) -> None:
        self.pipeline, self.predict, self.prepare = pipeline, predict, prepare
        self.fitting = pipeline.recipe.fitting
        tensors, self.labels = pipeline.held_out(pipeline.examples.validation)
        self.inputs = prepare(tensors)

    def __call__(self, epoch: int) -> Figures:
        figures = {"validation_loss": _squared_error(self.predict(self.inputs), self.labels)}
        # While a cosine schedule's rate is still high, no epoch is worth the drive.
        settled = self.fitting.schedule == "constant" or epoch + 1 > self.fitting.epochs * 0.7
        return figures | self._drive() if self.fitting.choose == "driving" and settled else figures

    def rank(self, figures: Figures) -> tuple[float, ...]:
        """Lower is better, and of equals the later wins."""
        if self.fitting.choose == "driving":
            return figures.get("interventions", math.inf), figures.get("mean_offset", math.inf)
        return (figures["validation_loss"],) if self.fitting.choose == "loss" else ()

    def baselines(self) -> Figures:
        """What never steering scores on the same pictures, and both errors on the test blocks."""
        figures = {"validation_loss_never_steering": _squared_error(0.0, self.labels)}
        if len(test := self.pipeline.examples.test):
            tensors, labels = self.pipeline.held_out(test)
            figures["test_loss"] = _squared_error(self.predict(self.prepare(tensors)), labels)
            figures["test_loss_never_steering"] = _squared_error(0.0, labels)
        return figures

    def _drive(self) -> Figures:
        def steer(frame: Frame) -> float:
            return float(self.predict(self.prepare(self.pipeline.preprocessor(frame)[None]))[0, 0])

        blocks = self.pipeline.examples.held_out_drives(DRIVEN_BLOCKS)
        score = Score.total(resimulate(block, steer) for block in blocks)
        figures = {"interventions": score.interventions, "mean_offset": score.mean_offset}
        return figures if score.steps else {}  # Blocks too short or slow to drive are not a perfect drive.


def _squared_error(predictions: np.ndarray | float, labels: np.ndarray) -> float:
    return float(np.mean((predictions - labels) ** 2))
