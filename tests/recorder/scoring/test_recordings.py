import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from msgs.images import encode_image
from nodes.vehicle import MPH, curvature_of
from recorder.data import Recording
from recorder.scoring.open_loop import bends, compare
from recorder.scoring.resimulation import resimulate
from recorder.scoring.score import Score, Step

GREY = encode_image(np.full((160, 320, 3), 128, np.uint8))


class Pictures:
    """Grey, but for key 1, which is broken."""

    def read(self, key, camera):
        return b"broken" if key else GREY


def recording(steering, speed=20.0, **columns):
    steering = np.array(steering, float)
    zeros = np.zeros(len(steering))
    made = Recording(
        name="made",
        path=Path(),
        marks_path=Path(),
        origin=0.0,
        time=np.arange(len(steering)) / 10,
        steering=steering,
        label=steering,
        throttle=zeros,
        brake=zeros,
        speed=zeros + speed,
        recovery=zeros > 0,
        excluded=zeros > 0,
        keys=np.zeros((len(steering), 3), int),
        pictures=Pictures(),
    )
    return replace(made, **{name: np.array(column) for name, column in columns.items()})


def first_intervention(score):
    return next(step for step in score.steps if step.intervention)


@given(st.lists(st.floats(-1, 1), min_size=2, max_size=50))
def test_steering_as_the_driver_did_stays_on_the_path(steering):
    score = resimulate(recording(steering), lambda frame: steering[frame.frame_id - 1], camera=False)
    assert (score.interventions, score.max_offset, score.autonomy) == (0, 0, 1)
    assert score.seconds == pytest.approx((len(steering) - 1) / 10)


@given(st.floats(0.02, 0.2), st.sampled_from([-1, 1]))
def test_a_steady_error_strays_where_its_circle_is_two_and_a_half_metres_out(error, side):
    score = resimulate(recording([0] * 100), lambda frame: side * error, camera=False)
    radius = 1 / curvature_of(error)
    step = first_intervention(score)
    assert step.row + 1 == math.ceil(radius * math.acos(1 - 2.5 / radius) / (2 * MPH))
    assert step.offset * side > 0
    assert score.steps[step.row + 1].offset == 0


def test_full_lock_strays_by_its_heading_first():
    step = first_intervention(resimulate(recording([0] * 30), lambda frame: 7.0, camera=False))
    assert step.steering == 1
    assert step.row + 1 == math.ceil(0.6 / curvature_of(1.0) / (2 * MPH))


def test_an_answer_that_is_no_number_is_charged_like_never_steering():
    drive = recording([0.2] * 100)
    lost, straight = (resimulate(drive, lambda _, v=value: v, camera=False) for value in (math.nan, 0.0))
    assert lost.interventions == straight.interventions > 0


FIFTH = np.arange(40) % 5 == 4


@pytest.mark.parametrize(
    "columns",
    [
        {"time": np.arange(40) / 10 + np.arange(40) // 5},
        {"speed": np.where(FIFTH, 2.9, 20)},
        {"excluded": FIFTH},
        {"label": np.where(FIFTH, np.nan, 0.2)},
        {"keys": np.where(FIFTH[:, None], -1, np.zeros((40, 3), int))},
        {"keys": np.where(FIFTH[:, None], 1, np.zeros((40, 3), int))},
    ],
    ids=["gap", "slow", "excluded", "drift", "no picture", "broken picture"],
)
def test_rows_that_cannot_be_followed_reset_the_pose_for_free(columns):
    score = resimulate(recording([0.2] * 40, **columns), lambda frame: 0.0)
    assert (score.interventions, score.seconds) == (0, pytest.approx(3.2))


def test_a_drive_that_nobody_labelled_is_followed_as_driven():
    drive = recording([0.2] * 40, label=np.full(40, np.nan))
    assert resimulate(drive, lambda frame: 0.0, camera=False).interventions == 2
    assert compare(drive, lambda frame: 0.0).error == pytest.approx(0.2)


def test_open_loop_figures():
    drive = recording([0] * 10 + [0.4] * 10, time=np.r_[0:10, 20:30] / 10)
    answers = [0.1] * 10 + [0.2] * 7 + [0, -0.1, -0.1]
    comparison = compare(drive, lambda frame: answers[frame.frame_id - 1])
    assert comparison.error == pytest.approx((1 + 1.4 + 0.4 + 1) / 20)
    assert comparison.bend_error == pytest.approx(0.28)
    assert comparison.same_way == pytest.approx(0.7)


def test_a_straight_road_has_no_figures_for_bends():
    comparison = compare(recording([0.01] * 10), lambda frame: 0.0)
    assert (comparison.bend_error, comparison.same_way) == (None, None)


def test_taps_on_a_key_make_a_bend_but_a_wobble_does_not():
    assert bends(recording([0.8, 0, 0] * 10)).all()
    assert not bends(recording([0.3, -0.3] * 15)).any()


def test_smoothness_ignores_the_jump_at_a_reset():
    steps = [
        Step(0, 0.5, 0.0, 0),
        Step(1, 0.5, 0.2, 0),
        Step(2, 0.5, -1.0, 0, fresh=True),
        Step(3, 0.5, -0.8, 0),
    ]
    assert Score(steps).steering_rate == pytest.approx(0.4)


def test_the_worst_moments_are_separate_incidents_with_interventions_first():
    offsets = {2: 3.0, 3: 2.9, 10: -1.0, 16: 2.0}
    score = Score([Step(row, 1.0, 0, offsets.get(row, 0), intervention=row == 10) for row in range(20)])
    assert score.worst(3) == [10, 2, 16]
