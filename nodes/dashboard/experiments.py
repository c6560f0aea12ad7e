"""What can be changed in a running graph, and the overrides that do it. No text from a page enters one."""

import functools
from pathlib import Path
from typing import Any

from msgs import BadMessage, Health, UserError
from msgs.messages import NodeHealth
from nodes.dashboard.wishes import Switch, Tune
from nodes.model.file import MODELS_FOLDER, SHIPPED_MODEL, read_card

_TUNABLE = ("speed", "kp", "ki")
_SHIPPED = "The shipped model"


def present_settings(health: Health) -> dict[str, Any]:
    settings: dict[str, Any] = {"changes": health.changes, "notice": health.notice}
    if cruise := _cruise_node(health):
        settings["cruise"] = {name: cruise.parameters[name] for name in _TUNABLE}
    if network := _network_node(health):
        path = Path(network.parameters["model"])
        models = _models()
        names = (name for name, offered in models.items() if offered.absolute() == path.absolute())
        settings |= {"models": list(models), "model": next(names, str(path))}
    return settings


def override_for(wish: Tune | Switch, health: Health | None) -> str:
    if isinstance(wish, Switch):
        if not (path := _models().get(wish.model)):
            raise BadMessage("a page asked for a model that is not on offer")
        return f"model:={path}"
    if not (health and (cruise := _cruise_node(health))):
        raise BadMessage("a page asked to tune a graph that has no cruise control")
    return f"{cruise.name}.{wish.name}:={wish.value}"


def _cruise_node(health: Health) -> NodeHealth | None:
    return next((node for node in health.nodes if node.parameters.keys() >= set(_TUNABLE)), None)


def _network_node(health: Health) -> NodeHealth | None:
    networks = (node for node in health.nodes if node.type.endswith(":SteeringModel"))
    return next((node for node in networks if isinstance(node.parameters.get("model"), str)), None)


def _models() -> dict[str, Path]:
    found = {path.name: path for path in sorted(MODELS_FOLDER.glob("[!.]*.keras")) if _may_steer(path)}
    return found | {_SHIPPED: SHIPPED_MODEL}


def _may_steer(path: Path) -> bool:
    """A broken file is offered too, since choosing it makes the launcher say what is wrong with it."""
    try:
        return path.name.isprintable() and _task(path, path.stat().st_mtime_ns) in ("steering", None)
    except OSError:
        return False


@functools.lru_cache(maxsize=4096)
def _task(path: Path, _modified: int) -> str | None:
    try:
        return read_card(path).task
    except UserError:
        return None
