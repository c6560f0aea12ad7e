"""The fitting loop, for any task: seeding, precision, progress, the best epoch, and resuming."""

import hashlib
import itertools
import json
import math
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar
from zipfile import BadZipFile

import numpy as np

from launch.cli import note, progress
from msgs import UserError
from nodes.model.network import keras, never_alone, tf

T = TypeVar("T")
Chunk = tuple[np.ndarray, np.ndarray]  # Shuffled inputs and targets, many batches long.
Figures = dict[str, float]

_CHECKPOINT_VERSION = 1
_WORKERS = min(4, max(1, (os.cpu_count() or 1) // 2))


@dataclass
class History:
    """The figures of each epoch, and which epoch's weights were kept, counted from 0."""

    epochs: list[Figures] = field(default_factory=list)
    best: int = 0


def seed_everything(seed: int) -> None:
    """Call this before building the network, and a run repeats to the bit on the same machine."""
    keras.utils.set_random_seed(seed)
    tf.config.experimental.enable_op_determinism()


def choose_precision(wanted: str = "auto") -> str:
    """'auto' is bfloat16 where the hardware has it; emulated, it would be many times slower."""
    if wanted != "auto":
        return wanted
    if gpus := tf.config.list_physical_devices("GPU"):
        native = tf.config.experimental.get_device_details(gpus[0]).get("compute_capability", (0,)) >= (8,)
    else:
        cpu = Path("/proc/cpuinfo")
        native = cpu.exists() and "avx512_bf16" in cpu.read_text()
    return "bfloat16" if native else "float32"


def set_precision(network: keras.Model, precision: str) -> None:
    """Change how a built network computes. Its weights and its last layer stay float32."""
    for layer in leaves(network)[:-1]:
        layer.dtype_policy = "mixed_bfloat16" if precision == "bfloat16" else "float32"


def checkpoint_path(folder: Path, *identity: object) -> Path:
    """Where an unfinished run waits. Only a run with the same `identity` finds it again."""
    digest = hashlib.sha256(str(_CHECKPOINT_VERSION).encode())
    for part in identity:
        digest.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
    return folder / f"unfinished-{digest.hexdigest()[:16]}.npz"


def fit(
    network: keras.Model,
    jobs: Callable[[int], Sequence[Callable[[], Chunk]]],
    judge: Callable[[int], Figures],
    *,
    epochs: int,
    batch_size: int,
    checkpoint: Path | None,
    rank: Callable[[Figures], Any] = lambda figures: figures["validation_loss"],
    patience: int | None = None,
) -> History:
    """Fit a compiled network, and leave it with the weights of the epoch that ranks lowest.

    `jobs(epoch)` lists functions that each make one chunk; they run a little ahead, on other threads.
    `judge(epoch)` measures the network. Each epoch is saved to `checkpoint`, if there is one, where a
    later call takes it up; the caller deletes that file once the model is safe.
    """
    learn = learner(network, batch_size)
    state = [*network.variables, *network.optimizer.variables]
    history, best = _restore(checkpoint, state) if checkpoint else (History(), [])
    remaining = range(len(history.epochs), epochs)
    chunks = run_ahead(job for epoch in remaining for job in jobs(epoch))
    with closing(chunks), _resumable(checkpoint), progress() as bar:
        task = bar.add_task("Training", total=epochs, completed=remaining.start)
        for epoch in remaining:
            if patience and epoch - history.best > patience:
                break
            network.reset_metrics()
            count = len(jobs(epoch))
            for inputs, targets in itertools.islice(chunks, count):
                if len(inputs):
                    learn(inputs, targets)
                bar.advance(task, 1 / count)
            figures = {name: float(value) for name, value in network.get_metrics_result().items()}
            history.epochs.append(figures := figures | judge(epoch))
            if not all(map(math.isfinite, figures.values())):
                raise UserError("Training diverged: the loss is no longer a number. Lower the learning rate.")
            if not best or rank(figures) <= rank(history.epochs[history.best]):
                history.best, best = epoch, network.get_weights()
            if checkpoint:
                _save(checkpoint, state, history, best)
            shown = ", ".join(f"{name.replace('_', ' ')} {value:.4g}" for name, value in figures.items())
            note(f"Epoch {epoch + 1}/{epochs}: {shown}")
    network.set_weights(best)
    return history


def learner(network: keras.Model, batch_size: int) -> Callable[[np.ndarray, np.ndarray], None]:
    """A function that trains on a whole chunk in one call, which leaves Python free to make the next."""
    network.optimizer.build(network.trainable_variables)

    @tf.function(reduce_retracing=True, autograph=False)
    def learn(inputs: tf.Tensor, targets: tf.Tensor) -> None:
        def step(start: tf.Tensor) -> list[tf.Tensor]:
            rows = slice(start, start + batch_size)
            network.train_step((tf.cast(inputs[rows], tf.float32), targets[rows]))
            return [start + batch_size]

        tf.while_loop(lambda start: start < tf.shape(inputs)[0], step, [0], parallel_iterations=1)

    return learn


def forward(network: keras.Model, batch_size: int = 128) -> Callable[[np.ndarray], np.ndarray]:
    """The network as a function of a stack of inputs, without the overhead of `predict`."""

    @tf.function(input_signature=[tf.TensorSpec(network.input_shape)], autograph=False)
    def call(inputs: tf.Tensor) -> tf.Tensor:
        return tf.cast(network(inputs, training=False), tf.float32)

    def run(inputs: np.ndarray) -> np.ndarray:
        batches = (inputs[start : start + batch_size] for start in range(0, len(inputs), batch_size))
        return np.concatenate([call(never_alone(batch)).numpy()[: len(batch)] for batch in batches])

    return run


def run_ahead(jobs: Iterable[Callable[[], T]]) -> Generator[T, None, None]:
    """The jobs' results in order, with a bounded number made in advance."""
    pool = ThreadPoolExecutor(_WORKERS)
    try:
        waiting: deque[Future[T]] = deque()
        for job in jobs:
            waiting.append(pool.submit(job))
            if len(waiting) > _WORKERS + 1:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def leaves(layer: keras.Layer) -> list[keras.Layer]:
    if isinstance(layer, keras.Model):
        return [leaf for inner in layer.layers for leaf in leaves(inner)]
    return [] if isinstance(layer, keras.layers.InputLayer) else [layer]


@contextmanager
def _resumable(checkpoint: Path | None) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        if checkpoint and checkpoint.exists():
            note("Interrupted. Run the same command again to go on from the last whole epoch.")
        raise


def _save(path: Path, state: list[keras.Variable], history: History, best: list[np.ndarray]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}.npz")
    try:
        np.savez(partial, *(variable.numpy() for variable in state), *best, json.dumps(vars(history)))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _restore(path: Path, state: list[keras.Variable]) -> tuple[History, list[np.ndarray]]:
    if not path.exists():
        if other := next(path.parent.glob("unfinished-*.npz"), None):
            note(f"Starting afresh: {other} is from a run with other data or settings.")
        return History(), []
    try:
        with np.load(path) as saved:
            *arrays, text = saved.values()
        history = History(**json.loads(str(text)))
    except (ValueError, EOFError, BadZipFile) as error:
        raise UserError(f"The unfinished run {path} is damaged; delete it to start again.") from error
    for variable, value in zip(state, arrays, strict=False):
        variable.assign(value)
    note(f"Resuming after epoch {len(history.epochs)}, from {path}.")
    return history, arrays[len(state) :]
