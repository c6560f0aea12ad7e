"""The node that works the throttle."""

from typing import Annotated

from msgspec import Meta

from msgs import Telemetry, Throttle
from nodes import Input, Node, Output
from nodes.control.cruise import Cruise, cornering_speed
from nodes.control.stopping import Stop

NotNegative = Annotated[float, Meta(ge=0)]


class Speed(Node):
    """Holds a set speed with a PI controller, and slows for sharp steering."""

    stateful = True

    telemetry = Input(Telemetry)
    throttle = Output(Throttle)

    speed: NotNegative = 25.0
    kp: NotNegative = 0.15
    ki: NotNegative = 0.08
    cornering: Annotated[float, Meta(gt=0)] = 6.0  # The most sideways acceleration, in m/s2.

    def setup(self) -> None:
        self.cruise = Cruise(self.kp, self.ki)
        self.stop = Stop()

    def on_telemetry(self, car: Telemetry) -> None:
        # The wheels' own angle is the last steering, with no wait for the network and no race with it.
        target = min(self.speed, cornering_speed(car.steering, self.cornering))
        if target > 0:
            self.stop = Stop()
            value = self.cruise.throttle(target, car.speed, car.stamp)
        else:
            value = self.stop.throttle(car.speed)
        self.throttle.publish(Throttle(value=value))
