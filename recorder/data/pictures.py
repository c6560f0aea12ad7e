"""Finding broken pictures without decoding each, which would take ten times as long."""

import re
import struct
import zlib

from msgs import BadMessage
from msgs.images import HEIGHT, WIDTH, decode_image

MAX_PICTURE_BYTES = 4 << 20
PNG_MAGIC = b"\x89PNG\r\n\x1a\n"

_START_OF_FRAME = (0xC0, 0xC1, 0xC2)
_START_OF_SCAN, _END_OF_IMAGE = 0xDA, 0xD9
_WITH_A_LENGTH = {*_START_OF_FRAME, _START_OF_SCAN, 0xC4, 0xDB, 0xDD, 0xFE, *range(0xE0, 0xF0)}
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")

# All the pictures from one program start with the same tables, so one that decodes vouches for the rest.
_proven_header = b"\xff\xd8 none yet"


def picture_fault(data: bytes) -> str | None:
    """What is wrong with a picture, to follow its name in a sentence; None if it is sound."""
    global _proven_header
    if len(data) > MAX_PICTURE_BYTES:
        return f"is over {MAX_PICTURE_BYTES >> 20} MB"
    if data.startswith(header := _proven_header):
        marker = _MARKER.search(data, len(header))
        if marker and marker[0][1] == _END_OF_IMAGE:
            return None
    try:
        size, scan = (_png_size(data), 0) if data.startswith(PNG_MAGIC) else _jpeg_layout(data)
        if size == (WIDTH, HEIGHT) and scan:
            decode_image(data)
            _proven_header = data[:scan]
    except (struct.error, BadMessage):
        size = None
    if size is None:
        return "is broken"
    return None if size == (WIDTH, HEIGHT) else f"is {size[0]} x {size[1]}, not {WIDTH} x {HEIGHT}"


def _jpeg_layout(data: bytes) -> tuple[tuple[int, int] | None, int]:
    """The size, and where the pixels start. Cut or overwritten data does not lead to the last marker."""
    size, scan, position = None, 0, 2
    while data.startswith(b"\xff\xd8") and (marker := _MARKER.search(data, position)):
        code, position = marker[0][1], marker.end()
        if code not in _WITH_A_LENGTH:
            return size if code == _END_OF_IMAGE and scan else None, scan
        if code in _START_OF_FRAME and size is None:
            height, width = struct.unpack_from(">HH", data, position + 3)
            size = width, height
        position += struct.unpack_from(">H", data, position)[0]
        if code == _START_OF_SCAN:
            scan = scan or position
    return None, scan


def _png_size(data: bytes) -> tuple[int, int] | None:
    position, kind = len(PNG_MAGIC), b""
    while kind != b"IEND":
        length, kind = struct.unpack_from(">I4s", data, position)
        end = position + 8 + length
        if struct.unpack_from(">I", data, end)[0] != zlib.crc32(data[position + 4 : end]):
            return None
        position = end + 4
    return struct.unpack_from(">II", data, 16)
