"""The dashboard as a node. All its state lives on the runtime's thread; the web server only carries it."""

import contextlib
import os
import socket
import threading
import traceback
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import msgspec

from msgs import (
    BadMessage,
    Command,
    Controls,
    Frame,
    Health,
    Link,
    RecordControl,
    RecordStatus,
    Sign,
    Steering,
    Telemetry,
    Tensor,
    UserError,
)
from nodes import Input, Node, Output, loopback
from nodes.dashboard import wishes
from nodes.dashboard.experiments import override_for
from nodes.dashboard.handover import Handover
from nodes.dashboard.views import Viewer, track_outline
from nodes.dashboard.wheel import Wheel

if TYPE_CHECKING:
    from flask import Blueprint

_PORTS_TRIED = 20
_COMMAND_WAIT = 0.05
_IN_FLIGHT_SECONDS = 0.5  # For the last frames before a release to reach the recorder.


class Dashboard(Node):
    """Serves the cockpit: a page to watch the graph, drive the car, record, and change settings live."""

    external = True
    essential = False
    reviewable: ClassVar[bool] = False  # Whether `blueprints` serves the Review page.

    frame = Input(Frame, optional=True, rate=30)
    command = Input(Command, optional=True, rate=30)
    telemetry = Input(Telemetry, optional=True, rate=10)
    model = Input(Steering, optional=True, rate=10)
    tensor = Input(Tensor, optional=True, rate=5)
    sign = Input(Sign, optional=True, rate=10)
    record_status = Input(RecordStatus, optional=True, rate=10)
    link = Input(Link, optional=True)
    health = Input(Health, optional=True, rate=2)
    person = Output(Controls)
    record_control = Output(RecordControl)

    port: Annotated[int, msgspec.Meta(ge=0, le=65535)] = 4580  # If it is busy, the next free one.
    sole_driver: bool = False  # Nobody else steers, so hands off the controls means straight ahead.

    def prepare(self, upstream: Sequence[Node]) -> None:
        """Settle on a port in the launcher, so that a restarted dashboard returns to its open pages."""
        with _listen_from(self.port) as listener:
            self.port = listener.getsockname()[1]

    def setup(self) -> None:
        self._listener = _listen_from(self.port)
        self._wishes: Handover[tuple[str, Any]] = Handover()
        self._views: Handover[tuple[str, str]] = Handover()
        self._viewers: dict[str, Viewer] = {}
        self._wheel = Wheel(self.host, self.person.publish)
        self._showing_soon = False
        self._touched_at: float | None = None  # The stamp of the first frame after the last touch.
        self._standing_order: wishes.Record | None = None  # The last start or pause.
        self._recorder_restarts: dict[str, int] = {}
        self._setup = {
            "inputs": [name for name, port in self.inputs.items() if port.connected],
            "sole_driver": self.sole_driver,
            "reviewable": self.reviewable,
        }

    def start(self) -> None:
        self._wheel.release()  # A dashboard that died here may have been holding it.
        self.host.watch(self._listener, self._first_visit)
        self.host.watch(self._wishes.bell, self._hear)
        address = f"http://{loopback.ADDRESS}:{self._listener.getsockname()[1]}"
        self.log.info("The dashboard is at %s%s", address, " (open it to drive)" * self.sole_driver)

    def blueprints(self) -> list["Blueprint"]:
        """More routes, for a subclass to give. They run one at a time, on a thread of their own."""
        return []

    def on_frame(self, frame: Frame) -> None:
        if self._touched_at is None:
            self._touched_at = frame.stamp
        self._show_soon()

    def on_command(self, _: Command) -> None:
        """The car has its answer, so the work of showing it now falls between two frames."""
        self._show()

    def on_health(self, health: Health) -> None:
        """A restarted recorder is as the graph file left it. Its edges are listed once it is listening."""
        for node in health.nodes:
            if any(edge.topic == "record_control" for edge in node.edges):
                if self._standing_order and node.restarts > self._recorder_restarts.get(node.name, 0):
                    self.record_control.publish(RecordControl(action=self._standing_order.action))
                self._recorder_restarts[node.name] = node.restarts
        self._show_soon()

    def _show_soon(self, _: object = None) -> None:
        if not self._showing_soon and any(viewer.waiting for viewer in self._viewers.values()):
            self._showing_soon = True
            self.host.alarm(_COMMAND_WAIT if self.command.connected else 0, self._show)

    on_telemetry = on_record_status = on_link = _show_soon

    def _show(self) -> None:
        self._showing_soon = False
        self.host.alarm(None, self._show)
        for tab, viewer in self._viewers.items():
            if viewer.waiting and (view := viewer.news(self._state(tab))):
                self._views.put((tab, view))

    def _state(self, tab: str) -> dict[str, object]:
        truth = self.telemetry.latest and self.telemetry.latest.truth
        return {name: port.latest for name, port in self.inputs.items()} | {
            "setup": self._setup,
            "seat": self._wheel.seat(tab),
            "track": track_outline(truth.track, truth.reverse) if truth else None,
        }

    def _hear(self) -> None:
        for tab, data in self._wishes.take():
            try:
                self._grant(tab, msgspec.convert(data, wishes.Wish))
            except (msgspec.ValidationError, BadMessage) as error:
                self.host.refuse(BadMessage(str(error)))

    def _grant(self, tab: str, wish: wishes.Wish) -> None:
        match wish:
            case wishes.Look():
                self._viewers.setdefault(tab, Viewer()).waiting = True
                self._show_soon()
            case wishes.Drive(steering, pedal, mode, touched):
                self._wheel.hold(tab, Controls(steering=steering, pedal=pedal, mode=mode))
                if touched and self._wheel.seat(tab) == "yours":
                    self._note_touch()
            case wishes.Absent() if self._wheel.seat(tab) == "yours":
                self._wheel.release()
                self.host.alarm(_IN_FLIGHT_SECONDS, self._discard_untouched)
            case wishes.Record(action):
                if action in ("start", "pause"):
                    self._standing_order = wish
                self.record_control.publish(RecordControl(action=action))
            case wishes.Tune() | wishes.Switch():
                self.host.change(override_for(wish, self.health.latest))
            case wishes.Leave():
                self._viewers.pop(tab, None)
                self._wheel.let_go(tab)

    def _note_touch(self) -> None:
        self._touched_at = None
        self.host.alarm(None, self._discard_untouched)  # Somebody is there after all.

    def _discard_untouched(self) -> None:
        if self._touched_at is not None:
            self.record_control.publish(RecordControl(action="discard", since=self._touched_at))

    def _first_visit(self) -> None:
        """Most runs are never looked at, so the web libraries are loaded only now."""
        self.host.watch(self._listener, None)
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        os.environ["EVENTLET_NO_GREENDNS"] = "yes"  # We look up no names.
        warnings.filterwarnings("ignore", r"\s*Eventlet is deprecated")
        try:
            from nodes.dashboard.server import serve

            serve(self._listener, self._wishes, self._views, self.blueprints())
        except Exception:
            traceback.print_exc()
            os._exit(1)  # The launcher then starts a dashboard that does answer.


def _listen_from(first: int) -> socket.socket:
    for port in range(first, min(first + _PORTS_TRIED, 65536)) if first else ():
        with contextlib.suppress(UserError):
            return loopback.listen(port, "")
    return loopback.listen(0, "")
