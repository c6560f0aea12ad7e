"""Turning a camera picture into what a network takes."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from msgs import UserError
from msgs.images import HEIGHT, WIDTH

Colour = Literal["rgb", "bgr", "yuv", "hsv", "hls", "grey"]
Interpolation = Literal["area", "linear", "nearest", "cubic"]
Side = Annotated[int, Meta(ge=1, le=1024)]


class Preprocessing(Struct, frozen=True, forbid_unknown_fields=True):
    """Applied in this order: crop, colour, resize, blur, then `x * scale + offset`."""

    rows: tuple[int, int] = (0, HEIGHT)
    columns: tuple[int, int] = (0, WIDTH)
    colour: Colour = "rgb"
    size: tuple[Side, Side] | None = None  # Width and height; None keeps the crop's.
    interpolation: Interpolation = "area"
    blur: int = 0  # The side of a Gaussian kernel.
    scale: float = 1.0
    offset: float = 0.0

    def __post_init__(self) -> None:
        for name, (first, last), limit in ("rows", self.rows, HEIGHT), ("columns", self.columns, WIDTH):
            if not 0 <= first < last <= limit:
                raise UserError(f"'{name}' must be a range within 0 to {limit}, not {first} to {last}.")
        if self.blur and self.blur not in range(1, 100, 2):
            raise UserError(f"'blur' must be 0 or an odd number of pixels under 100, not {self.blur}.")

    @property
    def shape(self) -> tuple[int, int, int]:
        width, height = self.size or (self.columns[1] - self.columns[0], self.rows[1] - self.rows[0])
        return height, width, 1 if self.colour == "grey" else 3

    def apply(self, image: np.ndarray) -> np.ndarray:
        """Unscaled pictures stay bytes, which are a quarter of the size on the bus."""
        import cv2

        image = image[slice(*self.rows), slice(*self.columns)]
        if self.colour != "rgb":
            space = "GRAY" if self.colour == "grey" else self.colour.upper()
            image = cv2.cvtColor(image, getattr(cv2, f"COLOR_RGB2{space}"))
        if self.size:
            image = cv2.resize(
                image, self.size, interpolation=getattr(cv2, f"INTER_{self.interpolation.upper()}")
            )
        if self.blur:
            image = cv2.GaussianBlur(image, (self.blur, self.blur), 0)
        if (self.scale, self.offset) != (1, 0):
            image = image * np.float32(self.scale) + np.float32(self.offset)
        return image.reshape(self.shape)
