"""The reading end of the bus: queue policies, and counting what is lost."""

import time
from collections.abc import Callable, Iterable

import zmq

from msgs import BadMessage
from msgs.messages import EdgeHealth
from nodes.api import Input
from nodes.runtime.bus import ENVELOPE
from nodes.runtime.orders import Subscription

_LONGEST_DRAIN = 0.02  # A flood must not starve alarms and sockets.
_RATE_SECONDS = 1.0
# As plain numbers, because arithmetic on enums is slow.
_EVENTS, _READABLE, _TIMEOUT = int(zmq.EVENTS), int(zmq.POLLIN), int(zmq.RCVTIMEO)


class Edge:
    def __init__(self, subscription: Subscription, port: Input, rejoining: bool) -> None:
        self.subscription, self.port, self.rejoining = subscription, port, rejoining
        self.name, self.wants_all = subscription.port, subscription.queue == "all"
        self.health = EdgeHealth(topic=subscription.topic, publisher=subscription.publisher)
        self.ended = False
        self.counts: dict[bytes, int] = {}  # By sender, as a node and its successor may overlap.
        self.handled = 0
        self.delays = 0.0
        self._since = time.perf_counter()

    def report(self) -> EdgeHealth:
        if (seconds := time.perf_counter() - self._since) >= _RATE_SECONDS:
            self.health.rate = self.handled / seconds
            self.health.delay = self.delays / max(self.handled, 1)
            self.handled, self.delays, self._since = 0, 0.0, self._since + seconds
        self.health.lost = self.port.lost
        return self.health


class Reader:
    """Empties an inbox. `all` edges are handled as they come; of a `latest` edge, only the newest."""

    def __init__(
        self,
        socket: zmq.Socket,
        edges: Iterable[Edge],
        handle: Callable[[Edge, memoryview], None],
        refuse: Callable[[BadMessage], None],
    ) -> None:
        self.socket, self._handle, self._refuse = socket, handle, refuse
        self._wait_ms = -1
        self.edges = {edge.subscription.tag: edge for edge in edges}

    def read(self, wait_ms: int = 0) -> None:
        if wait_ms != self._wait_ms:
            self._wait_ms = wait_ms
            self.socket.set(_TIMEOUT, wait_ms)
        try:
            data = self.socket.recv()
        except zmq.Again:
            return
        newest: dict[Edge, tuple[bytes, float]] = {}
        give_way_at = time.perf_counter() + _LONGEST_DRAIN
        while True:
            if len(data) >= ENVELOPE.size and (edge := self.edges.get(data[:8])):
                _, sender, number, sent = ENVELOPE.unpack_from(data)
                edge.port.lost += max(number - edge.counts.get(sender, number if edge.rejoining else 0), 0)
                edge.counts[sender] = number + 1
                edge.ended = len(data) == ENVELOPE.size
                if edge.ended:
                    pass
                elif edge.wants_all:
                    self._deliver(edge, data, sent)
                else:
                    edge.health.skipped += edge in newest
                    newest[edge] = data, sent
            elif data:  # An empty one only wakes us.
                self._refuse(BadMessage("a message came from outside this graph"))
            if not self.socket.get(_EVENTS) & _READABLE or time.perf_counter() > give_way_at:  # type: ignore[operator]
                break
            data = self.socket.recv()
        for edge, (data, sent) in newest.items():
            self._deliver(edge, data, sent)

    def _deliver(self, edge: Edge, data: bytes, sent: float) -> None:
        edge.handled += 1
        edge.delays += time.perf_counter() - sent
        self._handle(edge, memoryview(data)[ENVELOPE.size :])
