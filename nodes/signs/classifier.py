"""Naming the sign in a picture, through LiteRT."""

from pathlib import Path

import numpy as np

from msgs import UserError
from nodes.model.inference import load_predictor
from nodes.signs.card import describe


class Classifier:
    def __init__(self, model: Path) -> None:
        description = describe(model)
        self.names, self.preparation, self.rejects = (
            description.names,
            description.preparation,
            description.rejects,
        )
        self._predict = load_predictor(model)
        outputs = len(self._predict(self.preparation(np.zeros((1, 1, 3), np.uint8))))
        if outputs != len(self.names) + description.rejects:
            raise UserError(f"The card in {model} names {len(self.names)} classes, for {outputs} outputs.")

    def __call__(self, picture: np.ndarray) -> np.ndarray:
        """The probability of each name. What they lack of 1 is the probability that this is not a sign."""
        return self._predict(self.preparation(picture))[: len(self.names)]
