"""Messages as msgpack maps, so that any language can read the bus and sessions."""

from typing import Any, TypeVar

import msgspec
import numpy as np

from msgs.errors import BadMessage

S = TypeVar("S", bound=msgspec.Struct)

MAX_MESSAGE_BYTES = 64 << 20
_NUMERIC_KINDS = "biuf"


def encode(message: msgspec.Struct) -> bytes:
    return msgspec.msgpack.encode(message, enc_hook=_to_plain)


def decode(data: bytes | memoryview, kind: type[S]) -> S:
    """Read a message of a known type. Fields that the type lacks are ignored."""
    try:
        return msgspec.msgpack.decode(data, type=kind, dec_hook=_to_array)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise BadMessage(f"not a {kind.__name__}: {error}") from error


def _to_plain(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray) and value.dtype.kind in _NUMERIC_KINDS:
        return [value.dtype.str, value.shape, value.tobytes()]
    raise TypeError(f"a message cannot hold {type(value).__name__}")


def _to_array(kind: type, value: Any) -> np.ndarray:
    dtype, shape, data = value
    if kind is not np.ndarray or not isinstance(dtype, str) or np.dtype(dtype).kind not in _NUMERIC_KINDS:
        raise ValueError("expected an array of numbers")
    return np.frombuffer(data, dtype).reshape(shape)
