"""Finding a model and reading its card. Quick: nothing here imports TensorFlow."""

import os
import shlex
import subprocess
import zipfile
from pathlib import Path
from typing import Any

import msgspec

from msgs import UserError
from nodes.model.archive import (
    CARD,
    CONFIG,
    check_file,
    keras_version,
    mappings,
    open_archive,
    parse_json,
    read_member,
)
from nodes.model.card import FORMAT_VERSION, Card, Stage
from nodes.model.config import check_layers, has_code, network_part
from nodes.preprocessing import Preprocessing

SHIPPED_MODEL = Path(__file__).with_name("steering.keras")
MODELS_FOLDER = Path("models")
HDF5_SIGNATURE = b"\x89HDF"
PREPROCESSING_FACTS = "its preprocessing (such as --rows 60:140 --size 200x66)"
LAMBDA_FACTS = 'what each Lambda layer did (such as --lambda "x/255-0.5")'


def default_model(task: str = "steering", shipped: Path = SHIPPED_MODEL) -> Path:
    """The newest model for `task` under ./models, else the shipped one."""
    files = [path for path in MODELS_FOLDER.glob("[!.]*.keras") if path.is_file()]
    for path in sorted(files, key=lambda path: (path.stat().st_mtime_ns, path.name), reverse=True):
        try:
            if read_card(path).task == task:
                return path
        except UserError as error:
            # Passing over it would drive with an older model than the user has in mind.
            raise UserError(
                f"The newest model cannot be used; move it out of {MODELS_FOLDER}, or name another. {error}"
            ) from None
    return shipped


def read_steering_card(path: Path) -> Card:
    if (card := read_card(path)).task != "steering":
        raise UserError(f"{path} is a model for {card.task}, not for steering.")
    return card


def read_card(path: str | Path) -> Card:
    """The model's own card or, for a plain Keras model that takes whole frames, one that says so."""
    path = Path(path)
    check_file(path)
    if is_json(path) or is_hdf5(path):
        raise _too_old(path)
    with open_archive(path) as archive:
        if CARD in archive.namelist():
            return _decode_card(parse_json(read_member(archive, CARD), path), path)
        if keras_version(archive, path).startswith("2."):
            raise _too_old(path)
        config = parse_json(read_member(archive, CONFIG), path)
    return _plain_card(network_part(config, path), path)


def has_card(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with open_archive(path) as archive:
        return CARD in archive.namelist()


def is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def is_hdf5(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(HDF5_SIGNATURE)) == HDF5_SIGNATURE


def converted_path(source: Path) -> Path:
    return MODELS_FOLDER / f"{source.stem}-tiller.keras"


def command_text(*words: str) -> str:
    """A command as the user's shell would want it typed."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def needs_converting(path: Path, reason: str, facts: str) -> UserError:
    command = command_text("python", "-m", "recorder.convert", str(path), "--out", str(converted_path(path)))
    return UserError(f"{path} {reason}, so convert it first, adding {facts}:\n  {command}")


def _too_old(path: Path) -> UserError:
    facts = f"{PREPROCESSING_FACTS} and {LAMBDA_FACTS}, if it has any"
    return needs_converting(path, "is in an older Keras format", facts)


def _decode_card(fields: Any, path: Path) -> Card:
    version = fields.get("version") if isinstance(fields, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise UserError(
            f"{path} has model format {version} and this Tiller reads up to {FORMAT_VERSION}: upgrade Tiller."
        )
    try:
        return msgspec.convert(fields, Card)
    except msgspec.ValidationError as error:
        raise UserError(f"The card in {path} is damaged ({error}).") from None


def _plain_card(network: dict[str, Any], path: Path) -> Card:
    whole_frames = Preprocessing()
    shapes = (part["batch_shape"] for part in mappings(network) if "batch_shape" in part)
    needs = {}
    if has_code(network):
        needs["has a Lambda layer, whose stored code is never run"] = LAMBDA_FACTS
    if next(shapes, None) != [None, *whole_frames.shape]:
        needs["does not take whole 320 x 160 frames"] = PREPROCESSING_FACTS
    if needs:
        raise needs_converting(path, ", and ".join(needs), " and ".join(needs.values()))
    check_layers(network, path)
    return Card(preprocessing=[Stage.of(whole_frames)], origin={"source": path.name, "plain": True})
