"""The launcher's loop. It holds the start barrier, and decides what a node's death means."""

import contextlib
import functools
import queue
import time
from collections.abc import Callable
from typing import Any, Literal

from msgspec.structs import replace

from launch.graph import HEALTH, LAUNCHER
from launch.supervision.changes import Revision
from launch.supervision.child import Child, Exit, Line, News
from launch.supervision.crew import WORRYING_SECONDS, Crew
from launch.supervision.display import Display
from launch.supervision.live import LiveChanges
from launch.supervision.mailbox import Mailbox
from launch.supervision.peers import Peers, Word
from launch.supervision.run_folder import RunFolder, Tap
from launch.supervision.wiring import Wiring
from msgs import Health
from msgs.codec import encode
from msgs.messages import NodeHealth
from nodes.parameters import plain
from nodes.runtime import orders

_MOST_WAITING = 1000  # A node that floods its log is made to wait.
_FAREWELL_SECONDS = 0.1


class Supervisor:
    def __init__(self, revision: Revision, wiring: Wiring, folder: RunFolder, display: Display) -> None:
        self._wiring, self._folder, self._display = wiring, folder, display
        self._log = functools.partial(display.log, LAUNCHER)
        self._events: queue.Queue[Callable[[], None]] = queue.Queue(_MOST_WAITING)
        self._mailbox = Mailbox(wiring, folder, functools.partial(self._post, self._read_mail))
        self._peers = Peers(wiring, self._log)
        self._crew = Crew(wiring, folder, self._mailbox, functools.partial(self._post, self._hear))
        self._changes = LiveChanges(revision, self._crew, self._log)
        self._word = Word()  # Our own state, in the form that other hosts get it.
        self._started = False
        self.interrupts = 0  # A signal handler counts them up.

    def run(self) -> list[Word]:
        """Run the graph to its end, and return each host's last word."""
        ticked_at = time.perf_counter()
        try:
            while not (self._word.done and self._peers.done()) and self.interrupts < 2:
                with contextlib.suppress(queue.Empty):
                    self._events.get(timeout=max(ticked_at + orders.BEAT_SECONDS - time.perf_counter(), 0))()
                if self.interrupts:
                    self._stop()
                if (
                    not self._started
                    and not self._word.stopping
                    and self._crew.ready()
                    and self._peers.ready()
                ):
                    self._started = True
                    self._crew.start()
                self._word.done = self._word.stopping and self._crew.done()
                if time.perf_counter() - ticked_at >= orders.BEAT_SECONDS:
                    self._tick()
                    ticked_at = time.perf_counter()
            if self._peers.all:
                self._peers.tell(self._word)
                time.sleep(_FAREWELL_SECONDS)
        finally:
            self._crew.dismiss()
        self._word.summaries += [text for node in self._health() if (text := _mishaps(node))]
        return [self._word, *(peer.word for peer in self._peers.all.values())]

    def _post(self, handler: Callable[..., None], *arguments: Any) -> None:
        self._events.put(functools.partial(handler, *arguments))

    def _tick(self) -> None:
        # Silence is counted in ticks, so that nobody is blamed for the time that a laptop slept.
        for child in self._crew.watch(orders.BEAT_SECONDS, self._word.stopping):
            self._log(f"Node '{child.name}' has been stuck for {WORRYING_SECONDS:g} s.")
        self._changes.retire()
        self._crew.connect()
        self._folder.refresh()
        self._word.ready, self._word.nodes = self._crew.ready(), self._health()
        self._peers.tell(self._word)
        nodes = self._word.nodes + [node for peer in self._peers.all.values() for node in peer.nodes()]
        health = Health(
            nodes=nodes, changes=self._changes.count, notice=self._changes.notice, stamp=time.time()
        )
        self._crew.outbox.send(HEALTH, encode(health))
        self._display.status(nodes)

    def _read_mail(self, mail: Word | Tap, arrived: float) -> None:
        if isinstance(mail, Tap):
            self._mailbox.renew(mail)
            self._crew.connect()
        elif self._peers.hear(mail, arrived).stopping:
            self._stop()

    def _hear(self, child: Child, news: News) -> None:
        match news:
            case Line(text):
                self._display.log(child.name, text)
            case orders.Ready(endpoint):
                child.endpoint = endpoint
                if self._started and not self._word.stopping:
                    self._crew.start()
                    self._changes.advance()
            case orders.Beat():
                child.beat = news
            case orders.Summary(text):
                self._word.summaries.append(text)
            case orders.Finish(ok):
                self._word.ok &= ok
                self._stop()
            case orders.Change(overrides) if not self._word.stopping:
                self._changes.request(overrides)
            case orders.Mistake(text):
                child.mistake = text
            case orders.Done():
                child.done = True
            case Exit(cause):
                child.gone = True
                if child is not self._crew.current[child.name]:
                    self._changes.advance()
                elif not child.done:
                    self._mourn(child, cause)

    def _mourn(self, child: Child, cause: str) -> None:
        failure = (
            f"Node '{child.name}': {child.mistake}" if child.mistake else f"Node '{child.name}' {cause}."
        )
        running = self._started and not self._word.stopping
        if running and not child.mistake and self._crew.restart(child):
            self._log(f"{failure} Starting it again.")
            if self._loses_data(child):
                self._word.failures.append(f"{failure} It was started again, but missed messages meanwhile.")
            else:
                self._word.summaries.append(f"{failure} It was started again.")
        elif running and not child.member.node.essential:
            self._log(f"{failure} The graph goes on without it.")
            self._word.failures.append(failure)
        else:
            self._word.failures.append(failure)
            self._stop()
        self._crew.connect()

    def _loses_data(self, child: Child) -> bool:
        """Whether its gap spoils the run's result, as a recorder's does, or any in lock-step."""
        node = child.member.node
        wants_all = any(node.inputs[port].queue == "all" for port in child.member.inputs)
        return wants_all and not (node.essential and self._wiring.graph.realtime)

    def _stop(self) -> None:
        if not self._word.stopping:
            self._word.stopping = True
            self._crew.stop()
            self._peers.tell(self._word)

    def _health(self) -> list[NodeHealth]:
        def lead(publisher: str) -> float:
            return self._peers.clock_lead(self._wiring.host_of(publisher))

        return [
            NodeHealth(
                name=name,
                type=child.member.type,
                state=_state(child),
                status=child.beat.status,
                refused=child.beat.refused,
                restarts=len(self._crew.deaths[name]),
                parameters=plain(child.member.node.parameters()),
                edges=[
                    replace(e, delay=e.delay + lead(e.publisher) if e.rate else 0.0) for e in child.beat.edges
                ],
            )
            for name, child in self._crew.current.items()
        ]


def _state(child: Child) -> Literal["starting", "running", "stopped", "failed"]:
    if child.busy:
        return "running" if child.started else "starting"
    return "stopped" if child.done else "failed"


def _mishaps(node: NodeHealth) -> str:
    counts = {"refused": node.refused, "lost": sum(edge.lost for edge in node.edges)}
    told = " and ".join(f"{what} {count:,}" for what, count in counts.items() if count)
    return f"Messages at node '{node.name}': {told}." if told else ""
