"""Running a network's frozen front once for each picture, not once in every epoch."""

from collections.abc import Callable
from functools import partial

import numpy as np

from nodes.model.network import keras
from recorder.training.fitting import Chunk, forward
from recorder.training.pipeline import Pipeline

CACHE_BYTES = 768 << 20


def has_frozen_front(network: keras.Model) -> bool:
    front = network.layers[0]
    return isinstance(network, keras.Sequential) and isinstance(front, keras.Model) and not front.trainable


class FrozenFeatures:
    """Feeds `head`, the rest of the network. What the cache has no room for is worked out each time."""

    def __init__(self, network: keras.Sequential, pipeline: Pipeline) -> None:
        front, *rest = network.layers
        self.head = keras.Sequential([keras.Input(front.output_shape[1:]), *rest])
        self._front, self._pipeline = forward(front, 32), pipeline
        self._room = CACHE_BYTES // (2 * int(np.prod(front.output_shape[1:])))
        self._cache: dict[int, Chunk] = {}

    def features(self, tensors: np.ndarray) -> np.ndarray:
        return self._front(tensors).astype(np.float16)

    def jobs(self, epoch: int) -> list[Callable[[], Chunk]]:
        return [partial(self._chunk, chosen.tolist()) for chosen in self._pipeline.plan(epoch)]

    def _chunk(self, chosen: list[int]) -> Chunk:
        pipeline = self._pipeline
        found = {index: self._cache[index] for index in chosen if index in self._cache}
        missing = [index for index in chosen if index not in found]
        kept, tensors, labels = pipeline.render(
            pipeline.examples.training[missing], pipeline.recipe.augmentation
        )
        if kept:
            for place, features, label in zip(kept, self.features(np.stack(tensors)), labels, strict=True):
                found[missing[place]] = features.copy(), label
                if missing[place] < self._room:
                    self._cache[missing[place]] = found[missing[place]]
        pairs = [found[index] for index in chosen if index in found]
        return np.array([pair[0] for pair in pairs]), np.array([pair[1] for pair in pairs])
