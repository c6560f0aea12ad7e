"""A client that talks as the Udacity simulator does. It shares no code with the bridge or its library."""

import base64
import contextlib
import json
import os
import re
import socket
import struct
import threading
import time
from typing import NamedTuple

import numpy as np

from msgs.images import encode_image

FRAGMENT = 1016
REQUEST = (
    "GET /socket.io/?EIO=4&transport=websocket HTTP/1.1\r\nUser-Agent: websocket-sharp/1.0\r\n"
    "Upgrade: websocket\r\nConnection: Upgrade\r\nHost: {host}\r\n{origin}"
    "Sec-WebSocket-Key: {key}\r\nSec-WebSocket-Version: 13\r\n\r\n"
)


def grey(level=128):
    return encode_image(np.full((160, 320, 3), level, np.uint8))


def telemetry(jpeg, speed=20.0, degrees=0.0, throttle=0.0, comma=False):
    numbers = {"steering_angle": degrees, "throttle": throttle, "speed": speed}
    fields = {name: f"{value:.4f}".replace(".", "," if comma else ".") for name, value in numbers.items()}
    fields["image"] = base64.b64encode(jpeg).decode()
    return "42" + json.dumps(["telemetry", fields], separators=(",", ":"))


def fragments(text):
    """One message as masked WebSocket frames."""
    data = text.encode() if isinstance(text, str) else text
    frames = []
    for start in range(0, max(len(data), 1), FRAGMENT):
        part, mask = data[start : start + FRAGMENT], os.urandom(4)
        first = (start + FRAGMENT >= len(data)) << 7 | (start == 0)
        size = bytes([0x80 | len(part)]) if len(part) < 126 else struct.pack(">BH", 0xFE, len(part))
        masked = np.frombuffer(part, np.uint8) ^ np.resize(np.frombuffer(mask, np.uint8), len(part))
        frames.append(bytes([first]) + size + mask + masked.tobytes())
    return frames


def read_steer(text):
    """Steering and throttle, which must be strings that every locale reads alike."""
    name, fields = json.loads(text[2:])
    assert name == "steer", text
    assert all(re.fullmatch(r"-?\d+E-4", fields[key]) for key in ("steering_angle", "throttle")), text
    return float(fields["steering_angle"]), float(fields["throttle"])


class Dialect:
    """Like the simulator, it sends no connect packet and leaves Nagle's algorithm on."""

    def __init__(self, port, host=None, origin=None, timeout=20):
        self.sock = socket.create_connection(("127.0.0.1", port), timeout=timeout)
        key = base64.b64encode(os.urandom(16)).decode()
        origin = f"Origin: {origin}\r\n" if origin else ""
        self.sock.sendall(REQUEST.format(host=host or f"127.0.0.1:{port}", origin=origin, key=key).encode())
        self._buffer = b""
        while b"\r\n\r\n" not in self._buffer:
            self._fill()
        head, self._buffer = self._buffer.split(b"\r\n\r\n", 1)
        self.status = int(head.split()[1])

    def send(self, text):
        self.send_frames(fragments(text))

    def send_frames(self, frames):
        for frame in frames:
            self.sock.sendall(frame)

    def receive(self):
        """The next text message."""
        first, size = self._take(2)
        if size == 126:
            (size,) = struct.unpack(">H", self._take(2))
        payload = self._take(size)
        if first & 0xF == 8:
            raise ConnectionError("the server said goodbye")
        return payload.decode()

    def event(self):
        while not (text := self.receive()).startswith("42"):
            if text == "2":
                self.send("3")
        return text

    def ask(self, jpeg, **numbers):
        """Send a telemetry, and return the steering and throttle that answer it."""
        self.send(telemetry(jpeg, **numbers))
        while '"manual"' in (text := self.event()):
            pass
        return read_steer(text)

    def events_within(self, seconds):
        events, until, timeout = [], time.monotonic() + seconds, self.sock.gettimeout()
        with contextlib.suppress(TimeoutError):
            while (left := until - time.monotonic()) > 0:
                self.sock.settimeout(left)
                events.append(self.event())
        self.sock.settimeout(timeout)
        return events

    def close(self):
        self.sock.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _take(self, count):
        while len(self._buffer) < count:
            self._fill()
        taken, self._buffer = self._buffer[:count], self._buffer[count:]
        return taken

    def _fill(self):
        if not (data := self.sock.recv(65536)):
            raise ConnectionError("the server hung up")
        self._buffer += data


class Heard(NamedTuple):
    at: float
    steering: float
    throttle: float


class Unity(threading.Thread):
    """The simulator's habits: it redials, holds its last command, and can reverse or latch its brake."""

    def __init__(self, port, jpeg=None):
        super().__init__(daemon=True)
        self.port, self.jpeg = port, jpeg or grey()
        self.commands = []
        self.mph = self.lowest_mph = self.steering = self.throttle = 0.0
        self.latched = False
        self._leaving = False
        self._moved_at = time.monotonic()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._leaving = True
        self.join()

    def since(self, moment):
        return [command for command in self.commands if command.at > moment]

    def run(self):
        while not self._leaving:
            with contextlib.suppress(OSError), Dialect(self.port, timeout=3) as line:
                self._report(line)
                self._report(line)
                while not self._leaving:
                    event = line.event()
                    self._move()
                    if '"steer"' in event:
                        self.steering, self.throttle = read_steer(event)
                        self.commands.append(Heard(time.monotonic(), self.steering, self.throttle))
                    time.sleep(0.03)
                    with contextlib.suppress(OSError):  # Its last words may still be unread.
                        self._report(line)
            time.sleep(0.02)

    def _report(self, line):
        self._move()
        line.send(telemetry(self.jpeg, abs(self.mph), 25 * self.steering, max(self.throttle, 0)))

    def _move(self, step=0.02):
        while self._moved_at + step < time.monotonic():
            self._moved_at += step
            if self.mph > 5:
                self.latched = self.throttle < 0
            elif self.throttle < 0:
                self.latched = False
            if self.latched:
                self.mph = max(self.mph - 22 * step, 0)
            else:
                drive = self.throttle * (12.75 if self.throttle > 0 else 3.8)
                self.mph = min(self.mph + step * (drive - 0.108 * self.mph), 30)
            self.lowest_mph = min(self.lowest_mph, self.mph)
