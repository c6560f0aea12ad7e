import pytest

from nodes.control.cruise import Cruise
from nodes.sim.teacher import Bearings
from nodes.sim.track import load_track
from nodes.sim.world import World


def lake_at(station):
    world = World(load_track("lake"))
    world.station = station
    world.put_back()
    return world


def laps_driven(track, throttle):
    world = World(track)
    while not (car := world.telemetry()).truth.laps and world.time < 200:
        world.step(Bearings(track, car.truth).steering(), throttle(car.speed, world.time), 0.1)
        assert not world.off_road or world.car.velocity < 0
    return car.truth.laps


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize(("name", "flat"), [("lake", True), ("mountain", False), ("jungle", False)])
def test_a_fixed_throttle_stalls_on_hills_that_the_controller_climbs(name, flat, reverse):
    track, cruise = load_track(name, reverse), Cruise(0.15, 0.08)
    assert laps_driven(track, lambda speed, now: 0.2) == flat
    assert laps_driven(track, lambda speed, now: cruise.throttle(20, speed, now)) == 1


@pytest.mark.parametrize("side", [-1, 1])
def test_the_car_is_off_the_road_once_its_middle_crosses_the_edge_line(side):
    world = lake_at(260)
    while not world.off_road:
        world.step(0.3 * side, 0.2, 0.02)
    assert world.telemetry().truth.offset == pytest.approx(3.9 * side, abs=0.1)
    speed, distance = world.car.velocity, world.telemetry().truth.distance
    world.put_back()
    truth = world.telemetry().truth
    assert (truth.offset, truth.off_road, truth.distance, world.car.velocity) == (0, False, distance, speed)


@pytest.mark.parametrize("seconds", [0.02, 4.0])
def test_the_bridge_wall_stops_the_car_however_long_the_step(seconds):
    world = lake_at(700)
    while not world.off_road:
        world.step(0.3, 1, seconds)
    assert world.car.velocity == 0
    assert world.offset == pytest.approx(12.5 / 2 - 2.43 / 2)


def test_reversing_over_the_start_earns_no_lap():
    world = World(load_track("lake"))
    for throttle, seconds in (-1, 3), (1, 3):
        world.step(0, throttle, seconds)
        assert world.telemetry().truth.laps == 0
    assert world.telemetry().truth.distance > 0
