"""The node that chooses who drives."""

from msgspec.structs import replace

from msgs import Controls, Message, Steering, Telemetry
from nodes import Input, Node, Output
from nodes.control.person import Presence


class Arbiter(Node):
    """A person's hands come first, then an expert who is recovering, then the model."""

    stateful = True
    chooser = True

    model = Input(Steering, optional=True)
    expert = Input(Steering, optional=True)
    person = Input(Controls, optional=True)
    telemetry = Input(Telemetry, optional=True)  # Sets the pace when a person is the only driver.
    steering = Output(Steering)

    def setup(self) -> None:
        self.presence = Presence()
        self.unanswered: Message | None = None
        drivers: list[Input] = [port for port in (self.model, self.expert) if port.connected]
        self.paced_by = drivers or [self.telemetry]

    def on_person(self, _: Controls) -> None:
        self.presence.hear()
        if self.unanswered:
            self.on_model(self.unanswered)

    def on_model(self, cause: Message) -> None:
        if not all(port.latest and port.latest.frame_id == cause.frame_id for port in self.paced_by):
            return
        choice = self._choose(cause.stamp)
        self.unanswered = None if choice else cause  # With no answer, the bridge stops the car.
        if choice:
            self.steering.publish(replace(choice, frame_id=cause.frame_id, stamp=cause.stamp))

    on_expert = on_telemetry = on_model

    def _choose(self, stamp: float) -> Steering | None:
        person, expert, model = self.person.latest, self.expert.latest, self.model.latest
        if person is None or person.steering is None:
            return expert if expert and (model is None or expert.mode == "recovery") else model
        if not self.presence.is_fresh(stamp):
            return None
        mode = "recovery" if model or expert else person.mode
        return Steering(value=person.steering, label=person.steering, driver="person", mode=mode)
