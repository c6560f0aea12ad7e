"""Finding a model and reading its card. Quick: nothing here imports TensorFlow."""

import os
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from msgs import UserError
from nodes.model.archive import CARD, CONFIG, check_file, children, open_archive, parse_json, read_member
from nodes.model.card import FORMAT_VERSION, Card, Stage
from nodes.preprocessing import Preprocessing

SHIPPED_MODEL = Path(__file__).with_name("steering.keras")
MODELS_FOLDER = Path("models")
HDF5_SIGNATURE = b"\x89HDF"


def default_model(task: str = "steering", shipped: Path = SHIPPED_MODEL) -> Path:
    """The newest whole model for `task` under ./models, else the shipped one."""
    files = [path for path in MODELS_FOLDER.glob("*.keras") if path.is_file()]
    for path in sorted(files, key=lambda path: (path.stat().st_mtime_ns, path.name), reverse=True):
        try:
            if read_card(path).task == task:
                return path
        except UserError:
            continue
    return shipped


def read_card(path: str | Path) -> Card:
    """The model's own card or, for a plain Keras model that takes whole frames, one that says so."""
    path = Path(path)
    check_file(path)
    if path.suffix.lower() == ".json" or is_hdf5(path):
        raise needs_converting(path, "is in an older Keras format", "if it needs them, " + ALL_FACTS)
    with open_archive(path) as archive:
        if CARD in archive.namelist():
            return _decode_card(parse_json(read_member(archive, CARD), path), path)
        config = parse_json(read_member(archive, CONFIG), path)
    return _plain_card(config, path)


def is_hdf5(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(HDF5_SIGNATURE)) == HDF5_SIGNATURE


PREPROCESSING_FACTS = "its preprocessing (such as --rows 60:140 --size 200x66)"
LAMBDA_FACTS = 'what each Lambda layer did (such as --lambda "x/255-0.5")'
ALL_FACTS = f"{PREPROCESSING_FACTS} and {LAMBDA_FACTS}"


def needs_converting(path: Path, reason: str, facts: str) -> UserError:
    out = MODELS_FOLDER / f"{path.stem}-tiller.keras"
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    command = join(["python", "-m", "recorder.convert", str(path), "--out", str(out)])
    return UserError(f"{path} {reason}, so convert it first, adding {facts}:\n  {command}")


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


def _plain_card(config: Any, path: Path) -> Card:
    parts = list(_mappings(config))
    if any(part.get("class_name") in ("Lambda", "__lambda__") for part in parts):
        raise needs_converting(path, "has a Lambda layer, whose stored code is never run", LAMBDA_FACTS)
    shapes = (part[key] for part in parts for key in ("batch_shape", "batch_input_shape") if key in part)
    whole_frames = Preprocessing()
    if next(shapes, None) != [None, *whole_frames.shape]:
        raise needs_converting(path, "does not take whole 320 x 160 frames", PREPROCESSING_FACTS)
    return Card(preprocessing=[Stage.of(whole_frames)], origin={"source": path.name, "plain": True})


def _mappings(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    for child in children(value):
        yield from _mappings(child)
