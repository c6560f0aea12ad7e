"""The socket that a simulator dials. It speaks enough Socket.IO for the simulator and for stock clients."""

import functools
import secrets
from collections.abc import Callable
from http import HTTPStatus

from websockets.http11 import Request
from websockets.server import ServerProtocol

from nodes.api import Host
from nodes.bridge import protocol
from nodes.bridge.wire import MAX_MESSAGE_BYTES, Wire
from nodes.loopback import is_local, listen

_MAX_CALLERS = 16
_LINGER_SECONDS = 0.15


class Server:
    """Only the newest connection counts, because the simulator can abandon one without closing it."""

    def __init__(
        self, port: int, host: Host, on_events: Callable[[list[bytes]], None], on_change: Callable[[], None]
    ) -> None:
        self._listener = listen(
            port, "Is another Tiller or a drive.py still running? Stop it, or set port:=."
        )
        self._host, self._on_events, self._on_change = host, on_events, on_change
        self._callers: list[Wire] = []  # Still shaking hands.
        self._sid = secrets.token_hex(8)
        self.port: int = self._listener.getsockname()[1]
        self.wire: Wire | None = None

    def open(self) -> None:
        self._host.watch(self._listener, self._accept)

    def send(self, packet: bytes) -> None:
        if wire := self.wire:
            wire.send(packet)
            if not wire.alive:
                self._drop(wire)

    def read(self, wire: Wire) -> None:
        events = []
        for packet in wire.read():
            if isinstance(packet, Request):
                self._shake_hands(wire, packet)
            elif not isinstance(packet, bytes) or wire is not self.wire:
                continue
            elif packet.startswith(protocol.EVENT):
                events.append(packet)
            elif packet.startswith(protocol.PING):
                wire.send(protocol.PONG + packet[1:])
            elif packet.startswith(protocol.CONNECT):
                wire.send(protocol.joined(self._sid))
            elif packet in protocol.GOODBYES:
                wire.alive = False
        if not wire.alive:
            self._drop(wire)
        elif events:
            self._on_events(events)

    def close(self) -> None:
        for wire in self._callers:
            wire.close()
        if self.wire:
            self.wire.close(_LINGER_SECONDS)
        self._listener.close()

    def _accept(self) -> None:
        try:
            wire = Wire(self._listener.accept()[0], ServerProtocol(max_size=MAX_MESSAGE_BYTES))
        except OSError:  # The caller has already hung up.
            return
        self._callers.append(wire)
        self._host.watch(wire.sock, functools.partial(self.read, wire))
        if len(self._callers) > _MAX_CALLERS:
            self._drop(self._callers[0])

    def _shake_hands(self, wire: Wire, request: Request) -> None:
        handshake = wire.protocol
        assert isinstance(handshake, ServerProtocol)
        host, origin = (", ".join(request.headers.get_all(name)) for name in ("Host", "Origin"))
        if is_local(host, origin):
            response = handshake.accept(request)
        else:
            response = handshake.reject(HTTPStatus.FORBIDDEN, "Web pages may not drive the car.\n")
        handshake.send_response(response)
        if response.status_code != HTTPStatus.SWITCHING_PROTOCOLS:
            return
        if self.wire:
            self._drop(self.wire)
        self._callers.remove(wire)
        self.wire = wire
        wire.send(protocol.opening(self._sid))
        if "EIO=3" in request.path:  # Older stock clients wait to be joined.
            wire.send(protocol.CONNECT)
        self._on_change()

    def _drop(self, wire: Wire) -> None:
        self._host.watch(wire.sock, None)
        wire.close()
        if wire is self.wire:
            self.wire = None
            self._on_change()
        elif wire in self._callers:
            self._callers.remove(wire)
