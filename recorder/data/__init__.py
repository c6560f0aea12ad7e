"""Recordings of every kind behind one interface."""

from recorder.data.recording import CAMERAS, Recording
from recorder.data.sources import open_recordings

__all__ = ["CAMERAS", "Recording", "open_recordings"]
