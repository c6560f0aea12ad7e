"""The networks that recipes name. Each is a function of the input's shape and the recipe's options."""

import inspect
import runpy
from collections.abc import Callable, Sequence
from pathlib import Path

from msgs import UserError
from msgs.errors import suggest
from nodes.model.network import keras
from recorder.training.fitting import leaves
from recorder.training.recipe import Network
from recorder.training.vgg import vgg16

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


NETWORKS: dict[str, Callable[..., keras.Model]] = {
    build.__name__: build for build in (compact, pilotnet, lenet, comma, vgg16)
}


def build_network(network: Network, shape: Shape) -> keras.Model:
    build = _find(network.type)
    try:
        return build(shape, **network.options)
    except (TypeError, ValueError, IndexError) as error:
        reason = str(error).strip().splitlines()[0].rstrip(".")
        raise UserError(f"The network '{network.type}' cannot be built for {shape}: {reason}.") from error


def check_network(network: object, shape: Shape) -> None:
    """Refuse now what would otherwise fail only once it has been trained."""
    if not isinstance(network, keras.Model) or not getattr(network, "inputs", None):
        raise UserError("A network must be a keras.Model that starts with keras.Input(shape).")
    if (network.input_shape, network.output_shape) != ((None, *shape), (None, 1)):
        raise UserError(
            f"The network must take {(None, *shape)} and give (None, 1), "
            f"but it takes {network.input_shape} and gives {network.output_shape}."
        )
    for layer in leaves(network):
        if isinstance(layer, layers.Lambda) or not type(layer).__module__.startswith("keras."):
            raise UserError(
                f"The layer '{layer.name}' is code, which a model file never runs: use Keras's own."
            )


def _find(name: str) -> Callable[..., keras.Model]:
    if name in NETWORKS:
        return NETWORKS[name]
    file, _, function = name.rpartition(":")
    if not file.endswith(".py"):
        raise UserError(
            f"There is no network '{name}'; your own is FILE.py:FUNCTION. {suggest(name, NETWORKS)}"
        )
    if not Path(file).is_file():
        raise UserError(f"The network's file {file} does not exist.")
    found = {key: value for key, value in runpy.run_path(file).items() if inspect.isfunction(value)}
    if function not in found:
        raise UserError(f"{file} has no function '{function}'. {suggest(function, found)}")
    return found[function]
