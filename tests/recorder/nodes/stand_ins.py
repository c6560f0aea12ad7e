"""Nodes that stand around the recorder and the replay in their tests."""

import time
from pathlib import Path

from msgs import Command, Frame, Steering
from nodes import Input, Node, Output
from recorder.nodes.record import Recorder
from tests.recorder.samples import exchange


class Source(Node):
    """Sends its frames, makes the file `sent`, and ends the graph once there is a file `stop`."""

    frame = Output(Frame)
    command = Output(Command)

    frames: int = 30
    padding: int = 0

    def start(self):
        for number in range(self.frame.count, min(self.frame.count + 100, self.frames)):
            frame, command = exchange(number)
            frame.jpeg += bytes(self.padding)
            self.frame.publish(frame)
            self.command.publish(command)
        if self.frame.count == self.frames:
            Path("sent").touch()
            if Path("stop").exists():
                self.host.summary("The source ran to its end.")
                self.host.finish()
                return
        self.host.alarm(0.01, self.start)


class StalledRecorder(Recorder):
    """Its disk hangs until there is a file `go`."""

    patience = 300.0

    def on_command(self, command):
        Path("stalled").touch()
        while not Path("go").exists():
            time.sleep(0.02)
        super().on_command(command)


class Reader(Node):
    """Steers as the sample recordings do, by the stripe in each picture."""

    frame = Input(Frame)
    steering = Output(Steering)

    bias: float = 0.0

    def setup(self):
        exchange(0)  # Loads OpenCV before the clock runs.

    def on_frame(self, frame):
        number = round((frame.image()[80, :, 0] > 200).sum() / 8)
        self.steering.publish(Steering(value=exchange(number)[1].steering + self.bias))
