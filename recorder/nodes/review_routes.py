"""What the Review page asks for: the recordings, their columns and pictures, and changes to their marks."""

from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from flask import Blueprint, Response, request

from msgs import BadMessage, UserError
from nodes.camera import Camera
from recorder.data import Recording, find_recordings, read_recordings, set_excluded
from recorder.data.marks import stretches_of
from recorder.data.recording import runs
from recorder.data.sources import remarks

_MOST_OPEN = 4


class _Query(msgspec.Struct):
    name: str
    part: int = 0  # A zip may hold several recordings.
    first: int = 0
    last: int = 0
    camera: Camera = "center"
    excluded: bool = True


class Shelf:
    """A page can open only what is listed here, so no name of its own ever becomes a path."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._open: dict[str, list[Recording]] = {}

    def listing(self) -> dict[str, Path]:
        if self._folder.is_file():
            return {self._folder.name: self._folder}
        return {path.relative_to(self._folder).as_posix(): path for path in find_recordings(self._folder)}

    def parts(self, name: str, afresh: bool = False) -> list[Recording]:
        if afresh or name not in self._open:
            if not (path := self.listing().get(name)):
                raise UserError(f"There is no recording {name} in {self._folder}.")
            self._open = dict(list(self._open.items())[1 - _MOST_OPEN :]) | {name: read_recordings(path)}
        return self._open[name]


def review_routes(folder: Path) -> Blueprint:
    routes, shelf = Blueprint("review", __name__, url_prefix="/review"), Shelf(folder)

    def asked(afresh: bool = False) -> tuple[_Query, Recording]:
        try:
            query = msgspec.convert(request.args.to_dict(), _Query, strict=False)
        except msgspec.ValidationError as error:
            raise UserError(f"{error}.") from error
        parts = shelf.parts(query.name, afresh)
        if query.part not in range(len(parts)) or not len(recording := parts[query.part]):
            raise UserError(f"{query.name} has no frames to show.")
        if not all(row in range(len(recording)) for row in (query.first, query.last)):
            raise UserError(f"{query.name} has only {len(recording):,} frames.")
        return query, recording

    @routes.get("/recordings")
    def recordings() -> Response:
        return _json({"folder": str(folder), "names": list(shelf.listing())})

    @routes.get("/recording")
    def columns() -> Response:
        query, recording = asked(afresh=True)
        numbers = {
            "time": recording.time - recording.origin,
            "steering": recording.steering,
            "label": recording.label,
            "speed": recording.speed,
        }
        facts = {
            "parts": [part.name for part in shelf.parts(query.name)],
            "period": recording.period(),
            "remarks": list(remarks(recording)),
            "sides": recording.has(0, "left") and recording.has(0, "right"),
            "recovery": _runs(recording.recovery),
            "excluded": _runs(recording.excluded),
        }
        return _json(facts | {name: column.round(3).tolist() for name, column in numbers.items()})

    @routes.get("/picture")
    def picture() -> Response:
        query, recording = asked()
        try:
            data = recording.jpeg(query.first, query.camera)
        except BadMessage as error:
            raise UserError(f"{query.name} has changed since it was opened: {error}.") from error
        return Response(data or b"", mimetype="image/jpeg")

    @routes.post("/marks")
    def mark() -> Response:
        query, recording = asked()
        chosen = np.zeros(len(recording), bool)
        chosen[query.first : query.last + 1] = True
        for start, end in stretches_of(recording.time - recording.origin, chosen):
            recording = set_excluded(recording, start, end, query.excluded)
        shelf.parts(query.name)[query.part] = recording
        return _json({"excluded": _runs(recording.excluded)})

    return routes


def _runs(chosen: np.ndarray) -> list[list[int]]:
    """The first and last row of each run."""
    return (runs(chosen) - (0, 1)).tolist()


def _json(value: Any) -> Response:
    return Response(msgspec.json.encode(value), mimetype="application/json")  # NaN becomes null.
