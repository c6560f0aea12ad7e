"""Plain advice on the frames that training would use."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from nodes.model.file import command_text
from recorder.data.figures import column
from recorder.data.recording import Recording, runs

_ONE_SIDED = 0.7  # Of all the steering.
_LITTLE_RECOVERY = 0.02
_CLIP_SECONDS = 10.0
_KEY_STEP = 0.05
_STANDING_MPH, _STANDING_SECONDS = 1.0, 3.0


def advice(recordings: Sequence[Recording]) -> list[str]:
    lines = [
        f"None of the pictures of {recording.name} was found, so it cannot be trained on, and the figures "
        "describe its log alone. Put its IMG folder beside the log."
        for recording in recordings
        if len(recording) and not recording.has(0)
    ]
    used = [recording.rows(recording.trainable) for recording in recordings if recording.trainable.any()]
    if not used:
        return [*lines, "There is nothing to train on: no frame has a teacher's label and is not excluded."]
    lines += [*_balance(used), *_recovery(used)]
    for recording in used:
        lines += [*_keyboard(recording), *_standstills(recording)]
    return lines


def _balance(recordings: Sequence[Recording]) -> Iterator[str]:
    label = column(recordings, "label")
    for side, turning in (("left", label < 0), ("right", label > 0)):
        if turning.any() and (share := abs(label[turning].sum()) / abs(label).sum()) > _ONE_SIDED:
            yield (
                f"Mostly {side} turns: {share:.0%} of the steering. Mirroring in training evens this out, "
                "but a lap in the other direction also brings new scenery."
            )


def _recovery(recordings: Sequence[Recording]) -> Iterator[str]:
    frames = sum(max(recording.recovery.sum(), _frames_in_clips(recording)) for recording in recordings)
    if frames < _LITTLE_RECOVERY * sum(map(len, recordings)):
        yield (
            f"{'Hardly any' if frames else 'No'} recovery driving was found. Record some short returns from "
            "the road's edge to its middle, so that the model learns to mend its mistakes."
        )


def _frames_in_clips(recording: Recording) -> int:
    """A log cannot mark recovery, but people record it as many short clips."""
    if recording.path.suffix == ".mcap":
        return 0
    clips = [len(part) for part in recording.segments() if 1 < len(part) * recording.period() < _CLIP_SECONDS]
    return sum(clips) if len(clips) >= 5 else 0


def _keyboard(recording: Recording) -> Iterator[str]:
    """A key moves the wheel in fixed steps, or in taps that fall back to nothing."""
    turning = recording.label != 0
    if turning.sum() < 10:
        return
    steps = recording.label[turning] / _KEY_STEP
    stepped = np.mean(abs(steps - steps.round()) < 1e-4) > 0.8 and len(np.unique(steps.round())) > 2
    presses = np.diff(runs(turning)).ravel() * recording.period()
    if stepped or (len(presses) >= 10 and np.mean(presses < 0.6) > 0.8):
        yield (
            f"{recording.name} looks like keyboard steering, which jumps and is exactly 0 in "
            f"{1 - turning.mean():.0%} of frames. A mouse, a gamepad or the dashboard gives smoother labels."
        )


def _standstills(recording: Recording) -> Iterator[str]:
    time = recording.time - recording.origin
    standing = abs(recording.speed) < _STANDING_MPH
    stops = [
        (time[part.start + first], time[part.start + end - 1])
        for part in recording.segments()
        for first, end in runs(standing[part.start : part.stop])
    ]
    if stops := [(start, end) for start, end in stops if end - start >= _STANDING_SECONDS]:
        ranges = [f"{math.floor(a * 100) / 100:.2f}-{math.floor(b * 100 + 1.01) / 100:.2f}" for a, b in stops]
        command = command_text("python", "-m", "recorder.exclude", str(recording.path), *ranges)
        yield (
            f"Long standstills in {recording.name}: {sum(end - start for start, end in stops):.0f} s. "
            f"To leave them out: {command}"
        )
