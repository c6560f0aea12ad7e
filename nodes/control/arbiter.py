"""The node that chooses who drives."""

from msgspec.structs import replace

from msgs import Controls, Message, Steering, Telemetry
from nodes import Input, Node, Output

_PERSON_TIMEOUT = 0.3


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
        self.person_heard_at: float | None = None
        self.paced_by = [port for port in (self.model, self.expert) if port.connected] or [self.telemetry]

    def on_person(self, _: Controls) -> None:
        self.person_heard_at = None  # The next frame dates it.

    def on_model(self, message: Message) -> None:
        if not all(port.latest and port.latest.frame_id == message.frame_id for port in self.paced_by):
            return
        if self.person_heard_at is None:
            self.person_heard_at = message.stamp
        person = self.person.latest
        if person is None or person.steering is None:
            if choice := choose(self.model.latest, self.expert.latest):
                self.steering.publish(replace(choice))
        # If the person's link goes quiet with the wheel held, nobody answers and the bridge stops the car.
        elif message.stamp - self.person_heard_at < _PERSON_TIMEOUT:
            mode = person.mode if self.paced_by == [self.telemetry] else "recovery"
            self.steering.publish(Steering(value=person.steering, label=person.steering, driver="person", mode=mode))

    on_expert = on_telemetry = on_model


def choose(model: Steering | None, expert: Steering | None) -> Steering | None:
    return expert if expert and (model is None or expert.mode == "recovery") else model
