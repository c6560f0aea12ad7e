"""One old layer as today's stock layers, computing what it computed then."""

from typing import Any

import numpy as np

from msgs import UserError
from nodes.model.archive import check_tensor
from nodes.model.network import deferred_weights, keras
from recorder.foreign.description import CODE_KINDS, Layer, describe
from recorder.foreign.expression import apply_expression
from recorder.foreign.fixed import Tensor, along, rescale
from recorder.foreign.source import Source
from recorder.foreign.supported import ACTIVATIONS, IMAGE_LAYERS, LAYERS, MERGES, PASSIVE_LAYERS

CHANNELS_FIRST = {"th": True, "channels_first": True, "tf": False, "channels_last": False}


def apply_layer(layer: Layer, inputs: list[Tensor], source: Source) -> Tensor:
    x = inputs[0] if len(inputs) == 1 else inputs
    if layer.kind in CODE_KINDS:
        return apply_expression(layer.expression, x, _ran_on_tensorflow_1(source))
    if layer.kind in IMAGE_LAYERS:
        x = _apply_to_image(layer, x, source)
    elif layer.kind == "BatchNormalization":
        x = _normalise(layer, x)
    elif layer.kind not in PASSIVE_LAYERS:
        x = _apply(*_modernised(layer), layer.weights, x)
    return _activate(layer.settings.get("activation"), x, source)


def _ran_on_tensorflow_1(source: Source) -> bool:
    return source.version < (2, 3) and not source.keras_version.endswith("-tf")


def _modernised(layer: Layer) -> tuple[str, dict[str, Any]]:
    match layer.kind, layer.settings:
        case "Merge", {"mode": str(mode), "concat_axis": axis} if mode in MERGES:
            return MERGES[mode], {"axis": axis}
        case "Merge", _:
            raise UserError(f"only the modes {', '.join(MERGES)} are supported.")
        case "ThresholdedReLU", {"theta": theta}:
            return "ReLU", {"threshold": theta}
        case "LeakyReLU", {"alpha": alpha}:
            return "LeakyReLU", {"negative_slope": alpha}
    return layer.kind, layer.settings


def _apply(kind: str, settings: dict[str, Any], weights: list[np.ndarray], x: Any) -> Tensor:
    passed = {name: settings[name] for name in LAYERS[kind].split() if settings.get(name) is not None}
    return _call(getattr(keras.layers, kind)(**passed), weights, x)


def _call(layer: keras.Layer, weights: list[np.ndarray], x: Any) -> Tensor:
    with deferred_weights():
        result = layer(x)
        check_tensor(result.shape)
        wanted, stored = ([tuple(weight.shape) for weight in group] for group in (layer.weights, weights))
        if wanted != stored:
            raise UserError(f"it needs weights of shapes {wanted}, but the file has {stored}.")
    layer.set_weights(weights)
    if isinstance(layer, keras.layers.Normalization):
        layer.finalize_state()
    return result


def _apply_to_image(layer: Layer, x: Tensor, source: Source) -> Tensor:
    """Today's CPU kernels want channels last, so other layers are wrapped in a pair of transposes."""
    settings, weights = dict(layer.settings), layer.weights
    # Keras 1 left the ordering out of its cropping and padding layers.
    orderings = (other.settings.get("data_format") for other in (layer, *source.model.leaves()))
    if (ordering := next(filter(None, orderings), "tf")) not in CHANNELS_FIRST:
        raise UserError(f"its channel ordering {ordering!r} is unknown.")
    channels_first = CHANNELS_FIRST[ordering]
    if settings.get("data_format") == "th":
        weights = [array.transpose(2, 3, 1, 0) if array.ndim == 4 else array for array in weights]
    if source.theano:  # A true convolution, where the other backends correlate.
        weights = [array[::-1, ::-1] if array.ndim == 4 else array for array in weights]
    if layer.kind == "ZeroPadding2D":
        settings["padding"] = _sides(settings["padding"])
    if channels_first:
        x = keras.layers.Permute((2, 3, 1))(x)
    if source.theano and settings.get("padding") in ("same", "full"):
        x = keras.layers.ZeroPadding2D(_theano_padding(settings))(x)
        settings["padding"] = "valid"
    x = _apply(layer.kind, settings, weights, x)
    return keras.layers.Permute((3, 1, 2))(x) if channels_first and x.ndim == 4 else x


def _sides(padding: Any) -> Any:
    if isinstance(padding, dict):
        padding = [padding.get(f"{side}_pad", 0) for side in ("top", "bottom", "left", "right")]
    return (padding[:2], padding[2:]) if len(padding) == 4 else padding


def _theano_padding(settings: dict[str, Any]) -> list[tuple[int, int]]:
    """Theano centres the first window on the first pixel, whatever the stride; TensorFlow does not."""
    if "kernel_size" not in settings:
        raise UserError("Theano's padded pooling is not supported.")
    reaches = (np.array(settings["kernel_size"]) - 1) * settings.get("dilation_rate", 1)
    full = settings["padding"] == "full"
    return [(reach, reach) if full else ((reach + 1) // 2, reach // 2) for reach in reaches.tolist()]


def _normalise(layer: Layer, x: Tensor) -> Tensor:
    settings = layer.settings
    axis = np.array(settings.get("axis", -1)).item()  # tf.keras writes a list of one.
    if settings.get("mode") == 1:
        raise UserError("its mode 1 is not supported.")
    if settings.get("mode") == 2 or settings.get("training"):
        # It used the statistics of each batch, and a drive has one frame to a batch.
        per_frame = keras.layers.GroupNormalization(groups=-1, epsilon=settings["epsilon"])
        return along(axis, lambda x: _call(per_frame, layer.weights[:2], x), x)
    return _apply(layer.kind, settings | {"axis": axis}, layer.weights, x)


def _activate(activation: Any, x: Tensor, source: Source) -> Tensor:
    if activation in (None, "linear"):
        return x
    if isinstance(activation, dict):
        inner = describe(activation)
        if inner.kind in ("ELU", "LeakyReLU", "ReLU", "ThresholdedReLU", "Softmax"):
            return apply_layer(inner, [x], source)
        activation = inner.kind
    if activation not in ACTIVATIONS:
        raise UserError(f"its activation '{activation}' is not supported.")
    if activation == "hard_sigmoid" and source.version < (3,):
        x = rescale(x, 1.2, 0)  # Its slope was 1/5, and is 1/6 now.
    return keras.layers.Activation(activation)(x)
