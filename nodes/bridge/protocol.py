"""The text that crosses the simulator's socket: Socket.IO events, in the simulator's own dialect."""

import base64
import binascii
import json
import math
from typing import NamedTuple

import msgspec

from msgs import BadMessage, Frame, Telemetry, Truth
from msgs.codec import S
from msgs.images import check_jpeg
from nodes.vehicle import FULL_LOCK_DEGREES

OPEN, PING, PONG, CONNECT, EVENT = b"0", b"2", b"3", b"40", b"42"
GOODBYES = (b"41", b"1")
MANUAL = b'42["manual",{}]'
PING_SECONDS = 25
_FASTEST_MPH = 1000

Number = str | float


class _Telemetry(msgspec.Struct, omit_defaults=True):
    steering_angle: Number
    throttle: Number
    speed: Number
    image: str
    # Only the built-in simulator sends the rest, and `time` only in lock-step.
    left: str | None = None
    right: str | None = None
    time: float | None = None
    truth: Truth | None = None


class _Steer(msgspec.Struct):
    steering_angle: str
    throttle: str


class _Event(msgspec.Struct, array_like=True):
    name: str
    payload: msgspec.Raw = msgspec.Raw(b"null")


class BadPicture(BadMessage):
    """A telemetry whose numbers can still be used to stop the car."""

    def __init__(self, text: str, car: Telemetry) -> None:
        super().__init__(text)
        self.car = car


class Reading(NamedTuple):
    frame: Frame
    car: Telemetry
    simulated_time: float | None


def opening(sid: str) -> bytes:
    timing = {"pingInterval": PING_SECONDS * 1000, "pingTimeout": 60_000}
    return OPEN + json.dumps({"sid": sid, "upgrades": [], **timing}).encode()


def joined(sid: str) -> bytes:
    return CONNECT + json.dumps({"sid": sid}).encode()


def write_number(value: float) -> str:
    """With no decimal separator, so that every locale reads the same number."""
    return f"{round(value * 10_000)}E-4"


def read_number(text: Number) -> float:
    try:
        value = (
            float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-")) if isinstance(text, str) else text
        )
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise BadMessage(f"{str(text)[:20]!r} is not a number")
    return value


def write_steer(steering: float, throttle: float) -> bytes:
    return _write_event("steer", _Steer(write_number(steering), write_number(throttle)))


def read_steer(payload: msgspec.Raw) -> tuple[float, float]:
    steer = _decode(payload, _Steer)
    return read_number(steer.steering_angle), read_number(steer.throttle)


def read_event(packet: bytes) -> tuple[str, msgspec.Raw]:
    """An event's name, and its payload still unparsed, because a surplus frame never needs parsing."""
    event = _decode(memoryview(packet)[len(EVENT) :], _Event)
    return event.name, event.payload


def write_telemetry(frame: Frame, car: Telemetry, simulated_time: float | None) -> bytes:
    image, left, right = (
        jpeg and base64.b64encode(jpeg).decode() for jpeg in (frame.jpeg, frame.left, frame.right)
    )
    numbers = (f"{value:.4f}" for value in (car.steering * FULL_LOCK_DEGREES, car.throttle, car.speed))
    return _write_event("telemetry", _Telemetry(*numbers, image, left, right, simulated_time, car.truth))  # type: ignore


def read_telemetry(payload: msgspec.Raw) -> Reading | None:
    """None while a person holds W or S in the simulator, which then sends nothing of use."""
    if len(payload) < 8 and bytes(payload) in (b"null", b"{}", b'""'):
        return None
    fields = _decode(payload, _Telemetry)
    speed = read_number(fields.speed)
    if not 0 <= speed < _FASTEST_MPH:
        raise BadMessage(f"{speed} mph is not a speed")
    steering = min(max(read_number(fields.steering_angle) / FULL_LOCK_DEGREES, -1.0), 1.0)
    car = Telemetry(speed=speed, steering=steering, throttle=read_number(fields.throttle), truth=fields.truth)
    try:
        left, right = (_read_picture(side) if side else None for side in (fields.left, fields.right))
        frame = Frame(jpeg=_read_picture(fields.image), left=left, right=right, speed=speed)
    except BadMessage as error:
        raise BadPicture(str(error), car) from error
    return Reading(frame, car, fields.time)


def _write_event(name: str, payload: msgspec.Struct) -> bytes:
    return EVENT + msgspec.json.encode((name, payload))


def _decode(data: msgspec.Raw | memoryview, kind: type[S]) -> S:
    try:
        return msgspec.json.decode(data, type=kind)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise BadMessage(f"the simulator's JSON is unusable: {error}") from error


def _read_picture(text: str) -> bytes:
    try:
        return check_jpeg(binascii.a2b_base64(text))
    except BadMessage:
        raise
    except ValueError as error:
        raise BadMessage("the picture is not base64") from error
