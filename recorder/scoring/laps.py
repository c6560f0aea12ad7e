"""Closed loop on the built-in simulator, in one process and in lock-step."""

from collections import deque
from collections.abc import Callable

from msgs import Frame, Telemetry
from msgs.images import encode_image
from nodes.sim.world import World
from recorder.scoring.score import Pose, Score, Step

Drive = Callable[[Frame, Telemetry], tuple[float, float]]

FRAME_SECONDS = 1 / 15
# A car that gains less than this is towed on, so that every drive ends and standing still earns nothing.
STUCK_METRES, STUCK_SECONDS, TOW_METRES = 2.0, 6.0, 10.0


class DelayedCar:
    """A world in which each command takes hold `delay` seconds after the frame that it answers."""

    def __init__(self, world: World, delay: float) -> None:
        self.world, self.delay = world, delay
        self._held = (0.0, 0.0)
        self._waiting: deque[tuple[float, tuple[float, float]]] = deque()

    def advance(self, command: tuple[float, float]) -> bool:
        """Move on to the next frame, and say whether the car left the road on the way."""
        self._waiting.append((self.delay, command))
        passed, left_road = 0.0, False
        while self._waiting and self._waiting[0][0] < FRAME_SECONDS:
            due, following = self._waiting.popleft()
            left_road |= self._hold(due - passed)
            passed, self._held = due, following
        self._waiting = deque((due - FRAME_SECONDS, later) for due, later in self._waiting)
        return self._hold(FRAME_SECONDS - passed) or left_road

    def put_back(self, metres_on: float = 0.0) -> None:
        """Steering that was meant for the old place is dropped, or one mistake would be charged twice."""
        self.world.station += metres_on
        self.world.put_back()
        self._waiting.clear()
        self._held = (0.0, self._held[1])

    def _hold(self, seconds: float) -> bool:
        if seconds < 1e-9:
            return False
        self.world.step(*self._held, seconds)
        return self.world.off_road


def drive_laps(world: World, drive: Drive, laps: int = 1, delay: float = 0.0, camera: bool = True) -> Score:
    """Drive to the finish, putting the car back whenever it leaves the road or is stuck."""
    car, steps = DelayedCar(world, delay), list[Step]()
    finish = world.station + laps * world.track.length
    best_station, best_time = world.station, world.time
    while world.station < finish:
        telemetry = world.telemetry()
        frame = Frame(jpeg=encode_image(world.image()) if camera else b"", speed=telemetry.speed)
        for message in frame, telemetry:
            message.frame_id, message.stamp = len(steps) + 1, world.time
        offset, pose = (
            world.offset,
            Pose(world.car.place, world.car.heading, world.station - world.track.start),
        )
        command = drive(frame, telemetry)
        left_road = car.advance(command)
        if world.station >= best_station + STUCK_METRES:
            best_station, best_time = world.station, world.time
        stuck = world.time - best_time >= STUCK_SECONDS
        if left_road or stuck:
            car.put_back(best_station + TOW_METRES - world.station if stuck else 0.0)
        fresh = not steps or steps[-1].intervention
        steps.append(
            Step(
                len(steps),
                FRAME_SECONDS,
                command[0],
                offset,
                0.0,
                left_road or stuck,
                fresh,
                frame.speed,
                pose,
            )
        )
    return Score(steps)
