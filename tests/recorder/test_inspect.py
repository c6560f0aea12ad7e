import json
import math

import cv2
import pytest

from recorder.data import read_recordings
from recorder.data.advice import advice
from tests.commands import ENVIRONMENT, run
from tests.recorder.samples import exchange, make_folder, make_session, picture_name, steering_at


def test_json_holds_the_figures(tmp_path):
    numbers = [*range(10), *range(50, 60)]
    (make_folder(tmp_path / "data", numbers) / "IMG" / picture_name(59)).unlink()
    make_session(tmp_path / "a.mcap", [exchange(0, "model"), exchange(1), exchange(2, mode="recovery")])
    result = json.loads(run("recorder.inspect", "data", "a.mcap", "--json", cwd=tmp_path).stdout)
    counts = {"frames": 22, "skipped": 1, "gaps": 1, "normal": 21, "recovery": 1, "trainable": 21, "rate": 10}
    assert {key: result[key] for key in counts} == counts
    assert result["steering_sum"] == pytest.approx(sum(map(steering_at, [*numbers[:-1], 0, 1, 2])), abs=1e-5)
    assert result["speed_sum"] == pytest.approx(19 * 20.125 + 60 + 3 / 7)
    assert sum(result["steering_histogram"]["counts"]) == sum(result["speed_histogram"]["counts"]) == 22
    assert result["recordings"][0]["gap_ranges"] == [[0.9, 5.0]]
    assert picture_name(59) in result["recordings"][0]["skipped_rows"][0]
    assert cv2.imread(tmp_path / result["contact_sheet"]).shape == (1180, 1300, 3)


def test_the_summary_of_a_real_recording(tmp_path, real_data):
    result = run("recorder.inspect", real_data / "lake-excerpt", "--sheet", "sheet.jpg", cwd=tmp_path)
    for part in "420", "Steering", "Speed", "420 left", "No recovery driving", "sheet.jpg":
        assert part in result.stdout
    sheet = (tmp_path / "sheet.jpg").read_bytes()
    again = run("recorder.inspect", make_folder(tmp_path / "data"), "--sheet", "sheet.jpg", cwd=tmp_path)
    assert (again.returncode, (tmp_path / "sheet.jpg").read_bytes()) == (1, sheet)


def test_an_empty_session_and_a_log_without_pictures_are_described(tmp_path):
    (tmp_path / "[red].mcap").touch()
    (tmp_path / "driving_log.csv").write_text("center.jpg,0.5,1,0,9\n")
    result = run("recorder.inspect", ".", cwd=tmp_path)
    assert result.returncode == 0
    assert "[red]: note: it was not closed" in result.stdout
    assert "None of the pictures" in result.stdout


def test_a_name_that_a_windows_pipe_cannot_spell_is_escaped(tmp_path, monkeypatch):
    monkeypatch.setitem(ENVIRONMENT, "PYTHONIOENCODING", "cp1252")
    result = run("recorder.inspect", make_folder(tmp_path / "\u6e56"), "--no-sheet", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert "\\u6e56" in result.stdout


def smooth(number):
    return 0.3 * math.sin(number * math.tau / 40)


CLIPS = [clip * 100 + number for clip in range(6) for number in range(20)]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, []),
        ({"numbers": range(80)}, ["No recovery"]),
        ({"steering": lambda n: smooth(n) - 0.2}, ["Mostly left"]),
        ({"steering": lambda n: smooth(n) + 0.2}, ["Mostly right"]),
        ({"steering": lambda n: round(smooth(n) * 20) / 20}, ["keyboard"]),
        ({"steering": lambda n: smooth(n) if n % 5 < 2 else 0}, ["keyboard"]),
        ({"numbers": [*CLIPS, *range(600, 680)], "speed": lambda n: 0.01 if n > 619 else 9}, ["62.00-67.91"]),
    ],
)
def test_advice_fits_the_driving(tmp_path, options, expected):
    lines = advice(read_recordings(make_folder(tmp_path, **{"numbers": CLIPS, "steering": smooth} | options)))
    assert len(lines) == len(expected)
    assert all(part in line for part, line in zip(expected, lines, strict=True))
