"""What reaches the launcher over the bus: other hosts' launchers, and tools that tap a topic."""

import contextlib
import os
import threading
import time
from collections.abc import Callable
from pathlib import Path

import msgspec

from launch.supervision.peers import Word
from launch.supervision.run_folder import Note, RunFolder, Tap
from launch.supervision.wiring import Wiring
from nodes.runtime.bus import open_inbox
from nodes.runtime.orders import Remote, Route

_LEASE_SECONDS = 3.0


class Mailbox:
    def __init__(self, wiring: Wiring, folder: RunFolder, tell: Callable[[Word | Tap, float], None]) -> None:
        self._wiring, self._tell = wiring, tell
        self._taps: dict[Tap, float] = {}
        remote = None
        if wiring.host and wiring.key:
            remote = Remote(wiring.addresses[wiring.host].endpoint(), wiring.key)
        self._inbox = open_inbox(folder.new_endpoint(), remote=remote)
        graph = wiring.graph
        topics = {
            name: (
                topic.kind.__name__,
                topic.publisher,
                [member.name for member in graph.members.values() if name in member.inputs.values()],
            )
            for name, topic in graph.topics.items()
            if wiring.host_of(topic.publisher) == wiring.host
        }
        folder.post(
            Note(os.getpid(), graph.name, str(Path.cwd()), self._inbox.endpoint, wiring.shared_tag, topics)
        )
        threading.Thread(target=self._listen, daemon=True).start()

    def renew(self, tap: Tap) -> None:
        self._taps[tap] = time.perf_counter() + _LEASE_SECONDS

    def tap_routes(self, node: str) -> list[Route]:
        self._taps = {tap: until for tap, until in self._taps.items() if until > time.perf_counter()}
        ports = {topic: port for port, topic in self._wiring.outputs(node).items()}
        return [Route(ports[tap.topic], tap.mark, tap.endpoint) for tap in self._taps if tap.topic in ports]

    def _listen(self) -> None:
        tag = self._wiring.shared_tag
        while True:
            data = self._inbox.socket.recv()
            if data.startswith(tag):
                with contextlib.suppress(msgspec.DecodeError):
                    self._tell(msgspec.json.decode(data[len(tag) :], type=Word | Tap), time.perf_counter())
