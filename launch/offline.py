"""The parts of a graph that training and scoring run in their own process."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from launch.graph import Graph, Member
from launch.loading import load_graph
from launch.runner import Runner
from msgs import BadMessage, Frame, Message, Steering, Telemetry, Tensor, Throttle, UserError
from nodes.control.failsafe import Failsafe
from nodes.preprocess import Preprocess, stage_of
from nodes.preprocessing import Preprocessing


class Preprocessor(Runner):
    """The graph's own nodes from frame to tensor. `defaults` fill what the graph leaves to the model."""

    def __init__(
        self, defaults: Preprocessing, graph: str | Path = "drive.yaml", overrides: Iterable[str] = ()
    ) -> None:
        loaded = load_graph(graph, overrides)
        self._frame = _topics(_car(loaded), "outputs")[Frame]
        networks = [m for m in loaded.members.values() if Steering in _topics(m, "outputs")]
        tensors = [_topics(m, "inputs")[Tensor] for m in networks if Tensor in _topics(m, "inputs")]
        if not tensors:
            raise UserError(f"No node of {graph} steers from a tensor, so it has no network to train.")
        self._tensor = tensors[0]
        members = loaded.upstream([self._tensor])
        for member in members:
            if isinstance(member.node, Preprocess):
                with member.blamed():
                    member.node.settle(defaults)
        loaded.prepare(members)
        self.stages = [stage_of(member.node) for member in members]
        self.stateful = any(member.node.stateful for member in members)
        super().__init__(members)

    def __call__(self, frame: Frame) -> np.ndarray:
        tensor = self.feed({self._frame: frame}).get(self._tensor)
        if not isinstance(tensor, Tensor):
            raise UserError("The graph's preprocessing must publish a tensor for every frame.")
        return tensor.data


class Pilot(Runner):
    """The graph's own nodes from frame to command. Like the bridge, it stops a car that gets no answer."""

    def __init__(self, graph: str | Path = "drive.yaml", overrides: Iterable[str] = ()) -> None:
        loaded = load_graph(graph, overrides)
        car = _car(loaded)
        self._topics = _topics(car, "outputs") | _topics(car, "inputs")
        members = loaded.upstream([self._topics[Steering], self._topics[Throttle]])
        loaded.prepare(members)
        self.latest: dict[str, Message] = {}  # What was published for the last frame, by topic.
        self.unanswered = 0  # Frames running for which the car had to be stopped.
        self._failsafe = Failsafe()
        super().__init__(members)

    def __call__(self, frame: Frame, telemetry: Telemetry) -> tuple[float, float]:
        try:
            self.latest = self.feed({self._topics[Frame]: frame, self._topics[Telemetry]: telemetry})
        except BadMessage:
            self.latest = {}
        steering, throttle = (self.latest.get(self._topics[kind]) for kind in (Steering, Throttle))
        command = self._failsafe.command(
            telemetry,
            steering if isinstance(steering, Steering) else None,
            throttle if isinstance(throttle, Throttle) else None,
        )
        self.unanswered = 0 if command.driver else self.unanswered + 1
        return command.steering, command.throttle


def _topics(member: Member, direction: str) -> dict[type[Message], str]:
    ports = getattr(member.node, direction)
    return {ports[port].kind: topic for port, topic in getattr(member, direction).items()}


def _car(graph: Graph) -> Member:
    for member in graph.members.values():
        sends, takes = _topics(member, "outputs").keys(), _topics(member, "inputs").keys()
        if member.node.external and {Frame, Telemetry} <= sends and {Steering, Throttle} <= takes:
            return member
    raise UserError(f"{graph.name} has no bridge: no external node that sends frames and takes commands.")
