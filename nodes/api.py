"""What a node's author sees: a class with ports, parameters and handlers."""

import copy
import logging
from collections.abc import Callable, Sequence
from socket import socket
from typing import Any, ClassVar, Generic, Literal, Protocol, TypeVar

from msgs import BadMessage, Message
from nodes.parameters import check_parameters, declared_parameters

M = TypeVar("M", bound=Message)
Queue = Literal["latest", "all"]


class Input(Generic[M]):
    """A port that receives. The node's `on_<port>` method handles each message; without one, read `latest`.

    With `queue="latest"` a busy node skips to the newest message; with `"all"` it gets every one.
    A `rate` has the publisher send at most that many a second, which keeps a viewer cheap.
    """

    def __init__(
        self, kind: type[M], queue: Queue = "latest", optional: bool = False, rate: float = 0
    ) -> None:
        self.kind, self.queue, self.optional, self.rate = kind, queue, optional, rate
        self.connected = False
        self.latest: M | None = None
        self.lost = 0


class Output(Generic[M]):
    """A port that sends."""

    node: "Node"

    def __init__(self, kind: type[M]) -> None:
        self.kind = kind
        self.count = 0
        self.deliver: Callable[[M], None] = lambda message: None

    def publish(self, message: M) -> None:
        """Send a message. If it names no frame, it derives from the one being handled."""
        if not isinstance(message, self.kind):
            raise TypeError(f"this port sends {self.kind.__name__}, not {type(message).__name__}")
        cause = self.node.handling
        if cause is not None and not message.frame_id:
            message.frame_id, message.stamp = cause.frame_id, cause.stamp
        message.seq = self.count
        self.count += 1
        self.deliver(message)


class Host(Protocol):
    """What the runtime does for a node. Callbacks run on the same thread as handlers."""

    def status(self, text: str) -> None:
        """Set this node's part of the live status line."""

    def summary(self, text: str) -> None:
        """Add a line to what is printed when the graph ends."""

    def finish(self, ok: bool = True) -> None:
        """End the whole graph. Unless `ok`, the command exits non-zero."""

    def refuse(self, error: BadMessage) -> None:
        """Count and log an unusable message. Raising `BadMessage` in a handler does the same."""

    def change(self, *overrides: str) -> None:
        """Ask for overrides such as `model:=PATH` while the graph runs. `Health.notice` gives the outcome."""

    def alarm(self, seconds: float | None, callback: Callable[[], None]) -> None:
        """Call back once, replacing any earlier alarm for that callback. `None` cancels."""

    def watch(self, sock: socket, callback: Callable[[], None] | None) -> None:
        """Call back whenever the socket has something to read. `None` stops watching."""


class Node:
    """Declare ports as `Input` and `Output` attributes, and parameters as annotated attributes.

    class Damper(Node):
        wish = Input(Steering)
        steering = Output(Steering)
        gain: float = 0.8

        def on_wish(self, wish):
            self.steering.publish(Steering(value=self.gain * wish.value))
    """

    stateful: ClassVar[bool] = False  # Remembers earlier frames, so it must get them in order.
    external: ClassVar[bool] = False  # Faces the outside world, so training and scoring stand in for it.
    essential: ClassVar[bool] = True  # The graph cannot go on without it.
    chooser: ClassVar[bool] = False  # Only picks among its inputs, so it is left out if it has just one.
    adjustable: ClassVar[bool] = False  # Reads its parameters afresh each time, so a change needs no restart.
    restarts: ClassVar[int] = 3  # How often in a minute it may be started again after dying.
    patience: ClassVar[float] = 10.0  # Seconds in one handler after which it counts as hung.

    def __init__(self, **parameters: Any) -> None:
        vars(self).update(check_parameters(type(self), parameters))
        self.inputs = {name: copy.copy(port) for name, port in self.ports(Input).items()}
        self.outputs = {name: copy.copy(port) for name, port in self.ports(Output).items()}
        vars(self).update(self.inputs | self.outputs)
        for port in self.outputs.values():
            port.node = self
        self.log = logging.getLogger(f"tiller.{type(self).__name__}")
        self.handling: Message | None = None
        self.host: Host

    @classmethod
    def ports(cls, direction: type) -> dict[str, Any]:
        members = {name: value for base in reversed(cls.__mro__) for name, value in vars(base).items()}
        return {name: port for name, port in members.items() if isinstance(port, direction)}

    def parameters(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in declared_parameters(type(self))}

    def receive(self, port: str, message: Message) -> None:
        """Hand the node one message, as the runtime does."""
        self.inputs[port].latest = message
        if handler := getattr(self, f"on_{port}", None):
            self.handling = message
            try:
                handler(message)
            finally:
                self.handling = None

    def prepare(self, upstream: Sequence["Node"]) -> None:
        """Settle and check parameters before anything starts. Keep it light; raise `UserError` to refuse.

        `upstream` holds the nodes that feed this one, in order, back to but without the external ones.
        """

    def setup(self) -> None:
        """Do the heavy imports and loading. No message flows until every node has been set up."""

    def start(self) -> None:
        """Called once every subscription is in place. Publishing may begin."""

    def teardown(self) -> None:
        """Called once at the end, after the `all` inputs have been emptied."""
