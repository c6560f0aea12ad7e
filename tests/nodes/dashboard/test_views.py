import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from msgs import Tensor
from nodes.camera import ABOVE_ROAD, AHEAD_OF_ORIGIN, PROJECTION
from nodes.dashboard.views import path_edges, tensor_picture
from nodes.sim.car import Car


@given(st.floats(-1, 1))
def test_the_path_is_where_the_car_goes(steering):
    car, places = Car(0j, 0.0, 5.0), []
    for _ in range(500):
        car.drive(steering, 0.1, 0.0, 0.01)
        places.append(car.place)
    sides = []
    for edge in path_edges(steering):
        right, down, ahead = np.linalg.solve(PROJECTION, np.c_[edge, np.ones(len(edge))].T)
        sides.append(ahead * ABOVE_ROAD / down + AHEAD_OF_ORIGIN - 1j * right * ABOVE_ROAD / down)
    middle = np.mean(sides, axis=0)
    assert len(middle) > 3 and abs(middle[:, None] - places).min(axis=1).max() < 0.25


def test_a_wild_steering_still_has_a_path():
    assert path_edges(math.nan) == path_edges(0) and path_edges(1e9) == path_edges(1)


@given(arrays.arrays(st.sampled_from("?BhfF"), arrays.array_shapes(min_dims=0, max_dims=4, min_side=0)))
def test_any_tensor_can_be_shown(data):
    picture = tensor_picture(Tensor(data=data))
    assert picture["shape"] == data.shape
    if "pixels" in picture:
        assert picture["size"][2] in (1, 3) and len(picture["pixels"]) == math.prod(picture["size"])


def test_a_scaled_tensor_is_stretched_and_a_large_one_thinned():
    assert tensor_picture(Tensor(data=np.array([[-1.0, 0, 3]])))["pixels"] == bytes([0, 64, 255])
    assert tensor_picture(Tensor(data=np.zeros((1024, 1024, 4), np.uint8)))["size"] == (256, 256, 3)
