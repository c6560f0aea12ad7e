"""A node process's line to the launcher. If it snaps, the launcher is gone and the process must go too."""

import contextlib
import os
import queue
import shutil
import threading
import time

import msgspec

from nodes.runtime.bus import dial
from nodes.runtime.orders import Assignment, Beat, Leave, Order, Report, Stop

WAKE_ENDPOINT = "inproc://wake"
_MOST_UNSENT = 100
_LAST_SECONDS = 2.4  # Long enough to park the car and close a session.


class Tether:
    def __init__(self) -> None:
        # We keep the real streams to ourselves, so that a node's `print` lands in its log.
        self._incoming, self._outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.orders: queue.SimpleQueue[Order] = queue.SimpleQueue()
        self._reports: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._writing = threading.Lock()
        if not (line := self._incoming.readline()):
            raise SystemExit
        self.assignment = msgspec.json.decode(line, type=Assignment)

    def open(self) -> None:
        for loop in (self._listen, self._speak):
            threading.Thread(target=loop, daemon=True).start()

    def report(self, report: Report) -> None:
        """Never waits: a suspended launcher must not hold up the car."""
        if not (isinstance(report, Beat) and self._reports.qsize() > _MOST_UNSENT):
            self._reports.put(msgspec.json.encode(report))

    def last_report(self, report: Report) -> None:
        self._write(msgspec.json.encode(report))

    def _speak(self) -> None:
        while True:
            self._write(self._reports.get())

    def _write(self, line: bytes) -> None:
        with self._writing, contextlib.suppress(OSError):
            self._outgoing.write(line + b"\n")

    def _listen(self) -> None:
        wake = dial(WAKE_ENDPOINT)
        for line in self._incoming:
            self.orders.put(order := msgspec.json.decode(line, type=Order))
            wake.send(b"")
            if isinstance(order, Leave):
                break
        else:
            self.orders.put(Stop())
            self.orders.put(Leave())
            wake.send(b"")
            shutil.rmtree(self.assignment.run_folder, ignore_errors=True)
        time.sleep(_LAST_SECONDS)
        os._exit(1)
