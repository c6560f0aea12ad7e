import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from launch.loading import load_graph
from launch.runner import Runner
from msgs import Controls, Steering, Telemetry, Throttle
from nodes.control.arbiter import Arbiter
from nodes.control.failsafe import Failsafe
from nodes.control.speed import Speed
from nodes.sim.car import Car
from nodes.vehicle import MPH, curvature_of, pursue, steering_for


def wire(node, *connected):
    """Set a node up by itself, and return the list that its messages go into."""
    sent = []
    for port in node.outputs.values():
        port.deliver = sent.append
    for name in connected:
        node.inputs[name].connected = True
    node.setup()
    return sent


def cruise(seconds, grade=lambda now: 0.0, rate=15, steering=0.0, **parameters):
    """The mph at each step."""
    node, car, speeds = Speed(**parameters), Car(0j, 0.0), []
    sent = wire(node)
    for step in range(seconds * rate):
        speeds.append(abs(car.velocity) / MPH)
        node.receive(
            "telemetry", Telemetry(speed=speeds[-1], steering=steering, stamp=step / rate, frame_id=1)
        )
        car.drive(0.0, sent[-1].value, grade(step / rate), 1 / rate)
    return speeds


@pytest.mark.parametrize("rate", [8, 15, 60])
@pytest.mark.parametrize("grade", [0.0, 0.25, -0.15])
def test_the_set_speed_is_held_on_hills_at_any_frame_rate(rate, grade):
    speeds = cruise(30, lambda now: grade, rate, speed=20)
    assert speeds[-5 * rate :] == pytest.approx([20] * 5 * rate, abs=0.7)


def test_a_hill_too_steep_to_climb_winds_nothing_up():
    assert max(cruise(60, lambda now: 0.66 if 10 < now < 40 else 0.0, speed=15)) < 20


def test_sharp_steering_slows_the_car():
    assert cruise(20, steering=1.0)[-1] < 15 < 24 < cruise(20, steering=0.05)[-1]


@given(st.floats(1, 30), st.sampled_from([4, 15, 50]), st.integers(1, 30))
def test_a_stop_neither_reverses_nor_latches_the_brake(mph, rate, steps_stopping):
    car, failsafe, slowest = Car(0j, 0.0, mph * MPH), Failsafe(), 0.0
    for step in range(steps_stopping + 4 * rate):
        fresh = step >= steps_stopping
        telemetry = Telemetry(speed=abs(car.velocity) / MPH, stamp=step / rate)
        command = failsafe.command(telemetry, Steering(value=0) if fresh else None, Throttle(value=1))
        car.drive(0.0, command.throttle, 0.0, 1 / rate)
        slowest = min(slowest, car.velocity)
    assert slowest > -0.05
    assert car.velocity > 20 * MPH


@given(st.floats(1, 30), st.sampled_from([4, 15, 50]))
def test_a_stop_ends_at_rest(mph, rate):
    car, failsafe = Car(0j, 0.0, mph * MPH), Failsafe()
    for step in range(8 * rate):
        telemetry = Telemetry(speed=abs(car.velocity) / MPH, stamp=step / rate)
        car.drive(0.0, failsafe.command(telemetry, None, None).throttle, 0.0, 1 / rate)
    assert abs(car.velocity) < 0.4 * MPH


@given(st.floats(), st.floats())
def test_no_answer_makes_a_wild_command(steering, throttle):
    command = Failsafe().command(Telemetry(speed=20), Steering(value=steering), Throttle(value=throttle))
    assert -1 <= command.steering <= 1 and -1 <= command.throttle <= 1
    assert command.driver is None or math.isfinite(steering)


def test_a_model_cannot_label_its_own_driving():
    assert (
        Failsafe().command(Telemetry(speed=1), Steering(value=0, label=0.5), Throttle(value=0)).label is None
    )


@given(st.floats(-1, 1))
def test_steering_and_curvature_are_inverses(steering):
    assert steering_for(curvature_of(steering)) == pytest.approx(steering, abs=1e-9)


@given(st.floats(8, 500), st.floats(0.05, 1.5))
def test_pursuit_finds_the_arc_through_a_point(radius, angle):
    steering = pursue(radius * math.sin(angle), radius * (1 - math.cos(angle)))
    assert curvature_of(steering) == pytest.approx(1 / radius)


def test_a_person_takes_the_wheel_and_gives_it_back():
    arbiter = Arbiter()
    sent = wire(arbiter, "model", "person")
    for frame, hands in enumerate([None, 0.5, None], 1):
        arbiter.receive("person", Controls(steering=hands))
        arbiter.receive("model", Steering(value=-0.1, frame_id=frame, stamp=frame / 15))
    assert [(s.frame_id, s.driver, s.mode, s.value, s.label) for s in sent] == [
        (1, "model", "normal", -0.1, None),
        (2, "person", "recovery", 0.5, 0.5),
        (3, "model", "normal", -0.1, None),
    ]


def test_a_person_who_vanishes_at_the_controls_stops_the_car():
    arbiter, speed = Arbiter(), Speed()
    steered, throttled = wire(arbiter, "model", "person"), wire(speed, "person")
    for node in (arbiter, speed):
        node.receive("person", Controls(steering=0.5, pedal=0.7))
    for frame in range(1, 16):
        arbiter.receive("model", Steering(value=-0.1, frame_id=frame, stamp=frame / 15))
        speed.receive("telemetry", Telemetry(speed=20, frame_id=frame, stamp=frame / 15))
    assert [s.value for s in steered] == [0.5] * 5
    assert throttled[0].value == 0.7 and throttled[-1].value < 0


def test_the_runner_repeats_to_the_bit():
    def throttles():
        with Runner([load_graph("drive.yaml").members["speed"]]) as runner:
            cars = (Telemetry(speed=20 + step / 7, stamp=step / 15, frame_id=step + 1) for step in range(50))
            return [runner.feed({"telemetry": car})["throttle"] for car in cars]

    assert throttles() == throttles()
    assert throttles()[-1].frame_id == 50
