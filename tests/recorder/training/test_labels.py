import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nodes.camera import AHEAD_OF_ORIGIN
from nodes.vehicle import curvature_of
from recorder.training.labels import aim_points, steering_towards
from recorder.training.recipe import Labels
from tests.recorder.training.drives import numbers_only

PATH = Labels(source="path")


def labels_of(recording):
    return steering_towards(aim_points(recording, PATH), 0, 0)


@given(st.floats(-1, 1), st.floats(0, 30))
def test_a_steady_wheel_is_its_own_label(steering, speed):
    assert labels_of(numbers_only([steering] * 40, speed)) == pytest.approx(steering, abs=1e-6)


def test_tapping_a_key_teaches_what_a_wheel_would():
    taps = np.tile([0.0, 0.0, 0.0, 0.8], 50)
    assert labels_of(numbers_only(taps))[:150] == pytest.approx(0.2, abs=0.05)


def test_a_path_does_not_run_on_into_the_next_clip():
    time = np.concatenate([np.arange(10), np.arange(100, 110)]) / 15
    clips = [0.5] * 10 + [-0.5] * 10
    assert labels_of(numbers_only(clips, time=time)) == pytest.approx(clips)


def test_a_path_does_not_run_on_into_an_excluded_crash():
    recording = numbers_only([0.1] * 20 + [1.0] * 20, excluded=np.arange(40) >= 20)
    assert labels_of(recording)[:20] == pytest.approx(0.1)


def test_the_teacher_counts_and_not_a_model_that_was_driving():
    label = np.array([0.3] * 20 + [np.nan] * 20)
    labels = labels_of(numbers_only([-0.6] * 40, label=label))
    assert labels[:20] == pytest.approx(0.3)
    assert np.isnan(labels[20:]).all()


def test_a_recovery_keeps_the_full_force_of_its_steering():
    steering = np.linspace(0.6, -0.2, 20)
    assert labels_of(numbers_only(steering, recovery=np.ones(20, bool))) == pytest.approx(steering)


@given(st.floats(-2, 2), st.floats(-0.2, 0.2), st.floats(-2, 2))
def test_the_label_of_any_pose_drives_through_the_aim(shift, yaw, right):
    aim, facing = 10 + 1j * right, np.exp(1j * yaw)
    curvature = curvature_of(steering_towards(np.array(aim), shift, yaw))
    car = AHEAD_OF_ORIGIN + 1j * shift - AHEAD_OF_ORIGIN * facing
    path = car + np.cumsum(facing * np.exp(1j * curvature * np.arange(0, 15, 0.01)) * 0.01)
    assert np.abs(path - aim).min() < 0.03
