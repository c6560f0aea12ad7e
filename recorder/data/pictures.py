"""Finding broken pictures without decoding them, which would take ten times as long."""

import re
import struct
import zlib

from msgs.images import HEIGHT, WIDTH

MAX_PICTURE_BYTES = 4 << 20
PNG_MAGIC = b"\x89PNG\r\n\x1a\n"

_START_OF_FRAME = (0xC0, 0xC1, 0xC2)
_START_OF_SCAN, _END_OF_IMAGE = 0xDA, 0xD9
_WITH_A_LENGTH = {*_START_OF_FRAME, _START_OF_SCAN, 0xC4, 0xDB, 0xDD, 0xFE, *range(0xE0, 0xF0)}
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")


def picture_fault(data: bytes) -> str | None:
    """What is wrong with a picture, to follow its name in a sentence; None if it is sound."""
    if len(data) > MAX_PICTURE_BYTES:
        return f"is over {MAX_PICTURE_BYTES >> 20} MB"
    try:
        size = _png_size(data) if data.startswith(PNG_MAGIC) else _jpeg_size(data)
    except struct.error:
        size = None
    if size is None:
        return "is broken"
    return None if size == (WIDTH, HEIGHT) else f"is {size[0]} x {size[1]}, not {WIDTH} x {HEIGHT}"


def _jpeg_size(data: bytes) -> tuple[int, int] | None:
    """Follow the markers to the last. Cut or overwritten data does not get there."""
    size, scanned, position = None, False, 2
    while data.startswith(b"\xff\xd8") and (marker := _MARKER.search(data, position)):
        code, position = marker[0][1], marker.end()
        if code not in _WITH_A_LENGTH:
            return size if code == _END_OF_IMAGE and scanned else None
        if code in _START_OF_FRAME:
            height, width = struct.unpack_from(">HH", data, position + 3)
            size = width, height
        scanned |= code == _START_OF_SCAN
        position += struct.unpack_from(">H", data, position)[0]
    return None


def _png_size(data: bytes) -> tuple[int, int] | None:
    position, kind = len(PNG_MAGIC), b""
    while kind != b"IEND":
        length, kind = struct.unpack_from(">I4s", data, position)
        end = position + 8 + length
        if struct.unpack_from(">I", data, end)[0] != zlib.crc32(data[position + 4 : end]):
            return None
        position = end + 4
    return struct.unpack_from(">II", data, 16)
