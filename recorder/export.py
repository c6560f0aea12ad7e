"""Export recordings to a folder with driving_log.csv and IMG/, or to a video with steering and speed."""

import argparse
import json
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from launch.cli import note, progress, run
from msgs import UserError
from recorder.data import Recording, open_recordings
from recorder.data.logs.writing import write_log
from recorder.data.sources import SOURCE_HELP

_CODECS = {".mp4": "mp4v", ".avi": "MJPG"}
_OTHER_FILES = (".csv", ".zip", ".mcap", ".mov", ".mkv", ".webm", ".gif")
_VIDEO_SCALE = 2


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m recorder.export", description=__doc__)
    parser.add_argument("data", nargs="+", metavar="DATA", help=SOURCE_HELP)
    parser.add_argument(
        "--out", type=Path, required=True, metavar="PATH", help="a new folder, or a new .mp4 or .avi file"
    )
    parser.add_argument(
        "--all",
        action="store_true",
        help="also put excluded frames, and those that no teacher drove, in a log",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    arguments = parser.parse_args()
    out, suffix = arguments.out, arguments.out.suffix.lower()
    if suffix in _OTHER_FILES:
        raise UserError(f"--out takes a folder for a log, or a name that ends in .mp4 or .avi, not {out}.")
    if out.exists() and (suffix in _CODECS or not out.is_dir() or any(out.iterdir())):
        raise UserError(f"{out} already exists, and nothing is overwritten. Choose another name.")

    recordings = open_recordings(arguments.data)
    total = sum(map(len, recordings))
    if suffix not in _CODECS and not arguments.all:
        recordings = _trainable(recordings)
    frames = sum(map(len, recordings))
    if frames < total:
        note(f"Left out {total - frames:,} frames that are excluded or have no label; --all keeps them.")
    _export(recordings, out, write_video if suffix in _CODECS else write_log)
    if arguments.json:
        print(json.dumps({"out": str(out), "frames": frames, "left_out": total - frames}))
    else:
        print(f"Wrote {frames:,} frames to {out}.")


def write_video(recordings: Sequence[Recording], path: Path, advance: Callable[[], None]) -> None:
    import cv2

    from recorder.data.drawing import annotated

    rate = sum(map(len, recordings)) / sum(len(each) * each.period() for each in recordings)
    size = annotated(recordings[0], 0, _VIDEO_SCALE).shape[1::-1]
    video = cv2.VideoWriter(
        str(path), cv2.VideoWriter.fourcc(*_CODECS[path.suffix.lower()]), round(rate, 2), size
    )
    try:
        for recording in recordings:
            for row in range(len(recording)):
                video.write(cv2.cvtColor(annotated(recording, row, _VIDEO_SCALE), cv2.COLOR_RGB2BGR))
                advance()
    finally:
        video.release()
    # OpenCV does not report a failed write.
    if cv2.VideoCapture(str(path)).get(cv2.CAP_PROP_FRAME_COUNT) != sum(map(len, recordings)):
        raise UserError(f"{path.name} could not be written in full. Is the disk full?")


def _trainable(recordings: list[Recording]) -> list[Recording]:
    """A log has no column for marks, so other programs would learn from whatever it holds."""
    if kept := [recording.rows(recording.trainable) for recording in recordings if recording.trainable.any()]:
        return kept
    raise UserError(
        "Every frame is excluded or was driven by a model, whose steering is no label. "
        "Add --all to export them even so."
    )


def _export(
    recordings: list[Recording],
    out: Path,
    write: Callable[[Sequence[Recording], Path, Callable[[], None]], None],
) -> None:
    """Write under a hidden name first, so that an interrupted export leaves nothing behind."""
    out = out.resolve()
    home = out if out.is_dir() else out.parent
    home.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".export-", dir=home) as scratch, progress() as bar:
        task = bar.add_task(f"Writing {out.name}", total=sum(map(len, recordings)))
        draft = Path(scratch, out.name)
        write(recordings, draft, lambda: bar.advance(task))
        for made in list(draft.iterdir()) if home == out else [draft]:
            made.rename(home / made.name)


if __name__ == "__main__":
    run(main)
