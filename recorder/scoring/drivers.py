"""Who is scored: a graph with its overrides, or the baseline that never steers."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from launch.files import SHIPPED, read_settings
from launch.loading import load_graph
from launch.offline import Pilot
from msgs import Frame, Steering, Telemetry, UserError
from msgs.paths import user_path
from nodes import Input, Node, Output
from nodes.control.speed import Speed
from nodes.model.file import SHIPPED_MODEL, read_steering_card
from nodes.steering import SteeringModel

STRAIGHT, SHIPPED_NAME = "straight", "shipped"
# These set up the simulator's node, which scoring stands in for.
_COURSE_OPTIONS = {
    "track": "--track, or a sweep's 'tracks',",
    "direction": "--direction, or a sweep's 'direction',",
    "laps": "--laps, or a sweep's 'laps',",
}


class Straight(Node):
    """Never steers."""

    telemetry = Input(Telemetry)
    steering = Output(Steering)

    def on_telemetry(self, telemetry: Telemetry) -> None:
        self.steering.publish(Steering(value=0.0))


@dataclass(frozen=True)
class Driver:
    name: str
    graph: str
    overrides: tuple[str, ...]
    sees: bool  # Whether any of its nodes reads the camera.

    def pilot(self) -> Pilot:
        """New nodes, so that no drive depends on an earlier one."""
        return Pilot(self.graph, self.overrides)


def find_driver(model: str | None = None, graph: str = "drive.yaml", overrides: Sequence[str] = ()) -> Driver:
    """`model` is a file, `shipped`, `straight`, or None for the graph's choice. Its nodes are tried once."""
    refuse_course_overrides(overrides)
    if model == STRAIGHT:
        return _never_steering(graph, overrides)
    path = None if model is None else model_path(model).absolute()
    overrides = (*overrides, f"model:={path}") if path else tuple(overrides)
    with Pilot(graph, overrides) as pilot:
        nodes = [member.node for member in pilot.members]
    networks = [node for node in nodes if isinstance(node, SteeringModel)]
    used = [value for node in networks or nodes for value in node.parameters().values()]
    if path and not any(isinstance(value, Path | str) and Path(value) == path for value in used):
        raise UserError(
            f"No node that steers in {graph} uses {model}. Name no model to score the graph itself."
        )
    _refuse_idle_speed(nodes, graph, overrides)
    sees = any(port.kind is Frame for node in nodes for port in node.inputs.values())
    if model is None and len(networks) == 1 and networks[0].model:
        model = SHIPPED_NAME if networks[0].model == SHIPPED_MODEL else str(networks[0].model)
    name = model or " + ".join(type(n).__name__ for n in nodes if steering_port(n) and not n.chooser)
    if not name:
        raise UserError(f"No node of {graph} steers by itself, and a person cannot be scored.")
    return Driver(name, graph, overrides, sees)


def model_path(name: str | Path) -> Path:
    """`name` is a file or `shipped`."""
    if name == "":  # Such as a shell variable that was never set.
        raise UserError("A model's name is empty.")
    return SHIPPED_MODEL if name == SHIPPED_NAME else user_path(name)


def steering_model(name: str | Path) -> Path:
    """The file of that name, once it is known to hold a model that steers."""
    read_steering_card(path := model_path(name))
    return path


def refuse_course_overrides(overrides: Sequence[str]) -> None:
    for override in overrides:
        if (name := override.partition(":=")[0].removeprefix("sim.")) in _COURSE_OPTIONS:
            raise UserError(f"'{override}' has no effect on scoring. Use {_COURSE_OPTIONS[name]} instead.")
        if name in ("signs", "side_cameras"):
            raise UserError(f"'{override}' has no effect on scoring, which has no signs or side cameras.")


def steering_port(node: Node) -> str | None:
    return next((name for name, port in node.outputs.items() if port.kind is Steering), None)


def _refuse_idle_speed(nodes: Sequence[Node], graph: str, overrides: Sequence[str]) -> None:
    """A swapped speed node does not inherit the argument, so the score would be of another speed."""
    asked = read_settings(graph, overrides).args.get("speed")
    if asked is None or asked.file or asked.value is None:
        return
    used = [value for node in nodes for value in node.parameters().values() if isinstance(value, int | float)]
    with suppress(TypeError, ValueError):  # A user's graph may give the argument another meaning.
        if float(asked.value) not in used:
            raise UserError(
                f"No node of {graph} takes the speed {asked.value}. Set your own node's parameter."
            )


def _never_steering(graph: str, overrides: Sequence[str]) -> Driver:
    """At the speed that the graph sets, so that it is a fair baseline."""
    nodes = [member.node for member in load_graph(graph, overrides).members.values()]
    speeds = [f"speed:={node.speed}" for node in nodes if isinstance(node, Speed)]
    return Driver(
        STRAIGHT, str(SHIPPED / "drive.yaml"), (f"steering.type:={__name__}:Straight", *speeds), False
    )
