"""One WebSocket connection, read from the node's own loop: no threads, so no hand-over delay."""

import contextlib
import socket
import time
from collections.abc import Iterator

from websockets.frames import DATA_OPCODES, Frame
from websockets.http11 import Request, Response
from websockets.protocol import Protocol, State

MAX_MESSAGE_BYTES = 1 << 20
_QUICK_ACK = getattr(socket, "TCP_QUICKACK", None)
_SEND_TIMEOUT = 0.5  # A peer that stops reading is dropped.


class Wire:
    def __init__(self, sock: socket.socket, protocol: Protocol) -> None:
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        sock.settimeout(_SEND_TIMEOUT)
        self.sock, self.protocol = sock, protocol
        self.alive = True
        self._fragments: list[bytes | bytearray | memoryview] = []

    def read(self) -> Iterator[bytes | Request | Response]:
        """The handshake and whole messages in what has arrived. Call it when the socket is readable."""
        try:
            data = self.sock.recv(1 << 17)
            if _QUICK_ACK:
                # The simulator's fragments wait for our ACK, and Linux forgets this setting after use.
                self.sock.setsockopt(socket.IPPROTO_TCP, _QUICK_ACK, 1)
        except OSError:
            data = b""
        if not data:
            self.alive = False
            return
        self.protocol.receive_data(data)
        for event in self.protocol.events_received():
            if not isinstance(event, Frame):
                yield event
            elif event.opcode in DATA_OPCODES:
                self._fragments.append(event.data)
                if event.fin:
                    message, self._fragments = b"".join(self._fragments), []
                    yield message
        self.flush()

    def send(self, text: bytes) -> None:
        if self.protocol.state is State.OPEN:
            self.protocol.send_text(text)
            self.flush()

    def flush(self) -> None:
        for data in self.protocol.data_to_send():
            try:
                self.sock.sendall(data)
            except OSError:
                data = b""
            self.alive &= bool(data)  # The protocol asks for the end of the stream with an empty chunk.

    def close(self, linger: float = 0.0) -> None:
        """Closing on unread data resets the line, and Windows then drops our last words. So read a while."""
        if self.alive and self.protocol.state is State.OPEN:
            self.protocol.send_close(1000)
            self.flush()
        self.alive = False
        give_up_at = time.perf_counter() + linger
        with contextlib.suppress(OSError):
            self.sock.shutdown(socket.SHUT_WR)
            while (left := give_up_at - time.perf_counter()) > 0:
                self.sock.settimeout(left)
                if not self.sock.recv(1 << 17):
                    break
        self.sock.close()
