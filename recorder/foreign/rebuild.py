"""A described network, rebuilt as one flat Keras model that takes Tiller's tensors and gives the steering."""

import math
from collections import defaultdict
from graphlib import TopologicalSorter

from msgs import UserError
from nodes.model.archive import MAX_BYTES, check_size
from nodes.model.config import check_layer_count
from nodes.model.network import first_line, keras, load_keras
from recorder.foreign.description import MODEL_KINDS, Layer, Port
from recorder.foreign.expression import apply_expression
from recorder.foreign.fixed import Tensor, rescale
from recorder.foreign.layers import apply_layer
from recorder.foreign.source import Source


def rebuild(
    source: Source, shape: tuple[int, int, int], then: str | None, output: int | None, gain: float
) -> keras.Model:
    """`shape` is the preprocessed frame's, and `output` the steering's place among the model's values."""
    frame = keras.Input(shape)
    x = _laid_out(_finish_preprocessing(frame, then, source) if then else frame, source)
    if source.native:
        network = load_keras(source.path)
        results = keras.tree.flatten(network(x))
    else:
        source.read_weights()
        results = _Builder(source).apply(source.model, [x])
    steering = _steering(results, output, source)
    return keras.Model(frame, steering if gain == 1 else rescale(steering, gain, 0))


def _finish_preprocessing(frame: Tensor, expression: str, source: Source) -> Tensor:
    x = apply_expression(expression, frame, tensorflow_1=False)
    x = keras.ops.expand_dims(x, -1) if x.ndim == 3 else x
    if x.ndim != 4:
        raise UserError(f"--then must make a picture, and it makes the shape {x.shape[1:]}.")
    source.check_input(x.shape[1:])
    return x


def _laid_out(frame: Tensor, source: Source) -> Tensor:
    if source.shape and len(source.shape) == 2:
        return keras.layers.Reshape(frame.shape[1:3])(frame)
    return keras.layers.Permute((3, 1, 2))(frame) if source.takes_channels_first else frame


def _steering(results: list[Tensor], output: int | None, source: Source) -> Tensor:
    rows = [result if result.ndim == 2 else keras.layers.Reshape((-1,))(result) for result in results]
    count = sum(math.prod(row.shape[1:]) for row in rows)
    if output is None and count > 1:
        raise UserError(
            f"{source.path} gives {count} values for a frame: name the steering, as in --output 0."
        )
    if (output := output or 0) not in range(count):
        raise UserError(f"--output must be from 0 to {count - 1} for {source.path}, not {output}.")
    values = rows[0] if len(rows) == 1 else keras.layers.Concatenate()(rows)
    return values if count == 1 else values[:, output : output + 1]


class _Builder:
    """A layer that was called twice is built twice, so the limits count calls."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.calls = self.bytes = 0

    def apply(self, layer: Layer, inputs: list[Tensor]) -> list[Tensor]:
        self.calls += 1
        self.bytes += sum(array.nbytes for array in layer.weights)
        check_size(self.bytes, MAX_BYTES, f"The network in {self.source.path}")
        check_layer_count(self.calls, self.source.path)
        if layer.kind == "Sequential":
            for inner in layer.layers:
                inputs = self.apply(inner, inputs)
            return inputs
        if layer.kind in MODEL_KINDS:
            try:
                return self._apply_graph(layer, inputs)
            except (LookupError, ValueError):
                raise UserError(f"The layers of {layer} in {self.source.path} do not join up.") from None
        try:
            return [apply_layer(layer, inputs, self.source)]
        except Exception as error:  # Keras has no one type for a bad setting.
            cause = f"the setting {error} is missing." if isinstance(error, KeyError) else first_line(error)
            raise UserError(f"In {self.source.path}, the layer {layer} cannot be rebuilt: {cause}") from None

    def _apply_graph(self, model: Layer, inputs: list[Tensor]) -> list[Tensor]:
        layers = {layer.name: layer for layer in model.layers}
        # Some versions count a nested model's calls from 1, so they are matched in order, not by number.
        numbers = defaultdict(set)
        for port in (
            *model.outputs,
            *(port for layer in model.layers for call in layer.calls for port in call),
        ):
            numbers[port.layer].add(port.call)
        calls = {
            (name, number): ports
            for name, layer in layers.items()
            for number, ports in zip(sorted(numbers[name]), layer.calls, strict=False)
        }
        results = {port[:2]: [tensor] for port, tensor in zip(model.inputs, inputs, strict=True)}

        def tensors(ports: list[Port]) -> list[Tensor]:
            return [results[port[:2]][port.output] for port in ports]

        needs = {call: [port[:2] for port in ports] for call, ports in calls.items()}
        for call in TopologicalSorter(needs).static_order():
            if call not in results:
                results[call] = self.apply(layers[call[0]], tensors(calls[call]))
        return tensors(model.outputs)
