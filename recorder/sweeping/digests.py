"""Fingerprints of all that a result depends on, so that it is reused only while that is unchanged."""

import functools
import hashlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from recorder.data import CAMERAS, Recording

TILLER_ROOT = Path(__file__).resolve().parents[2]
TILLER_PACKAGES = [TILLER_ROOT / name for name in ("msgs", "nodes", "launch", "recorder")]


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:16]


def files_digest(names: Iterable[str]) -> str:
    return digest({name: _first_digest(Path(name).absolute()) for name in names})


def changed_files(names: Iterable[str]) -> list[str]:
    """Those that are not what they were when this process first looked."""
    paths = {name: Path(name).absolute() for name in sorted(names)}
    return [
        name
        for name, path in paths.items()
        if not path.is_file() or _first_digest(path) != _file_digest(path)
    ]


@functools.cache
def tiller_digest() -> str:
    """Of Tiller's own code, graphs, tracks and models, whatever their line endings."""
    files = (file for package in TILLER_PACKAGES for file in package.rglob("*"))
    contents = {
        file.relative_to(TILLER_ROOT).as_posix(): hashlib.sha256(
            file.read_bytes().replace(b"\r", b"")
        ).hexdigest()
        for file in files
        if file.suffix in (".py", ".yaml", ".keras")
    }
    return digest(contents)


@functools.cache
def recording_digest(recording: Recording) -> str:
    total = hashlib.sha256(f"{recording.name} {recording.origin}".encode(errors="surrogatepass"))
    for name, column in vars(recording).items():
        if isinstance(column, np.ndarray) and name != "keys":
            total.update(column.tobytes())
    for picture in pictures_of(recording):
        total.update(picture or b"none")
    return total.hexdigest()


def pictures_of(recording: Recording) -> Iterator[bytes]:
    """Row by row and camera by camera, empty where there is none."""
    return (recording.jpeg(row, camera) or b"" for row in range(len(recording)) for camera in CAMERAS)


@functools.cache
def _first_digest(path: Path) -> str:
    return _file_digest(path)


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
