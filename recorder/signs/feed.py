"""The chunks of changed and prepared pictures that make an epoch."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from random import Random

import numpy as np

from recorder.signs.recipe import Recipe
from recorder.signs.sampling import epoch_order
from recorder.signs.scenes import Patch

_CHUNK = 1024
_SETTLING_STEPS = 160  # With fewer, batch normalisation's averages lag, and the model answers at random.


class Feed:
    """What is not a sign takes the label after the last class."""

    def __init__(
        self,
        pictures: Sequence[np.ndarray],
        labels: np.ndarray,
        patches: Sequence[Patch],
        classes: int,
        recipe: Recipe,
        seed: int,
    ) -> None:
        self.recipe, self.seed, self.signs = recipe, seed, len(labels)
        self.pictures = [*pictures, *(patch.picture for patch in patches)]
        self.labels = np.array(
            [*labels, *(classes if patch.number is None else patch.number for patch in patches)]
        )
        self.classes, self.outputs = classes, classes + bool(patches)
        self._patches = math.ceil(recipe.data.scenes * self.signs) if patches else 0
        once = self.signs * (recipe.data.copies + recipe.data.originals) + self._patches
        least = math.ceil(_SETTLING_STEPS / recipe.fitting.epochs) * recipe.fitting.batch_size
        repeats = math.ceil(least / once) if recipe.network.batch_norm else 1
        self.epoch_size = once * repeats

    def jobs(self, epoch: int) -> list[Callable[[], tuple[np.ndarray, np.ndarray]]]:
        data, batch_size = self.recipe.data, self.recipe.fitting.batch_size
        generator = np.random.default_rng([self.seed, epoch])
        passes = range(data.originals + data.copies)
        signs = [epoch_order(self.labels[: self.signs], data.balance, generator) for _ in passes]
        patches = generator.choice(np.arange(self.signs, len(self.labels)), self._patches)
        rows = np.concatenate([*signs, patches])
        changed = np.arange(len(rows)) >= self.signs * data.originals
        order = generator.permutation(self.epoch_size) % len(rows)
        if len(order) > batch_size:  # A last batch of a few pictures would jolt batch normalisation.
            order = order[len(order) % batch_size :]
        length = max(_CHUNK // batch_size, 1) * batch_size
        parts = np.split(order, range(length, len(order), length))
        return [
            partial(self.chunk, rows[part], changed[part], int(generator.integers(1 << 62))) for part in parts
        ]

    def chunk(self, rows: np.ndarray, changed: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
        prepare, random = self.recipe.preparation, Random(seed)
        inputs = np.empty((len(rows), prepare.size, prepare.size, 3), np.float32)
        targets = np.zeros((len(rows), self.outputs), np.float32)
        for index, (row, change) in enumerate(zip(rows, changed, strict=True)):
            picture, label = self.pictures[row], int(self.labels[row])
            if change:
                picture, label = self.recipe.augmentation(picture, label, prepare.size, random)
            inputs[index], targets[index, label] = prepare(picture), 1
        return inputs, targets
