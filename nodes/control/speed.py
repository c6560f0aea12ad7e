"""The node that works the throttle."""

from typing import Annotated

from msgspec import Meta

from msgs import Controls, Telemetry, Throttle
from nodes import Input, Node, Output
from nodes.control.cruise import Cruise, cornering_speed
from nodes.control.person import Presence
from nodes.control.stopping import Stop

NotNegative = Annotated[float, Meta(ge=0)]


class Speed(Node):
    """Holds a set speed with a PI controller, and slows for sharp steering. A person's pedal comes first."""

    stateful = True
    adjustable = True

    telemetry = Input(Telemetry)
    person = Input(Controls, optional=True)
    throttle = Output(Throttle)

    speed: NotNegative = 25.0
    kp: NotNegative = 0.15
    ki: NotNegative = 0.08
    cornering: Annotated[float, Meta(gt=0)] = 6.0  # The most sideways acceleration, in m/s2.

    def setup(self) -> None:
        self.cruise = Cruise(self.kp, self.ki)
        self.stop = Stop()
        self.presence = Presence()

    def on_person(self, _: Controls) -> None:
        self.presence.hear()

    def on_telemetry(self, car: Telemetry) -> None:
        pedal = self.person.latest.pedal if self.person.latest else None
        if pedal is not None and self.presence.is_fresh(car.stamp):
            self.stop = Stop()
            self.throttle.publish(Throttle(value=pedal))
            return
        # The wheels' own angle is the last steering, with no wait for the network and no race with it.
        target = min(self.speed, cornering_speed(car.steering, self.cornering))
        if target > 0 and pedal is None:  # If a person vanishes with a foot down, we stop.
            self.stop = Stop()
            self.cruise.kp, self.cruise.ki = self.kp, self.ki
            value = self.cruise.throttle(target, car.speed, car.stamp)
        else:
            value = self.stop.throttle(car.speed)
        self.throttle.publish(Throttle(value=value))
