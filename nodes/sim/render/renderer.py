"""A track's scenery, and the pictures that the car's cameras take of it."""

import cmath
import functools

import cv2
import numpy as np

from nodes.camera import ABOVE_ROAD, AHEAD_OF_ORIGIN, OFFSETS, Camera
from nodes.sim.plan import Plan
from nodes.sim.render.barriers import Barriers
from nodes.sim.render.bonnet import Bonnet
from nodes.sim.render.ground import Ground
from nodes.sim.render.light import Light
from nodes.sim.render.props import Props
from nodes.sim.render.signposts import Signposts
from nodes.sim.render.sky import Sky
from nodes.sim.render.sprites import Sprites
from nodes.sim.render.terrain import Terrain
from nodes.sim.render.view import SET_BACK, Canvas, View
from nodes.sim.track import Track
from nodes.vehicle import WHEELBASE


class Scenery:
    """Everything that looks the same whichever way the track is driven."""

    def __init__(self, plan: Plan) -> None:
        track, random = Track("", plan), np.random.default_rng(plan.seed)
        terrain = Terrain(track, random)
        props = Props(terrain, random)
        light = Light(terrain, props)
        self.ground = Ground(terrain, light, random)
        self.sky = Sky(plan.look, random)
        self.barriers = Barriers(track, light)
        self.sprites = Sprites(props, self.ground, light, plan.look)
        self.bonnets = {camera: Bonnet(plan.look.bonnet, camera) for camera in OFFSETS}


# One is enough for driving a track in both directions, and each takes tens of megabytes.
_scenery_of = functools.lru_cache(maxsize=1)(Scenery)


class Renderer:
    def __init__(self, track: Track) -> None:
        cv2.setNumThreads(1)  # On pictures this small, threads cost more than they save.
        self._scenery = _scenery_of(track.plan)
        self._signposts = Signposts(track)
        self._canvas = Canvas()

    def image(self, place: complex, heading: float, camera: Camera) -> np.ndarray:
        scenery, canvas, view = self._scenery, self._canvas, self.view(place, heading, camera)
        scenery.sky.draw(canvas, view, skyline=scenery.ground.draw(canvas, view))
        scenery.sprites.draw(canvas, view)
        scenery.barriers.draw(canvas, view)
        self._signposts.draw(canvas, view)
        scenery.bonnets[camera].draw(canvas.picture)
        return cv2.cvtColor(canvas.picture, cv2.COLOR_RGBA2RGB)

    def view(self, place: complex, heading: float, camera: Camera) -> View:
        direction = cmath.rect(1, heading)
        eye = place + direction * complex(AHEAD_OF_ORIGIN - SET_BACK, -OFFSETS[camera])
        spots = eye + direction * WHEELBASE * np.array([-0.5, 0, 0.5])
        behind, below, before = self._scenery.ground.height_at(spots).tolist()
        return View(eye, direction, below + ABOVE_ROAD, (before - behind) / WHEELBASE)
