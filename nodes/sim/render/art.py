"""Pictures of the things that stand beside the road. Each has its foot at the middle of the bottom edge."""

import cmath
from dataclasses import dataclass

import cv2
import numpy as np

from nodes.sim.plan import Colour, Look
from nodes.sim.render.paint import rgba

_TALL = 192
_BARK = (78, 58, 42)
_STEEL = (170, 176, 184)


@dataclass(frozen=True)
class Art:
    picture: np.ndarray
    metres: float  # Its usual height.


def tree(look: Look, random: np.random.Generator) -> Art:
    return {"pine": _pine, "broadleaf": _broadleaf, "palm": _palm}[look.plant](look.leaves, random)


def bush(look: Look, random: np.random.Generator) -> Art:
    picture = np.zeros((64, 160, 4), np.uint8)
    for _ in range(170):
        x = random.uniform(-1, 1)
        height = random.uniform(0.3, 1) * 62 * (1 - x * x) ** 0.5
        colour = rgba(look.leaves, random.uniform(0.35, 1.15))
        cv2.line(
            picture,
            (int(80 + 62 * x), 64),
            (int(80 + 72 * x + random.normal(0, 3)), int(64 - height)),
            colour,
            2,
        )
    return Art(picture, 1.1)


def boulder(look: Look, random: np.random.Generator) -> Art:
    picture = np.zeros((64, 160, 4), np.uint8)
    for gain, shrink in (0.35, 1.0), (0.6, 0.9), (0.85, 0.72), (1.05, 0.5):
        angles = np.linspace(0, np.pi, 9)
        reach = shrink * random.uniform(0.8, 1, 9)
        outline = np.stack(
            [68 + 12 * shrink + 79 * reach * np.cos(angles), 42 + 22 * shrink - 63 * reach * np.sin(angles)],
            1,
        )
        cv2.fillPoly(picture, [outline.astype(np.int32)], rgba(look.rock, gain))
    return Art(picture, 2.4)


def lamp() -> Art:
    picture = np.zeros((_TALL, 64, 4), np.uint8)
    cv2.polylines(picture, [np.array([(32, _TALL), (32, 20), (38, 8), (54, 3)])], False, rgba(_STEEL, 0.6), 3)
    cv2.ellipse(picture, (55, 4), (7, 2), 0, 0, 360, rgba(_STEEL), -1)
    return Art(picture, 8.0)


def post() -> Art:
    picture = np.zeros((96, 24, 4), np.uint8)
    picture[:, 9:15] = rgba(_STEEL, 1.15)
    picture[:15] = rgba((225, 220, 220))
    picture[2:6] = picture[9:13] = rgba((190, 70, 80))
    return Art(picture, 2.0)


def _foliage(
    picture: np.ndarray, centre: complex, radius: float, leaves: Colour, random: np.random.Generator
) -> None:
    """A clump of dabs, lighter towards the top right."""
    spots = random.normal(0, 0.45, (34, 2)).clip(-1, 1)
    for (x, y), tone in zip(spots.tolist(), random.uniform(0.55, 1.2, len(spots)).tolist(), strict=True):
        at = round(centre.real + x * radius), round(centre.imag + y * radius * 0.75)
        cv2.circle(picture, at, max(round(radius / 6), 2), rgba(leaves, tone * (1 + 0.3 * x - 0.35 * y)), -1)


def _pine(leaves: Colour, random: np.random.Generator) -> Art:
    picture = np.zeros((_TALL, 88, 4), np.uint8)
    cv2.fillPoly(picture, [np.array([(41, _TALL), (46, _TALL), (44, 20)])], rgba(_BARK))
    lowest = random.uniform(105, 140)
    for row in np.linspace(lowest, 13, 15):
        spread = 5 + 19 * np.sin(row / lowest * 2.3)
        _foliage(picture, complex(44 + random.uniform(-1, 1) * spread, row), 11 + spread / 4, leaves, random)
    return Art(picture, 12.0)


def _broadleaf(leaves: Colour, random: np.random.Generator) -> Art:
    picture = np.zeros((_TALL, 160, 4), np.uint8)
    cv2.line(picture, (80, _TALL), (80, 110), rgba(_BARK, 0.7), 6)
    for _ in range(20):
        centre = complex(80 + random.uniform(-1, 1) * 50, 84) + 1j * random.uniform(-1, 1) * 58
        cv2.line(picture, (80, 140), (int(centre.real), int(centre.imag)), rgba(_BARK, 0.6), 1)
        _foliage(picture, centre, 24, leaves, random)
    return Art(picture, 8.0)


def _palm(leaves: Colour, random: np.random.Generator) -> Art:
    picture = np.zeros((_TALL, 160, 4), np.uint8)
    crown = complex(80 + random.uniform(-10, 10), 52)
    cv2.polylines(
        picture, [np.array([(80, _TALL), (82, 120), (int(crown.real), 52)])], False, rgba(_BARK, 1.3), 5
    )
    for angle in np.linspace(-3.6, 0.45, 12) + random.normal(0, 0.12, 12):
        colour = rgba(leaves, random.uniform(0.6, 1.5))
        for share in np.linspace(0.1, 1, 16):
            rib = crown + cmath.rect(62 * share, angle) + 26j * share**2
            for turn in -0.9, 0.9:
                tip = rib + cmath.rect(12 - 7 * share, angle + turn) + 4j
                cv2.line(picture, (int(rib.real), int(rib.imag)), (int(tip.real), int(tip.imag)), colour, 2)
    return Art(picture, 8.0)
