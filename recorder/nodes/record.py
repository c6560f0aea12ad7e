"""The recorder: frames and the commands that answered them, into a new session."""

import itertools
import math
import tempfile
from collections import deque
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from msgs import Command, Frame, UserError
from msgs.session import SUFFIX, SessionWriter
from nodes.api import Input, Node

_MOST_WAITING = 256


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


def new_session(folder: Path) -> SessionWriter:
    """A session named after the time, and numbered if that name is taken."""
    stem = datetime.now().strftime("%Y-%m-%d_%H-%M-%S")
    numbers = itertools.count(2)
    name = stem
    while True:
        try:
            return SessionWriter(folder / f"{name}{SUFFIX}")
        except FileExistsError:
            name = f"{stem}_{next(numbers)}"


class Recorder(Node):
    """Saves each answered frame with its command. `keep: labelled` leaves out what no teacher drove."""

    essential = False

    frame = Input(Frame, queue="all")
    command = Input(Command, queue="all")

    folder: Path = Path("recordings")
    rate: Annotated[float, msgspec.Meta(gt=0)] = 15.0
    keep: Literal["all", "labelled"] = "all"

    def setup(self) -> None:
        self._waiting: deque[Frame] = deque(maxlen=_MOST_WAITING)
        self._limit = RateLimit(self.rate)
        self._session: SessionWriter | None = None
        self._saved = self._recovery = 0
        try:  # Find out now, not after the drive.
            self.folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.folder).close()
        except OSError as error:
            raise UserError(f"Cannot record into {self.folder}: {error.strerror}.") from error

    def on_frame(self, frame: Frame) -> None:
        self._waiting.append(frame)

    def on_command(self, command: Command) -> None:
        frame = self._answered_by(command)
        if command.driver in ("model", None):
            command = msgspec.structs.replace(command, label=None)
        wanted = command.mode != "drift" and (self.keep == "all" or command.label is not None)
        if frame is not None and wanted and self._limit.allows(frame.stamp):
            self._save(frame, command)
        self.host.status(f"{self._saved:,} frames recorded{self._losses()}")

    def teardown(self) -> None:
        if self._session is not None:
            try:
                self._session.close()
            except OSError as error:
                raise self._give_up(error) from error
            self.host.summary(
                f"Recorded {self._saved:,} frames ({self._recovery:,} of recovery) "
                f"in {self._session.path}{self._losses()}."
            )
        elif not self._saved:
            self.host.summary(f"Nothing was recorded{self._losses()}.")

    def _answered_by(self, command: Command) -> Frame | None:
        """Take the command's frame from those waiting. Any before it were shed, and get no answer."""
        for position, frame in enumerate(self._waiting):
            if (frame.frame_id, frame.stamp) == (command.frame_id, command.stamp):
                for _ in range(position + 1):
                    self._waiting.popleft()
                return frame
        return None

    def _save(self, frame: Frame, command: Command) -> None:
        try:
            self._session = self._session or new_session(self.folder)
            self._session.write(frame=frame, command=command)
        except OSError as error:
            raise self._give_up(error) from error
        self._saved += 1
        self._recovery += command.mode == "recovery"

    def _give_up(self, error: OSError) -> UserError:
        session, self._session = self._session, None
        kept = "Nothing was saved"
        if session is not None:
            session.abandon()
            if self._saved:
                kept = f"The first {self._saved:,} frames are safe in {session.path}"
            else:
                session.path.unlink()
        return UserError(
            f"Recording stopped, as {self.folder} cannot be written to: {error.strerror}. {kept}."
        )

    def _losses(self) -> str:
        if not (self.frame.lost or self.command.lost):
            return ""
        return f"; lost {self.frame.lost:,} frames and {self.command.lost:,} commands by falling behind"
