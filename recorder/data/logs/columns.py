"""Splitting a log's lines into fields, and telling which field is which."""

import csv
import re
from collections.abc import Sequence

from recorder.data.logs.numbers import LIMITS, BadRow
from recorder.data.recording import CAMERAS

_PICTURE_ENDINGS = (".jpg", ".jpeg", ".png")
_AFTER_PICTURE = re.compile(r"""\.(?:jpe?g|png)["']? *([,;\t|])""", re.IGNORECASE)
_QUOTE_AFTER_SPACE = re.compile(r' +(?=")')
_PADDING = " \t'\"\N{NO-BREAK SPACE}"
_SPELLINGS = {
    "steering": "steer|angle",
    "throttle": "throt|accel|gas",
    "brake": "brak|break|reverse",
    "speed": "speed|veloc|mph",
    "left": "left|^lt?(_|$)",
    "right": "right|^rt?(_|$)",
    "center": "cent|^ct?(_|$)|image|img|path|file|cam",
}
_NUMBERS = list(LIMITS)


def split(line: str) -> list[str]:
    """A line's fields. Each line has its own separator, as logs are appended to by different programs."""
    found = _AFTER_PICTURE.search(line)
    separator = found[1] if found else next((mark for mark in "\t;|" if mark in line), ",")
    if '"' in line:
        fields = next(csv.reader([_QUOTE_AFTER_SPACE.sub("", line)], delimiter=separator))
    else:
        fields = line.split(separator)
    while fields and not fields[-1].strip(" ;,"):
        fields.pop()
    if len(fields) == 1 and fields[0] != line:  # A spreadsheet took the whole line for one cell.
        return split(fields[0].replace('"', ""))
    return fields


def picture_places(fields: Sequence[str]) -> list[int]:
    return [
        at for at, field in enumerate(fields) if field.rstrip(_PADDING).lower().endswith(_PICTURE_ENDINGS)
    ]


def read_header(fields: Sequence[str]) -> list[str] | None:
    """What each column holds, or '' if nothing of use. None if the line is no header."""
    titles = [field.strip(_PADDING).lower() for field in fields]
    header = [next((c for c, names in _SPELLINGS.items() if re.search(names, title)), "") for title in titles]
    if len(LIMITS.keys() & header) < 2:
        return None
    for column in LIMITS:
        rivals = [at for at, found in enumerate(header) if found == column]
        if len(rivals) > 1:
            exact = [at for at in rivals if titles[at] in (column, f"{column}_angle")]
            if len(exact) != 1:
                names = " and ".join(repr(titles[at]) for at in rivals[:2])
                raise BadRow(f"names both {names}; call just one column '{column}'")
            header = ["" if at in rivals and at not in exact else found for at, found in enumerate(header)]
    if "speed" in header and re.search(r"km|kph|m/s|_m_?p?s\b", title := titles[header.index("speed")]):
        raise BadRow(f"gives the speed as {title!r}; it must be in mph, as the simulator writes it")
    if "steering" in header:  # Columns with unknown names are the usual ones, if the rest stand as usual.
        start = header.index("steering")
        usual = header[start : start + len(LIMITS)]
        if len(usual) == len(LIMITS) and all(
            found == column or not (found or column in header)
            for found, column in zip(usual, LIMITS, strict=True)
        ):
            header[start : start + len(LIMITS)] = LIMITS
    return header


def pictures_of(fields: list[str], places: list[int], header: list[str] | None) -> list[str]:
    """The path for each camera, or ''. A file's own name counts most, then its column's, then its place."""
    paths = dict.fromkeys(CAMERAS, "")
    for at, camera in zip(places, CAMERAS, strict=False):
        path = fields[at].strip(_PADDING).replace("\\", "/")
        name = path.rpartition("/")[2].lower().partition("_")[0]
        titled = header[at] if header and at < len(header) else ""
        for choice in name, titled, camera:
            if choice in paths and not paths[choice]:
                paths[choice] = path
                break
    return list(paths.values())


def numbers_of(fields: list[str], places: list[int], header: list[str] | None) -> tuple[list[str], list[str]]:
    """The part of a row that holds its numbers, and the columns that this part should fill."""
    columns = _NUMBERS
    if header:
        cameras = [at for at, column in enumerate(header) if column in CAMERAS]
        first = min(at for at, column in enumerate(header) if column in LIMITS)
        lined_up = len(fields) == len(header) and set(places) <= set(cameras)
        if lined_up or not cameras or cameras[-1] > first:
            return header, fields
        columns = header[cameras[-1] + 1 :]
    # Counting from the pictures passes over an index column, and over unquoted commas in a path.
    start = places[: len(CAMERAS)][-1] + 1
    for _ in CAMERAS[len(places) :]:  # An absent camera may have left a blank, or a word such as None.
        start += start < len(fields) and not any(map(str.isdigit, fields[start]))
    return columns, fields[start:]
