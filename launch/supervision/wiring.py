"""From a graph's topics to each process's subscriptions and routes."""

import hashlib
import secrets
from collections.abc import Mapping

from launch.graph import HEALTH, LAUNCHER, Graph, Member
from launch.hosts import read_key
from msgs.errors import UserError, suggest
from nodes.runtime.orders import Remote, Route, Subscription


def outline(graph: Graph) -> str:
    """A hash of who is wired to whom, and where. Parameters do not count."""
    members = [(m.name, m.host, m.inputs, m.outputs) for m in graph.members.values()]
    return hashlib.sha256(repr((members, graph.realtime)).encode()).hexdigest()


class Wiring:
    """The graph as seen from one host, which is None if there are no others."""

    def __init__(self, graph: Graph, host: str | None) -> None:
        self.graph, self.host = graph, host
        self.addresses = graph.hosts.addresses if graph.hosts else {}
        if host is None and self.addresses:
            raise UserError(f"{graph.name} spans hosts, so add --host NAME. {suggest('', self.addresses)}")
        if host is not None and host not in self.addresses:
            raise UserError(f"{graph.name} has no host '{host}'. {suggest(host, self.addresses)}")
        inward = {name for name, place in self.addresses.items() if place.endpoint().startswith("tcp://127.")}
        if inward and len(inward) < len(self.addresses):
            raise UserError(
                f"Host '{min(inward)}' has a loopback address here. Give its address on the network."
            )
        self.key = read_key(graph.hosts.key_file) if graph.hosts else None
        self.local = [member for member in graph.members.values() if member.host == host]
        self._secret = f"{self.key}{outline(graph)}" if self.key else secrets.token_hex()
        # Marks mail for launchers, which must get through even between graphs that differ, to say so.
        self.shared_tag = hashlib.sha256((self.key or self._secret).encode()).digest()[-8:]
        self._remotes = {m.name: self._remote(m) for m in graph.members.values() if self._hears_afar(m)}

    def tag(self, *edge: str) -> bytes:
        return hashlib.sha256(repr((self._secret, edge)).encode()).digest()[:8]

    def host_of(self, node: str) -> str | None:
        return self.host if node == LAUNCHER else self.graph.members[node].host

    def remote(self, node: str) -> Remote | None:
        return self._remotes.get(node)

    def subscriptions(self, member: Member) -> list[Subscription]:
        return [
            Subscription(
                port,
                self.tag(member.name, port),
                topic,
                self.graph.topics[topic].publisher,
                member.node.inputs[port].queue,
            )
            for port, topic in member.inputs.items()
        ]

    def outputs(self, node: str) -> dict[str, str]:
        return {HEALTH: HEALTH} if node == LAUNCHER else self.graph.members[node].outputs

    def routes(self, node: str, endpoints: Mapping[str, str]) -> list[Route]:
        """Where a node's messages go, given the local inboxes that are open. The control path comes first."""
        readers = sorted(self.graph.members.values(), key=lambda member: not member.node.essential)
        ports = {topic: port for port, topic in self.outputs(node).items()}
        routes = []
        for reader in readers:
            endpoint, key = endpoints.get(reader.name), None
            if reader.host != self.host and node != LAUNCHER and (remote := self.remote(reader.name)):
                endpoint, key = remote.endpoint, remote.key
            for name, topic in reader.inputs.items():
                if endpoint and topic in ports:
                    port = reader.node.inputs[name]
                    holds = port.queue == "all" and not self.graph.realtime and node != LAUNCHER
                    routes.append(
                        Route(ports[topic], self.tag(reader.name, name), endpoint, key, port.rate, holds)
                    )
        return routes

    def _hears_afar(self, member: Member) -> bool:
        publishers = {self.graph.topics[topic].publisher for topic in member.inputs.values()} - {LAUNCHER}
        return any(self.host_of(publisher) != member.host for publisher in publishers)

    def _remote(self, member: Member) -> Remote:
        assert self.key and member.host
        neighbours = [
            m.name for m in self.graph.members.values() if m.host == member.host and self._hears_afar(m)
        ]
        return Remote(self.addresses[member.host].endpoint(1 + neighbours.index(member.name)), self.key)
