"""Reading a driving log as people really have it, a line at a time."""

import functools
import io
import itertools
from collections.abc import Callable, Iterator
from typing import IO, NamedTuple

from msgs import UserError
from recorder.data.logs.columns import numbers_of, picture_places, pictures_of, read_header, split
from recorder.data.logs.numbers import (
    LIMITS,
    BadRow,
    Cells,
    Mangled,
    OutOfRange,
    number,
    rejoin_decimals,
    values_of,
)

MAX_LINES = 2_000_000
MAX_LINE_LENGTH = 8192
MAX_OTHER_LINES = 1000

_STRAY = "\r\n\0\x1a\ufeff"  # Left by power cuts, and by joining files.
_SPREADSHEET = "took decimal points for thousands separators"


class Row(NamedTuple):
    line: int
    pictures: list[str]  # A path for each camera, with forward slashes, or ''.
    values: tuple[float, ...]  # Steering, throttle, brake and speed.


class _Line(NamedTuple):
    number: int
    fields: list[str]
    places: list[int]  # Which fields are pictures.
    ended: bool


class Log:
    """A log's usable rows. After a pass, `skipped` and `notes` account for all the other lines."""

    def __init__(self, name: str, open_bytes: Callable[[], IO[bytes]]) -> None:
        self.name, self._open_bytes = name, open_bytes
        self.skipped: list[tuple[int, str]] = []
        self.notes: list[str] = []

    def __iter__(self) -> Iterator[Row]:
        header: list[str] | None = None
        previous: Cells = {}
        rows, others, wild = 0, 0, []
        for line in self._lines():
            if not line.places:
                if found := self._header(line):
                    header = found
                else:
                    self._pass_over(line, title=not (rows or self.skipped), count=(others := others + 1))
                continue
            try:
                cells = self._cells(line, header)
                values = values_of(cells)
                if previous and not line.ended:
                    self._check_ending(line, cells["speed"].strip(), previous["speed"].strip())
            except Mangled as error:
                raise UserError(
                    f"{self.name}: line {line.number} {error}. A spreadsheet {_SPREADSHEET}, "
                    "which cannot be undone: use the log as it was before."
                ) from error
            except BadRow as error:
                self.skipped.append((line.number, str(error)))
                if isinstance(error, OutOfRange):
                    wild.append(self.skipped[-1])
                continue
            rows, previous = rows + 1, cells
            yield Row(line.number, pictures_of(line.fields, line.places, header), values)
        self._check_whole(rows, wild)

    def _lines(self) -> Iterator[_Line]:
        with io.TextIOWrapper(self._open_bytes(), "utf-8-sig", "replace") as file:
            for count, text in enumerate(iter(lambda: file.readline(MAX_LINE_LENGTH + 1), ""), 1):
                if count > MAX_LINES:
                    raise UserError(f"{self.name} is over the limit of {MAX_LINES:,} lines.")
                line = text.strip(_STRAY)
                if len(line) > MAX_LINE_LENGTH:
                    raise UserError(
                        f"{self.name}: line {count} is over the limit of {MAX_LINE_LENGTH:,} characters."
                    )
                if count == 1 and "\0" in line:
                    raise UserError(f"{self.name} is not UTF-8 text. If it is a log, save it as 'CSV UTF-8'.")
                if line and (fields := split(line)):
                    yield _Line(count, fields, picture_places(fields), text.endswith("\n"))

    def _header(self, line: _Line) -> list[str] | None:
        try:
            header = read_header(line.fields)
        except BadRow as error:
            raise UserError(f"{self.name}: line {line.number} {error}.") from error
        if header and (missing := [column for column in LIMITS if column not in header]):
            problem = f"the header on line {line.number} has no column for {' or '.join(missing)}"
            if {"steering", "speed"} & {*missing}:
                raise UserError(f"{self.name}: {problem}.")
            self.notes.append(f"{problem}, so 0 stands in")
        return header

    def _pass_over(self, line: _Line, title: bool, count: int) -> None:
        if count > MAX_OTHER_LINES:
            raise UserError(
                f"{self.name} is not a driving log: over {MAX_OTHER_LINES:,} lines name no picture."
            )
        text = ",".join(line.fields)[:60]
        if title and not _marks_decimals(line.fields[-1:]):
            self.notes.append(f"line {line.number} is taken for a title: {text!r}")
        else:
            self.skipped.append((line.number, f"is not a row: {text!r}"))

    def _cells(self, line: _Line, header: list[str] | None) -> Cells:
        columns, fields = numbers_of(line.fields, line.places, header)
        if missing := [column for column in columns[len(fields) :] if column in LIMITS]:
            raise BadRow(f"has too few fields, with no {' or '.join(missing)}")
        if columns[-1] in LIMITS:  # Text after the last column is no part of a number.
            extra = itertools.takewhile(lambda field: number(field) is not None, fields[len(columns) :])
            fields = [*fields[: len(columns)], *extra]
        if len(fields) > len(columns):
            if not _marks_decimals(fields) and len(line.fields) not in self._widths_with_marks:
                return rejoin_decimals(columns, fields)
            if header is None and len(line.places) == 1 and len(fields) > len(columns) + 1:
                raise BadRow("has more numbers than columns, and no header says which is which")
        return dict(zip(columns, fields, strict=False))

    @functools.cached_property
    def _widths_with_marks(self) -> set[int]:
        """Rows this wide have extra columns, and were not split at decimal commas."""
        return {len(line.fields) for line in self._lines() if line.places and _marks_decimals(line.fields)}

    def _check_ending(self, line: _Line, speed: str, before: str) -> None:
        """Many a whole log ends without a line break, so only a short last number is in doubt."""
        if len(speed) < len(before) - 1:
            if abs((number(speed) or 0) - (number(before) or 0)) > 1:
                raise BadRow(f"is cut short, in its speed {speed}")
            self.notes.append(f"the speed on line {line.number}, {speed}, may have lost its last digits")

    def _check_whole(self, rows: int, wild: list[tuple[int, str]]) -> None:
        if len(wild) > max(2, rows / 50):
            raise UserError(
                f"{self.name}: line {wild[0][0]} {wild[0][1]}, and {len(wild) - 1:,} more are out of range. "
                f"Its units or columns are not the simulator's, or a spreadsheet {_SPREADSHEET}."
            )
        if not rows:
            cause = "line {} {}".format(*self.skipped[0]) if self.skipped else "no line names a picture"
            raise UserError(
                f"{self.name} has no usable row: {cause}. "
                "A row holds one or three pictures, then steering, throttle, brake and speed."
            )


def _marks_decimals(fields: list[str]) -> bool:
    return any(("." in field or "," in field) and number(field) is not None for field in fields)
