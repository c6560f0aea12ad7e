import numpy as np
import pytest

from launch.offline import Pilot
from msgs import Frame, Telemetry
from msgs.images import decode_image, encode_image
from nodes.camera import BONNET_ROW
from nodes.model.file import SHIPPED_MODEL
from recorder.data import open_recordings
from recorder.scoring.courses import track_courses
from recorder.scoring.drivers import find_driver


def test_it_is_small():
    assert SHIPPED_MODEL.stat().st_size < 2_000_000


def test_it_steers_further_right_for_the_left_camera(real_data):
    (recording,) = open_recordings([real_data / "lake-excerpt"])

    def steering(row, camera):
        image = decode_image(recording.jpeg(row, camera))
        image[BONNET_ROW:] = 0
        return pilot(Frame(jpeg=encode_image(image), frame_id=1), Telemetry(speed=20, frame_id=1))[0]

    with Pilot(overrides=[f"model:={SHIPPED_MODEL}"]) as pilot:
        share = np.mean([steering(row, "left") > steering(row, "right") for row in range(len(recording))])
    assert share >= 0.95


@pytest.mark.parametrize("track", ["mountain", "jungle"])
def test_it_laps_the_hard_tracks_with_late_commands(track):
    (course,) = track_courses([track], delay=0.1)
    assert course.run(find_driver("shipped")).score.interventions == 0
