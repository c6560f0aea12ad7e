"""Which pictures are learnt from, how often, and which are held out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from msgs import UserError
from recorder.data import CAMERAS, Recording
from recorder.data.recording import NO_PICTURE
from recorder.training.labels import aim_points, steering_towards
from recorder.training.recipe import Data, Recipe

# Neighbouring frames are nearly the same, so rows are held out in blocks of ten seconds or so.
BLOCK_ROWS = 120
# A new row is drawn at most this many times as often as an old one, or a few would be learnt by heart.
MOST_EMPHASIS = 20
TRAINING, VALIDATION, TEST = range(3)

EXAMPLE = np.dtype(
    [
        ("recording", np.int32),
        ("row", np.int32),
        ("camera", np.int8),  # An index into CAMERAS.
        ("alone", bool),  # No side camera serves this row, so the warp must reach further.
        ("mirrored", bool),
        ("part", np.int8),
        ("aim", np.complex64),
    ]
)


@dataclass
class Examples:
    """Arrays of `EXAMPLE`, which hold no pictures and so are small for any amount of data."""

    recordings: list[Recording]
    training: np.ndarray
    validation: np.ndarray
    test: np.ndarray
    chances: np.ndarray  # Of each training example, in a random draw.

    @cached_property
    def usable_counts(self) -> np.ndarray:
        """How many rows each recording has, whether trained on or held out."""
        rows = np.unique(np.concatenate([self.training, self.validation, self.test])[["recording", "row"]])
        return np.bincount(rows["recording"], minlength=len(self.recordings))

    def held_out_drives(self, blocks: int) -> list[Recording]:
        """At most so many validation blocks, spread over all the data."""
        rows = np.unique(self.validation[["recording", "row"]])
        breaks = (np.diff(rows["recording"]) != 0) | (np.diff(rows["row"]) != 1)
        runs = np.split(rows, np.flatnonzero(breaks) + 1)
        chosen = [runs[index] for index in spread(np.arange(len(runs)), blocks)]
        return [self.recordings[run["recording"][0]].rows(run["row"]) for run in chosen]


def gather(new: Sequence[Recording], old: Sequence[Recording], recipe: Recipe) -> Examples:
    recordings = [*new, *old]
    listed = [_examples_of(recording, index, recipe) for index, recording in enumerate(recordings)]
    for group, name in (listed[: len(new)], "data"), (listed[len(new) :], "old data"):
        if group and not any(map(len, group)):
            raise UserError(
                f"There is nothing to learn from: no row of the {name} has {row_needs(recipe)}. "
                "A model's own driving has no labels."
            )
    everything = np.concatenate(listed)
    training, validation, test = (everything[everything["part"] == part] for part in range(3))
    if not len(training) or not len(validation):
        raise UserError(f"{len(everything)} pictures are too few to both train and validate on; record more.")
    if (mirror := recipe.augmentation.mirror) != "none":
        twins = training[(training["camera"] == 0) | (mirror == "all")]
        twins["mirrored"] = True
        training = np.concatenate([training, twins])
    return Examples(recordings, training, validation, test, _chances(training, len(new), recipe.data))


def row_needs(recipe: Recipe) -> str:
    speed = f"a speed of at least {recipe.data.min_speed:g} mph (data.min_speed)"
    return f"a picture, a teacher's label, no exclusion and {speed}"


def split_by_time(count: int, data: Data) -> np.ndarray:
    """The part that each of so many rows belongs to. No seed moves it, so runs can be compared."""
    parts = np.full(count, TRAINING)
    blocks = max(1, round(count * data.validation / BLOCK_ROWS))
    for stretch in np.array_split(parts, blocks):
        validation = max(round(len(stretch) * data.validation), len(stretch) >= 10)
        test = round(len(stretch) * data.test)
        start = (len(stretch) - validation - test) // 2
        stretch[start : start + validation] = VALIDATION
        stretch[start + validation : start + validation + test] = TEST
    return parts


def spread(items: np.ndarray, most: int) -> np.ndarray:
    """At most so many, evenly spaced."""
    return items[np.linspace(0, len(items) - 1, min(most, len(items))).astype(int)]


def _examples_of(recording: Recording, index: int, recipe: Recipe) -> np.ndarray:
    aims = aim_points(recording, recipe.labels)
    present = recording.keys[:, : len(CAMERAS) if recipe.data.side_cameras else 1] != NO_PICTURE
    usable = np.isfinite(aims) & ~recording.excluded & (recording.speed >= recipe.data.min_speed)
    rows = np.flatnonzero(usable & present.any(axis=1))
    which, cameras = np.nonzero(present[rows])
    examples = np.zeros(len(which), EXAMPLE)
    examples["recording"], examples["row"], examples["camera"] = index, rows[which], cameras
    examples["alone"] = ~present[rows[which], 1:].any(axis=1)
    examples["part"] = split_by_time(len(rows), recipe.data)[which]
    examples["aim"] = aims[rows[which]]
    return examples


def _chances(examples: np.ndarray, new_recordings: int, data: Data) -> np.ndarray:
    """Every row counts the same, whatever its cameras; then rare steering is favoured."""
    chances = np.where(examples["alone"], float(len(CAMERAS)), 1.0)
    bins = np.digitize(np.abs(steering_towards(examples["aim"], 0, 0)), [0.03, 0.06, 0.1, 0.2, 0.4])
    old = examples["recording"] >= new_recordings
    emphasised = MOST_EMPHASIS * chances[~old].sum()
    old_share = max(data.old_share, chances[old].sum() / (chances[old].sum() + emphasised))
    for group, share in (~old, 1 - old_share), (old, old_share):
        if group.any():
            commonness = np.bincount(bins[group], chances[group])
            floor = commonness.max() / 20  # Or a handful of odd rows would be drawn again and again.
            chances[group] *= np.maximum(commonness, floor)[bins[group]] ** -data.balance
            chances[group] *= share / chances[group].sum()
    return chances / chances.sum()
