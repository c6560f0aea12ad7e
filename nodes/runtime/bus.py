"""The sockets between nodes. Each has one inbox, and pushes straight into its readers' inboxes.

Unlike PUB, a PUSH socket keeps what it is given until its peer is there, so no first message is lost.
"""

import os
import struct
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import zmq
from zmq.utils import z85

from msgs import UserError
from msgs.codec import MAX_MESSAGE_BYTES
from nodes.runtime.orders import Remote, Route

# The edge's tag, the sending process, its count of messages on that edge, and its clock.
# An empty payload ends the edge.
ENVELOPE = struct.Struct("<8s8sQd")
QUEUE_LENGTH = 2000  # At each end of a connection. It must outlast a slow sync of the disk.
ANY_LOOPBACK_PORT = "tcp://127.0.0.1:*"
_HOLD_MS = 50
_ENDING_SECONDS = 2.0
_DONT_WAIT = int(zmq.DONTWAIT)


class Inbox(NamedTuple):
    socket: zmq.Socket
    endpoint: str


def open_inbox(*endpoints: str, remote: Remote | None = None) -> Inbox:
    """An inbox at these local endpoints, of which the last is made known, and perhaps open to other hosts."""
    socket = _socket(zmq.PULL)
    socket.rcvhwm, socket.maxmsgsize = QUEUE_LENGTH, MAX_MESSAGE_BYTES
    for endpoint in endpoints:
        socket.bind(endpoint)
    inbox = Inbox(socket, socket.getsockopt_string(zmq.LAST_ENDPOINT))
    if remote:
        _admit_only(remote.key)
        _encrypt(socket, remote.key)  # Options apply to the endpoints that are bound after them.
        socket.curve_server = True
        try:
            socket.bind(remote.endpoint)
        except zmq.ZMQError as error:
            address = remote.endpoint.removeprefix("tcp://")
            raise UserError(f"Cannot listen on {address}: {zmq.strerror(error.errno or 0)}.") from error
    return inbox


def dial(endpoint: str, key: str | None = None, keep: bool = True) -> zmq.Socket:
    """A line to an inbox. Unless `keep`, it takes no messages while the other end is away."""
    socket = _socket(zmq.PUSH)
    socket.sndhwm, socket.immediate = QUEUE_LENGTH, not keep
    if key:
        _encrypt(socket, key)
        socket.curve_serverkey = zmq.curve_public(key.encode())
    socket.connect(endpoint)
    return socket


@dataclass(slots=True)
class _Outlet:
    route: Route
    socket: zmq.Socket
    count: int = 0
    due: float = 0.0


class Outbox:
    """Never waits for a reader, unless its route holds; then `keep_waiting` is asked now and then."""

    def __init__(self, keep_waiting: Callable[[], bool] = bool) -> None:
        self._keep_waiting = keep_waiting
        self._sender = os.urandom(8)
        self._sockets: dict[str, zmq.Socket] = {}  # One for each reader, which keeps all our ports in order.
        self._outlets: dict[str, list[_Outlet]] = {}

    def connect(self, routes: Iterable[Route]) -> None:
        """Replace the routes. Those that stay keep their queues and counts."""
        before = {outlet.route: outlet for outlets in self._outlets.values() for outlet in outlets}
        self._outlets = {}
        for route in routes:
            if route.endpoint not in self._sockets:
                self._sockets[route.endpoint] = dial(route.endpoint, route.key)
            outlet = before.get(route) or _Outlet(route, self._sockets[route.endpoint])
            self._outlets.setdefault(route.port, []).append(outlet)
        used = {outlet.route.endpoint for outlets in self._outlets.values() for outlet in outlets}
        for endpoint in self._sockets.keys() - used:
            self._sockets.pop(endpoint).close()

    def is_read(self, port: str) -> bool:
        return port in self._outlets

    def send(self, port: str, payload: bytes) -> None:
        if len(payload) > MAX_MESSAGE_BYTES - ENVELOPE.size:
            raise UserError(f"a message on '{port}' is over the limit of {MAX_MESSAGE_BYTES >> 20} MB.")
        now = time.perf_counter()
        for outlet in self._outlets.get(port, ()):
            route = outlet.route
            if route.rate and payload:
                if now < outlet.due:
                    continue
                outlet.due = max(outlet.due, now - 1 / route.rate) + 1 / route.rate
            data = ENVELOPE.pack(route.tag, self._sender, outlet.count, now) + payload
            outlet.count += 1
            while not outlet.socket.closed:
                try:
                    outlet.socket.send(data, _DONT_WAIT)
                    break
                except zmq.Again:  # If we drop it, the reader counts the gap in the numbers.
                    if not route.holds:
                        break
                    outlet.socket.poll(_HOLD_MS, zmq.POLLOUT)
                    if not self._keep_waiting():
                        break

    def end(self) -> None:
        """Send each edge's last number, so that its reader can count what was lost at the very end."""
        give_up_at = time.perf_counter() + _ENDING_SECONDS
        for socket in self._sockets.values():
            socket.poll(max(round(1000 * (give_up_at - time.perf_counter())), 0), zmq.POLLOUT)
        for port in list(self._outlets):
            self.send(port, b"")


def _socket(kind: int) -> zmq.Socket:
    socket: zmq.Socket = zmq.Context.instance().socket(kind)
    socket.linger = 0
    return socket


def _encrypt(socket: zmq.Socket, key: str) -> None:
    socket.curve_secretkey, socket.curve_publickey = key.encode(), zmq.curve_public(key.encode())
    # TCP alone can take minutes to notice that a broken link has come back.
    socket.heartbeat_ivl, socket.heartbeat_timeout, socket.connect_timeout = 500, 2000, 1000


def _admit_only(key: str) -> None:
    """Answer ZeroMQ's question about each caller (RFC 27). pyzmq's own answerer needs tornado on Windows."""
    ours = z85.decode(zmq.curve_public(key.encode()))
    door = _socket(zmq.REP)
    door.bind("inproc://zeromq.zap.01")

    def answer() -> None:
        while True:
            version, request, _domain, _address, _identity, mechanism, *keys = door.recv_multipart()
            admitted = (mechanism, keys) == (b"CURVE", [ours])
            door.send_multipart([version, request, b"200" if admitted else b"400", b"", b"", b""])

    threading.Thread(target=answer, daemon=True).start()
