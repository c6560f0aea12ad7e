"""Say what recordings hold, what was skipped, and what would make them better to train on."""

import argparse
import json
from pathlib import Path
from typing import Any

from launch.cli import note, run
from msgs import UserError
from msgs.images import encode_image
from recorder.data import Recording
from recorder.data.advice import advice
from recorder.data.figures import figures
from recorder.data.sources import SOURCE_HELP, read_with_progress, remarks
from recorder.report import new_report_path

_BAR_LENGTH = 26


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m recorder.inspect", description=__doc__)
    parser.add_argument("data", nargs="*", default=["recordings"], metavar="DATA", help=SOURCE_HELP)
    sheet = parser.add_mutually_exclusive_group()
    sheet.add_argument(
        "--sheet", type=Path, metavar="FILE.jpg", help="the contact sheet (default: in reports/)"
    )
    sheet.add_argument("--no-sheet", action="store_true", help="write no contact sheet")
    parser.add_argument(
        "--json", action="store_true", help="print one JSON object, with all that was skipped"
    )
    arguments = parser.parse_args()
    if arguments.sheet and arguments.sheet.suffix.lower() not in (".jpg", ".jpeg"):
        raise UserError(f"A contact sheet's name must end in .jpg, and {arguments.sheet} does not.")

    recordings = read_with_progress(arguments.data)
    result = figures(recordings) | {"advice": advice(recordings)}
    result["contact_sheet"] = None if arguments.no_sheet else _write_sheet(recordings, arguments.sheet)
    if arguments.json:
        print(json.dumps(result))
    else:
        _show(result, recordings)


def _write_sheet(recordings: list[Recording], wanted: Path | None) -> str | None:
    from recorder.data.drawing import contact_sheet

    shown = [recording for recording in recordings if len(recording) and recording.has(0)]
    if not shown:
        return None
    jpeg = encode_image(contact_sheet(shown))
    path = wanted or new_report_path("contact-sheet", suffix=".jpg")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(jpeg)
    except OSError as error:
        if wanted:
            raise
        note(f"The contact sheet cannot be written to {path}: {error.strerror}.")
        return None
    return str(path)


def _show(result: dict[str, Any], recordings: list[Recording]) -> None:
    from rich import box
    from rich.columns import Columns
    from rich.console import Console
    from rich.table import Column, Table

    console = Console(markup=False, emoji=False, highlight=False)
    titles = ("Frames", "Time", "Rate", "Gaps", "Recovery", "Skipped", "Trainable")
    columns = [Column(f" {title}", justify="right", no_wrap=True) for title in titles]
    table = Table(
        Column("Recording", overflow="fold"), *columns, box=box.SIMPLE_HEAD, padding=0, show_edge=False
    )
    for each in result["recordings"]:
        table.add_row(*_cells(each))
    if len(recordings) > 1:
        table.add_row(*_cells(result | {"name": "All"}), style="bold")
    console.print(table, "")

    block = "#" if console.options.ascii_only else "\N{FULL BLOCK}"
    steering = _bars("Steering (left is negative)", result["steering_histogram"], "{middle:+.2f}", block)
    speed = _bars("Speed (mph)", result["speed_histogram"], "{low:.0f}-{high:.0f}", block)
    console.print(Columns([steering, speed], padding=(0, 2)))

    pictures = ", ".join(f"{count:,} {camera}" for camera, count in result["pictures"].items())
    driving = f"{_share(result, 'normal')} normal, {_share(result, 'recovery')} marked as recovery"
    lines = ["", f"Driving: {driving}. Pictures: {pictures}."]
    if result["excluded"] or result["unlabelled"]:
        lines.append(
            f"{result['excluded']:,} frames are excluded, and {result['unlabelled']:,} have no label."
        )
    lines += [f"{recording.name}: {line}" for recording in recordings for line in remarks(recording)]
    lines += [f"Advice: {line}" for line in result["advice"]]
    if result["contact_sheet"]:
        lines.append(f"Contact sheet: {result['contact_sheet']}")
    console.print("\n".join(lines), soft_wrap=True)


def _cells(totals: dict[str, Any]) -> list[str]:
    minutes, seconds = divmod(round(totals["seconds"]), 60)
    return [
        totals["name"],
        f"{totals['frames']:,}",
        f"{minutes}:{seconds:02}",
        f"{totals['rate']:.1f}/s",
        f"{totals['gaps']:,}",
        _share(totals, "recovery"),
        f"{totals['skipped']:,}",
        f"{totals['trainable']:,}",
    ]


def _share(totals: dict[str, Any], mode: str) -> str:
    return f"{totals[mode] / max(totals['frames'], 1):.0%}"


def _bars(title: str, histogram: dict[str, list[Any]], label: str, block: str) -> str:
    edges, counts = histogram["edges"], histogram["counts"]
    lines = [title]
    for low, high, count in zip(edges, edges[1:], counts, strict=False):
        bar = block * -(-count * _BAR_LENGTH // max(*counts, 1))
        lines.append(f"{label.format(low=low, high=high, middle=(low + high) / 2):>5} {bar} {count or ''}")
    return "\n".join(lines)


if __name__ == "__main__":
    run(main)
