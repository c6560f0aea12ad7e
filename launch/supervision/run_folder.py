"""A running graph's private folder. It holds the graph's sockets, and the note by which tools find it."""

import contextlib
import itertools
import os
import shutil
import tempfile
import time
from pathlib import Path

import msgspec
import zmq

from nodes.runtime.bus import ANY_LOOPBACK_PORT

_PREFIX = "tiller-run-"
_NOTE = "graph.json"
_STALE_SECONDS = 3.0
_LONGEST_SOCKET_PATH = 90  # macOS allows 103.


class Note(msgspec.Struct):
    pid: int
    graph: str
    folder: str  # Where it was started.
    endpoint: str
    tag: bytes
    topics: dict[str, tuple[str, str, list[str]]]  # The type, the publisher and the readers.


class Tap(msgspec.Struct, frozen=True, tag=True):
    """A tool's wish for a topic, which it must repeat every second."""

    topic: str
    endpoint: str
    mark: bytes


class RunFolder:
    def __init__(self, tcp: bool) -> None:
        self.path = Path(tempfile.mkdtemp(prefix=_PREFIX))
        self._tcp = (
            tcp or os.name == "nt" or not zmq.has("ipc") or len(bytes(self.path)) > _LONGEST_SOCKET_PATH
        )
        self._numbers = itertools.count()

    def new_endpoint(self) -> str:
        return ANY_LOOPBACK_PORT if self._tcp else f"ipc://{self.path}/{next(self._numbers)}"

    def post(self, note: Note) -> None:
        (self.path / _NOTE).write_bytes(msgspec.json.encode(note))

    def refresh(self) -> None:
        with contextlib.suppress(OSError):
            os.utime(self.path / _NOTE)

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)


def running_graphs() -> list[Note]:
    """This user's graphs on this machine."""
    notes = []
    for path in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{_NOTE}"):
        with contextlib.suppress(OSError, msgspec.DecodeError):
            facts = path.stat()
            ours = not hasattr(os, "getuid") or facts.st_uid == os.getuid()
            if ours and time.time() - facts.st_mtime < _STALE_SECONDS:
                notes.append(msgspec.json.decode(path.read_bytes(), type=Note))
    return notes
