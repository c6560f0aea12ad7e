"""Udacity's train.p, valid.p and test.p, read without running anything that they name."""

import pickle
from pathlib import Path
from typing import Any

import numpy as np

from msgs import UserError
from nodes.signs.names import NAMES
from recorder.signs.data.split import Split

MOST_GIGABYTES = 4
_FRAMES_A_SIGN = 30


def read_pickle(path: Path) -> Split:
    if path.stat().st_size > MOST_GIGABYTES << 30:
        raise UserError(f"{path} is larger than the limit of {MOST_GIGABYTES} GB.")
    with path.open("rb") as file:
        try:
            content = _Unpickler(file, encoding="latin1").load()
        except Exception as error:  # A broken pickle can raise nearly anything.
            raise UserError(f"{path} is not a pickle of plain NumPy arrays: {error}.") from None
    pictures, labels = (_array(content, key, path) for key in ("features", "labels"))
    if pictures.ndim != 4 or pictures.shape[3] != 3 or not pictures.size or pictures.dtype != np.uint8:
        raise UserError(
            f"The features in {path} must be RGB pictures of uint8, such as 4410 x 32 x 32 x 3, "
            f"not {' x '.join(map(str, pictures.shape))} of {pictures.dtype}."
        )
    if labels.shape != (len(pictures),) or not np.isin(labels, range(len(NAMES))).all():
        raise UserError(
            f"The labels in {path} must be one number from 0 to {len(NAMES) - 1} for each picture."
        )
    labels = labels.astype(int)
    return Split(list(pictures), labels, _tracks(labels))


def _tracks(labels: np.ndarray) -> np.ndarray:
    """The files name no signs, but keep GTSRB's order: thirty frames of one, then thirty of the next."""
    rows = np.arange(len(labels))
    class_start = np.maximum.accumulate(np.where(np.diff(labels, prepend=-1), rows, 0))
    return np.cumsum((rows - class_start) % _FRAMES_A_SIGN == 0)


def _array(content: object, key: str, path: Path) -> np.ndarray:
    found = content.get(key) if isinstance(content, dict) else None
    if not isinstance(found, _Array) or not isinstance(found.values, np.ndarray):
        raise UserError(f"{path} holds no NumPy array under the key '{key}'.")
    return found.values


# These stand in for NumPy's own classes, which can be made to read a file's bytes as pointers to objects.
class _Type:
    def __init__(self, code: str, *_: object) -> None:
        self.dtype = np.dtype(code)
        if self.dtype.kind not in "biuf":
            raise ValueError(f"it holds an array of {self.dtype}, and only numbers are admitted")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array:
    def __init__(self, *_: object) -> None:
        self.values: np.ndarray | None = None

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        *_, shape, kind, fortran, data = state
        self.values = _from_buffer(data, kind, shape, "F" if fortran else "C").values


def _from_buffer(
    data: bytes | str, kind: _Type, shape: tuple[int, ...], order: Any, axes: Any = None
) -> _Array:
    array = _Array()
    values = np.frombuffer(_latin_bytes(data) if isinstance(data, str) else data, kind.dtype)
    array.values = values.reshape(shape).transpose(axes) if axes else values.reshape(shape, order=order)
    return array


def _latin_bytes(text: str = "", *_: object) -> bytes:
    return text.encode("latin1")


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        match module.partition(".")[0], name:
            case "numpy", "ndarray" | "_reconstruct":
                return _Array
            case "numpy", "dtype":
                return _Type
            case "numpy", "_frombuffer":
                return _from_buffer
            case ("_codecs", "encode") | ("__builtin__", "bytes"):
                return _latin_bytes
        raise ValueError(f"it asks for {module}.{name}, and no code is run from a data file")
