"""One session in the making: its file, its counts, and what has been discarded from it."""

import itertools
from collections import deque
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from msgs import Command, Frame, RecordStatus
from msgs.session import SUFFIX, SessionWriter
from recorder.data import marks
from recorder.data.recording import STEERING_BINS, steering_bin

DISCARD_SECONDS = 5.0
_REMEMBERED_FRAMES = 10_000  # How far back discards can reach.
_REMEMBERED_DISCARDS = 100


class _Saved(NamedTuple):
    stamp: float
    label: float | None
    recovery: bool


class Take:
    def __init__(self, folder: Path) -> None:
        self.writer = _new_session(folder)
        self.path = self.writer.path
        self.saved = self.frames = self.recovery = 0
        self._histogram = [0] * STEERING_BINS
        self._kept: deque[_Saved] = deque(maxlen=_REMEMBERED_FRAMES)
        self._discards: deque[list[_Saved]] = deque(maxlen=_REMEMBERED_DISCARDS)

    def save(self, frame: Frame, command: Command) -> None:
        self.writer.write(frame=frame, command=command)
        self.saved += 1
        self._kept.append(_Saved(frame.stamp, command.label, command.mode == "recovery"))
        self._count([self._kept[-1]], +1)

    def discard(self, since: float | None = None) -> None:
        """Exclude what is later than `since`, or else the five seconds up to the newest frame still kept."""
        if not self._kept:
            return
        start = self._kept[-1].stamp - DISCARD_SECONDS + 1e-6 if since is None else since
        frames = list(itertools.takewhile(lambda saved: saved.stamp > start, reversed(self._kept)))[::-1]
        if not frames:
            return
        marks.exclude(marks.marks_path(self.path), *_stretch(frames))
        for _ in frames:
            self._kept.pop()
        self._discards.append(frames)
        self._count(frames, -1)

    def restore(self) -> None:
        """Undo the latest discard."""
        if not self._discards:
            return
        *earlier, frames = self._discards
        marks.restore(
            marks.marks_path(self.path), *_stretch(frames), but=[_stretch(older) for older in earlier]
        )
        self._discards.pop()
        self._kept = deque(sorted([*self._kept, *frames], key=lambda saved: saved.stamp), _REMEMBERED_FRAMES)
        self._count(frames, +1)

    def status(self, recording: bool) -> RecordStatus:
        return RecordStatus(
            recording=recording,
            session=str(self.path),
            frames=self.frames,
            recovery=self.recovery,
            discarded=self.saved - self.frames,
            can_restore=bool(self._discards),
            histogram=self._histogram.copy(),
        )

    def _count(self, frames: list[_Saved], sign: int) -> None:
        for saved in frames:
            self.frames += sign
            self.recovery += sign * saved.recovery
            if saved.label is not None:
                self._histogram[steering_bin(saved.label)] += sign


def _stretch(frames: list[_Saved]) -> marks.Stretch:
    return frames[0].stamp, frames[-1].stamp + 1e-4


def _new_session(folder: Path) -> SessionWriter:
    """A session named after the time, and numbered if that name is taken."""
    name = stem = datetime.now().strftime("%Y-%m-%d_%H-%M-%S")
    numbers = itertools.count(2)
    while True:
        try:
            return SessionWriter(folder / f"{name}{SUFFIX}")
        except FileExistsError:
            name = f"{stem}_{next(numbers)}"
