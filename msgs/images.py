"""Camera pictures as they travel and are stored: 320 x 160 JPEGs."""

import numpy as np

from msgs.errors import BadMessage

WIDTH, HEIGHT = 320, 160
JPEG_QUALITY = 75  # Unity's default.


def decode_image(data: bytes) -> np.ndarray:
    """The RGB pixels of a camera picture."""
    import cv2  # Most processes never open a picture.

    try:
        image = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR_RGB)
    except cv2.error:
        image = None
    if image is None:
        raise BadMessage("the picture is broken")
    if image.shape[:2] != (HEIGHT, WIDTH):
        raise BadMessage(f"the picture is {image.shape[1]} x {image.shape[0]}, not {WIDTH} x {HEIGHT}")
    return image


def encode_image(image: np.ndarray) -> bytes:
    """RGB pixels as the JPEG that the simulator would send."""
    import cv2

    bgr = cv2.cvtColor(image, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1].tobytes()
