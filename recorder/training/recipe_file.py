"""Reading a recipe's YAML file, for any task."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from msgs import UserError
from msgs.errors import suggest
from msgs.paths import user_path
from nodes.yaml_file import parse_yaml, read_yaml

R = TypeVar("R", bound=Struct)


def recipe_names(folder: Path) -> list[str]:
    return sorted(path.stem for path in folder.glob("*.yaml"))


def read_recipe(kind: type[R], folder: Path, name: str | Path, changes: Mapping[str, Any] | None = None) -> R:
    """The recipe of that name in `folder`, or else the user's file, with `changes` on top."""
    path = folder / f"{name}.yaml" if name in recipe_names(folder) else user_path(name)
    if not path.is_file():
        raise UserError(f"There is no recipe '{name}'. {suggest(path.stem, recipe_names(folder))}")
    content = {"name": path.stem} | read_yaml(path)
    network, changes = content.get("network"), changes or {}
    if isinstance(network, dict) and (builder := str(network.get("type", ""))):
        if ".py:" in builder:
            network["type"] = str(path.parent / user_path(builder))
        elif changes.get("network.type", builder) != builder:
            network.pop("options", None)  # Those of a shipped network suit no other.
    for key, value in changes.items():
        _change(content, key, value)
    _refuse_unknown_keys(content, kind, path)
    try:
        # A section whose lines are all commented out reads as None, and YAML takes 1e-3 for text.
        return msgspec.convert({k: v for k, v in content.items() if v is not None}, kind, strict=False)
    except (msgspec.ValidationError, UserError) as error:
        reason = re.sub(r"(.*) - at `\$\.(.*)`", r"'\2' is wrong: \1", str(error)).rstrip(".")
        raise UserError(f"In the recipe {path}, {reason}.") from error


def parse_change(text: str) -> tuple[str, Any]:
    """One `--set KEY=VALUE`."""
    key, equals, value = text.partition("=")
    if not equals:
        raise UserError(f"--set takes KEY=VALUE, such as fitting.epochs=3, not '{text}'.")
    return key.removesuffix(":"), parse_yaml(value, f"--set {key}")


def _change(content: dict[str, Any], key: str, value: Any) -> None:
    *sections, last = key.split(".")
    for section in sections:
        content[section] = content.get(section) or {}
        if not isinstance(content := content[section], dict):
            raise UserError(f"'{key}' cannot be set, because '{section}' is not a section.")
    content[last] = value


def _refuse_unknown_keys(content: dict[str, Any], kind: type[Struct], path: Path, prefix: str = "") -> None:
    known = {field.name: field.type for field in msgspec.structs.fields(kind)}
    for key, value in content.items():
        if key not in known:
            raise UserError(f"The recipe {path} has no setting '{prefix}{key}'. {suggest(key, known)}")
        if isinstance(value, dict) and isinstance(known[key], type) and issubclass(known[key], Struct):
            _refuse_unknown_keys(value, known[key], path, f"{key}.")
