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
    BadNumber,
    BadRow,
    Cells,
    Mangled,
    number,
    rejoin_decimals,
    values_of,
)

MAX_LINES = 1_000_000
MAX_LINE_LENGTH = 8192
MAX_PADDING = 8 << 20
MAX_UNUSABLE_LINES = 1000  # And more than the usable ones before them.

_FEW = 5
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
    commas: bool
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
        rows = 0
        bad_numbers = []
        for count, line in enumerate(self._lines()):
            if count - rows > max(MAX_UNUSABLE_LINES, rows):
                raise self._unusable(f"over {MAX_UNUSABLE_LINES:,} lines that cannot be used")
            if not line.places:
                header = self._header(line, title=not (rows or self.skipped)) or header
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
                if isinstance(error, BadNumber):
                    bad_numbers.append(self.skipped[-1])
                continue
            rows, previous = rows + 1, cells
            yield Row(line.number, pictures_of(line.fields, line.places, header), values)
        if len(bad_numbers) > max(_FEW, rows / 20):
            raise UserError(
                f"{self.name}: line {bad_numbers[0][0]} {bad_numbers[0][1]}, and {len(bad_numbers) - 1:,} "
                "more lines have such numbers. Its units, columns or number format are not the simulator's, "
                f"or a spreadsheet {_SPREADSHEET}."
            )
        if not rows:
            raise self._unusable("no usable row")

    def _lines(self) -> Iterator[_Line]:
        with io.TextIOWrapper(self._open_bytes(), "utf-8-sig", "replace") as file:
            count, padding = 1, 0
            while text := file.readline(MAX_LINE_LENGTH + 1):
                if count > MAX_LINES:
                    raise UserError(f"{self.name} is over the limit of {MAX_LINES:,} lines.")
                line = text.strip(_STRAY)
                if (padding := padding + len(text) - len(line)) > MAX_PADDING:
                    raise UserError(f"{self.name} is over the limit of {MAX_PADDING >> 20} MB of zero bytes.")
                if len(line) > MAX_LINE_LENGTH:
                    raise UserError(
                        f"{self.name}: line {count} is over the limit of {MAX_LINE_LENGTH:,} characters."
                    )
                if count == 1 and "\0" in line:
                    raise UserError(f"{self.name} is not UTF-8 text. If it is a log, save it as 'CSV UTF-8'.")
                if line and (fields := split(line)):
                    yield _Line(count, fields, picture_places(fields), "," in line, text.endswith("\n"))
                count += text.endswith("\n")  # A long run of zeros comes in several pieces.

    def _header(self, line: _Line, title: bool) -> list[str] | None:
        """Account for a line that names no picture."""
        try:
            header = read_header(line.fields)
        except BadRow as error:
            raise UserError(f"{self.name}: line {line.number} {error}.") from error
        if header is None:
            text = ",".join(line.fields)[:60]
            if title and not _marks_decimals(line.fields[-1:]):
                self.notes.append(f"line {line.number} is taken for a title: {text!r}")
            else:
                self.skipped.append((line.number, f"is not a row: {text!r}"))
        elif missing := [column for column in LIMITS if column not in header]:
            problem = f"the header on line {line.number} has no column for {' or '.join(missing)}"
            if {"steering", "speed"} & {*missing}:
                raise UserError(f"{self.name}: {problem}.")
            self.notes.append(f"{problem}, so 0 stands in")
        return header

    def _cells(self, line: _Line, header: list[str] | None) -> Cells:
        columns, fields = numbers_of(line.fields, line.places, header)
        if missing := [column for column in columns[len(fields) :] if column in LIMITS]:
            raise BadRow(f"has too few fields: it lacks {', '.join(missing)}")
        if columns[-1] in LIMITS:  # Text after the last column is no part of a number.
            extra = itertools.takewhile(lambda field: number(field) is not None, fields[len(columns) :])
            fields = [*fields[: len(columns)], *extra]
        if len(fields) > len(columns):
            if (
                line.commas
                and not _marks_decimals(fields)
                and len(line.fields) not in self._widths_with_marks
            ):
                return rejoin_decimals(columns, fields)
            if header is None and len(line.places) == 1 and len(fields) > len(columns) + 1:
                raise BadRow("has more numbers than columns, and no header says which is which")
        return dict(zip(columns, fields, strict=False))

    @functools.cached_property
    def _widths_with_marks(self) -> set[int]:
        """Rows this wide have extra columns, and were not split at decimal commas."""
        return {len(line.fields) for line in self._lines() if line.places and _marks_decimals(line.fields)}

    def _check_ending(self, line: _Line, speed: str, before: str) -> None:
        """Many a whole log ends without a line break, so only an odd last number is in doubt."""
        short = len(speed) < len(before) - 1
        jump = abs((number(speed) or 0) - (number(before) or 0))
        if (short and jump > 1) or speed.upper().endswith("E-0"):
            raise BadRow(f"is cut short, in its speed {speed}")
        if short or jump > 3:
            self.notes.append(f"the speed on line {line.number}, {speed}, may have been cut short")

    def _unusable(self, what: str) -> UserError:
        cause = "line {} {}".format(*self.skipped[0]) if self.skipped else "no picture is named"
        return UserError(
            f"{self.name} has {what}: {cause}. "
            "A row holds one or three pictures, then steering, throttle, brake and speed."
        )


def _marks_decimals(fields: list[str]) -> bool:
    return any(("." in field or "," in field) and number(field) is not None for field in fields)
