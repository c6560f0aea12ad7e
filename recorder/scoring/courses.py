"""Where a driver is scored: laps of a built-in track, or a recording."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from launch.cli import note
from launch.offline import Pilot
from msgs import Frame, Telemetry, UserError
from msgs.images import encode_image
from nodes.sim.track import Track, expand_tracks, load_track
from nodes.sim.world import World
from nodes.vehicle import MPH
from recorder.data import Recording, open_recordings
from recorder.scoring.drivers import Driver
from recorder.scoring.laps import FRAME_SECONDS, drive_laps
from recorder.scoring.open_loop import Comparison, compare
from recorder.scoring.resimulation import MIN_SPEED_MPH, Steer, frame_at, resimulate, usable_rows
from recorder.scoring.score import Score, Step

Direction = Literal["forward", "reverse", "both"]
Tick = Callable[[], None]  # Called for each frame.

TRACK_OPTIONS = "direction", "laps", "speed", "delay"
MOMENTS = 6
LEAD_SECONDS = 1.0  # The mistake is made about this long before the car is furthest out.
_MOST_UNANSWERED = 100
_USUAL_SPEED = 25 * MPH


@dataclass
class Moment:
    """One of a drive's worst, with what the driver saw then and a little earlier."""

    step: Step
    jpeg: bytes
    earlier: Step
    earlier_jpeg: bytes


@dataclass
class Result:
    driver: Driver
    course: "Course"
    score: Score
    comparison: Comparison | None = None
    moments: list[Moment] = field(default_factory=list)


@dataclass(frozen=True)
class TrackCourse:
    kind: ClassVar[str] = "track"

    track: Track
    laps: int = 1
    delay: float = 0.0

    @property
    def name(self) -> str:
        return self.track.name + " reverse" * self.track.reverse

    @property
    def frames(self) -> int:
        """Roughly how many a drive takes."""
        return int(self.laps * self.track.length / _USUAL_SPEED / FRAME_SECONDS)

    def where(self, step: Step) -> str:
        assert step.pose
        lap, metres = divmod(max(step.pose.distance, 0), self.track.length)
        return f"{metres:.0f} m" + f" of lap {lap + 1:.0f}" * (self.laps > 1)

    def run(self, driver: Driver, tick: Tick = lambda: None) -> Result:
        def drive(frame: Frame, telemetry: Telemetry) -> tuple[float, float]:
            tick()
            return pilot(frame, telemetry)

        def seen(step: Step) -> bytes:
            assert step.pose
            world.car.place, world.car.heading, _ = step.pose
            return encode_image(world.image())

        world = World(self.track)
        with driver.pilot() as pilot:
            score = drive_laps(world, drive, self.laps, self.delay, camera=driver.sees)
        return Result(driver, self, score, moments=_moments(driver, score, seen))


@dataclass(frozen=True)
class RecordingCourse:
    kind: ClassVar[str] = "recording"

    name: str
    recording: Recording

    @property
    def frames(self) -> int:
        return 2 * len(self.recording)

    def where(self, step: Step) -> str:
        """Seconds from the start of the whole recording, which is how a stretch is excluded."""
        return f"{self.recording.time[step.row] - self.recording.origin:.1f} s"

    def run(self, driver: Driver, tick: Tick = lambda: None) -> Result:
        def seen(step: Step) -> bytes:
            frame = frame_at(self.recording, step.row, step.offset, step.yaw)
            return frame.jpeg if frame else b""

        with driver.pilot() as pilot:
            score = resimulate(self.recording, _steer_by(pilot, tick), camera=driver.sees)
        if not score.steps:
            raise UserError(f"{self.name} has no unbroken stretch of driving with pictures to score on.")
        with driver.pilot() as pilot:
            comparison = compare(self.recording, _steer_by(pilot, tick), camera=driver.sees)
        return Result(driver, self, score, comparison, _moments(driver, score, seen))


Course = TrackCourse | RecordingCourse


def track_courses(
    names: Sequence[str], direction: Direction = "forward", laps: int = 1, delay: float = 0.0
) -> list[TrackCourse]:
    ways = {"forward": [False], "reverse": [True], "both": [False, True]}[direction]
    tracks = dict.fromkeys(expand_tracks(name for word in names for name in word.split(","))) if names else {}
    return [TrackCourse(load_track(name, way), laps, delay) for name in tracks for way in ways]


def recording_courses(sources: Sequence[str]) -> list[RecordingCourse]:
    """Recordings go by their own names or, where two are the same, by their paths and starts."""
    recordings = open_recordings(sources) if sources else []
    uses = Counter(recording.name for recording in recordings)
    courses = []
    for recording in recordings:
        in_full = f"{recording.path} from {recording.time[0] - recording.origin:.1f} s"
        name = recording.name if uses[recording.name] == 1 else in_full
        if not usable_rows(recording).any():
            raise UserError(f"{name} has no driving at {MIN_SPEED_MPH:g} mph or more to score on.")
        courses.append(RecordingCourse(name, recording))
    return courses


def check_pace(options: Iterable[str], overrides: Iterable[str], tracks: bool, recordings: bool) -> None:
    """Never let a setting that only tracks heed seem to have been tried on a recording."""
    names = (override.partition(":=")[0] for override in overrides)
    # On a recording the throttle goes nowhere, so the whole of the speed node is idle.
    idle = [*options, *(name for name in names if name.partition(".")[0] == "speed")]
    if idle and recordings:
        if not tracks:
            raise UserError(f"'{idle[0]}' is for tracks. A recording is driven once, at its own pace.")
        note(f"Only tracks heed {', '.join(dict.fromkeys(idle))}: a recording is driven at its own pace.")


def _steer_by(pilot: Pilot, tick: Tick) -> Steer:
    """The recording sets the speed, so the pilot's throttle goes nowhere."""
    steering = 0.0

    def steer(frame: Frame) -> float:
        nonlocal steering
        tick()
        car = Telemetry(speed=frame.speed, steering=steering, frame_id=frame.frame_id, stamp=frame.stamp)
        steering, _ = pilot(frame, car)
        if pilot.unanswered > _MOST_UNANSWERED:  # A real car would long since have stopped.
            raise UserError(f"The graph gave no usable command for over {_MOST_UNANSWERED} frames running.")
        return steering

    return steer


def _moments(driver: Driver, score: Score, seen: Callable[[Step], bytes]) -> list[Moment]:
    indices = score.worst(MOMENTS) if driver.sees else []
    pairs = ((score.steps[index], score.steps[score.before(index, LEAD_SECONDS)]) for index in indices)
    return [Moment(step, seen(step), earlier, seen(earlier)) for step, earlier in pairs]
