"""GTSRB's lists of pictures and their classes: Train.csv, Test.csv and GT-final_test.csv."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from msgs import UserError
from nodes.signs.names import NAMES

MOST_MEGABYTES = 200
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 50  # Lines.


def read_table(path: Path, folder: Path) -> dict[Path, int]:
    """The class of each picture that the table names, relative to `folder`."""
    if path.stat().st_size > MOST_MEGABYTES << 20:
        raise UserError(f"{path} is larger than the limit of {MOST_MEGABYTES} MB.")
    classes: dict[Path, int] = {}
    try:
        for line, name, text in _rows(path.read_text("utf-8-sig").split("\n"), path):
            number = re.fullmatch(r"0*([0-9]{1,2})([.,]0+)?", text)
            if not number or (label := int(number[1])) >= len(NAMES):
                raise UserError(f"{path}, line {line}: the class '{text}' is not from 0 to {len(NAMES) - 1}.")
            if not (picture := folder / name.replace("\\", "/")).is_file():
                raise UserError(f"{path}, line {line}: there is no picture '{name}' in {folder}.")
            if classes.setdefault(picture, label) != label:
                raise UserError(
                    f"{path}, line {line}: '{name}' was already given the class {classes[picture]}."
                )
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text; save it as CSV UTF-8.") from None
    except csv.Error as error:
        raise UserError(f"{path} is not a CSV table: {error}.") from None
    if not classes:
        raise UserError(f"{path} lists no pictures.")
    return classes


def _rows(lines: list[str], path: Path) -> Iterator[tuple[int, str, str]]:
    """Each row's line number, picture and class."""
    start, separator, columns = _header(lines, path)
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    header = next(reader)
    for row in reader:
        if row != header and any(cell.strip() for cell in row) and not row[0].startswith("# "):
            name, label = (row[column].strip() if column < len(row) else "" for column in columns)
            yield start + reader.line_num, name, label


def _header(lines: list[str], path: Path) -> tuple[int, str, tuple[int, int]]:
    """The header's line, its separator, and the columns of the picture and the class."""
    for start, line in enumerate(lines[:_HEADER_WITHIN]):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            titles = [re.sub(r"[\W_]", "", cell).lower() for cell in cells]
            for picture in "path", "filename":
                if picture in titles and "classid" in titles:
                    return start, separator, (titles.index(picture), titles.index("classid"))
    raise UserError(f"{path} has no header with the columns ClassId and either Path or Filename.")
