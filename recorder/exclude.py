"""Leave time ranges of a recording out of training, or let them back in. The recording is never rewritten."""

import argparse
import json
import math
import re

from launch.cli import run
from msgs import UserError
from recorder.data import excluded_ranges, set_excluded
from recorder.data.sources import locate, read_with_progress

_TIME = r"(?:\d{1,9}:){0,2}\d{1,12}(?:[.,]\d+)?"
_RANGE = re.compile(rf"({_TIME})-({_TIME}|end)?")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m recorder.exclude", description=__doc__)
    parser.add_argument("data", metavar="DATA", help="one session, simulator folder, log or zip")
    parser.add_argument(
        "ranges",
        nargs="*",
        metavar="FROM-TO",
        help="seconds from the start, such as 12.5-20, 1:30-1:45 or 300-end; with none, just list them",
    )
    parser.add_argument(
        "--restore", action="store_true", help="let the ranges back in; with none, all of them"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    arguments = parser.parse_intermixed_args()
    ranges = {text: _parse_range(text) for text in arguments.ranges}
    if locate(arguments.data)[1] != slice(None):
        raise UserError("Ranges apply to a whole recording, so name it without @FIRST:END.")

    recording, *others = read_with_progress([arguments.data])
    if others:
        raise UserError(
            f"{arguments.data} holds {len(others) + 1} recordings. Name one, such as {recording.path}."
        )
    time = recording.time - recording.origin
    length = float(time.max(initial=0)) + recording.period()
    for text, (start, end) in ranges.items():
        if not ((time > start - 1e-5) & (time < end)).any():
            raise UserError(f"{recording.name} has no frame in {text}. It ends at {length:.1f} s.")
    if arguments.restore and not ranges and recording.excluded.any():
        recording = set_excluded(recording, -math.inf, math.inf, excluded=False)
    for start, end in ranges.values():
        recording = set_excluded(recording, start, min(end, length), excluded=not arguments.restore)

    now, count = excluded_ranges(recording), int(recording.excluded.sum())
    if arguments.json:
        print(json.dumps({"frames": len(recording), "excluded": count, "excluded_ranges": now}))
    else:
        print(f"{count:,} of the {len(recording):,} frames of {recording.name} are excluded.")
        for start, end in now:
            print(f"  {start:.3f}-{end:.3f}")


def _parse_range(text: str) -> tuple[float, float]:
    if not (found := _RANGE.fullmatch(text)):
        raise UserError(f"'{text}' is not a range of time, such as 12.5-20, 1:30-1:45 or 300-end.")
    start, end = _seconds(found[1]), math.inf if found[2] in (None, "end") else _seconds(found[2])
    if start >= end:
        raise UserError(f"The range {text} must end after it starts.")
    return start, end


def _seconds(text: str) -> float:
    return sum(
        float(part.replace(",", ".")) * 60**place for place, part in enumerate(reversed(text.split(":")))
    )


if __name__ == "__main__":
    run(main)
