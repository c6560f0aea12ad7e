"""The built-in simulator as a node. Like Unity, it dials the bridge and speaks the Udacity protocol."""

import itertools
import time
from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta

from msgs import Frame, Link, UserError
from msgs.images import encode_image
from nodes import Input, Node
from nodes.bridge import protocol
from nodes.bridge.client import Client
from nodes.sim.outing import Outing
from nodes.sim.track import expand_tracks, load_track

LOCKSTEP_SECONDS = 1 / 15
_FRAME_SECONDS = 1 / 30
_LONGEST_STEP = 0.25  # If this process is held up, the world slows down rather than jumps.
_PAUSE_SECONDS = 1.2  # No frames come for this long when the car is moved, so recordings break there.
_STUCK_SECONDS = 30.0  # Without headway, if there are laps to finish.
_MOST_REFUSALS = 20


class Simulator(Node):
    """Drives a car round built-in tracks, in real time or in lock-step, and ends the graph after its laps."""

    external = True
    restarts = 0

    link = Input(Link)

    track: Annotated[list[str], Meta(min_length=1)] = ["lake"]  # noqa: RUF012
    direction: Literal["forward", "reverse", "both"] = "forward"
    laps: Annotated[int, Meta(ge=0)] = 1
    realtime: bool = True
    side_cameras: bool = False
    signs: bool = False
    off_road: Literal["stop", "put_back"] = "stop"

    def prepare(self, upstream: Sequence[Node]) -> None:
        self.track = expand_tracks(self.track)

    def setup(self) -> None:
        directions = {"forward": [False], "reverse": [True], "both": [False, True]}[self.direction]
        self.courses = itertools.product(self.track, directions)
        self.client = Client(self.host, self._hear)
        self.command = (0.0, 0.0)
        self.clock = self.resume_at = 0.0
        self.stepped_at: float | None = None
        self.refusals = 0
        self.asked = self.ended = False
        self._next_course()

    def on_link(self, link: Link) -> None:
        if self.client.wire or self.ended:
            return
        self.refusals = 0 if self.client.dial(link.port) else self.refusals + 1
        if self.refusals > _MOST_REFUSALS:
            raise UserError(f"no bridge answers on port {link.port}. Both must run on the same host.")

    def teardown(self) -> None:
        self.client.close()
        if not self.ended:
            self.host.summary(self.outing.summary())

    def _hear(self, command: tuple[float, float] | None) -> None:
        """A command, or a bare request. Either buys one telemetry."""
        if self.ended:
            return
        if self.realtime:
            if self.stepped_at is None:  # The world stands still until the bridge is first there.
                self.stepped_at = time.perf_counter()
                self.host.alarm(0, self._render)
            self._catch_up()
            self.command, self.asked = command or self.command, True
        else:
            if command:
                self.command = command
                self._step(LOCKSTEP_SECONDS)
            self._send()

    def _render(self) -> None:
        self.host.alarm(_FRAME_SECONDS, self._render)
        self._catch_up()
        if self.asked and time.perf_counter() >= self.resume_at:
            self.asked = False
            self._send()

    def _catch_up(self) -> None:
        now = time.perf_counter()
        seconds, self.stepped_at = min(now - (self.stepped_at or now), _LONGEST_STEP), now
        if seconds > 0 and now >= self.resume_at and not self.ended:
            self._step(seconds)

    def _step(self, seconds: float) -> None:
        self.clock += seconds
        outing = self.outing
        outing.drive(*self.command, seconds)
        if outing.mishap and self.off_road == "put_back" and not outing.stuck:
            self.log.info("The car %s. Putting it back.", outing.mishap)
            outing.put_back()
            self._break_time()
        elif outing.mishap or (self.laps and outing.laps >= self.laps):
            self.host.summary(outing.summary())
            if outing.mishap or not self._next_course():
                self.ended = True
                self.host.finish(ok=not outing.mishap)
        self.host.status(self.outing.status(self.laps))

    def _next_course(self) -> bool:
        if not (course := next(self.courses, None)):
            return False
        self.outing = Outing(load_track(*course, signs=self.signs), _STUCK_SECONDS if self.laps else 0)
        self.outing.world.image()  # The first picture is slow, so take it before the car moves.
        self.command = (0.0, 0.0)
        if self.clock:
            self._break_time()
        return True

    def _break_time(self) -> None:
        self.clock += _PAUSE_SECONDS
        self.resume_at = time.perf_counter() + _PAUSE_SECONDS

    def _send(self) -> None:
        if self.ended:
            return
        world = self.outing.world
        frame = Frame(jpeg=encode_image(world.image()))
        if self.side_cameras:
            frame.left, frame.right = encode_image(world.image("left")), encode_image(world.image("right"))
        self.client.send(
            protocol.write_telemetry(frame, world.telemetry(), None if self.realtime else self.clock)
        )
