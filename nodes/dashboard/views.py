"""Messages as the page draws them."""

import functools
import math
from collections.abc import Callable, Mapping
from typing import Any

import msgspec
import numpy as np

from msgs import Command, Health, Steering, Tensor, UserError
from nodes.camera import AHEAD_OF_ORIGIN, road_to_pixels
from nodes.dashboard.experiments import present_settings
from nodes.vehicle import curvature_of

_PATH_METRES = np.geomspace(3.0, 20.0, 14)
_PATH_HALF_WIDTH = 0.8
_SHARPEST_TURN = 1.0  # Radians. Beyond it the path has left the picture.
_LONGEST_SIDE = 320
_MAP_POINTS = 300


class Viewer:
    """One tab. It is sent only what has been replaced since its last view."""

    def __init__(self) -> None:
        self.waiting = False
        self._seen: dict[str, object] = {}

    def news(self, state: Mapping[str, object]) -> str | None:
        fresh = {name: value for name, value in state.items() if value is not self._seen.get(name)}
        if not fresh:
            return None
        self._seen |= fresh
        self.waiting = False
        view = {name: _DRAWN[name](value) if name in _DRAWN else value for name, value in fresh.items()}
        return msgspec.json.encode(view).decode()


def path_edges(steering: float) -> list[list[list[float]]]:
    """The left and right edges, in the camera's pixels, of the ground that this steering would cover."""
    steering = min(max(steering, -1.0), 1.0) if math.isfinite(steering) else 0.0
    curvature = round(curvature_of(steering), 6) or 1e-6  # Straight ahead is a very wide circle.
    turns = curvature * _PATH_METRES
    turns = turns[abs(turns) <= _SHARPEST_TURN]
    edges = []
    for side in (-_PATH_HALF_WIDTH, _PATH_HALF_WIDTH):
        radius = 1 / curvature - side
        ahead, right = radius * np.sin(turns) - AHEAD_OF_ORIGIN, 1 / curvature - radius * np.cos(turns)
        edges.append(road_to_pixels(ahead, right).round(1).tolist())
    return edges


def tensor_picture(tensor: Tensor) -> dict[str, Any]:
    """Any tensor's shape and, if it is like a picture, its first three channels stretched over 0 to 255."""
    data = tensor.data
    facts: dict[str, Any] = {"shape": data.shape, "type": data.dtype.name}
    if data.ndim not in (2, 3) or not data.size or data.dtype.kind not in "biuf":
        return facts
    step = math.ceil(max(data.shape[:2]) / _LONGEST_SIDE)
    data = np.atleast_3d(data)[::step, ::step]
    data = data[..., : 3 if data.shape[2] >= 3 else 1]
    if data.dtype != np.uint8:
        data = np.nan_to_num(data.astype(float), posinf=0, neginf=0)
        data = ((data - data.min()) * (255 / (np.ptp(data) or 1))).round().astype(np.uint8)
    return facts | {"size": data.shape, "pixels": data.tobytes()}


@functools.lru_cache(maxsize=4)
def track_outline(name: str, reverse: bool) -> dict[str, Any] | None:
    from nodes.sim.track import load_track

    try:
        track = load_track(name, reverse)
    except (UserError, OSError):  # Its file may be on another host.
        return None
    points = np.roll(track.points, -track.index(track.start), axis=0)
    return {
        "points": points[:: math.ceil(len(points) / _MAP_POINTS)].round(1).tolist(),
        "length": track.length,
    }


def _command(command: Command) -> dict[str, Any]:
    return msgspec.structs.asdict(command) | {"path": path_edges(command.steering)}


def _model(wish: Steering) -> dict[str, Any]:
    return {"path": path_edges(wish.value)}


def _health(health: Health) -> dict[str, Any]:
    return {"nodes": health.nodes, "settings": present_settings(health)}


_DRAWN: dict[str, Callable[[Any], Any]] = {
    "frame": lambda frame: {"jpeg": frame.jpeg},
    "tensor": tensor_picture,
    "command": _command,
    "model": _model,
    "health": _health,
}
