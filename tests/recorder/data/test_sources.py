import contextlib
import pickle
import random
import shutil
import struct

import cv2
import numpy as np
import pytest

from msgs import UserError
from recorder.data import CAMERAS, find_recordings, open_recordings, read_recordings
from tests.recorder.samples import (
    exchange,
    jpeg,
    make_folder,
    make_session,
    picture_name,
    steering_at,
)


def assert_whole(recording, numbers=range(20)):
    assert recording.steering.tolist() == [steering_at(number) for number in numbers]
    assert [recording.jpeg(row) for row in range(len(recording))] == [jpeg(number) for number in numbers]


def zipped(folder):
    return shutil.make_archive(folder, "zip", folder.parent, folder.name)


def test_a_folder_its_log_and_its_zip_give_the_same(tmp_path):
    folder = make_folder(tmp_path / "Fahrt für Zoë")
    for source in folder, folder / "driving_log.csv", zipped(folder):
        (recording,) = pickle.loads(pickle.dumps(open_recordings([source])))
        assert_whole(recording)
        assert (recording.name, recording.skipped, recording.notes) == (folder.name, (), ())
        assert [recording.jpeg(3, camera) for camera in CAMERAS] == [jpeg(3, camera) for camera in CAMERAS]


def test_a_folder_of_recordings_opens_each_once(tmp_path):
    everything = tmp_path / "all"
    session = make_session(everything / "a.mcap")
    folder = make_folder(everything / "b" / "data")
    shutil.copy(folder / "driving_log.csv", folder / "driving_log_old.csv")
    assert find_recordings(everything) == [session, folder / "driving_log.csv"]
    for sources in [everything, session, folder], [zipped(everything)]:
        first, second = open_recordings(sources)
        assert_whole(first)
        assert_whole(second)
        assert "driving_log_old.csv was not read" in "".join(first.notes + second.notes)


def test_a_path_may_lead_into_a_zip(tmp_path):
    make_folder(tmp_path / "all" / "a")
    folder = make_folder(tmp_path / "all" / "b", range(30, 35))
    shutil.copy(folder / "driving_log.csv", folder / "second.csv")
    zipped(folder)
    archive = zipped(tmp_path / "all")
    first, second = open_recordings([archive])
    assert_whole(*open_recordings([first.path]))
    for inside in "all/b", "all/b/second.csv":
        assert_whole(*open_recordings([f"{archive}/{inside}@1:"]), range(31, 35))
    assert len(open_recordings([archive, second.path])) == 2
    for inside, message in ("all/c", "no file or folder all/c in"), ("all/b.zip", "a zip in a zip"):
        with pytest.raises(UserError, match=message):
            open_recordings([f"{archive}/{inside}"])


def test_rows_can_be_picked(tmp_path):
    folder = make_folder(tmp_path / "data")
    first, last = open_recordings([f"{folder}@:4", f"{folder}@-3:"])
    assert_whole(first, range(4))
    assert_whole(last, range(17, 20))


@pytest.mark.parametrize("place", ["data", "data/pictures/track 1", "IMG"])
def test_moved_pictures_are_found(tmp_path, place):
    folder = make_folder(tmp_path / "data")
    shutil.copytree(folder / "IMG", tmp_path / place, dirs_exist_ok=True)
    shutil.rmtree(folder / "IMG")
    assert_whole(*open_recordings([folder]))


def test_another_recordings_picture_never_stands_in(tmp_path):
    make_folder(tmp_path / "a")
    (make_folder(tmp_path / "b") / "IMG" / picture_name(0)).unlink()
    assert [len(recording) for recording in open_recordings([tmp_path])] == [20, 19]


def test_moved_pictures_are_not_confused_with_altered_copies(tmp_path):
    folder = make_folder(tmp_path / "data")
    shutil.copytree((folder / "IMG").rename(folder / "pictures"), folder / "mirrored")
    (folder / "mirrored" / picture_name(0)).write_bytes(jpeg(7))
    (recording,) = open_recordings([folder])
    assert_whole(recording, range(1, 20))
    assert f"could be mirrored/{picture_name(0)} or pictures/" in recording.skipped[0]


def test_a_row_without_a_centre_picture_keeps_the_clock(tmp_path):
    log = make_folder(tmp_path / "data") / "driving_log.csv"
    log.write_text(f"{picture_name(0, 'left')},0.2,1,0,9\n" + log.read_text("utf-8"), "utf-8")
    (recording,) = open_recordings([log])
    assert (recording.origin, recording.notes) == (recording.time[0], ())
    assert recording.skipped == ("line 1 names no centre picture",)


def test_bad_pictures_are_skipped_counted_and_named(tmp_path, capsys):
    folder = make_folder(tmp_path / "data")
    good = jpeg(0)
    size_at, table_at = good.index(b"\xff\xc0") + 5, good.index(b"\xff\xc4") + 5
    png = cv2.imencode(".png", np.zeros((160, 320, 3), np.uint8))[1].tobytes()
    faults = {
        1: (None, "is missing"),
        2: (b"", "is broken"),
        3: (good[:-200], "is broken"),
        4: (b"version https://git-lfs.github.com/spec/v1", "is broken"),
        5: (good[:table_at] + b"\xfe" * 16 + good[table_at + 16 :], "is broken"),
        6: (good[:size_at] + struct.pack(">HH", 60000, 60000) + good[size_at + 4 :], "is 60000 x 60000, not"),
        7: (cv2.imencode(".jpg", np.zeros((66, 200, 3), np.uint8))[1].tobytes(), "is 200 x 66, not"),
        8: (good + bytes(5 << 20), "is over 4 MB"),
        9: (png[:-30], "is broken"),
    }
    for number, (data, _) in faults.items():
        path = folder / "IMG" / picture_name(number)
        path.unlink() if data is None else path.write_bytes(data)
    (folder / "IMG" / picture_name(0, "left")).write_bytes(png)
    (folder / "IMG" / picture_name(0, "right")).write_bytes(good[:50])

    for source in folder, zipped(folder):
        (recording,) = open_recordings([source])
        assert_whole(recording, [0, *range(10, 20)])
        for line, (number, (_, reason)) in zip(recording.skipped, faults.items(), strict=True):
            assert line.startswith(f"line {number + 1} has no picture: {picture_name(number)} {reason}")
        assert (recording.jpeg(0, "left"), recording.jpeg(0, "right")) == (png, None)
        assert recording.notes == (f"line 1 has no right picture: {picture_name(0, 'right')} is broken",)
        assert recording.segments() == [range(1), range(1, 11)]
        assert "skipped: 9 in all" in capsys.readouterr().err


def test_missing_side_cameras_are_fine_but_no_pictures_at_all_is_not(tmp_path):
    folder = make_folder(tmp_path / "data")
    for path in folder.glob("IMG/[lr]*"):
        path.unlink()
    (recording,) = open_recordings([folder])
    assert_whole(recording)
    assert recording.notes == ("all 20 left pictures are missing", "all 20 right pictures are missing")
    shutil.rmtree(folder / "IMG")
    with pytest.raises(UserError, match="None of the pictures"):
        open_recordings([folder])


def test_a_models_steering_is_no_label_and_a_broken_frame_is_named(tmp_path):
    exchanges = [exchange(0), exchange(1, "model"), exchange(2, jpeg=b"x"), exchange(3, "person", "recovery")]
    (recording,) = open_recordings([make_session(tmp_path / "a.mcap", exchanges)])
    assert_whole(recording, [0, 1, 3])
    assert recording.trainable.tolist() == [True, False, True]
    assert recording.recovery.tolist() == [False, False, True]
    assert "picture of frame 3 is broken" in recording.skipped[0]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("nowhere", "no file or folder"),
        ("", "holds no session"),
        ("a.zip", "not a whole zip"),
        ("a.mcap", "not an MCAP"),
    ],
)
def test_what_is_no_recording_is_refused(tmp_path, name, message):
    if "." in name:
        (tmp_path / name).write_text("some words")
    with pytest.raises(UserError, match=message):
        open_recordings([tmp_path / name])


def test_damaged_zips_and_sessions_never_crash(tmp_path):
    chance = random.Random(0)
    session = make_session(tmp_path / "a.mcap", map(exchange, range(2)))
    opened = 0
    for path in tmp_path / zipped(make_folder(tmp_path / "data", range(2))), session:
        whole = path.read_bytes()
        for _ in range(400):
            data = bytearray(whole)
            for _ in range(3):
                data[chance.choice([1, -1]) * chance.randrange(900)] = chance.choice([0, 1, 8, 0x80, 0xFF])
            path.write_bytes(data)
            with contextlib.suppress(UserError):
                opened += all(len(recording) <= 2 for recording in read_recordings(path))
    assert 100 < opened < 800


def test_a_merged_log_above_its_parts_counts_no_frame_twice(tmp_path):
    parts = [
        make_folder(tmp_path / name, numbers) for name, numbers in (("a", range(9)), ("b", range(50, 70)))
    ]
    merged = "".join((part / "driving_log.csv").read_text(encoding="utf-8") for part in parts)
    (tmp_path / "driving_log.csv").write_text(merged, encoding="utf-8")
    recordings = open_recordings([tmp_path])
    assert list(map(len, recordings)) == [9, 20]
    assert "same frames" in recordings[0].notes[0]


def test_a_speed_in_other_units_is_refused(tmp_path):
    log = make_folder(tmp_path / "a") / "driving_log.csv"
    log.write_bytes(b"center,left,right,steering,throttle,brake,Speed (km/h)\n" + log.read_bytes())
    with pytest.raises(UserError, match="must be in mph"):
        open_recordings([log])


@pytest.mark.parametrize("opcode", [0x0F, 0x7E])
def test_a_record_whose_kind_is_damaged_is_reported(tmp_path, opcode):
    path = make_session(tmp_path / "a.mcap")
    damaged = bytearray(path.read_bytes())
    damaged[open_recordings([path])[0].keys[5, 0]] = opcode
    path.write_bytes(damaged)
    (recording,) = open_recordings([path])
    assert len(recording) == 19 and "damaged" in recording.skipped[0]
