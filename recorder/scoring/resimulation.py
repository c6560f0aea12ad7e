"""Closed loop on a real recording, with no simulator (after Bojarski et al. 2016).

A virtual car drives beside the recorded one, and the model sees each frame warped to where that car is.
"""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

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


def resimulate(recording: "Recording", steer: Steer) -> Score:
    """Drive along a recording. `steer` gets the frames in order, each with its id, stamp and speed."""
    steps = []
    for segment in recording.segments():
        offset, yaw, fresh = 0.0, 0.0, True
        for row in segment[:-1]:
            frame = frame_at(recording, row, offset, yaw) if recording.speed[row] >= MIN_SPEED_MPH else None
            if frame is None:
                offset, yaw, fresh = 0.0, 0.0, True
                continue
            steering = within_lock(steer(frame))
            seconds = float(recording.time[row + 1] - recording.time[row])
            metres = frame.speed * MPH * seconds
            turned = yaw + metres * float(curvature_of(steering) - curvature_of(recording.steering[row]))
            moved = offset + metres * math.sin(turned)
            strayed = abs(moved) > MAX_OFFSET or abs(turned) > MAX_YAW
            steps.append(Step(row, seconds, steering, offset, yaw, strayed, fresh))
            offset, yaw, fresh = (0.0, 0.0, True) if strayed else (moved, turned, False)
    return Score(steps)


def frame_at(recording: "Recording", row: int, offset: float, yaw: float) -> Frame | None:
    """What the simulator would have sent from that pose, or None if the row has no usable picture."""
    try:
        jpeg = encode_image(view(recording, row, offset, yaw))
    except BadMessage:
        return None
    stamp, speed = float(recording.time[row]), float(recording.speed[row])
    return Frame(jpeg=jpeg, frame_id=row + 1, stamp=stamp, speed=speed)


def within_lock(steering: float) -> float:
    """What the wheels would do. A NaN steers nowhere, rather than making a pose that never strays."""
    return 0.0 if math.isnan(steering) else min(max(float(steering), -1.0), 1.0)
