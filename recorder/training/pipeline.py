"""From examples to chunks of tensors: read, augment, then the graph's own preprocessing nodes.

Pictures stream from disk and none is kept, so memory does not grow with the data.
"""

import threading
from collections.abc import Callable
from functools import partial

import msgspec
import numpy as np

from launch.offline import Preprocessor
from msgs import BadMessage, Frame, UserError
from msgs.images import decode_image, encode_image
from nodes.camera import BONNET_ROW, OFFSETS
from nodes.preprocessing import Preprocessing
from recorder.data import CAMERAS
from recorder.training.augmentation import Changes, halved
from recorder.training.examples import Examples, spread
from recorder.training.fitting import Chunk
from recorder.training.recipe import Augmentation, Recipe
from recorder.viewpoint import view

CHUNK_BYTES = 32 << 20
CHUNK_SAMPLES = 4096
HELD_OUT_BYTES = 192 << 20
HELD_OUT_SAMPLES = 3000


class Pipeline:
    def __init__(
        self, examples: Examples, recipe: Recipe, new_preprocessor: Callable[[], Preprocessor], seed: int
    ) -> None:
        self.examples, self.recipe, self.seed = examples, recipe, seed
        self.broken: set[tuple[int, int, int]] = set()
        self._new_preprocessor, self._threads = new_preprocessor, threading.local()
        if self.preprocessor.stateful:
            raise UserError(
                "A preprocessing node remembers earlier frames, and training shows frames in random order."
            )
        self.stages = self.preprocessor.stages
        self._built_in = [stage.type for stage in self.stages] == ["Preprocess"]
        steps = msgspec.convert(self.stages[0].params if self._built_in else {}, Preprocessing)
        self.rows, self._halve = steps.rows, _averages_pixel_pairs(steps)
        self.tensor = self._unaugmented(spread(examples.training, 16))[0][0]
        batch = recipe.fitting.batch_size
        self.chunk_size = batch * max(1, min(CHUNK_SAMPLES, CHUNK_BYTES // self.tensor.nbytes) // batch)
        self.epoch_size = recipe.fitting.samples or len(examples.training)

    @property
    def preprocessor(self) -> Preprocessor:
        if not hasattr(self._threads, "preprocessor"):
            self._threads.preprocessor = self._new_preprocessor()
        return self._threads.preprocessor

    def plan(self, epoch: int) -> list[np.ndarray]:
        """The training examples of each chunk, by index. It depends on the seed and the epoch alone."""
        rng, fitting = np.random.default_rng([self.seed, epoch]), self.recipe.fitting
        if fitting.samples:
            # Decoding costs more than augmenting, so one picture is seen from several poses.
            drawn = rng.choice(len(self.examples.training), fitting.samples, p=self.examples.chances)
            order = drawn[np.arange(fitting.samples) // fitting.views]
        else:
            order = rng.permutation(len(self.examples.training))
        return np.split(order, range(self.chunk_size, len(order), self.chunk_size))

    def jobs(self, epoch: int) -> list[Callable[[], Chunk]]:
        return [partial(self.chunk, chosen, (epoch, n)) for n, chosen in enumerate(self.plan(epoch))]

    def held_out(self, examples: np.ndarray) -> Chunk:
        """Unaugmented tensors, thinned if they would not fit their budget."""
        most = min(HELD_OUT_SAMPLES, HELD_OUT_BYTES // self.tensor.nbytes)
        return self._unaugmented(spread(examples, most))

    def chunk(self, chosen: np.ndarray, key: tuple[int, int]) -> Chunk:
        rng = np.random.default_rng([self.seed, *key, 1])
        _, tensors, labels = self.render(self.examples.training[chosen], self.recipe.augmentation, rng)
        order = rng.permutation(len(labels))
        return np.array([tensors[index] for index in order]), labels[order]

    def render(
        self, examples: np.ndarray, limits: Augmentation, rng: np.random.Generator | None = None
    ) -> tuple[list[int], list[np.ndarray], np.ndarray]:
        """Which of the examples have a readable picture, and their tensors and labels."""
        changes, preprocess = Changes(examples, limits, rng or np.random.default_rng(0)), self.preprocessor
        kept, tensors, previous, image, speed = [], [], None, None, 0.0
        for index, source in enumerate(examples[["recording", "row", "camera"]].tolist()):
            if source != previous:
                previous, image = source, self.picture(*source)
                if image is not None and self._halve and limits.random:
                    image = halved(image)
                speed = float(self.examples.recordings[source[0]].speed[source[1]])
            if image is not None:
                kept.append(index)
                pixels = changes.picture(index, image, self.rows)
                jpeg = b"" if self._built_in else encode_image(pixels)  # A user's node may read either.
                tensors.append(preprocess(Frame(jpeg=jpeg, pixels=pixels, speed=speed)))
        return kept, tensors, changes.labels(self.recipe.labels)[kept, None]

    def _unaugmented(self, examples: np.ndarray) -> Chunk:
        kept, tensors, labels = self.render(examples, Augmentation())
        if not kept:
            names = ", ".join(self.examples.recordings[i].name for i in np.unique(examples["recording"]))
            raise UserError(f"The pictures of {names} are broken, or are not 320 x 160.")
        if len(shapes := {tensor.shape for tensor in tensors}) > 1:
            raise UserError(
                f"Preprocessing must give tensors of one shape, not {min(shapes)} and {max(shapes)}."
            )
        if not np.isfinite(stack := np.stack(tensors)).all():  # The network would train, and be blind.
            raise UserError("Preprocessing gave a tensor with NaN or infinity in it.")
        return stack, labels

    def picture(self, recording: int, row: int, camera: int) -> np.ndarray | None:
        source, name = self.examples.recordings[recording], CAMERAS[camera]
        try:
            if camera and self.recipe.augmentation.shift and self.rows[1] > BONNET_ROW:
                return view(source, row, OFFSETS[name], 0.0)  # With the bonnet where driving will show it.
            return decode_image(source.jpeg(row, name) or b"")
        except BadMessage:
            self.broken.add((recording, row, camera))
            return None


def _averages_pixel_pairs(steps: Preprocessing) -> bool:
    height, width, _ = steps.shape
    shrinks = min(np.ptp(steps.rows) / height, np.ptp(steps.columns) / width) >= 2
    return shrinks and steps.interpolation == "area"
