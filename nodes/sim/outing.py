"""One car's run on one track: laps, mishaps and how to tell of them."""

from nodes.sim.track import Track
from nodes.sim.world import World
from nodes.vehicle import MPH

_PROGRESS_METRES = 2.0


class Outing:
    def __init__(self, track: Track, stall: float) -> None:
        self.world, self._stall = World(track), stall
        self.mishap = ""
        self.stuck = False
        self.laps = self._put_backs = 0
        self._distance = self._widest = self._offsets = 0.0
        self._milestone = self._milestone_at = 0.0

    def drive(self, steering: float, throttle: float, seconds: float) -> None:
        world = self.world
        world.step(steering, throttle, seconds)
        truth = world.telemetry().truth
        assert truth
        self.laps, self._distance = truth.laps, truth.distance
        self._widest = max(self._widest, abs(truth.offset))
        self._offsets += abs(truth.offset) * seconds
        if truth.distance > self._milestone + _PROGRESS_METRES:
            self._milestone, self._milestone_at = truth.distance, world.time
        self.stuck = 0 < self._stall < world.time - self._milestone_at
        if truth.off_road:
            self.mishap = f"left the road on the {'right' if truth.offset > 0 else 'left'}"
        elif self.stuck:
            self.mishap = f"made no headway for {self._stall:g} s"
        if self.mishap:
            self.mishap += f", {truth.distance % world.track.length:,.0f} m into lap {self.laps + 1}"

    def put_back(self) -> None:
        self.world.put_back()
        self.mishap, self._put_backs = "", self._put_backs + 1

    def status(self, laps: int) -> str:
        share = max(self._distance, 0) / self.world.track.length % 1
        return f"{self._name()}, lap {self.laps + 1}{f' of {laps}' if laps else ''}, {share:.0%}"

    def summary(self) -> str:
        if self.mishap:
            return f"{self._name()}: the car {self.mishap}."
        seconds = max(self.world.time, 1e-9)
        road = f"put back on the road {self._put_backs} times" if self._put_backs else "always on the road"
        return (
            f"{self._name()}: {self.laps} lap{'' if self.laps == 1 else 's'}, {self._distance:,.0f} m in "
            f"{seconds:,.1f} s at {self._distance / seconds / MPH:.1f} mph, {road}; "
            f"{self._offsets / seconds:.2f} m from the middle on average, {self._widest:.2f} m at most."
        )

    def _name(self) -> str:
        track = self.world.track
        return f"{track.name}{' reversed' if track.reverse else ''}"
