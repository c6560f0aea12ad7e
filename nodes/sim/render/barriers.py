"""Walls, blocks, rails and tyres: upright panels along the roadside."""

import cv2
import numpy as np

from msgs.images import HEIGHT, WIDTH
from nodes.sim.plan import Feature, Look
from nodes.sim.render.light import Light
from nodes.sim.render.paint import packed, rgba
from nodes.sim.render.view import FOCAL_DOWN, NEAREST, STRIDE, Canvas, View, runs
from nodes.sim.track import Track

_KINDS: tuple[Feature, ...] = ("bridge", "wall", "blocks", "rail", "tyres")
_METRES_TALL = np.array([0.85, 0.85, 0.6, 0.85, 0.75])
_POINTS_PER_PANEL = 4
_TEXELS = 32  # Each way, on one panel.
_FARTHEST = 90.0


class Barriers:
    def __init__(self, track: Track, light: Light) -> None:
        starts = np.arange(0, len(track.line), _POINTS_PER_PANEL)
        ends = np.stack([starts, np.roll(starts, -1)])
        kinds = np.select([track.has(kind)[:, starts] for kind in _KINDS], range(len(_KINDS)), -1)
        sides, panels = np.nonzero(kinds >= 0)
        points, offsets = ends[:, panels], track.barrier_offsets[sides, starts[panels]] * (2 * sides - 1)
        self._ends = track.line[points] - 1j * track.directions[points] * offsets
        self._feet, self._kinds = track.heights[points], kinds[sides, panels]
        self._light = light.on_things(self._ends[0])
        self._texture = packed(_panels(track.plan.look)).transpose(0, 2, 1).ravel()

    def draw(self, canvas: Canvas, view: View) -> None:
        local = view.local(self._ends)
        ahead = np.maximum(*local.real)
        seen = np.flatnonzero(
            (ahead > NEAREST) & (ahead < _FARTHEST) & (abs(local[0].imag) < 1.2 * ahead + 2)
        )
        if not len(seen):
            return
        seen = seen[np.argsort(-ahead[seen], kind="stable")]
        local = local[:, seen]
        local.real = np.maximum(local.real, NEAREST)
        edges, feet, nearness = view.project(local, self._feet[:, seen])

        # One upright run of pixels for each column of each panel.
        first, last = np.ceil(np.sort(edges, axis=0)).clip(0, WIDTH).astype(int)
        columns, panel = runs(first, last - first), np.arange(len(seen)).repeat(last - first)
        edges, feet, nearness, panel = edges[:, panel], feet[:, panel], nearness[:, panel], seen[panel]
        share = (columns - edges[0]) / (edges[1] - edges[0])
        near = nearness[0] + share * (nearness[1] - nearness[0])
        foot = feet[0] + share * (feet[1] - feet[0])
        kinds = self._kinds[panel]
        tall = _METRES_TALL[kinds] * FOCAL_DOWN * near
        top, bottom = np.ceil([foot - tall, foot]).clip(0, HEIGHT).astype(int)
        counts = bottom - top

        along = np.minimum(share * nearness[1] / near * _TEXELS, _TEXELS - 1).astype(int)
        step = (_TEXELS - 0.01) / tall
        first_texel = (kinds * _TEXELS + along) * _TEXELS + (top - foot + tall) * step
        down = runs(np.zeros_like(counts), counts)
        colours = self._texture.take((first_texel.repeat(counts) + down * step.repeat(counts)).astype(int))
        spots = canvas.spots(columns, top).repeat(counts) + down * STRIDE
        near = near.astype(np.float32).repeat(counts) * (colours != 0)
        # The allowance keeps the ground from hiding a panel's own foot.
        canvas.plot(spots, near * 1.03, colours, self._light[panel].repeat(counts))


def _panels(look: Look) -> np.ndarray:
    """A picture for each of the kinds, clear where one can see through."""
    panels = np.zeros((len(_KINDS), _TEXELS, _TEXELS, 4), np.uint8)
    bridge, wall, blocks, rail, tyres = panels
    for panel in bridge, wall:
        panel[:] = rgba(look.wall)
        panel[:2] = rgba(look.verge, 0.9)
    wall[2:, :1] = wall[16:17] = rgba(look.wall, 0.6)
    blocks[:, :26] = rgba((150, 150, 150))
    for left in 2, 14:
        cv2.fillPoly(
            blocks,
            [np.array([(left, 31), (left + 4, 31), (left + 9, 0), (left + 5, 0)])],
            rgba((190, 150, 70)),
        )
    blocks[18:, :26, :3] //= 2
    blocks[:, :2] = blocks[:, 24:26] = rgba((40, 40, 44))
    rail[:, 14:17] = rgba((110, 114, 120))
    rail[1:14] = rgba((178, 184, 192))
    rail[6:9] = rgba((112, 118, 128))
    for left, colour in (1, (28, 28, 28)), (17, (200, 190, 170)):
        tyres[:, left : left + 13] = rgba(colour)
        tyres[::8, left : left + 13] = rgba((10, 10, 10))
    return panels
