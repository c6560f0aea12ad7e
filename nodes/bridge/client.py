"""The simulator's end of the socket, as the built-in simulator uses it."""

import socket
from collections.abc import Callable

from websockets.client import ClientProtocol
from websockets.uri import parse_uri

from nodes.api import Host
from nodes.bridge import protocol
from nodes.bridge.wire import Wire
from nodes.loopback import ADDRESS


class Client:
    """Tells `on_request` of each steering and throttle, or None if the bridge only wants a telemetry."""

    def __init__(self, host: Host, on_request: Callable[[tuple[float, float] | None], None]) -> None:
        self._host, self._on_request = host, on_request
        self.wire: Wire | None = None

    def dial(self, port: int) -> bool:
        try:
            sock = socket.create_connection((ADDRESS, port), timeout=1)
        except OSError:
            return False
        handshake = ClientProtocol(parse_uri(f"ws://{ADDRESS}:{port}/socket.io/?EIO=4&transport=websocket"))
        handshake.send_request(handshake.connect())
        self.wire = Wire(sock, handshake)
        self.wire.flush()
        self._host.watch(sock, self._read)
        return True

    def send(self, packet: bytes) -> None:
        if self.wire:
            self.wire.send(packet)

    def close(self) -> None:
        if wire := self.wire:
            self.wire = None
            self._host.watch(wire.sock, None)
            wire.close()

    def _read(self) -> None:
        assert self.wire
        for packet in self.wire.read():
            if not isinstance(packet, bytes):
                continue
            if packet.startswith(protocol.EVENT):
                name, payload = protocol.read_event(packet)
                self._on_request(protocol.read_steer(payload) if name == "steer" else None)
            elif packet == protocol.PING:
                self.send(protocol.PONG)
            elif packet.startswith(protocol.OPEN):
                self._on_request(None)
        if not self.wire.alive:
            self.close()
