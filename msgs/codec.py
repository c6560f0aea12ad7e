"""Messages as msgpack maps, so that any language can read the bus and sessions."""

from typing import Any, TypeVar

import msgpack
import msgspec
import numpy as np

from msgs.errors import BadMessage

S = TypeVar("S", bound=msgspec.Struct)

MAX_MESSAGE_BYTES = 64 << 20
_NUMERIC_KINDS = "biuf"


def encode(message: msgspec.Struct) -> bytes:
    return msgpack.packb(msgspec.structs.asdict(message), default=_to_plain)


def decode(data: bytes | memoryview, kind: type[S]) -> S:
    """Read a message of a known type. Fields that the type lacks are ignored."""
    try:
        return msgspec.convert(msgpack.unpackb(data, strict_map_key=False), kind, dec_hook=_to_array)
    except (ValueError, TypeError, msgspec.ValidationError) as error:
        raise BadMessage(f"not a {kind.__name__}: {str(error) or 'broken msgpack'}") from error


def _to_plain(value: object) -> object:
    if isinstance(value, msgspec.Struct):
        return msgspec.structs.asdict(value)
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray) and value.dtype.kind in _NUMERIC_KINDS:
        return [value.dtype.str, value.shape, value.tobytes()]
    if isinstance(value, set | frozenset):
        return list(value)
    return msgspec.to_builtins(value)


def _to_array(kind: type, value: Any) -> np.ndarray:
    dtype, shape, data = value
    if kind is not np.ndarray or not isinstance(dtype, str) or np.dtype(dtype).kind not in _NUMERIC_KINDS:
        raise ValueError("expected an array of numbers")
    return np.frombuffer(data, dtype).reshape(shape)
