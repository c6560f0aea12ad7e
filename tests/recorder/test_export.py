import cv2
import numpy as np

from recorder.data import CAMERAS, open_recordings, set_excluded
from tests.commands import run
from tests.recorder.samples import exchange, jpeg, make_session, needs_limits, run_limited, steering_at


def test_a_real_log_survives_a_round_trip(tmp_path, real_data):
    assert run("recorder.export", real_data / "lake-excerpt", "--out", "copy", cwd=tmp_path).returncode == 0
    before, after = open_recordings([real_data / "lake-excerpt", tmp_path / "copy"])
    for name in "time", "steering", "throttle", "brake", "speed":
        assert getattr(after, name).tolist() == getattr(before, name).tolist()
    assert all(
        after.jpeg(row, camera) == before.jpeg(row, camera) for row in range(420) for camera in CAMERAS
    )
    assert [path.name for path in tmp_path.iterdir()] == ["copy"]


def test_only_what_may_be_learnt_is_exported_unless_all_is_asked_for(tmp_path):
    exchanges = [exchange(0), exchange(1, "model"), exchange(2), exchange(3, mode="recovery", left=jpeg(9))]
    set_excluded(*open_recordings([make_session(tmp_path / "a.mcap", exchanges)]), 0.2, 0.3)
    assert "Left out 2 frames" in run("recorder.export", "a.mcap", "--out", "some", cwd=tmp_path).stderr
    (tmp_path / "all").mkdir()
    run("recorder.export", "a.mcap", "--out", "all", "--all", cwd=tmp_path)
    some, whole = open_recordings([tmp_path / "some", tmp_path / "all"])
    assert some.label.tolist() == [steering_at(0), steering_at(3)]
    assert some.speed.tolist() == [20, 20 + 3 / 7]
    assert (some.jpeg(0, "left"), some.jpeg(1, "left"), some.recovery.tolist()) == (
        None,
        jpeg(9),
        [False, True],
    )
    assert whole.trainable.tolist() == [True, False, False, True]


def test_sessions_on_the_same_clock_keep_all_their_pictures(tmp_path):
    make_session(tmp_path / "in/a.mcap", [exchange(number) for number in range(3)])
    make_session(tmp_path / "in/b.mcap", [exchange(number, jpeg=jpeg(number + 3)) for number in range(3)])
    run("recorder.export", "in", "--out", "out", cwd=tmp_path)
    (both,) = open_recordings([tmp_path / "out"])
    assert [both.jpeg(row) for row in range(6)] == list(map(jpeg, range(6)))
    assert both.segments() == [range(3), range(3, 6)]
    assert "already exists" in run("recorder.export", "in", "--out", "out", cwd=tmp_path).stderr


def test_a_video_shows_the_steering(tmp_path):
    run("recorder.export", make_session(tmp_path / "a.mcap"), "--out", "Zoë.mp4", cwd=tmp_path)
    video = cv2.VideoCapture(str(tmp_path / "Zoë.mp4"))
    assert (video.get(cv2.CAP_PROP_FRAME_COUNT), video.get(cv2.CAP_PROP_FPS)) == (20, 10)
    for number in range(8):
        bar = video.read()[1][333].astype(int)
        amber = np.flatnonzero(bar[:, 2] - bar[:, 0] > 100)
        assert abs((amber.min() - 320) / 308 - steering_at(number)) < 0.02


@needs_limits
def test_a_failed_export_leaves_nothing_behind(tmp_path):
    make_session(tmp_path / "a.mcap")
    for out in "log", "video.mp4":
        result = run_limited("RLIMIT_FSIZE", 1000, "recorder.export", "a.mcap", "--out", out, cwd=tmp_path)
        assert result.returncode == 1
        assert "Traceback" not in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["a.mcap"]
