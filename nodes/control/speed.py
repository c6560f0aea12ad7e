"""The node that works the throttle."""

import math
from typing import Annotated

from msgspec import Meta

from msgs import Controls, Sign, Telemetry, Throttle
from nodes import Input, Node, Output
from nodes.control.cruise import Cruise, cornering_speed
from nodes.control.person import Presence
from nodes.control.rules import Demand, Rules
from nodes.control.stopping import Stop

NotNegative = Annotated[float, Meta(ge=0)]
_SIGN_PATIENCE = 3.0  # Seconds of silence after which the sign node counts as gone.


class Speed(Node):
    """Holds a set speed with a PI controller, slows for bends, obeys signs. A person's pedal comes first."""

    stateful = True
    adjustable = True

    telemetry = Input(Telemetry)
    person = Input(Controls, optional=True)
    sign = Input(Sign, queue="all", optional=True)
    throttle = Output(Throttle)

    speed: NotNegative = 25.0
    kp: NotNegative = 0.15
    ki: NotNegative = 0.08
    cornering: Annotated[float, Meta(gt=0)] = 6.0  # The most sideways acceleration, in m/s2.
    realtime: bool = (
        True  # If not, wait for the word on the last frame's signs, so that load changes nothing.
    )

    def setup(self) -> None:
        self.cruise = Cruise(self.kp, self.ki)
        self.stop = Stop()
        self.presence = Presence()
        self.rules = Rules()
        self.waiting: Telemetry | None = None
        self.answered_at: float | None = None
        self.signs_gone = False

    def on_person(self, _: Controls) -> None:
        self.presence.hear()

    def on_sign(self, sign: Sign) -> None:
        self.rules.hear(sign)
        if sign.stamp == self.answered_at:
            self.signs_gone = False
            self._stop_waiting()

    def on_telemetry(self, car: Telemetry) -> None:
        heard_at = self.sign.latest.stamp if self.sign.latest else -math.inf
        late = self.answered_at is not None and heard_at < self.answered_at
        if late and self.sign.connected and not (self.realtime or self.signs_gone):
            self.waiting = car
            self.host.alarm(_SIGN_PATIENCE, self._give_up)
        else:
            self._answer(car)

    def _give_up(self) -> None:
        self.log.warning("No word from the sign node: driving on without it.")
        self.signs_gone = True
        self._stop_waiting()

    def _stop_waiting(self) -> None:
        if car := self.waiting:
            self.host.alarm(None, self._give_up)
            self._answer(car)

    def _answer(self, car: Telemetry) -> None:
        self.waiting, self.answered_at = None, car.stamp
        value = self._throttle(car, self.rules.demand(car.stamp, car.speed))
        self.throttle.publish(Throttle(value=value, frame_id=car.frame_id, stamp=car.stamp))

    def _throttle(self, car: Telemetry, demand: Demand) -> float:
        pedal = self.person.latest.pedal if self.person.latest else None
        if pedal is not None and self.presence.is_fresh(car.stamp):
            self.stop = Stop()
            return pedal
        # The wheels' own angle is the last steering, with no wait for the network and no race with it.
        target = min(self.speed, demand.speed, cornering_speed(car.steering, self.cornering))
        if target > 0 and pedal is None:  # If a person vanishes with a foot down, we stop.
            self.stop = Stop()
            if demand.throttle is not None:
                return demand.throttle
            self.cruise.kp, self.cruise.ki = self.kp, self.ki
            return self.cruise.throttle(target, car.speed, car.stamp)
        return self.stop.throttle(car.speed)
