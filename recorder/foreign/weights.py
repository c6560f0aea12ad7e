"""Giving each described layer its arrays from an HDF5 file."""

import re
from collections import Counter
from typing import Any

import h5py
import numpy as np

from msgs import UserError
from recorder.foreign.description import MODEL_KINDS, Layer

WEIGHTED_KINDS = (
    "Dense",
    "Conv2D",
    "SeparableConv2D",
    "DepthwiseConv2D",
    "BatchNormalization",
    "LayerNormalization",
    "Normalization",
    "PReLU",
)
KERAS_1_WEIGHT = re.compile(r"(.*)_(W|b|gamma|beta|running_mean|running_std|alphas|\w{5}wise_kernel)(_\d+)?")

Owner = tuple[str, list[np.ndarray]]


def text(value: Any) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)


def attach_weights(model: Layer, file: h5py.File) -> None:
    group = file.get("model_weights", file)
    if "layer_names" in group.attrs or "layer_names0" in group.attrs:
        _attach_listed(model, group)
        return
    names: list[str] = []
    file.visit(names.append)
    # Keras 2.13 had another name for the folder, and wrote backslashes on Windows.
    paths = {
        name.replace("\\", "/").replace("_layer_checkpoint_dependencies", "layers"): name for name in names
    }
    _attach_by_path(model, "", {path: file[name] for path, name in paths.items()})


def saved_by_theano(file: h5py.File) -> bool:
    group = file.get("model_weights", file)
    if "backend" in group.attrs:
        return text(group.attrs["backend"]) == "theano"
    # Keras 1 does not name its backend, but TensorFlow ends the name of every weight with ":0".
    names = [name for layer in _names(group, "layer_names") for name in _names(group[layer], "weight_names")]
    return bool(names) and not any(":" in name for name in names)


def _names(group: h5py.Group, key: str) -> list[str]:
    """A list of names, which Keras splits over numbered attributes when it is long."""
    parts = sorted(
        (part for part in group.attrs if re.fullmatch(rf"{key}\d*", part)), key=lambda p: (len(p), p)
    )
    names = [text(name) for part in parts for name in group.attrs[part]]
    if len(set(names)) < len(names):
        raise ValueError(f"{key} repeats a name")
    return names


def _attach_listed(model: Layer, group: h5py.Group) -> None:
    """Keras 1 and 2. Names decide if they all agree; otherwise the order does, as it does in Keras."""
    nested = any(layer.kind in MODEL_KINDS for layer in model.layers)
    single = {layer.name for layer in model.layers if layer.kind not in MODEL_KINDS}
    owners = [
        owner
        for name in _names(group, "layer_names")
        for owner in _owners(name, group[name], several=nested and name not in single)
    ]
    layers = [
        leaf
        for layer in model.layers
        # Within a nested model, frozen layers are stored last.
        for leaf in sorted(layer.leaves(), key=lambda leaf: not leaf.settings.get("trainable", True))
        if leaf.kind in WEIGHTED_KINDS and leaf.settings.get("mean") is None  # A given mean is not a weight.
    ]
    if len(owners) != len(layers):
        raise UserError(
            f"The network has {len(layers)} layers with weights, but the file has weights for {len(owners)}: "
            "they do not belong together."
        )
    wanted = sorted(layer.name for layer in layers)
    for ending in "$", r"_\d+$":  # TensorFlow numbers the names of a model that is built twice.
        named = {re.sub(ending, "", name): arrays for name, arrays in owners}
        if sorted(named) == wanted:
            owners = [(layer.name, named[layer.name]) for layer in layers]
            break
    for layer, (_, arrays) in zip(layers, owners, strict=True):
        layer.weights = arrays


def _owners(name: str, group: h5py.Group, several: bool) -> list[Owner]:
    """A nested model's weights are one list, so their names must tell its layers apart."""
    owners: dict[str, list[np.ndarray]] = {}
    for weight in _names(group, "weight_names"):
        old = KERAS_1_WEIGHT.fullmatch(weight.removesuffix(":0"))
        owner = weight.rpartition("/")[0] or (old[1] if old else "")
        owner = owner if several else name
        owners.setdefault(owner.removeprefix(f"{name}/"), []).append(_array(group[weight]))
    return [(owner if len(owners) > 1 else name, arrays) for owner, arrays in owners.items()]


def _attach_by_path(model: Layer, prefix: str, entries: dict[str, h5py.HLObject]) -> None:
    """The `.keras` layout, where a layer goes by its class and its place among layers of that class."""
    seen: Counter[str] = Counter()
    for layer in model.layers:
        kind = re.sub(r"(?<=.)(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])", "_", layer.kind).lower()
        path = f"{prefix}layers/{kind}" + (f"_{seen[kind]}" if seen[kind] else "")
        seen[kind] += 1
        if layer.kind in MODEL_KINDS:
            _attach_by_path(layer, f"{path}/", entries)
        while (key := f"{path}/vars/{len(layer.weights)}") in entries:
            layer.weights.append(_array(entries[key]))


def _array(dataset: h5py.Dataset) -> np.ndarray:
    array = np.asarray(dataset[()], np.float32)
    if not np.isfinite(array).all():
        raise UserError(
            f"The weights '{dataset.name}' are not all finite, so this model's training had failed."
        )
    return array
