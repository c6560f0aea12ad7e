"""The Udacity simulator's car in motion, with its habits."""

import cmath
import math
from dataclasses import dataclass

from nodes.vehicle import ACCELERATION, BRAKING_ABOVE_MPH, DRAG, MPH, REVERSING, TOP_SPEED_MPH, curvature_of

TICK = 0.02
GRAVITY = 9.81
_FULL_GRIP_BRAKE = 0.05  # This much brake already takes the tyres to their limit.
_TOP_SPEED = TOP_SPEED_MPH * MPH


@dataclass
class Car:
    place: complex
    heading: float
    velocity: float = 0.0  # In m/s; negative when going backwards.
    brake: float = 0.0

    def drive(self, steering: float, throttle: float, grade: float, seconds: float) -> None:
        """Move on in ticks of 50 Hz; the first may be short. `grade` is the rise for each metre ahead."""
        curvature = float(curvature_of(steering))
        slope = math.atan(grade)
        ticks = math.ceil(seconds / TICK - 1e-9)
        for tick in range(ticks):
            duration = TICK if tick else seconds - (ticks - 1) * TICK
            self._accelerate(throttle, slope, duration)
            metres = self.velocity * duration
            turn = -curvature * metres
            self.place += cmath.rect(metres * math.cos(slope), self.heading + turn / 2)
            self.heading = math.remainder(self.heading + turn, math.tau)

    def _accelerate(self, throttle: float, slope: float, seconds: float) -> None:
        # The clamp comes before the push, which is why real logs show 30.19 mph.
        velocity = max(-_TOP_SPEED, min(_TOP_SPEED, self.velocity))
        push = ACCELERATION * max(throttle, 0.0)
        if velocity > BRAKING_ABOVE_MPH * MPH:
            self.brake = max(-throttle, 0.0)
        elif throttle < 0:
            # At walking pace nothing else releases the brake, so it can stay on for good.
            self.brake, push = 0.0, REVERSING * throttle
        velocity += (push - DRAG * velocity - GRAVITY * math.sin(slope)) * seconds
        braking = GRAVITY * min(self.brake / _FULL_GRIP_BRAKE, 1.0) * seconds
        self.velocity = math.copysign(max(abs(velocity) - braking, 0.0), velocity)
