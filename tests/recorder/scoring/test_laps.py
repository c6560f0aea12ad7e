import pytest
from hypothesis import given
from hypothesis import strategies as st

from msgs import UserError
from nodes.sim.teacher import Bearings
from nodes.sim.track import load_track
from nodes.sim.world import World
from recorder.scoring.courses import track_courses
from recorder.scoring.laps import FRAME_SECONDS, STUCK_SECONDS, TOW_METRES, DelayedCar, drive_laps

LAKE = load_track("lake")


def follow_the_middle(frame, car):
    return Bearings(LAKE, car.truth).steering(), 1.0


def drive(driver, **options):
    return drive_laps(World(LAKE), driver, camera=False, **options)


class NotingWorld:
    off_road = False

    def __init__(self):
        self.time, self.began = 0.0, {}

    def step(self, steering, throttle, seconds):
        self.began.setdefault(steering, self.time)
        self.time += seconds


@given(st.floats(0, 1))
def test_each_command_takes_hold_exactly_one_delay_after_its_frame(delay):
    car = DelayedCar(world := NotingWorld(), delay)
    for frame in range(30):
        car.advance((frame + 1, 0))
    assert world.time == pytest.approx(30 * FRAME_SECONDS)
    for frame in range(10):
        assert world.began[frame + 1] == pytest.approx(frame * FRAME_SECONDS + delay, abs=1e-6)


def test_a_good_driver_finishes_its_laps_unaided():
    score = drive(follow_the_middle, laps=2)
    assert score.interventions == 0 and score.mean_offset < 0.2
    assert score.steps[-1].pose.distance == pytest.approx(2 * LAKE.length, abs=1)


def test_a_long_delay_throws_the_same_driver_off():
    assert drive(follow_the_middle, delay=0.8).interventions > 0


def test_a_car_that_stands_still_is_towed_round_and_earns_no_autonomy():
    score = drive(lambda frame, car: (0.0, 0.0))
    assert score.interventions == pytest.approx(LAKE.length / TOW_METRES, rel=0.1)
    assert score.seconds == pytest.approx(score.interventions * STUCK_SECONDS, rel=0.05)
    assert score.autonomy < 0.05


@pytest.mark.parametrize("command", [(1.0, 1.0), (0.0, -1.0)], ids=["full lock", "backwards"])
def test_a_hopeless_drive_still_ends(command):
    assert drive(lambda frame, car: command).interventions > 50


def test_tracks_come_in_lists_ranges_and_both_directions():
    names = [course.name for course in track_courses(["lake,random:2-3", "random:3"], "both")]
    assert names == [f"{name}{way}" for name in ("lake", "random:2", "random:3") for way in ("", " reverse")]


@pytest.mark.parametrize("name", ["random:5-1", "random:1-99999999999"])
def test_a_senseless_range_is_refused(name):
    with pytest.raises(UserError, match=name):
        track_courses([name])
