"""From a graph file's merged settings to nodes with checked parameters and wired ports."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, get_args

import msgspec

from launch.files import NODE_KEYS, PORT_GROUPS, Setting, Settings, is_parameter, read_settings, shipped_types
from launch.graph import LAUNCHER, Graph, Member, blame
from launch.hosts import Hosts, read_hosts
from msgs.errors import UserError, suggest
from msgs.paths import user_path
from nodes import Input, Node, Output
from nodes.api import Queue
from nodes.parameters import check_parameter, declared_parameters
from nodes.registry import anchor, find_node_class, make_node


def load_graph(name: str | Path, overrides: Iterable[str] = ()) -> Graph:
    """Read and check a graph's structure. `Graph.prepare` then checks what only the nodes can."""
    layer = read_settings(name, overrides)
    typed = [node for node, settings in layer.nodes.items() if "type" in settings]
    hosts = read_hosts(layer)
    members = []
    for node, settings in layer.nodes.items():
        if node not in typed:
            with blame(next((setting.origin for setting in settings.values()), str(name)), node):
                raise UserError(
                    f"it has no 'type', so it must change an included node. {suggest(node, typed)}"
                )
        if _flag(settings.get("enabled"), f"'enabled' of node '{node}'"):
            members.append(_member(node, settings))
            members[-1].host = _host(node, settings.get("host"), hosts)
    given = sorted(f"{node}.{key}={s.value}" for node, keys in layer.nodes.items() for key, s in keys.items())
    return Graph(str(name), members, _flag(layer.options.get("realtime"), "'realtime'"), hosts, repr(given))


def _host(name: str, setting: Setting | None, hosts: Hosts | None) -> str | None:
    known = list(hosts.addresses) if hosts else []
    if setting is None or setting.value is None:
        return next(iter(known), None)
    if str(setting.value) not in known:
        with blame(setting.origin, name):
            raise UserError(f"'hosts' does not list '{setting.value}'. {suggest(setting.value, known)}")
    return str(setting.value)


def _flag(setting: Setting | None, what: str) -> bool:
    if setting is None:
        return True
    try:
        return msgspec.convert(setting.value, bool, strict=False)
    except msgspec.ValidationError:
        raise UserError(f"{setting.origin}: {what} must be true or false, not {setting.value!r}.") from None


def _member(name: str, settings: Settings) -> Member:
    origin = settings["type"].origin
    with blame(origin, name):
        if name == LAUNCHER or "." in name:
            raise UserError(f"a node's name cannot be '{LAUNCHER}' or hold a full stop.")
        type_name = anchor(str(settings["type"].value), settings["type"].folder)
        node_class = find_node_class(type_name, shipped_types)
    parameters = {}
    for key, setting in settings.items():
        if is_parameter(key):
            with blame(setting.origin, name):
                parameters[key] = _parameter(node_class, key, setting)
    with blame(origin, name):
        node = make_node(node_class, parameters)
    member = Member(
        name,
        type_name,
        origin,
        node,
        inputs={port: port for port in node.inputs},
        outputs={port: port for port in node.outputs},
        required={port: origin for port in node.inputs if not node.inputs[port].optional},
    )
    for key, setting in settings.items():
        if key.partition(".")[0] in PORT_GROUPS:
            with blame(setting.origin, name):
                _wire(member, key, setting)
    return member


def _parameter(node_class: type[Node], key: str, setting: Setting) -> Any:
    declared = declared_parameters(node_class)
    if key not in declared:
        valid = [*declared, *NODE_KEYS, *PORT_GROUPS]
        raise UserError(f"{node_class.__name__} has no parameter '{key}'. {suggest(key, valid)}")
    return _anchor_paths(check_parameter(key, declared[key], setting.value), setting)


def _anchor_paths(value: Any, setting: Setting) -> Any:
    """Paths, and names of YAML files, are relative to the file that gives them."""
    if setting.value is None:
        return value
    if isinstance(value, list):
        return [_anchor_paths(item, setting) for item in value]
    if isinstance(value, Path) or (isinstance(value, str) and value.endswith((".yaml", ".yml"))):
        return type(value)(str(setting.folder / user_path(value)))
    return value


def _wire(member: Member, key: str, setting: Setting) -> None:
    group, _, rest = key.partition(".")
    port, _, detail = rest.partition(".")
    ports = member.node.ports(Input if group == "inputs" else Output)
    if not port:
        raise UserError(f"'{group}' must map ports to topics.")
    if port not in ports:
        if setting.inherited:
            return
        raise UserError(f"it has no {group[:-1]} '{port}'. {suggest(port, ports)}")
    topics = getattr(member, group)
    if detail:
        if (group, detail) != ("inputs", "queue"):
            valid = ["topic", "queue"] if group == "inputs" else ["topic"]
            raise UserError(f"'{port}' has an unknown key '{detail}'. {suggest(detail, valid)}")
        if setting.value not in get_args(Queue):
            raise UserError(
                f"'{port}' cannot queue '{setting.value}'. {suggest(setting.value, get_args(Queue))}"
            )
        member.node.inputs[port].queue = setting.value
    elif setting.value is not None:
        topics[port] = str(setting.value)
        if group == "inputs":
            member.required[port] = setting.origin
    elif group == "outputs" or ports[port].optional:
        del topics[port]
    else:
        raise UserError(f"its input '{port}' is not optional, so it needs a topic.")
