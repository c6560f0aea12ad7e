"""What recordings hold, in numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from recorder.data.marks import excluded_ranges
from recorder.data.recording import CAMERAS, NO_PICTURE, STEERING_BINS, Recording

_SPEED_BINS = 16


def column(recordings: Sequence[Recording], name: str) -> np.ndarray:
    return np.concatenate([getattr(recording, name) for recording in recordings])


def figures(recordings: Sequence[Recording]) -> dict[str, Any]:
    """The totals, and under `recordings` the same for each one, with what was skipped and excluded."""
    speed = column(recordings, "speed")
    top = max(2, int(np.ceil(speed.max(initial=0) / _SPEED_BINS))) * _SPEED_BINS
    return _totals(recordings) | {
        "steering_histogram": _histogram(column(recordings, "steering"), STEERING_BINS, -1, 1),
        "speed_histogram": _histogram(speed, _SPEED_BINS, 0, top),
        "recordings": [
            {"name": recording.name, "path": str(recording.path)}
            | _totals([recording])
            | {
                "gap_ranges": _gaps(recording),
                "excluded_ranges": excluded_ranges(recording),
                "skipped_rows": recording.skipped,
                "notes": recording.notes,
            }
            for recording in recordings
        ],
    }


def _totals(recordings: Sequence[Recording]) -> dict[str, Any]:
    frames = sum(map(len, recordings))
    seconds = sum(len(recording) * recording.period() for recording in recordings)
    present = column(recordings, "keys") != NO_PICTURE
    recovery = int(column(recordings, "recovery").sum())
    return {
        "frames": frames,
        "skipped": sum(len(recording.skipped) for recording in recordings),
        "steering_sum": round(float(column(recordings, "steering").sum()), 6),
        "speed_sum": round(float(column(recordings, "speed").sum()), 6),
        "seconds": round(seconds, 3),
        "rate": round(frames / seconds, 2) if frames else 0.0,
        "segments": sum(len(recording.segments()) for recording in recordings),
        "gaps": sum(len(_gaps(recording)) for recording in recordings),
        "normal": frames - recovery,
        "recovery": recovery,
        "excluded": int(column(recordings, "excluded").sum()),
        "unlabelled": int(np.isnan(column(recordings, "label")).sum()),
        "trainable": int((column(recordings, "trainable") & present[:, 0]).sum()),
        "pictures": dict(zip(CAMERAS, present.sum(axis=0).tolist(), strict=True)),
    }


def _gaps(recording: Recording) -> list[list[float]]:
    time = (recording.time - recording.origin).round(3)
    return [time[segment.start - 1 : segment.start + 1].tolist() for segment in recording.segments()[1:]]


def _histogram(values: np.ndarray, bins: int, low: float, high: float) -> dict[str, list[float]]:
    counts, edges = np.histogram(values.clip(low, high), bins, (low, high))
    return {"edges": edges.round(4).tolist(), "counts": counts.tolist()}
