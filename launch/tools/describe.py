"""`check`, `graph` and `nodes`: what can be told without starting anything."""

import inspect
import re
import typing
from pathlib import Path
from typing import Any

from launch.files import shipped_types
from launch.graph import LAUNCHER
from launch.loading import load_graph
from msgs import UserError
from nodes import Input, Node, Output
from nodes.parameters import REQUIRED, declared_parameters
from nodes.registry import anchor, find_node_class, load_module, node_classes


def check(name: str, overrides: list[str]) -> None:
    graph = load_graph(name, overrides)
    graph.prepare()
    print(f"{name} is valid. Its nodes: {', '.join(graph.members)}.")


def mermaid(name: str, overrides: list[str]) -> None:
    graph = load_graph(name, overrides)
    ids = {node: f"n{number}" for number, node in enumerate([*graph.members, LAUNCHER])}
    print("flowchart LR")
    for member in graph.members.values():
        place = f" on {member.host}" if member.host else ""
        print(
            f'    {ids[member.name]}["{_quote(member.name + place)}<br>{_quote(type(member.node).__name__)}"]'
        )
    edges = [
        (graph.topics[topic].publisher, topic, m)
        for m in graph.members.values()
        for topic in m.inputs.values()
    ]
    if any(publisher == LAUNCHER for publisher, _, _ in edges):
        print(f'    {ids[LAUNCHER]}(["{LAUNCHER}"])')
    for publisher, topic, reader in edges:
        arrow = "-->" if reader.node.essential else "-.->"
        print(f'    {ids[publisher]} {arrow}|"{_quote(topic)}"| {ids[reader.name]}')


def list_nodes(names: list[str]) -> None:
    """Describe node types, or all those in a user's file. By default, the shipped ones."""
    for name in names or shipped_types():
        if name.endswith(".py"):
            module = load_module(str(Path(name).absolute()))
            own = (
                {
                    key: kind
                    for key, kind in node_classes(module).items()
                    if kind.__module__ == module.__name__
                }
                if module
                else {}
            )
            if not own:
                raise UserError(f"{name} defines no subclass of Node.")
            for key, kind in own.items():
                _describe(f"{name}:{key}", kind)
        else:
            _describe(name, find_node_class(anchor(name, Path()), shipped_types))


def _describe(name: str, kind: type[Node]) -> None:
    print(name)
    if kind.__doc__:
        print(f"    {inspect.cleandoc(kind.__doc__).splitlines()[0]}")
    for port, spec in kind.ports(Input).items():
        print(
            f"    input   {port}: {spec.kind.__name__}, {spec.queue}{', optional' if spec.optional else ''}"
        )
    for port, spec in kind.ports(Output).items():
        print(f"    output  {port}: {spec.kind.__name__}")
    for key, (annotation, default) in declared_parameters(kind).items():
        print(f"    param   {key}: {_type_name(annotation)}{'' if default is REQUIRED else f' = {default}'}")
    print()


def _type_name(kind: Any) -> str:
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if origin is typing.Annotated:
        return _type_name(parts[0])
    if origin in (list, tuple, dict, set):
        return f"{origin.__name__}[{', '.join(map(_type_name, parts))}]"
    if parts:
        return " | ".join(map(_type_name, parts))
    return "None" if kind is type(None) else getattr(kind, "__name__", str(kind))


def _quote(text: str) -> str:
    return re.sub(r"[^\w ]", lambda match: f"#{ord(match[0])};", text)
