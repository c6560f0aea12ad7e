"""The members of a `.keras` archive, read within limits."""

import json
import math
import os
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgs import UserError
from nodes.zip_file import ZIP_ERRORS, open_zip

CONFIG = "config.json"
METADATA = "metadata.json"
WEIGHTS = "model.weights.h5"
CARD = "tiller/card.json"
LITERT = "tiller/model.tflite"
GIT_LFS_POINTER = b"version https://git-lfs"

MAX_BYTES = 2**30
MAX_JSON_BYTES = 8 * 2**20
MAX_DEPTH = 64
MAX_MEMBERS = 1000
MAX_LAYERS = 2000
MAX_TENSOR_VALUES = 2**26


def check_file(path: Path, limit: int = MAX_BYTES) -> None:
    if not path.is_file():
        problem = "is a folder, not a model file" if path.is_dir() else "does not exist"
        raise UserError(f"The model {path} {problem}.")
    check_size(path.stat().st_size, limit, f"The model {path}")


def check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise UserError(f"{what} is too large: {size / 2**20:,.0f} MB, and the limit is {limit >> 20:,} MB.")


def check_tensor(shape: Sequence[int | None]) -> None:
    sides = [side for side in shape if side is not None]
    if min(sides, default=1) < 1 or math.prod(sides) > MAX_TENSOR_VALUES:
        raise UserError(f"a tensor of shape {sides} is empty or has more than {MAX_TENSOR_VALUES:,} values.")


@contextmanager
def open_archive(path: Path) -> Iterator[zipfile.ZipFile]:
    """The archive, once its stated sizes are known to be bearable. Damage becomes a `UserError`."""
    check_file(path)
    try:
        with open_zip(path, MAX_MEMBERS) as archive:
            members = archive.infolist()
            if not {CONFIG, WEIGHTS} <= set(archive.namelist()):
                raise UserError(f"{path} is an archive, but not a Keras model.")
            check_size(sum(member.file_size for member in members), MAX_BYTES, f"Unpacked, {path}")
            for member in members:
                _check_member(archive, member, path)
            yield archive
    except (*ZIP_ERRORS, ValueError) as error:
        raise damaged(path, error) from None


def _check_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path) -> None:
    if member.filename.endswith(".json"):
        check_size(member.file_size, MAX_JSON_BYTES, f"{member.filename} in {path}")
    # A damaged directory could hide the card, and the model would then drive without its preprocessing.
    if member.header_offset < 0 or member.comment:
        raise zipfile.BadZipFile("its directory is broken")
    archive.open(member).close()


def damaged(path: Path, error: Exception) -> UserError:
    with path.open("rb") as file:
        if file.read(len(GIT_LFS_POINTER)) == GIT_LFS_POINTER:
            return UserError(
                f"{path} is only Git's pointer to a model: fetch the real file with 'git lfs pull'."
            )
    return UserError(f"{path} is damaged or is not a Keras model ({error}).")


def read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    # With a size given, no more is inflated than the archive admitted to.
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size + 1)


def keras_version(archive: zipfile.ZipFile, path: Path) -> str:
    metadata = parse_json(read_member(archive, METADATA), path) if METADATA in archive.namelist() else {}
    return str(metadata.get("keras_version", "3")) if isinstance(metadata, dict) else "3"


def parse_json(text: str | bytes, source: object) -> Any:
    too_deep = UserError(f"{source} is nested more than {MAX_DEPTH} levels deep.")
    try:
        value = json.loads(text)
    except ValueError as error:
        raise UserError(f"{source} holds broken JSON ({error}).") from None
    except RecursionError:
        raise too_deep from None
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [child for item in level for child in children(item)]
    if level:
        raise too_deep
    return value


def children(value: Any) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []


def mappings(value: Any) -> Iterator[dict[str, Any]]:
    """Every JSON object within `value`, in the order of the text."""
    if isinstance(value, dict):
        yield value
    for child in children(value):
        yield from mappings(child)


def refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise UserError(f"{path} already exists, and models are never overwritten: choose another name.")


def check_new_model(path: Path) -> None:
    if path.suffix != ".keras":
        raise UserError(f"A model's name must end in .keras, and {path} does not.")
    refuse_existing(path)


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """A draft to write, which appears at `path` only when whole, and never in place of another file."""
    refuse_existing(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        try:
            os.link(draft, path)  # Unlike a rename, this fails if somebody else was first.
        except OSError:  # Or the file system has no links.
            refuse_existing(path)
            draft.rename(path)
