"""A checked graph: its nodes, and the topics that join their ports."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from launch.hosts import Hosts
from msgs import Health, Message
from msgs.errors import UserError, suggest
from nodes import Node

LAUNCHER = "launcher"
HEALTH = "health"


class Topic(NamedTuple):
    publisher: str
    kind: type[Message]


@dataclass
class Member:
    """A node in a graph. `inputs` and `outputs` map its ports to topics."""

    name: str
    type: str
    origin: str
    node: Node
    inputs: dict[str, str]
    outputs: dict[str, str]
    required: dict[str, str]  # Inputs that must have a publisher, and the file that wired each.
    host: str | None = None

    def blamed(self) -> contextlib.AbstractContextManager[None]:
        return blame(self.origin, self.name)


@contextlib.contextmanager
def blame(origin: str, name: str) -> Iterator[None]:
    """Name the file and the node in any user's mistake found inside."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{origin}, node '{name}': {error}") from error


class Graph:
    def __init__(
        self, name: str, members: Iterable[Member], realtime: bool, hosts: Hosts | None, settings: str
    ) -> None:
        self.name, self.realtime, self.hosts = name, realtime, hosts
        self.settings = settings  # Every node's, as typed. Hosts compare them.
        self.members = {member.name: member for member in members}
        if not self.members:
            raise UserError(f"{name} has no nodes to run.")
        self.topics = self._find_topics()
        for member in self.members.values():
            for name, topic in list(member.inputs.items()):
                with blame(member.required.get(name, member.origin), member.name):
                    self._connect(member, name, topic)
        for member in list(self.members.values()):
            if member.node.chooser and len(member.inputs) == 1:
                self._bypass(member)

    def upstream(self, topics: Iterable[str]) -> list[Member]:
        """The nodes needed to make these topics, feeders first, back to but without the external ones."""
        found: list[Member] = []
        seen = {LAUNCHER}

        def visit(topics: Iterable[str]) -> None:
            for name in (self.topics[topic].publisher for topic in topics):
                if name not in seen and not (member := self.members[name]).node.external:
                    seen.add(name)
                    visit(member.inputs.values())
                    found.append(member)

        visit(topics)
        return found

    def prepare(self, members: Iterable[Member] | None = None) -> None:
        """Let each node, feeders first, settle its parameters or refuse the graph."""
        chosen = list(self.members.values() if members is None else members)
        asking = [member for member in chosen if type(member.node).prepare is not Node.prepare]
        feeders = self.upstream(topic for member in asking for topic in member.inputs.values())
        for member in {member.name: member for member in [*feeders, *chosen]}.values():
            with member.blamed():
                member.node.prepare([feeder.node for feeder in self.upstream(member.inputs.values())])

    def _find_topics(self) -> dict[str, Topic]:
        topics = {HEALTH: Topic(LAUNCHER, Health)}
        for member in self.members.values():
            for port, topic in member.outputs.items():
                if topic in topics:
                    with member.blamed():
                        raise UserError(f"'{topics[topic].publisher}' already publishes the topic '{topic}'.")
                topics[topic] = Topic(member.name, member.node.outputs[port].kind)
        return topics

    def _connect(self, member: Member, name: str, topic: str) -> None:
        port = member.node.inputs[name]
        fitting = [other for other, found in self.topics.items() if issubclass(found.kind, port.kind)]
        if topic in fitting:
            port.connected = True
        elif topic in self.topics:
            publisher, kind = self.topics[topic]
            raise UserError(
                f"its input '{name}' takes {port.kind.__name__}, but '{publisher}' publishes "
                f"{kind.__name__} on '{topic}'. {suggest(topic, fitting)}"
            )
        elif name in member.required:
            raise UserError(
                f"nobody publishes '{topic}', which its input '{name}' reads. {suggest(topic, fitting)}"
            )
        else:
            del member.inputs[name]

    def _bypass(self, chooser: Member) -> None:
        """With nothing to choose between, the one candidate publishes in the chooser's place."""
        (source,), (target,) = chooser.inputs.values(), chooser.outputs.values()
        if self.topics[source].kind is not self.topics[target].kind:
            return
        del self.members[chooser.name]
        for member in self.members.values():
            for ports in (member.inputs, member.outputs):
                ports.update({port: target for port, topic in ports.items() if topic == source})
        self.topics[target] = self.topics.pop(source)
