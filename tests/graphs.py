"""A launcher running in the background, and its processes."""

import contextlib
import os
import re
import signal
import socket
import subprocess
import threading
import time

import psutil

from tests.commands import ENVIRONMENT, ROOT, command_line


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=60, why=lambda: ""):
    give_up_at = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up_at, f"waited {seconds} s in vain\n{why()}"
        time.sleep(0.01)
    return result


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Launched:
    """`python -m launch ARGUMENTS`. `output` holds all that it has printed so far."""

    def __init__(self, *arguments, cwd, prefix=(), environment=None):
        self.process = subprocess.Popen(
            [*prefix, *command_line("launch", *arguments)],
            cwd=cwd,
            env=ENVIRONMENT | (environment or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._lines = []
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    @property
    def output(self):
        return "".join(self._lines)

    def expect(self, pattern, seconds=60):
        def found():
            over = not self._reader.is_alive()
            match = re.search(pattern, self.output)
            assert match or not over, f"it ended without {pattern!r}:\n{self.output}"
            return match

        return wait_for(found, seconds, lambda: f"for {pattern!r} in:\n{self.output}")

    def nodes(self):
        """Each node's process, by name."""
        found = {}
        for child in psutil.Process(self.process.pid).children():
            with contextlib.suppress(psutil.Error, IndexError):
                if (label := child.cmdline()[-1]).startswith("tiller-node:"):
                    found[label.partition(":")[2]] = child
        return found

    def wait(self, seconds=120):
        status = self.process.wait(seconds)
        self._reader.join()
        return status

    def interrupt(self):
        """Press Ctrl-C, and return the exit status."""
        self.process.send_signal(signal.CTRL_BREAK_EVENT if os.name == "nt" else signal.SIGINT)
        return self.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            try:
                self.interrupt()
            finally:
                self.process.kill()

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self._lines.append(line)


@contextlib.contextmanager
def serving(*overrides, cwd, graph="drive.yaml"):
    """A graph that waits for the real simulator, on a free `port`."""
    port = free_port()
    with Launched(graph, "sim:=udacity", f"port:={port}", *overrides, cwd=cwd) as launched:
        launched.port = port
        launched.expect("Waiting for the simulator")
        yield launched


def misfit(name):
    return f"{ROOT / 'tests' / 'misfits.py'}:{name}"


# drive.yaml with a driver whose steering is the frame's brightness, and no other frills.
BY_BRIGHTNESS = (f"steering.type:={misfit('Brightness')}", "preprocess.enabled:=false", "dashboard:=false")
