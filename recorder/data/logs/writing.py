"""Recordings as a folder in the simulator's format."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from recorder.data.figures import column
from recorder.data.logs.files import time_as_name
from recorder.data.logs.reading import LOG_NAME
from recorder.data.marks import Marks, marks_path, stretches_of, write_marks
from recorder.data.pictures import PNG_MAGIC
from recorder.data.recording import CAMERAS, Recording

_PAUSE_MILLISECONDS = 1000


def write_log(recordings: Sequence[Recording], folder: Path, advance: Callable[[], None]) -> None:
    """Write a new folder. Pictures keep their bytes, and numbers all their digits."""
    (folder / "IMG").mkdir(parents=True)
    times = list(_milliseconds(recordings))
    with (folder / LOG_NAME).open("x", encoding="utf-8", newline="\n") as log:
        for recording, time in zip(recordings, times, strict=True):
            steering = np.where(np.isnan(recording.label), recording.steering, recording.label)
            values = np.stack([steering, recording.throttle, recording.brake, recording.speed], axis=1)
            for row, stamp in enumerate(time.tolist()):
                paths = _write_pictures(recording, row, folder, time_as_name(stamp))
                print(*paths, *values[row].tolist(), sep=",", file=log)
                advance()
    seconds = np.concatenate(times) / 1000
    marks = Marks(
        excluded=stretches_of(seconds, column(recordings, "excluded")),
        recovery=stretches_of(seconds, column(recordings, "recovery")),
        unlabelled=stretches_of(seconds, np.isnan(column(recordings, "label"))),
    )
    if marks != Marks():
        write_marks(marks_path(folder / LOG_NAME), marks)


def _write_pictures(recording: Recording, row: int, folder: Path, stamp: str) -> list[str]:
    paths = []
    for camera in CAMERAS:
        path = ""
        if data := recording.jpeg(row, camera):
            path = f"IMG/{camera}_{stamp}.{'png' if data.startswith(PNG_MAGIC) else 'jpg'}"
            with (folder / path).open("xb") as file:
                file.write(data)
        paths.append(path)
    return paths


def _milliseconds(recordings: Sequence[Recording]) -> Iterator[np.ndarray]:
    """Each frame's time. Names must differ, so a segment whose times are taken moves to the end."""
    taken: set[int] = set()
    latest = 0
    for recording in recordings:
        time = (recording.time * 1000).round().astype(np.int64)
        for segment in recording.segments():
            part = time[segment.start : segment.stop]
            order = np.arange(len(part))
            part[:] = np.maximum.accumulate(part - order) + order  # At least a millisecond apart.
            if not taken.isdisjoint(part.tolist()):
                part += latest + _PAUSE_MILLISECONDS - part[0]
            taken.update(part.tolist())
            latest = max(latest, int(part[-1]))
        yield time
