"""Closed loop on a real recording, with no simulator (after Bojarski et al. 2016).

A virtual car drives beside the recorded one, and the model sees each frame warped to where that car is.
"""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from msgs import BadMessage, Frame
from msgs.images import encode_image
from nodes.vehicle import MPH, curvature_of
from recorder.scoring.score import Score, Step
from recorder.viewpoint import view

if TYPE_CHECKING:
    from recorder.data import Recording

Steer = Callable[[Frame], float]

MAX_OFFSET = 2.5
MAX_YAW = 0.6
MIN_SPEED_MPH = 3.0


def resimulate(recording: "Recording", steer: Steer, camera: bool = True) -> Score:
    """Drive along a recording. `steer` gets the frames in order, each with its id, stamp and speed.

    Without a `camera` the frames have no pictures, which saves their cost for a driver that never looks.
    """
    steps = []
    usable = usable_rows(recording)
    for segment in recording.segments():
        offset, yaw, fresh = 0.0, 0.0, True
        for row in segment[:-1]:
            frame = frame_of(recording, row) if usable[row] else None
            if frame and camera:
                frame = frame_at(recording, row, offset, yaw)
            if frame is None:
                offset, yaw, fresh = 0.0, 0.0, True
                continue
            steering = within_lock(steer(frame))
            seconds = float(recording.time[row + 1] - recording.time[row])
            metres = frame.speed * MPH * seconds
            turned = yaw + metres * float(curvature_of(steering) - curvature_of(recording.steering[row]))
            moved = offset + metres * math.sin((yaw + turned) / 2)
            strayed = abs(moved) > MAX_OFFSET or abs(turned) > MAX_YAW
            steps.append(Step(row, seconds, steering, offset, yaw, strayed, fresh, frame.speed))
            offset, yaw, fresh = (0.0, 0.0, True) if strayed else (moved, turned, False)
    return Score(steps)


def usable_rows(recording: "Recording") -> np.ndarray:
    """Where the recorded driving is worth following: moving, not excluded and not drifting on purpose."""
    taught = np.isfinite(recording.label)
    pictured = np.array([recording.has(row) for row in range(len(recording))], bool)
    return pictured & (recording.speed >= MIN_SPEED_MPH) & ~recording.excluded & (taught | ~taught.any())


def frame_at(recording: "Recording", row: int, offset: float, yaw: float) -> Frame | None:
    """What the simulator would have sent from that pose, or None if the row has no usable picture."""
    try:
        return frame_of(recording, row, encode_image(view(recording, row, offset, yaw)))
    except BadMessage:
        return None


def frame_of(recording: "Recording", row: int, jpeg: bytes = b"") -> Frame:
    stamp, speed = float(recording.time[row] - recording.origin), float(recording.speed[row])
    return Frame(jpeg=jpeg, frame_id=row + 1, stamp=stamp, speed=speed)


def within_lock(steering: float) -> float:
    """What the wheels would do. A NaN steers nowhere, rather than making a pose that never strays."""
    return 0.0 if math.isnan(steering) else min(max(float(steering), -1.0), 1.0)
