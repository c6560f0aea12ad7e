"""A drive as columns of numbers, with pictures that are read only when asked for."""

import itertools
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Protocol, Self

import numpy as np

from nodes.camera import Camera

CAMERAS: tuple[Camera, ...] = ("center", "left", "right")
GAP_SECONDS = 0.3
USUAL_RATE = 15
NO_PICTURE = -1
STEERING_BINS = 21  # Odd, so that straight ahead has a bin of its own.


def steering_bin(steering: float) -> int:
    return min(max(int((steering + 1) / 2 * STEERING_BINS), 0), STEERING_BINS - 1)


class Pictures(Protocol):
    """Where a recording's pictures lie. It is picklable, and threads may share it."""

    def read(self, key: int, camera: Camera) -> bytes: ...


@dataclass(frozen=True, eq=False, repr=False)
class Recording:
    name: str
    path: Path  # The session or log that it came from; for one in a zip, as if the zip were a folder.
    marks_path: Path  # Where its exclusions are kept.
    origin: float  # The earliest time in the whole recording, which people count from.
    time: np.ndarray
    steering: np.ndarray  # As executed.
    label: np.ndarray  # What a teacher wanted; NaN where nobody taught.
    throttle: np.ndarray
    brake: np.ndarray
    speed: np.ndarray
    recovery: np.ndarray
    excluded: np.ndarray
    keys: np.ndarray  # A row for each frame and a column for each camera.
    pictures: Pictures
    skipped: tuple[str, ...] = ()  # Each row that was left out, and why.
    notes: tuple[str, ...] = ()  # Whatever else the user should know about how it was read.

    def __len__(self) -> int:
        return len(self.time)

    def __repr__(self) -> str:
        return f"<Recording {self.name}, {len(self)} frames>"

    @property
    def trainable(self) -> np.ndarray:
        return ~self.excluded & ~np.isnan(self.label)

    def period(self) -> float:
        """The usual time from one frame to the next."""
        steps = np.diff(self.time)
        steps = steps[_unbroken(steps)]
        return float(steps.mean()) if len(steps) else 1 / USUAL_RATE

    def has(self, row: int, camera: Camera = "center") -> bool:
        return bool(self.keys[row, CAMERAS.index(camera)] != NO_PICTURE)

    def jpeg(self, row: int, camera: Camera = "center") -> bytes | None:
        """A picture's bytes as stored. A few logs hold PNGs, which `decode_image` reads as well."""
        key = int(self.keys[row, CAMERAS.index(camera)])
        return None if key == NO_PICTURE else self.pictures.read(key, camera)

    def segments(self) -> list[range]:
        """The unbroken stretches: time neither jumps nor runs backwards within one."""
        breaks = np.flatnonzero(~_unbroken(np.diff(self.time))) + 1
        edges = [0, *breaks.tolist(), len(self)]
        return [range(start, stop) for start, stop in itertools.pairwise(edges) if stop > start]

    def rows(self, chosen: slice | np.ndarray) -> Self:
        """Part of the recording, by slice, mask or row numbers."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        columns: dict[str, Any] = {
            name: value[chosen] for name, value in values.items() if isinstance(value, np.ndarray)
        }
        return replace(self, **columns)


def runs(chosen: np.ndarray) -> np.ndarray:
    """The start and the end of each run of true values, as rows."""
    return np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2)


def _unbroken(steps: np.ndarray) -> np.ndarray:
    return (steps > 0) & (steps <= GAP_SECONDS + 1e-6)
