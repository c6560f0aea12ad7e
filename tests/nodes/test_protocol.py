import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from msgs import BadMessage
from nodes.bridge import protocol
from tests import dialect

json_values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=5,
)


def read(packet):
    return protocol.read_telemetry(protocol.read_event(packet.encode())[1])


@given(st.floats(-1, 1), st.floats(-1, 1))
def test_commands_have_no_decimal_separator(steering, throttle):
    written = dialect.read_steer(protocol.write_steer(steering, throttle).decode())
    assert written == pytest.approx((steering, throttle), abs=5.1e-5)


@given(st.floats(0, 31), st.floats(-25, 25), st.booleans())
def test_telemetry_reads_alike_with_points_and_commas(speed, degrees, comma):
    frame, car, _ = read(dialect.telemetry(dialect.grey(), speed, degrees, comma=comma))
    assert (car.speed, car.steering) == pytest.approx((speed, degrees / 25), abs=1e-4)
    assert frame.jpeg == dialect.grey()


@given(
    st.sampled_from(["speed", "steering_angle", "throttle", "image", "time", "truth", "left"]), json_values
)
def test_any_field_is_refused_or_read_as_something_sane(field, value):
    name, fields = json.loads(dialect.telemetry(dialect.grey())[2:])
    with contextlib.suppress(BadMessage):
        _, car, _ = read("42" + json.dumps([name, fields | {field: value}]))
        assert 0 <= car.speed < 1000 and -1 <= car.steering <= 1


@given(st.text())
def test_any_text_is_refused_or_says_nothing(text):
    with contextlib.suppress(BadMessage):
        assert read(f'42["telemetry",{text}]') is None


def test_deep_nesting_is_refused():
    with pytest.raises(BadMessage):
        read('42["telemetry",' + "[" * 200_000 + "]" * 200_000 + "]")
