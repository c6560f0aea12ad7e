"""One node's process, as the launcher sees it."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

import nodes
from launch.graph import Member
from nodes.runtime import orders

# Our own root comes first, so that a `nodes.py` in the user's folder cannot hide the package.
_BOOT = "import sys; sys.path.insert(0, sys.argv[1]); import nodes.runtime.__main__"
_ENVIRONMENT = {
    "PYTHONUNBUFFERED": "1",
    "PYTHONIOENCODING": "utf-8",
    # glibc would hand each picture's memory back to the system, and fault it in again for the next.
    "MALLOC_MMAP_THRESHOLD_": str(4 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(16 << 20),
}
_STARTING_SECONDS = 3.0  # Grace for the moment when all the nodes want the processor at once.
_LONGEST_LINE = 1 << 16


class Line(NamedTuple):
    text: str


class Exit(NamedTuple):
    cause: str


News = orders.Report | Line | Exit


class Child:
    """Its news goes to `tell` from other threads, and ends with an `Exit`."""

    def __init__(self, member: Member, assignment: orders.Assignment, tell: Callable[["Child", News], None]):
        self.member, self.name, self._tell = member, member.name, tell
        self.endpoint: str | None = None  # Known once it is set up.
        self.routes: list[orders.Route] = []
        self.beat = orders.Beat()
        self.silence = 0.0
        self.started = self.done = self.gone = False
        self._cause: str | None = None
        self.mistake: str | None = None
        # In a group of its own, it gets no Ctrl-C. The launcher does, and stops the graph in good order.
        apart: dict[str, Any] = {"process_group": 0}
        if sys.platform == "win32":
            apart = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
        self._process = subprocess.Popen(
            [
                sys.executable,
                "-c",
                _BOOT,
                str(Path(nodes.__file__).parent.parent),
                f"tiller-node:{self.name}",
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | _ENVIRONMENT,
            **apart,
        )
        self.order(assignment)
        readers = [
            threading.Thread(target=read, daemon=True) for read in (self._read_log, self._read_reports)
        ]
        for thread in (*readers, threading.Thread(target=self._await_exit, args=readers, daemon=True)):
            thread.start()

    @property
    def busy(self) -> bool:
        return not (self.done or self.gone)

    def order(self, order: orders.Order) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError, ValueError):  # If it has died, its `Exit` is on the way.
            self._process.stdin.write(msgspec.json.encode(order) + b"\n")
            self._process.stdin.flush()

    def connect(self, routes: list[orders.Route]) -> None:
        if routes != self.routes:
            self.routes = routes
            self.order(orders.Connect(routes))

    def start(self) -> None:
        self.started, self.silence = True, -_STARTING_SECONDS
        self.order(orders.Start())

    def kill(self, cause: str | None = None) -> None:
        self._cause = cause
        self._process.kill()

    def dismiss(self, seconds: float) -> None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)
        self.kill()
        self._process.wait()

    def _read_log(self) -> None:
        assert self._process.stderr
        with self._process.stderr as log:
            while line := log.readline(_LONGEST_LINE):
                self._tell(self, Line(line.decode(errors="replace").rstrip()))

    def _read_reports(self) -> None:
        assert self._process.stdout
        with self._process.stdout as reports:
            for line in reports:
                self.silence = 0.0  # Here, as its news may wait behind a flood of log lines.
                with contextlib.suppress(msgspec.DecodeError):  # Cut short by its death.
                    self._tell(self, msgspec.json.decode(line, type=orders.Report))

    def _await_exit(self, *readers: threading.Thread) -> None:
        status = self._process.wait()
        for reader in readers:
            reader.join(0.2)  # A program that the node started may still hold its pipes.
        if self._cause:
            cause = self._cause
        elif status < 0:
            cause = f"was killed by {signal.Signals(-status).name}"
        else:
            cause = f"crashed with status {status}" if status else "quit"
        self._tell(self, Exit(cause))
