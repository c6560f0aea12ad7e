import re
from pathlib import Path

import numpy as np
import pytest

from nodes.model.file import SHIPPED_MODEL
from recorder.data import read_recordings
from tests.commands import run
from tests.recorder.samples import jpeg, make_folder, make_session

READER = f"steering.type:={Path(__file__).with_name('stand_ins.py')}:Reader", "preprocess.enabled:=false"


def replay(folder, *arguments):
    return run("launch", "replay.yaml", "dashboard:=false", *arguments, cwd=folder)


def test_every_frame_is_played_and_compared(tmp_path):
    make_session(tmp_path / "in/a.mcap")
    make_session(tmp_path / "in/b.mcap")
    make_folder(tmp_path / "in/c")
    result = replay(tmp_path, "session:=in", "realtime:=false", "record:=true", *READER, "steering.bias:=0.1")
    assert result.returncode == 0, result.stderr
    assert re.search(r"over 60 frames: mean error 0\.1000 .* correlation 1\.00", result.stdout)
    (again,) = read_recordings(tmp_path / "recordings")
    assert [again.jpeg(row) for row in range(len(again))] == [jpeg(number) for number in range(20)] * 3
    assert np.isnan(again.label).all()


def test_real_time_does_not_wait_out_gaps(tmp_path):
    make_folder(tmp_path / "in", [*range(10), *range(29_920, 29_930)])
    result = replay(tmp_path, "session:=in", *READER)
    assert "Replayed 20 of the 20 frames" in result.stdout
    assert "mean error 0.0000" in result.stdout


def test_a_model_steers_along_with_real_frames(tmp_path, real_data):
    result = replay(
        tmp_path, f"session:={real_data}/lake-excerpt", f"model:={SHIPPED_MODEL}", "realtime:=false"
    )
    assert result.returncode == 0, result.stderr
    assert float(re.search(r"over 420 frames: .* correlation (\S+)\.", result.stdout)[1]) > 0.3


@pytest.mark.parametrize(
    ("arguments", "message"), [([], "session:=PATH"), (["session:=x"], "no file or folder x")]
)
def test_a_missing_recording_is_refused(tmp_path, arguments, message):
    result = replay(tmp_path, *arguments)
    assert result.returncode == 1
    assert message in result.stderr
