"""Running nodes in this process, in a fixed order, so that a run repeats to the bit."""

import functools
from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from socket import socket
from typing import Self

from launch.graph import Member
from msgs import BadMessage, Message, UserError


class Runner:
    """The caller stands in for the outside world: it feeds topics and reads what comes of them."""

    def __init__(self, members: Sequence[Member]) -> None:
        self.members = members
        self.summaries: list[str] = []
        self.ok: bool | None = None  # Set once a node has finished the graph.
        self._pending: deque[tuple[str, Message]] = deque()
        self._readers = defaultdict(list)
        for member in members:
            member.node.host = self
            for port, topic in member.inputs.items():
                self._readers[topic].append((member.node, port))
            for port, topic in member.outputs.items():
                member.node.outputs[port].deliver = functools.partial(self._post, topic)
        for stage in ("setup", "start"):
            for member in members:
                with member.blamed():
                    getattr(member.node, stage)()

    def feed(self, messages: Mapping[str, Message]) -> dict[str, Message]:
        """Deliver messages until none is left. Returns the last one on each topic."""
        self._pending.extend(messages.items())
        seen = {}
        try:
            while self._pending:
                topic, message = self._pending.popleft()
                seen[topic] = message
                for node, port in self._readers[topic]:
                    node.receive(port, message)
        finally:
            self._pending.clear()
        return seen

    def silence(self, members: Sequence[Member]) -> None:
        """Deliver nothing more to these."""
        nodes = [member.node for member in members]
        for readers in self._readers.values():
            readers[:] = [(node, port) for node, port in readers if node not in nodes]

    def close(self) -> None:
        for member in self.members:
            member.node.teardown()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _post(self, topic: str, message: Message) -> None:
        self._pending.append((topic, message))

    def status(self, text: str) -> None:
        """Nobody is watching."""

    def summary(self, text: str) -> None:
        self.summaries.append(text)

    def finish(self, ok: bool = True) -> None:
        self.ok = ok

    def refuse(self, error: BadMessage) -> None:
        raise error

    def change(self, *overrides: str) -> None:
        raise UserError("a node that changes the graph cannot be trained or scored.")

    def alarm(self, seconds: float | None, callback: Callable[[], None]) -> None:
        raise UserError("a node that sets alarms cannot be trained or scored; take time from messages.")

    def watch(self, sock: socket, callback: Callable[[], None] | None) -> None:
        raise UserError("a node that watches sockets cannot be trained or scored; mark it `external`.")
