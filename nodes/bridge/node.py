"""The node that stands between a simulator and the graph."""

import select
import time
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from msgs import BadMessage, Command, Frame, Link, Message, Steering, Telemetry, Throttle, UserError
from nodes import Input, Node, Output
from nodes.bridge import protocol
from nodes.bridge.trip import Trip
from nodes.control.failsafe import Failsafe
from nodes.control.stopping import AT_REST_MPH, blind_speed

# A new connection brings two telemetries unasked. Waiting for the second keeps just one in circulation.
_SETTLING_SECONDS = 0.15
_SILENCE_SECONDS = 2.0
_HANG_SECONDS = 5.0
_MOST_HANGS = 3
_PARKING_SECONDS = 2.0
_WAITING = "Waiting for the simulator on port {}: start it, pick a track and click Autonomous Mode."


@dataclass
class Question:
    """The frame that the simulator is waiting on."""

    car: Telemetry
    arrived: float
    steering: Steering | None = None
    throttle: Throttle | None = None


class Bridge(Node):
    """Publishes a simulator's frames, and answers each with its steering and throttle, or else a stop."""

    external = True
    patience = 1.25

    steering = Input(Steering)
    throttle = Input(Throttle)
    frame = Output(Frame)
    telemetry = Output(Telemetry)
    command = Output(Command)
    link = Output(Link)

    port: Annotated[int, Meta(ge=0, le=65535)] = 4567
    deadline: Annotated[float, Meta(gt=0)] = 0.25

    def setup(self) -> None:
        from nodes.bridge.server import Server

        self.server = Server(self.port, self.host, self._hear, self._greet)
        self.epoch = time.time() - time.perf_counter()  # Stamps are Unix time, but never step back.
        self.trip = Trip()
        self.failsafe = Failsafe()
        self.question: Question | None = None
        self.car = Telemetry(speed=0.0)
        self.settling = self.parking = self.lockstep = False
        self.stops_running = 0
        self.heard_at = self.pinged_at = 0.0

    def start(self) -> None:
        self.server.open()
        self._greet()
        self._tick()

    def on_steering(self, steering: Steering) -> None:
        if self.question and self._is_current(steering):
            self.question.steering = steering
            self._answer_if_whole()

    def on_throttle(self, throttle: Throttle) -> None:
        if self.question and self._is_current(throttle):
            self.question.throttle = throttle
            self._answer_if_whole()

    def teardown(self) -> None:
        """The car holds its last command for ever, so brake to a halt and leave it with no throttle."""
        self.parking = True
        if self.question:
            self.question.steering = None
            self._answer()
        give_up_at = time.perf_counter() + _PARKING_SECONDS
        while (
            (wire := self.server.wire) and self.car.speed > AT_REST_MPH and time.perf_counter() < give_up_at
        ):
            if not select.select([wire.sock], [], [], 0.3)[0]:
                break
            self.server.read(wire)
        self.server.send(protocol.write_steer(0, 0))
        self.server.close()
        self.host.summary(self.trip.summary())

    def _greet(self) -> None:
        """A simulator has come or gone."""
        connected = self.server.wire is not None
        self.question, self.settling, self.lockstep = None, connected, False
        self.heard_at = self.pinged_at = time.perf_counter()
        self.link.publish(Link(port=self.server.port, connected=connected))
        if self.port and not self.parking:
            self.log.info("The simulator is connected." if connected else _WAITING.format(self.port))

    def _tick(self) -> None:
        now = time.perf_counter()
        if not (self.question or self.lockstep) and now - self.heard_at > _SILENCE_SECONDS:
            self.heard_at = now
            self.server.send(protocol.MANUAL)  # Asks for a frame and changes nothing.
        if now - self.pinged_at > protocol.PING_SECONDS:
            self.pinged_at = now
            self.server.send(protocol.PING)  # Stock clients hang up without it.
        connected = self.server.wire is not None
        self.link.publish(Link(port=self.server.port, connected=connected))
        self.host.status(self.trip.status(self.car) if connected else f"waiting on port {self.server.port}")
        self.host.alarm(0.5, self._tick)

    def _hear(self, packets: list[bytes]) -> None:
        """Take the newest telemetry. Those before it go unanswered, which takes them out of circulation."""
        self.heard_at = time.perf_counter()
        for older, packet in reversed(list(enumerate(packets))):
            try:
                name, payload = protocol.read_event(packet)
                if name != "telemetry":
                    continue
                self._ask(protocol.read_telemetry(payload), older)
            except BadMessage as error:
                self._stop_for(error)
            return

    def _stop_for(self, error: BadMessage) -> None:
        """An unusable telemetry still needs an answer, and the only safe one is a stop."""
        self.trip.unusable += 1
        self.host.refuse(error)
        if self.question:
            return
        now = self.epoch + self.heard_at
        if isinstance(error, protocol.BadPicture):
            self.car = error.car
        else:
            braked_for = now - self.car.stamp if self.stops_running else 0.0
            speed = blind_speed(self.car.speed, braked_for)
            self.car = Telemetry(speed=speed, steering=self.car.steering)
        self.car.stamp = now
        self._open_question(self.car, self.deadline)
        if self.parking:
            self._answer()

    def _ask(self, reading: protocol.Reading | None, older: int) -> None:
        if reading is None:
            self.question, self.settling = None, False
            self.server.send(protocol.MANUAL)
            return
        frame, self.car, simulated_time = reading
        self.lockstep = simulated_time is not None
        self.trip.shed += older + bool(self.question)
        self.settling &= not (older or self.question or self.car.truth)
        frame.frame_id = self.car.frame_id = self.frame.count + 1
        frame.stamp = self.car.stamp = (
            self.epoch + self.heard_at if simulated_time is None else simulated_time
        )
        self._open_question(self.car, _HANG_SECONDS if self.lockstep else self.deadline)
        if self.parking:
            self._answer()
            return
        self.frame.publish(frame)
        self.telemetry.publish(self.car)
        if self.settling:
            self.host.alarm(_SETTLING_SECONDS, self._settle)

    def _open_question(self, car: Telemetry, deadline: float) -> None:
        if not self.question:  # A newer frame does not put off the deadline.
            self.host.alarm(deadline, self._answer)
        self.question = Question(car, self.heard_at)

    def _settle(self) -> None:
        self.settling = False
        self._answer_if_whole()

    def _is_current(self, answer: Message) -> bool:
        return (answer.frame_id, answer.stamp) == (self.car.frame_id, self.car.stamp)

    def _answer_if_whole(self) -> None:
        if self.question and self.question.steering and self.question.throttle and not self.settling:
            self._answer()

    def _answer(self) -> None:
        if not (question := self.question):
            return
        self.question = None
        command = self.failsafe.command(question.car, question.steering, question.throttle)
        self.server.send(protocol.write_steer(command.steering, command.throttle))
        self.heard_at = time.perf_counter()
        if self.parking:
            return
        command.delay = self.heard_at - question.arrived
        if command.frame_id:
            self.command.publish(command)
        self.trip.add(question.car, command)
        if command.driver is None:
            self._note_stop("throttle" if question.steering and not question.throttle else "steering")
        elif self.stops_running:
            self.stops_running = 0
            self.log.info("Commands are fresh again.")

    def _note_stop(self, missing: str) -> None:
        self.stops_running += 1
        if self.stops_running == 1:
            self.log.warning("No usable %s came in time: stopping the car.", missing)
        elif self.lockstep and self.stops_running >= _MOST_HANGS:  # Simulated time would crawl for ever.
            raise UserError(f"no usable {missing} came for {_MOST_HANGS} frames running.")
