"""Finding a node class from its name: `package.module:Class` or `file.py:Class`."""

import hashlib
import importlib
import importlib.util
import sys
import traceback
from collections.abc import Callable, Iterable
from pathlib import Path
from types import ModuleType

from msgs.errors import UserError, suggest
from nodes.api import Node


def anchor(name: str, folder: Path) -> str:
    """The same name with its file, if it has one, made absolute."""
    source, _, attribute = name.rpartition(":")  # A Windows path has a colon of its own.
    return (
        f"{(folder / Path(source).expanduser()).absolute()}:{attribute}" if source.endswith(".py") else name
    )


def find_node_class(name: str, known: Callable[[], Iterable[str]] = tuple) -> type[Node]:
    source, _, attribute = name.rpartition(":")
    module = load_module(source) if source else None
    if module is None:
        raise UserError(f"there is no node type '{name}'. {_nearest_type(name, known())}")
    classes = node_classes(module)
    if attribute not in classes:
        raise UserError(f"{source} has no node class '{attribute}'. {suggest(attribute, classes)}")
    return classes[attribute]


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
    # Named by its path, so that two users' `nodes.py` hide neither each other nor our package.
    name = f"user_{path.stem}_{hashlib.sha256(bytes(path.resolve())).hexdigest()[:8]}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.path.append(str(path.parent))  # It may import its neighbours.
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
