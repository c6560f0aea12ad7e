"""Results as rows of figures, for JSON and for tables."""

import itertools
from collections.abc import Sequence
from typing import Any

from recorder.scoring.courses import Result, TrackCourse
from recorder.scoring.score import Score

Row = dict[str, Any]

# A key of a row, with its heading and format in a table.
COLUMNS = {
    "model": ("Model", ""),
    "source": ("Source", ""),
    "laps": ("Laps", "d"),
    "seconds": ("Seconds", ".0f"),
    "interventions": ("Interventions", "d"),
    "autonomy": ("Autonomy", ".0%"),
    "mean_offset": ("Offset m", ".2f"),
    "max_offset": ("Most m", ".2f"),
    "steering_rate": ("Steering /s", ".2f"),
    "error": ("Error", ".3f"),
    "bend_error": ("In bends", ".3f"),
    "same_way": ("Same way", ".0%"),
}


def row_of(result: Result) -> Row:
    course = result.course
    return {
        "model": result.driver.name,
        "source": course.name,
        "kind": course.kind,
        "laps": course.laps if isinstance(course, TrackCourse) else None,
        **figures(result.score),
        **{name: getattr(result.comparison, name, None) for name in ("error", "bend_error", "same_way")},
    }


def figures(score: Score) -> Row:
    names = "seconds", "interventions", "autonomy", "mean_offset", "max_offset", "steering_rate"
    return {name: getattr(score, name) for name in names}


def by_driver(results: Sequence[Result]) -> list[list[Result]]:
    return [list(group) for _, group in itertools.groupby(results, lambda result: result.driver)]


def table_of(results: Sequence[Result]) -> tuple[list[str], list[list[str]]]:
    """Headings and cells: the drivers side by side on each source, then their totals. No column is empty."""
    drivers = by_driver(results)
    rows = [row_of(result) for on_one_course in zip(*drivers, strict=True) for result in on_one_course]
    if len(drivers[0]) > 1:
        for own in drivers:
            total = Score.total(result.score for result in own)
            rows.append({"model": own[0].driver.name, "source": "all", **figures(total)})
    keys = [key for key in COLUMNS if any(row.get(key) is not None for row in rows)]
    cells = [
        ["" if row.get(key) is None else format(row[key], COLUMNS[key][1]) for key in keys] for row in rows
    ]
    return [COLUMNS[key][0] for key in keys], cells
