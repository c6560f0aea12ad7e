"""The four numbers of a log's row, however their decimals are marked."""

import re
from collections.abc import Iterator, Sequence

LIMITS = {"steering": 1.0, "throttle": 1.0, "brake": 1.0, "speed": 200.0}

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(E[-+]?\d+)?", re.IGNORECASE | re.ASCII)
_GROUPED = re.compile(r"-?\d{1,3}([.,' ]\d{3}){2,}")
_SPLIT_BY_COMMA = re.compile(r" *-?\d+,\d+(E[-+]?\d+)? *", re.IGNORECASE)
# The simulator writes no needless zero, and one digit before the mark when there is an exponent.
_AS_SIMULATOR_WRITES = re.compile(r"0|-?[1-9]\d*|-?(0|[1-9]\d*),\d*[1-9]|-?[1-9](,\d*[1-9])?E[-+]\d\d")

Cells = dict[str, str]  # By column name.


class BadRow(ValueError):
    """One row cannot be used. The text follows the row's number in a sentence."""


class BadNumber(BadRow):
    """If many rows are so, the others cannot be trusted either."""


class Mangled(BadRow):
    """A spreadsheet has destroyed a number, and so perhaps others that still look sound."""


def number(cell: str) -> float | None:
    text = cell.strip().replace("\N{MINUS SIGN}", "-")
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def values_of(cells: Cells) -> tuple[float, ...]:
    """Steering, throttle, brake and speed. A pedal without a column reads 0."""
    values = []
    for column, limit in LIMITS.items():
        cell = cells.get(column, "0").strip()
        value = number(cell)
        if value is None:
            if _GROUPED.fullmatch(cell):
                raise Mangled(f"has the {column} {cell}")
            raise BadNumber(f"has {cell[:40]!r} for its {column}") if cell else BadRow(f"has no {column}")
        if abs(value) > limit:
            raise BadNumber(f"has the {column} {cell[:40]}, which is beyond {limit:g}")
        values.append(value)
    return tuple(values)


def rejoin_decimals(columns: Sequence[str], fields: Sequence[str]) -> Cells:
    """The one way to fill the columns with fields that were also split at their decimal commas."""
    readings = list(_readings(columns, fields))
    likely = [cells for cells in readings if all(map(_AS_SIMULATOR_WRITES.fullmatch, cells.values()))]
    distinct = {values_of(cells): cells for cells in likely or readings}
    if len(distinct) == 1:
        return distinct.popitem()[1]
    text = ",".join(fields)[:80].strip()
    if distinct:
        raise BadRow(f"has decimal commas that can be read in {len(distinct)} ways: {text}")
    raise BadRow(f"has numbers that do not fit its columns: {text}")


def _readings(columns: Sequence[str], fields: Sequence[str]) -> Iterator[Cells]:
    if not columns and not fields:
        yield {}
    if not columns or not len(columns) <= len(fields) <= len(columns) + len(LIMITS):
        return
    column = columns[0]
    if column not in LIMITS:
        yield from _readings(columns[1:], fields[1:])
        return
    for taken in (1, 2)[: len(fields)]:
        cell = ",".join(fields[:taken])
        value = number(cell) if taken == 1 or _SPLIT_BY_COMMA.fullmatch(cell) else None
        if value is not None and abs(value) <= LIMITS[column]:
            yield from ({column: cell.strip()} | rest for rest in _readings(columns[1:], fields[taken:]))
