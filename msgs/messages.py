"""What nodes say to each other.

Steering runs from -1 (left) to 1 (right), throttle from -1 (brake) to 1, and speed is in mph.
"""

from typing import Any, Literal

import numpy as np
from msgspec import Struct

from msgs.images import decode_image

Driver = Literal["model", "expert", "person"]
# "drift" is the expert leaving the line on purpose, which nobody should learn.
Mode = Literal["normal", "recovery", "drift"]


class Message(Struct, kw_only=True):
    """The header. `Output.publish` fills it in from the message being handled."""

    seq: int = 0
    frame_id: int = 0
    stamp: float = 0.0


class Frame(Message, kw_only=True):
    """One camera picture. Only the built-in simulator and recordings have side cameras."""

    jpeg: bytes = b""
    left: bytes | None = None
    right: bytes | None = None
    speed: float = 0.0
    pixels: np.ndarray | None = None  # Stands in for `jpeg` when training has altered the picture.

    def image(self) -> np.ndarray:
        """The centre picture as 160 x 320 RGB bytes."""
        return decode_image(self.jpeg) if self.pixels is None else self.pixels


class Truth(Struct, kw_only=True):
    """Where the car really is, in metres and radians. Only the built-in simulator knows."""

    track: str
    reverse: bool
    x: float
    y: float
    heading: float  # Anticlockwise from the x axis.
    distance: float  # Along the track since the start, over all laps.
    offset: float  # To the right of the road's middle.
    laps: int
    off_road: bool


class Telemetry(Message, kw_only=True):
    """What the car was doing when a frame was taken."""

    speed: float
    steering: float = 0.0
    throttle: float = 0.0
    truth: Truth | None = None


class Tensor(Message, kw_only=True):
    """A frame as the network takes it, without the batch axis."""

    data: np.ndarray


class Steering(Message, kw_only=True):
    """One driver's wish. `label` is what a teacher wants learnt, so a model never sets it."""

    value: float
    label: float | None = None
    driver: Driver = "model"
    mode: Mode = "normal"


class Throttle(Message, kw_only=True):
    value: float


class Controls(Message, kw_only=True):
    """A person's hands and feet, repeated many times a second while held. None means let go."""

    steering: float | None = None
    pedal: float | None = None
    mode: Mode = "normal"


class Command(Message, kw_only=True):
    """What the car was told in answer to a frame. `driver` is None if the bridge had to stop it."""

    steering: float
    throttle: float
    label: float | None = None
    driver: Driver | None = None
    mode: Mode = "normal"
    delay: float = 0.0  # Seconds from the frame's arrival to this answer.


class Sign(Message, kw_only=True):
    """The sign node's word on one frame: a sign seen in several frames running, or `number` None for none."""

    number: int | None = None  # Its class in GTSRB.
    name: str = ""
    box: tuple[int, int, int, int] = (0, 0, 0, 0)  # Left, top, width and height, in the frame's pixels.
    confidence: float = 0.0
    ahead: float = 0.0  # Metres from the camera, judged by its size.


class Link(Message, kw_only=True):
    """Where the bridge listens, and whether a simulator is on the line."""

    port: int
    connected: bool


class RecordControl(Message, kw_only=True):
    """An order to the recorder. `discard` leaves out the last five seconds; `restore` undoes one discard."""

    action: Literal["start", "pause", "discard", "restore"]
    since: float | None = None  # Makes `discard` leave out all that is later than this stamp instead.


class RecordStatus(Message, kw_only=True):
    """The recorder's state. `frames`, `recovery` and `histogram` do not count what was discarded."""

    recording: bool
    session: str | None = None  # The file's path, from the first saved frame on.
    frames: int = 0
    recovery: int = 0
    discarded: int = 0
    can_restore: bool = False
    histogram: list[int] = []  # Frames with a label, in equal bins of steering from -1 to 1.


class EdgeHealth(Struct, kw_only=True):
    """One input over the last report period; the counts run from the start."""

    topic: str
    publisher: str
    rate: float = 0.0
    delay: float = 0.0  # Mean seconds from publishing to handling.
    lost: int = 0
    skipped: int = 0  # Passed over for a newer message, on a `latest` input.


class NodeHealth(Struct, kw_only=True):
    name: str
    type: str
    state: Literal["starting", "running", "stopped", "failed"] = "starting"
    status: str = ""
    refused: int = 0
    restarts: int = 0
    parameters: dict[str, Any] = {}
    edges: list[EdgeHealth] = []


class Health(Message, kw_only=True):
    """The whole graph's state, which the launcher publishes on the topic `health`."""

    nodes: list[NodeHealth]
    changes: int = 0  # How many requests to change the graph have been dealt with.
    notice: str = ""  # Why the last of them was refused, if it was.
