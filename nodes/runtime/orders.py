"""What the launcher and a node's process tell each other, as JSON lines on its standard input and output."""

from typing import Any

from msgspec import Struct

from msgs.messages import EdgeHealth
from nodes.api import Queue

BEAT_SECONDS = 0.25


class Remote(Struct, frozen=True):
    """An address that other hosts can reach, and the secret that they all share."""

    endpoint: str
    key: str


class Subscription(Struct):
    port: str
    tag: bytes  # Marks this edge's messages. Nobody outside the run can guess it.
    topic: str
    publisher: str
    queue: Queue


class Route(Struct, frozen=True):
    """Where one output's messages go."""

    port: str
    tag: bytes
    endpoint: str
    key: str | None = None  # Set if the endpoint is on another host.
    rate: float = 0.0
    holds: bool = False  # Wait for a reader that has fallen behind, rather than drop the message.


class Assignment(Struct, tag=True):
    """The first order: which node to be."""

    type_name: str
    parameters: dict[str, Any]
    subscriptions: list[Subscription]
    run_folder: str
    endpoint: str
    remote: Remote | None = None
    rejoining: bool = False  # So messages from before its time are not its losses.


class Connect(Struct, tag=True):
    routes: list[Route]


class Adjust(Struct, tag=True):
    parameters: dict[str, Any]


class Start(Struct, tag=True):
    pass


class Stop(Struct, tag=True):
    pass


class Leave(Struct, tag=True):
    """Nobody is waiting for this node's last messages any more."""


Order = Assignment | Connect | Adjust | Start | Stop | Leave


class Ready(Struct, tag=True):
    endpoint: str


class Beat(Struct, tag=True):
    status: str = ""
    refused: int = 0
    edges: list[EdgeHealth] = []


class Summary(Struct, tag=True):
    text: str


class Finish(Struct, tag=True):
    ok: bool


class Change(Struct, tag=True):
    overrides: list[str]


class Mistake(Struct, tag=True):
    """A user's mistake, which a restart would not mend."""

    text: str


class Done(Struct, tag=True):
    pass


Report = Ready | Beat | Summary | Finish | Change | Mistake | Done
