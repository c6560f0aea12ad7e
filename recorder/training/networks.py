"""The networks that recipes name. Each is a function of the input's shape and the recipe's options."""

import traceback
import warnings
from collections.abc import Sequence
from pathlib import Path

from msgs import UserError
from nodes.model.archive import mappings
from nodes.model.config import CODE
from nodes.model.network import first_line, keras
from nodes.registry import load_module
from recorder.training.network_source import SHIPPED_NETWORKS, locate_network
from recorder.training.recipe import Network

Shape = tuple[int, ...]
layers = keras.layers


def compact(shape: Shape, filters: Sequence[int] = (16, 32, 48, 64), dense: int = 64) -> keras.Model:
    """Strided convolutions and one dense layer. Each picture is first brought to a standard contrast."""
    stack = [keras.Input(shape), layers.LayerNormalization([1, 2, 3], 4.0, center=False, scale=False)]
    for depth, count in enumerate(filters):
        stack.append(layers.Conv2D(count, 3 if depth else 4, 2, "same", activation="relu"))
    steer = layers.Dense(1, kernel_initializer="zeros")
    return keras.Sequential([*stack, layers.Flatten(), layers.Dense(dense, "relu"), steer])


def pilotnet(shape: Shape, l2: float = 0.001) -> keras.Model:
    """After Bojarski et al. 2016."""
    decay = {"kernel_regularizer": keras.regularizers.L2(l2)}
    convolutions = (24, 5, 2), (36, 5, 2), (48, 5, 2), (64, 3, 1), (64, 3, 1)
    return keras.Sequential(
        [
            keras.Input(shape),
            layers.Rescaling(1 / 255, -0.5),
            *(layers.Conv2D(*sizes, activation="elu", **decay) for sizes in convolutions),
            layers.Flatten(),
            *(layers.Dense(units, "elu", **decay) for units in (100, 50, 10)),
            layers.Dense(1, **decay),
        ]
    )


def lenet(shape: Shape) -> keras.Model:
    """After LeCun et al. 1998."""
    return keras.Sequential(
        [
            keras.Input(shape),
            layers.Rescaling(1 / 255, -0.5),
            layers.Conv2D(6, 5, activation="relu"),
            layers.MaxPooling2D(),
            layers.Conv2D(16, 5, activation="relu"),
            layers.MaxPooling2D(),
            layers.Flatten(),
            layers.Dense(120, "relu"),
            layers.Dense(84, "relu"),
            layers.Dense(1),
        ]
    )


def comma(shape: Shape, dropout: Sequence[float] = (0.2, 0.5)) -> keras.Model:
    """After comma.ai's steering model, with a first stride of 1 for small pictures."""
    return keras.Sequential(
        [
            keras.Input(shape),
            layers.Rescaling(1 / 127.5, -1),
            layers.Conv2D(16, 8, 1, "same", activation="elu"),
            layers.Conv2D(32, 5, 2, "same", activation="elu"),
            layers.Conv2D(64, 5, 2, "same"),
            layers.Flatten(),
            layers.Dropout(dropout[0]),
            layers.ELU(),
            layers.Dense(512),
            layers.Dropout(dropout[1]),
            layers.ELU(),
            layers.Dense(1),
        ]
    )


def build_network(network: Network, shape: Shape) -> keras.Model:
    source, function = locate_network(network.type, network.options)
    if network.type in SHIPPED_NETWORKS and len(shape) != 3:
        raise UserError(
            f"The network '{network.type}' takes height x width x channels, but preprocessing gives {shape}. "
            "Publish a grey picture as picture[..., None]."
        )
    module = load_module(source)
    try:
        return getattr(module, function)(shape, **network.options)
    except UserError:
        raise
    except Exception as error:  # The user's code, or their options, may raise anything.
        lines = [at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == source]
        where = f" ({Path(source).name}, line {lines[-1]})" if lines else ""
        reason = first_line(error).rstrip(".") or type(error).__name__
        raise UserError(
            f"The network '{network.type}' cannot be built for {shape}{where}: {reason}."
        ) from error


def check_network(network: object, shape: Shape) -> None:
    """Refuse now what would otherwise fail only once it has been trained."""
    if not isinstance(network, keras.Model) or not getattr(network, "inputs", None):
        raise UserError("A network must be a keras.Model that starts with keras.Input(shape).")
    if (network.input_shape, network.output_shape) != ((None, *shape), (None, 1)):
        raise UserError(
            f"The network must take {(None, *shape)} and give (None, 1), "
            f"but it takes {network.input_shape} and gives {network.output_shape}."
        )
    if not network.trainable_weights:
        raise UserError("The network has no weights that can be trained.")
    if code := _own_code(network):
        raise UserError(
            f"'{code[0]}' in the network is code, which a model file never runs: "
            "use Keras's own layers, activations and so on."
        )


def _own_code(network: keras.Model) -> list[str]:
    """The parts that could be saved, but never loaded again."""
    try:
        with warnings.catch_warnings(action="ignore"):  # Keras has its own complaint about a lambda.
            description = keras.saving.serialize_keras_object(network)
    except (TypeError, NotImplementedError) as error:
        raise UserError(
            f"The network cannot be saved, so use Keras's own parts: {first_line(error)}"
        ) from error
    description.pop("compile_config", None)
    names = []
    for part in mappings(description):
        kind, package = part.get("class_name"), str(part.get("module", "keras")).partition(".")[0]
        if kind in CODE or package != "keras":
            names.append(str(part["config"] if kind == "function" else kind).strip("_"))
    return names
