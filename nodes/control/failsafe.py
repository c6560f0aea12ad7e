"""The last word on what the car is told."""

import math

from msgs import Command, Steering, Telemetry, Throttle
from nodes.control.stopping import BrakeRelease, Stop


class Failsafe:
    """Passes on a whole and sane answer, clamped. Anything less stops the car on its present arc."""

    def __init__(self) -> None:
        self._stop = Stop()
        self._release = BrakeRelease()

    def command(self, car: Telemetry, steering: Steering | None, throttle: Throttle | None) -> Command:
        if steering and throttle and math.isfinite(steering.value + throttle.value):
            self._stop = Stop()
            command = Command(
                steering=_clamp(steering.value),
                throttle=_clamp(throttle.value),
                label=None if steering.driver == "model" else steering.label,
                driver=steering.driver,
                mode=steering.mode,
            )
        else:
            command = Command(steering=_clamp(car.steering), throttle=self._stop.throttle(car.speed))
        command.throttle = self._release.throttle(command.throttle, car.speed, car.stamp)
        command.frame_id, command.stamp = car.frame_id, car.stamp
        return command


def _clamp(value: float) -> float:
    return min(max(float(value), -1.0), 1.0)
