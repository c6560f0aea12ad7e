"""Changing a graph while it runs: the same checks as at the start, and a list of the nodes that differ."""

from collections.abc import Iterable
from typing import Any

from launch.graph import Graph, Member
from launch.loading import load_graph
from launch.supervision.wiring import outline
from msgs import UserError


class Revision:
    """A graph with the overrides that made it."""

    def __init__(self, name: str, overrides: Iterable[str]) -> None:
        self._name, self._overrides = name, list(overrides)
        self.graph: Graph = load_graph(name, self._overrides)
        # As given, before nodes fill in defaults such as "the newest model", which may differ by now.
        self._given: dict[str, Any] = {
            n: (m.type, m.node.parameters()) for n, m in self.graph.members.items()
        }

    def amend(self, overrides: list[str]) -> tuple["Revision", list[Member]]:
        keys = {override.partition(":=")[0] for override in overrides}
        kept = [override for override in self._overrides if override.partition(":=")[0] not in keys]
        new = Revision(self._name, [*kept, *overrides])
        if outline(new.graph) != outline(self.graph):
            raise UserError("Only parameters can change while the graph runs, not its wiring.")
        changed = [
            member for name, member in new.graph.members.items() if new._given[name] != self._given[name]
        ]
        if fixed := [
            member.name for member in changed if member.node.external and not member.node.adjustable
        ]:
            raise UserError(f"'{fixed[0]}' cannot change while the graph runs.")
        new.graph.prepare(changed if all(member.node.adjustable for member in changed) else None)
        return new, changed
