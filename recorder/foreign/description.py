"""A network as a file describes it, in one form for Keras 1, 2 and 3."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from nodes.model.archive import children, mappings

MODEL_KINDS = ("Sequential", "Model", "Functional")
CODE_KINDS = ("Lambda", "TFOpLambda", "SlicingOpLambda", "TensorFlowOpLayer")
KERAS_1_KINDS = {
    "Convolution2D": "Conv2D",
    "AtrousConvolution2D": "Conv2D",
    "SeparableConvolution2D": "SeparableConv2D",
}
KERAS_1_SETTINGS = {
    "nb_filter": "filters",
    "output_dim": "units",
    "subsample": "strides",
    "border_mode": "padding",
    "atrous_rate": "dilation_rate",
    "bias": "use_bias",
    "p": "rate",
    "dim_ordering": "data_format",
}


class Port(NamedTuple):
    """One output of one call of a layer."""

    layer: str
    call: int
    output: int


@dataclass
class Layer:
    """A layer or, if it has layers of its own, a model."""

    name: str
    kind: str
    settings: dict[str, Any]
    calls: list[list[Port]] = field(default_factory=list)
    layers: list["Layer"] = field(default_factory=list)
    inputs: list[Port] = field(default_factory=list)
    outputs: list[Port] = field(default_factory=list)
    weights: list[np.ndarray] = field(default_factory=list)
    expression: str = ""  # What the user says that a Lambda layer did.

    def __str__(self) -> str:
        function = self.settings.get("function")
        return f"'{self.name}' ({function if self.kind == 'TFOpLambda' else self.kind})"

    def leaves(self) -> Iterator["Layer"]:
        if self.kind not in MODEL_KINDS:
            yield self
        for layer in self.layers:
            yield from layer.leaves()


def describe(entry: dict[str, Any]) -> Layer:
    kind, config = str(entry["class_name"]), entry["config"]
    if isinstance(config, list):  # A Sequential before Keras 2.2.3.
        config = {"layers": config}
    if str(entry.get("module")).startswith("keras.src.ops"):
        kind, config = "TFOpLambda", config | {"function": kind}
    settings = {KERAS_1_SETTINGS.get(name, name): _value(value) for name, value in config.items()}
    if "nb_row" in settings:
        settings["kernel_size"] = [settings["nb_row"], settings["nb_col"]]
    nodes = entry.get("inbound_nodes", [])
    if any(part.get("training") is True for part in mappings(nodes)):
        settings["training"] = True
    name = str(entry.get("name") or config.get("name") or kind)
    layer = Layer(name, KERAS_1_KINDS.get(kind, kind), settings, [list(_ports(node)) for node in nodes])
    if kind in MODEL_KINDS:
        layer.layers = [describe(inner) for inner in config["layers"]]
        layer.inputs = list(_ports(config.get("input_layers")))
        layer.outputs = list(_ports(config.get("output_layers")))
    return layer


def input_shape(config: Any) -> list[int | None] | None:
    """The first input's shape without its batch axis, if the file gives it."""
    keys = "batch_input_shape", "batch_shape", "build_input_shape"
    shapes = (_value(part[key]) for part in mappings(config) for key in keys if part.get(key))
    return next((list(shape[1:]) for shape in shapes), None)


def _value(value: Any) -> Any:
    """A setting without the wrapping that Keras puts around tuples, arrays and function names."""
    if isinstance(value, list):
        return [_value(item) for item in value]
    if isinstance(value, dict):
        match value.get("class_name", value.get("type")):
            case "__tuple__" | "TensorShape":
                return _value(value["items"] if "items" in value else value["config"]["value"])
            case "__numpy__" | "__tensor__":
                return value["config"]["value"]
            case "ndarray":
                return value["value"]
            case "function":
                return value["config"]
    return value


def _ports(value: Any) -> Iterator[Port]:
    match value:
        case [str(layer), int(call), int(output), *rest]:
            yield Port(layer, call, output)
            yield from _ports(rest)
        case _:
            for child in children(value):
                yield from _ports(child)
