"""Frames with their steering and speed drawn on them, for contact sheets and videos."""

import contextlib
from collections.abc import Sequence

import cv2
import numpy as np

from msgs import BadMessage
from msgs.images import HEIGHT, WIDTH, decode_image
from recorder.data.recording import Recording

CAPTION_HEIGHT = 32
_SHEET_COLUMNS, _SHEET_FRAMES, _MARGIN = 4, 24, 4
_BACKGROUND, _TRACK, _TEXT, _AMBER = (24, 26, 30), (70, 74, 82), (235, 235, 235), (255, 184, 48)


def annotated(recording: Recording, row: int, scale: int = 1) -> np.ndarray:
    """RGB pixels: the centre picture, above a steering bar and a line of figures."""
    width, top = WIDTH * scale, HEIGHT * scale
    image = np.full((top + CAPTION_HEIGHT * scale, width, 3), _BACKGROUND, np.uint8)
    with contextlib.suppress(BadMessage):  # One bad picture should not cost a whole video.
        image[:top] = cv2.resize(decode_image(recording.jpeg(row) or b""), (width, top))

    steering, middle, reach = recording.steering[row], width // 2, width // 2 - 6 * scale
    upper, lower = top + 4 * scale, top + 9 * scale
    cv2.rectangle(image, (middle - reach, upper), (middle + reach, lower), _TRACK, cv2.FILLED)
    cv2.rectangle(image, (middle, upper), (middle + round(reach * steering), lower), _AMBER, cv2.FILLED)
    cv2.line(image, (middle, upper - 2 * scale), (middle, lower + 2 * scale), _TEXT, scale)

    def write(text: str, across: float, baseline: int, backed: bool = False) -> None:
        (length, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.42 * scale, 1)
        left = round(6 * scale + across * (2 * reach - length))
        if backed:
            corners = (0, 0), (left + length + 6 * scale, baseline + height // 2)
            cv2.rectangle(image, *corners, _BACKGROUND, cv2.FILLED)
        colour = _AMBER if backed else _TEXT
        cv2.putText(
            image, text, (left, baseline), cv2.FONT_HERSHEY_SIMPLEX, 0.42 * scale, colour, 1, cv2.LINE_AA
        )

    write(f"{recording.time[row] - recording.origin:.1f} s", 0, top + 25 * scale)
    write(f"steering {steering:+.2f}", 0.5, top + 25 * scale)
    write(f"{recording.speed[row]:.1f} mph", 1, top + 25 * scale)
    states = {
        "recovery": recording.recovery[row],
        "no label": np.isnan(recording.label[row]),
        "excluded": recording.excluded[row],
    }
    if tags := [state for state, holds in states.items() if holds]:
        write(", ".join(tags), 0, 14 * scale, backed=True)
    return image


def contact_sheet(recordings: Sequence[Recording]) -> np.ndarray:
    """Frames at even steps through all the recordings."""
    starts = np.cumsum([0, *map(len, recordings)])
    picks = np.unique(np.linspace(0, starts[-1] - 1, _SHEET_FRAMES).round().astype(int))
    height, width = HEIGHT + CAPTION_HEIGHT + _MARGIN, WIDTH + _MARGIN
    rows = -(-len(picks) // _SHEET_COLUMNS)
    sheet = np.zeros((rows * height + _MARGIN, _SHEET_COLUMNS * width + _MARGIN, 3), np.uint8)
    for place, pick in enumerate(picks):
        which = int(np.searchsorted(starts, pick, side="right")) - 1
        down, across = divmod(place, _SHEET_COLUMNS)
        tile = sheet[
            down * height + _MARGIN : (down + 1) * height, across * width + _MARGIN : (across + 1) * width
        ]
        tile[:] = annotated(recordings[which], pick - starts[which])
    return sheet
