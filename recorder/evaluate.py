"""Compare how well models drive, in closed loop: on the built-in simulator, on real recordings, or both.

Never steering, named `straight`, is always in the table. Words such as steering.type:=my_nodes.py:Mine
change the graph, as they do for `python -m launch`.
"""

import argparse
import json
import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Or each process would start a spinning thread per core.

from launch.cli import note, run
from msgs import UserError
from recorder.terminal import print_table, reserve_stdout

if TYPE_CHECKING:
    from recorder.scoring.courses import Course
    from recorder.scoring.drivers import Driver


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m recorder.evaluate", description=__doc__)
    add = parser.add_argument
    several = {"nargs": "+", "action": "extend", "default": []}
    add(
        "models",
        nargs="*",
        metavar="MODEL",
        help=".keras files, shipped or straight (default: as drive.yaml)",
    )
    tracks = "lake, mountain, jungle, random:SEED, random:FIRST-LAST or FILE.yaml (default: lake)"
    add("--track", **several, metavar="NAME", help=tracks)  # type: ignore[arg-type]
    data = "sessions, simulator folders or zips; DATA@-2000: takes the last 2,000 rows"
    add("--recording", **several, metavar="DATA", help=data)  # type: ignore[arg-type]
    add("--direction", choices=("forward", "reverse", "both"), help="round each track (default: forward)")
    add("--laps", type=_within(int, 1, 1000), metavar="N", help="of each track, each way (default: 1)")
    add("--speed", type=_within(float, 2, 30), metavar="MPH", help="on tracks (default: as the graph)")
    add("--delay", type=_within(float, 0, 2), metavar="SECONDS", help="from frame to command, on tracks")
    add("--graph", default="drive.yaml", metavar="FILE", help="the graph whose nodes drive")
    report = parser.add_mutually_exclusive_group().add_argument
    report("--report", type=Path, metavar="FILE", help="the new HTML report (default: under reports/)")
    report("--no-report", action="store_true", help="write no report")
    add("--processes", type=_within(int, 1, 60), metavar="N", help="(default: a core each, where it pays)")
    add("--json", action="store_true", help="print a list of rows as JSON")
    return parser


def main() -> None:
    arguments = parser().parse_intermixed_args()
    if arguments.report and arguments.report.exists():
        raise UserError(f"{arguments.report} already exists. Name a new file for the report.")

    from recorder.scoring.jobs import score_all
    from recorder.scoring.rows import row_of, table_of
    from recorder.training.options import take_overrides

    stdout = reserve_stdout()
    overrides = take_overrides(arguments.models, arguments.track, arguments.recording)
    courses = _courses(arguments, overrides)
    results = score_all(_drivers(arguments, overrides), courses, arguments.processes)
    if arguments.json:
        print(json.dumps([row_of(result) for result in results], indent=1), file=stdout)
    else:
        print_table(*table_of(results), text_columns=2, file=stdout)
    if not arguments.no_report:
        from recorder.report import new_report_path
        from recorder.scoring.page import write_page

        path = arguments.report or new_report_path("evaluation")
        write_page(path, results, shlex.join(["python", "-m", "recorder.evaluate", *sys.argv[1:]]))
        note(f"Report: {path}")


def _courses(arguments: argparse.Namespace, overrides: list[str]) -> list["Course"]:
    from recorder.scoring.courses import TRACK_OPTIONS, check_pace, recording_courses, track_courses

    tracks = arguments.track or ([] if arguments.recording else ["lake"])
    options = [f"--{name}" for name in TRACK_OPTIONS if getattr(arguments, name) is not None]
    check_pace(options, overrides, bool(tracks), bool(arguments.recording))
    laps = track_courses(
        tracks, arguments.direction or "forward", arguments.laps or 1, arguments.delay or 0.0
    )
    return [*laps, *recording_courses(arguments.recording)]


def _drivers(arguments: argparse.Namespace, overrides: list[str]) -> list["Driver"]:
    from recorder.scoring.drivers import STRAIGHT, find_driver

    if arguments.speed is not None:
        overrides = [*overrides, f"speed:={arguments.speed}"]
    models = dict.fromkeys([*(arguments.models or [None]), STRAIGHT])
    return [find_driver(model, arguments.graph, overrides) for model in models]


def _within(kind: type, least: float, most: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not least <= (value := kind(text)) <= most:
            raise argparse.ArgumentTypeError(f"must be from {least} to {most}, not {text}")
        return value

    return number


if __name__ == "__main__":
    run(main)
