"""Carrying out changes to a running graph, one at a time, with no gap in its driving."""

from collections import deque
from collections.abc import Callable

from launch.supervision.changes import Revision
from launch.supervision.child import Child
from launch.supervision.crew import Crew
from msgs import UserError
from nodes.parameters import plain
from nodes.runtime import orders


class LiveChanges:
    """An adjustable node is told its new parameters. Any other gets a successor, set up beside it."""

    def __init__(self, revision: Revision, crew: Crew, log: Callable[[str], None]) -> None:
        self._revision = self._proposed = revision
        self._crew, self._log = crew, log
        self._requests: deque[list[str]] = deque()
        self._successors: list[Child] = []
        self._replaced: list[Child] = []
        self._adjustable: list[str] = []
        self.count, self.notice = 0, ""

    def request(self, overrides: list[str]) -> None:
        self._requests.append(overrides)
        self.advance()

    def advance(self) -> None:
        while self._requests:
            try:
                if not self._successors:
                    self._propose(self._requests[0])
                if failed := next((child for child in self._successors if child.gone), None):
                    raise UserError(failed.mistake or f"'{failed.name}' crashed while it was being set up.")
                if not all(child.endpoint for child in self._successors):
                    return
                self._commit()
                self.notice = ""
                self._log(f"Changed: {' '.join(self._requests[0])}")
            except (UserError, OSError) as error:
                self.notice = str(error)
                self._log(f"Nothing was changed. {error}")
                for child in self._successors:
                    child.kill()
            self._requests.popleft()
            self._successors, self.count = [], self.count + 1

    def retire(self) -> None:
        while self._replaced:
            self._replaced.pop().order(orders.Leave())

    def _propose(self, overrides: list[str]) -> None:
        self._proposed, changed = self._revision.amend(overrides)
        for member in changed:
            if member.name not in self._crew.current or (
                self._proposed.graph.hosts and not member.node.adjustable
            ):
                raise UserError(f"'{member.name}' cannot change while the graph runs on several hosts.")
        self._adjustable = [member.name for member in changed if member.node.adjustable]
        self._successors = [self._crew.spawn(member) for member in changed if not member.node.adjustable]

    def _commit(self) -> None:
        self._revision = self._proposed
        for name in self._adjustable:
            child = self._crew.current[name]
            child.member = self._revision.graph.members[name]
            child.order(orders.Adjust(plain(child.member.node.parameters())))
        self._replaced += self._crew.swap_in(self._successors)
