"""A drive as a map, and as distance from the line over time. Points are complex, in pixels."""

from collections.abc import Iterator

import numpy as np
from markupsafe import Markup

from nodes.sim.track import Track
from recorder.report import Dot, Label, Line, Shape, drawing
from recorder.scoring.courses import Result

ROAD, PATH, ALARM, FAINT = "#c9ced6", "#1565c0", "#d32f2f", "#8894a3"
MAP_SIDE, TRACE_WIDTH, HEIGHT, MARGIN = 320, 680, 320, 24
_MOST_POINTS = 1500


def track_map(result: Result, track: Track) -> Markup:
    def pixels(places: np.ndarray) -> np.ndarray:
        return np.conj(places - centre) * scale + complex(MAP_SIDE, HEIGHT) / 2

    low, high = track.points.min(axis=0), track.points.max(axis=0)
    centre, scale = complex(*(low + high) / 2), (MAP_SIDE - 2 * MARGIN) / (high - low).max()
    road = pixels(np.r_[track.line[::8], track.line[0]])
    arrow = track.place(track.start) + track.direction(track.start) * np.array([-8 + 7j, 4, -8 - 7j]) / scale
    shapes = [
        Line(road, ROAD, track.plan.width * scale),
        *_path(result, pixels(np.array([step.pose.place for step in result.score.steps if step.pose]))),
        Line(pixels(arrow), "black", 2),
    ]
    return drawing(MAP_SIDE, HEIGHT, shapes, "The car's path from the arrow. Red dots are interventions.")


def trace(result: Result, line_name: str) -> Markup:
    def pixels(seconds: np.ndarray, metres: np.ndarray) -> np.ndarray:
        across = 2 * MARGIN + seconds / score.seconds * (TRACE_WIDTH - 3 * MARGIN)
        return across + 1j * (HEIGHT / 2 + metres / reach * (HEIGHT / 2 - MARGIN))

    score = result.score
    reach = max(int(np.ceil(score.max_offset)), 2)
    shapes: list[Shape] = []
    for metres in range(-reach, reach + 1):
        ends = pixels(np.array([0, score.seconds]), np.full(2, metres))
        side = "L" if metres < 0 else "R" if metres else ""
        shapes += [
            Line(ends, ROAD if metres else FAINT, 1),
            Label(ends[0] - MARGIN, f"{abs(metres)} m {side}"),
        ]
    for seconds in range(0, int(score.seconds) + 1, _round_step(score.seconds)):
        shapes.append(
            Label(complex(pixels(np.array(seconds), np.array(reach))) + 0.6j * MARGIN, f"{seconds} s")
        )
    shapes += _path(result, pixels(score.column("seconds").cumsum(), score.column("offset")))
    return drawing(TRACE_WIDTH, HEIGHT, shapes, f"Distance from {line_name}, over the time driven.")


def _round_step(span: float) -> int:
    """One, two or five times a power of ten, for at most eight ticks."""
    return next(step for power in range(10) for lead in (1, 2, 5) if 8 * (step := lead * 10**power) > span)


def _path(result: Result, points: np.ndarray) -> Iterator[Shape]:
    """One point for each step, as a line that breaks wherever the car was placed anew."""
    score, stride = result.score, 1 + len(points) // _MOST_POINTS
    for stretch in np.split(points, np.flatnonzero(score.column("fresh"))[1:]):
        yield Line(np.r_[stretch[:-1:stride], stretch[-1]], PATH, 1.3)
    for index in np.flatnonzero(score.column("intervention")):
        yield Dot(points[index], ALARM, result.course.where(score.steps[index]))
