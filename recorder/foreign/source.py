"""Reading somebody else's model files. Only JSON and numbers are taken from them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py

from msgs import UserError
from nodes.model import archive
from nodes.model.archive import MAX_JSON_BYTES, check_file, check_size, parse_json, read_member
from nodes.model.config import check_layer_count, check_layers, network_part, unsupported
from nodes.model.file import is_hdf5, is_json
from nodes.model.hdf5 import open_hdf5, open_weights
from recorder.foreign.description import CODE_KINDS, MODEL_KINDS, Layer, describe, input_shape
from recorder.foreign.supported import SUPPORTED
from recorder.foreign.weights import attach_weights, saved_by_theano, text

WEIGHTS_ENDINGS = ".h5", ".hdf5", ".weights.h5", "_weights.h5"


@dataclass
class Source:
    path: Path
    weights_path: Path
    model: Layer
    shape: list[int | None] | None
    keras_version: str
    theano: bool = False

    @property
    def version(self) -> tuple[int, ...]:
        return tuple(map(int, re.findall(r"\d{1,4}", self.keras_version)[:2]))

    @property
    def takes_channels_first(self) -> bool:
        match self.shape:
            case [1 | 3, _, last]:
                return last not in (1, 3)
        return False

    @property
    def image_shape(self) -> tuple[int | None, ...]:
        """The height, width and channels that the network takes, with None for any that it leaves open."""
        match self.shape:
            case None:
                return None, None, None
            case [height, width]:
                return height, width, 1
            case [channels, height, width] if self.takes_channels_first:
                return height, width, channels
            case [height, width, 1 | 3 | None as channels]:
                return height, width, channels
        raise UserError(
            f"{self.path} takes an input of shape {self.shape}, which is not one grey or colour frame."
        )

    @property
    def lambdas(self) -> list[Layer]:
        return [layer for layer in self.model.leaves() if layer.kind in CODE_KINDS]

    @property
    def native(self) -> bool:
        """Whether today's Keras can load the file as it is, whatever stock layers it has."""
        whole = self.path == self.weights_path and not is_hdf5(self.path)
        has_code = any(layer.kind == "Lambda" for layer in self.lambdas)
        return whole and self.version >= (3,) and not has_code

    def accept(self, expressions: list[str], shape: tuple[int, ...] | None) -> None:
        """Take what the user says of each Lambda layer and of the input, or name all that is lacking."""
        problems = [self._lambda_problem(len(expressions)), self._shape_problem(shape) if shape else None]
        if any(problems):
            raise UserError(f"{self.path} " + " It also ".join(filter(None, problems)))
        for layer, expression in zip(self.lambdas, expressions, strict=False):
            layer.expression = expression

    def check_input(self, shape: tuple[int, ...]) -> None:
        if problem := self._shape_problem(shape):
            raise UserError(f"{self.path} {problem}")

    def _lambda_problem(self, given: int) -> str | None:
        layers = [] if self.native else self.lambdas
        if len(layers) == given:
            return None
        if not layers:
            return (
                "has no Lambda layer: state what happened outside the model with --scale, --offset or --then."
            )
        return (
            f"stores code, which is never run, in {', '.join(map(str, layers))}: say what each did, "
            f'in order, as in --lambda "x/255-0.5" ({len(layers)} needed, {given} given).'
        )

    def _shape_problem(self, made: tuple[int, ...]) -> str | None:
        wanted = tuple(side or ours for side, ours in zip(self.image_shape, made, strict=True))
        if wanted == made:
            return None
        height, width, channels = wanted
        grey = " --colour grey" if channels == 1 else ""
        return (
            f"takes pictures of {width} x {height} x {channels}, but the stated preprocessing makes "
            f"{made[1]} x {made[0]} x {made[2]}: say what its drive.py did to a frame, "
            f"as in --rows 60:140 --size {width}x{height}{grey}."
        )

    def read_weights(self) -> None:
        with _open(self.weights_path) as file:
            attach_weights(self.model, file)
            self.theano = saved_by_theano(file)


def open_source(path: Path, weights: Path | None = None) -> Source:
    """The description in `path`, or beside it if it has only weights."""
    check_file(path)
    if is_hdf5(path):
        with _open(path) as file:
            config, version = file.attrs.get("model_config"), file.attrs.get("keras_version", "")
            config = None if config is None else text(config)
        if config is None:
            return open_source(_description_beside(path), weights or path)
        check_size(len(config), MAX_JSON_BYTES, f"The description in {path}")
        return _source(path, weights or path, parse_json(config, path), text(version))
    if is_json(path):
        check_file(path, MAX_JSON_BYTES)
        config = parse_json(path.read_bytes(), path)
        if isinstance(config, str):  # json.dump(model.to_json(), file)
            config = parse_json(config, path)
        return _source(path, weights or _weights_beside(path), config, "")
    with archive.open_archive(path) as members:
        config = parse_json(read_member(members, archive.CONFIG), path)
        return _source(path, weights or path, config, archive.keras_version(members, path))


def _source(path: Path, weights: Path, config: Any, version: str) -> Source:
    try:
        model, shape = describe(config), input_shape(config)
    except (KeyError, TypeError, AttributeError):
        raise UserError(f"{path} does not describe a Keras model.") from None
    check_layer_count(len(list(model.leaves())), path)
    if model.kind not in MODEL_KINDS:
        raise UserError(
            f"{path} holds a {model.kind}, which is defined by its author's code: "
            "only Sequential and functional models can be converted."
        )
    # The JSON of Keras 3 names no version, and neither did that of the first Keras 1.
    version = config.get("keras_version") or version or ("3" if "module" in config else "1")
    source = Source(path, weights, model, shape, str(version))
    if source.native:
        check_layers(network_part(config, path), path)
    elif others := [str(layer) for layer in model.leaves() if layer.kind not in SUPPORTED]:
        raise unsupported(path, others)
    # A Keras 1 Merge that holds models has an input for each.
    if len(model.inputs) > 1 or any("layers" in layer.settings for layer in model.leaves()):
        raise UserError(f"{path} has several inputs, and a steering model has only the frame.")
    return source


@contextmanager
def _open(path: Path) -> Iterator[h5py.File]:
    check_file(path)
    if is_hdf5(path):
        with path.open("rb") as stream, open_hdf5(stream, path.stat().st_size, path) as file:
            yield file
    else:
        with open_weights(path) as file:
            yield file


def _weights_beside(path: Path) -> Path:
    found = [file for ending in WEIGHTS_ENDINGS if (file := path.with_name(path.stem + ending)).is_file()]
    if len(found) != 1:
        raise UserError(f"{path} describes a network but has no weights: name their file with --weights.")
    return found[0]


def _description_beside(path: Path) -> Path:
    for ending in WEIGHTS_ENDINGS:
        file = path.with_name(path.name.removesuffix(ending) + ".json")
        if file.is_file() and not is_hdf5(file):
            return file
    raise UserError(
        f"{path} has weights but no network: convert the model's JSON file instead, with --weights {path}."
    )
