"""Recordings for tests of training, made without any graph."""

from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from msgs.images import encode_image
from nodes.sim.teacher import Bearings
from nodes.sim.track import load_track
from nodes.sim.world import World
from nodes.vehicle import MPH
from recorder.data import CAMERAS, Recording

FRAME_SECONDS = 1 / 15


def numbers_only(steering, speed=20.0, cameras=3, **columns):
    """A recording whose pictures must not be read."""
    count, steering = len(steering), np.asarray(steering, float)
    keys = np.full((count, 3), -1)
    keys[:, :cameras] = 0
    usual = {
        "time": np.arange(count) * FRAME_SECONDS,
        "label": steering,
        "speed": np.full(count, speed),
        "throttle": np.zeros(count),
        "brake": np.zeros(count),
        "recovery": np.zeros(count, bool),
        "excluded": np.zeros(count, bool),
    }
    return Recording(
        "drive", Path(), Path(), 0.0, steering=steering, keys=keys, pictures=None, **usual | columns
    )


def write_log(folder, frames, skip=0, cameras=CAMERAS):
    """The expert on the middle of the built-in lake, as Udacity's simulator would save it."""
    (folder / "IMG").mkdir(parents=True)
    world, lines = World(load_track("lake")), []
    for frame in range(skip + frames):
        world.car.velocity = 25 * MPH
        steering = Bearings(world.track, world.telemetry().truth).steering()
        if frame >= skip:
            stamp = (datetime(2027, 1, 1) + timedelta(seconds=world.time)).strftime("%Y_%m_%d_%H_%M_%S_%f")[
                :-3
            ]
            names = {camera: f"IMG/{camera}_{stamp}.jpg" for camera in cameras}
            for camera, name in names.items():
                (folder / name).write_bytes(encode_image(world.image(camera)))
            lines.append(",".join(names.get(camera, "") for camera in CAMERAS) + f",{steering},0.2,0,25\n")
        world.step(steering, 0.2, FRAME_SECONDS)
    (folder / "driving_log.csv").write_text("".join(lines), "utf-8")
    return folder
