"""Where the trees, bushes, boulders, lamps and posts stand."""

import numpy as np

from nodes.sim.render import art
from nodes.sim.render.terrain import Terrain

_TREES, _BUSH, _BOULDER, _LAMP, _POST = (0, 1, 2), 3, 4, 5, 6


class Props:
    """`places`, `kinds` (indices into `arts`) and `sizes` (heights in metres) list the things."""

    def __init__(self, terrain: Terrain, random: np.random.Generator) -> None:
        track, look = terrain.track, terrain.track.plan.look
        self.arts = [art.tree(look, random) for _ in _TREES]
        self.arts += [art.bush(look, random), art.boulder(look, random), art.lamp(), art.post()]

        beyond = terrain.distance - max(track.roadside, track.bridge_side)
        free = (terrain.water + terrain.dirt < 0.05) & (terrain.steepness < 1.2)
        clumps = np.clip(0.7 + terrain.noise(35), 0.05, 2)
        chances = random.random(terrain.shape, np.float32)

        def scatter(per_hectare: float, nearest: float, farthest: float) -> np.ndarray:
            # Each kind has its own band of the same random numbers.
            chances[:] = (chances + 0.37) % 1
            rows, columns = np.nonzero(
                (chances < per_hectare / 1e4 * clumps) & free & (beyond > nearest) & (beyond < farthest)
            )
            return terrain.origin + columns + 1j * rows

        groups = [(kind, scatter(18 * look.trees, 5, 115)) for kind in _TREES]
        if look.plant == "palm":  # Their crowns are high enough to shade the road without hiding its signs.
            groups.append((_TREES[0], scatter(200 * look.trees, 1.5, 5)))
        groups += [(_BUSH, scatter(190 * look.trees, 2.5, 22)), (_BOULDER, scatter(4, 7, 60))]
        for side, lamps, posts in zip((-1, 1), track.has("lamps"), track.has("posts"), strict=True):
            edge = track.line - 1j * side * track.directions * (track.roadside + 0.3)
            groups += [(_LAMP, edge[lamps][::60]), (_POST, edge[posts][::7])]
        self.places = np.concatenate([places for _, places in groups])
        self.kinds = np.concatenate([np.full(len(places), kind) for kind, places in groups])
        growth = np.where(self.kinds < _LAMP, random.uniform(0.65, 1.3, len(self.kinds)), 1)
        self.sizes = np.array([each.metres for each in self.arts])[self.kinds] * growth
