"""What a `.keras` archive's description must be like before Keras is allowed to act on it."""

from pathlib import Path
from typing import Any

from msgs import UserError
from nodes.model.archive import MAX_LAYERS, mappings

CODE = "Lambda", "__lambda__"
# Stock layers that would run code, or read files, from outside the description.
NEVER_LOADED = (
    *("TFSMLayer", "TorchModuleWrapper", "JaxLayer", "FlaxLayer"),
    *("StringLookup", "IntegerLookup", "TextVectorization", "FeatureSpace"),
)


def network_part(config: Any, path: Path) -> dict[str, Any]:
    """The description without the loss and optimiser, which a drive does not need."""
    if not isinstance(config, dict) or not isinstance(config.get("config"), dict):
        raise UserError(f"{path} does not describe a Keras model.")
    return {key: value for key, value in config.items() if key != "compile_config"}


def has_code(network: dict[str, Any]) -> bool:
    return any(part.get("class_name") in CODE for part in mappings(network))


def check_layers(network: dict[str, Any], path: Path) -> None:
    parts = list(mappings(network))
    lists = (part["layers"] for part in parts if isinstance(part.get("layers"), list))
    layers = [network, *(layer for group in lists for layer in group if isinstance(layer, dict))]
    check_layer_count(len(layers), path)
    refused = [layer for layer in layers if str(layer.get("module")).partition(".")[0] != "keras"]
    refused += [part for part in parts if part.get("class_name") in (*CODE, *NEVER_LOADED)]
    if refused:
        raise unsupported(path, sorted({str(layer.get("class_name")) for layer in refused}))


def check_layer_count(count: int, path: Path) -> None:
    if count > MAX_LAYERS:
        raise UserError(f"{path} has more than {MAX_LAYERS:,} layers.")


def unsupported(path: Path, layers: list[str]) -> UserError:
    return UserError(f"{path} has layers that are not supported: {', '.join(layers[:10])}.")
