"""Traffic signs on their poles, drawn smoothly so that they can be read when small."""

import functools
import math

import cv2
import numpy as np

from msgs.images import HEIGHT, WIDTH
from nodes.sim.render.paint import rgba
from nodes.sim.render.sign_faces import SIZE, sign_face
from nodes.sim.render.view import FOCAL_DOWN, Canvas, View
from nodes.sim.signs import BEYOND_EDGE, SIGN_WIDTH
from nodes.sim.track import Track

_TALL = 2 * SIGN_WIDTH  # With the pole.
_NEAREST, _FARTHEST = 2.0, 90.0
_AIMED_BACK = 10.0  # A sign is square to the road this many metres before it.
_GREY = rgba((120, 124, 128))
_FINER = 2  # Samples for each pixel, each way.


class Signposts:
    def __init__(self, track: Track) -> None:
        self._signs, self._brightness = track.signs, min(track.plan.look.brightness, 1)
        stations = [sign.station for sign in track.signs]
        poles = np.array([track.place(station, track.plan.width / 2 + BEYOND_EDGE) for station in stations])
        leftwards = np.array([1j * track.direction(station - _AIMED_BACK) for station in stations])
        self._edges = poles + np.array([[0.5], [-0.5]]) * SIGN_WIDTH * leftwards
        self._feet = track.heights[[track.index(station) for station in stations]]

    def draw(self, canvas: Canvas, view: View) -> None:
        if not self._signs:
            return
        local = view.local(self._edges)
        ahead = local[0].real
        seen = np.flatnonzero(
            (ahead > _NEAREST) & (ahead < _FARTHEST) & (abs(local[0].imag) < 1.2 * ahead + 2)
        )
        for index in seen[np.argsort(-ahead[seen])]:
            edges, feet, nearness = view.project(local[:, index], self._feet[index])
            self._draw_one(canvas, self._signs[index].kind, edges.tolist(), feet.mean(), nearness.mean())

    def _draw_one(self, canvas: Canvas, kind: str, edges: list[float], foot: float, nearness: float) -> None:
        tall = _TALL * FOCAL_DOWN * nearness
        left, right = max(math.floor(min(edges)), 0), min(math.ceil(max(edges)) + 1, WIDTH)
        top, bottom = max(math.floor(foot - tall), 0), min(math.ceil(foot) + 1, HEIGHT)
        if left >= right or top >= bottom or abs(edges[1] - edges[0]) < 0.5:
            return
        halvings = max(int(math.log2(2 * SIZE / (tall * _FINER)) + 0.3), 0)
        source = _signpost(kind, edges[0] < edges[1], halvings)
        scale = _FINER * np.array([edges[1] - edges[0], tall]) / source.shape[1::-1]
        corner = _FINER * np.array([edges[0] - left + 0.5, foot - tall - top + 0.5]) + scale / 2 - 0.5
        size = right - left, bottom - top
        fine = cv2.warpAffine(
            source, np.column_stack([np.diag(scale), corner]), (size[0] * _FINER, size[1] * _FINER)
        )
        patch = np.s_[top:bottom, left:right]
        sign = (
            cv2.resize(fine, size, interpolation=cv2.INTER_AREA)
            * (canvas.nearness[patch] < nearness)[..., None]
        )
        behind = canvas.picture[patch] * (1 - sign[..., 3:] / np.float32(255))
        canvas.picture[patch] = np.minimum(behind + sign * np.float32(self._brightness), 255)


@functools.cache
def _signpost(kind: str, from_front: bool, halvings: int) -> np.ndarray:
    if halvings:
        larger = _signpost(kind, from_front, halvings - 1)
        return cv2.resize(larger, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    picture, face = np.zeros((2 * SIZE, SIZE, 4), np.uint8), sign_face(kind)
    picture[SIZE // 2 :, SIZE // 2 - 7 : SIZE // 2 + 7] = _GREY
    solid = face[..., 3] > 0
    picture[:SIZE][solid] = face[solid] if from_front else _GREY
    return picture
