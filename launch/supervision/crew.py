"""This host's node processes: starting, connecting, watching, restarting and replacing them."""

import time
from collections import defaultdict
from collections.abc import Callable

from launch.graph import LAUNCHER, Member
from launch.supervision.child import Child, News
from launch.supervision.mailbox import Mailbox
from launch.supervision.run_folder import RunFolder
from launch.supervision.wiring import Wiring
from nodes.parameters import plain
from nodes.runtime import orders
from nodes.runtime.bus import Outbox

_RESTART_WINDOW = 60.0
_SETUP_SECONDS = 300.0  # Converting a large model on a slow machine takes minutes.
_UNHURRIED_SECONDS = 10.0
WORRYING_SECONDS = 3.0
_EXIT_SECONDS = 3.0


class Crew:
    def __init__(
        self, wiring: Wiring, folder: RunFolder, mailbox: Mailbox, tell: Callable[[Child, News], None]
    ) -> None:
        self._wiring, self._folder, self._mailbox, self._tell = wiring, folder, mailbox, tell
        self._everyone: list[Child] = []
        self.deaths: defaultdict[str, list[float]] = defaultdict(list)
        self.outbox = Outbox()  # The launcher's own, for `health`.
        self.current = {member.name: self.spawn(member) for member in wiring.local}

    def spawn(self, member: Member) -> Child:
        assignment = orders.Assignment(
            member.type,
            plain(member.node.parameters()),
            self._wiring.subscriptions(member),
            str(self._folder.path),
            self._folder.new_endpoint(),
            self._wiring.remote(member.name),
            rejoining=bool(self.deaths[member.name]),
        )
        self._everyone = [child for child in self._everyone if not child.gone]
        self._everyone.append(Child(member, assignment, self._tell))
        return self._everyone[-1]

    def ready(self) -> bool:
        return all(child.endpoint or child.gone for child in self.current.values())

    def done(self) -> bool:
        return not any(child.busy for child in self.current.values())

    def connect(self) -> None:
        living = {
            name: child.endpoint for name, child in self.current.items() if child.endpoint and not child.gone
        }
        for name in living:
            self.current[name].connect(self._wiring.routes(name, living) + self._mailbox.tap_routes(name))
        self.outbox.connect(self._wiring.routes(LAUNCHER, living) + self._mailbox.tap_routes(LAUNCHER))

    def start(self) -> None:
        """Start those that are set up, once everybody knows where to find them."""
        self.connect()
        for child in self.current.values():
            if child.endpoint and child.busy and not child.started:
                child.start()

    def restart(self, child: Child) -> bool:
        deaths, now = self.deaths[child.name], time.perf_counter()
        if sum(now - death < _RESTART_WINDOW for death in deaths) >= child.member.node.restarts:
            return False
        deaths.append(now)
        self.current[child.name] = self.spawn(child.member)
        return True

    def swap_in(self, successors: list[Child]) -> list[Child]:
        """Returns those replaced. They keep their routes, and so finish the frame in hand."""
        replaced = [self.current[child.name] for child in successors]
        self.current.update({child.name: child for child in successors})
        self.start()
        return replaced

    def watch(self, seconds: float, stopping: bool) -> list[Child]:
        """Kill whoever has been silent for too long. Returns those that have just become worrying."""
        worrying = []
        for child in self._everyone:
            child.silence += seconds
            patience = child.member.node.patience if child.endpoint else _SETUP_SECONDS
            if stopping or not self._wiring.graph.realtime:
                patience = max(patience, _UNHURRIED_SECONDS)
            if not child.busy or (child.endpoint and not child.started and not stopping):
                continue
            if child.silence > patience:
                child.kill(f"hung for more than {patience:g} s")
            elif child.started and child.silence - seconds <= WORRYING_SECONDS < child.silence:
                worrying.append(child)
        return worrying

    def stop(self) -> None:
        for child in self._everyone:
            child.silence = 0.0
            if child.endpoint:
                child.order(orders.Stop())
            else:
                child.done = True
                child.kill()

    def dismiss(self) -> None:
        for child in self._everyone:
            child.order(orders.Leave())
        give_up_at = time.perf_counter() + _EXIT_SECONDS
        for child in self._everyone:
            child.dismiss(max(give_up_at - time.perf_counter(), 0))
