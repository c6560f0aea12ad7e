"""Fixed image operations out of stock layers, so that plain Keras opens the result."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from nodes.model.archive import check_tensor
from nodes.model.network import keras, tf

Tensor: TypeAlias = keras.KerasTensor


def along(axis: int, operation: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    """Apply an operation that expects `axis` to be the last."""
    axis %= x.ndim
    if axis == x.ndim - 1:
        return operation(x)
    order = [*(other for other in range(1, x.ndim) if other != axis), axis]
    result = operation(keras.layers.Permute(order)(x))
    return keras.layers.Permute((np.argsort(order) + 1).tolist())(result)


def rescale(x: Tensor, scale: Any, offset: Any) -> Tensor:
    return keras.layers.Rescaling(np.asarray(scale, float).tolist(), np.asarray(offset, float).tolist())(x)


def mix(x: Tensor, matrix: Any, axis: int = -1) -> Tensor:
    """Multiply by a matrix that further training leaves alone."""
    matrix = np.asarray(matrix, np.float32)
    layer = keras.layers.Dense(matrix.shape[1], use_bias=False, trainable=False)
    result = along(axis, layer, x)
    layer.set_weights([matrix])
    return result


def resize(x: Tensor, size: Sequence[int], method: str, *, old: bool, align_corners: bool = False) -> Tensor:
    """TensorFlow 1 (`old`) sampled up to half a pixel away from where TensorFlow 2 does."""
    height, width = (int(side) for side in size)
    if not old and method in ("bilinear", "nearest"):
        return keras.layers.Resizing(height, width, interpolation=method)(x)
    # Keras or LiteRT lacks the rest. Resizing is linear, so an identity matrix, resized, does one axis.
    function = partial(tf.compat.v1.image.resize, align_corners=align_corners) if old else tf.image.resize
    for axis, after in (1, height), (2, width):
        before = x.shape[axis]
        check_tensor((before, max(before, after)))
        identity = np.eye(before, dtype=np.float32)[..., None]
        matrix = function(identity, (before, after), method)
        x = mix(x, matrix[..., 0], axis)
    return x
