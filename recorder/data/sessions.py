"""A session as a recording."""

import math
from array import array
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from msgs import BadMessage, Command, Frame, UserError
from msgs.codec import decode
from msgs.session import SessionReader, read_message
from nodes.camera import Camera
from recorder.data.pictures import picture_fault
from recorder.data.recording import CAMERAS, NO_PICTURE, Recording
from recorder.data.stores import Store

MAX_UNUSABLE_MESSAGES = 1000  # And more than the frames before them.


def _pictures_of(frame: Frame) -> tuple[bytes, bytes | None, bytes | None]:
    return frame.jpeg, frame.left, frame.right


@dataclass(frozen=True)
class SessionPictures:
    """A key is the offset of a frame in the file."""

    path: Path

    def read(self, key: int, camera: Camera) -> bytes:
        return _pictures_of(decode(read_message(self.path, key), Frame))[CAMERAS.index(camera)] or b""


def read_session(store: Store, name: str) -> Recording:
    path = store.on_disk(name)
    values, keys = array("d"), array("q")
    skipped: list[str] = []
    notes: list[str] = []
    frame, offset = None, 0
    reader = SessionReader(path)
    for entry in reader:
        try:
            if entry.topic == "frame":
                frame = None
                frame, offset = decode(entry.data, Frame), entry.offset
            elif entry.topic == "command" and frame is not None:
                row = _values(frame, decode(entry.data, Command))
                keys.extend(_keys(frame, offset, notes))
                values.extend(row)
                frame = None
        except BadMessage as error:
            skipped.append(f"byte {entry.offset:,}: {error}")
            if len(skipped) > max(MAX_UNUSABLE_MESSAGES, len(keys) // len(CAMERAS)):
                raise UserError(
                    f"{store.path / name} has over {MAX_UNUSABLE_MESSAGES:,} messages that cannot be used; "
                    f"the first is at {skipped[0]}."
                ) from error
    if reader.strange:
        skipped.append(f"{reader.strange:,} records are damaged, or not Tiller's")
    if reader.unread:
        skipped.append(f"the last {reader.unread:,} bytes are cut or damaged")
    if not reader.finished:
        notes.append("it was not closed, and is read up to its last whole frame")
    time, steering, label, pedal, speed, recovery = np.frombuffer(values).reshape(-1, 6).T
    return Recording(
        name=path.stem,
        path=store.path / name,
        marks_path=store.marks_path(name),
        origin=float(time.min()) if len(time) else 0.0,
        time=time,
        steering=steering,
        label=label,
        throttle=np.maximum(pedal, 0),
        brake=np.maximum(-pedal, 0),
        speed=speed,
        recovery=recovery > 0,
        excluded=np.zeros(len(time), bool),
        keys=np.frombuffer(keys, np.int64).reshape(-1, len(CAMERAS)),
        pictures=SessionPictures(path),
        skipped=tuple(skipped),
        notes=tuple(notes),
    )


def _values(frame: Frame, command: Command) -> tuple[float, ...]:
    if command.frame_id != frame.frame_id:
        raise BadMessage(f"frame {frame.frame_id} has no command")
    numbers = (frame.stamp, frame.speed, command.steering, command.throttle, command.label or 0)
    if not all(map(math.isfinite, numbers)):
        raise BadMessage(f"frame {frame.frame_id} has a value that is not a number")
    label = math.nan if command.label is None or command.driver == "model" else command.label
    label = math.copysign(1, label) if abs(label) > 1 else label
    return frame.stamp, command.steering, label, command.throttle, frame.speed, command.mode == "recovery"


def _keys(frame: Frame, offset: int, notes: list[str]) -> list[int]:
    keys = []
    for camera, picture in zip(CAMERAS, _pictures_of(frame), strict=True):
        if picture is not None and (fault := picture_fault(picture)):
            problem = f"the {camera} picture of frame {frame.frame_id} {fault}"
            if camera == "center":
                raise BadMessage(problem)
            notes.append(problem)
            picture = None
        keys.append(NO_PICTURE if picture is None else offset)
    return keys
