"""Patches of what the car's camera sees: mostly what the classifier must reject, and some drawn signs."""

import cmath
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from launch.cli import progress
from msgs import BadMessage, UserError
from msgs.images import WIDTH, decode_image, encode_image
from nodes.camera import BONNET_ROW, FOCAL_LENGTH
from nodes.signs.box import Box
from nodes.signs.finder import SMALLEST, find
from nodes.sim.render.renderer import Renderer
from nodes.sim.signs import BEYOND_EDGE, SIGN_WIDTH, Sign
from nodes.sim.track import Track, expand_tracks, load_track
from recorder.data import Recording

_RECORDED_FRAMES = 1500
_VIEWS_A_SIGN = 5
_METRES_BEFORE = (7, 16)
_RANDOM_PATCHES = 2  # From each frame, beside whatever fools the finder.
_SIZES = (14, 60)
_APART = 0.15  # A box that overlaps a sign's by less than this is no picture of it.


class Patch(NamedTuple):
    picture: np.ndarray
    number: int | None  # The GTSRB class, or None if it is not a sign.


def scene_patches(recordings: Sequence[Recording], tracks: Sequence[str], seed: int) -> list[Patch]:
    generator = np.random.default_rng(seed)
    names = expand_tracks(tracks) if tracks else []
    frames = _RECORDED_FRAMES // max(len(recordings), 1) or 1
    sources = [_recorded(recording, frames, generator) for recording in recordings]
    sources += [_rendered(name, generator) for name in names]
    with progress() as bar:
        return list(itertools.chain.from_iterable(bar.track(sources, description="Cutting up scenes")))


def _recorded(recording: Recording, frames: int, generator: np.random.Generator) -> Iterator[Patch]:
    broken, rows = 0, np.unique(np.linspace(0, len(recording) - 1, frames, dtype=int))
    for row in rows:
        try:
            image = decode_image(recording.jpeg(row) or b"")[:BONNET_ROW]
        except BadMessage:
            broken += 1
            continue
        yield from (Patch(box.cut(image), None) for box in _likely_boxes(image, generator))
    if broken == len(rows):
        raise UserError(f"{recording.name} holds no picture that can be read.")


def _rendered(name: str, generator: np.random.Generator) -> Iterator[Patch]:
    track = load_track(name, signs=True)
    renderer = Renderer(track)
    for sign in track.signs * _VIEWS_A_SIGN:
        station = sign.station - generator.uniform(*_METRES_BEFORE)
        place = track.place(station, generator.normal(0, 0.6))
        heading = cmath.phase(track.direction(station)) + generator.normal(0, 0.05)
        image = decode_image(encode_image(renderer.image(place, heading, "center")))[:BONNET_ROW]
        face = _face(track, sign, renderer, place, heading)
        if face.size >= SMALLEST and 0 <= face.left <= WIDTH - face.width and face.top >= 0:
            yield Patch(face.framed().cut(image), sign.gtsrb_class)
        others = (box for box in _likely_boxes(image, generator) if box.overlap(face) < _APART)
        yield from (Patch(box.cut(image), None) for box in others)


def _face(track: Track, sign: Sign, renderer: Renderer, place: complex, heading: float) -> Box:
    """Where the sign is in the picture. Its middle is one and a half widths above the ground."""
    view = renderer.view(place, heading, "center")
    pole = np.array(track.place(sign.station, track.plan.width / 2 + BEYOND_EDGE))
    height = track.heights[track.index(sign.station)] + 1.5 * SIGN_WIDTH
    column, row, nearness = map(float, view.project(view.local(pole), height))
    size = max(FOCAL_LENGTH * SIGN_WIDTH * nearness, 1)
    return Box(round(column + 0.5 - size / 2), round(row + 0.5 - size / 2), round(size), round(size))


def _likely_boxes(image: np.ndarray, generator: np.random.Generator) -> list[Box]:
    """The finder's own, and a few more around strong red, strong blue and edges."""
    small = cv2.resize(image, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA).astype(np.float64)
    red, green, blue = small.transpose(2, 0, 1)
    paint = np.maximum(red - np.maximum(green, blue) - 15, 0) * 4 + np.maximum(blue - green - 30, 0)
    interest = ((paint + np.abs(cv2.Laplacian(green, -1))) ** 2 + 1).ravel()
    boxes = [box.framed() for box in find(image)]
    for cell in generator.choice(len(interest), _RANDOM_PATCHES, replace=False, p=interest / interest.sum()):
        size = round(np.exp(generator.uniform(*np.log(_SIZES))))
        row, column = divmod(int(cell), small.shape[1])
        boxes.append(Box(4 * column + 2 - size // 2, 4 * row + 2 - size // 2, size, size))
    return boxes
