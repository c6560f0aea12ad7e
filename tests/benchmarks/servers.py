"""Starting anything that steers the simulator, and timing it at the simulator's socket."""

import contextlib
import json
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil

from tests.commands import ENVIRONMENT, command_line
from tests.dialect import Dialect, fragments, telemetry
from tests.graphs import free_port


def real_frames(folder, count=200):
    return [path.read_bytes() for path in sorted(Path(folder).glob("IMG/center*.jpg"))[:count]]


def tiller(*overrides):
    return lambda port: command_line("launch", "drive.yaml", "sim:=udacity", f"port:={port}", *overrides)


def peer(kind, model):
    return lambda port: [
        sys.executable,
        str(Path(__file__).parent / "peers/drive.py"),
        kind,
        str(model),
        str(port),
    ]


class Server:
    """Each message goes out in the simulator's fragments, but in one write.

    Separate writes would run into delayed ACKs, and add 40 ms to every peer that does not guard against them.
    """

    def __init__(self, line_for, jpegs, folder):
        self._messages = [b"".join(fragments(telemetry(jpeg))) for jpeg in jpegs]
        port, began = free_port(), time.perf_counter()
        self.process = subprocess.Popen(
            line_for(port),
            cwd=folder,
            env=ENVIRONMENT,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.line = None
        while not self.line:
            assert self.process.poll() is None, f"{line_for(port)} ended"
            with contextlib.suppress(ConnectionRefusedError):
                self.line = Dialect(port, timeout=60)
            time.sleep(0.005)
        self.line.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.ask(0)
        self.start_seconds = time.perf_counter() - began

    def ask(self, number):
        """Seconds from sending a frame to its command, and its steering, clamped as the simulator does."""
        sent = time.perf_counter()
        self.line.sock.sendall(self._messages[number % len(self._messages)])
        while '"steer"' not in (event := self.line.event()):
            pass
        seconds = time.perf_counter() - sent
        return seconds, min(max(float(json.loads(event[2:])[1]["steering_angle"]), -1), 1)

    def family(self):
        return [parent := psutil.Process(self.process.pid), *parent.children(recursive=True)]

    def megabytes(self):
        return sum(process.memory_full_info().pss for process in self.family()) / 1e6

    def cpu_seconds(self):
        """From the scheduler's own count, as the usual one moves in steps of 10 ms."""
        tasks = (path for p in self.family() for path in Path(f"/proc/{p.pid}/task").glob("*/schedstat"))
        return sum(int(path.read_text().split()[0]) for path in tasks) / 1e9

    def close(self):
        self.line.close()
        self.process.send_signal(signal.SIGTERM)
        self.summary = self.process.communicate()[0]
