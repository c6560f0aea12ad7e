"""From what the user typed to open recordings."""

import csv
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from nodes.camera import Camera
from recorder.data.recording import Recording


@dataclass
class _Folder:
    paths: list[str]

    def read(self, key: int, camera: Camera) -> bytes:
        return Path(self.paths[key]).read_bytes()


def open_recordings(sources: Iterable[str | Path]) -> list[Recording]:
    return [_open(str(source)) for source in sources]


def _open(source: str) -> Recording:
    match = re.fullmatch(r"(.+)@(-?\d+)?:(-?\d+)?", source)
    folder = Path(match[1] if match else source).absolute()
    with (folder / "driving_log.csv").open() as file:
        rows = [row for row in csv.reader(file) if row[0] != "center"]
    names = [re.split(r"[\\/]", cell.strip())[-1] for row in rows for cell in row[:3]]
    stamps = [datetime.strptime(name[7:-4], "%Y_%m_%d_%H_%M_%S_%f") for name in names[::3]]
    time = np.array([stamp.replace(tzinfo=UTC).timestamp() for stamp in stamps])
    steering, throttle, brake, speed = np.array([row[3:7] for row in rows], float).T
    never = np.zeros(len(rows), bool)
    keys = np.arange(len(names)).reshape(-1, 3)
    pictures = _Folder([f"{folder}/IMG/{name}" for name in names])
    whole = Recording(
        folder.name, folder, folder, time.min(), time, steering, steering, throttle, brake, speed, never, never, keys, pictures
    )  # fmt: skip
    return whole.rows(slice(*(int(end) if end else None for end in match.groups()[1:]))) if match else whole
