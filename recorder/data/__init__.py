"""Recordings of every kind behind one interface."""

from recorder.data.marks import excluded_ranges, set_excluded
from recorder.data.recording import CAMERAS, Recording
from recorder.data.sources import find_recordings, open_recordings, read_recordings

__all__ = [
    "CAMERAS",
    "Recording",
    "excluded_ranges",
    "find_recordings",
    "open_recordings",
    "read_recordings",
    "set_excluded",
]
