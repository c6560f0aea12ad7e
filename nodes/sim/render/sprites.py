"""Drawing hundreds of props at once, from lists of their pixels at every size."""

import cv2
import numpy as np

from nodes.sim.plan import Look
from nodes.sim.render.art import Art
from nodes.sim.render.ground import FARTHEST, Ground, haziness
from nodes.sim.render.light import Light
from nodes.sim.render.paint import filled, packed
from nodes.sim.render.props import Props
from nodes.sim.render.view import FOCAL_DOWN, STRIDE, Canvas, View, runs

_SIZES = np.unique(np.geomspace(2, 220, 96).round().astype(int))
_SIZE_OF = abs(np.arange(_SIZES[-1] + 1)[:, None] - _SIZES).argmin(axis=1)
_NEAREST = 1.5


class Sprites:
    def __init__(self, props: Props, ground: Ground, light: Light, look: Look) -> None:
        self._places = props.places.astype(np.complex64)
        self._feet = ground.height_at(props.places).astype(np.float32)
        self._scales = (props.sizes * FOCAL_DOWN).astype(np.float32)
        self._visible_within = np.minimum(self._scales / 2, FARTHEST)
        self._first_stamp = props.kinds * len(_SIZES)
        self._light = light.on_things(props.places)
        stamps = [stamp for art in props.arts for stamp in _stamps(art, look)]
        self._spots, self._colours = (np.concatenate(parts) for parts in zip(*stamps, strict=True))
        self._counts = np.array([len(spots) for spots, _ in stamps])
        self._starts = self._counts.cumsum() - self._counts

    def draw(self, canvas: Canvas, view: View) -> None:
        local = view.local(self._places)
        ahead = local.real
        seen = np.flatnonzero(
            (ahead > _NEAREST) & (ahead < self._visible_within) & (abs(local.imag) < 1.2 * ahead + 1)
        )
        seen = seen[np.argsort(-ahead[seen], kind="stable")]
        columns, rows, nearness = view.project(local[seen], self._feet[seen])
        sizes = np.minimum(self._scales[seen] * nearness, _SIZES[-1]).astype(int)
        feet = canvas.spots(np.rint(columns).astype(int), np.rint(rows).astype(int))
        stamps = self._first_stamp[seen] + _SIZE_OF[sizes]
        counts = self._counts[stamps] * ~canvas.hides(feet - sizes * STRIDE, nearness)
        pixels = runs(self._starts[stamps], counts)
        spots = self._spots.take(pixels) + feet.repeat(counts)
        canvas.plot(
            spots, nearness.repeat(counts), self._colours.take(pixels), self._light[seen].repeat(counts)
        )


def _stamps(art: Art, look: Look) -> list[tuple[np.ndarray, np.ndarray]]:
    """At each size: the pixels, counted from the foot, and their colours. Small means far, so hazy."""
    stamps, source = [], art.picture
    aspect = source.shape[1] / source.shape[0]
    for size in _SIZES[::-1].tolist():
        if len(source) >= 2 * size:
            source = cv2.resize(source, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        width = min(max(round(size * aspect), 1), STRIDE // 3)
        picture = cv2.resize(source, (width, size))
        rows, columns = np.nonzero(picture[..., 3] > 100)
        colours = np.zeros(0, np.uint32)
        if len(rows):
            solid = cv2.cvtColor(
                packed(picture)[rows, columns][None, :, None].view(np.uint8), cv2.COLOR_mRGBA2RGBA
            )
            share = float(haziness(np.array(art.metres * FOCAL_DOWN / size), look))
            colours = packed(cv2.addWeighted(solid, 1 - share, filled(solid.shape, look.haze), share, 0))[0]
        stamps.append((((rows - size + 1) * STRIDE + columns - width // 2).astype(np.int32), colours))
    return stamps[::-1]
