import json
import shlex
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from msgs import UserError
from recorder.data import excluded_ranges, read_recordings, set_excluded
from recorder.data.advice import advice
from tests.commands import run
from tests.recorder.samples import make_folder, make_session


def excluded(source):
    return np.flatnonzero(read_recordings(source)[0].excluded).tolist()


def test_ranges_are_excluded_and_restored_without_rewriting(tmp_path):
    session = make_session(tmp_path / "a.mcap")
    before = session.read_bytes()
    result = run("recorder.exclude", session, "0.2-0,6", "0:01.8-end", "--json", cwd=tmp_path)
    assert json.loads(result.stdout)["excluded"] == 6
    assert excluded(session) == [2, 3, 4, 5, 18, 19]
    assert "5 of the 20" in run("recorder.exclude", session, "--restore", "0.3-0.4", cwd=tmp_path).stdout
    assert excluded(session) == [2, 4, 5, 18, 19]
    run("recorder.exclude", session, "--restore", cwd=tmp_path)
    assert (excluded(session), session.read_bytes()) == ([], before)


@pytest.mark.parametrize(("text", "message"), [("5-2", "must end after"), ("50-60", "has no frame in 50-60")])
def test_a_mistaken_range_changes_nothing(tmp_path, text, message):
    result = run("recorder.exclude", make_session(tmp_path / "a.mcap"), "0-1", text, cwd=tmp_path)
    assert (result.returncode, excluded(tmp_path)) == (1, [])
    assert message in result.stderr


def test_marks_travel_in_a_zip_and_can_be_changed_beside_it(tmp_path):
    folder = make_folder(tmp_path / "data")
    set_excluded(*read_recordings(folder), 0, 0.3)
    archive = shutil.make_archive(folder, "zip", folder)
    assert excluded(archive) == [0, 1, 2]
    set_excluded(*read_recordings(archive), 0.1, 0.2, excluded=False)
    assert (excluded(archive), excluded(folder)) == ([0, 2], [0, 1, 2])


def test_the_advised_command_excludes_every_standstill_in_a_zip(tmp_path):
    numbers = [stop * 100 + 2 * number for stop in range(12) for number in range(18)]
    folder = make_folder(tmp_path / "my data", numbers, speed=lambda number: 9 if number % 100 > 32 else 0)
    archive = shutil.make_archive(folder, "zip", tmp_path, folder.name)
    command = advice(read_recordings(archive))[-1].partition("python -m ")[2]
    assert run(*shlex.split(command), cwd=tmp_path).returncode == 0
    assert excluded(archive) == [row for row in range(12 * 18) if row % 18 < 17]


def test_part_of_a_recording_is_refused(tmp_path):
    result = run("recorder.exclude", f"{make_session(tmp_path / 'a.mcap')}@5:", "--restore", cwd=tmp_path)
    assert "without @FIRST:END" in result.stderr


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return read_recordings(make_folder(tmp_path_factory.mktemp("data")))[0]


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 9), st.booleans()), max_size=6))
def test_marks_follow_any_series_of_changes(recording, changes):
    recording.marks_path.unlink(missing_ok=True)
    expected = np.zeros(20, bool)
    for first, count, state in changes:
        recording = set_excluded(recording, first / 10, (first + count) / 10, state)
        expected[first : first + count] = state
    assert recording.excluded.tolist() == expected.tolist()
    for start, end in excluded_ranges(recording):
        recording = set_excluded(recording, start, end, excluded=False)
    assert not recording.excluded.any()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"version": 2}', "newer Tiller"),
        ('{"x":' + "[" * 100_000, "damaged"),
        (" " * (5 << 20), "over the limit"),
    ],
    ids=["newer", "nested", "large"],
)
def test_unreadable_marks_are_never_ignored(tmp_path, content, message):
    make_session(tmp_path / "a.mcap")
    (tmp_path / "a.mcap.marks.json").write_text(content)
    with pytest.raises(UserError, match=message):
        read_recordings(tmp_path)
