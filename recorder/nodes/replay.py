"""The node that plays a recording into a graph."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from msgs import Command, Frame, Link, Steering, Telemetry, Throttle, UserError
from nodes import Input, Node, Output
from nodes.control.failsafe import Failsafe
from recorder.data import CAMERAS, Recording, open_recordings
from recorder.data.figures import column
from recorder.data.sources import locate

_HANG_SECONDS = 10.0
_PAUSE_SECONDS = 1.0  # Between segments whose own times do not run forwards.


class Replay(Node):
    """Stands in for the simulator and the bridge, and compares the graph's steering with the recorded."""

    external = True
    restarts = 0  # It would start again from the first frame.

    steering = Input(Steering)
    throttle = Input(Throttle, optional=True)
    frame = Output(Frame)
    telemetry = Output(Telemetry)
    command = Output(Command)
    link = Output(Link)

    session: Path | None = None
    realtime: bool = True

    def prepare(self, upstream: Sequence[Node]) -> None:
        if self.session is None:
            raise UserError("name the recording to play, with session:=PATH.")
        locate(self.session)

    def setup(self) -> None:
        recordings = open_recordings([str(self.session)])
        self._recorded = column(recordings, "steering")
        self._answers = np.full(len(self._recorded), np.nan)
        self._script = _script(recordings)
        self._failsafe = Failsafe()
        self._waiting: Telemetry | None = None

    def start(self) -> None:
        self._due = time.perf_counter()
        self._play_next()

    def on_steering(self, _: Steering | Throttle) -> None:
        ports = [port for port in (self.steering, self.throttle) if port.connected]
        if (car := self._waiting) and all(p.latest and p.latest.frame_id == car.frame_id for p in ports):
            self._answer(car, self.steering.latest)
            if not self.realtime:
                self._play_next()

    on_throttle = on_steering

    def teardown(self) -> None:
        played = self.frame.count
        self.host.summary(f"Replayed {played:,} of the {len(self._recorded):,} frames in {self.session}.")
        self.host.summary(comparison(self._recorded[:played], self._answers[:played]))

    def _play_next(self) -> None:
        if (cue := next(self._script, None)) is None:
            self.host.alarm(None, self._time_is_up)
            self.host.finish(ok=not np.isnan(self._answers).all())
            return
        frame, self._waiting, seconds = cue
        self._sent = time.perf_counter()
        # After a hold-up, carry on from here rather than catch up in a burst.
        self._due = max(self._due + seconds, self._sent + seconds / 2)
        self.host.alarm(self._due - self._sent if self.realtime else _HANG_SECONDS, self._time_is_up)
        self.link.publish(Link(port=0, connected=True))
        self.frame.publish(frame)
        self.telemetry.publish(self._waiting)
        self.host.status(f"frame {frame.frame_id:,} of {len(self._recorded):,}")

    def _time_is_up(self) -> None:
        if car := self._waiting:
            self._answer(car, None)
            if not self.realtime:
                self.host.summary(f"Frame {car.frame_id:,} got no usable answer in {_HANG_SECONDS:g} s.")
                self.host.finish(ok=False)
                return
        self._play_next()

    def _answer(self, car: Telemetry, steering: Steering | None) -> None:
        command = self._failsafe.command(car, steering, self.throttle.latest or Throttle(value=0.0))
        command.delay = time.perf_counter() - self._sent
        if command.driver:
            self._answers[car.frame_id - 1] = command.steering
        self._waiting = None
        self.command.publish(command)


def comparison(recorded: np.ndarray, answers: np.ndarray) -> str:
    answered = ~np.isnan(answers)
    if not answered.any():
        return "No frame was answered."
    recorded, answers = recorded[answered], answers[answered]
    late = f" ({(~answered).sum():,} more got no answer in time)" * (not answered.all())
    varied = np.ptp(recorded) > 0 and np.ptp(answers) > 0
    agreement = f"; correlation {np.corrcoef(recorded, answers)[0, 1]:.2f}" if varied else ""
    return (
        f"Steering against the recorded, over {len(answers):,} frames{late}: mean error "
        f"{abs(answers - recorded).mean():.4f} (never steering: {abs(recorded).mean():.4f}){agreement}."
    )


def _script(recordings: list[Recording]) -> Iterator[tuple[Frame, Telemetry, float]]:
    """Each frame, and the seconds for which it shows. Gaps stay in the stamps, but are not waited out."""
    count, last, shift = 0, -np.inf, 0.0
    for recording in recordings:
        period = recording.period()
        for segment in recording.segments():
            if recording.time[segment.start] + shift <= last:
                shift = last + _PAUSE_SECONDS - recording.time[segment.start]
            for row in segment:
                count, last = count + 1, float(recording.time[row] + shift)
                jpeg, left, right = (recording.jpeg(row, camera) for camera in CAMERAS)
                speed = float(recording.speed[row])
                frame = Frame(
                    frame_id=count, stamp=last, jpeg=jpeg or b"", left=left, right=right, speed=speed
                )
                # As in a live run, the car shows the command before this one, and so gives no answer away.
                steering, throttle = (
                    float(values[row - 1]) if row > segment.start else 0.0
                    for values in (recording.steering, recording.throttle)
                )
                car = Telemetry(frame_id=count, stamp=last, speed=speed, steering=steering, throttle=throttle)
                step = recording.time[row + 1] - recording.time[row] if row + 1 in segment else period
                yield frame, car, float(step)
