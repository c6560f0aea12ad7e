import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from nodes.camera import BONNET_ROW, OFFSETS, road_to_pixels
from recorder.viewpoint import nearest_camera, warp

SHIFTS, YAWS = st.floats(-2.5, 2.5), st.floats(-0.6, 0.6)
NOISE = np.random.default_rng(0).integers(0, 256, (160, 320, 3), np.uint8)
# Each pixel holds its own column and row, so a warped copy says where every pixel came from.
COORDINATES = np.dstack([*np.meshgrid(np.arange(320), np.arange(160)), np.zeros((160, 320))]).astype("f4")


def pixel_of(ahead, right):
    return road_to_pixels(np.array([ahead]), np.array([right]))[0]


@given(SHIFTS, YAWS, st.floats(4, 30), st.floats(-3, 3))
def test_a_spot_on_the_road_appears_where_the_moved_camera_would_see_it(shift, yaw, ahead, right):
    import cv2

    cos, sin = math.cos(yaw), math.sin(yaw)
    real = pixel_of(ahead * cos - right * sin, shift + ahead * sin + right * cos)
    assume(1 < real[0] < 318 and 65 < real[1] < BONNET_ROW - 2)
    found = cv2.getRectSubPix(warp(COORDINATES, shift, yaw), (1, 1), tuple(pixel_of(ahead, right)))
    assert found[0, 0, :2] == pytest.approx(real, abs=0.1)


@given(SHIFTS, YAWS)
def test_the_sky_ignores_the_shift_and_the_bonnet_stays_put(shift, yaw):
    warped = warp(NOISE, shift, yaw)
    assert np.array_equal(warped[:64], warp(NOISE, 0, yaw)[:64])
    assert np.array_equal(warped[BONNET_ROW:], NOISE[BONNET_ROW:])
    assert warp(COORDINATES, shift, yaw)[:BONNET_ROW, :, 1].max() < BONNET_ROW


@given(SHIFTS, YAWS, st.integers(0, 159), st.integers(1, 160))
def test_chosen_rows_match_the_whole_warp(shift, yaw, first, count):
    last = min(first + count, 160)
    part = warp(COORDINATES, shift, yaw, (first, last))
    assert np.allclose(part[first:last], warp(COORDINATES, shift, yaw)[first:last], atol=0.1)
    assert not part[:first].any() and not part[last:].any()


def test_no_move_changes_nothing():
    assert np.array_equal(warp(NOISE, 0, 0), NOISE)


def test_the_nearest_camera_is_chosen_among_those_present():
    assert [nearest_camera(shift) for shift in (-2, -0.3, 0.3, 0.5)] == ["left", "center", "center", "right"]
    assert nearest_camera(OFFSETS["right"], ["center", "left"]) == "center"
