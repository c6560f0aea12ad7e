"""Time, distance and delay, summed up in constant memory."""

import math
from collections import Counter

from msgs import Command, Telemetry
from nodes.vehicle import MPH

_LONGEST_STEP = 0.5
_BINS_PER_E = 100  # Delays are counted in bins 1% wide.


class Trip:
    def __init__(self) -> None:
        self.seconds = self.metres = 0.0
        self.stops = self.shed = self.unusable = 0
        self._delays: Counter[int] = Counter()
        self._stamp = math.inf
        self._command = Command(steering=0.0, throttle=0.0)

    def add(self, car: Telemetry, command: Command) -> None:
        if 0 < (step := car.stamp - self._stamp) < _LONGEST_STEP:
            self.seconds += step
            self.metres += step * car.speed * MPH
        self._stamp, self._command = car.stamp, command
        if command.driver is None:
            self.stops += 1
        else:
            self._delays[round(_BINS_PER_E * math.log(max(command.delay, 1e-6)))] += 1

    def status(self, car: Telemetry) -> str:
        last = self._command
        driver = last.driver or "stopping"
        return f"{driver} {car.speed:4.1f} mph, steering {last.steering:+.2f}, {last.delay * 1000:.1f} ms"

    def summary(self) -> str:
        if not self._delays and not self.stops:
            return "No frames came from a simulator."
        text = (
            f"Drove {self.metres:,.0f} m in {self.seconds:,.1f} s; {self._delays.total():,} frames answered"
        )
        if self._delays:
            text += f" in {self._delay(0.5):.2f} ms (median; 99th percentile {self._delay(0.99):.2f} ms)"
        mishaps = {
            "answered with a stop": self.stops,
            "shed as surplus": self.shed,
            "unusable": self.unusable,
        }
        return text + "".join(f", {count:,} {what}" for what, count in mishaps.items() if count) + "."

    def _delay(self, quantile: float) -> float:
        remaining = quantile * self._delays.total()
        for step in sorted(self._delays):
            if (remaining := remaining - self._delays[step]) <= 0:
                break
        return 1000 * math.exp(step / _BINS_PER_E)
