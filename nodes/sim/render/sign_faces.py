"""German traffic signs, drawn on a square that runs from -1 to 1 with y downwards."""

import cv2
import numpy as np

from nodes.sim.plan import Colour
from nodes.sim.render.paint import rgba

SIZE = 256
_RED, _BLUE, _YELLOW = (200, 28, 36), (16, 78, 168), (246, 186, 24)
_WHITE, _BLACK = (244, 244, 244), (18, 18, 20)


def _arc(centre: complex, wide: float, tall: float, first: float, last: float) -> list[complex]:
    """Degrees run clockwise from three o'clock."""
    angles = np.radians(np.linspace(first, last, 16))
    return list(centre + wide * np.cos(angles) + 1j * tall * np.sin(angles))


# Strokes in a box from -1 to 1 each way.
_GLYPHS = {
    "0": [[*_arc(-0.45j, 1, 0.55, 180, 360), *_arc(0.45j, 1, 0.55, 0, 180), -1 - 0.45j]],
    "2": [[*_arc(-0.52j, 0.95, 0.48, 190, 395), -1 + 1j, 1 + 1j]],
    "3": [[*_arc(-0.53j, 0.9, 0.47, 200, 450), -0.25 - 0.06j, *_arc(0.47j, 1, 0.53, -90, 160)]],
    "S": [[*_arc(-0.52j, 1, 0.48, -20, -250), *_arc(0.5j, 1, 0.5, -70, 160)]],
    "T": [[-1.1 - 1j, 1.1 - 1j], [-1j, 1j]],
    "P": [[-1 + 1j, -1 - 1j, *_arc(-0.45j, 1, 0.55, -90, 90), -1 + 0.1j]],
}
_GLYPHS["O"] = _GLYPHS["0"]
_ARROW = np.array(
    [-0.82j, 0.42 - 0.18j, 0.14 - 0.24j, 0.14 + 0.76j, -0.14 + 0.76j, -0.14 - 0.24j, -0.42 - 0.18j]
)
_CAR = np.array([-0.17 - 0.24j, 0.17 - 0.24j, 0.22 - 0.05j, 0.27, 0.27 + 0.28j, 0.15 + 0.28j, 0.15 + 0.18j])
_CAR = np.append(_CAR, -_CAR[:1:-1].conj())
_CROSSING = np.array(
    [-0.3j, 0.12 - 0.1j, 0.12 + 0.1j, 0.26 + 0.1j, 0.26 + 0.22j, 0.12 + 0.22j, 0.12 + 0.54j, 0.46j]
)
_CROSSING = np.append(_CROSSING, -_CROSSING[::-1].conj())


class _Face:
    def __init__(self) -> None:
        self.picture = np.zeros((SIZE, SIZE, 4), np.uint8)

    def fill(self, outline: np.ndarray, colour: Colour) -> None:
        cv2.fillPoly(self.picture, [self._pixels(outline)], rgba(colour))

    def stroke(self, line: np.ndarray | list[complex], width: float, colour: Colour) -> None:
        cv2.polylines(
            self.picture, [self._pixels(np.array(line))], False, rgba(colour), round(width * SIZE / 2)
        )

    def disc(self, radius: float, colour: Colour, centre: complex = 0) -> None:
        self.fill(centre + radius * _regular(64), colour)

    def ring(self) -> None:
        for radius, colour in (1, _WHITE), (0.98, _RED), (0.76, _WHITE):
            self.disc(radius, colour)

    def triangle(self, upright: bool = True) -> None:
        way = 1j if upright else -1j
        for radius, colour in (1.04, _WHITE), (1.01, _RED):
            corners = way * (0.26 - radius * _regular(3))
            self.fill(corners, colour)
            self.stroke(np.append(corners, corners[0]), 0.17, colour)
        self.fill(way * (0.26 - 0.8 * _regular(3)), _WHITE)

    def write(self, text: str, pitch: float, size: complex, width: float, colour: Colour) -> None:
        for index, glyph in enumerate(text):
            for line in map(np.array, _GLYPHS[glyph]):
                middle = (index - (len(text) - 1) / 2) * pitch
                self.stroke(middle + line.real * size.real + 1j * line.imag * size.imag, width, colour)

    @staticmethod
    def _pixels(points: np.ndarray) -> np.ndarray:
        return np.rint((np.stack([points.real, points.imag], axis=1) + 1) * (SIZE - 1) / 2).astype(np.int32)


def sign_face(kind: str) -> np.ndarray:
    face = _Face()
    match kind:
        case "limit-20" | "limit-30":
            face.ring()
            face.write(kind[-2:], 0.64, 0.2 + 0.375j, 0.125, _BLACK)
        case "end-of-limit":
            face.disc(1, (90, 90, 90))
            face.disc(0.95, _WHITE)
            for aside in np.linspace(-0.2, 0.2, 5):
                face.stroke(np.array([-0.92 + 1j * aside, 0.92 + 1j * aside]) * _turn(-45), 0.05, _BLACK)
        case "stop":
            for radius, colour in (1.08, _WHITE), (1.0, _RED):
                face.fill(radius * _regular(8) * _turn(22.5), colour)
            face.write("STOP", 0.42, 0.125 + 0.3j, 0.09, _WHITE)
        case "no-vehicles":
            face.ring()
        case "no-passing":
            face.ring()
            for middle, colour in (-0.33, _RED), (0.33, _BLACK):
                face.fill(middle + _CAR, colour)
                face.stroke([middle - 0.09 - 0.12j, middle + 0.09 - 0.12j], 0.11, _WHITE)
        case "no-entry":
            face.disc(1, _WHITE)
            face.disc(0.97, _RED)
            face.fill(np.array([-0.8 - 0.17j, 0.8 - 0.17j, 0.8 + 0.17j, -0.8 + 0.17j]), _WHITE)
        case "priority-road":
            for radius, colour in (1, (70, 70, 70)), (0.97, _WHITE), (0.63, _BLACK), (0.6, _YELLOW):
                face.fill(radius * _regular(4), colour)
        case "yield":
            face.triangle(upright=False)
        case "right-of-way":
            face.triangle()
            face.fill(_CROSSING + 0.04j, _BLACK)
        case "caution":
            face.triangle()
            face.stroke([-0.17j, 0.26j], 0.13, _BLACK)
            face.disc(0.08, _BLACK, 0.49j)
        case "traffic-lights":
            face.triangle()
            for centre, colour in (-0.08j, _RED), (0.2j, _YELLOW), (0.48j, (20, 130, 80)):
                face.disc(0.125, colour, centre)
        case "ahead-only" | "keep-right":
            face.disc(1, _WHITE)
            face.disc(0.96, _BLUE)
            face.fill(_ARROW * _turn(135 if kind == "keep-right" else 0), _WHITE)
    return face.picture


def _regular(corners: int) -> np.ndarray:
    return _turn(np.arange(corners) * 360 / corners)


def _turn(degrees: float | np.ndarray) -> np.ndarray:
    return np.exp(1j * np.radians(degrees))
