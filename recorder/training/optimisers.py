"""The optimiser and the schedule that a recipe asks for."""

import math
from typing import Any

from nodes.model.network import keras, tf

_MOMENTUM = 0.9
_QUINTIC = 3.4445, -4.7750, 2.0315  # Repeated, this polynomial takes every singular value near to 1.


def optimiser(settings: Any, epoch_size: int, kind: str = "adam") -> keras.Optimizer:
    """`settings` is the `fitting` section of any task's recipe."""
    rate = settings.learning_rate
    if settings.schedule == "cosine":
        steps = settings.epochs * math.ceil(epoch_size / settings.batch_size)
        warm_up = steps // 25
        rate = keras.optimizers.schedules.CosineDecay(
            rate / 100, steps - warm_up, 0.01, warmup_target=rate, warmup_steps=warm_up
        )
    build = Muon if kind == "muon" else keras.optimizers.Adam
    return build(rate, beta_2=settings.beta_2, weight_decay=settings.weight_decay or None)


class Muon(keras.optimizers.Adam):
    """Orthogonalised momentum for kernels, and Adam for the rest. Keras's own leaves out convolutions."""

    def update_step(self, gradient: tf.Tensor, variable: tf.Variable, learning_rate: tf.Tensor) -> None:
        if len(variable.shape) < 2 or variable.shape[-1] == 1:
            super().update_step(gradient, variable, learning_rate)
            return
        momentum = self._momentums[self._get_variable_index(variable)]
        self.assign(momentum, _MOMENTUM * momentum + gradient)
        matrix = tf.reshape(gradient + _MOMENTUM * momentum, (-1, variable.shape[-1]))
        size = 0.2 * math.sqrt(max(matrix.shape))  # That of Adam's steps, so one rate suits both.
        self.assign_sub(variable, learning_rate * size * tf.reshape(_orthogonalised(matrix), variable.shape))


def _orthogonalised(matrix: tf.Tensor) -> tf.Tensor:
    a, b, c = _QUINTIC
    matrix /= tf.norm(matrix) + 1e-12
    for _ in range(4):
        gram = tf.matmul(matrix, matrix, transpose_a=True)
        matrix = a * matrix + matrix @ (b * gram + c * gram @ gram)
    return matrix
