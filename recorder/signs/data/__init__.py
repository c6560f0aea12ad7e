"""Labelled pictures of signs, in the layouts that they are published in."""

from recorder.signs.data.layouts import Dataset
from recorder.signs.data.split import Split

__all__ = ["Dataset", "Split"]
