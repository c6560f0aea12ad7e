"""Finding a node class from its name: `package.module:Class` or `file.py:Class`."""

import difflib
import hashlib
import importlib
import importlib.util
import sys
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

from msgs.errors import UserError, suggest
from msgs.paths import user_path
from nodes.api import Input, Node, Output
from nodes.parameters import declared_parameters

_RESERVED = {*dir(Node()), "host", "type", "enabled"}


def anchor(name: str, folder: Path) -> str:
    """The same name with its file, if it has one, made absolute."""
    source, _, attribute = name.rpartition(":")  # A Windows path has a colon of its own.
    return f"{(folder / user_path(source)).absolute()}:{attribute}" if source.endswith(".py") else name


def find_node_class(name: str, known: Callable[[], Iterable[str]] = tuple) -> type[Node]:
    source, _, attribute = name.rpartition(":")
    module = load_module(source) if source else None
    if module is None:
        raise UserError(f"there is no node type '{name}'. {_nearest_type(name, known())}")
    classes = node_classes(module)
    if attribute not in classes:
        raise UserError(f"{source} has no node class '{attribute}'. {suggest(attribute, classes)}")
    return classes[attribute]


def make_node(kind: type[Node], parameters: dict[str, Any]) -> Node:
    """A node, if its class is free of the slips that would otherwise show only as a silent car."""
    inputs = kind.ports(Input)
    for name in {*declared_parameters(kind), *inputs, *kind.ports(Output)} & _RESERVED:
        raise UserError(
            f"{kind.__name__} cannot have a port or parameter called '{name}': Node uses that name."
        )
    handlers = {name for name in dir(kind) if name.startswith("on_")}
    wanted = {f"on_{port}" for port in inputs}
    for name in handlers - wanted:
        for meant in difflib.get_close_matches(name, wanted - handlers, n=1, cutoff=0.7):
            raise UserError(f"{kind.__name__}.{name} handles no input. Did you mean '{meant}'?")
    if kind.__init__ is not Node.__init__:
        raise UserError(
            f"{kind.__name__} defines __init__. Declare its parameters, and move the rest to setup()."
        )
    return kind(**parameters)


def node_classes(module: ModuleType) -> dict[str, type[Node]]:
    return {
        key: value
        for key, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, Node) and value is not Node
    }


def load_module(source: str) -> ModuleType | None:
    """A module by dotted name or file path, or None if no module has that name."""
    path = Path(source)
    if path.suffix == ".py" and not path.is_file():
        neighbours = [file.name for file in path.parent.glob("*.py")]
        raise UserError(
            f"there is no file {path}. {suggest(path.name, neighbours) if neighbours else ''}".strip()
        )
    try:
        return _load_file(path) if path.suffix == ".py" else importlib.import_module(source)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{source}.".startswith(f"{error.name}."):
            return None
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == source
        ]
        where = f"{source}, line {lines[-1]}," if lines else source
        raise UserError(f"{where} cannot be loaded: {type(error).__name__}: {error}.") from error


def _load_file(path: Path) -> ModuleType:
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # It may import its neighbours.
    importlib.invalidate_caches()
    found = importlib.util.find_spec(path.stem) if path.stem.isidentifier() else None
    if found and found.origin and Path(found.origin).resolve() == path.resolve():
        return importlib.import_module(path.stem)  # The very module that its neighbours get.
    # Its plain name is taken, so name it by its path.
    name = f"user_{path.stem}_{hashlib.sha256(bytes(path.resolve())).hexdigest()[:8]}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _nearest_type(name: str, known: Iterable[str]) -> str:
    known = list(known)
    same_class = [full for full in known if full.lower().endswith(f":{name.lower()}")]
    return f"Did you mean '{same_class[0]}'?" if same_class else suggest(name, known)
