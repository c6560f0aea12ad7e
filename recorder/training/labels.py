"""Labels as places to aim for, from which the right steering follows for any nearby pose.

A point is a complex number: metres ahead of the car, plus `1j` times metres to its right.
"""

import numpy as np

from nodes.camera import AHEAD_OF_ORIGIN
from nodes.vehicle import MPH, curvature_of, pursue
from recorder.data import Recording
from recorder.training.recipe import Labels

_SAME_STEERING = 1e-3


def aim_points(recording: Recording, labels: Labels) -> np.ndarray:
    """For each row, where the teacher took the car or would have. NaN where nobody taught."""
    reach = np.clip(labels.lookahead_seconds * recording.speed * MPH, *labels.lookahead)
    curvature = curvature_of(recording.label)
    points = _arc(curvature, reach)
    if labels.source == "path":
        metres = np.diff(recording.time, append=0) * recording.speed * MPH
        for rows in _driven_by_teacher(recording):
            points[rows] = _along_path(curvature[rows], metres[rows], reach[rows])
        # The way back is not yet the line to follow, but the teacher's steering points at that line.
        points[recording.recovery] = _arc(curvature, reach)[recording.recovery]
    return points


def steering_towards(points: np.ndarray, shift: np.ndarray | float, yaw: np.ndarray | float) -> np.ndarray:
    """Pure pursuit, once the camera has moved `shift` metres and turned `yaw` radians to the right."""
    seen = (points - AHEAD_OF_ORIGIN - 1j * shift) * np.exp(-1j * yaw) + AHEAD_OF_ORIGIN
    return pursue(seen.real, seen.imag)


def _driven_by_teacher(recording: Recording) -> list[np.ndarray]:
    """The unbroken runs of rows in which the car did as the teacher wanted."""
    obeyed = (np.abs(recording.label - recording.steering) < _SAME_STEERING) & ~recording.excluded
    starts = [segment.start for segment in recording.segments()]
    runs = np.split(np.arange(len(recording)), np.union1d(starts, np.flatnonzero(np.diff(obeyed)) + 1))
    return [rows for rows in runs if len(rows) and obeyed[rows[0]]]


def _along_path(curvature: np.ndarray, metres: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """Dead reckoning. Past the last row the wheel is held, so that a short clip loses no rows."""

    def summed(steps: np.ndarray) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(steps[:-1])])

    distance = summed(metres)
    facing = np.exp(1j * summed(curvature * metres))
    place = summed(facing * _arc(curvature, metres))
    last = np.searchsorted(distance, distance + reach, side="right") - 1
    aim = place[last] + facing[last] * _arc(curvature[last], distance + reach - distance[last])
    return (aim - place) / facing


def _arc(curvature: np.ndarray, metres: np.ndarray) -> np.ndarray:
    turn = curvature * metres
    return metres * np.sinc(turn / (2 * np.pi)) * np.exp(0.5j * turn)
