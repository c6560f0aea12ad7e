"""Which of the user's files a task reads. Paths are relative to the sweep's folder, the current one."""

import ast
import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from launch.graph import Graph, Member
from msgs import Steering, Tensor, Throttle
from msgs.paths import user_path
from recorder.sweeping.digests import TILLER_PACKAGES


def portable(text: str) -> str:
    """A path, or FILE.py:NAME, made relative so that it holds on a worker too. Other text stays as it is."""
    source, colon, name = text.rpartition(":") if ".py:" in text else (text, "", "")
    path = user_path(source)
    if path.is_absolute() and os.path.lexists(path):
        with contextlib.suppress(ValueError):  # On another Windows drive.
            return Path(os.path.relpath(path)).as_posix() + colon + name
    return text


def relative(paths: Iterable[Path]) -> set[str]:
    """The files in these paths, but for Tiller's own, which every worker has."""
    files = (file for path in paths for file in _files_in(path))
    own = (file for file in files if not any(map(file.resolve().is_relative_to, TILLER_PACKAGES)))
    return {portable(str(file.absolute())) for file in own}


def pilot_members(graph: Graph) -> list[Member]:
    """The nodes that scoring runs."""
    return graph.upstream(
        _read_by([m for m in graph.members.values() if m.node.external], Steering, Throttle)
    )


def preprocessing_members(graph: Graph) -> list[Member]:
    """The nodes that training runs."""
    return graph.upstream(_read_by(pilot_members(graph), Tensor))


def code_of(type_name: str) -> set[Path]:
    """The file of `FILE.py:NAME` or `module:NAME`, and all that it imports from its folder or the sweep's."""
    source = type_name.rpartition(":")[0]
    folders = [Path(source).parent, Path()] if source.endswith(".py") else [Path()]
    waiting = [Path(source)] if source.endswith(".py") else list(_module_files(source, folders))
    found = set()
    while waiting:
        if (file := waiting.pop().absolute()) not in found and relative([file]):
            found.add(file)
            waiting += _imported_by(file, folders)
    return found


def paths_in(value: Any) -> Iterator[Path]:
    """The files and folders that parameters or options name."""
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from paths_in(item)
    elif isinstance(value, Path) or (isinstance(value, str) and os.path.isfile(value)):  # noqa: PTH113
        yield Path(value)


def _read_by(members: list[Member], *kinds: type) -> list[str]:
    ports = ((member.node.inputs[port], topic) for member in members for port, topic in member.inputs.items())
    return [topic for port, topic in ports if port.kind in kinds]


def _files_in(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    for folder, inner, names in os.walk(path):
        inner[:] = [name for name in inner if name != "__pycache__" and not name.startswith(".")]
        yield from (file for name in names if (file := Path(folder, name)).is_file())


def _imported_by(file: Path, folders: list[Path]) -> Iterator[Path]:
    with contextlib.suppress(SyntaxError, ValueError):  # Importing it will say what is wrong.
        for line in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(line, ast.Import):
                for alias in line.names:
                    yield from _module_files(alias.name, folders)
            elif isinstance(line, ast.ImportFrom):
                bases = list(file.parents[line.level - 1 : line.level]) if line.level else folders
                for alias in line.names:
                    yield from _module_files(f"{line.module or ''}.{alias.name}", bases)


def _module_files(name: str, folders: list[Path]) -> Iterator[Path]:
    if name.partition(".")[0] in (package.name for package in TILLER_PACKAGES):
        return  # Even if the user has a nodes.py.
    for path in folders:
        for part in filter(None, name.split(".")):
            path /= part
            yield from filter(Path.is_file, (path / "__init__.py", path.with_suffix(".py")))
