"""Camera pictures as they travel and are stored: 320 x 160 JPEGs."""

import struct

import numpy as np

from msgs.errors import BadMessage

WIDTH, HEIGHT = 320, 160
JPEG_QUALITY = 75  # Unity's default.
_JPEG_SIZE_MARKERS = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_MOST_JPEG_SEGMENTS = 64


def check_jpeg(data: bytes) -> bytes:
    """The same bytes, if they are a whole JPEG of the camera's size. Only the header is read."""
    if data.startswith(b"\xff\xd8") and b"\xff\xd9" in data[-64:]:
        position = 2
        for _ in range(_MOST_JPEG_SEGMENTS):
            if position + 9 > len(data):
                break
            lead, marker, length, height, width = struct.unpack_from(">BBHxHH", data, position)
            if lead != 0xFF:
                break
            if marker in _JPEG_SIZE_MARKERS:
                _check_size(width, height)
                return data
            position += 2 + length
    raise BadMessage("the picture is not a whole JPEG")


def _check_size(width: int, height: int) -> None:
    if (width, height) != (WIDTH, HEIGHT):
        raise BadMessage(f"the picture is {width} x {height}, not {WIDTH} x {HEIGHT}")


def decode_image(data: bytes) -> np.ndarray:
    """The RGB pixels of a camera picture."""
    import cv2  # Most processes never open a picture.

    try:
        image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB)
    except cv2.error:
        image = None
    if image is None:
        raise BadMessage("the picture is broken")
    _check_size(image.shape[1], image.shape[0])
    return image


def encode_image(image: np.ndarray) -> bytes:
    """RGB pixels as the JPEG that the simulator would send."""
    import cv2

    bgr = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1].tobytes()
