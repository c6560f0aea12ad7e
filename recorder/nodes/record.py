"""The recorder: frames and the commands that answered them, into a new session."""

import contextlib
import math
from collections import OrderedDict
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from msgs import Command, Frame, RecordControl, RecordStatus, UserError
from msgs.paths import make_writable_folder
from nodes.api import Input, Node, Output
from recorder.data.recording import STEERING_BINS
from recorder.nodes.take import Take

_MOST_WAITING = 1024


class RateLimit:
    """Passes `rate` stamps a second on average, and all of a stream that merely jitters about that rate."""

    def __init__(self, rate: float) -> None:
        self._period = 1 / rate
        self._due = -math.inf

    def allows(self, stamp: float) -> bool:
        if stamp < self._due - self._period / 2:
            return False
        self._due = max(self._due, stamp) + self._period
        return True


class Pairing:
    """Joins each command to its frame, whichever comes first. A frame that the bridge shed has no command."""

    def __init__(self) -> None:
        self._frames: OrderedDict[tuple[int, float], Frame] = OrderedDict()
        self._commands: OrderedDict[tuple[int, float], Command] = OrderedDict()
        self.orphans = 0  # Commands whose frames never came.

    def add(self, message: Frame | Command) -> tuple[Frame, Command] | None:
        key = message.frame_id, message.stamp
        if isinstance(message, Frame):
            self._frames[key] = message
        else:
            self._commands[key] = message
        if key in self._frames and key in self._commands:
            while (frame := self._frames.popitem(last=False))[0] != key:
                pass
            while (command := self._commands.popitem(last=False))[0] != key:
                self.orphans += 1
            return frame[1], command[1]
        if len(self._frames) > _MOST_WAITING:
            self._frames.popitem(last=False)
        if len(self._commands) > _MOST_WAITING:
            self._commands.popitem(last=False)
            self.orphans += 1
        return None


class Recorder(Node):
    """Saves each answered frame with its command. `keep: labelled` leaves out what no teacher drove."""

    essential = False
    patience = 300.0  # A stalled disk may come back, and a restart would throw away the queue.

    frame = Input(Frame, queue="all")
    command = Input(Command, queue="all")
    record_control = Input(RecordControl, queue="all", optional=True)
    record_status = Output(RecordStatus)

    folder: Path = Path("recordings")
    rate: Annotated[float, msgspec.Meta(gt=0)] = 15.0
    keep: Literal["all", "labelled"] = "all"
    paused: bool = False

    def setup(self) -> None:
        self._pairing = Pairing()
        self._limit, self._status_limit = RateLimit(self.rate), RateLimit(self.rate)
        self._take: Take | None = None
        self._stamp = -math.inf
        self._said = False
        make_writable_folder(self.folder, "Cannot record into")

    def start(self) -> None:
        self._report()

    def on_frame(self, message: Frame | Command) -> None:
        if pair := self._pairing.add(message):
            self._handle(*pair)

    on_command = on_frame

    def on_record_control(self, control: RecordControl) -> None:
        if control.action in ("start", "pause"):
            self.paused = control.action == "pause"
        elif self._take:
            with self._writing():
                if control.action == "discard":
                    self._take.discard(control.since)
                else:
                    self._take.restore()
        self._report()

    def teardown(self) -> None:
        self._close()
        if not self._said:
            self.host.summary(f"Nothing was recorded{self._losses()}.")

    def _handle(self, frame: Frame, command: Command) -> None:
        if (
            frame.stamp < self._stamp
        ):  # A new simulator has a new clock, and marks need each time to be unique.
            self._close()
            self._limit, self._status_limit = RateLimit(self.rate), RateLimit(self.rate)
        self._stamp = frame.stamp
        if command.driver in ("model", None) or not math.isfinite(command.label or 0):
            command = msgspec.structs.replace(command, label=None)
        wanted = command.mode != "drift" and (self.keep == "all" or command.label is not None)
        saving = wanted and not self.paused and self._limit.allows(frame.stamp)
        if saving:
            with self._writing():
                self._take = self._take or Take(self.folder)
                self._take.save(frame, command)
        if self._status_limit.allows(frame.stamp) or saving:
            self._report()

    def _report(self) -> None:
        if self._take:
            status = self._take.status(not self.paused)
        else:
            status = RecordStatus(recording=not self.paused, histogram=[0] * STEERING_BINS)
        self.record_status.publish(status)
        self.host.status(f"{status.frames:,} frames recorded{', paused' * self.paused}{self._losses()}")

    def _close(self) -> None:
        if take := self._take:
            with self._writing():
                take.writer.close()
            self._take, self._said = None, True
            discarded = f", {take.saved - take.frames:,} more discarded" * (take.saved > take.frames)
            self.host.summary(
                f"Recorded {take.frames:,} frames ({take.recovery:,} of recovery{discarded}) "
                f"in {take.path}{self._losses()}."
            )

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        """Turn a full or lost disk into one message, and keep what is already on it."""
        try:
            yield
        except OSError as error:
            take, self._take = self._take, None
            self.paused = self._said = True
            kept = "Nothing was saved"
            if take:
                take.writer.abandon()
                if take.saved:
                    kept = f"The first {take.saved:,} frames are safe in {take.path}"
            self._report()
            raise UserError(
                f"Recording stopped, as {self.folder} cannot be written to: {error.strerror}. {kept}."
            ) from error

    def _losses(self) -> str:
        lost = max(self.frame.lost, self.command.lost, self._pairing.orphans)
        return f"; lost {lost:,} by falling behind" if lost else ""
