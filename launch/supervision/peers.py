"""The launchers of a graph's other hosts: who is ready, who has stopped, and how far their clocks differ."""

import contextlib
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec
import zmq

from launch.hosts import fingerprint
from launch.supervision.wiring import Wiring, outline
from msgs.messages import NodeHealth
from nodes.runtime.bus import dial

_LOST_SECONDS = 2.0
_CLOCK_SAMPLES = 40


class Word(msgspec.Struct, kw_only=True, tag=True):
    """What each launcher tells the others four times a second."""

    host: str = ""
    outline: str = ""
    ready: bool = False
    stopping: bool = False
    done: bool = False
    failures: list[str] = []
    ok: bool = True
    summaries: list[str] = []
    nodes: list[NodeHealth] = []
    sent: float = 0.0
    echo: tuple[float, float] | None = None  # When the receiver's last word was sent, and when it came.


@dataclass
class Peer:
    name: str
    socket: zmq.Socket
    word: Word = field(default_factory=Word)
    heard_at: float | None = None
    linked: bool = False
    samples: deque[tuple[float, float]] = field(default_factory=lambda: deque(maxlen=_CLOCK_SAMPLES))

    @property
    def clock_lead(self) -> float:
        """How far its clock is ahead of ours, judged by the quickest of the recent round trips."""
        return min(self.samples, default=(0.0, 0.0))[1]

    def nodes(self) -> list[NodeHealth]:
        if self.linked:
            return self.word.nodes
        return [NodeHealth(name=node.name, type=node.type, state="failed") for node in self.word.nodes]


class Peers:
    def __init__(self, wiring: Wiring, log: Callable[[str], None]) -> None:
        self._wiring, self._log, self._outline = wiring, log, outline(wiring.graph) + wiring.graph.settings
        self.tag = wiring.shared_tag
        self.all: dict[str, Peer] = {}
        for name, address in wiring.addresses.items():
            if name != wiring.host and wiring.key:
                self.all[name] = Peer(name, dial(address.endpoint(), wiring.key, keep=False))
                log(
                    f"Waiting for host '{name}' at {address.machine}:{address.port}. "
                    f"It needs the same key as ours, {fingerprint(wiring.key)}."
                )

    def ready(self) -> bool:
        return all(peer.linked and peer.word.ready for peer in self.all.values())

    def done(self) -> bool:
        return all(peer.word.done or not peer.linked for peer in self.all.values())

    def hear(self, word: Word, arrived: float) -> Word:
        if not (peer := self.all.get(word.host)):
            return Word()
        if word.outline != self._outline:
            failure = "The hosts run different graphs. Give each the same file and arguments."
            word = Word(host=word.host, stopping=True, done=True, failures=[failure])
        if word.echo:
            we_sent, they_heard = word.echo
            there, back = they_heard - we_sent, arrived - word.sent
            peer.samples.append((there + back, (there - back) / 2))
        if not peer.linked:
            self._log(f"The link to host '{peer.name}' is up.")
        peer.word, peer.heard_at, peer.linked = word, arrived, True
        return word

    def tell(self, word: Word) -> None:
        for peer in self.all.values():
            word.host, word.outline, word.sent = str(self._wiring.host), self._outline, time.perf_counter()
            if peer.linked and word.sent - (peer.heard_at or 0) > _LOST_SECONDS:
                peer.linked = False
                peer.samples.clear()
                self._log(f"The link to host '{peer.name}' is down. Waiting for it to return.")
            word.echo = (peer.word.sent, peer.heard_at) if peer.linked and peer.heard_at else None
            with contextlib.suppress(zmq.Again):
                peer.socket.send(self.tag + msgspec.json.encode(word), zmq.DONTWAIT)

    def clock_lead(self, host: str | None) -> float:
        return self.all[host].clock_lead if host in self.all else 0.0
