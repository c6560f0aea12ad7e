"""Passing things to a thread that sleeps on sockets."""

import contextlib
import socket
from collections import deque
from collections.abc import Iterator
from typing import Generic, TypeVar

T = TypeVar("T")

_MOST_WAITING = 1000


class Handover(Generic[T]):
    """One thread puts, without ever waiting. The other takes when `bell` is readable."""

    def __init__(self) -> None:
        self._items: deque[T] = deque(maxlen=_MOST_WAITING)
        self._button, self.bell = socket.socketpair()
        self._button.setblocking(False)
        self.bell.setblocking(False)

    def put(self, item: T) -> None:
        self._items.append(item)
        with contextlib.suppress(BlockingIOError):  # It is ringing already.
            self._button.send(b".")

    def take(self) -> Iterator[T]:
        with contextlib.suppress(BlockingIOError):
            self.bell.recv(4096)
        while self._items:
            yield self._items.popleft()

    def close(self) -> None:
        self._button.close()
        self.bell.close()
