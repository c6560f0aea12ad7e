"""A rectangle of pixels."""

from typing import NamedTuple

import numpy as np

_FRAMED = 1.3  # GTSRB's pictures show about this much around a sign.


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    @property
    def middle(self) -> complex:
        return complex(self.left + self.width / 2, self.top + self.height / 2)

    @property
    def size(self) -> int:
        return max(self.width, self.height)

    def scaled(self, scale: float) -> "Box":
        return Box(*(round(value * scale) for value in self))

    def grown(self, scale: float) -> "Box":
        across, down = (round(side * (scale - 1) / 2) for side in (self.width, self.height))
        return Box(self.left - across, self.top - down, self.width + 2 * across, self.height + 2 * down)

    def framed(self) -> "Box":
        """Square, and with the margin that the classifier expects."""
        side = round(self.size * _FRAMED)
        return Box(self.left - (side - self.width) // 2, self.top - (side - self.height) // 2, side, side)

    def overlap(self, other: "Box") -> float:
        """The area in both as a share of the area in either."""
        across = min(self.left + self.width, other.left + other.width) - max(self.left, other.left)
        down = min(self.top + self.height, other.top + other.height) - max(self.top, other.top)
        both = max(across, 0) * max(down, 0)
        return both / (self.width * self.height + other.width * other.height - both)

    def cut(self, image: np.ndarray) -> np.ndarray:
        """Its pixels. Beyond the image, the edge repeats."""
        rows = image.take(np.arange(self.top, self.top + self.height), axis=0, mode="clip")
        return rows.take(np.arange(self.left, self.left + self.width), axis=1, mode="clip")
