"""Nodes for tests, most of which misbehave. Graph files name them as they would a user's."""

import math
import os
import time
from pathlib import Path

import numpy as np

from msgs import Frame, Message, Steering, Tensor, UserError
from nodes import Input, Node, Output


class Number(Message, kw_only=True):
    value: int
    padding: bytes = b""


class Counter(Node):
    """Publishes numbers, all at once or every `period` seconds, and then finishes the graph."""

    external = True

    number = Output(Number)

    count: int = 100
    first: int = 0
    size: int = 0
    period: float = 0.0
    linger: float = 0.0

    def start(self):
        self.left = iter(range(self.first, self.first + self.count))
        self.emit()

    def emit(self):
        for value in self.left:
            self.number.publish(Number(value=value, padding=bytes(self.size)))
            if self.period:
                self.host.alarm(self.period, self.emit)
                return
        Path("sent").touch()
        self.host.alarm(self.linger, self.host.finish)


class Collector(Node):
    """Sums up what it was given."""

    patience = 60.0

    number = Input(Number, queue="all")

    delay: float = 0.0
    setup_seconds: float = 0.0
    stall: float = 0.0  # At the first message, for this long or until all are sent.

    def setup(self):
        time.sleep(self.setup_seconds)
        self.values = []

    def on_number(self, number):
        if not self.values:
            print("got the first")
            until = time.monotonic() + self.stall
            while time.monotonic() < until and not Path("sent").exists():
                time.sleep(0.05)
        self.values.append(number.value)
        time.sleep(self.delay)

    def teardown(self):
        values = self.values or [None]
        self.host.summary(
            f"got {len(self.values)} from {values[0]} to {values[-1]}, lost {self.number.lost}, "
            f"in order: {self.values == sorted(self.values)}"
        )


class Brightness(Node):
    """Steers by the frame's brightness, so that a command shows which frame it answers.

    A file called `raise`, `hang`, `nan`, `wild` or `refuse` in the current folder makes it do that.
    """

    patience = 2.0

    frame = Input(Frame)
    steering = Output(Steering)

    delay: float = 0.0
    gain: float = 1.0

    def on_frame(self, frame):
        value = self.gain * frame.image().mean() / 255
        time.sleep(self.delay)
        if Path("raise").exists():
            raise ValueError("a bug in the user's code")
        if Path("refuse").exists():
            raise UserError("the user asked for the impossible.")
        while Path("hang").exists():
            print("still here")
        value = math.nan if Path("nan").exists() else 1e9 if Path("wild").exists() else value
        self.steering.publish(Steering(value=value))


class BrokenSetup(Brightness):
    def setup(self):
        raise RuntimeError("it never got going")


class Vanishing(Brightness):
    def setup(self):
        os._exit(0)


class Sidekick(Node):
    essential = False
    restarts = 1

    frame = Input(Frame)


class Changer(Node):
    """Asks for whatever overrides are written into the file `change`."""

    external = True

    def start(self):
        if (path := Path("change")).exists():
            self.host.change(*path.read_text().split())
            path.unlink()
        self.host.alarm(0.05, self.start)


class Negative(Node):
    tensor = Input(Tensor)
    inverted = Output(Tensor)

    def on_tensor(self, tensor):
        self.inverted.publish(Tensor(data=np.negative(tensor.data)))
