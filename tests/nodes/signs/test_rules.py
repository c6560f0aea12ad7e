import math
from types import SimpleNamespace

import numpy as np
import pytest

from msgs import Controls, Sign, Steering, Telemetry
from nodes.control.failsafe import Failsafe
from nodes.control.rules import Rules
from nodes.control.speed import Speed
from nodes.sim.car import Car
from nodes.vehicle import MPH

LIMIT_20, LIMIT_30, END_OF_80, YIELD, STOP, END = 0, 1, 6, 13, 14, 32
CRUISE_KMH = 25 * MPH * 3.6


def speed_node(**parameters):
    node, sent = Speed(**parameters), []
    node.throttle.deliver, node.sign.connected = sent.append, True
    node.setup()
    return node, sent


def drive(signs, grade=0.0, rate=15, seconds=50, glimpse=None):
    """Metres and signed km/h on a straight road, with each sign seen from 13 m to 5 m.

    A `glimpse` is a place from which a stop sign is seen early, and the distance that it is taken to be at.
    """
    (node, sent), failsafe, car, rows = speed_node(), Failsafe(), Car(0j, 0.0), []
    for frame in range(1, seconds * rate):
        rows.append((car.place.real, car.velocity * 3.6))
        telemetry = Telemetry(speed=abs(car.velocity) / MPH, stamp=frame / rate, frame_id=frame)
        node.receive("telemetry", telemetry)
        for place, number in signs.items():
            if 5 < (ahead := place - car.place.real - 1) < 13:
                node.receive("sign", Sign(number=number, ahead=ahead, stamp=telemetry.stamp))
        if glimpse and glimpse[0] < car.place.real < glimpse[0] + 9:
            node.receive("sign", Sign(number=STOP, ahead=glimpse[1], stamp=telemetry.stamp))
        car.drive(0, failsafe.command(telemetry, Steering(value=0), sent[-1]).throttle, grade, 1 / rate)
    return np.array(rows).T


@pytest.mark.parametrize("grade", [-0.12, 0, 0.12])
def test_each_limit_holds_from_its_sign_to_the_next(grade):
    metres, kmh = drive({80: LIMIT_20, 120: YIELD, 160: LIMIT_30, 240: END}, grade)
    for start, end, limit in (80, 161, 20), (160, 241, 30):
        stretch = kmh[(metres >= start) & (metres < end)]
        assert limit - 2 < np.median(stretch) and stretch.max() <= limit
    assert kmh[-1] == pytest.approx(CRUISE_KMH, abs=1.5)


def test_other_signs_change_nothing():
    others = [number for number in range(43) if number not in (LIMIT_20, LIMIT_30, STOP)]
    signs = {30 + 10 * index: number for index, number in enumerate(others)}
    assert np.array_equal(drive(signs), drive({}))


def speed_after(seen):
    """The mph allowed long after these sightings, which map frames to signs."""
    rules = Rules()
    for frame in range(200):
        speed = rules.demand(frame / 15, 11).speed
        if frame in seen:
            rules.hear(Sign(number=seen[frame], ahead=10, stamp=frame / 15))
    return speed


def test_a_glimpse_of_an_end_of_limit_ends_nothing():
    assert speed_after({1: LIMIT_20} | dict.fromkeys(range(20, 25), END)) < 20 / 1.609


def test_one_sign_does_not_vouch_for_a_glimpse_of_another():
    assert speed_after({frame: END if frame > 21 else LIMIT_20 for frame in range(25)}) < 20 / 1.609


def test_a_glimpse_of_a_limit_outlasts_the_end_of_limit_just_before_it():
    assert speed_after({frame: LIMIT_20 if frame > 21 else END for frame in range(25)}) < 20 / 1.609


def test_the_end_of_another_limit_leaves_this_one():
    assert drive({40: LIMIT_20, 80: END_OF_80})[1][-1] < 20


@pytest.mark.parametrize("rate", [10, 15, 60])
@pytest.mark.parametrize("grade", [-0.1, 0, 0.16])
def test_the_car_stops_once_before_each_stop_sign_and_never_rolls_back(grade, rate):
    metres, kmh = drive({80: STOP, 160: STOP}, grade, rate)
    resting = metres[(abs(kmh) < 0.5) & (metres > 10)]
    for sign in 80, 160:
        assert 1 <= np.count_nonzero((resting > sign - 6) & (resting < sign - 1)) / rate < 2.5
    assert set(np.ceil(resting / 10)) == {8, 16}
    assert kmh[metres > 10].min() > -0.3
    assert kmh[-1] == pytest.approx(CRUISE_KMH, abs=1.5)


def test_a_stop_sign_that_first_seemed_near_is_still_stopped_at():
    metres, kmh = drive({80: STOP}, glimpse=(52, 13))
    assert 74 < metres[(kmh < 0.5) & (metres > 10)].min() < 79


@pytest.mark.parametrize("grade", [0, 0.1])
def test_after_braking_too_early_the_car_rolls_on_to_the_sign(grade):
    metres, kmh = drive({80: STOP}, grade, glimpse=(58, 11))
    assert metres[(kmh < 0.5) & (metres > 10)] == pytest.approx(76, abs=1)


def test_a_slope_too_steep_to_stop_on_does_not_hold_the_car_for_ever():
    assert drive({80: STOP}, grade=-0.25)[1][-1] > 30


@pytest.mark.parametrize(("later", "limited"), [(10.9, True), (11.2, False), (3.0, False)])
def test_limits_are_forgotten_when_time_jumps(later, limited):
    rules = Rules()
    rules.demand(10.0, 20)
    rules.hear(Sign(number=LIMIT_20, ahead=10, stamp=10.0))
    assert rules.demand(10.1, 20).speed < 20 / 1.609
    rules.hear(Sign(number=LIMIT_20, ahead=9, stamp=10.1))
    assert (rules.demand(later, 20).speed < math.inf) == limited


def test_a_persons_pedal_overrules_a_stop_sign():
    node, sent = speed_node()
    node.receive("telemetry", Telemetry(speed=20, stamp=1.0, frame_id=1))
    node.receive("sign", Sign(number=STOP, ahead=8, stamp=1.0))
    node.receive("telemetry", Telemetry(speed=20, stamp=1.1, frame_id=2))
    node.receive("person", Controls(pedal=0.7))
    node.receive("telemetry", Telemetry(speed=20, stamp=1.2, frame_id=3))
    assert sent[1].value < 0 and sent[2].value == 0.7


def test_in_real_time_the_throttle_never_waits_for_signs():
    node, sent = speed_node()
    for frame in 1, 2, 3:
        node.receive("telemetry", Telemetry(speed=20, stamp=frame / 15, frame_id=frame))
    assert [throttle.frame_id for throttle in sent] == [1, 2, 3]


def lockstep(order):
    """The throttles for car frames `c1`... and words `s1`..., each of which tells of a limit."""
    (node, sent), alarms = speed_node(realtime=False), {}
    node.host = SimpleNamespace(alarm=lambda seconds, callback: alarms.update({callback: seconds}))
    for event in order.split():
        if event == "timeout":
            (callback,) = [callback for callback, seconds in alarms.items() if seconds]
            callback()
        elif (header := {"frame_id": int(event[1]), "stamp": int(event[1]) / 15}) and event[0] == "c":
            node.receive("telemetry", Telemetry(speed=20, **header))
        else:
            node.receive("sign", Sign(number=LIMIT_20, ahead=12, **header))
    return [(throttle.frame_id, throttle.value > 0) for throttle in sent]


@pytest.mark.parametrize("order", ["s1 c1 s2 c2", "c1 s1 c2 s2", "c1 c2 s1 s2"])
def test_in_lockstep_the_order_of_arrival_changes_nothing(order):
    assert lockstep(order) == [(1, True), (2, False)]


def test_in_lockstep_a_silent_sign_node_is_waited_for_only_once():
    assert lockstep("c1 c2") == [(1, True)]
    assert lockstep("c1 c2 timeout c3") == [(1, True), (2, True), (3, True)]
    assert len(lockstep("c1 c2 timeout c3 s3 c4 c5")) == 4
