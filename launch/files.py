"""Reading graph files: arguments, includes and overrides, merged into one set of settings."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from msgs.errors import UserError, suggest
from msgs.paths import user_path
from nodes.yaml_file import parse_yaml, read_yaml

SHIPPED = Path(__file__).parent / "graphs"
MAX_FILES = 100
_MOST_NESTED_ARGUMENTS = 2
PORT_GROUPS = ("inputs", "outputs")
NODE_KEYS = ("type", "enabled", "host")
_TOP_LEVEL = {"args": dict, "include": list, "nodes": dict, "hosts": dict, "key": object, "realtime": object}
_ARGUMENT = re.compile(r"\$\{([^}]*)\}")


class Setting(NamedTuple):
    value: Any
    file: Path | None  # None for the command line.
    inherited: bool = False  # Wiring that was written for another type of node.

    @property
    def folder(self) -> Path:
        return self.file.parent if self.file else Path()

    @property
    def origin(self) -> str:
        if self.file is None:
            return "The command line"
        return (
            self.file.relative_to(SHIPPED).as_posix() if self.file.is_relative_to(SHIPPED) else str(self.file)
        )


Settings = dict[str, Setting]


@dataclass
class Layer:
    """One file's worth of settings, or several merged. A node's ports are keyed like `inputs.frame`."""

    args: Settings = field(default_factory=dict)
    options: Settings = field(default_factory=dict)
    hosts: Settings = field(default_factory=dict)
    nodes: dict[str, Settings] = field(default_factory=dict)
    files: list[Path] = field(default_factory=list)  # All that were read, once they are merged.

    def merge(self, above: "Layer") -> None:
        self.args |= above.args
        self.options |= above.options
        self.hosts |= above.hosts
        for name, new in above.nodes.items():
            old = self.nodes.get(name, {})
            if "type" in old and "type" in new and old["type"].value != new["type"].value:
                old = {key: s._replace(inherited=True) for key, s in old.items() if not is_parameter(key)}
            self.nodes[name] = old | new


def is_parameter(key: str) -> bool:
    return key not in NODE_KEYS and key.partition(".")[0] not in PORT_GROUPS


def read_settings(name: str | Path, overrides: Iterable[str] = ()) -> Layer:
    """Includes merge first, then the file, then the command line. Arguments are then put in place."""
    command_line = _parse_overrides(overrides)
    path = find_graph(str(name), Path())
    opened: list[Path] = []
    merged = _read_with_includes(path, {}, command_line.args, (), opened)
    merged.files = opened
    _refuse_idle_arguments(merged.args, opened)
    for group, what in (("args", "argument"), ("nodes", "node")):
        known = getattr(merged, group)
        for key, given in getattr(command_line, group).items():
            if key not in known and not (what == "node" and "type" in given):
                raise UserError(f"{name} has no {what} '{key}'. {suggest(key, known)}")
    merged.merge(command_line)
    for settings in (merged.options, merged.hosts, *merged.nodes.values()):
        settings.update({key: _substitute(setting, merged.args) for key, setting in settings.items()})
    return merged


def find_graph(name: str, folder: Path, including: tuple[Path, ...] = ()) -> Path:
    """Look in `folder`, then among the shipped graphs. So a user's `drive.yaml` can include ours."""
    places = [folder / user_path(name), SHIPPED / name]
    files = [path for path in places if path.is_file()]
    for path in files:
        if path.resolve() not in including:
            return path
    if files:
        raise UserError(f"{name} includes itself.")
    siblings = {file.stem for path in places for file in path.parent.glob("*.yaml")}
    if including:
        raise UserError(f"there is no file {name} to include. {suggest(Path(name).stem, siblings)}")
    raise UserError(f"There is no graph file {name}. {suggest(name, [f'{stem}.yaml' for stem in siblings])}")


def shipped_types() -> list[str]:
    """The node types that the shipped graphs use."""
    nodes = [node for path in SHIPPED.rglob("*.yaml") for node in read_yaml(path).get("nodes", {}).values()]
    return sorted({node["type"] for node in nodes if "type" in node and ".py:" not in node["type"]})


def _refuse_idle_arguments(args: Settings, opened: list[Path]) -> None:
    """An argument that no graph uses is a misspelling, which would otherwise change nothing in silence."""
    if all(path.is_relative_to(SHIPPED) for path in opened):
        return
    texts = (path.read_text("utf-8", "replace") for path in {*opened, *SHIPPED.rglob("*.yaml")})
    used = {name for text in texts for name in _ARGUMENT.findall(text)}
    for name in args.keys() - used:
        raise UserError(
            f"{args[name].origin} sets an argument '{name}' that nothing uses. {suggest(name, used)}"
        )


def _read_with_includes(
    path: Path, below: Settings, above: Settings, including: tuple[Path, ...], opened: list[Path]
) -> Layer:
    opened.append(path)
    if len(opened) > MAX_FILES:
        raise UserError(f"{opened[0]} includes more than {MAX_FILES} files.")
    own, includes = _parse_file(path)
    merged, above, including = Layer(), own.args | above, (*including, path.resolve())
    for include in includes:
        args = below | merged.args | above
        name = _substitute(include, args).value
        try:
            found = find_graph(str(name), path.parent, including)
        except UserError as error:
            culprit = next((args[key] for key in _ARGUMENT.findall(str(include.value))), include)
            raise UserError(f"{culprit.origin}: {error}") from None
        merged.merge(_read_with_includes(found, below | merged.args, above, including, opened))
    merged.merge(own)
    return merged


def _parse_file(path: Path) -> tuple[Layer, list[Setting]]:
    origin = Setting(None, path).origin
    content = {key: value for key, value in read_yaml(path).items() if value is not None}
    if isinstance(content.get("include"), str):
        content["include"] = [content["include"]]
    for key, value in content.items():
        if key not in _TOP_LEVEL:
            raise UserError(f"{origin} has an unknown key '{key}'. {suggest(key, _TOP_LEVEL)}")
        if not isinstance(value, _TOP_LEVEL[key]):
            raise UserError(f"{origin}: '{key}' must be a {'list' if key == 'include' else 'mapping'}.")
    layer = Layer(args={str(key): Setting(value, path) for key, value in content.get("args", {}).items()})
    layer.options = {key: Setting(content[key], path) for key in ("realtime", "key") if key in content}
    layer.hosts = {str(key): Setting(value, path) for key, value in content.get("hosts", {}).items()}
    for name, node in content.get("nodes", {}).items():
        if not isinstance(node, dict):
            raise UserError(f"{origin}, node '{name}': expected 'key: value' lines, such as 'type: ...'.")
        layer.nodes[str(name)] = {
            k: s for key in node for k, s in _flatten(str(key), node[key], path).items()
        }
    return layer, [Setting(include, path) for include in content.get("include", [])]


def _flatten(key: str, value: Any, file: Path | None) -> Settings:
    """`inputs: {frame: {queue: all}}` becomes `inputs.frame.queue`, so that layers merge port by port."""
    if isinstance(value, dict) and key.partition(".")[0] in PORT_GROUPS:
        return {k: s for inner in value for k, s in _flatten(f"{key}.{inner}", value[inner], file).items()}
    return {key.removesuffix(".topic") if key.count(".") == 2 else key: Setting(value, file)}


def _parse_overrides(overrides: Iterable[str]) -> Layer:
    layer = Layer()
    for override in overrides:
        key, separator, text = override.partition(":=")
        if not separator:
            advice = f" Did you mean '{override.replace('=', ':=', 1)}'?" if "=" in override else ""
            raise UserError(f"'{override}' is not of the form name:=value.{advice}")
        # Plain values stay text until the parameter's type is known: a file may be called `no` or `007`.
        value = parse_yaml(text, override) if text in ("", "null") or text[0] in "[{" else text
        node, dot, node_key = key.partition(".")
        if dot:
            layer.nodes.setdefault(node, {}).update(_flatten(node_key, value, None))
        else:
            layer.args[key] = Setting(value, None)
    return layer


def _substitute(setting: Setting, args: Settings, depth: int = 0) -> Setting:
    def look_up(match: re.Match[str]) -> Setting:
        if match[1] not in args:
            advice = suggest(match[1], args)
            raise UserError(f"{setting.origin} uses an unknown argument '{match[1]}'. {advice}")
        if depth == _MOST_NESTED_ARGUMENTS:
            raise UserError(f"{setting.origin}: '{match[1]}' is reached through too many other arguments.")
        return _substitute(args[match[1]], args, depth + 1)

    def as_text(match: re.Match[str]) -> str:
        if (found := look_up(match)).value is None:
            raise UserError(f"{found.origin}: the argument '{match[1]}' needs a value.")
        return str(found.value).lower() if isinstance(found.value, bool) else str(found.value)

    def inner(value: Any) -> Any:
        return _substitute(setting._replace(value=value), args, depth).value

    if isinstance(setting.value, list):
        return setting._replace(value=[inner(value) for value in setting.value])
    if isinstance(setting.value, dict):
        return setting._replace(value={key: inner(value) for key, value in setting.value.items()})
    if not isinstance(setting.value, str) or setting.file is None:
        return setting
    if whole := _ARGUMENT.fullmatch(setting.value):
        return look_up(whole)._replace(inherited=setting.inherited)  # Paths follow whoever gave the argument.
    return setting._replace(value=_ARGUMENT.sub(as_text, setting.value))
