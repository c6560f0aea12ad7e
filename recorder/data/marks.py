"""The side file that marks stretches of a recording, which is itself never rewritten.

A stretch is `(start, end)` on the clock of `Recording.time`; it includes its start but not its end.
"""

import math
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import IO

import msgspec
import numpy as np

from msgs import UserError
from recorder.data.recording import Recording, runs

VERSION = 1
SUFFIX = ".marks.json"
MAX_BYTES = 4 << 20
_ROUNDING = 1e-5  # A frame that is a rounding error before an edge counts as on it.

Stretch = tuple[float, float]


class _Versioned(msgspec.Struct):
    version: int = VERSION


class Marks(_Versioned, forbid_unknown_fields=True):
    excluded: list[Stretch] = []
    # What an exported log has no column for.
    recovery: list[Stretch] = []
    unlabelled: list[Stretch] = []


def marks_path(recording_file: Path) -> Path:
    return recording_file.with_name(recording_file.name + SUFFIX)


def parse_marks(file: IO[bytes], name: object) -> Marks:
    data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise UserError(f"{name} is over the limit of {MAX_BYTES >> 20} MB.")
    text = data.decode("utf-8-sig", "replace")
    try:
        if (version := msgspec.json.decode(text, type=_Versioned).version) != VERSION:
            raise UserError(f"{name} has format {version}, which needs a newer Tiller.")
        return msgspec.json.decode(text, type=Marks)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UserError(f"{name} is damaged ({error}). Mend it, or delete it to drop its marks.") from error


def read_marks(path: Path) -> Marks:
    if not path.exists():
        return Marks()
    with path.open("rb") as file:
        return parse_marks(file, path)


def write_marks(path: Path, marks: Marks) -> None:
    draft = path.with_name(path.name + ".tmp")
    with draft.open("wb") as file:
        file.write(msgspec.json.encode(marks) + b"\n")
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def exclude(path: Path, start: float, end: float) -> None:
    """Keep a stretch out of training. `path` is the side file; the recording may still be growing."""
    if not math.isfinite(start + end):
        raise UserError("A range must start and end at a finite time.")
    marks = read_marks(path)
    marks.excluded = _joined(sorted([*marks.excluded, (float(start), float(end))]))
    write_marks(path, marks)


def restore(path: Path, start: float, end: float, but: Iterable[Stretch] = ()) -> None:
    """Let a stretch back into training, `but` for some parts of it."""
    marks = read_marks(path)
    staying = [(low, high) for low, high in but if start <= low and high <= end]
    marks.excluded = _joined(sorted(_without(marks.excluded, start, end) + staying))
    write_marks(path, marks)


def set_excluded(recording: Recording, start: float, end: float, excluded: bool = True) -> Recording:
    """Exclude or restore a range, in seconds from the recording's start. Returns it as it now stands."""
    path = recording.marks_path
    if not path.exists() and recording.excluded.any():  # Its marks are in its zip, which stays as it is.
        write_marks(path, Marks(excluded=stretches_of(recording.time, recording.excluded)))
    (exclude if excluded else restore)(path, recording.origin + start, recording.origin + end)
    return replace(recording, excluded=within(recording.time, read_marks(path).excluded))


def excluded_ranges(recording: Recording) -> list[Stretch]:
    """What is excluded, in seconds from the recording's start."""
    stretches = stretches_of(recording.time - recording.origin, recording.excluded)
    return [(math.floor((start + _ROUNDING) * 1000) / 1000, round(end, 3)) for start, end in stretches]


def within(time: np.ndarray, stretches: Iterable[Stretch]) -> np.ndarray:
    edges = np.ravel(_joined(sorted(stretches)))
    return np.searchsorted(edges, time + _ROUNDING, side="right") % 2 == 1


def stretches_of(time: np.ndarray, chosen: np.ndarray) -> list[Stretch]:
    """Stretches that hold the chosen frames and no others, if frames are a millisecond or more apart."""
    order = np.argsort(time, kind="stable")
    edges = runs(chosen[order])
    return [(float(time[order[start]]), float(time[order[stop - 1]]) + 0.001) for start, stop in edges]


def apply_marks(recording: Recording, marks: Marks) -> Recording:
    return replace(
        recording,
        excluded=within(recording.time, marks.excluded),
        recovery=recording.recovery | within(recording.time, marks.recovery),
        label=np.where(within(recording.time, marks.unlabelled), np.nan, recording.label),
    )


def _without(stretches: list[Stretch], start: float, end: float) -> list[Stretch]:
    pieces = (part for low, high in stretches for part in ((low, min(high, start)), (max(low, end), high)))
    return [(float(low), float(high)) for low, high in pieces if low < high]


def _joined(ordered: list[Stretch]) -> list[Stretch]:
    joined: list[Stretch] = []
    for start, end in ordered:
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        elif start < end:
            joined.append((start, end))
    return joined
