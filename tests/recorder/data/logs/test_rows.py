import contextlib
import csv
import io
import itertools

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from msgs import UserError
from recorder.data import read_recordings
from recorder.data.logs.rows import Log

VALUES = [(-0.1802609, 1, 0, 30.18234), (0, 0.25, 0, 7.84e-05), (1, 0, 0.5, 12.34567)]
HEADER = ["center", "left", "right", "steering", "throttle", "brake", "speed"]
NAMES = [[f"{camera}_{row}.jpg" for camera in HEADER[:3]] for row in range(3)]
TABLE = [[*names, *(f"{value:.7G}" for value in row)] for names, row in zip(NAMES, VALUES, strict=True)]


def text(rows, separator=",", ending="\n"):
    return "".join(separator.join(map(str, row)) + ending for row in rows)


def changed(paths="{}", numbers=str):
    return [[*map(paths.format, row[:3]), *map(numbers, row[3:])] for row in TABLE]


def comma(number):
    return number.replace(".", ",")


def read(content):
    data = content if isinstance(content, bytes) else content.encode()
    log = Log("log.csv", lambda: io.BytesIO(data))
    return list(log), log


SPELLINGS = {
    "byte-order mark": "\ufeff" + text([HEADER, *TABLE]),
    "empty rows": "\n,,,,,,\n" + text(TABLE, ending="\r\n\r\n") + ";;;\n \n",
    "old Mac line ends": text(TABLE, ending="\r"),
    "no last line end": text(TABLE).rstrip(),
    "zeros after a power cut": text(TABLE) + "\0" * 4000,
    "title": "Steering log, second try\n\n" + text([HEADER, *TABLE]),
    "foreign header": "mitte,links,rechts,lenkung,pedal,bremse,tempo\n" + text(TABLE),
    "index": text([["", *HEADER], *([n, *row] for n, row in enumerate(TABLE))]),
    "index without names": text([["", *range(7)], *([n, *row] for n, row in enumerate(TABLE))]),
    "index, then appended to": text([["", *HEADER], [0, *TABLE[0]], *TABLE[1:]]),
    "joined files": text([HEADER, TABLE[0]])
    + "\x1a\ufeff"
    + text([HEADER[::-1], TABLE[1][::-1], TABLE[2][::-1]]),
    "reversed, in capitals": text(row[::-1] for row in [[f" {n.upper()} " for n in HEADER], *TABLE]),
    "long names": "Center Image,Left Image,Right Image,Steering Angle,Throttle,Break,Speed\n" + text(TABLE),
    "similar names": text([[*HEADER, "steering_smooth"], *([*row, 0.75] for row in TABLE)]),
    "quoted": text(changed('"/home/Doe, J/{}"', '"{}"'.format), ", "),
    "unquoted comma in a path": text([HEADER, *changed("C:\\Doe, J\\IMG\\{}")]),
    "semicolon in a path": text(changed("/a;b/{}")),
    "Windows code page": text(changed("C:\\Zoë\\{}")).encode("cp1252"),
    "whole line in one cell": "".join(f'"{",".join(row)}"\n' for row in [HEADER, *TABLE]),
    "semicolons": text([HEADER, *changed(numbers=comma)], ";"),
    "tabs": text(changed(numbers=comma), "\t"),
    "quoted decimal commas": text(changed(numbers=lambda n: f'"{comma(n)}"')),
    "decimal commas and spaces": text(changed(numbers=comma), ", "),
    "bare decimal commas": text([HEADER, *changed(numbers=comma)]),
    "bare decimal commas, reversed": text(row[::-1] for row in [HEADER, *changed(numbers=comma)]),
    "two locales": text([TABLE[0], *changed(numbers=comma)[1:]]),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_log_reads_the_same_however_it_was_saved(name):
    rows, log = read(SPELLINGS[name])
    assert [row.values for row in rows] == VALUES
    assert [[path.rpartition("/")[2] for path in row.pictures] for row in rows] == NAMES
    assert not log.skipped


def test_real_logs_read_as_expected(real_data):
    refusals = {
        "path-steering-2-fields.csv": "lacks throttle, brake, speed",
        "semicolon-excel-mangled.csv": r"line 30 has the speed 1\.210\.002\. A spreadsheet",
    }
    with (real_data / "logs/expected.tsv").open(encoding="utf-8") as file:
        cases = list(csv.DictReader(file, delimiter="\t"))
    assert len(cases) > 20
    for case in cases:
        path = real_data / "logs" / case["file"]
        if case["rows"] == "-":
            with pytest.raises(UserError, match=refusals[path.name]):
                read_recordings(path)
            continue
        (log,) = read_recordings(path)
        found = str(len(log)), f"{log.steering.sum():.4f}", f"{log.speed.sum():.3f}", len(log.skipped)
        assert found == (case["rows"], case["steering_sum"], case["speed_sum"], "merge" in path.name), path


def test_columns_may_come_in_any_order():
    for order in itertools.islice(itertools.permutations(range(7)), 0, None, 37):
        rows, _ = read(text([row[at] for at in order] for row in [HEADER, *TABLE]))
        assert [(row.pictures, row.values) for row in rows] == list(zip(NAMES, VALUES, strict=True))


@pytest.mark.parametrize("row", ["c.jpg,0.5,1,0,9", "c.jpg,,,0.5,1,0,9", "c.jpg,None,nan,0.5,1,0,9"])
def test_side_cameras_may_be_absent(row):
    assert read(row)[0] == [(1, ["c.jpg", "", ""], (0.5, 1, 0, 9))]


def test_an_extra_column_is_not_taken_for_decimals():
    rows, _ = read("c.jpg,l.jpg,r.jpg,0,0,0,5,3\nc.jpg,l.jpg,r.jpg,0,0,0,5.25,3\n")
    assert [row.values[3] for row in rows] == [5, 5.25]
    assert read("c.jpg;l.jpg;r.jpg;0;0;0;5;3\n")[0][0].values[3] == 5


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("c.jpg,l.jpg,r.jpg,0,1,0,5,3", "can be read in 2 ways"),
        ("c.jpg,l.jpg,r.jpg,,1,0,5.5", "has no steering"),
        ("c.jpg,l.jpg,r.jpg,nan,1,0,5.5", "has 'nan' for its steering"),
        ("c.jpg,l.jpg,r.jpg,2.5,1,0,5.5", "steering 2.5, which is beyond 1"),
        ("c.jpg,l.jpg,r.jpg,0.5,1", "lacks brake, speed"),
        ("c.jpg,0,0,0.5,1,0,5.5", "no header says which"),
        ("<<<<<<< HEAD", "is not a row"),
    ],
)
def test_a_bad_row_is_skipped_and_named(line, reason):
    rows, log = read(text([TABLE[0], [line], *TABLE[1:]]))
    assert [row.values for row in rows] == VALUES
    ((number, problem),) = log.skipped
    assert number == 2
    assert reason in problem


def test_a_long_run_of_zeros_does_not_shift_line_numbers():
    rows, _ = read(text([TABLE[0], ["\0" * 20_000], TABLE[1]]))
    assert [row.line for row in rows] == [1, 3]


@pytest.mark.parametrize("table", [TABLE, changed(numbers=comma)])
def test_a_cut_last_row_is_never_read_wrongly_in_silence(table):
    head, last = text(table[:1]), text(table[1:2]).rstrip()
    for length in range(1, len(last)):
        rows, log = read(text(table[1:2]) + head + last[:length])
        assert len(rows) == 2 or log.notes, last[:length]
        assert len(rows) == 3 or log.skipped


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no usable row"),
        (text(TABLE).encode("utf-16"), "not UTF-8"),
        (text([HEADER[:6], *TABLE]), "no column for speed"),
        ("center,steer_a,steer_b,speed\n", "names both 'steer_a' and 'steer_b'"),
        ("c.jpg,12.5,1,0,9\n" * 9 + "c.jpg,0.5,1,0,9\n", "line 1 has the steering 12.5"),
        ("c.jpg,(0.5),1,0,9\n" * 9 + "c.jpg,0.5,1,0,9\n", "number format"),
        ("c.jpg;0;1;0;3.019.031\n", "3.019.031. A spreadsheet"),
        ("x" * 100_000, "over the limit of 8,192 characters"),
        ("a.jpg\n" * 2000, "over 1,000 lines that cannot be used"),
        ("\n" * 1_000_001, "over the limit of 1,000,000 lines"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_file_that_cannot_be_trusted_is_refused(content, message):
    with pytest.raises(UserError, match=message):
        read(content)


def as_simulator(low, high):
    numbers = st.floats(low, high).filter(lambda value: value == 0 or abs(value) > 1e-30)
    return (numbers | st.integers(low, high)).map(lambda value: f"{value + 0:.7G}")


@settings(max_examples=300)
@given(st.tuples(as_simulator(-1, 1), as_simulator(0, 1), as_simulator(0, 1), as_simulator(0, 31)))
@example(("0.1", "0", "1", "12.3"))
def test_bare_decimal_commas_are_read_rightly_or_named(numbers):
    rows, log = read(text([[*NAMES[0], *map(comma, numbers)], changed(numbers=comma)[0]]))
    if log.skipped:
        assert "ways" in log.skipped[0][1]
    else:
        assert rows[0].values == tuple(map(float, numbers))


PIECES = [*HEADER, *NAMES[0], *',,,;\t"| .-\n\r\0', "0", "1", "25", "0.5", "E-05", "1e999", "é", "\ufeff"]


@settings(max_examples=400)
@given(
    st.sampled_from(list(SPELLINGS.values())),
    st.lists(st.tuples(st.integers(0, 300), st.sampled_from(PIECES))),
)
def test_damaged_logs_give_sane_rows_or_one_message(content, edits):
    data = content if isinstance(content, bytes) else content.encode()
    for at, piece in edits:
        data = data[:at] + piece.encode() + data[at + at % 5 :]
    with contextlib.suppress(UserError):
        assert all(max(map(abs, row.values[:3])) <= 1 and abs(row.values[3]) <= 200 for row in read(data)[0])
