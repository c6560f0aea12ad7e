import hashlib
import subprocess
import sys

import numpy as np
import pytest

from nodes.camera import AHEAD_OF_ORIGIN, BONNET_ROW, OFFSETS, road_to_pixels
from nodes.sim.track import load_track
from nodes.sim.world import World
from tests.commands import ENVIRONMENT


def standing(name, station, reverse=False):
    world = World(load_track(name, reverse))
    world.station = station
    world.put_back()
    return world


def colour_at(world, station, offset, camera="center"):
    """The pixel in which the real, pitched camera would see a place on a flat road."""
    local = (world.track.place(station, offset) - world.car.place) / world.track.direction(world.station)
    ahead, right = np.array([[local.real - AHEAD_OF_ORIGIN], [-local.imag - OFFSETS[camera]]])
    column, row = road_to_pixels(ahead, right)[0].round().astype(int)
    return world.image(camera)[row, column].astype(int)


@pytest.mark.parametrize("camera", OFFSETS)
@pytest.mark.parametrize("station", [260, 1131], ids=["straight", "over the lap's join"])
def test_the_edge_line_is_where_the_measured_camera_would_see_it(camera, station):
    world, offsets = standing("lake", station), np.arange(-4.5, -3.3, 0.05)
    colours = np.array([colour_at(world, station + 7.5, offset, camera) for offset in offsets])
    yellowness = colours[:, 1] - colours[:, 2]
    assert yellowness.max() > 35
    assert offsets[yellowness > 0.8 * yellowness.max()].mean() == pytest.approx(-3.9, abs=0.1)


def test_the_lake_has_its_landmarks():
    red, green, _ = colour_at(bridge := standing("lake", 710), 720, 0)
    assert red > green + 12
    assert colour_at(bridge, 720, 6.9).max() < 25  # The black wall hides this.
    for reverse, way in (False, 1), (True, -1):
        red, _, blue = colour_at(standing("lake", way * 854 - 8, reverse), way * 854, way * 4.5)
        assert red > blue + 50  # Dirt, where the kerb would be.


def test_each_camera_sees_the_bonnet_in_its_own_place():
    worlds = standing("lake", 260), standing("lake", 710)
    for camera, middle in ("center", 152), ("left", 258), ("right", 55):
        first, second = (world.image(camera)[BONNET_ROW:] for world in worlds)
        assert np.nonzero((first == second).all(axis=2))[1].mean() == pytest.approx(middle, abs=8)


def test_a_hill_ahead_rises_above_the_horizon(tmp_path):
    def top_of_road(height):
        path = tmp_path / f"{height}.yaml"
        path.write_text(
            f"corners: [{{x: 0, y: 0}}, {{x: 90, y: 0}}, {{x: 200, y: 0, height: {height}}},"
            " {x: 200, y: 200}, {x: 0, y: 200}]\nlook: {road: [255, 0, 255], trees: 0}",
            encoding="utf-8",
        )
        red, green, blue = standing(str(path), 80).image().transpose(2, 0, 1).astype(int)
        return np.nonzero(np.minimum(red, blue) > green + 80)[0].min()

    assert top_of_road(0) in range(64, 68)
    assert top_of_road(20) < 52


def test_a_picture_is_the_same_in_another_process_and_after_other_pictures():
    code = (
        "import hashlib; from nodes.sim.track import load_track; from nodes.sim.world import World;"
        "print(hashlib.sha256(World(load_track('random:5', signs=True)).image()).hexdigest())"
    )
    elsewhere = subprocess.check_output([sys.executable, "-c", code], env=ENVIRONMENT, text=True)
    world = World(load_track("random:5", signs=True))
    for heading in range(6):
        world.renderer.image(world.track.place(100 * heading), heading, "left")
    assert hashlib.sha256(world.image()).hexdigest() == elsewhere.strip()


def test_the_cameras_work_far_from_the_road():
    world = World(load_track("mountain"))
    for _ in range(40):
        world.car.place += 20 + 10j
        assert world.image().shape == (160, 320, 3)
