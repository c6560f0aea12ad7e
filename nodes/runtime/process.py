"""The loop that runs a node: its inbox, its sockets, its alarms and the launcher's orders, on one thread."""

import functools
import math
import time
from collections.abc import Callable
from socket import socket
from typing import Any

import zmq

from msgs import BadMessage, Message
from msgs.codec import decode, encode
from nodes.api import Node
from nodes.parameters import check_parameters
from nodes.runtime import orders
from nodes.runtime.bus import Outbox, open_inbox
from nodes.runtime.edges import Edge, Reader
from nodes.runtime.tether import WAKE_ENDPOINT, Tether

_QUIET_SECONDS = 1.0  # When stopping, how long to wait for a publisher that may be dead.
_WARNING_SECONDS = 5.0


class Process:
    """The `Host` of a node that has a process to itself."""

    def __init__(self, node: Node, tether: Tether) -> None:
        self._node, self._tether = node, tether
        self._alarms: dict[Callable[[], None], float] = {}
        self._watched: dict[Any, Callable[[], None]] = {}
        self._poll_list: list[tuple[Any, int]] = []
        self._beat = orders.Beat()
        self._started = self._stopping = self._leaving = False
        self._warned_at = self._polled_at = -math.inf
        self._outbox = Outbox(self._keep_waiting)
        node.host = self
        for name, output in node.outputs.items():
            output.deliver = functools.partial(self._publish, name)
        self._edges = [
            Edge(wanted, node.inputs[wanted.port], tether.assignment.rejoining)
            for wanted in tether.assignment.subscriptions
        ]
        for edge in self._edges:
            edge.port.connected, edge.port.queue = True, edge.subscription.queue

    def run(self) -> None:
        assignment = self._tether.assignment
        inbox = open_inbox(WAKE_ENDPOINT, assignment.endpoint, remote=assignment.remote)
        self._node.setup()
        self._tether.report(orders.Ready(inbox.endpoint))
        while not (self._started or self._stopping):
            self._obey(self._tether.orders.get())
        if self._started:
            self._drive(Reader(inbox.socket, self._edges, self._handle, self.refuse))
        self._node.teardown()
        self._outbox.end()
        self._report()
        self._tether.report(orders.Done())
        while not self._leaving:  # Meanwhile our last messages go out.
            self._obey(self._tether.orders.get())

    def status(self, text: str) -> None:
        self._beat.status = str(text)

    def summary(self, text: str) -> None:
        self._tether.report(orders.Summary(str(text)))

    def finish(self, ok: bool = True) -> None:
        self._tether.report(orders.Finish(bool(ok)))

    def change(self, *overrides: str) -> None:
        self._tether.report(orders.Change(list(overrides)))

    def refuse(self, error: BadMessage) -> None:
        self._beat.refused += 1
        if (now := time.perf_counter()) - self._warned_at > _WARNING_SECONDS:
            self._warned_at = now
            self._node.log.warning("Refused a message (%d so far): %s.", self._beat.refused, error)

    def alarm(self, seconds: float | None, callback: Callable[[], None]) -> None:
        if seconds is None:
            self._alarms.pop(callback, None)
        else:
            self._alarms[callback] = time.perf_counter() + seconds

    def watch(self, sock: socket | zmq.Socket, callback: Callable[[], None] | None) -> None:
        key = sock.fileno() if isinstance(sock, socket) else sock
        if callback is None:
            self._watched.pop(key, None)
        else:
            self._watched[key] = callback
        self._poll_list = [(key, int(zmq.POLLIN)) for key in self._watched]

    def _drive(self, reader: Reader) -> None:
        self._reader = reader
        self.watch(reader.socket, reader.read)
        self._node.start()
        self._report()
        while not self._stopping:
            self._turn()
        self._drain([edge for edge in self._edges if edge.wants_all])

    def _drain(self, edges: list[Edge]) -> None:
        heard, quiet_until = -1, math.inf
        while not all(edge.ended for edge in edges):
            if heard != (heard := sum(sum(edge.counts.values()) for edge in edges)):
                quiet_until = time.perf_counter() + _QUIET_SECONDS
            elif time.perf_counter() > quiet_until:
                return
            self._turn()

    def _turn(self) -> None:
        alarms = self._alarms
        now = time.perf_counter()
        wait = min(alarms.values()) - now
        wait_ms = math.ceil(wait * 1000) if wait > 0 else 0
        if len(self._poll_list) == 1:  # Waiting on the inbox itself saves three system calls.
            self._reader.read(wait_ms)
        else:
            for key, _ in zmq.zmq_poll(self._poll_list, wait_ms):
                if callback := self._watched.get(key):
                    callback()
        self._obey_waiting()
        if wait <= 0:  # So an answer that is already here counts, however late we are to read it.
            for callback in [callback for callback, due in alarms.items() if due <= now]:
                if alarms.get(callback, math.inf) <= now:
                    del alarms[callback]
                    callback()

    def _handle(self, edge: Edge, payload: memoryview) -> None:
        try:
            self._node.receive(edge.name, decode(payload, edge.port.kind))
        except BadMessage as error:
            self.refuse(error)

    def _publish(self, port: str, message: Message) -> None:
        if self._outbox.is_read(port):
            self._outbox.send(port, encode(message))

    def _keep_waiting(self) -> bool:
        """A reader holds us back. That is no hang, and it uses up nobody's deadline."""
        now = time.perf_counter()
        waited, self._polled_at = min(now - self._polled_at, orders.BEAT_SECONDS), now
        for callback in self._alarms:
            self._alarms[callback] += waited
        self._report()
        self._obey_waiting()
        return not self._leaving

    def _report(self) -> None:
        self._beat.edges = [edge.report() for edge in self._edges]
        self._tether.report(self._beat)
        self.alarm(orders.BEAT_SECONDS, self._report)

    def _obey_waiting(self) -> None:
        while not self._tether.orders.empty():
            self._obey(self._tether.orders.get())

    def _obey(self, order: orders.Order) -> None:
        match order:
            case orders.Connect(routes):
                self._outbox.connect(routes)
            case orders.Adjust(parameters):
                vars(self._node).update(check_parameters(type(self._node), parameters))
            case orders.Start():
                self._started = True
            case orders.Stop():
                self._stopping = True
            case orders.Leave():
                self._stopping = self._leaving = True
